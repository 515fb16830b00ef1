//! The collectives that concatenate.

use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;

use either::Either::{Left, Right};

use super::hosts::Across;
use super::{Team, apart, arguments};
use crate::between::slice;
use crate::{Kind, Mismatch, TeamOps};

/// In a collect between hosts every member first gives a *cell*: a byte with its length, and then its part. If that is
/// too long for the cell, the byte is this and the length takes the part's place.
const LONG: u8 = u8::MAX;

impl Team {
    /// Concatenates the members' sources, `len` bytes each, in every `dest`.
    ///
    /// # Safety
    /// See [`Team`].
    #[inline]
    pub unsafe fn fcollect<'a>(
        &'a self,
        ops: &'a impl TeamOps,
        (dest, source, len): (*mut u8, *const u8, usize),
    ) -> impl Future<Output = ()> {
        let host = self.begin(ops, Kind::Fcollect, arguments(len, 0));
        let start = move |rank| rank as usize * len;
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let place = move |rank, bytes: *const u8| ops.copy(dest.add(start(rank)), bytes, len);
            if let Some(across) = self.across(host) {
                Right(apart(move || async move { across.concatenate(dest, source, start).await }))
            } else if host.can_exchange(len) {
                Left(host.exchange((source, len), (0, host.size()), place))
            } else {
                Right(apart(move || host.read_each(move |from| place(from, host.at(from, source)))))
            }
        }
    }

    /// Concatenates the members' sources in every `dest`, where each member has its own `len`.
    ///
    /// `sized` is told the total before `dest` is written, and may refuse by not returning. The lengths come from
    /// peers, but only `len` bytes of `source` are read, and only that total of `dest` is written.
    ///
    /// # Safety
    /// See [`Team`].
    #[inline]
    pub async unsafe fn collect(
        &self,
        ops: &impl TeamOps,
        (dest, source, len): (*mut u8, *const u8, usize),
        sized: impl FnOnce(usize),
    ) -> Result<(), Mismatch> {
        let host = self.begin(ops, Kind::Collect, 0);
        if let Some(across) = self.across(host) {
            // SAFETY: the caller vouches for the arrays.
            return apart(move || unsafe { across.collect((dest, source, len), sized) }).await;
        }
        // Relaxed: the barriers order these.
        self.slot().contribution.store(len as u64, Relaxed);
        host.together(|| {
            let (mut offset, mut total) = (0, 0usize);
            for from in 0..host.size() {
                if from == self.rank {
                    offset = total;
                }
                total = total.saturating_add(host.slot_of(from).contribution.load(Relaxed) as usize);
            }
            sized(total);
            // Each member copies its own part, since one that gives nothing need not know the source.
            for to in host.staggered().filter(|_| len > 0) {
                // SAFETY: the part lies within the total, which `sized` has accepted.
                unsafe { ops.copy(host.at(to, dest).add(offset), source, len) }
            }
        })
        .await;
        Ok(())
    }
}

