//! The hooks around `fork`.
//!
//! They share one set of handlers, registered with the first hook. That is normally as the library is loaded, before
//! any of the program's, so ours are the last to run before a fork and the first after it.
//!
//! Where the library is linked into the program, its own statics are shared with the parent until the child has run
//! [`Fork::Statics`]. So the handlers here write to none. The program's are shared too, so signals are blocked
//! meanwhile: a signal handler in the child would write to its parent's variables.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::{Once, OnceLock};

use crate::BlockedSignals;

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
    /// It has no destructor, since registering one would allocate.
    static BLOCKED: Cell<Option<ManuallyDrop<BlockedSignals>>> = const { Cell::new(None) };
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
    BLOCKED.set(Some(ManuallyDrop::new(BlockedSignals::all())));
    hooks().rev().for_each(|hook| (hook.before)());
}

extern "C" fn parent() {
    hooks().for_each(|hook| (hook.parent)());
    drop(BLOCKED.take().map(ManuallyDrop::into_inner));
}

extern "C" fn child() {
    hooks().for_each(|hook| (hook.child)());
    drop(BLOCKED.take().map(ManuallyDrop::into_inner));
}
