//! What a program built with `oshcc --races` says of itself. Without `SHMEM_RACES`, none of it has any effect.
//!
//! A `site` is the address in the program that its call returns to.

use std::sync::atomic::Ordering::Relaxed;

use races::{Atom, Kind, Location, Role};

use super::report;
use super::threads::{self, Watcher};
use super::watched;
use crate::base::ending;

/// What the program does to memory.
#[derive(Clone, Copy)]
pub struct Touch {
    /// What a report calls it.
    pub name: &'static str,
    /// Whether it changes the memory.
    pub writes: bool,
    /// Whether it is one of the language's atomics.
    pub is_atomic: bool,
}

impl Watcher {
    #[inline(never)]
    fn touch(&mut self, touch: Touch, address: usize, len: usize, site: usize) {
        let location = self.job.locate(address);
        if self.thread.watches(location, len) {
            let access = self.access(touch, site);
            self.thread.check(access, location, len);
        }
    }

    #[inline(always)]
    fn access(&mut self, Touch { name, writes, is_atomic }: Touch, site: usize) -> races::Access {
        let role = if writes { Role::STORE } else { Role::LOAD };
        let kind = Kind::local(role, if is_atomic { Atom::PROCESSOR } else { Atom::NONE });
        self.thread.access([site, 0], kind, || report::label(name, site))
    }
}

/// The executable is instrumented, and will say how its threads synchronize.
pub fn attach() {
    threads::IS_INSTRUMENTED.store(true, Relaxed);
}

/// Whether a load or a store at `address` is worth a call of [`touch`].
#[inline(always)]
pub fn is_watched(address: usize) -> bool {
    watched::includes(address)
}

/// The thread is about to touch `len` bytes at `address`.
#[inline(always)]
pub fn touch(touch: Touch, address: usize, len: usize, site: usize) {
    threads::in_program(
        true,
        #[inline(always)]
        |it| {
            if touch.is_atomic || !it.thread.is_repeat(address, len, touch.writes) {
                it.touch(touch, address, len, site);
            }
        },
    );
}

/// The thread is about to unlock the mutex at `address`, or do something like that.
pub fn release(address: usize) {
    threads::in_program(true, |it| it.thread.release_key(it.job.key_of(address)));
}

/// The thread has locked it.
pub fn acquire(address: usize) {
    threads::in_program(true, |it| it.thread.acquire_key(it.job.key_of(address)));
}

/// The `len` bytes at `address` are about to be freed, or else are a new thread's stack, for which there is no `site`.
pub fn forget(address: usize, len: usize, site: Option<usize>) {
    // Threads get their watchers under a lock, and may free memory while they hold it.
    threads::in_program(false, |it| {
        if it.job.locate(address) == Location::Private(address) && it.thread.remembers(address, len) {
            let access =
                site.map(|site| it.access(Touch { name: "free", writes: true, is_atomic: false }, site));
            it.thread.forget(access, address, len);
        }
    });
}

/// The thread is about to start another.
pub fn spawn() {
    // The library's own thread is no reason to watch all private memory. If the program is starting one at the same
    // time, it has two already, and was here before.
    if ending::is_starting_watcher() {
        return;
    }
    threads::HAS_SPAWNED.store(true, Relaxed);
    threads::in_program(true, |it| it.job.detector.expect_threads());
    watched::add_all();
}

/// The thread has ended.
pub fn end_thread() {
    threads::end();
}
