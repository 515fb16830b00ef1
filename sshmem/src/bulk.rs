//! The best copy for a large transfer.
//!
//! From 2 KiB up, glibc copies with `rep movsb`. On AMD's processors that beats a vector loop only for long copies
//! whose two sides are aligned alike, and is 25 times slower when the destination lies a few bytes further into its
//! page than the source. Other processors keep glibc's choice.

use std::ptr;

/// Shorter copies are best left to the C library.
pub const THRESHOLD: usize = 2048;

/// Copies `len` bytes, at least [`THRESHOLD`].
///
/// # Safety
/// Both ranges must be valid.
#[inline(never)]
pub unsafe fn copy(dest: *mut u8, source: *const u8, len: usize) {
    #[cfg(target_arch = "x86_64")]
    if avx2::suits(dest.addr().abs_diff(source.addr()), len) {
        // SAFETY: the ranges are valid and apart, and the processor has the instructions.
        return unsafe { avx2::copy(dest, source, len) };
    }
    // SAFETY: the contract is the same.
    unsafe { ptr::copy(source, dest, len) }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i, _mm_sfence, _mm256_loadu_si256, _mm256_storeu_si256, _mm256_stream_si256,
    };

    const LINE: usize = 64;

    /// A copy this long would only flush the caches, so its stores go round them.
    const STREAMING: usize = 16 << 20;

    /// Whether [`copy`] can, and should, move `len` bytes by `distance`.
    #[inline]
    pub fn suits(distance: usize, len: usize) -> bool {
        let libc_is_better = (32 << 10..STREAMING).contains(&len) && distance.is_multiple_of(LINE);
        // Only AMD has SSE4a.
        is_x86_feature_detected!("sse4a")
            && is_x86_feature_detected!("avx2")
            && distance >= len
            && !libc_is_better
    }

    /// Copies the destination's whole cache lines, and a line's worth at each end for the rest.
    #[target_feature(enable = "avx2")]
    pub unsafe fn copy(dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the caller vouches for the ranges, every line lies within them, and streamed ones are aligned.
        unsafe {
            let line = |at: usize, streaming: bool| {
                let (to, from) = (dest.add(at).cast::<__m256i>(), source.add(at).cast::<__m256i>());
                for (half, bytes) in [0, 1].map(|half| (half, _mm256_loadu_si256(from.add(half)))) {
                    if streaming {
                        _mm256_stream_si256(to.add(half), bytes);
                    } else {
                        _mm256_storeu_si256(to.add(half), bytes);
                    }
                }
            };
            let (head, last) = (dest.addr().wrapping_neg() % LINE, len - LINE);
            if head > 0 {
                line(0, false);
            }
            if len < STREAMING {
                (head..last).step_by(LINE).for_each(|at| line(at, false));
            } else {
                (head..last).step_by(LINE).for_each(|at| line(at, true));
                // No other fence orders streamed stores.
                _mm_sfence();
            }
            line(last, false);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn copies_exactly_the_range_at_any_alignment_or_overlap() {
        let small = (0..130).map(|skew| (skew * 3, 8192 + skew, super::THRESHOLD + skew * 7));
        for (from, to, len) in small.chain([(0, 8, 5000), (72, 0, 5000), (3, (17 << 20) + 9, (16 << 20) + 1)])
        {
            let pattern: Vec<u8> = (0..251).collect();
            let mut bytes = pattern.repeat((from.max(to) + len) / 251 + 2);
            let mut expected = bytes.clone();
            expected.copy_within(from..from + len, to);
            let start = bytes.as_mut_ptr();
            // SAFETY: both ranges lie in the vector.
            unsafe { super::copy(start.add(to), start.add(from), len) };
            assert!(bytes == expected, "{len} bytes from {from} to {to}");
        }
    }
}