impl<F: TeamOps> Across<'_, F> {
    /// Takes a turn that concatenates the members' sources at `landing`, each lane's share on its member of every host.
    /// `start` gives the offset of each rank's part, and of the end. Gives the number of lanes.
    async unsafe fn gather(
        &self,
        landing: *mut u8,
        source: *const u8,
        start: &impl Fn(u32) -> usize,
        most_lanes: u32,
    ) -> u32 {
        let host = &self.host;
        let (lanes, radices) = self.space.plans.gather(start(self.members.size()));
        let lanes = lanes.min(most_lanes);
        for lane in 0..lanes {
            for bytes in shares(self.rank..self.rank + 1, (lane, lanes), start) {
                // SAFETY: the share lies within this member's part, and the caller vouches for the landing place.
                unsafe {
                    let own = source.add(bytes.start - start(self.rank));
                    host.ops.copy(host.at(lane, landing).add(bytes.start), own, bytes.len())
                }
            }
        }
        host.barrier().await;
        let owned = |hosts| {
            let runs = self.hosts.map.runs(hosts).into_iter();
            runs.flat_map(|ranks| shares(ranks, (host.index(), lanes), start)).collect()
        };
        self.in_lanes(lanes, async |peers| {
            // SAFETY: all shares lie within the landing place.
            unsafe { peers.allgather(radices, landing, landing, owned) }.await
        })
        .await;
        host.barrier().await;
        lanes
    }

    /// Concatenates the members' sources, which must fit the scratch space. They can be read until the next turn.
    pub(super) async unsafe fn gather_aside(
        &self,
        source: *const u8,
        start: impl Fn(u32) -> usize,
    ) -> *mut u8 {
        let scratch = self.turn();
        // SAFETY: the caller vouches for the source, and that all fits.
        unsafe { self.gather(scratch, source, &start, 1) }.await;
        self.host.at(0, scratch)
    }

    /// Concatenates the members' sources in every `dest`.
    async unsafe fn concatenate(&self, dest: *mut u8, source: *const u8, start: impl Fn(u32) -> usize) {
        let (host, size) = (&self.host, self.members.size());
        let is_eager = self.space.plans.is_eager(start(size));
        let landing = self.turn_into(dest, is_eager).await;
        // SAFETY: the caller vouches for the arrays, and the lanes' own are left alone until the last barrier.
        unsafe {
            let lanes = self.gather(landing, source, &start, u32::MAX).await;
            for lane in (0..lanes).filter(|&lane| is_eager || lane != host.index()) {
                for bytes in shares(0..size, (lane, lanes), &start) {
                    host.ops.copy(
                        dest.add(bytes.start),
                        host.at(lane, landing).add(bytes.start),
                        bytes.len(),
                    );
                }
            }
        }
        if !is_eager {
            host.barrier().await;
        }
    }

    async unsafe fn collect(
        self,
        (dest, source, len): (*mut u8, *const u8, usize),
        sized: impl FnOnce(usize),
    ) -> Result<(), Mismatch> {
        let (size, plans) = (self.members.size(), &self.space.plans);
        let mut own = vec![0; 1 + plans.short_part().min(usize::from(LONG) - 1)];
        let cell = own.len();
        if len >= cell {
            own[0] = LONG;
            own[1..][..size_of::<usize>()].copy_from_slice(&len.to_ne_bytes());
        } else if len > 0 {
            own[0] = len as u8;
            // SAFETY: the part fits the cell.
            unsafe { self.host.ops.copy(own[1..].as_mut_ptr(), source, len) };
        }

        // The cells are copied out before they are checked, since a peer in another collective could write over them.
        let mut cells = Vec::new();
        self.with_space_for(
            |plans| (size as usize * cell).div_ceil(plans.scratch),
            async |across| {
                let at_once = (across.space.plans.scratch / cell) as u32;
                for first in (0..size).step_by(at_once as usize) {
                    let start = |rank: u32| rank.saturating_sub(first).min(at_once) as usize * cell;
                    // SAFETY: so many cells fit the scratch space.
                    cells.extend(unsafe {
                        slice::from_raw_parts(across.gather_aside(own.as_ptr(), start).await, start(size))
                    });
                }
            },
        )
        .await;
        let len_in = |cell: &[u8]| match cell[0] {
            LONG => bytemuck::pod_read_unaligned(&cell[1..][..size_of::<usize>()]),
            short => usize::from(short),
        };
        let mut starts = vec![0_usize];
        starts.extend(cells.chunks(cell).scan(0_usize, |end, cell| {
            *end = end.saturating_add(len_in(cell));
            Some(*end)
        }));
        if cells[self.rank as usize * cell..][..cell] != own {
            return Err(Mismatch);
        }
        sized(starts[size as usize]);

        // SAFETY: every part lies within the total, which `sized` has accepted.
        unsafe {
            if cells.chunks(cell).any(|theirs| len_in(theirs) >= cell) {
                self.concatenate(dest, source, |rank| starts[rank as usize]).await;
            } else {
                for (cell, &start) in cells.chunks(cell).zip(&starts).filter(|(cell, _)| cell[0] > 0) {
                    self.host.ops.copy(dest.add(start), cell[1..].as_ptr(), len_in(cell));
                }
            }
        }
        Ok(())
    }
}

/// The bytes that a lane carries of the parts of some `ranks`, which is a slice of each. None of them is empty.
fn shares(
    ranks: Range<u32>,
    (lane, lanes): (u32, u32),
    start: &impl Fn(u32) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    // A lone lane has the parts whole, and so in one run.
    let step = if lanes == 1 { ranks.end - ranks.start } else { 1 };
    let share = move |rank| {
        let (offset, len) = (start(rank), start(rank + step) - start(rank));
        let bytes = slice(lane, len.div_ceil(lanes as usize), len);
        offset + bytes.start..offset + bytes.end
    };
    ranks.step_by(step as usize).map(share).filter(|bytes| !bytes.is_empty())
}
