//! Each collective, as steps within and between hosts.

mod alltoall;
mod alltoallv;
mod broadcast;
mod collect;
mod combine;
mod hosts;
mod reduce_scatter;
mod scratch;

use std::pin::Pin;
use std::ptr::NonNull;

pub use alltoall::AlltoallShape;
pub use combine::Over;
use either::Either::{Left, Right};
use hosts::{Across, Hosts};
pub use scratch::Scratch;
use scratch::Space;

use crate::host::{Host, Neighbours};
use crate::slot::{Counter, Slot};
use crate::{Call, Calls, HostMap, Kind, Members, Model, Name, TeamOps};

/// One member's side of a team.
///
/// Members make one call at a time, and poll its future to the end. `dest` and `source` are symmetric and as long as the call
/// implies. Those are the safety conditions of every method here. A member's arrays are touched only during its own
/// call. If members' calls differ in kind or size, some of them never end.
pub struct Team {
    members: Members,
    rank: u32,
    slot: NonNull<Slot>,
    /// The current [`Call`].
    call: Counter,
    neighbours: Neighbours,
    hosts: Option<Box<Hosts>>,
}

// SAFETY: the slot and the scratch space are made to be shared, and `new`'s caller keeps them alive.
unsafe impl Send for Team {}
// SAFETY: as above.
unsafe impl Sync for Team {}

impl Team {
    /// The side of the member at `rank`. All members must have the same `model`.
    ///
    /// # Safety
    /// `slot` must be symmetric, zeroed on every member, and this team's alone while it lives. The `scratch` space must
    /// be as its type says, and of one kind and size on all members.
    pub unsafe fn new(
        (members, rank): (Members, u32),
        map: HostMap,
        model: Model,
        slot: NonNull<Slot>,
        scratch: Scratch,
    ) -> Self {
        let (index, place) = map.place(rank);
        let pes = match map.count() {
            1 => members.clone(),
            _ => Members::from_list(&Vec::from_iter(map.ranks(index).iter().map(|rank| members.at(rank)))),
        };
        // SAFETY: the caller keeps the slot alive.
        let in_slot = unsafe { slot.as_ref() }.scratch.as_slice();
        let spaces = (map.count() > 1).then(|| Space::new(scratch, in_slot, model, &map));
        let hosts = spaces.map(|spaces| Box::new(Hosts::new(map, index, spaces)));
        let identity = u64::from(members.at(0)) << 40
            ^ u64::from(members.at(members.size() - 1)) << 20
            ^ u64::from(members.size());
        let team = Self {
            members,
            rank,
            slot,
            call: Counter::default(),
            neighbours: Neighbours::new(pes, place),
            hosts,
        };
        // SAFETY: only this member writes its calls.
        unsafe { (&raw mut (*team.calls()).team).write_volatile(identity) };
        team
    }

    /// The team's PEs.
    #[inline]
    pub fn members(&self) -> &Members {
        &self.members
    }

    /// This member's rank.
    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// Whether all members are neighbours.
    pub fn is_on_one_host(&self) -> bool {
        self.hosts.is_none()
    }

    #[inline]
    fn slot(&self) -> &Slot {
        // SAFETY: `new`'s caller keeps the slot alive.
        unsafe { self.slot.as_ref() }
    }

    /// The symmetric address of a member's latest calls.
    #[inline]
    pub fn calls(&self) -> *mut Calls {
        self.slot().calls.as_ptr().cast()
    }

    /// Tells the members who may look that the current call is to the routine of that `name`.
    pub fn name_call(&self, name: Name) {
        // SAFETY: only this member writes its calls. A reader that comes between the two finds no name for this one.
        unsafe {
            (&raw mut (*self.calls()).name).write_volatile(name);
            (&raw mut (*self.calls()).named).write_volatile(Call(self.call.get()));
        }
    }

    /// The PEs whose calls this member should compare with its own: its neighbours, and for a leader the next leader.
    /// If any two members differ, then so do two that look at each other.
    pub fn witnesses(&self) -> impl Iterator<Item = u32> {
        let hosts = self.hosts.as_ref().filter(|_| self.neighbours.index == 0);
        let next = hosts.map(|hosts| hosts.map.ranks((hosts.index + 1) % hosts.map.count()).at(0));
        self.neighbours.pes.iter().chain(next.map(|rank| self.members.at(rank)))
    }

    /// Begins a call. Those of its `arguments` that shape it must be the same on all members.
    #[inline]
    fn begin<'a, F>(&'a self, ops: &'a F, kind: Kind, arguments: usize) -> Host<'a, F> {
        let call = Call(self.call.get()).next(kind, arguments);
        self.call.set(call.0);
        // SAFETY: only this member writes its calls.
        unsafe { (&raw mut (*self.calls()).recent[call.number() as usize % 8]).write_volatile(call) };
        self.host(ops, call)
    }

    #[inline]
    fn host<'a, F>(&'a self, ops: &'a F, call: Call) -> Host<'a, F> {
        Host { ops, slot: self.slot(), neighbours: &self.neighbours, signature: call.signature() }
    }

    /// The rest of a call, if the team has several hosts.
    #[inline]
    fn across<'a, F>(&'a self, host: Host<'a, F>) -> Option<Across<'a, F>> {
        let hosts = self.hosts.as_deref()?;
        Some(Across { host, hosts, space: &hosts.own, members: &self.members, rank: self.rank })
    }

    /// Waits for every member to make a call of the same `kind`.
    #[inline(always)]
    pub fn sync<'a>(&'a self, ops: &'a impl TeamOps, kind: Kind) -> impl Future<Output = ()> {
        let host = self.begin(ops, kind, 0);
        match self.across(host) {
            None => Left(host.barrier()),
            Some(across) => Right(apart(move || async move { across.barrier().await })),
        }
    }

    /// Ends the team with a last barrier, and wipes its slot for the next.
    ///
    /// # Safety
    /// The team must not be used again.
    pub async unsafe fn destroy(&self, ops: &impl TeamOps) {
        self.sync(ops, Kind::Destroy).await;
        self.host(ops, Call(self.call.get())).depart().await;
        // SAFETY: every signal sent to this member was awaited, and its neighbours have left.
        unsafe { self.slot.write_bytes(0, 1) };
    }
}

/// Keeps the code and the state of a collective's long forms out of the way of its short one, which is a single wait.
#[inline(never)]
fn apart<'a, T: Future + 'a>(
    collective: impl FnOnce() -> T,
) -> Pin<Box<dyn Future<Output = T::Output> + 'a>> {
    Box::pin(collective())
}

/// Packs a length and a small number, as the arguments of a call.
#[inline]
fn arguments(len: usize, number: u32) -> usize {
    len ^ (number as usize) << 40
}
