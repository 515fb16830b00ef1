//! Bruck's all-to-all, which sends each block several times in order to send far fewer messages.
//!
//! Write the distance that a block has to go in some radix. In each round the block moves on by one of those digits,
//! together with all the other blocks that have the same digit there.

use std::iter::successors;

use super::Peers;
use crate::TeamOps;

impl<F: TeamOps> Peers<'_, F> {
    /// Replaces the block of `len` bytes at each index d of `blocks`, which is for the peer d places above, with the one
    /// from the peer d places below.
    ///
    /// # Safety
    /// See the module above. `scratch` must have room for all the blocks, once for each round.
    pub async unsafe fn alltoall(&self, radix: u32, blocks: &mut [u8], len: usize, scratch: *mut u8) {
        let mut packed = Vec::with_capacity(blocks.len());
        let units =
            successors(Some(1u32), |unit| unit.checked_mul(radix)).take_while(|&unit| unit < self.size);
        for (round, unit) in units.enumerate() {
            let (flag, landing) = (&self.flags.rounds[round], scratch.wrapping_add(round * blocks.len()));
            let digits = (1..radix).take_while(|digit| digit * unit < self.size);
            let runs = |digit: u32| {
                let starts = (digit * unit..self.size).step_by((unit * radix) as usize);
                starts.map(move |start| start as usize * len..(start + unit).min(self.size) as usize * len)
            };
            packed.clear();
            for digit in digits.clone() {
                let (start, to) = (packed.len(), (self.index + digit * unit) % self.size);
                runs(digit).for_each(|run| packed.extend_from_slice(&blocks[run]));
                // SAFETY: a round's blocks fit its landing place, and the buffer, which therefore never moves.
                unsafe {
                    self.send(to, flag, landing.add(start), packed.as_ptr().add(start), packed.len() - start)
                };
            }
            self.receive(flag, digits.clone().count() as u32).await;
            self.ops.finish_sending();
            let mut next = landing;
            for run in digits.flat_map(runs) {
                // SAFETY: the senders packed the same runs in the same order.
                unsafe { self.ops.copy(blocks[run.clone()].as_mut_ptr(), next, run.len()) };
                next = next.wrapping_add(run.len());
            }
        }
    }
}
