//! Small reductions and scans in the time of one barrier, which grows with the logarithm of the members.
//!
//! Members post their values, and the barrier's tree combines them on the way up. A group's subtotal replaces the value
//! in its last member's outbox, which no prefix needs. Any prefix is then a few subtotals from each level.

use super::Host;
use super::barrier::FAN_IN;
use crate::{Kernel, TeamOps};

impl<F: TeamOps> Host<'_, F> {
    /// Posts `len` bytes of `source`, and waits for every member. Returns the number of the exchange.
    ///
    /// # Safety
    /// The bytes must be readable, and fit an outbox.
    pub async unsafe fn sweep_up(&self, source: *const u8, len: usize, kernel: Kernel) -> u64 {
        // SAFETY: the caller vouches for the bytes.
        unsafe { self.exchange((source, len), (0, 0), |_, _| {}) }.await;
        let number = self.neighbours.exchanges.get();
        let ending_at = |end: u32| self.outbox(end - 1, number).bytes.as_ptr();
        self.climb(|group, span| {
            let subtotal = ending_at(group.end);
            for end in (group.start + span..group.end).step_by(span as usize).rev() {
                // SAFETY: all of the group have posted, and nobody else reads their outboxes before the barrier ends.
                unsafe { self.ops.apply(kernel, subtotal, ending_at(end), subtotal, len) }
            }
        })
        .await;
        self.neighbours.finished.set(number - 1);
        number
    }

    /// The subtotals of the sweep of that `number` that make up the first `count` members' values, in order.
    pub fn subtotals(&self, number: u64, count: u32) -> impl Iterator<Item = *mut u8> {
        let (mut start, mut span) = (0, FAN_IN.pow((self.size() - 1).max(1).ilog(FAN_IN)));
        std::iter::from_fn(move || {
            (start < count).then(|| {
                while (start + span).min(self.size()) > count {
                    span /= FAN_IN;
                }
                start = (start + span).min(self.size());
                self.outbox(start - 1, number).bytes.as_ptr()
            })
        })
    }
}
