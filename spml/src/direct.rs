//! Copies and atomics on memory that this process can address.
//!
//! Other processes use that memory at the same time, so it is only ever reached through raw pointers and atomics.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::{Atomic, AtomicOp, Strides, bulk};

/// Copies `len` bytes. A scalar is moved in one piece, so a waiter never sees half of it, nor sees it twice.
///
/// # Safety
/// Both ranges must be valid.
#[inline(always)]
pub unsafe fn copy(dest: *mut u8, source: *const u8, len: usize) {
    // SAFETY: the contract is the same.
    unsafe {
        match len {
            8 => copy_one::<u64>(dest, source),
            4 => copy_one::<u32>(dest, source),
            2 => copy_one::<u16>(dest, source),
            bulk::THRESHOLD.. => bulk::copy(dest, source, len),
            _ => ptr::copy(source, dest, len),
        }
    }
}

#[inline(always)]
unsafe fn copy_one<T>(dest: *mut u8, source: *const u8) {
    // SAFETY: the caller vouches for one `T` at each.
    unsafe { dest.cast::<T>().write_unaligned(source.cast::<T>().read_unaligned()) }
}

/// Copies `count` blocks of `block` bytes, whose starts are the given steps apart.
///
/// # Safety
/// Every block must be valid.
pub unsafe fn copy_strided(dest: (*mut u8, isize), source: (*const u8, isize), block: usize, count: usize) {
    let blocks = (0..count as isize)
        .map(|i| (dest.0.wrapping_offset(i * dest.1), source.0.wrapping_offset(i * source.1)));
    // SAFETY: the contract is the same.
    unsafe {
        // A loop for each element size keeps the choice of size out of the loop.
        match block {
            _ if dest.1 == block as isize && source.1 == dest.1 => copy(dest.0, source.0, block * count),
            1 => blocks.for_each(|(dest, source)| copy_one::<u8>(dest, source)),
            2 => blocks.for_each(|(dest, source)| copy_one::<u16>(dest, source)),
            4 => blocks.for_each(|(dest, source)| copy_one::<u32>(dest, source)),
            8 => blocks.for_each(|(dest, source)| copy_one::<u64>(dest, source)),
            16 => blocks.for_each(|(dest, source)| copy_one::<u128>(dest, source)),
            _ => blocks.for_each(|(dest, source)| copy(dest, source, block)),
        }
    }
}

/// The bytes that the remote side of `strides` spans: how far they reach below the first block, and their length.
/// A span too long to count is as long as can be.
#[inline]
pub fn remote_extent(strides: Strides) -> (usize, usize) {
    let reach = strides.remote.unsigned_abs().saturating_mul(strides.count.saturating_sub(1));
    (if strides.remote < 0 { reach } else { 0 }, reach.saturating_add(strides.block))
}

/// Applies `atomic` to the word at `target`, and returns what it held.
///
/// Each acquires and releases. The specification asks for less, but programs build locks and flags from atomics
/// and expect data to follow them.
///
/// # Safety
/// `target` must be a valid, aligned word of the atomic's width.
#[inline(always)]
pub unsafe fn fetch(target: *mut u8, atomic: Atomic) -> u64 {
    macro_rules! apply {
        ($type:ty) => {{
            // SAFETY: the caller vouches for the word.
            let (word, operand) = (unsafe { <$type>::from_ptr(target.cast()) }, atomic.operand as _);
            match atomic.op {
                AtomicOp::Fetch => word.load(Acquire),
                AtomicOp::Swap => word.swap(operand, AcqRel),
                AtomicOp::CompareSwap => word
                    .compare_exchange(atomic.compare as _, operand, AcqRel, Acquire)
                    .unwrap_or_else(|held| held),
                AtomicOp::Add => word.fetch_add(operand, AcqRel),
                AtomicOp::And => word.fetch_and(operand, AcqRel),
                AtomicOp::Or => word.fetch_or(operand, AcqRel),
                AtomicOp::Xor => word.fetch_xor(operand, AcqRel),
            }
        }};
    }
    if atomic.wide { apply!(AtomicU64) } else { apply!(AtomicU32).into() }
}

/// Like [`fetch`], when the old value is not wanted: a swap is then only a store.
///
/// # Safety
/// As for `fetch`.
#[inline(always)]
pub unsafe fn update(target: *mut u8, atomic: Atomic) {
    // SAFETY: the contract is the same.
    unsafe {
        match (atomic.op, atomic.wide) {
            (AtomicOp::Swap, true) => AtomicU64::from_ptr(target.cast()).store(atomic.operand, Release),
            (AtomicOp::Swap, false) => {
                AtomicU32::from_ptr(target.cast()).store(atomic.operand as u32, Release)
            }
            _ => _ = fetch(target, atomic),
        }
    }
}

/// The bytes in the word that `atomic` works on.
#[inline]
pub fn width(atomic: Atomic) -> usize {
    if atomic.wide { 8 } else { 4 }
}
