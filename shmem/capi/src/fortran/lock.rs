//! Locks that fit a default integer, which has half the bits of C's.
//!
//! A lock is an MCS queue. Each PE's word says whether that PE holds the lock and who comes next, and PE 0's also says
//! who is last. PEs are counted from 1 there, so that a free lock is zero. Several PEs change one word, so every change
//! is an atomic operation, and a fetching one, which is complete when it returns.

use shmem_runtime::AtomicOp::{And, Or};
use shmem_runtime::amo::{self, Amo};
use shmem_runtime::p2p::{self, Cmp};
use shmem_runtime::{Call, Ctx, setup};

const NEXT: u32 = 0x7fff;
const HELD: u32 = 0x8000;
const LAST_SHIFT: u32 = 16;

struct Lock {
    call: Call,
    word: *mut u32,
    /// This PE, counted from 1.
    me: u32,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shmem_set_lock_(word: *mut u32) {
    let lock = Lock::new(Call(c"shmem_set_lock"), word);
    if lock.own() & HELD != 0 {
        lock.call.fail(format_args!("this PE already holds the lock at {word:p}"));
    }
    match lock.replace_last(|_| true, lock.me) {
        0 => lock.apply(Amo::new(Or, HELD), lock.me),
        previous => lock.apply(Amo::new(Or, lock.me), previous),
    };
    lock.wait_for(HELD);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shmem_test_lock_(word: *mut u32) -> i32 {
    let lock = Lock::new(Call(c"shmem_test_lock"), word);
    let is_taken = lock.replace_last(|last| last == 0, lock.me) == 0;
    if is_taken {
        lock.apply(Amo::new(Or, HELD), lock.me);
    }
    (!is_taken).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shmem_clear_lock_(word: *mut u32) {
    let lock = Lock::new(Call(c"shmem_clear_lock"), word);
    if lock.own() & HELD == 0 {
        lock.call.fail(format_args!("this PE does not hold the lock at {word:p}"));
    }
    Ctx::DEFAULT.quiet(lock.call);
    let is_followed = lock.replace_last(|last| last == lock.me, 0) != lock.me;
    let next = is_followed.then(|| lock.wait_for(NEXT));
    lock.apply(Amo::new(And, !(HELD | NEXT)), lock.me);
    if let Some(next) = next {
        lock.apply(Amo::new(Or, HELD), next);
    }
}

impl Lock {
    fn new(call: Call, word: *mut u32) -> Self {
        if setup::n_pes(call) as u32 > NEXT {
            call.fail(format_args!("a Fortran lock serves at most {NEXT} PEs"));
        }
        Self { call, word, me: setup::my_pe(call) as u32 + 1 }
    }

    /// Applies `amo` to the word of `pe`, and returns what that held.
    unsafe fn apply(&self, amo: Amo<u32>, pe: u32) -> u32 {
        amo::fetch(self.call, Ctx::DEFAULT, self.word, amo, pe as i32 - 1)
    }

    unsafe fn own(&self) -> u32 {
        self.apply(Amo::read(), self.me)
    }

    /// Returns who was last in the queue, having put `new` in that place if `is_wanted` says so of it.
    unsafe fn replace_last(&self, is_wanted: impl Fn(u32) -> bool, new: u32) -> u32 {
        let mut seen = self.apply(Amo::read(), 1);
        while is_wanted(seen >> LAST_SHIFT) {
            match self.apply(Amo::compare_swap(seen, new << LAST_SHIFT | seen & (HELD | NEXT)), 1) {
                found if found == seen => break,
                found => seen = found,
            }
        }
        seen >> LAST_SHIFT
    }

    /// Waits until any of `bits` is set in this PE's word, and returns those that are.
    unsafe fn wait_for(&self, bits: u32) -> u32 {
        let mut seen = self.own();
        while seen & bits == 0 {
            // The wanted bits stay set once they are, so the word cannot come back to what was seen.
            seen = p2p::wait_until(self.call, self.word, Cmp::Ne, seen);
        }
        seen & bits
    }
}
