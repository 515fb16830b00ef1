//! Fair locks, each in one symmetric 8-byte word that starts as zero.
//!
//! On one host a lock is a ticket lock in PE 0's word, which changes hands in one cache-line transfer. Across a
//! network, polling a remote word would flood it, so a lock is an MCS queue in which each PE watches its own word.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use modex::status;
use scoll::TeamOps;
use spml::{Atomic, AtomicOp, Completion};

use crate::base::{Call, locked};
use crate::state::{Event, Runtime};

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
        lock.runtime.wait(call, || lock.claim());
        lock.join_queue();
    } else {
        lock.take_ticket();
    }
    lock.runtime.tell(call, || Event::Locked(lock.address));
}

/// Takes the lock if it is free, and says whether it did.
pub unsafe fn try_set(call: Call, lock: *mut i64) -> bool {
    let lock = Lock::new(call, lock);
    let claimed = !lock.is_queue() || lock.claim();
    let taken = claimed && if lock.is_queue() { lock.start_queue() } else { lock.take_only_ticket() };
    if taken {
        lock.runtime.tell(call, || Event::Locked(lock.address));
    } else {
        if claimed {
            lock.disclaim();
        }
        lock.runtime.node.poll();
    }
    taken
}

/// Quiets the default context and releases the lock.
pub unsafe fn clear(call: Call, lock: *mut i64) {
    let lock = Lock::new(call, lock);
    lock.runtime.tell(call, || Event::Unlocking(lock.address));
    if lock.is_queue() && !locked(&lock.runtime.locks).contains(&lock.address) {
        call.fail(format_args!("this PE does not hold the lock at {:#x}", lock.address));
    }
    lock.runtime.quiet(call, &lock.runtime.default.context);
    if lock.is_queue() {
        lock.leave_queue()
    } else {
        lock.serve_next()
    }
    lock.disclaim();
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

    fn claim(&self) -> bool {
        locked(&self.runtime.locks).insert(self.address)
    }

    fn disclaim(&self) {
        if self.is_queue() {
            locked(&self.runtime.locks).remove(&self.address);
        }
    }

    /// The halves of the word that belongs to `pe`, a neighbour.
    #[inline]
    fn halves(&self, pe: u32) -> &[AtomicU32; 2] {
        // SAFETY: the word is symmetric, and C's type makes it aligned.
        unsafe { &*self.runtime.team_ops(self.call).near(self.address as *const u8, pe).cast() }
    }
}

/// The ticket lock: the halves are the next ticket and the one being served. Serving a ticket releases what the
/// holder wrote, and seeing it served acquires that. Tickets themselves carry no data, so they are relaxed.
impl Lock {
    fn take_ticket(&self) {
        let [next, serving] = self.halves(0);
        let ticket = next.fetch_add(1, Relaxed);
        // Each move of the queue starts the wait afresh, or the whole queue would end up asleep.
        while let Some(seen) = Some(serving.load(Acquire)).filter(|&seen| seen != ticket) {
            self.runtime.wait(self.call, || serving.load(Relaxed) != seen);
        }
    }

    fn take_only_ticket(&self) -> bool {
        let [next, serving] = self.halves(0);
        let ticket = serving.load(Acquire);
        next.compare_exchange(ticket, ticket.wrapping_add(1), Relaxed, Relaxed).is_ok()
    }

    fn serve_next(&self) {
        self.halves(0)[1].fetch_add(1, Release);
    }
}

/// In a PE's second half, with the number of its successor plus one: the lock is this PE's.
const GRANTED: u32 = 1 << 31;

/// The queue: the first half on the lock's home PE is the last PE in the queue plus one, or zero.
impl Lock {
    fn own_place(&self) -> u32 {
        self.runtime.pe() + 1
    }

    fn update_tail(&self, op: AtomicOp, compare: u32, operand: u32) -> u32 {
        let Runtime { own, node, world, .. } = self.runtime;
        // Different locks have different homes.
        let (_, offset) = node.memory().locate(self.address, 1).expect("the word is symmetric");
        let home = (offset / size_of::<i64>() % world.members().size() as usize) as u32;
        let atomic = Atomic { op, wide: false, operand: operand.into(), compare: compare.into() };
        // SAFETY: the word is aligned.
        self.runtime
            .operate(self.call, own, |own| unsafe { own.fetch(self.address as *mut u8, atomic, home) })
            as u32
    }

    /// Adds `bits` to the second half of the PE at `place`.
    fn tell(&self, place: u32, bits: u32) {
        let signal = (
            (self.address + 4) as *mut u8,
            Atomic { op: AtomicOp::Add, wide: false, operand: bits.into(), compare: 0 },
        );
        // SAFETY: there is no payload, and the word is aligned.
        self.runtime.operate(self.call, &self.runtime.own, |own| unsafe {
            own.put_signal((ptr::null_mut(), ptr::null(), 0), signal, place - 1, Completion::Blocking)
        });
    }

    /// What other PEs have told this one. Acquire: a grant follows the last holder's writes.
    fn told(&self) -> u32 {
        self.halves(self.runtime.pe())[1].load(Acquire)
    }

    fn join_queue(&self) {
        let last = self.update_tail(AtomicOp::Swap, 0, self.own_place());
        if last != 0 {
            self.tell(last, self.own_place());
            self.runtime.wait(self.call, || self.told() & GRANTED != 0);
        }
    }

    fn start_queue(&self) -> bool {
        self.update_tail(AtomicOp::CompareSwap, 0, self.own_place()) == 0
    }

    fn leave_queue(&self) {
        let successor = || self.told() & !GRANTED;
        if successor() != 0
            || self.update_tail(AtomicOp::CompareSwap, self.own_place(), 0) != self.own_place()
        {
            self.runtime.wait(self.call, || successor() != 0);
            self.tell(successor(), GRANTED);
        }
        // Relaxed: nobody writes here again until this PE next joins the queue, by an atomic that releases.
        self.halves(self.runtime.pe())[1].store(0, Relaxed);
    }
}
