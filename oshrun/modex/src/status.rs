//! The PE's status slot: what it is doing, kept where oshrun can read it even after the PE is killed.
//!
//! Under other launchers the slot is private memory, so every call here is always valid. All are lock-free and
//! may come from any thread; when several threads wait at once, the slot shows the last.
//!
//! The phase decides a job's fate, and is published with release ordering. Everything else only words a report,
//! where a torn value is harmless, so it is relaxed.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

/// How far through its life with the library a PE is. Init may follow `Finalized` again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Init has never been called.
    NotStarted = 0,
    /// In the outermost init.
    Initializing = 1,
    /// Between init and finalize.
    Running = 2,
    /// In the outermost finalize. Set it before finalize's barrier.
    Finalizing = 3,
    /// Finalize has returned.
    Finalized = 4,
}

/// The variable that a point-to-point wait is watching.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    /// Its address in this process.
    pub address: usize,
    /// The comparison as C spells it, such as `>=`.
    pub comparison: &'static str,
    /// The value it is compared with.
    pub wanted: i128,
    /// The value it last held.
    pub holds: i128,
}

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
    slot.address.store(watch.map_or(0, |watch| watch.address as u64), Relaxed);
    if let Some(watch) = watch {
        slot.comparison.store(watch.comparison.as_bytes());
        slot.wanted.store(&watch.wanted.to_le_bytes());
        holds(watch.holds);
    }
    slot.waiting.store(1, Relaxed);
}

/// Records which PE the current wait is for, if it is for one. It comes after [`blocked`], which forgets the PE.
pub fn awaits(pe: Option<u32>) {
    slot().awaited.store(pe.map_or(0, |pe| pe.wrapping_add(1)), Relaxed);
}

/// Refreshes the value of the watched variable.
pub fn holds(value: i128) {
    slot().holds.store(&value.to_le_bytes());
}

/// Records that the wait is over.
pub fn resumed() {
    slot().waiting.store(0, Relaxed);
}

/// Records a backtrace of the current wait, from which oshrun names the caller in the user's program.
pub fn note_callers() {
    unsafe extern "C" {
        fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &Slot) -> c_int, slot: &Slot) -> c_int;
        fn _Unwind_GetIP(context: *mut c_void) -> usize;
    }
    extern "C" fn visit(context: *mut c_void, slot: &Slot) -> c_int {
        let depth = slot.depth.load(Relaxed);
        let Some(frame) = slot.callers.get(depth as usize) else { return 1 };
        // SAFETY: the unwinder passed this context, which lives until we return.
        frame.store(unsafe { _Unwind_GetIP(context) } as u64, Relaxed);
        slot.depth.store(depth + 1, Relaxed);
        0
    }
    let slot = slot();
    // Every PE of a large job waits in init, and nobody wonders who called it.
    if !ptr::eq(slot, &PRIVATE) && slot.phase() != Phase::Initializing {
        slot.depth.store(0, Relaxed);
        // SAFETY: the unwinder that Rust links only hands `slot` back to `visit`.
        unsafe { _Unwind_Backtrace(visit, slot) };
    }
}

static PRIVATE: Slot = Slot::empty();
static CURRENT: AtomicPtr<Slot> = AtomicPtr::new(ptr::from_ref(&PRIVATE).cast_mut());
static LAST_CALL: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

/// This process's slot.
pub fn slot() -> &'static Slot {
    // SAFETY: only `&'static Slot`s are stored. Relaxed will do, since a slot is nothing but atomics.
    unsafe { &*CURRENT.load(Relaxed) }
}

/// Moves this process's status to the agent's board. Only init connects, so that is where the PE now is.
pub(crate) fn attach(slot: &'static Slot) {
    slot.pid.store(std::process::id(), Relaxed);
    slot.waiting.store(0, Relaxed);
    slot.call.store(&PRIVATE.call.load());
    CURRENT.store(ptr::from_ref(slot).cast_mut(), Relaxed);
    set_phase(Phase::Initializing);
}

/// Up to `8 * N` bytes, padded with zeros.
#[repr(transparent)]
struct Field<const N: usize>([AtomicU64; N]);

impl<const N: usize> Field<N> {
    const fn empty() -> Self {
        Self([const { AtomicU64::new(0) }; N])
    }

