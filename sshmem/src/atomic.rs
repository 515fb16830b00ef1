//! Atomics on mapped memory, whether a neighbour asks for them or a message from another host does.
//!
//! Each one acquires and releases. The specification asks for less, but programs build locks and flags from
//! atomics and expect data to follow them.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

/// What an [`Atomic`] does to its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// Leaves it alone.
    Fetch,
    /// Replaces it with the operand.
    Swap,
    /// Replaces it with the operand if it equals `compare`.
    CompareSwap,
    /// Adds the operand, wrapping.
    Add,
    /// Keeps the bits of the operand.
    And,
    /// Sets the bits of the operand.
    Or,
    /// Flips the bits of the operand.
    Xor,
}

impl AtomicOp {
    /// All of them, by number.
    pub const ALL: [Self; 7] =
        [Self::Fetch, Self::Swap, Self::CompareSwap, Self::Add, Self::And, Self::Or, Self::Xor];
}

/// An atomic operation on an aligned word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    /// The operation.
    pub op: AtomicOp,
    /// Whether the word has 64 bits. If not, it has 32, and the upper halves of the values are ignored.
    pub wide: bool,
    /// The value to store or combine.
    pub operand: u64,
    /// The value that [`AtomicOp::CompareSwap`] expects.
    pub compare: u64,
}

impl Atomic {
    /// The bytes in the word.
    #[inline(always)]
    pub fn width(self) -> usize {
        if self.wide { 8 } else { 4 }
    }

    /// `value` as it lies in memory at this width, in the first [`width`](Self::width) bytes.
    #[inline(always)]
    pub fn to_bytes(self, value: u64) -> [u8; 8] {
        let unused_bits = if cfg!(target_endian = "big") && !self.wide { 32 } else { 0 };
        (value << unused_bits).to_ne_bytes()
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    #[inline(always)]
    pub fn value_of(self, bytes: [u8; 8]) -> u64 {
        let [a, b, c, d, ..] = bytes;
        if self.wide { u64::from_ne_bytes(bytes) } else { u32::from_ne_bytes([a, b, c, d]).into() }
    }

    /// Applies it to the word at `target`, and returns what that held.
    ///
    /// # Safety
    /// `target` must be a valid, aligned word of this width.
    #[inline(always)]
    pub unsafe fn fetch(self, target: *mut u8) -> u64 {
        macro_rules! apply {
            ($type:ty) => {{
                // SAFETY: the caller vouches for the word.
                let (word, operand) = (unsafe { <$type>::from_ptr(target.cast()) }, self.operand as _);
                match self.op {
                    AtomicOp::Fetch => word.load(Acquire),
                    AtomicOp::Swap => word.swap(operand, AcqRel),
                    AtomicOp::CompareSwap => word
                        .compare_exchange(self.compare as _, operand, AcqRel, Acquire)
                        .unwrap_or_else(|held| held),
                    AtomicOp::Add => word.fetch_add(operand, AcqRel),
                    AtomicOp::And => word.fetch_and(operand, AcqRel),
                    AtomicOp::Or => word.fetch_or(operand, AcqRel),
                    AtomicOp::Xor => word.fetch_xor(operand, AcqRel),
                }
            }};
        }
        if self.wide { apply!(AtomicU64) } else { apply!(AtomicU32).into() }
    }

    /// Like [`fetch`](Self::fetch), when the old value is not wanted: a swap is then only a store.
    ///
    /// # Safety
    /// As for `fetch`.
    #[inline(always)]
    pub unsafe fn update(self, target: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe {
            match (self.op, self.wide) {
                (AtomicOp::Swap, true) => AtomicU64::from_ptr(target.cast()).store(self.operand, Release),
                (AtomicOp::Swap, false) => {
                    AtomicU32::from_ptr(target.cast()).store(self.operand as u32, Release)
                }
                _ => _ = self.fetch(target),
            }
        }
    }
}
