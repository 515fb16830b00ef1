//! Locks: a ticket lock on one host, and a queue across a network. The algorithms are in [`scoll::lock`].

use std::ptr;
use std::sync::atomic::AtomicU32;

use modex::status;
use scoll::TeamOps;
use scoll::lock::{Algorithm, Queue, Ticket, Word};
use spml::{Atomic, AtomicOp, Completion};

use crate::base::{Call, locked};
use crate::state::{Event, Mistake, Runtime};

struct Lock {
    runtime: &'static Runtime,
    call: Call,
    address: usize,
}

/// Waits for the lock.
pub unsafe fn set(call: Call, lock: *mut i64) {
    let lock = Lock::new(call, lock);
    status::enter(call.0);
    lock.runtime.tell(call, || Event::Locking(lock.address));
    if lock.is_queue() {
        lock.wait(|| lock.take_turn());
        Queue::acquire(&lock);
    } else {
        Ticket::acquire(&lock);
    }
    lock.note_taken();
}

/// Takes the lock if it is free, and says whether it did.
pub unsafe fn try_set(call: Call, lock: *mut i64) -> bool {
    let lock = Lock::new(call, lock);
    let has_turn = lock.is_queue() && lock.take_turn();
    let taken =
        if lock.is_queue() { has_turn && Queue::try_acquire(&lock) } else { Ticket::try_acquire(&lock) };
    if taken {
        lock.note_taken();
    } else {
        if has_turn {
            lock.end_turn();
        }
        lock.runtime.node.poll();
    }
    taken
}

/// Quiets the default context and releases the lock.
pub unsafe fn clear(call: Call, lock: *mut i64) {
    let lock @ Lock { runtime, address, .. } = Lock::new(call, lock);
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

impl Lock {
    #[inline]
    fn new(call: Call, lock: *mut i64) -> Self {
        let runtime = Runtime::of(call);
        runtime.require_symmetric(call, lock.cast(), size_of::<i64>());
        runtime.tell(call, || Event::Called);
        Self { runtime, call, address: lock as usize }
    }

    fn is_queue(&self) -> bool {
        self.runtime.node.network().is_some()
    }

    /// Takes this PE's place in the queue, unless another of its threads has.
    fn take_turn(&self) -> bool {
        locked(&self.runtime.queued_locks).insert(self.address)
    }

    fn end_turn(&self) {
        locked(&self.runtime.queued_locks).remove(&self.address);
    }

    #[inline]
    fn note_taken(&self) {
        self.runtime.held_locks.insert(self.address);
        self.runtime.tell(self.call, || Event::Locked(self.address));
    }
}

impl Word for Lock {
    fn pe(&self) -> u32 {
        self.runtime.pe()
    }

    #[inline]
    fn halves(&self, pe: u32) -> &[AtomicU32; 2] {
        // SAFETY: the word is symmetric, and C's type makes it aligned.
        unsafe { &*self.runtime.team_ops(self.call).near(self.address as *const u8, pe).cast() }
    }

    fn replace_tail(&self, expected: Option<u32>, new: u32) -> u32 {
        let Runtime { own, node, world, .. } = self.runtime;
        // Different locks have different homes.
        let (_, offset) = node.memory().locate(self.address, 1).expect("the word is symmetric");
        let home = (offset / size_of::<i64>() % world.members().size() as usize) as u32;
        let op = if expected.is_some() { AtomicOp::CompareSwap } else { AtomicOp::Swap };
        let atomic = Atomic { op, wide: false, operand: new.into(), compare: expected.unwrap_or(0).into() };
        // SAFETY: the word is aligned.
        self.runtime
            .operate(self.call, own, |own| unsafe { own.fetch(self.address as *mut u8, atomic, home) })
            as u32
    }

    fn tell(&self, pe: u32, bits: u32) {
        let signal = (
            (self.address + 4) as *mut u8,
            Atomic { op: AtomicOp::Add, wide: false, operand: bits.into(), compare: 0 },
        );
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
