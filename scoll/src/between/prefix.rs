//! The Hillis-Steele scan: after round k, each peer holds the combination of itself and the 2^(k+1) - 1 below.

use std::ptr;

use super::{FETCH_LEN, Peer, Peers};
use crate::{Kernel, TeamOps};

impl<F: TeamOps> Peers<'_, F> {
    /// Replaces each peer's `data` with the combination of those before it, and of its own if `inclusive`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn prefix_scan(&self, data: *mut u8, len: usize, kernel: Kernel, inclusive: bool) {
        let mut fetched = Vec::<u128>::with_capacity(len.min(FETCH_LEN).div_ceil(16));
        let fetched = fetched.as_mut_ptr().cast();
        for offset in (0..len).step_by(FETCH_LEN) {
            // SAFETY: the range lies within `data`, and fits the buffer.
            unsafe {
                let (data, len) = (data.add(offset), FETCH_LEN.min(len - offset));
                for k in 0..self.rounds() {
                    if self.shift(k, fetched, data, len) {
                        kernel.apply(data, fetched, data, len);
                    }
                }
                if inclusive {
                } else if self.shift(0, fetched, data, len) {
                    ptr::copy_nonoverlapping(fetched, data, len);
                } else {
                    data.write_bytes(0, len);
                }
            }
        }
    }

    /// Fetches `data` of the peer 2^k below, if there is one, and waits until the one above has fetched this one's.
    unsafe fn shift(&self, k: u32, fetched: *mut u8, data: *const u8, len: usize) -> bool {
        let (has_below, has_above) = (self.index() >> k > 0, self.index() + (1 << k) < self.size());
        if has_above {
            self.signal(Peer::Above(k));
        }
        if has_below {
            self.receive(Peer::Below(k));
            // SAFETY: the caller vouches for both arrays, and the peer leaves its own alone until signalled.
            unsafe { self.ops.get(fetched, data, len, self.pe(Peer::Below(k))) };
            self.signal(Peer::Below(k));
        }
        if has_above {
            self.receive(Peer::Above(k));
        }
        has_below
    }
}
