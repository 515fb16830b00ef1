//! The PE's status slot: what it is doing, kept where oshrun can read it even after the PE is killed.
//!
//! Under other launchers the slot is private memory, so every call here is always valid. All are lock-free and
//! may come from any thread; when several threads wait at once, the slot shows the last.
//! [`Slot`]'s module gives the reasons for the orderings.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Duration;

use rustix::thread::futex;

use crate::protocol::slot::{NOT_AWAITED, now};
pub use crate::protocol::slot::{Order, Phase, Slot, Watch};

/// Records the PE's phase.
pub fn set_phase(phase: Phase) {
    let slot = slot();
    if phase == Phase::Initializing && !slot.is_active() {
        slot.inits.fetch_add(1, Relaxed);
    }
    slot.phase.store(phase as u32, Release);
}

/// The phase that this process last recorded.
pub fn phase() -> Phase {
    slot().phase()
}

/// Records `call` as the last blocking call. Repeating the same call costs a load and a comparison.
#[inline]
pub fn enter(call: &'static CStr) {
    if LAST_CALL.load(Relaxed) != call.as_ptr().cast_mut() {
        record_call(call);
    }
}

#[inline(never)]
fn record_call(call: &'static CStr) {
    LAST_CALL.store(call.as_ptr().cast_mut(), Relaxed);
    slot().call.store(call.to_bytes());
}

/// Records that the PE has started to wait in `call`, until [`resumed`].
pub fn blocked(call: &'static CStr, watch: Option<Watch>) {
    enter(call);
    let slot = slot();
    slot.depth.store(0, Relaxed);
    slot.awaited.store(0, Relaxed);
    slot.polling_until.store(0, Relaxed);
    slot.address.store(watch.map_or(0, |watch| watch.address as u64), Relaxed);
    if let Some(watch) = watch {
        slot.comparison.store(watch.comparison.as_bytes());
        slot.wanted.store(&watch.wanted.to_le_bytes());
        holds(watch.holds);
    }
    slot.waiting.store(1, Relaxed);
}

/// Records that a thread has done nothing but poll in `call` for the last `stretch`. Unless this is called again, that
/// counts as a wait for a few times as long, or until [`end_polling`]. Another thread's blocking wait comes first.
pub fn polling(call: &'static CStr, watch: Option<Watch>, stretch: Duration, backtrace: fn() -> Vec<usize>) {
    let slot = slot();
    if !slot.is_waiting() {
        blocked(call, watch);
        note_callers(backtrace);
    } else if slot.polling_until.load(Relaxed) == 0 {
        return;
    }
    if let Some(watch) = watch.filter(|watch| watch.address as u64 == slot.address.load(Relaxed)) {
        holds(watch.holds);
    }
    slot.polling_until.store(now() + (3 * stretch.as_millis() as u64).clamp(300, 5000), Relaxed);
}

/// Records that a poll has succeeded.
#[inline]
pub fn end_polling() {
    let slot = slot();
    if slot.polling_until.load(Relaxed) != 0 {
        slot.waiting.store(0, Relaxed);
        slot.polling_until.store(0, Relaxed);
    }
}

/// Records which PE the current wait is for, if it is for one. It comes after [`blocked`], which forgets the PE.
pub fn awaits(pe: Option<u32>) {
    slot().awaited.store(pe.map_or(0, |pe| pe.wrapping_add(1)), Relaxed);
}

/// Records that the current wait is for `pe` to run its mailboxes' handlers. Unlike an answer, that may never come.
pub fn awaits_handlers(pe: u32) {
    slot().awaited.store(!pe, Relaxed);
}

/// Refreshes the value of the watched variable.
pub fn holds(value: i128) {
    slot().holds.store(&value.to_le_bytes());
}

/// Records that the wait is over.
pub fn resumed() {
    slot().waiting.store(0, Relaxed);
}

/// Records the return addresses of the current wait, from which oshrun names the caller in the user's program.
pub fn note_callers(backtrace: impl FnOnce() -> Vec<usize>) {
    let slot = slot();
    // Every PE of a large job waits in init, and nobody wonders who called it.
    if !ptr::eq(slot, &PRIVATE) && slot.phase() != Phase::Initializing {
        let stored =
            slot.callers.iter().zip(backtrace()).map(|(cell, address)| cell.store(address as u64, Relaxed));
        slot.depth.store(stored.count() as u32, Relaxed);
    }
}

/// Readies [`await_order`], and says whether there is an agent to give one.
pub fn expect_order() -> bool {
    slot().order.fetch_and(!NOT_AWAITED, Relaxed);
    !ptr::eq(slot(), &PRIVATE)
}

/// Sleeps until the agent gives an order, or until [`expect_no_order`].
pub fn await_order() -> Option<Order> {
    while slot().order.load(Relaxed) == 0 {
        let _ = futex::wait(&slot().order, futex::Flags::empty(), 0, None);
    }
    slot().order()
}

/// Has [`await_order`] return.
pub fn expect_no_order() {
    slot().set_in_order(NOT_AWAITED);
}

// SAFETY: any bytes are a valid slot.
static PRIVATE: Slot = unsafe { std::mem::zeroed() };
static CURRENT: AtomicPtr<Slot> = AtomicPtr::new(ptr::from_ref(&PRIVATE).cast_mut());
static LAST_CALL: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

/// This process's slot.
#[inline]
pub fn slot() -> &'static Slot {
    // SAFETY: only `&'static Slot`s are stored. Relaxed will do, since a slot is nothing but atomics.
    unsafe { &*CURRENT.load(Relaxed) }
}

/// Moves this process's status to the agent's status file. Only init connects, so that is where the PE now is.
pub(crate) fn attach(slot: &'static Slot) {
    slot.waiting.store(0, Relaxed);
    slot.call.store(&PRIVATE.call.load());
    CURRENT.store(ptr::from_ref(slot).cast_mut(), Relaxed);
    set_phase(Phase::Initializing);
}
