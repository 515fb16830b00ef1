//! Making, asking about and destroying teams.

use scoll::{HostMap, Kind, Members, Slot};

use crate::base::{Call, locked};
use crate::memory::Need;
use crate::state::{Ctx, Effect, Mistake, Runtime, Team, TeamState, finish};

impl TeamState {
    /// Ends the team, with its other members.
    pub fn destroy(self, runtime: &Runtime, call: Call) {
        // SAFETY: the team is dropped next.
        unsafe { finish(self.algorithms.destroy(&self.ops(runtime, call))) };
        runtime.slots.release(self.slot, size_of::<Slot>());
        if let Some(&first) = self.tables.get() {
            // SAFETY: other members touch the tables only while this one is in an all-to-all.
            unsafe { runtime.slots.wipe(first, self.algorithms.tables_len()) };
        }
    }

    /// Makes teams of this one's members that do not overlap, and returns this PE's, of `members`, if it is in one. If
    /// there are `several`, they have the same slot, which must suit them all.
    fn split(
        &self,
        runtime: &Runtime,
        call: Call,
        (members, several): (Members, bool),
        num_contexts: i32,
    ) -> Option<Team> {
        let own = members.rank_of(runtime.pe()).map(|rank| (rank, runtime.host_map(&members)));
        let need = |map: &HostMap| {
            Need::of_team(if several { !self.algorithms.is_on_one_host() } else { map.count() > 1 })
        };
        let slot = call.agreed(self.agree_on_slots(
            runtime,
            call,
            Kind::Split,
            own.as_ref().map(|(_, map)| need(map)),
        ))?;
        let Some((rank, host_map)) = own else { return Some(Team::INVALID) };
        let mut state = Self::new(members, rank, host_map, slot, &runtime.slots, num_contexts);
        state.in_shared_domain = self.in_shared_domain;
        Some(Team(std::ptr::from_ref(runtime.teams.insert(state)) as usize))
    }
}

impl Team {
    /// This PE's number in the team, or -1.
    pub fn my_pe(self, call: Call) -> i32 {
        self.state(Runtime::of(call), call).map_or(-1, |team| team.algorithms.rank() as i32)
    }

    /// The number of PEs in the team, or -1.
    pub fn n_pes(self, call: Call) -> i32 {
        self.state(Runtime::of(call), call).map_or(-1, |team| team.members().size() as i32)
    }

    /// The number of contexts that the team was configured with.
    pub fn num_contexts(self, call: Call) -> Option<i32> {
        self.state(Runtime::of(call), call).map(|team| team.num_contexts)
    }

    /// The number in `other` of this team's `pe`, or -1.
    pub fn translate_pe(self, call: Call, pe: i32, other: Self) -> i32 {
        let members = |team: Self| team.state(Runtime::of(call), call).map(TeamState::members);
        let teams = members(self).zip(members(other)).filter(|(from, _)| (pe as u32) < from.size());
        teams.and_then(|(from, to)| to.rank_of(from.at(pe as u32))).map_or(-1, |rank| rank as i32)
    }

    /// Makes a team of the PEs `start`, `start + stride` and so on. Other PEs get the invalid team.
    /// Failure is `None`, on every PE.
    pub fn split_strided(
        self,
        call: Call,
        start: i32,
        stride: i32,
        size: i32,
        num_contexts: i32,
    ) -> Option<Self> {
        let runtime = Runtime::of(call);
        let parent = self.state(runtime, call)?;
        let _entered = runtime.enter(
            call,
            parent,
            0,
            || Effect::Sync,
            || [("start", start.into()), ("stride", stride.into()), ("size", size.into())],
        );
        parent.split(runtime, call, (parent.members().select(start, stride, size)?, false), num_contexts)
    }

    /// Lays the team out in rows of `xrange`, and makes teams of this PE's row and column.
    /// Failure is `None`, on every PE.
    pub fn split_2d(self, call: Call, xrange: i32, num_contexts: [i32; 2]) -> Option<[Self; 2]> {
        let runtime = Runtime::of(call);
        let parent = self.state(runtime, call)?;
        let _entered = runtime.enter(call, parent, 0, || Effect::Sync, || [("xrange", xrange.into())]);
        let (rank, size) = (parent.algorithms.rank() as i32, parent.members().size() as i32);
        let width = Some(xrange.min(size)).filter(|&width| width > 0)?;
        let (x, row_start) = (rank % width, rank - rank % width);
        let row = parent.members().select(row_start, 1, width.min(size - row_start))?;
        let column = parent.members().select(x, width, (size - x + width - 1) / width)?;
        let row = parent.split(runtime, call, (row, true), num_contexts[0])?;
        let column = parent.split(runtime, call, (column, true), num_contexts[1]);
        if column.is_none() {
            row.destroy(call);
        }
        Some([row, column?])
    }

    /// Destroys the team and its contexts.
    pub fn destroy(self, call: Call) {
        let Some(runtime) = call.runtime_to_release() else { return };
        let team = match self {
            Self::INVALID => return,
            Self::WORLD | Self::SHARED => {
                return call.tolerate(Mistake::BadDestroy, "a predefined team cannot be destroyed");
            }
            _ => self.entry().get(),
        };
        let Some(team) = team else {
            return call.tolerate(Mistake::BadDestroy, "the team has been destroyed");
        };
        super::mailboxes::destroy_all(runtime, call, self);
        let _entered = runtime.enter(call, team, 0, || Effect::Sync, || []);
        let contexts = std::mem::take(&mut *locked(&team.contexts));
        contexts.into_iter().for_each(|handle| Ctx(handle).destroy(call));
        runtime.teams.remove(self.entry()).into_iter().for_each(|team| team.destroy(runtime, call));
    }
}
