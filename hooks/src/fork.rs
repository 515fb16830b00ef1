//! The hooks around `fork`.
//!
//! They share one set of handlers, registered with the first hook. That is normally as the library is loaded, before
//! any of the program's, so ours are the last to run before a fork and the first after it.
//!
//! Where the library is linked into the program, its own statics are shared with the parent until the child has run
//! [`Fork::Statics`]. So the handlers here write to none. The program's are shared too, so signals are blocked
//! meanwhile: a signal handler in the child would write to its parent's variables.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::{Once, OnceLock};

/// The places of the hooks, in the order in which they run after a fork. Before it they run in reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fork {
    /// The child gets static variables of its own.
    Statics,
    /// The child learns that it is no PE.
    Detach,
}

/// What one part of the library does around a fork.
#[derive(Clone, Copy, Debug)]
pub struct ForkHook {
    /// Runs in the parent, before the fork.
    pub before: fn(),
    /// Runs in the parent, after it.
    pub parent: fn(),
    /// Runs in the child.
    pub child: fn(),
}

static HOOKS: [OnceLock<ForkHook>; Fork::Detach as usize + 1] = [const { OnceLock::new() }; _];

thread_local! {
    /// The signals that the forking thread had blocked.
    static BLOCKED: Cell<MaybeUninit<libc::sigset_t>> = const { Cell::new(MaybeUninit::zeroed()) };
}

/// Has every `fork` run `hook`. The first hook given for a place keeps it.
pub fn at_fork(place: Fork, hook: ForkHook) {
    static REGISTER: Once = Once::new();
    let _ = HOOKS[place as usize].set(hook);
    // SAFETY: the handlers are plain functions.
    REGISTER.call_once(|| _ = unsafe { libc::pthread_atfork(Some(before), Some(parent), Some(child)) });
}

fn hooks() -> impl DoubleEndedIterator<Item = &'static ForkHook> {
    HOOKS.iter().filter_map(OnceLock::get)
}

extern "C" fn before() {
    let mut all = MaybeUninit::uninit();
    // SAFETY: the first set is filled before it is read, and the second is only written.
    BLOCKED.with(|blocked| unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), blocked.as_ptr().cast());
    });
    hooks().rev().for_each(|hook| (hook.before)());
}

extern "C" fn parent() {
    hooks().for_each(|hook| (hook.parent)());
    unblock_signals();
}

extern "C" fn child() {
    hooks().for_each(|hook| (hook.child)());
    unblock_signals();
}

fn unblock_signals() {
    // SAFETY: `before` filled the set, on this thread.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, BLOCKED.get().as_ptr(), std::ptr::null_mut()) };
}
