//! The all-to-all whose parts differ in length.
//!
//! Members first tell each other where their parts lie, and agree that all have room. Then each reads its own parts, so
//! nobody else touches its `dest`. Between hosts, parts that are all short travel as one more all-to-all instead, which
//! takes a message for each pair of hosts and not for each member.

use std::slice;

use super::{AlltoallShape, Team};
use crate::between::others;
use crate::kernel::Max;
use crate::{Kernel, Kind, TeamOps};

/// Where a part lies, and its length.
type Extent = [usize; 2];

impl Team {
    /// The longest part that counts as short. It shrinks as the team grows, and with it the padding of the shorter ones.
    fn short_part(&self) -> usize {
        ((64 << 10) / self.members.size() as usize).clamp(size_of::<Extent>(), 256) & !15
    }

    /// The length of the tables that an [`alltoallv`](Self::alltoallv) needs.
    pub fn tables_len(&self) -> usize {
        2 * self.members.size() as usize * self.short_part()
    }

    /// Sends member j the j-th of the parts that lie side by side from `place` on, and have these `lens`. A place is a
    /// number that names a symmetric address alike on all members, and `at` turns it into this member's address.
    ///
    /// `room` is told the lengths of the parts for this member, and gives the memory for them, which need not be
    /// symmetric. If it refuses on any member, nothing is written and the result is false.
    ///
    /// # Safety
    /// See [`Team`]. The `tables` must be symmetric, aligned to 16 bytes and the team's alone.
    pub async unsafe fn alltoallv(
        &self,
        ops: &impl TeamOps,
        (place, lens, at): (usize, &[usize], impl Fn(usize) -> *const u8),
        tables: *mut u8,
        room: impl FnOnce(&[usize]) -> Option<*mut u8>,
    ) -> bool {
        let (size, incoming, outgoing) = (lens.len(), tables, tables.wrapping_add(self.tables_len() / 2));
        let sent = extents(place, lens);
        // SAFETY: the tables have room for an extent or a short part of every member, and only this one touches its own
        // outside the all-to-alls. Lengths come from peers, but `room` has accepted them, and gets check their sources.
        unsafe {
            let exchange =
                |len| self.alltoall_as(Kind::Alltoallv, ops, (incoming, outgoing), AlltoallShape::bytes(len));
            outgoing.cast::<Extent>().copy_from(sent.as_ptr(), size);
            exchange(size_of::<Extent>()).await;
            let (offsets, lens): (Vec<_>, Vec<_>) = slice::from_raw_parts(incoming.cast::<Extent>(), size)
                .iter()
                .map(|&extent| extent.into())
                .unzip();
            let (dest, received) = (room(&lens), extents(0, &lens));
            let longest = sent.iter().chain(&received).map(|&[_, len]| len).max().unwrap_or(0);
            let offer = [usize::from(dest.is_none()), longest];
            let [refusals, agreed] =
                self.reduce_value(ops, Kind::Alltoallv, offer, Kernel::of::<Max, usize>()).await;
            let (Some(dest), 0) = (dest, refusals) else { return false };
            let longest = longest.max(agreed);

            if self.hosts.is_some() && (1..=self.short_part()).contains(&longest) {
                for (to, &[offset, len]) in sent.iter().enumerate().filter(|(_, [_, len])| *len > 0) {
                    ops.copy(outgoing.add(to * longest), at(offset), len);
                }
                exchange(longest).await;
                for (from, &[offset, len]) in received.iter().enumerate().filter(|(_, [_, len])| *len > 0) {
                    ops.copy(dest.add(offset), incoming.add(from * longest), len);
                }
            } else if longest > 0 {
                for from in self.neighbours_last().filter(|&from| lens[from as usize] > 0) {
                    let ([offset, len], theirs): (_, usize) =
                        (received[from as usize], offsets[from as usize]);
                    ops.get(dest.add(offset), at(theirs), len, self.members.at(from));
                }
                ops.finish_getting();
                self.sync(ops, Kind::Alltoallv).await;
            }
        }
        true
    }

    /// All ranks, in an order that differs from host to host, and ends with the neighbours.
    fn neighbours_last(&self) -> Box<dyn Iterator<Item = u32> + '_> {
        match self.hosts.as_deref() {
            None => Box::new(others(self.rank, self.members.size()).chain([self.rank])),
            Some(hosts) => {
                let order = others(hosts.index, hosts.map.count()).chain([hosts.index]);
                Box::new(order.flat_map(|host| hosts.map.ranks(host).iter()))
            }
        }
    }
}

/// Those of parts that lie side by side, from `start` on.
fn extents(start: usize, lens: &[usize]) -> Vec<Extent> {
    let extent = |end: &mut usize, &len: &usize| Some([std::mem::replace(end, end.saturating_add(len)), len]);
    lens.iter().scan(start, extent).collect()
}
