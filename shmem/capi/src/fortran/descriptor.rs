//! Arrays as the module passes them: by descriptor, which lets one routine take a scalar or any rank.

use std::slice;

use shmem_runtime::Call;

/// The standard's `CFI_cdesc_t`, which fixes the first three fields. The rest are as gfortran lays them out.
///
/// A routine with an argument that C has no type for gets the compiler's own descriptor, which also begins with `start`.
#[repr(C)]
pub struct Descriptor {
    pub start: *mut u8,
    element: isize,
    version: i32,
    rank: u8,
    dimensions: [Dimension; 0],
}

#[repr(C)]
struct Dimension {
    lower_bound: isize,
    extent: isize,
    /// In bytes.
    stride: isize,
}

/// gfortran's `CFI_VERSION`. In its own descriptor, and in Intel's, the byte that would be the rank is zero.
const GFORTRAN: i32 = 1;

impl Descriptor {
    /// The first element of the argument `name`.
    ///
    /// The module asks the compiler for a contiguous copy of an array with gaps, but gfortran 12 to 15 make none of
    /// a component of an array of structures.
    #[inline(always)]
    pub unsafe fn contiguous(this: *const Self, call: Call, name: &str) -> *mut u8 {
        if (*this).version == GFORTRAN && (*this).rank > 0 && Self::has_gaps(this) {
            call.fail(format_args!("{name} has gaps between its elements; pass a contiguous array"));
        }
        (*this).start
    }

    unsafe fn has_gaps(this: *const Self) -> bool {
        let dimensions =
            slice::from_raw_parts((&raw const (*this).dimensions).cast::<Dimension>(), (*this).rank.into());
        let (mut packed, mut has_gaps) = ((*this).element, false);
        for &Dimension { extent, stride, .. } in dimensions {
            has_gaps |= extent > 1 && stride != packed;
            packed *= extent;
        }
        has_gaps && packed != 0
    }
}
