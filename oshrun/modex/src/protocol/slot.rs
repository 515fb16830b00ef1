//! A PE's status, as the PE writes it and its agent reads it.
//!
//! The phase decides a job's fate, and is published with release ordering. Everything else only words a report,
//! where a torn value is harmless, so it is relaxed.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::UNIX_EPOCH;

use rustix::thread::futex;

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
    /// The program has exited without finalizing, and the library has done that for it.
    FinalizedAtExit = 5,
}

/// How the agent tells a PE to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The job has failed: write out what is buffered, and go.
    Abandon,
    /// A PE has called `shmem_global_exit` with this status: exit as the program itself would.
    Exit(u8),
}

/// The bits of a slot's order, above the status.
const ABANDON: u32 = 1 << 8;
const EXIT: u32 = 1 << 9;
/// Set by the PE, to wake its own thread that awaits an order.
pub(crate) const NOT_AWAITED: u32 = 1 << 10;

/// Up to `8 * N` bytes, padded with zeros.
#[repr(transparent)]
pub(crate) struct Field<const N: usize>([AtomicU64; N]);

impl<const N: usize> Field<N> {
    pub(crate) fn store(&self, bytes: &[u8]) {
        // Programs that alternate between collectives come here for each, and a padded copy would stall the loads.
        let (whole, rest) = bytes.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        for (index, cell) in self.0.iter().enumerate() {
            let padded = if index == whole.len() { last } else { 0 };
            cell.store(whole.get(index).map_or(padded, |&word| u64::from_le_bytes(word)), Relaxed);
        }
    }

    pub(crate) fn load(&self) -> Vec<u8> {
        self.0.iter().flat_map(|cell| cell.load(Relaxed).to_le_bytes()).collect()
    }

    fn text(&self) -> String {
        self.load().into_iter().take_while(|byte| (b' '..=b'~').contains(byte)).map(char::from).collect()
    }

    fn number(&self) -> i128 {
        self.load().try_into().map_or(0, i128::from_le_bytes)
    }
}

/// One PE's status as it lies in the status file. Any bytes are a valid slot, and zeros are a PE that has not started.
#[repr(C, align(512))]
pub struct Slot {
    pub(crate) phase: AtomicU32,
    /// The one word that the agent writes: an [`Order`], and a futex.
    pub(crate) order: AtomicU32,
    pub(crate) inits: AtomicU32,
    pub(crate) waiting: AtomicU32,
    pub(crate) call: Field<8>,
    pub(crate) address: AtomicU64,
    pub(crate) comparison: Field<1>,
    pub(crate) wanted: Field<2>,
    pub(crate) holds: Field<2>,
    pub(crate) depth: AtomicU32,
    pub(crate) callers: [AtomicU64; 40],
    /// One more than the PE whose answer the wait is for, or the complement of one whose handlers it is for. Zero is none.
    pub(crate) awaited: AtomicU32,
    /// Zero, unless the wait is a loop of polls. A program may leave that unseen, so it counts only until this [`now`].
    pub(crate) polling_until: AtomicU64,
}

/// The time in milliseconds, by the one clock that a PE shares with its agent even from another time namespace.
pub(crate) fn now() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// The variable that a point-to-point wait is watching.
#[derive(Clone, Copy, Debug)]
pub struct Watch<Text = &'static str> {
    /// Its address in the PE.
    pub address: usize,
    /// The comparison as C spells it, such as `>=`. It is empty for a lock, whose value means nothing to the user.
    pub comparison: Text,
    /// The value it is compared with.
    pub wanted: i128,
    /// The value it last held.
    pub holds: i128,
}

impl Slot {
    /// The PE's phase.
    pub fn phase(&self) -> Phase {
        match self.phase.load(Acquire) {
            0 => Phase::NotStarted,
            1 => Phase::Initializing,
            3 => Phase::Finalizing,
            4 => Phase::Finalized,
            5 => Phase::FinalizedAtExit,
            _ => Phase::Running,
        }
    }

    /// Whether the PE has begun an init and not finished its finalize, so that others depend on it.
    pub fn is_active(&self) -> bool {
        !matches!(self.phase(), Phase::NotStarted | Phase::Finalized | Phase::FinalizedAtExit)
    }

    /// Tells the PE to end. The order holds for any later program that is this PE.
    pub fn give(&self, order: Order) {
        self.set_in_order(match order {
            Order::Abandon => ABANDON,
            Order::Exit(status) => EXIT | u32::from(status),
        });
    }

    pub(crate) fn set_in_order(&self, bits: u32) {
        self.order.fetch_or(bits, Relaxed);
        let _ = futex::wake(&self.order, futex::Flags::empty(), 1);
    }

    /// What the PE has been told, if anything.
    #[inline]
    pub fn order(&self) -> Option<Order> {
        let word = self.order.load(Relaxed);
        if word & ABANDON != 0 {
            Some(Order::Abandon)
        } else {
            (word & EXIT != 0).then_some(Order::Exit(word as u8))
        }
    }

    /// How many outermost inits the PE has begun, over all the programs that have been this PE.
    pub fn inits(&self) -> u32 {
        self.inits.load(Relaxed)
    }

    /// Whether the PE is waiting in [`call`](Self::call).
    pub fn is_waiting(&self) -> bool {
        let until = self.polling_until.load(Relaxed);
        self.waiting.load(Relaxed) != 0 && (until == 0 || now() < until)
    }

    /// Marks the current wait, if there is one, and says whether it was marked already. A PE that begins or ends a
    /// wait stores 1 or 0, and so wipes the mark.
    pub fn mark_wait(&self) -> bool {
        self.is_waiting() && self.waiting.compare_exchange(1, 2, Relaxed, Relaxed) == Err(2)
    }

    /// The last blocking call, if there was one.
    pub fn call(&self) -> Option<String> {
        Some(self.call.text()).filter(|call| !call.is_empty())
    }

    /// What the last wait watched.
    pub fn watched(&self) -> Option<Watch<String>> {
        let address = self.address.load(Relaxed) as usize;
        (address != 0).then(|| Watch {
            address,
            comparison: self.comparison.text(),
            wanted: self.wanted.number(),
            holds: self.holds.number(),
        })
    }

    /// The PE that the last wait was for.
    pub fn awaited(&self) -> Option<u32> {
        self.awaited.load(Relaxed).checked_sub(1).filter(|&pe| (pe as i32) >= 0)
    }

    /// The PE whose handlers the last wait was for.
    pub fn awaited_handlers(&self) -> Option<u32> {
        Some(!self.awaited.load(Relaxed)).filter(|&pe| (pe as i32) >= 0)
    }

    /// The return addresses of the last wait, innermost first, if it lasted long enough to note them.
    pub fn callers(&self) -> Vec<u64> {
        self.callers.iter().take(self.depth.load(Relaxed) as usize).map(|frame| frame.load(Relaxed)).collect()
    }
}
