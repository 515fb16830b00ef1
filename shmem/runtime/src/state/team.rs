//! Handles to teams, active sets, and the teams that they stand for.

use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, OnceLock};

use scoll::{HostMap, Members, Model};

use crate::base::pool::{Entry, Pooled};
use crate::base::table::{Key, Table};
use crate::memory::Slots;

/// A handle to a team, as C has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Team(pub(crate) usize);

pub(crate) struct TeamState {
    pub algorithms: scoll::Team,
    /// The handles of its contexts.
    pub contexts: Mutex<HashSet<usize>>,
    pub slot: u16,
    /// The first of the slots that hold the tables of its `alltoallv`, once it has made one.
    pub tables: OnceLock<u16>,
    /// How many collectives this PE has entered. One thread at a time does, so it needs no ordering.
    pub entered: AtomicUsize,
    /// Only remembered: a team can have any number of contexts.
    pub num_contexts: i32,
    /// Whether it is the shared team, or was split from that.
    pub in_shared_domain: bool,
}

impl Pooled for TeamState {
    type Summary = ();
}

impl TeamState {
    /// This member's side of a team that has agreed on `slot`.
    pub fn new(
        members: Members,
        rank: u32,
        host_map: HostMap,
        slot: u16,
        slots: &Slots,
        num_contexts: i32,
    ) -> Self {
        // SAFETY: a slot is symmetric, zeroed while it is free, and taken with its scratch area until `destroy`.
        let algorithms = unsafe {
            scoll::Team::new((members, rank), host_map, Model::CLUSTER, slots.at(slot), slots.scratch(slot))
        };
        Self {
            algorithms,
            contexts: Mutex::default(),
            slot,
            tables: OnceLock::new(),
            entered: AtomicUsize::new(0),
            num_contexts,
            in_shared_domain: slot == Slots::SHARED,
        }
    }

    #[inline]
    pub fn members(&self) -> &Members {
        self.algorithms.members()
    }
}

impl Team {
    /// No team.
    pub const INVALID: Self = Self(0);
    /// All PEs.
    pub const WORLD: Self = Self(1);
    /// The PEs that share memory with this one.
    pub const SHARED: Self = Self(2);

    #[inline]
    pub(crate) fn entry(self) -> &'static Entry<TeamState> {
        // SAFETY: a handle that is not predefined came from a pool, whose entries are never freed.
        unsafe { &*(self.0 as *const Entry<TeamState>) }
    }
}

/// The PEs `start + i * 2^log_stride` for `i` below `size`, and their pSync array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActiveSet {
    /// `PE_start`.
    pub start: i32,
    /// `logPE_stride`.
    pub log_stride: i32,
    /// `PE_size`.
    pub size: i32,
    /// The address of `pSync`.
    pub psync: usize,
}

/// The hidden teams behind active sets.
#[derive(Default)]
pub(crate) struct ActiveSets {
    pub kept: AtomicUsize,
    pub teams: Table<ActiveSet, TeamState, { 2 * ActiveSets::MOST_KEPT }>,
}

impl ActiveSets {
    /// Hidden teams last until finalize. Beyond this many, a set gets a team for each call.
    pub const MOST_KEPT: usize = 256;
}

impl Key for ActiveSet {
    #[inline]
    fn digest(self) -> usize {
        self.psync ^ (self.start as usize) << 40 ^ (self.size as usize) << 20 ^ self.log_stride as usize
    }
}
