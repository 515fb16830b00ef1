//! The reduce-scatter.
//!
//! Each host combines its members' blocks for every other host, and sends those straight there. So a link carries the
//! array once, where a reduction sends it twice.

use super::combine::Arrays;
use super::hosts::{Across, Hosts};
use super::{Over, Team, arguments};
use crate::between::{Peers, others, slice};
use crate::{Kernel, Kind, TeamOps};

impl Team {
    /// Gives `dest` on member i the combination of the i-th blocks of all sources. A block has `len` bytes, and `dest` may
    /// be the source.
    ///
    /// # Safety
    /// See [`Team`].
    pub async unsafe fn reduce_scatter(&self, ops: &impl TeamOps, arrays: Arrays, kernel: Kernel) {
        let (dest, source, len) = arrays;
        let host = self.begin(ops, Kind::ReduceScatter, arguments(len, kernel.operator as u32));
        // SAFETY: the caller vouches for the arrays. In place, `dest` is written only when all have read what it held.
        unsafe {
            if let Some(across) = self.across(host) {
                let scatter = async |across: &Across<_>| across.reduce_scatter(arrays, kernel).await;
                return across
                    .with_space_for(
                        |plans| (len * self.members.size() as usize).div_ceil(plans.scratch),
                        scatter,
                    )
                    .await;
            }
            let is_aside = dest.cast_const() == source && self.rank > 0;
            let mut aside = buffer(if is_aside { len } else { 0 });
            let out = if is_aside { aside.as_mut_ptr().cast() } else { dest };
            host.together(|| host.combine_alone((out, source.add(self.rank as usize * len), len), kernel))
                .await;
            if is_aside {
                ops.copy(dest, out, len);
            }
        }
    }
}

/// Room for `len` bytes of elements of any type.
fn buffer(len: usize) -> Vec<u128> {
    Vec::with_capacity(len.div_ceil(size_of::<u128>()))
}

impl<F: TeamOps> Across<'_, F> {
    async unsafe fn reduce_scatter(&self, (dest, source, len): Arrays, kernel: Kernel) {
        let host = &self.host;
        // SAFETY: the caller vouches for the arrays. Neighbours read sources only between a pass's two barriers, and the
        // results stay in the scratch space until after the next turn's first.
        unsafe {
            let Some((lanes, chunk)) = self.space.plans.reduce_scatter(len) else {
                let total = len * self.members.size() as usize;
                let mut whole = buffer(total);
                let whole = whole.as_mut_ptr().cast::<u8>();
                self.combine((whole, source, total), kernel, Over::All, false).await;
                return host.ops.copy(dest, whole.add(self.rank as usize * len), len);
            };
            for offset in (0..len).step_by(lanes as usize * chunk) {
                let (scratch, pass) = (self.turn(), (lanes as usize * chunk).min(len - offset));
                let each = pass.div_ceil(lanes as usize).next_multiple_of(kernel.size);
                host.barrier().await;
                let own = slice(host.index(), each, pass);
                let part = (source.add(offset + own.start), own.len());
                self.in_lanes(lanes, async |peers| {
                    self.scatter_lane(peers, scratch, part, len, kernel).await
                })
                .await;
                host.barrier().await;
                for (lane, bytes) in (0..lanes).map(|lane| (lane, slice(lane, each, pass))) {
                    let result = host.at(lane, scratch).add(host.index() as usize * bytes.len());
                    host.ops.copy(dest.add(offset + bytes.start), result, bytes.len());
                }
            }
        }
    }

    /// Combines the `len` bytes at `source` of every block, and leaves the results for this host's members side by side
    /// at the start of the `scratch` space. That has a box for each host.
    async unsafe fn scatter_lane(
        &self,
        peers: &Peers<'_, F>,
        scratch: *mut u8,
        (source, len): (*const u8, usize),
        block: usize,
        kernel: Kernel,
    ) {
        let (host, Hosts { map, index, .. }) = (self.host, self.hosts);
        let box_len = self.space.plans.most as usize * len;
        let box_of = |boxes: *mut u8, host: u32| boxes.wrapping_add(host as usize * box_len);
        let mut outgoing = buffer(map.count() as usize * box_len);
        // SAFETY: the plan has room for the boxes, each of which is written once and kept until it has been sent.
        unsafe {
            let pack = |to: u32, packed: *mut u8| {
                for (place, rank) in map.ranks(to).iter().enumerate() {
                    let arrays = (packed.add(place * len), source.add(rank as usize * block), len);
                    host.combine_alone(arrays, kernel);
                }
                map.ranks(to).size() as usize * len
            };
            for to in others(*index, map.count()) {
                let packed = box_of(outgoing.as_mut_ptr().cast(), to);
                peers.send(to, &peers.flags.inputs, box_of(scratch, *index), packed, pack(to, packed));
            }
            let own_len = pack(*index, box_of(scratch, *index));
            peers.receive(&peers.flags.inputs, map.count() - 1).await;
            host.ops.finish_sending();
            kernel.fold(host.ops, scratch, (0..map.count()).map(|from| box_of(scratch, from)), own_len);
        }
    }
}
