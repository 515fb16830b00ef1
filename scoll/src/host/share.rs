//! Large copies and reductions, shared among the members.
//!
//! Each member owns one slice of the array and handles that slice on every member. Nobody else touches it, so
//! these work in place, and each element is computed once, so every member gets the same bits.
//! Callers put a barrier before and after.

use std::mem::MaybeUninit;

use super::Host;
use crate::{Kernel, TeamOps};

/// A slice is worked through in pieces that stay in the first-level cache.
const PIECE: usize = 8 << 10;

/// Smaller slices cost more in cache misses than sharing them saves.
const MIN_SLICE: usize = 1 << 10;

#[repr(align(64))]
struct Piece(MaybeUninit<[u8; PIECE]>);

impl Piece {
    fn as_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

impl<F: TeamOps> Host<'_, F> {
    /// The offset and length of each piece in this member's slice of `len` bytes.
    fn pieces(&self, len: usize, piece: usize) -> impl Iterator<Item = (usize, usize)> + use<F> {
        let slice = len.div_ceil(self.size() as usize).next_multiple_of(64).max(MIN_SLICE);
        let start = (self.index() as usize * slice).min(len);
        let end = (start + slice).min(len);
        (start..end).step_by(piece).map(move |offset| (offset, piece.min(end - offset)))
    }

    /// Copies `source` of the member at `from` to `dest` of each member, leaving out `skip`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn broadcast(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        from: u32,
        skip: Option<u32>,
    ) {
        let source = self.at(from, source);
        let copy = |index, offset, len| {
            let dest = self.at(index, dest);
            if Some(index) != skip && dest != source {
                // SAFETY: the range lies within both arrays.
                unsafe { self.ops.copy(dest.add(offset), source.add(offset), len) }
            }
        };
        if len < self.size() as usize * PIECE {
            return copy(self.index(), 0, len);
        }
        for (offset, len) in self.pieces(len, 32 * PIECE) {
            self.staggered().for_each(|index| copy(index, offset, len));
        }
    }

    /// Combines every member's `source` into `dest` of the first `receivers` members.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn reduce(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        kernel: Kernel,
        receivers: u32,
    ) {
        let mut piece = Piece(MaybeUninit::uninit());
        for (offset, len) in self.pieces(len, PIECE) {
            // SAFETY: the range lies within every array, and fits the piece.
            unsafe {
                let mut total = self.at(0, source).add(offset);
                for index in 1..self.size() {
                    // The last step has read all it needs of this range, so it can write straight to a `dest`.
                    let last = index + 1 == self.size();
                    let out = if last {
                        self.at(self.index() % receivers, dest).add(offset)
                    } else {
                        piece.as_ptr()
                    };
                    kernel.apply(out, total, self.at(index, source).add(offset), len);
                    total = out;
                }
                for to in
                    (0..receivers).map(|index| self.at(index, dest).add(offset)).filter(|&to| to != total)
                {
                    self.ops.copy(to, total, len);
                }
            }
        }
    }

    /// Gives each member's `dest` the combination of the sources before it, and of its own if `inclusive`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn scan(&self, dest: *mut u8, source: *const u8, len: usize, kernel: Kernel, inclusive: bool) {
        let mut pieces = [Piece(MaybeUninit::uninit()), Piece(MaybeUninit::uninit())];
        let [mut before, mut through] = pieces.each_mut().map(Piece::as_ptr);
        for (offset, len) in self.pieces(len, PIECE) {
            for index in 0..self.size() {
                // SAFETY: the range lies within every array, and fits the pieces.
                unsafe {
                    let own = self.at(index, source).add(offset);
                    if index == 0 {
                        before.write_bytes(0, len);
                        self.ops.copy(through, own, len);
                    } else {
                        kernel.apply(through, before, own, len);
                    }
                    let result = if inclusive { through } else { before };
                    self.ops.copy(self.at(index, dest).add(offset), result, len);
                }
                (before, through) = (through, before);
            }
        }
    }
}