    fn store(&self, bytes: &[u8]) {
        // Programs that alternate between collectives come here for each, and a padded copy would stall the loads.
        let (whole, rest) = bytes.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        for (index, cell) in self.0.iter().enumerate() {
            let padded = if index == whole.len() { last } else { 0 };
            cell.store(whole.get(index).map_or(padded, |&word| u64::from_le_bytes(word)), Relaxed);
        }
    }

    fn load(&self) -> Vec<u8> {
        self.0.iter().flat_map(|cell| cell.load(Relaxed).to_le_bytes()).collect()
    }

    fn text(&self) -> String {
        self.load().into_iter().take_while(u8::is_ascii_graphic).map(char::from).collect()
    }

    fn number(&self) -> i128 {
        self.load().try_into().map_or(0, i128::from_le_bytes)
    }
}

/// One PE's status as it lies on the board. Any bytes are a valid slot, and zeros are a PE that has not started.
#[repr(C, align(512))]
pub struct Slot {
    /// Comes first, where a process that has no connection can look for it.
    pid: AtomicU32,
    phase: AtomicU32,
    inits: AtomicU32,
    waiting: AtomicU32,
    call: Field<8>,
    address: AtomicU64,
    comparison: Field<1>,
    wanted: Field<2>,
    holds: Field<2>,
    depth: AtomicU32,
    callers: [AtomicU64; 40],
    /// One more than the PE that the wait is for. Programs that never say leave it zero.
    awaited: AtomicU32,
}

const _: () = assert!(size_of::<Slot>() == 512, "the size of a slot is part of the protocol");

/// A [`Watch`] as the agent reads it.
pub struct Watched {
    /// The variable's address in the PE.
    pub address: u64,
    /// The comparison.
    pub comparison: String,
    /// The value it is compared with.
    pub wanted: i128,
    /// The value it last held.
    pub holds: i128,
}

impl Slot {
    const fn empty() -> Self {
        Self {
            pid: AtomicU32::new(0),
            phase: AtomicU32::new(0),
            inits: AtomicU32::new(0),
            waiting: AtomicU32::new(0),
            call: Field::empty(),
            address: AtomicU64::new(0),
            comparison: Field::empty(),
            wanted: Field::empty(),
            holds: Field::empty(),
            depth: AtomicU32::new(0),
            callers: [const { AtomicU64::new(0) }; 40],
            awaited: AtomicU32::new(0),
        }
    }

    /// The PE's phase.
    pub fn phase(&self) -> Phase {
        match self.phase.load(Acquire) {
            0 => Phase::NotStarted,
            1 => Phase::Initializing,
            3 => Phase::Finalizing,
            4 => Phase::Finalized,
            _ => Phase::Running,
        }
    }

    /// Whether the PE has begun an init and not finished its finalize, so that others depend on it.
    pub fn is_active(&self) -> bool {
        !matches!(self.phase(), Phase::NotStarted | Phase::Finalized)
    }

    /// How many outermost inits the PE has begun, over all the programs that have been this PE.
    pub fn inits(&self) -> u32 {
        self.inits.load(Relaxed)
    }

    /// Whether the PE is waiting in [`call`](Self::call).
    pub fn is_waiting(&self) -> bool {
        self.waiting.load(Relaxed) != 0
    }

    /// The last blocking call, if there was one.
    pub fn call(&self) -> Option<String> {
        Some(self.call.text()).filter(|call| !call.is_empty())
    }

    /// What the last wait watched.
    pub fn watched(&self) -> Option<Watched> {
        let address = self.address.load(Relaxed);
        (address != 0).then(|| Watched {
            address,
            comparison: self.comparison.text(),
            wanted: self.wanted.number(),
            holds: self.holds.number(),
        })
    }

    /// The PE that the last wait was for.
    pub fn awaited(&self) -> Option<u32> {
        self.awaited.load(Relaxed).checked_sub(1)
    }

    /// The return addresses of the last wait, innermost first, if it lasted long enough to note them.
    pub fn callers(&self) -> Vec<u64> {
        self.callers.iter().take(self.depth.load(Relaxed) as usize).map(|frame| frame.load(Relaxed)).collect()
    }
}
