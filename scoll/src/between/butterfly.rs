//! The butterfly, which is recursive doubling for any radices and any number of peers.
//!
//! The peers are cut into parts, each part again, and so on down to single peers. Rounds undo the cuts, the last first.
//! Before a round, all the peers of a part know the same. Each then hears from one peer of every other part of that
//! cut, so that all of the cut know the same. Nobody finishes before everybody has begun.

use std::ops::Range;

use super::{Cut, Peers, others};
use crate::plan::Radices;
use crate::slot::ROUNDS;
use crate::{AlltoallShape, Kernel, TeamOps};

/// One peer's view of a round.
#[derive(Clone, Copy)]
struct Round {
    level: usize,
    cut: Cut,
    /// The part that this peer is in.
    own: u32,
    /// How many boxes the levels before need, at one for each part.
    first_box: u32,
}

impl Round {
    /// The peers that the one at `index` sends to: those at its place in the other parts. The last peer of a larger
    /// part has no such sender in a smaller one, whose peers take turns to stand in.
    fn receivers(self, index: u32) -> impl Iterator<Item = u32> {
        let own = self.cut.part(self.own);
        let (place, size) = (index - own.start, own.end - own.start);
        others(self.own, self.cut.parts).flat_map(move |part| {
            let theirs = self.cut.part(part);
            let places = [Some(place), (part % size == place).then_some(size)];
            places
                .into_iter()
                .flatten()
                .map(move |place| theirs.start + place)
                .filter(move |&to| to < theirs.end)
        })
    }
}

impl<F: TeamOps> Peers<'_, F> {
    /// The rounds, in the order of their cuts.
    fn rounds(&self, radices: Radices) -> impl DoubleEndedIterator<Item = Round> + Clone + use<F> {
        let (mut rounds, mut peers, mut first_box) = ([None; ROUNDS], 0..self.size, 0);
        for (level, radix) in radices.iter().enumerate() {
            let cut = Cut::new(peers, radix);
            let own = cut.part_of(self.index);
            rounds[level] = Some(Round { level, cut, own, first_box });
            (peers, first_box) = (cut.part(own), first_box + radix);
        }
        rounds.into_iter().flatten()
    }

    /// Gives `dest` on every peer the bytes that any other has. `owned` says which bytes a range of peers has between
    /// them, and this peer sends those from `source`. If no peer has any this is a barrier, and if one, a broadcast.
    ///
    /// # Safety
    /// See the module above. `source` must be `dest`, unless this peer alone has any bytes.
    pub async unsafe fn allgather(
        &self,
        radices: Radices,
        dest: *mut u8,
        source: *const u8,
        owned: impl Fn(Range<u32>) -> Vec<Range<usize>>,
    ) {
        for round in self.rounds(radices).rev() {
            let (flag, mut runs) = (&self.flags.rounds[round.level], owned(round.cut.part(round.own)));
            let last = runs.pop().unwrap_or_default();
            let ends = |run: &Range<usize>| (dest.wrapping_add(run.start), source.wrapping_add(run.start));
            for to in round.receivers(self.index) {
                for run in &runs {
                    let ((dest, source), shape) = (ends(run), AlltoallShape::bytes(run.len()));
                    // SAFETY: the run lies in both arrays, and nobody writes to it here once it has come.
                    unsafe { self.ops.put(dest, source, shape, (self.pe)(to)) };
                }
                // SAFETY: as for the other runs.
                unsafe { self.send(to, flag, ends(&last).0, ends(&last).1, last.len()) };
            }
            self.receive(flag, round.cut.parts - 1).await;
        }
    }

    /// Combines the `len` bytes of `input` on all peers, or with `is_scan` on those before this one, into `out`. That may
    /// be the input. All who compute a value do so in the same order.
    ///
    /// # Safety
    /// See the module above. `boxes` must have room for as many arrays as the radices add up to.
    pub(super) async unsafe fn combine_whole(
        &self,
        radices: Radices,
        (out, input, len): (*mut u8, *const u8, usize),
        boxes: *mut u8,
        kernel: Kernel,
        is_scan: bool,
    ) {
        let box_of = |round: Round, part| boxes.wrapping_add((round.first_box + part) as usize * len);
        let rounds = self.rounds(radices);
        // SAFETY: every box is within the caller's room, and is written once, before its signal or before it is sent.
        unsafe {
            let mut finished: Option<Round> = None;
            for round in rounds.clone().rev() {
                let (flag, own) = (&self.flags.rounds[round.level], box_of(round, round.own));
                match finished.replace(round) {
                    None => self.ops.copy(own, input, len),
                    Some(last) => {
                        kernel.fold(self.ops, own, (0..last.cut.parts).map(|part| box_of(last, part)), len)
                    }
                }
                round.receivers(self.index).for_each(|to| self.send(to, flag, own, own, len));
                self.receive(flag, round.cut.parts - 1).await;
            }
            let counted = |round: Round| match (is_scan, round.level) {
                (true, _) => round.own,
                (false, 0) => round.cut.parts,
                (false, _) => 0,
            };
            kernel.fold(
                self.ops,
                out,
                rounds.flat_map(|round| (0..counted(round)).map(move |part| box_of(round, part))),
                len,
            );
        }
    }
}
