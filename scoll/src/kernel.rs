//! Vectorized element-wise operations for reductions.

use bytemuck::{Pod, Zeroable};

use crate::TeamOps;

/// Sets `out[i] = a[i] op b[i]` for `count` elements. `out` may be `a` or `b`, but not overlap them otherwise.
pub type Combine = unsafe extern "C" fn(out: *mut u8, a: *const u8, b: *const u8, count: usize);

/// An associative and commutative operation on elements of one type.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// The size of an element: a power of two, at most [`MAX_SIZE`](Self::MAX_SIZE).
    pub size: usize,
    /// Which operation it is.
    pub operator: Operator,
    /// The code that applies it.
    pub combine: Combine,
}

impl Kernel {
    /// The size of the largest element.
    pub const MAX_SIZE: usize = 16;

    /// The operation `O` on elements of type `T`.
    pub const fn of<O: Operation<T>, T: Pod>() -> Self {
        Self { size: size_of::<T>(), operator: O::OPERATOR, combine: combine::<O, T> }
    }
}

/// An operation that a [`Kernel`] can be made from.
pub trait Operation<T> {
    /// Which operation it is.
    const OPERATOR: Operator;

    /// Combines two elements.
    fn apply(a: T, b: T) -> T;
}

/// A complex number, laid out as in C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Complex<T>(pub [T; 2]);

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident { $($($type:ty),+ => |$a:ident, $b:ident| $body:expr;)+ })+) => {
        /// An operation, whatever the type of its elements.
        #[derive(Clone, Copy, Debug)]
        pub enum Operator {
            $($(#[$doc])* $name,)+
        }
        $(
            $(#[$doc])*
            pub struct $name;
            $($(impl Operation<$type> for $name {
                const OPERATOR: Operator = Operator::$name;

                #[inline(always)]
                fn apply($a: $type, $b: $type) -> $type {
                    $body
                }
            })+)+
        )+
    };
}

operations! {
    /// Bitwise and.
    And { i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |a, b| a & b; }
    /// Bitwise or.
    Or { i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |a, b| a | b; }
    /// Bitwise exclusive or.
    Xor { i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |a, b| a ^ b; }
    /// The greater.
    Max { i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64 => |a, b| if b > a { b } else { a }; }
    /// The lesser.
    Min { i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64 => |a, b| if b < a { b } else { a }; }
    /// The sum. Integers wrap.
    Sum {
        i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |a, b| a.wrapping_add(b);
        f32, f64 => |a, b| a + b;
        Complex<f32>, Complex<f64> => |a, b| Complex([a.0[0] + b.0[0], a.0[1] + b.0[1]]);
    }
    /// The product. Integers wrap.
    Prod {
        i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |a, b| a.wrapping_mul(b);
        f32, f64 => |a, b| a * b;
        Complex<f32>, Complex<f64> =>
            |a, b| Complex([a.0[0] * b.0[0] - a.0[1] * b.0[1], a.0[0] * b.0[1] + a.0[1] * b.0[0]]);
    }
}

/// The [`Combine`] that uses this processor's widest vectors.
unsafe extern "C" fn combine<O: Operation<T>, T: Pod>(
    out: *mut u8,
    a: *const u8,
    b: *const u8,
    count: usize,
) {
    let (out, a, b) = (out.cast::<T>(), a.cast::<T>(), b.cast::<T>());
    // SAFETY: the caller's arrays are passed on, to code whose instructions the processor was seen to have.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") {
            return with_avx512::<O, T>(out, a, b, count);
        } else if is_x86_feature_detected!("avx2") {
            return with_avx2::<O, T>(out, a, b, count);
        }
        by_cache_lines::<O, T>(out, a, b, count)
    }
}

macro_rules! with_feature {
    ($name:ident, $feature:literal) => {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = $feature)]
        unsafe fn $name<O: Operation<T>, T: Pod>(out: *mut T, a: *const T, b: *const T, count: usize) {
            // SAFETY: the contract is the same.
            unsafe { by_cache_lines::<O, T>(out, a, b, count) }
        }
    };
}

with_feature!(with_avx512, "avx512bw");
with_feature!(with_avx2, "avx2");

