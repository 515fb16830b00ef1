//! Each collective, as steps within and between hosts.

mod collect;

use std::ptr::NonNull;
use std::sync::atomic::Ordering::Acquire;

use bytemuck::Pod;

use crate::between::{PeerSet, Peers};
use crate::host::{Host, Neighbours};
use crate::slot::{Counter, STAGING_LEN, Scratch, Slot};
use crate::{HostMap, Kernel, Members, TeamOps};

/// One member's side of a team.
///
/// Every member makes the same calls in the same order, one at a time. `dest` and `source` are symmetric and as
/// long as the call implies; `dest` is ready on every member when the first one calls, and `source` on each
/// when it does. Those are the safety conditions of every method here.
pub struct Team {
    members: Members,
    rank: u32,
    slot: NonNull<Slot>,
    scratch: Option<NonNull<Scratch>>,
    neighbours: Neighbours,
    hosts: Option<Box<Hosts>>,
}

// SAFETY: the slot is made to be shared, and `new`'s caller keeps it alive.
unsafe impl Send for Team {}
// SAFETY: as above.
unsafe impl Sync for Team {}

/// What a team on several hosts needs besides.
struct Hosts {
    host_map: HostMap,
    /// The index of this member's host.
    index: u32,
    leaders: PeerSet,
    ranks: PeerSet,
    alltoalls: Counter,
}

/// The shape of an all-to-all: each pair of members trades `count` elements of `size` bytes.
#[derive(Clone, Copy, Debug)]
pub struct AlltoallShape {
    /// The bytes in an element.
    pub size: usize,
    /// The elements for each member.
    pub count: usize,
    /// The bytes from one element of `dest` to the next.
    pub dest: usize,
    /// The bytes from one element of `source` to the next.
    pub source: usize,
}

impl AlltoallShape {
    /// Where in `dest` and `source` the elements start that `from` sends `to`.
    #[inline]
    fn starts(self, from: u32, to: u32) -> (usize, usize) {
        (from as usize * self.count * self.dest, to as usize * self.count * self.source)
    }

