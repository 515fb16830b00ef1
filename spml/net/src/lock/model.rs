//! Checks the lock under loom, which tries the interleavings and the reorderings that the memory model allows.

#[expect(clippy::duplicate_mod, reason = "the same source, over loom's primitives")]
#[path = "biased.rs"]
mod biased;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;

type Lock = biased::BiasedLock<UnsafeCell<u32>>;

mod sync {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::{Relaxed, SeqCst};

    pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
    pub use loom::sync::{Mutex, MutexGuard};
    pub use loom::thread::yield_now;

    pub const STREAK: u32 = 1;

    pub fn thread_id() -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        loom::thread_local!(static ID: usize = NEXT.fetch_add(1, Relaxed));
        ID.with(|id| *id)
    }

    pub fn has_heavy_fence() -> bool {
        true
    }

    pub fn light_fence() {
        loom::sync::atomic::fence(SeqCst);
    }

    pub fn heavy_fence() {
        loom::sync::atomic::fence(SeqCst);
    }
}

/// Counts one entry if there is a guard. loom fails any two accesses that nothing orders.
fn enter(guard: Option<biased::Guard<'_, UnsafeCell<u32>>>) -> u32 {
    // SAFETY: the guard is held, which is what loom checks.
    guard.map(|count| count.with_mut(|count| unsafe { *count += 1 })).is_some().into()
}

/// Runs `owner` on the thread that has the bias and each of `others` on one of its own. No entry may be lost.
fn check(owner: fn(&Lock) -> u32, others: &'static [fn(&Lock) -> u32]) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let lock = Arc::new(Lock::new(UnsafeCell::new(0)));
        drop(lock.lock());
        assert!(lock.lock_by_bias().is_some());
        let spawn = |&other: &fn(&Lock) -> u32| {
            let lock = lock.clone();
            thread::spawn(move || other(&lock))
        };
        let threads: Vec<_> = others.iter().map(spawn).collect();
        let entries = owner(&lock) + threads.into_iter().map(|thread| thread.join().unwrap()).sum::<u32>();
        // SAFETY: the guard is held.
        assert_eq!(lock.lock().with(|count| unsafe { *count }), entries);
    });
}

fn lock_twice(lock: &Lock) -> u32 {
    enter(Some(lock.lock())) + enter(Some(lock.lock()))
}

#[test]
fn a_visitor_and_the_owner_exclude_each_other() {
    check(lock_twice, &[|lock| enter(lock.try_visit()) + enter(lock.try_visit())]);
}

#[test]
fn the_bias_can_move_while_its_last_owner_tries_it() {
    check(
        |lock| enter(lock.lock_by_bias()) + enter(Some(lock.lock())),
        &[|lock| lock_twice(lock) + enter(lock.lock_by_bias())],
    );
}

#[test]
fn a_failed_visit_lets_no_third_thread_in() {
    check(
        |lock| enter(lock.lock_by_bias()),
        &[|lock| enter(lock.try_visit()), |lock| enter(lock.try_lock())],
    );
}