/// Reading a whole line before writing it lets the compiler use vectors even though `out` may be an input.
#[inline(always)]
unsafe fn by_cache_lines<O: Operation<T>, T: Pod>(out: *mut T, a: *const T, b: *const T, count: usize) {
    type Line = [u64; 8];
    let lanes = size_of::<Line>() / size_of::<T>();
    let whole = count / lanes * lanes;
    // SAFETY: every index is below `count`, and the caller's three arrays are that long.
    unsafe {
        for at in (0..whole).step_by(lanes) {
            let mut left = a.add(at).cast::<Line>().read_unaligned();
            let right = b.add(at).cast::<Line>().read_unaligned();
            let (x, y) = (left.as_mut_ptr().cast::<T>(), right.as_ptr().cast::<T>());
            for lane in 0..lanes {
                x.add(lane)
                    .write_unaligned(O::apply(x.add(lane).read_unaligned(), y.add(lane).read_unaligned()));
            }
            out.add(at).cast::<Line>().write_unaligned(left);
        }
        for at in whole..count {
            out.add(at).write_unaligned(O::apply(a.add(at).read_unaligned(), b.add(at).read_unaligned()));
        }
    }
}

impl Kernel {
    /// Combines `len` bytes of elements.
    ///
    /// # Safety
    /// The three arrays must be that long, and overlap only as [`Combine`] allows.
    #[inline]
    pub unsafe fn apply(self, out: *mut u8, a: *const u8, b: *const u8, len: usize) {
        // SAFETY: the caller's arrays hold that many elements, and overlap only as allowed.
        unsafe { (self.combine)(out, a, b, len >> self.size.trailing_zeros()) }
    }

    /// Combines `arrays` of `len` bytes into `out`, from left to right, or zeroes that if there are none.
    ///
    /// # Safety
    /// All must be that long, and `out` overlap none but the first, which it may be.
    pub(crate) unsafe fn fold(
        self,
        ops: &impl TeamOps,
        out: *mut u8,
        mut arrays: impl Iterator<Item = *mut u8>,
        len: usize,
    ) {
        static ZEROS: [u8; 512] = [0; _];
        // SAFETY: all stay within `len` bytes, and `out` is written only when the first array has been read.
        unsafe {
            let Some(first) = arrays.next() else {
                let zero = |offset| ops.copy(out.add(offset), ZEROS.as_ptr(), ZEROS.len().min(len - offset));
                return (0..len).step_by(ZEROS.len()).for_each(zero);
            };
            let total = arrays.fold(first, |total, array| {
                ops.apply(self, out, total, array, len);
                out
            });
            if total != out {
                ops.copy(out, total, len);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_a_loop<O: Operation<T>, T: Pod + PartialEq + std::fmt::Debug>(make: impl Fn(u8) -> T) {
        for count in [0, 1, 7, 64, 203] {
            let mut a: Vec<T> = (0..count).map(&make).collect();
            let b: Vec<T> = (0..count).map(|i| make(i.wrapping_mul(37))).collect();
            let expected: Vec<T> = a.iter().zip(&b).map(|(&a, &b)| O::apply(a, b)).collect();
            let (out, len) = (a.as_mut_ptr().cast(), size_of_val(&b[..]));
            // SAFETY: both arrays are `len` bytes long.
            unsafe { Kernel::of::<O, T>().apply(out, out, b.as_ptr().cast(), len) };
            assert_eq!(a, expected);
        }
    }

    #[test]
    fn vectors_and_tails_give_the_scalar_result() {
        agrees_with_a_loop::<Max, i8>(|i| i as i8);
        agrees_with_a_loop::<Xor, u16>(u16::from);
        agrees_with_a_loop::<Sum, f32>(f32::from);
        agrees_with_a_loop::<Prod, i64>(|i| i64::MAX - i64::from(i));
        agrees_with_a_loop::<Prod, Complex<f64>>(|i| Complex([i.into(), 2.0]));
        assert_eq!(Prod::apply(Complex([1.0f32, 2.0]), Complex([3.0, 4.0])), Complex([-5.0, 10.0]));
    }
}