    /// Calls `copy` with the offsets in `dest` and `source` and the length of each run that `from` sends `to`.
    #[inline]
    pub(crate) fn for_each_run(self, from: u32, to: u32, mut copy: impl FnMut(usize, usize, usize)) {
        let (dest, source) = self.starts(from, to);
        if self.dest == self.size && self.source == self.size {
            return copy(dest, source, self.count * self.size);
        }
        (0..self.count).for_each(|i| copy(dest + i * self.dest, source + i * self.source, self.size));
    }
}

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl Team {
    /// The side of the member at `rank`.
    ///
    /// # Safety
    /// `slot` must be symmetric, zeroed on every member, and this team's alone while it lives. So must the `scratch`,
    /// apart from being zeroed, if the members have one.
    pub unsafe fn new(
        members: Members,
        rank: u32,
        host_map: HostMap,
        slot: NonNull<Slot>,
        scratch: Option<NonNull<Scratch>>,
    ) -> Self {
        if host_map.hosts.len() == 1 {
            return Self {
                neighbours: Neighbours::new(members.clone(), rank),
                members,
                rank,
                slot,
                scratch,
                hosts: None,
            };
        }
        let pes =
            |ranks: Vec<u32>| Members::from_list(&ranks.iter().map(|&r| members.at(r)).collect::<Vec<_>>());
        let (index, place) = host_map.place(rank);
        let neighbours = Neighbours::new(pes(host_map.hosts[index as usize].iter().collect()), place);
        let leaders = PeerSet::new(pes(host_map.hosts.iter().map(|ranks| ranks.at(0)).collect()), index);
        let ranks = PeerSet::new(members.clone(), rank);
        let hosts = Some(Box::new(Hosts { host_map, index, leaders, ranks, alltoalls: Counter::default() }));
        Self { members, rank, slot, scratch, neighbours, hosts }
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

    #[inline]
    fn slot(&self) -> &Slot {
        // SAFETY: `new`'s caller keeps the slot alive.
        unsafe { self.slot.as_ref() }
    }

    fn scratch(&self) -> Option<&Scratch> {
        // SAFETY: `new`'s caller keeps the scratch alive.
        self.scratch.map(|scratch| unsafe { scratch.as_ref() })
    }

    #[inline]
    fn host<'a, F>(&'a self, ops: &'a F) -> Host<'a, F> {
        Host { ops, slot: self.slot(), neighbours: &self.neighbours }
    }

    /// Has this host's leader run `step` with the other leaders, while the rest of the host waits.
    fn lead<F: TeamOps>(&self, ops: &F, hosts: &Hosts, step: impl FnOnce(Peers<F>)) {
        let host = self.host(ops);
        host.together(|| {
            if host.is_leader() {
                step(Peers { ops, flags: &self.slot().leaders, set: &hosts.leaders });
            }
        });
    }

    /// Copies the leader's `dest` to the rest of its host.
    unsafe fn follow(&self, ops: &impl TeamOps, dest: *mut u8, len: usize) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the array, and `lead` ended with a barrier.
        unsafe { host.broadcast(dest, dest, len, 0, None) };
        host.barrier();
    }

    /// Waits for every member.
    #[inline]
    pub fn sync(&self, ops: &impl TeamOps) {
        match &self.hosts {
            None => self.host(ops).barrier(),
            Some(hosts) => self.lead(ops, hosts, |leaders| leaders.dissemination_barrier()),
        }
    }

    /// Ends the team with a last barrier, and wipes its slot for the next.
    pub fn destroy(self, ops: &impl TeamOps) {
        self.sync(ops);
        self.host(ops).depart();
        // SAFETY: every signal sent to this member was awaited, and its neighbours have left.
        unsafe { self.slot.write_bytes(0, 1) };
    }

    /// Copies `len` bytes of `source` on `root` to `dest` on the others, and on the root too if `to_root`.
    pub unsafe fn broadcast(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        root: u32,
        to_root: bool,
    ) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let Some(hosts) = &self.hosts else {
                if !host.can_exchange(len) {
                    return host
                        .together(|| host.broadcast(dest, source, len, root, (!to_root).then_some(root)));
                }
                let bytes = host.announce(source, len, root);
                if to_root || self.rank != root {
                    ops.copy(dest, bytes, len);
                }
                return;
            };
            let (root_host, place) = hosts.host_map.place(root);
            let here = root_host == hosts.index;
            self.lead(ops, hosts, |leaders| {
                leaders.binomial_broadcast(
                    dest,
                    if here { host.at(place, source) } else { source },
                    len,
                    root_host,
                )
            });
            if !here {
                return self.follow(ops, dest, len);
            }
            host.broadcast(dest, source, len, place, (!to_root).then_some(place));
            host.barrier();
        }
    }

    /// Gives every member's `dest` the combination of all sources, `len` bytes each. They may be the same array.
    pub unsafe fn reduce(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        kernel: Kernel,
    ) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let Some(hosts) = &self.hosts else {
                if !host.can_exchange(len) {
                    return host.together(|| host.reduce(dest, source, len, kernel, host.size()));
                }
                return host.exchange(source, len, |from, bytes| match from {
                    0 => ops.copy(dest, bytes, len),
                    _ => kernel.apply(dest, dest, bytes, len),
                });
            };
            // With a member on each host there is nothing to combine first. All leaders must agree on that.
            let alone = hosts.host_map.hosts.len() == self.members.size() as usize;
            if !alone {
                host.barrier();
                host.reduce(dest, source, len, kernel, 1);
            }
            self.merge(ops, hosts, dest, if alone { source } else { dest }, len, kernel);
        }
    }

    /// Gives every member's `dest` the combination of the leaders' sources.
    unsafe fn merge(
        &self,
        ops: &impl TeamOps,
        hosts: &Hosts,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        kernel: Kernel,
    ) {
        let inbox = self.scratch().map_or(self.slot().inbox.as_slice(), |scratch| scratch.inbox.as_slice());
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            self.lead(ops, hosts, |leaders| {
                if len > leaders.doubling_limit(inbox) {
                    return leaders.halving_reduce(dest, source, len, kernel);
                }
                ops.copy(dest, source, len);
                leaders.doubling_reduce(dest, len, kernel, inbox);
            });
            self.follow(ops, dest, len);
        }
    }

    /// Gives each member's `dest` the combination of the sources before it (zeros for the first), and of its own
    /// if `inclusive`. They may be the same array.
    pub unsafe fn scan(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        kernel: Kernel,
        inclusive: bool,
    ) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            let Some(hosts) = &self.hosts else {
                return host.together(|| host.scan(dest, source, len, kernel, inclusive));
            };
            // Rank order may hop between hosts at every step, so this one is not split into levels.
            ops.copy(dest, source, len);
            Peers { ops, flags: &self.slot().ranks, set: &hosts.ranks }
                .prefix_scan(dest, len, kernel, inclusive);
        }
    }

    /// Sends the j-th block of `source` on member i to the i-th block of `dest` on member j.
    pub unsafe fn alltoall(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        shape: AlltoallShape,
    ) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let pull = |rank, theirs: *const u8| {
                shape.for_each_run(rank, self.rank, |to, from, len| {
                    ops.copy(dest.add(to), theirs.add(from), len)
                })
            };
            let Some(hosts) = &self.hosts else {
                let len = host.size() as usize * shape.count * shape.size;
                if shape.source == shape.size && host.can_exchange(len) {
                    return host.exchange(source, len, pull);
                }
                return host.read_each(|from| pull(from, host.at(from, source)));
            };
            let (size, near) = (self.members.size(), &hosts.host_map.hosts[hosts.index as usize]);
            let far = (self.rank..size).chain(0..self.rank).filter(|&rank| near.rank_of(rank).is_none());
            // A member on another host can run at most one all-to-all ahead, so two counters do.
            let round = hosts.alltoalls.next();
            let received = &self.slot().received[round as usize % 2];
            let part = |rank| {
                let (to, from) = shape.starts(self.rank, rank);
                (self.members.at(rank), dest.add(to), source.add(from))
            };
            ops.send_to_each(far.map(part), shape, received);
            host.together(|| host.staggered().for_each(|from| pull(near.at(from), host.at(from, source))));
            // Acquire: the blocks are read after their signals.
            ops.wait(|| received.load(Acquire) == round.div_ceil(2) * u64::from(size - host.size()));
        }
    }

    /// The combination of every member's `value`, which need not be symmetric.
    pub fn reduce_value<T: Pod>(&self, ops: &impl TeamOps, value: T, kernel: Kernel) -> T {
        // SAFETY: the staging area is symmetric, and a reduction writes to a member only once it has arrived.
        self.staged(value, |staging, len| unsafe { self.reduce(ops, staging, staging, len, kernel) })
    }

    /// Passes `value` through the slot's staging area, for `collective` to work on.
    fn staged<T: Pod>(&self, value: T, collective: impl FnOnce(*mut u8, usize)) -> T {
        const { assert!(size_of::<T>() <= STAGING_LEN && align_of::<T>() <= 16) };
        let staging = self.slot().staging.as_ptr();
        // SAFETY: the value fits, and peers use the space only during the collective.
        unsafe {
            staging.cast::<T>().write(value);
            collective(staging, size_of::<T>());
            staging.cast::<T>().read()
        }
    }
}
