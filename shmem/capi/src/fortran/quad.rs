//! `REAL*16`: IEEE's binary128, which on x86-64 is not C's `long double`.

use shmem_runtime::Kernel;
use shmem_runtime::kernel::{Max, Min, Prod, Sum};

use crate::shims::{Reducible, kernels};

/// The bytes of a `REAL*16`.
#[repr(C)]
pub struct Quad([u8; 16]);

kernels! {
    Quad:
    Max => ferrite_quad_max,
    Min => ferrite_quad_min,
    Sum => ferrite_quad_sum,
    Prod => ferrite_quad_prod
}
