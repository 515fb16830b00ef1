//! The all-to-all whose parts differ in length.

use std::ptr;

use scoll::Kind;
use sshmem::statics;

use super::collectives::{Group, require_apart};
use crate::base::Call;
use crate::memory::Need;
use crate::state::{Effect, Event, Pattern, Runtime, Team, TeamState, finish};

impl TeamState {
    /// Its tables, which all members make at their first call.
    fn tables(&self, runtime: &Runtime, call: Call) -> *mut u8 {
        let first = self.tables.get_or_init(|| {
            let first = self.agree_on_slots(
                runtime,
                call,
                Kind::Alltoallv,
                Some(Need::Bytes(self.algorithms.tables_len())),
            );
            call.agreed(first).unwrap_or_else(|| call.fail("there are too many teams; destroy some first"))
        });
        runtime.slots.at(*first).as_ptr().cast()
    }
}

/// Sends each member its part of `source`, whose parts have so many elements of `size` bytes as `counts` gives for a team of
/// that size. `room` is told the counts of the parts for this PE and their sum, and gives the memory for them. If it refuses on any member,
/// nothing is written and the result is false.
pub unsafe fn alltoallv(
    call: Call,
    team: Team,
    (source, size): (*const u8, usize),
    counts: impl FnOnce(usize) -> Vec<usize>,
    room: impl FnOnce(Vec<usize>, usize) -> Option<*mut u8>,
) -> bool {
    let sum = |lens: &[usize]| lens.iter().copied().fold(0, usize::saturating_add);
    let mut has_room = false;
    Group::Team(team).run(call, |runtime, team| {
        let counts = counts(team.members().size() as usize);
        let lens = Vec::from_iter(counts.into_iter().map(|count| count.saturating_mul(size)));
        let sent = sum(&lens);
        runtime.require_arrays(call, (ptr::null_mut(), 0), (source, sent));
        let effect = || Effect::Exchange { dest: ptr::null(), source, pattern: Pattern::Alltoallv };
        let _entered = runtime.enter(call, team, sent, effect, || []);
        let room = |lens: &[usize]| {
            if let Some(rank) = lens.iter().position(|len| !len.is_multiple_of(size)) {
                call.fail(format_args!(
                    "collectives differ: the team's PE {rank} sends elements of another size"
                ));
            }
            let received = sum(lens);
            let dest = room(lens.iter().map(|len| len / size).collect(), received / size)?;
            require_apart(call, (dest, received), (source, sent));
            runtime.tell(call, || Event::Receiving { address: dest, len: received });
            Some(dest)
        };
        // Sources may lie anywhere, so each is named by its distance from the heap or from the executable's data.
        const IN_EXECUTABLE: usize = 1 << 62;
        let (heap, shift) =
            (runtime.node.memory().heap(), statics::extent().start.wrapping_sub(IN_EXECUTABLE));
        let place_of = |at: *const u8| heap.offset_of(at.addr(), 1).unwrap_or(at.addr().wrapping_sub(shift));
        let at =
            |place: usize| place.wrapping_add(if place < heap.len { heap.start } else { shift }) as *const u8;
        let (ops, tables) = (team.ops(runtime, call), team.tables(runtime, call));
        // SAFETY: the source was seen to be symmetric, the tables are the team's, and the caller vouches for the room.
        has_room =
            unsafe { finish(team.algorithms.alltoallv(&ops, (place_of(source), &lens, at), tables, room)) };
    });
    has_room
}
