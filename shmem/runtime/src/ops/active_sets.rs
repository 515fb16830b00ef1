//! The teams behind active sets.
//!
//! The first collective on a set uses the caller's pSync to agree on a slot, and leaves a hidden team behind.
//! Later ones with the same set and pSync find that team, so old programs run the same algorithms as new ones.
//! The pSync is part of the key because threads may run collectives on one set at once, each with its own.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use scoll::Members;
use scoll::psync::{self, PSync};

use crate::base::{Call, fatal};
use crate::memory::Need;
use crate::state::{ActiveSet, ActiveSets, Event, Mistake, Runtime, TeamState, finish};

impl ActiveSet {
    /// The words in a pSync array.
    pub const SYNC_SIZE: usize = 64;

    /// Runs `collective` on the set's team.
    #[inline]
    pub(crate) fn with_team(self, runtime: &Runtime, call: Call, collective: impl FnOnce(&TeamState)) {
        let found = runtime.active_sets.teams.get(self).filter(|_| runtime.tools.is_empty());
        let mut passing = None;
        if let Some(team) = found.or_else(|| self.team(runtime, call, &mut passing)) {
            collective(team);
        }
        if let Some(team) = passing {
            team.destroy(runtime, call);
        }
    }

    /// Checks the arguments and finds or makes the team, in `passing` if it cannot be kept. A PE outside
    /// the set has none.
    #[cold]
    fn team<'a>(
        self,
        runtime: &'a Runtime,
        call: Call,
        passing: &'a mut Option<TeamState>,
    ) -> Option<&'a TeamState> {
        fatal::require_peers(call);
        super::mailboxes::refuse_in_handler(call);
        let (members, rank) = self.members(runtime, call)?;
        let (psync, sets) = (self.psync(runtime, call), &runtime.active_sets);
        if let Some(team) = sets.teams.get(self) {
            return Some(team);
        }
        // Relaxed: it is only a count. Members must agree on whether to keep the team, so all need room.
        let mut full = u16::from(sets.kept.fetch_add(1, Relaxed) >= ActiveSets::MOST_KEPT);
        let offset = runtime.node.memory().locate(self.psync, 1).map_or(0, |(_, offset)| offset);
        runtime.tell(call, || Event::Meeting { members: &members, place: self.psync });
        let host_map = runtime.host_map(&members);
        let slot = runtime.slots.agree(offset, Some(Need::of_team(host_map.count() > 1)), |[a, b]| {
            let ops = runtime.team_ops(call);
            // SAFETY: the array was seen to be symmetric.
            let [a, b, any_full] = unsafe { finish(psync::max(&ops, &members, rank, psync, [a, b, full])) };
            full = any_full;
            [a, b]
        });
        runtime.tell(call, || Event::Met);
        let slot =
            call.agreed(slot).unwrap_or_else(|| call.fail("too many teams exist at once; destroy some"));
        let team = TeamState::new(members, rank, host_map, slot, &runtime.slots, 0);
        if full != 0 {
            sets.kept.fetch_sub(1, Relaxed);
            return Some(passing.insert(team));
        }
        Some(sets.teams.insert(self, team))
    }

    fn members(self, runtime: &Runtime, call: Call) -> Option<(Members, u32)> {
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
            call.tolerate(Mistake::NotAMember, format_args!("this PE is not in {name}"));
            return None;
        };
        Some((members, rank))
    }

    fn psync(self, runtime: &Runtime, call: Call) -> &PSync {
        runtime.require_symmetric(call, self.psync as *const u8, size_of::<[AtomicU64; Self::SYNC_SIZE]>());
        // SAFETY: the words are symmetric, and C's type makes them aligned.
        let words = unsafe { &*(self.psync as *const [AtomicU64; Self::SYNC_SIZE]) };
        runtime.tell(call, || Event::PSync(words));
        words.first_chunk().expect("a pSync array is long enough")
    }
}
