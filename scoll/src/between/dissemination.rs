//! The dissemination barrier: after round k, each peer has heard from the 2^(k+1) - 1 below it.

use super::{Peer, Peers};
use crate::TeamOps;

impl<F: TeamOps> Peers<'_, F> {
    pub fn dissemination_barrier(&self) {
        for k in 0..self.rounds() {
            self.signal(Peer::Above(k));
            self.receive(Peer::Below(k));
        }
    }
}
