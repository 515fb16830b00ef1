//! Bruck's allgather: each round passes on all that a peer has so far, to one twice as far away.
//! Every block crosses the network once for each receiver, in a logarithmic number of rounds.

use super::{Peer, Peers};
use crate::{Members, TeamOps};

impl<F: TeamOps> Peers<'_, F> {
    /// Completes `dest`, an array of blocks of which the peer at index i has `owned[i]`. `start` gives the offset
    /// of each block, and of the end.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn bruck_allgather(&self, dest: *mut u8, start: impl Fn(u32) -> usize, owned: &[Members]) {
        for k in 0..self.rounds() {
            let to = Peer::Above(k);
            let missing = (1 << k).min(self.size() - (1 << k));
            let peers = (0..missing).map(|behind| (self.index() + self.size() - behind) % self.size());
            let mut blocks: Vec<u32> = peers.flat_map(|peer| owned[peer as usize].iter()).collect();
            blocks.sort_unstable();
            for run in blocks.chunk_by(|a, b| a + 1 == *b) {
                let bytes = start(run[0])..start(run[run.len() - 1] + 1);
                if !bytes.is_empty() {
                    // SAFETY: the blocks lie within `dest`.
                    unsafe {
                        self.ops.put(dest.add(bytes.start), dest.add(bytes.start), bytes.len(), self.pe(to))
                    };
                }
            }
            self.signal(to);
            self.receive(Peer::Below(k));
        }
    }
}
