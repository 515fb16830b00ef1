//! Loads, stores and copies on mapped memory.
//!
//! Other threads and processes may write that memory at any time, even when a program is safe Rust. So it is reached
//! only in ways that the compiler must assume nothing about: relaxed atomics, inline assembly, and calls of functions
//! that it cannot identify. A race then gives a mixture of old and new bytes, as it would with a network adapter.
//!
//! Nothing here orders anything: whoever needs an order puts a fence before or after it.

use std::arch::asm;
use std::mem::{MaybeUninit, transmute_copy};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::bulk;

/// Gives back a function pointer, of which the compiler then knows neither the target nor what that does.
#[inline(always)]
pub fn opaque<F: Copy>(function: F) -> F {
    const { assert!(size_of::<F>() == size_of::<usize>(), "it takes a function pointer") };
    // SAFETY: the sizes agree, and there is no instruction, so the value comes back as it was.
    unsafe {
        let mut word: MaybeUninit<usize> = transmute_copy(&function);
        asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        transmute_copy(&word)
    }
}

/// Reads an element, in one piece if it is a scalar.
///
/// # Safety
/// It must be valid and aligned, and any bytes must be a `T`.
#[inline(always)]
pub unsafe fn load<T: Copy>(source: *const T) -> T {
    let (at, mut value) = (source.cast_mut(), MaybeUninit::<T>::uninit());
    // SAFETY: each atomic has the element's size and alignment, and the copy fills the value.
    unsafe {
        match (size_of::<T>(), align_of::<T>()) {
            (1, 1) => transmute_copy(&AtomicU8::from_ptr(at.cast()).load(Relaxed)),
            (2, 2) => transmute_copy(&AtomicU16::from_ptr(at.cast()).load(Relaxed)),
            (4, 4) => transmute_copy(&AtomicU32::from_ptr(at.cast()).load(Relaxed)),
            (8, 8) => transmute_copy(&AtomicU64::from_ptr(at.cast()).load(Relaxed)),
            _ => {
                copy_record(value.as_mut_ptr(), source);
                value.assume_init()
            }
        }
    }
}

/// Writes an element, in one piece if it is a scalar.
///
/// # Safety
/// It must be valid and aligned, and a `T` must have no padding.
#[inline(always)]
pub unsafe fn store<T: Copy>(dest: *mut T, value: T) {
    // SAFETY: each atomic has the element's size and alignment.
    unsafe {
        match (size_of::<T>(), align_of::<T>()) {
            (1, 1) => AtomicU8::from_ptr(dest.cast()).store(transmute_copy(&value), Relaxed),
            (2, 2) => AtomicU16::from_ptr(dest.cast()).store(transmute_copy(&value), Relaxed),
            (4, 4) => AtomicU32::from_ptr(dest.cast()).store(transmute_copy(&value), Relaxed),
            (8, 8) => AtomicU64::from_ptr(dest.cast()).store(transmute_copy(&value), Relaxed),
            _ => copy_record(dest, &raw const value),
        }
    }
}

/// Copies a `T` to a place apart from it, with no call if it is a few words.
#[inline(always)]
unsafe fn copy_record<T>(dest: *mut T, source: *const T) {
    let (dest, source, len) = (dest.cast::<u8>(), source.cast::<u8>(), size_of::<T>());
    // SAFETY: every word lies within the two records.
    unsafe {
        match len.is_multiple_of(8) && len <= 64 {
            true => (0..len / 8).for_each(|word| copy_one::<8>(dest.add(8 * word), source.add(8 * word))),
            false => copy(dest, source, len),
        }
    }
}

/// Copies `len` bytes. A scalar is moved in one piece, so a waiter never sees half of it, nor sees it twice.
///
/// # Safety
/// Both ranges must be valid. They may overlap.
#[inline(always)]
pub unsafe fn copy(dest: *mut u8, source: *const u8, len: usize) {
    let bulk = opaque(bulk::copy as unsafe fn(_, _, _));
    let memmove = opaque(libc::memmove as unsafe extern "C" fn(_, _, _) -> _);
    // SAFETY: each way touches only the two ranges, and lets them overlap.
    unsafe {
        match len {
            8 => copy_one::<8>(dest, source),
            4 => copy_one::<4>(dest, source),
            2 => copy_one::<2>(dest, source),
            bulk::THRESHOLD.. => bulk(dest, source, len),
            _ => _ = memmove(dest.cast(), source.cast(), len),
        }
    }
}

