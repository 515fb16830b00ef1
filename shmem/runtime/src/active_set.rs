//! The teams behind active sets.
//!
//! The first collective on a set uses the caller's pSync to agree on a slot, and leaves a hidden team behind.
//! Later ones with the same set and pSync find that team, so old programs run the same algorithms as new ones.
//! The pSync is part of the key because threads may run collectives on one set at once, each with its own.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use scoll::Members;
use scoll::psync::{self, PSync};

use crate::runtime::Runtime;
use crate::table::{Key, Table};
use crate::team::TeamState;
use crate::{Call, error};

/// Hidden teams last until finalize. Beyond this many, a set gets a team for each call.
const MOST_KEPT: usize = 256;

/// The words in a pSync array: `SHMEM_SYNC_SIZE` and its kin.
const SYNC_SIZE: usize = 64;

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

#[derive(Default)]
pub(crate) struct ActiveSets {
    kept: AtomicUsize,
    teams: Table<ActiveSet, TeamState, { 2 * MOST_KEPT }>,
}

impl Key for ActiveSet {
    #[inline]
    fn digest(self) -> usize {
        self.psync ^ (self.start as usize) << 40 ^ (self.size as usize) << 20 ^ self.log_stride as usize
    }
}

impl ActiveSet {
    /// Runs `collective` on the set's team.
    #[inline]
    pub(crate) fn with_team(self, runtime: &Runtime, call: Call, collective: impl FnOnce(&TeamState)) {
        let found = runtime.active_sets.teams.get(self).filter(|_| runtime.checker.is_none());
        let mut passing = None;
        collective(found.unwrap_or_else(|| self.team(runtime, call, &mut passing)));
        if let Some(team) = passing {
            team.dissolve(runtime, call);
        }
    }

    /// Checks the arguments and finds or makes the team, in `passing` if it cannot be kept.
    #[cold]
    fn team<'a>(self, runtime: &'a Runtime, call: Call, passing: &'a mut Option<TeamState>) -> &'a TeamState {
        error::require_peers(call);
        let (members, rank) = self.members(runtime, call);
        let (psync, sets) = (self.psync(runtime, call), &runtime.active_sets);
        if let Some(team) = sets.teams.get(self) {
            return team;
        }
        // Relaxed: it is only a count. Members must agree on whether to keep the team, so all need room.
        let mut full = u16::from(sets.kept.fetch_add(1, Relaxed) >= MOST_KEPT);
        let offset = runtime.node.memory().locate(self.psync, 1).map_or(0, |(_, offset)| offset);
        let slot = runtime.watched(call, &members, self.psync, |fabric| {
            runtime.slots.agree(offset, true, |[a, b]| {
                // SAFETY: the array was seen to be symmetric.
                let [a, b, any_full] = unsafe { psync::max(fabric, &members, rank, psync, [a, b, full]) };
                full = any_full;
                [a, b]
            })
        });
        let slot = slot.unwrap_or_else(|| call.fail("too many teams exist at once; destroy some"));
        let spread = runtime.spread(&members);
        let team = TeamState::new(members, rank, spread, slot, &runtime.slots, 0);
        if full != 0 {
            sets.kept.fetch_sub(1, Relaxed);
            return passing.insert(team);
        }
        sets.teams.insert(self, team)
    }

    fn members(self, runtime: &Runtime, call: Call) -> (Members, u32) {
        let Self { start, log_stride, size, .. } = self;
        let name =
            format_args!("the active set (PE_start {start}, logPE_stride {log_stride}, PE_size {size})");
        let world = runtime.world.members();
        let members =
            (0..31).contains(&log_stride).then(|| world.select(start, 1 << log_stride, size)).flatten();
        let Some(members) = members else {
            call.fail(format_args!("{name} does not fit the job's {} PEs", world.size()))
        };
        let Some(rank) = members.rank_of(runtime.pe()) else {
            call.fail(format_args!("this PE is not in {name}"))
        };
        (members, rank)
    }

    fn psync(self, runtime: &Runtime, call: Call) -> &PSync {
        runtime.require_symmetric(call, self.psync as *const u8, size_of::<[AtomicU64; SYNC_SIZE]>());
        // SAFETY: the words are symmetric, and C's type makes them aligned.
        let words = unsafe { &*(self.psync as *const [AtomicU64; SYNC_SIZE]) };
        // Relaxed: nobody else writes here before this PE has joined in.
        let mut values = words.iter().map(|word| word.load(Relaxed)).enumerate();
        if runtime.checker.is_some()
            && let Some((index, value)) = values.find(|&(_, value)| value != 0)
        {
            let value = value as i64;
            call.fail(format_args!(
                "pSync was not initialized: pSync[{index}] holds {value}, not SHMEM_SYNC_VALUE"
            ));
        }
        words.first_chunk().expect("a pSync array is long enough")
    }
}
