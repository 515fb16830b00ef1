//! Finding PEs that wait for each other in collectives on different teams.
//!
//! Such PEs never meet, so they cannot compare arguments. Instead each posts a notice of where it is waiting, and
//! one that has waited long reads its fellow members' notices.

use std::cell::Cell;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use scoll::{Fabric as _, Members};

use super::Checker;
use super::shape::Shape;
use crate::Call;
use crate::error::Name;
use crate::fabric::Fabric;
use crate::runtime::Runtime;
use crate::slots::Slots;

/// How long a PE waits before it first looks. Each later look comes after twice as long.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Notice {
    name: Name,
    /// Tells this team from others with the same members: the offset of its slot or pSync.
    identity: u64,
    /// How long the wait has lasted, which stands still in a PE that is merely stopped.
    waited_ms: u64,
    /// Tells this wait from the PE's others.
    serial: u32,
    /// Zeros if the PE is not waiting.
    shape: Shape,
}

impl Runtime {
    /// Runs `meet`, which returns once all `members` have called it with the same symmetric address as `identity`.
    /// In a checked job, reports a member that instead waits for this PE somewhere else.
    pub fn watched<T>(
        &self,
        call: Call,
        members: &Members,
        identity: usize,
        meet: impl FnOnce(&Fabric) -> T,
    ) -> T {
        let mut fabric = self.fabric(call);
        if !self.checker.as_ref().is_some_and(Checker::is_single_threaded) {
            return meet(&fabric);
        }
        let board = self.slots.at(Slots::NOTICE).as_ptr().cast::<Notice>();
        // SAFETY: the board is symmetric.
        let read = |pe| unsafe { self.fabric(call).read(board, pe) };
        // SAFETY: the board is this PE's to write. A reader trusts only what it reads twice.
        let post = |notice| unsafe { board.write_volatile(notice) };
        let own = Notice {
            name: Name::of(call),
            identity: self
                .node
                .memory()
                .locate(identity, 1)
                .map_or(0, |(segment, offset)| (offset as u64) << 2 | segment as u64),
            serial: read(self.pe()).serial.wrapping_add(1),
            shape: Shape::of(members),
            waited_ms: 0,
        };

        // A member seen elsewhere may only have got ahead, so it must still be in the same wait at the next look.
        let (next_look, suspect) = (Cell::new(PATIENCE), Cell::new(None::<(u32, Notice)>));
        let watchdog = |waited: Duration| {
            post(Notice { waited_ms: waited.as_millis() as u64, ..own });
            if waited < next_look.get() {
                return;
            }
            next_look.set(waited * 2);
            let elsewhere = |(_, notice): &(u32, Notice)| {
                (notice.identity, notice.shape) != (own.identity, own.shape)
                    && notice.shape.includes(self.pe())
            };
            let found = self.fellows(members).map(|pe| (pe, read(pe))).find(elsewhere);
            if let Some(((earlier_pe, earlier), (pe, theirs))) = suspect.replace(found).zip(found)
                && (earlier_pe, earlier.serial) == (pe, theirs.serial)
                && theirs.waited_ms > earlier.waited_ms
            {
                own.shape.differs(call, self.pe(), (pe, theirs.name, theirs.shape));
            }
        };
        fabric.watchdog = Some(&watchdog);
        post(own);
        let outcome = meet(&fabric);
        post(Notice { shape: Shape::zeroed(), ..own });
        outcome
    }

    /// The members whose notices this PE reads. Over a network those are the ones a power of two away, as in the
    /// collectives themselves, or one long wait would connect every PE to every other.
    fn fellows(&self, members: &Members) -> impl Iterator<Item = u32> {
        let (rank, size) = (members.rank_of(self.pe()).unwrap_or(0), members.size());
        let distances =
            (1..size).filter(|distance| distance.is_power_of_two() || self.node.network().is_none());
        distances.map(move |distance| members.at((rank + distance) % size))
    }
}
