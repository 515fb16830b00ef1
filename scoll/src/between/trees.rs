//! A broadcast in pieces down several trees, in which no peer sends much more than the array once.
//!
//! The root deals the pieces out to the trees in turn. Each tree is a heap of all the other peers, and no peer has
//! children in more than one tree. One tree is a chain, and as many trees as peers are a scatter and an allgather.
//!
//! Meanwhile word that each peer has begun goes up another tree to the root, whose inward link is idle. The root holds a
//! piece back until it has that word, so nobody finishes before everybody has begun.

use super::{Cut, Peers, slice};
use crate::TeamOps;
use crate::atomic::AtomicU64;
use crate::plan::Radices;

/// Room for what the layers below add to a piece.
const HEADERS: usize = 256;

/// The children that a peer must have, if so many `trees` are each to reach all the `others` besides the root.
pub fn fan_out(others: u32, trees: u32) -> u32 {
    (others - 1).div_ceil(others / trees)
}

/// The children that a peer has in the tree that leads up to the root, which has two levels at most.
pub fn fan_in(others: u32) -> u32 {
    (others.isqrt() + 1).max(8)
}

impl<F: TeamOps> Peers<'_, F> {
    /// Copies the `len` bytes at `data` from the peer at `root` to all others, whole and down one tree, with no word back.
    ///
    /// # Safety
    /// See the module above.
    pub async unsafe fn announce(
        &self,
        radices: Radices,
        (data, len): (*mut u8, usize),
        flag: &AtomicU64,
        root: u32,
    ) {
        let (distance, mut peers) = ((self.index + self.size - root) % self.size, 0..self.size);
        if distance > 0 {
            self.receive(flag, 1).await;
        }
        for radix in radices.iter() {
            let cut = Cut::new(peers, radix);
            for part in (1..cut.parts).filter(|_| distance == cut.start) {
                // SAFETY: the caller vouches for the bytes, which have arrived here.
                unsafe { self.send((root + cut.part(part).start) % self.size, flag, data, data, len) };
            }
            peers = cut.part(cut.part_of(distance));
        }
    }

    /// Copies `len` bytes of `source`, any readable memory of the peer at `root`, to `dest` of every other. Unless the
    /// broadcast `is_eager`, the root holds every piece back, and `dest` need be free only once its peer has begun.
    ///
    /// # Safety
    /// See the module above.
    pub async unsafe fn broadcast(
        &self,
        (trees, pieces): (u32, u32),
        (dest, source, len): (*mut u8, *const u8, usize),
        root: u32,
        is_eager: bool,
    ) {
        let each = len.div_ceil(pieces as usize).next_multiple_of(16);
        // Arrays and packets both tend to be powers of two, and a piece's headers would then need a packet more.
        let each = if pieces > 1 && each >= 8 * HEADERS { each - HEADERS } else { each };
        let (pieces, others) = (len.div_ceil(each.max(1)).max(1) as u32, self.size - 1);
        // Counting from the root, the first so many peers are the parents in the first tree, and so on.
        let (parents, fan_out) = (others / trees, fan_out(others, trees));
        let send = |piece: u32, node: u32, source: *const u8| {
            let to = (root + 1 + (piece % trees * parents + node) % others) % self.size;
            let flag = if node < parents { &self.flags.inputs } else { &self.flags.results };
            let bytes = slice(piece, each, len);
            // SAFETY: the piece lies within both arrays, and has arrived here.
            unsafe { self.send(to, flag, dest.add(bytes.start), source.add(bytes.start), bytes.len()) }
        };
        let (distance, fan_in) = ((self.index + self.size - root) % self.size, fan_in(others));
        let early = if distance == 0 && is_eager { pieces - 1 } else { 0 };
        (0..early).for_each(|piece| send(piece, 0, source));
        let begun = &self.flags.rounds[0];
        self.receive(begun, others.saturating_sub(distance.saturating_mul(fan_in)).min(fan_in)).await;
        let Some(behind) = distance.checked_sub(1) else {
            return (early..pieces).for_each(|piece| send(piece, 0, source));
        };
        // SAFETY: there are no bytes.
        unsafe { self.send((root + behind / fan_in) % self.size, begun, dest, source, 0) };

        let (tree, node) = (behind / parents, behind % parents);
        let mut relayed = 0;
        for piece in (tree..pieces).step_by(trees as usize).filter(|_| tree < trees) {
            relayed += 1;
            self.await_signals(&self.flags.inputs, relayed).await;
            (node * fan_out + 1..others).take(fan_out as usize).for_each(|child| send(piece, child, dest));
        }
        self.receive(&self.flags.inputs, relayed).await;
        self.receive(&self.flags.results, pieces - relayed).await;
    }
}
