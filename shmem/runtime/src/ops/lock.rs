//! Locks: a ticket lock on one host, and a queue across a network. The algorithms are in [`scoll::lock`].
//!
//! C's lock is an `i64`. Fortran's is an `i32`, which is always a queue: its high 16 bits are the first half, and its
//! low 16 the second. No network has atomics that narrow, so each changes the whole word and leaves one half as it was.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use modex::status::{self, Watch};
use scoll::TeamOps;
use scoll::lock::{Algorithm, Queue, Ticket, Word};
use spml::{Atomic, AtomicOp, Completion};

use crate::base::{Call, locked};
use crate::state::{Event, Mistake, Runtime};

/// The most PEs that 16 bits can name beside the grant.
const MOST_PES_IF_NARROW: u32 = (1 << 15) - 1;

struct Lock<W> {
    runtime: &'static Runtime,
    call: Call,
    address: *mut W,
}

/// Waits for the lock.
pub unsafe fn set<W>(call: Call, lock: *mut W) {
    let lock = Lock::new(call, lock);
    status::enter(call.0);
    lock.runtime.tell(call, || Event::Locking(lock.address.addr()));
    if lock.is_queue() {
        if !Lock::<W>::IS_NARROW {
            lock.wait(|| lock.take_turn());
        } else if !lock.take_turn() {
            // Fortran's lock belongs to the PE, so no other thread is going to clear it.
            call.fail(format_args!("this PE already holds the lock at {:p}", lock.address));
        }
        Queue::acquire(&lock);
    } else {
        Ticket::acquire(&lock);
    }
    lock.note_taken();
}

/// Takes the lock if it is free, and says whether it did.
pub unsafe fn try_set<W>(call: Call, lock: *mut W) -> bool {
    let lock = Lock::new(call, lock);
    let has_turn = lock.is_queue() && lock.take_turn();
    let taken =
        if lock.is_queue() { has_turn && Queue::try_acquire(&lock) } else { Ticket::try_acquire(&lock) };
    if taken {
        lock.note_taken();
        lock.runtime.poll_succeeded(call);
    } else {
        if has_turn {
            lock.end_turn();
        }
        lock.runtime.poll_failed(call, 1, || {
            Some(Watch { address: lock.address.addr(), comparison: "", wanted: 0, holds: 0 })
        });
    }
    taken
}

/// Quiets the default context and releases the lock.
pub unsafe fn clear<W>(call: Call, lock: *mut W) {
    let (address, lock @ Lock { runtime, .. }) = (lock.addr(), Lock::new(call, lock));
    runtime.tell(call, || Event::Quiet { context: &runtime.default, pes: None });
    let is_held = runtime.held_locks.remove(address);
    // Passing a ticket on completes the stores to neighbours.
    if lock.is_queue() || !is_held {
        runtime.quiet(call, &runtime.default.context);
    }
    if !is_held {
        return call
            .tolerate(Mistake::UnheldLock, format_args!("this PE does not hold the lock at {address:#x}"));
    }
    runtime.tell(call, || Event::Unlocking(address));
    if lock.is_queue() {
        Queue::release(&lock);
        lock.end_turn();
    } else {
        Ticket::release(&lock);
    }
}

impl<W> Lock<W> {
    const IS_NARROW: bool = size_of::<W>() == 4;

    #[inline]
    fn new(call: Call, lock: *mut W) -> Self {
        let runtime = Runtime::of(call);
        runtime.require_symmetric(call, lock.cast(), size_of::<W>());
        if Self::IS_NARROW && runtime.world.members().size() > MOST_PES_IF_NARROW {
            call.fail(format_args!("a Fortran lock serves at most {MOST_PES_IF_NARROW} PEs"));
        }
        runtime.tell(call, || Event::Called);
        Self { runtime, call, address: lock }
    }

    fn is_queue(&self) -> bool {
        Self::IS_NARROW || self.runtime.node.network().is_some()
    }

