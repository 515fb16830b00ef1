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

/// An array of which the first member has the first `each` bytes at the symmetric `address`, the second the next, and
/// so on.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub address: *mut u8,
    pub each: usize,
}

impl<F: TeamOps> Host<'_, F> {
    /// The offset and length of each piece in this member's slice of `len` bytes. None crosses between `lanes`.
    fn pieces(
        &self,
        len: usize,
        piece: usize,
        lanes: Option<Lanes>,
    ) -> impl Iterator<Item = (usize, usize)> + use<F> {
        let slice = len.div_ceil(self.size() as usize).next_multiple_of(64).max(MIN_SLICE);
        let mut next = (self.index() as usize * slice).min(len);
        let end = (next + slice).min(len);
        std::iter::from_fn(move || {
            let offset = next;
            next =
                (offset + lanes.map_or(piece, |lanes| piece.min(lanes.each - offset % lanes.each))).min(end);
            (offset < end).then_some((offset, next - offset))
        })
    }

    /// Where this process sees the byte at `offset` of `lanes`.
    pub fn in_lanes(&self, lanes: Lanes, offset: usize) -> *mut u8 {
        self.at((offset / lanes.each) as u32, lanes.address).wrapping_add(offset % lanes.each)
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
        for (offset, len) in self.pieces(len, 32 * PIECE, None) {
            self.staggered().for_each(|index| copy(index, offset, len));
        }
    }

    /// Combines every member's `source` into the `lanes`, or if there are none into every member's `dest`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn reduce(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        kernel: Kernel,
        lanes: Option<Lanes>,
    ) {
        let mut piece = Piece(MaybeUninit::uninit());
        for (offset, len) in self.pieces(len, PIECE, lanes) {
            // SAFETY: the range lies within every array, and fits the piece.
            unsafe {
                let result = lanes.map_or(dest.add(offset), |lanes| self.in_lanes(lanes, offset));
                let mut total = self.at(0, source).add(offset);
                for index in 1..self.size() {
                    // The last step has read all it needs of this range, so it can write straight to a `dest`.
                    let out = if index + 1 == self.size() { result } else { piece.as_ptr() };
                    self.ops.apply(kernel, out, total, self.at(index, source).add(offset), len);
                    total = out;
                }
                if total != result {
                    self.ops.copy(result, total, len);
                }
                if lanes.is_none() {
                    self.staggered()
                        .skip(1)
                        .for_each(|to| self.ops.copy(self.at(to, dest).add(offset), result, len));
                }
            }
        }
    }

    /// Combines every member's `source` into `out`, which may be the first's. This member does all of that work.
    ///
    /// # Safety
    /// See the module above. `out` need not be symmetric.
    pub unsafe fn combine_alone(&self, (out, source, len): (*mut u8, *const u8, usize), kernel: Kernel) {
        for offset in (0..len).step_by(PIECE) {
            let sources = (0..self.size()).map(|index| self.at(index, source).wrapping_add(offset));
            // SAFETY: the piece lies within the caller's arrays.
            unsafe { kernel.fold(self.ops, out.add(offset), sources, PIECE.min(len - offset)) };
        }
    }

    /// Gives each member's `dest` the combination of the `carry`, if there is one, of the sources before it, and of its
    /// own if `inclusive`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn scan(
        &self,
        (dest, source, len): (*mut u8, *const u8, usize),
        kernel: Kernel,
        inclusive: bool,
        carry: Option<Lanes>,
    ) {
        let mut pieces = [Piece(MaybeUninit::uninit()), Piece(MaybeUninit::uninit())];
        let [mut before, mut through] = pieces.each_mut().map(Piece::as_ptr);
        for (offset, len) in self.pieces(len, PIECE, carry) {
            // SAFETY: the range lies within every array, and fits the pieces.
            unsafe {
                match carry {
                    Some(carry) => self.ops.copy(before, self.in_lanes(carry, offset), len),
                    None => before.write_bytes(0, len),
                }
                for index in 0..self.size() {
                    let own = self.at(index, source).add(offset);
                    if index == 0 && carry.is_none() {
                        self.ops.copy(through, own, len);
                    } else {
                        self.ops.apply(kernel, through, before, own, len);
                    }
                    let result = if inclusive { through } else { before };
                    self.ops.copy(self.at(index, dest).add(offset), result, len);
                    (before, through) = (through, before);
                }
            }
        }
    }
}
