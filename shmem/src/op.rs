//! The operations of reductions. Every PE gets the same bits from a floating-point one.

use bytemuck::{Pod, Zeroable};
use shmem_runtime::{Kernel, kernel};

mod sealed {
    pub trait Sealed<T> {
        const KERNEL: shmem_runtime::Kernel;
    }
}

/// An operation that can reduce elements of type `T`.
pub trait Reduction<T>: sealed::Sealed<T> {}

pub(crate) fn kernel_of<T, O: Reduction<T>>() -> Kernel {
    // It reads symmetric memory, which another thread may be writing.
    Kernel { combine: shmem_runtime::opaque(O::KERNEL.combine), ..O::KERNEL }
}

/// A complex number, for sums and products.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: zeros are valid for both fields.
unsafe impl<T: Pod> Zeroable for Complex<T> {}
// SAFETY: two fields of one type leave no padding.
unsafe impl<T: Pod> Pod for Complex<T> {}

macro_rules! reductions {
    ($($doc:literal $name:ident $(, $type:ty => $like:ty)*;)+) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;
        reductions!(@integers $name: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
        $(reductions!(@one $name: $type, $like);)*
    )+};
    (@integers $name:ident: $($type:ty),+) => { $(reductions!(@one $name: $type, $type);)+ };
    (@one $name:ident: $type:ty, $like:ty) => {
        impl Reduction<$type> for $name {}
        impl sealed::Sealed<$type> for $name {
            const KERNEL: Kernel = Kernel::of::<kernel::$name, $like>();
        }
    };
}

reductions! {
    "Bitwise and, of integers." And;
    "Bitwise or, of integers." Or;
    "Bitwise exclusive or, of integers." Xor;
    "The greatest, of integers and floats." Max, f32 => f32, f64 => f64;
    "The least, of integers and floats." Min, f32 => f32, f64 => f64;
    "The sum, of integers (wrapping), floats and complex numbers."
        Sum, f32 => f32, f64 => f64, Complex<f32> => kernel::Complex<f32>, Complex<f64> => kernel::Complex<f64>;
    "The product, of integers (wrapping), floats and complex numbers."
        Prod, f32 => f32, f64 => f64, Complex<f32> => kernel::Complex<f32>, Complex<f64> => kernel::Complex<f64>;
}
