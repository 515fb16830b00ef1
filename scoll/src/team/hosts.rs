//! What all collectives on several hosts share: their turns, and the barrier.
//!
//! A collective is one or more *turns*, each of which is a barrier within the host, a step between hosts, and another
//! such barrier. Turns alternate between two halves of the scratch space. No host finishes a turn before all have begun
//! it, and so have finished the one before: data for the next turn can therefore be sent without asking. The steps that
//! do not synchronize like this either follow a barrier, or leave one owed.

use std::pin::Pin;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::between::Peers;
use crate::host::Host;
use crate::plan::Planner;
use crate::slot::Counter;
use crate::{HostMap, Members, Model, TeamOps};

/// What a member of a team on several hosts remembers.
pub struct Hosts {
    pub map: HostMap,
    /// The index of this member's host.
    pub index: u32,
    pub plans: Planner,
    scratch: *mut u8,
    turns: Counter,
    /// Whether the last turn used the scratch space without synchronizing. It is private, and so relaxed.
    pub owes_barrier: AtomicBool,
}

impl Hosts {
    pub fn new(map: HostMap, index: u32, model: Model, scratch: *mut [u8]) -> Self {
        let plans = Planner::new(model, &map, scratch.len() / 2 / 16 * 16);
        Self {
            map,
            index,
            plans,
            scratch: scratch.cast(),
            turns: Counter::default(),
            owes_barrier: false.into(),
        }
    }
}

/// A team on several hosts, for the length of one collective.
pub struct Across<'a, F> {
    pub host: Host<'a, F>,
    pub hosts: &'a Hosts,
    pub members: &'a Members,
    pub rank: u32,
}

/// Keeps the code and the state of a collective on several hosts out of the way of its short form for one host.
#[inline(never)]
pub fn apart<T: Future>(collective: impl FnOnce() -> T) -> Pin<Box<T>> {
    Box::pin(collective())
}

impl<F: TeamOps> Across<'_, F> {
    /// Begins a turn, and gives its scratch space.
    pub async fn turn(&self) -> *mut u8 {
        if self.hosts.owes_barrier.load(Relaxed) {
            self.barrier().await;
        }
        let half = self.hosts.turns.add(1) as usize % 2;
        self.hosts.scratch.wrapping_add(half * self.hosts.plans.scratch)
    }

    /// Begins a turn in which data lands in the scratch space if it `is_eager`, and otherwise in `dest`, once all
    /// members have entered the call. Gives that place.
    pub async fn turn_into(&self, dest: *mut u8, is_eager: bool) -> *mut u8 {
        if !is_eager {
            self.barrier().await;
        }
        let scratch = self.turn().await;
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

    /// Has this member take this turn's `step` with those at its place on the other hosts, if it is among the first `lanes`.
    pub async fn in_lanes(&self, lanes: u32, step: impl AsyncFnOnce(&Peers<F>)) {
        let (Hosts { map, index, .. }, lane) = (self.hosts, self.host.index());
        if lane < lanes {
            self.among((map.count(), *index), |host| map.ranks(host).at(lane), step).await;
        }
    }

    /// Waits for every member. It takes a turn, but no scratch space.
    pub async fn barrier(&self) {
        self.hosts.owes_barrier.store(false, Relaxed);
        self.hosts.turns.add(1);
        self.host.barrier().await;
        self.in_lanes(1, async |leaders| {
            // SAFETY: no peer has any bytes.
            unsafe {
                leaders.allgather(self.hosts.plans.barrier, ptr::null_mut(), ptr::null(), |_| Vec::new())
            }
            .await
        })
        .await;
        self.host.barrier().await;
    }
}
