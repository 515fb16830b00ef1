//! The Fortran interface, in which every argument comes by reference.
//!
//! Most routines are generated from `api.table`, into the modules of their C counterparts. Here are the conversions
//! that those use, and the routines that differ from C's in more than that.
//!
//! | Module | Job |
//! |---|---|
//! | `descriptor` | arrays as the module passes them |
//! | `heap` | `SHPALLOC` and its kin |
//! | `quad` | `REAL*16`, with the help of `shims.c` |

mod descriptor;
mod heap;
pub mod quad;

pub use descriptor::Descriptor;
use shmem_runtime::{Call, Completion, Team, setup};

use crate::constants::SHMEM_VENDOR_STRING;

/// A default integer as the number of elements that the argument `name` gives.
#[inline(always)]
pub fn count(call: Call, name: &str, value: i32) -> usize {
    #[cold]
    #[inline(never)]
    fn negative(call: Call, name: &str, value: i32) -> ! {
        call.fail(format_args!("{name} is negative ({value})"))
    }
    usize::try_from(value).unwrap_or_else(|_| negative(call, name, value))
}

/// The aligned words in a pSync of default integers. The sizes in `shmem.fh` leave room for the shift.
pub fn psync(array: *mut i32) -> *mut i64 {
    array.map_addr(|address| address.next_multiple_of(size_of::<i64>())).cast()
}

/// When a non-blocking transfer may complete. For a section or an expression the compiler passes a copy, which is gone
/// once the call returns. Only a `local` buffer in symmetric memory is known not to be one.
#[inline]
pub fn completion(call: Call, local: *const u8) -> Completion {
    if setup::addr_accessible(call, local, 0) { Completion::Deferred } else { Completion::Blocking }
}

/// Returns `value`, and leaves it also where a program that has not declared the function looks for a real.
///
/// The low 32 bits are the default real. The high 32 are those of the double, which therefore truncates to `value`.
#[inline(always)]
pub fn also_as_real(value: i32) -> i32 {
    let both =
        f64::from_bits(f64::from(value).to_bits() & !0xffff_ffff | u64::from((value as f32).to_bits()));
    #[cfg(target_arch = "x86_64")]
    // SAFETY: there is no instruction. The register only has to keep its value through the caller's epilogue.
    unsafe {
        std::arch::asm!("", in("xmm0") both, options(nostack, preserves_flags))
    };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: there is no instruction. The register only has to keep its value through the caller's epilogue.
    unsafe {
        std::arch::asm!("", in("d0") both, options(nostack, preserves_flags))
    };
    value
}

/// Hands on what C returns. As with Fortran's own statements, a failure ends the job unless there is a `stat`.
pub unsafe fn give_stat(call: Call, stat: *mut i32, status: i32) {
    match stat.as_mut() {
        Some(stat) => *stat = status,
        None if status != 0 => {
            call.fail("the team or another argument is invalid, or there is no room for a team")
        }
        None => {}
    }
}

#[unsafe(no_mangle)]
extern "C" fn shmem_team_eq_f08_(a: &Team, b: &Team) -> i32 {
    (a == b).into()
}

#[unsafe(no_mangle)]
extern "C" fn shmem_team_ne_f08_(a: &Team, b: &Team) -> i32 {
    (a != b).into()
}

/// The compiler adds the length of `name`, in 32 bits or in 64.
#[unsafe(no_mangle)]
unsafe extern "C" fn shmem_info_get_name_(name: *mut u8, len: u32) {
    let padded = SHMEM_VENDOR_STRING.to_bytes().iter().chain(std::iter::repeat(&b' '));
    (0..len as usize).zip(padded).for_each(|(at, &byte)| name.add(at).write(byte));
}
