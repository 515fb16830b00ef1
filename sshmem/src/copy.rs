//! Copies to and from mapped memory.
//!
//! Other processes use that memory at the same time, so it is only ever reached through raw pointers. A copy
//! orders nothing: whoever needs an order puts a fence before or after it.

use std::ptr;

use crate::bulk;

/// Copies `len` bytes. A scalar is moved in one piece, so a waiter never sees half of it, nor sees it twice.
///
/// # Safety
/// Both ranges must be valid. They may overlap.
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
            _ if count == 1 || (dest.1 == block as isize && source.1 == dest.1) => {
                copy(dest.0, source.0, block * count)
            }
            1 => blocks.for_each(|(dest, source)| copy_one::<u8>(dest, source)),
            2 => blocks.for_each(|(dest, source)| copy_one::<u16>(dest, source)),
            4 => blocks.for_each(|(dest, source)| copy_one::<u32>(dest, source)),
            8 => blocks.for_each(|(dest, source)| copy_one::<u64>(dest, source)),
            16 => blocks.for_each(|(dest, source)| copy_one::<u128>(dest, source)),
            _ => blocks.for_each(|(dest, source)| copy(dest, source, block)),
        }
    }
}
