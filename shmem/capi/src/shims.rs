//! The Rust side of `shims.c`, which has what Rust cannot say: a variadic function, and `long double` as a value.

use std::ffi::{CStr, c_char};

use bytemuck::Pod;
use shmem_runtime::kernel::{Max, Min, Operation, Prod, Sum};
use shmem_runtime::{Call, Ctx, Kernel, rma, setup};

#[unsafe(no_mangle)]
unsafe extern "C" fn ferrite_pcontrol(name: *const c_char, level: i32) {
    setup::set_recording(Call(CStr::from_ptr(name)), level > 0);
}

/// The bytes of a `long double`.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct LongDouble([u8; 16]);

#[unsafe(no_mangle)]
unsafe extern "C" fn ferrite_longdouble_p(
    name: *const c_char,
    ctx: Ctx,
    dest: *mut LongDouble,
    value: &LongDouble,
    pe: i32,
) {
    rma::p(Call(CStr::from_ptr(name)), ctx, dest, *value, pe);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ferrite_longdouble_g(
    name: *const c_char,
    ctx: Ctx,
    value: *mut LongDouble,
    source: *const LongDouble,
    pe: i32,
) {
    value.write(rma::g(Call(CStr::from_ptr(name)), ctx, source, pe));
}

/// A type that the operation `O` can reduce.
pub trait Reducible<O> {
    const KERNEL: Kernel;
}

impl<T: Pod, O: Operation<T>> Reducible<O> for T {
    const KERNEL: Kernel = Kernel::of::<O, T>();
}

macro_rules! kernels {
    ($element:ty: $($operation:ty => $function:ident),+) => {$(
        unsafe extern "C" {
            fn $function(out: *mut u8, a: *const u8, b: *const u8, count: usize);
        }

        impl Reducible<$operation> for $element {
            const KERNEL: Kernel = Kernel { size: size_of::<Self>(), operator: <$operation as shmem_runtime::kernel::Operation<f64>>::OPERATOR, combine: $function };
        }
    )+};
}
pub(crate) use kernels;

kernels! {
    LongDouble:
    Max => ferrite_longdouble_max,
    Min => ferrite_longdouble_min,
    Sum => ferrite_longdouble_sum,
    Prod => ferrite_longdouble_prod
}
