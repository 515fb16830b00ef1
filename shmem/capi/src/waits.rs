//! Point-to-point synchronization.

use shmem_runtime::Call;
use shmem_runtime::p2p::Values::{self, Each, Same};
use shmem_runtime::p2p::{self, Cmp, Set};

use crate::constants::{SHMEM_CMP_EQ, SHMEM_CMP_GE, SHMEM_CMP_GT, SHMEM_CMP_LE, SHMEM_CMP_LT, SHMEM_CMP_NE};

/// Whether a search of a [`Set`] blocks.
const WAIT: bool = true;
const TEST: bool = false;

exports!("waits");

/// The meaning of a `SHMEM_CMP_` constant.
#[inline]
pub fn comparison(call: Call, cmp: i32) -> Cmp {
    #[cold]
    #[inline(never)]
    fn unknown(call: Call, cmp: i32) -> ! {
        call.fail(format_args!("the comparison {cmp} is not one of the SHMEM_CMP_ constants"))
    }
    match cmp {
        SHMEM_CMP_EQ => Cmp::Eq,
        SHMEM_CMP_NE => Cmp::Ne,
        SHMEM_CMP_GT => Cmp::Gt,
        SHMEM_CMP_GE => Cmp::Ge,
        SHMEM_CMP_LT => Cmp::Lt,
        SHMEM_CMP_LE => Cmp::Le,
        _ => unknown(call, cmp),
    }
}

#[inline(always)]
fn set<T>(
    call: Call,
    variables: *mut T,
    count: usize,
    status: *const i32,
    cmp: i32,
    values: Values<T>,
) -> Set<T> {
    Set { variables, count, status, cmp: comparison(call, cmp), values }
}