/// Copies 1, 2, 4 or 8 bytes, at any alignment, by one load and one store.
#[inline(always)]
unsafe fn copy_one<const LEN: usize>(dest: *mut u8, source: *const u8) {
    macro_rules! by {
        ($($len:pat => $load:literal, $store:literal;)+) => {
            // SAFETY: the instructions touch only the `LEN` bytes at each address, which the caller vouches for.
            unsafe {
                match LEN {
                    $($len => asm!(
                        $load, $store, to = in(reg) dest, from = in(reg) source, it = out(reg) _,
                        options(nostack, preserves_flags),
                    ),)+
                }
            }
        };
    }
    #[cfg(target_arch = "x86_64")]
    by! {
        1 => "movzx {it:e}, byte ptr [{from}]", "mov [{to}], {it:l}";
        2 => "movzx {it:e}, word ptr [{from}]", "mov [{to}], {it:x}";
        4 => "mov {it:e}, [{from}]", "mov [{to}], {it:e}";
        _ => "mov {it}, [{from}]", "mov [{to}], {it}";
    }
    #[cfg(target_arch = "aarch64")]
    by! {
        1 => "ldrb {it:w}, [{from}]", "strb {it:w}, [{to}]";
        2 => "ldrh {it:w}, [{from}]", "strh {it:w}, [{to}]";
        4 => "ldr {it:w}, [{from}]", "str {it:w}, [{to}]";
        _ => "ldr {it}, [{from}]", "str {it}, [{to}]";
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        unsafe fn plainly<const LEN: usize>(dest: *mut u8, source: *const u8) {
            // SAFETY: the caller vouches for `LEN` bytes at each.
            unsafe { dest.copy_from(source, LEN) }
        }
        let plainly = opaque(plainly::<LEN> as unsafe fn(_, _));
        // SAFETY: as above.
        unsafe { plainly(dest, source) }
    }
}

/// Copies `count` blocks of `block` bytes, whose starts are the given steps apart.
///
/// # Safety
/// Every block must be valid.
pub unsafe fn copy_strided(dest: (*mut u8, isize), source: (*const u8, isize), block: usize, count: usize) {
    // SAFETY: each copy is of one block, or of blocks that lie end to end.
    unsafe {
        // A loop for each element size keeps the choice of size out of the loop.
        match block {
            _ if count == 1 || (dest.1 == block as isize && source.1 == dest.1) => {
                copy(dest.0, source.0, block * count)
            }
            1 => each_block(dest, source, count, |dest, source| copy_one::<1>(dest, source)),
            2 => each_block(dest, source, count, |dest, source| copy_one::<2>(dest, source)),
            4 => each_block(dest, source, count, |dest, source| copy_one::<4>(dest, source)),
            8 => each_block(dest, source, count, |dest, source| copy_one::<8>(dest, source)),
            16 => each_block(dest, source, count, |dest, source| {
                copy_record::<[u64; 2]>(dest.cast(), source.cast())
            }),
            _ => each_block(dest, source, count, |dest, source| copy(dest, source, block)),
        }
    }
}

/// Calls `copy` on each block, four to a turn, since the compiler does not unroll a loop with assembly in it.
#[inline(always)]
fn each_block(
    mut dest: (*mut u8, isize),
    mut source: (*const u8, isize),
    count: usize,
    copy: impl Fn(*mut u8, *const u8),
) {
    let mut next = || {
        copy(dest.0, source.0);
        (dest.0, source.0) = (dest.0.wrapping_offset(dest.1), source.0.wrapping_offset(source.1));
    };
    (0..count / 4).for_each(|_| _ = (next(), next(), next(), next()));
    (0..count % 4).for_each(|_| next());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_exactly_its_bytes_at_any_length_and_alignment() {
        for (len, from, to) in (0..70).flat_map(|len| [(len, 1, 83), (len, 8, 11), (len, 11, 8)]) {
            let mut bytes: Vec<u8> = (0..160).collect();
            let mut expected = bytes.clone();
            expected.copy_within(from..from + len, to);
            let start = bytes.as_mut_ptr();
            // SAFETY: both ranges lie in the vector.
            unsafe { copy(start.add(to), start.add(from), len) };
            assert_eq!(bytes, expected, "{len} bytes from {from} to {to}");
        }
    }

    #[test]
    fn an_element_of_any_shape_is_stored_and_loaded_whole() {
        fn check<T: Copy + PartialEq + std::fmt::Debug>(other: T, value: T) {
            let mut three = [other; 3];
            // SAFETY: the element is the middle one, and these types have no padding.
            unsafe { store(&raw mut three[1], value) };
            // SAFETY: as above.
            assert_eq!((three, unsafe { load(&raw const three[1]) }), ([other, value, other], value));
        }
        check(1_u8, 2);
        check(1_i16, -2);
        check(1.0_f32, -2.5);
        check(1.0_f64, -2.5);
        check([1_u8; 3], [2, 3, 4]);
        check([1_u32; 2], [2, 3]);
        check([1_u64; 3], [2, 3, 4]);
        check([1_u64; 9], [2; 9]);
    }
}
