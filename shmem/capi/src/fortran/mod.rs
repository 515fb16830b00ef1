//! The Fortran interface of OpenSHMEM 1.4, in which every argument comes by reference.
//!
//! Most routines are generated from `api.table`, into the modules of their C counterparts. Here are the conversions
//! that those use, and the routines that differ from C's in more than that.
//!
//! | Module | Job |
//! |---|---|
//! | `heap` | `SHPALLOC` and its kin |
//! | `quad` | `REAL*16`, with the help of `shims.c` |

mod heap;
pub mod quad;

use shmem_runtime::Call;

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

/// The compiler adds the length of `name`, in 32 bits or in 64.
#[unsafe(no_mangle)]
unsafe extern "C" fn shmem_info_get_name_(name: *mut u8, len: u32) {
    let padded = SHMEM_VENDOR_STRING.to_bytes().iter().chain(std::iter::repeat(&b' '));
    (0..len as usize).zip(padded).for_each(|(at, &byte)| name.add(at).write(byte));
}
