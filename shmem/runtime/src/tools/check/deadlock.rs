//! Finding PEs that wait for each other in collectives on different teams.
//!
//! Such PEs never meet, so they cannot compare arguments. Instead each posts a record of where it is waiting, and
//! one that has waited long reads the other members' records.

use std::sync::Mutex;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use scoll::{Members, Name};
use sshmem::Segment;

use super::shape::Shape;
use crate::base::{Call, locked};
use crate::memory::Slots;
use crate::state::Runtime;

/// How long a PE waits before it first looks. Each later look comes after twice as long.
const FIRST_LOOK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WaitRecord {
    name: Name,
    /// Tells this team from others with the same members: the offset of its slot or pSync.
    place: u64,
    /// How long the wait has lasted, which stands still in a PE that is merely stopped.
    waited_ms: u64,
    /// Tells this wait from the PE's others.
    serial: u32,
    /// Zeros if the PE is not waiting.
    shape: Shape,
}

impl WaitRecord {
    fn address(runtime: &Runtime) -> *mut Self {
        runtime.slots.at(Slots::WAIT_RECORD).as_ptr().cast()
    }

    fn of(runtime: &Runtime, call: Call, pe: u32) -> Self {
        // SAFETY: the record is symmetric.
        unsafe { runtime.team_ops(call).read(Self::address(runtime), pe) }
    }

    fn post(self, runtime: &Runtime) {
        // SAFETY: the record is this PE's to write. A reader trusts only what it reads twice.
        unsafe { Self::address(runtime).write_volatile(self) }
    }
}

/// Watches one wait at a time.
#[derive(Default)]
pub struct Watchdog(Mutex<Option<Wait>>);

struct Wait {
    own: WaitRecord,
    members: Members,
    next_look: Duration,
    /// A member seen elsewhere may only have got ahead, so it must still be in the same wait at the next look.
    suspect: Option<(u32, WaitRecord)>,
}

impl Watchdog {
    /// Notes that this PE waits for all `members` to come to the same symmetric `place`.
    pub fn start(&self, runtime: &Runtime, call: Call, members: &Members, place: usize) {
        let place = runtime.node.memory().locate(place, 1);
        let own = WaitRecord {
            name: call.name(),
            place: place.map_or(0, |(segment, offset)| (offset * Segment::COUNT + segment as usize) as u64),
            serial: WaitRecord::of(runtime, call, runtime.pe()).serial.wrapping_add(1),
            shape: Shape::of(members),
            waited_ms: 0,
        };
        own.post(runtime);
        *locked(&self.0) = Some(Wait { own, members: members.clone(), next_look: FIRST_LOOK, suspect: None });
    }

    /// Notes that they have.
    pub fn stop(&self, runtime: &Runtime) {
        if let Some(wait) = locked(&self.0).take() {
            WaitRecord { shape: Shape::zeroed(), ..wait.own }.post(runtime);
        }
    }

    /// Ends the job if a member is waiting for this PE somewhere else.
    pub fn look(&self, runtime: &Runtime, call: Call, waited: Duration) {
        // Reading a record may itself block and come here, and then finds nothing to watch.
        let Some(mut wait) = locked(&self.0).take() else { return };
        WaitRecord { waited_ms: waited.as_millis() as u64, ..wait.own }.post(runtime);
        if waited >= wait.next_look {
            wait.next_look = waited * 2;
            let (own, found) = (wait.own, wait.find_one_elsewhere(runtime, call));
            if let Some(((earlier_pe, earlier), (pe, theirs))) = wait.suspect.zip(found)
                && (earlier_pe, earlier.serial) == (pe, theirs.serial)
                && theirs.waited_ms > earlier.waited_ms
            {
                own.shape.differs(call, runtime.pe(), (pe, theirs.name, theirs.shape));
            }
            wait.suspect = found;
        }
        *locked(&self.0) = Some(wait);
    }
}

impl Wait {
    /// Over a network only the members a power of two away are read, as in the collectives themselves, or one long
    /// wait would connect every PE to every other.
    fn find_one_elsewhere(&self, runtime: &Runtime, call: Call) -> Option<(u32, WaitRecord)> {
        let (rank, size) = (self.members.rank_of(runtime.pe()).unwrap_or(0), self.members.size());
        (1..size)
            .filter(|distance| distance.is_power_of_two() || runtime.node.network().is_none())
            .map(|distance| self.members.at((rank + distance) % size))
            .map(|pe| (pe, WaitRecord::of(runtime, call, pe)))
            .find(|(_, theirs)| {
                (theirs.place, theirs.shape) != (self.own.place, self.own.shape)
                    && theirs.shape.includes(runtime.pe())
            })
    }
}
