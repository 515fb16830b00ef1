//! A mutex that can be biased to one thread.
//!
//! That thread enters by saying that it is inside and then seeing that the bias is still its own. Any other takes
//! the mutex, revokes the bias and then sees that the first is not inside. A fence between the two steps makes at
//! least one of them see the other's write, and the rare party pays for both fences.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, PoisonError};

use super::sync::*;

pub struct BiasedLock<T> {
    /// The last of the history's `biases`. Changed under the mutex while nobody is inside, and published by Release.
    bias: AtomicPtr<Bias>,
    /// The threads that are blocked on the mutex. A hint, so relaxed.
    blocked: AtomicU32,
    history: Mutex<History>,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through a guard, of which there is one at a time.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

/// Each thread has a flag of its own, since one that has just lost the bias may yet set and clear its flag.
struct Bias {
    thread: usize,
    /// Clearing it releases the value to whoever has revoked the bias.
    inside: AtomicBool,
    /// Changed under the mutex, and cleared only by its own thread.
    is_revoked: AtomicBool,
}

#[derive(Default)]
struct History {
    /// One for no thread, and one for each that has ever had the bias; the last had it last.
    biases: Vec<Arc<Bias>>,
    /// Whether that thread may be inside without the mutex.
    may_be_inside: bool,
    /// The thread that last took the mutex, visitors apart, and how many more times it must to earn the bias.
    streak: Option<(usize, u32)>,
}

pub struct Guard<'a, T> {
    lock: &'a BiasedLock<T>,
    /// Without it, the thread is inside by its bias.
    mutex: Option<MutexGuard<'a, History>>,
}

impl Bias {
    fn new(thread: usize) -> Arc<Bias> {
        Arc::new(Bias { thread, inside: AtomicBool::new(false), is_revoked: AtomicBool::new(false) })
    }
}

impl<T> BiasedLock<T> {
    pub fn new(value: T) -> Self {
        let nobody = Bias::new(0);
        Self {
            bias: AtomicPtr::new(Arc::as_ptr(&nobody).cast_mut()),
            blocked: AtomicU32::new(0),
            history: Mutex::new(History { biases: vec![nobody], ..History::default() }),
            value: UnsafeCell::new(value),
        }
    }

    /// Locks if this thread has the bias.
    #[inline(always)]
    pub fn lock_by_bias(&self) -> Option<Guard<'_, T>> {
        let bias = Some(self.bias()).filter(|bias| bias.thread == thread_id())?;
        bias.inside.store(true, Relaxed);
        light_fence();
        // Relaxed: only this thread can have cleared it, under the mutex, and nobody else has been inside since.
        if bias.is_revoked.load(Relaxed) {
            bias.inside.store(false, Release);
            return None;
        }
        Some(Guard { lock: self, mutex: None })
    }

    #[inline(always)]
    fn bias(&self) -> &Bias {
        // SAFETY: every bias lives as long as the lock.
        unsafe { &*self.bias.load(Acquire) }
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        self.lock_by_bias().unwrap_or_else(|| self.lock_by_mutex())
    }

    fn lock_by_mutex(&self) -> Guard<'_, T> {
        let mut history = self.history.try_lock().unwrap_or_else(|_| {
            self.blocked.fetch_add(1, Relaxed);
            let history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
            self.blocked.fetch_sub(1, Relaxed);
            history
        });
        while !self.revoke(&mut history) {
            yield_now();
        }
        self.count_towards_bias(&mut history);
        self.guard(history)
    }

    /// Locks unless another thread is inside, or waiting to be.
    #[inline]
    pub fn try_lock(&self) -> Option<Guard<'_, T>> {
        self.lock_by_bias().or_else(|| {
            let mut history = self.try_exclude()?;
            self.count_towards_bias(&mut history);
            Some(self.guard(history))
        })
    }

    /// Like [`try_lock`](Self::try_lock), for a thread that never wants the bias. The thread that had it gets
    /// it back with its next lock.
    pub fn try_visit(&self) -> Option<Guard<'_, T>> {
        self.try_exclude().map(|history| self.guard(history))
    }

    /// Whether a thread is blocked on the lock. One that keeps taking it should give way, or would starve that one.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.blocked.load(Relaxed) > 0
    }

    fn try_exclude(&self) -> Option<MutexGuard<'_, History>> {
        let mut history = (!self.is_wanted()).then(|| self.history.try_lock().ok())??;
        self.revoke(&mut history).then_some(history)
    }

    fn guard<'a>(&'a self, history: MutexGuard<'a, History>) -> Guard<'a, T> {
        Guard { lock: self, mutex: Some(history) }
    }

    /// Takes the bias away, and says whether its thread is sure to be outside.
    fn revoke(&self, history: &mut History) -> bool {
        let Some(last) = history.biases.last().filter(|_| history.may_be_inside) else { return true };
        if !last.is_revoked.swap(true, Relaxed) {
            heavy_fence();
        }
        history.may_be_inside = last.inside.load(Acquire);
        !history.may_be_inside
    }

    fn count_towards_bias(&self, history: &mut History) {
        let me = thread_id();
        let left = match history.streak {
            None => 0,
            Some((thread, left)) if thread == me => left.saturating_sub(1),
            Some(_) => STREAK,
        };
        history.streak = Some((me, left));
        if left == 0 && has_heavy_fence() {
            let known = history.biases.iter().position(|bias| bias.thread == me);
            let bias = known.map_or_else(|| Bias::new(me), |index| history.biases.remove(index));
            bias.is_revoked.store(false, Relaxed);
            self.bias.store(Arc::as_ptr(&bias).cast_mut(), Release);
            history.biases.push(bias);
            history.may_be_inside = true;
        }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: there is one guard at a time.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: there is one guard at a time.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.mutex.is_none() {
            // Finding the bias again spares keeping it in a register.
            self.lock.bias().inside.store(false, Release);
        }
    }
}
