//! What all collectives on several hosts share: their turns, and the barrier.
//!
//! A collective is one or more *turns*, each of which is a barrier within the host, a step between hosts, and another
//! such barrier. Turns alternate between two halves of the scratch space. No host finishes a turn before all have begun
//! it, and so have finished the one before: data for the next turn can therefore be sent without asking. So that data
//! can go straight to a `dest`, a turn follows a barrier in the same call.
//!
//! Between two turns, one short broadcast may *run ahead*. It is no turn: it has a place of its own in the slot, which
//! the turn before has shown to be free, and its root waits for no other host.

use std::ptr;

use super::scratch::Space;
use crate::between::Peers;
use crate::host::Host;
use crate::slot::Counter;
use crate::{HostMap, Members, TeamOps};

/// What a member of a team on several hosts remembers.
pub struct Hosts {
    pub map: HostMap,
    /// The index of this member's host.
    pub index: u32,
    pub own: Space,
    pub shared: Option<Space>,
    turns: Counter,
    /// The number of the turn after the last broadcast that ran ahead.
    ahead: Counter,
}

impl Hosts {
    pub fn new(map: HostMap, index: u32, (own, shared): (Space, Option<Space>)) -> Self {
        Self { map, index, own, shared, turns: Counter::default(), ahead: Counter::default() }
    }
}

/// A team on several hosts, for the length of one collective.
pub struct Across<'a, F> {
    pub host: Host<'a, F>,
    pub hosts: &'a Hosts,
    pub space: &'a Space,
    pub members: &'a Members,
    pub rank: u32,
}

impl<F: TeamOps> Across<'_, F> {
    /// Begins a turn, and gives its scratch space.
    pub fn turn(&self) -> *mut u8 {
        self.space.half(self.hosts.turns.add(1))
    }

    /// Says whether this call may run ahead, which it then must.
    pub fn runs_ahead(&self) -> bool {
        let Hosts { turns, ahead, .. } = self.hosts;
        let may = ahead.get() <= turns.get();
        ahead.set(turns.get() + 1);
        may
    }

    /// Begins a turn in which data lands in the scratch space if it `is_eager`, and otherwise in `dest`, once all
    /// members have entered the call. Gives that place.
    pub async fn turn_into(&self, dest: *mut u8, is_eager: bool) -> *mut u8 {
        if !is_eager {
            self.barrier().await;
        }
        let scratch = self.turn();
        if is_eager { scratch } else { dest }
    }

    /// Takes this turn's `step` with `size` peers, among which this member has that `index`. `rank` gives theirs.
    pub async fn among(
        &self,
        (size, index): (u32, u32),
        rank: impl Fn(u32) -> u32,
        step: impl AsyncFnOnce(&Peers<F>),
    ) {
        let Host { ops, slot, signature, .. } = self.host;
        let flags = &slot.flags[self.hosts.turns.get() as usize % slot.flags.len()];
        step(&Peers { ops, flags, signature, pe: &|index| self.members.at(rank(index)), size, index }).await;
        ops.finish_sending();
    }

    /// Takes this turn's `step` with every member as a peer.
    pub async fn among_all(&self, step: impl AsyncFnOnce(&Peers<F>)) {
        self.among((self.members.size(), self.rank), |rank| rank, step).await
    }

    /// Has this member take this turn's `step` with those at its place on the other hosts, if it is among the first `lanes`.
    pub async fn in_lanes(&self, lanes: u32, step: impl AsyncFnOnce(&Peers<F>)) {
        let (Hosts { map, index, .. }, lane) = (self.hosts, self.host.index());
        if lane < lanes {
            self.among((map.count(), *index), |host| map.ranks(host).at(lane), step).await;
        }
    }

    /// Waits for every member.
    pub async fn barrier(&self) {
        self.turn();
        self.host.barrier().await;
        self.in_lanes(1, async |leaders| {
            // SAFETY: no peer has any bytes.
            unsafe {
                leaders.allgather(self.space.plans.barrier, ptr::null_mut(), ptr::null(), |_| Vec::new())
            }
            .await
        })
        .await;
        self.host.barrier().await;
    }
}
