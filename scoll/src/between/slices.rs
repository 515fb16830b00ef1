//! Reductions and scans by slices, in which each peer sends about twice the array however many peers there are.
//!
//! The peers form groups of neighbours, and the array is cut into as many slices as the smallest group has peers. Each
//! peer gathers and combines one slice from its group. It meets the owners of that slice in the other groups in a
//! butterfly, and sends the results back. With one group this is a reduce-scatter and an allgather; with groups of one
//! peer it is only the butterfly.

use super::{Cut, Peers, others, slice};
use crate::plan::Combining;
use crate::{Kernel, TeamOps};

impl<F: TeamOps> Peers<'_, F> {
    /// Combines the `len` bytes of `input` on all peers, or with `is_scan` on those before this one, into `out`. That may
    /// be the input, and is left alone on the first peer of a scan. Peers write to it only once this one has begun.
    ///
    /// # Safety
    /// See the module above. `len` must be within the plan's chunk, and the scratch space be the plan's. Only its first
    /// `len` bytes may hold the arrays.
    pub async unsafe fn combine(
        &self,
        plan: &Combining,
        (out, input, len): (*mut u8, *const u8, usize),
        scratch: *mut u8,
        kernel: Kernel,
        is_scan: bool,
    ) {
        let cut = Cut::new(0..self.size, plan.groups);
        let (group, slices) = (cut.part_of(self.index), self.size / plan.groups);
        let (first, size) = (cut.part(group).start, cut.part(group).len() as u32);
        let place = self.index - first;
        let each = len.div_ceil(slices as usize).next_multiple_of(kernel.size);
        let box_of = |place: u32| scratch.wrapping_add((slices + place) as usize * each);
        let (inputs, results) = (&self.flags.inputs, &self.flags.results);

        // SAFETY: slices lie within the arrays, and boxes within the scratch space. A slice of `out` is written only by
        // its owner, after that has received the same slice of `input`.
        unsafe {
            for owner in others(place, size).filter(|&owner| owner < slices) {
                let bytes = slice(owner, each, len);
                self.send(first + owner, inputs, box_of(place), input.add(bytes.start), bytes.len());
            }
            if place >= slices {
                return self.receive(results, slices).await;
            }
            self.receive(inputs, size - 1).await;

            let bytes = slice(place, each, len);
            let (out, input, len) = (out.add(bytes.start), input.add(bytes.start), bytes.len());
            let part = |from| if from == place { input } else { box_of(from).cast_const() };
            // Each box becomes the combination of the parts up to its own.
            let mut total = part(0);
            for from in 1..size {
                let through = if from + 1 == size && !is_scan { out } else { box_of(from) };
                self.ops.apply(kernel, through, total, part(from), len);
                total = through;
            }
            if is_scan && place == 0 && size > 1 {
                self.ops.copy(box_of(0), input, len);
            }

            let pe = |group| (self.pe)(cut.part(group).start + place);
            let owners = Peers { pe: &pe, size: plan.groups, index: group, ..*self };
            let boxes = box_of(self.size.div_ceil(plan.groups));
            // In a scan, the last box gives way to the combination of the groups before.
            let carry = box_of(size - 1);
            if plan.groups > 1 {
                let arrays = (if is_scan { carry } else { out }, total, len);
                owners.combine_whole(plan.radices, arrays, boxes, kernel, is_scan).await;
            }

            let result_for = |to: u32| match (is_scan, to.checked_sub(1), group) {
                (false, ..) => (out, len),
                (true, None, 0) => (carry, 0),
                (true, None, _) => (carry, len),
                (true, Some(before), 0) => (box_of(before), len),
                (true, Some(before), _) => {
                    self.ops.apply(kernel, box_of(before), carry, box_of(before), len);
                    (box_of(before), len)
                }
            };
            for to in others(place, size) {
                let (result, len) = result_for(to);
                self.send(first + to, results, out, result, len);
            }
            if is_scan {
                let (result, len) = result_for(place);
                self.ops.copy(out, result, len);
            }
            self.receive(results, slices - 1).await;
        }
    }
}