    /// Takes this PE's place in the queue, unless another of its threads has.
    fn take_turn(&self) -> bool {
        locked(&self.runtime.queued_locks).insert(self.address.addr())
    }

    fn end_turn(&self) {
        locked(&self.runtime.queued_locks).remove(&self.address.addr());
    }

    #[inline]
    fn note_taken(&self) {
        self.runtime.held_locks.insert(self.address.addr());
        self.runtime.tell(self.call, || Event::Locked(self.address.addr()));
    }

    /// The 32 bits that hold the second half, on this PE.
    fn second(&self) -> *mut u32 {
        self.address.cast::<u32>().wrapping_add(if Self::IS_NARROW { 0 } else { 1 })
    }

    /// Applies an atomic to the first 32 bits of the copy on `pe`, and returns what they held.
    fn fetch(&self, op: AtomicOp, compare: u32, operand: u32, pe: u32) -> u32 {
        let atomic = Atomic { op, wide: false, operand: operand.into(), compare: compare.into() };
        // SAFETY: the word is symmetric, and its type makes it aligned.
        let fetch = |own: spml::Operations| unsafe { own.fetch(self.address.cast(), atomic, pe) };
        self.runtime.operate(self.call, &self.runtime.own, fetch) as u32
    }
}

impl<W> Word for Lock<W> {
    fn pe(&self) -> u32 {
        self.runtime.pe()
    }

    #[inline]
    fn tickets(&self) -> &[AtomicU32; 2] {
        // SAFETY: the word is symmetric, and C's type makes it aligned.
        unsafe { &*self.runtime.team_ops(self.call).near(self.address.cast(), 0).cast() }
    }

    fn replace_tail(&self, expected: Option<u32>, new: u32) -> u32 {
        let Runtime { node, world, .. } = self.runtime;
        // Different locks have different homes.
        let (_, offset) = node.memory().locate(self.address.addr(), 1).expect("the word is symmetric");
        let home = (offset / size_of::<W>() % world.members().size() as usize) as u32;
        if !Self::IS_NARROW {
            let op = if expected.is_some() { AtomicOp::CompareSwap } else { AtomicOp::Swap };
            return self.fetch(op, expected.unwrap_or(0), new, home);
        }
        let mut guess = expected.unwrap_or(0) << 16;
        loop {
            let seen = self.fetch(AtomicOp::CompareSwap, guess, new << 16 | guess & 0xffff, home);
            if seen == guess || expected.is_some_and(|tail| tail != seen >> 16) {
                return seen >> 16;
            }
            guess = seen;
        }
    }

    fn told(&self) -> u32 {
        // SAFETY: the lock is this PE's own memory, and aligned.
        let bits = unsafe { AtomicU32::from_ptr(self.second()) }.load(Acquire);
        if Self::IS_NARROW { bits & 0xffff } else { bits }
    }

    fn forget(&self) {
        if !Self::IS_NARROW {
            // SAFETY: the lock is this PE's own memory, and aligned.
            unsafe { AtomicU32::from_ptr(self.second()) }.store(0, Relaxed);
        } else if self.told() != 0 {
            self.fetch(AtomicOp::Add, 0, self.told().wrapping_neg(), self.pe());
        }
    }

    fn tell(&self, pe: u32, bits: u32) {
        let add = Atomic { op: AtomicOp::Add, wide: false, operand: bits.into(), compare: 0 };
        let signal = (self.second().cast(), add);
        // SAFETY: there is no payload, and the word is aligned.
        self.runtime.operate(self.call, &self.runtime.own, |own| unsafe {
            own.put_signal((ptr::null_mut(), ptr::null(), 0), signal, pe, Completion::Blocking)
        });
    }

    #[inline]
    fn wait(&self, done: impl FnMut() -> bool) {
        self.runtime.wait(self.call, done);
    }
}
