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
    // SAFETY: the contract is the same.
    unsafe {
        // A loop for each element size keeps the choice of size out of the loop.
        match block {
            _ if count == 1 || (dest.1 == block as isize && source.1 == dest.1) => {
                copy(dest.0, source.0, block * count)
            }
            1 => for_each_block(dest, source, count, |dest, source| copy_one::<u8>(dest, source)),
            2 => for_each_block(dest, source, count, |dest, source| copy_one::<u16>(dest, source)),
            4 => for_each_block(dest, source, count, |dest, source| copy_one::<u32>(dest, source)),
            8 => for_each_block(dest, source, count, |dest, source| copy_one::<u64>(dest, source)),
            16 => for_each_block(dest, source, count, |dest, source| copy_one::<u128>(dest, source)),
            _ => for_each_block(dest, source, count, |dest, source| copy(dest, source, block)),
        }
    }
}

/// Calls `copy` with the starts of each pair of blocks. Four come from each step of the pointers, or the chain of
/// additions would allow only one store a cycle.
#[inline(always)]
fn for_each_block(
    (mut dest, dest_step): (*mut u8, isize),
    (mut source, source_step): (*const u8, isize),
    count: usize,
    copy: impl Fn(*mut u8, *const u8),
) {
    let mut run = |blocks: isize| {
        let nth = |i: isize| (dest.wrapping_offset(i * dest_step), source.wrapping_offset(i * source_step));
        (0..blocks).map(nth).for_each(|(dest, source)| copy(dest, source));
        (dest, source) = nth(blocks);
    };
    (0..count / 4).for_each(|_| run(4));
    (0..count % 4).for_each(|_| run(1));
}
