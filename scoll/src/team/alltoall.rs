//! The all-to-all.
//!
//! Between hosts, small blocks travel in *bundles*, each of which has all the blocks that one host sends another. Any
//! member can pack or unpack one, since it reaches its neighbours' arrays.

use std::iter::once;

use either::Either::{Left, Right};

use super::hosts::{Across, Hosts};
use super::{Team, apart, arguments};
use crate::between::Peers;
use crate::plan::Exchange;
use crate::{Kind, TeamOps};

/// The most that a member packs before it waits for its buffer to be sent.
const PACKED: usize = 1 << 20;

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
    /// One element of `len` bytes.
    pub fn bytes(len: usize) -> Self {
        Self { size: len, count: 1, dest: len, source: len }
    }

    /// Whether the elements lie side by side at both ends.
    #[inline]
    pub fn is_contiguous(self) -> bool {
        self.dest == self.size && self.source == self.size
    }

    /// The bytes in a block.
    #[inline]
    fn len(self) -> usize {
        self.count * self.size
    }

    /// Where `dest` has the block from the member at `rank`.
    #[inline]
    fn block_from(self, dest: *mut u8, rank: u32) -> *mut u8 {
        dest.wrapping_add(rank as usize * self.count * self.dest)
    }

    /// Where `source` has the block for the member at `rank`.
    #[inline]
    fn block_for(self, source: *const u8, rank: u32) -> *const u8 {
        source.wrapping_add(rank as usize * self.count * self.source)
    }

    /// Copies one block, which must be valid at both ends.
    #[inline]
    unsafe fn copy(self, ops: &impl TeamOps, dest: *mut u8, source: *const u8) {
        // SAFETY: the elements are those of the caller's blocks.
        unsafe {
            if self.is_contiguous() {
                return ops.copy(dest, source, self.len());
            }
            (0..self.count)
                .for_each(|i| ops.copy(dest.add(i * self.dest), source.add(i * self.source), self.size));
        }
    }
}

impl Team {
    /// Sends the j-th block of `source` on member i to the i-th block of `dest` on member j.
    ///
    /// # Safety
    /// See [`Team`].
    #[inline]
    pub unsafe fn alltoall<'a>(
        &'a self,
        ops: &'a impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        shape: AlltoallShape,
    ) -> impl Future<Output = ()> {
        // SAFETY: the caller vouches for the arrays.
        unsafe { self.alltoall_as(Kind::Alltoall, ops, (dest, source), shape) }
    }

    #[inline(always)]
    pub(super) unsafe fn alltoall_as<'a>(
        &'a self,
        kind: Kind,
        ops: &'a impl TeamOps,
        (dest, source): (*mut u8, *const u8),
        shape: AlltoallShape,
    ) -> impl Future<Output = ()> {
        let host = self.begin(ops, kind, arguments(shape.len(), 0));
        let all = host.size() as usize * shape.len();
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let pull = move |rank, theirs| {
                shape.copy(ops, shape.block_from(dest, rank), shape.block_for(theirs, self.rank))
            };
            if let Some(across) = self.across(host) {
                Right(apart(move || Alltoall { across, dest, source, shape }.run()))
            } else if shape.source == shape.size && host.can_exchange(all) {
                Left(host.exchange((source, all), (0, host.size()), pull))
            } else {
                Right(apart(move || host.read_each(move |from| pull(from, host.at(from, source)))))
            }
        }
    }
}

/// An all-to-all on several hosts. Its methods need every member of this host to be in the call.
struct Alltoall<'a, F> {
    across: Across<'a, F>,
    dest: *mut u8,
    source: *const u8,
    shape: AlltoallShape,
}

impl<F: TeamOps> Alltoall<'_, F> {
    async unsafe fn run(self) {
        let Self { across, dest, source, shape } = &self;
        let (host, Hosts { map, index, .. }) = (&across.host, across.hosts);
        let plan = across.space.plans.alltoall(shape.len());
        let landing = across.turn_into(*dest, matches!(plan, Exchange::Bruck(_) | Exchange::Bundles)).await;
        host.barrier().await;
        // SAFETY: the caller vouches for the arrays, which all neighbours leave alone between the two barriers.
        unsafe {
            match plan {
                Exchange::Bruck(radix) => {
                    across.in_lanes(1, async |leaders| self.relay(leaders, radix, landing).await).await
                }
                Exchange::Bundles => across.among_all(async |all| self.bundle(all, landing).await).await,
                Exchange::Direct { packs } => {
                    across.among_all(async |all| self.direct(all, packs).await).await
                }
            }
            for from in host.staggered() {
                let theirs = shape.block_for(host.at(from, *source), across.rank);
                shape.copy(host.ops, shape.block_from(*dest, map.ranks(*index).at(from)), theirs);
            }
        }
        host.barrier().await;
    }

    /// The hosts that are so far above this one, and so far below.
    fn at_distance(&self, distance: u32) -> (u32, u32) {
        let (index, count) = (self.across.hosts.index, self.across.hosts.map.count());
        ((index + distance) % count, (index + count - distance) % count)
    }

    /// The bytes of a bundle between the largest hosts.
    fn bundle_len(&self) -> usize {
        (self.across.space.plans.most as usize).pow(2) * self.shape.len()
    }

    /// Packs this host's blocks for the members at these ranks, in the order of receivers and then of senders. Gives their length.
    unsafe fn pack(&self, receivers: impl Iterator<Item = u32>, packed: *mut u8) -> usize {
        let (host, packing, mut count) =
            (&self.across.host, AlltoallShape { dest: self.shape.size, ..self.shape }, 0);
        for receiver in receivers {
            for sender in 0..host.size() {
                let block = packing.block_for(host.at(sender, self.source), receiver);
                // SAFETY: the block is in the sender's source, and the caller has room for all.
                unsafe { packing.copy(host.ops, packing.block_from(packed, count), block) };
                count += 1;
            }
        }
        count as usize * packing.len()
    }

    /// Hands out the bundle that has come from the host at index `from`.
    unsafe fn unpack(&self, from: u32, bundle: *const u8) {
        let (host, senders) = (&self.across.host, self.across.hosts.map.ranks(from));
        let unpacking = AlltoallShape { source: self.shape.size, ..self.shape };
        for receiver in host.staggered() {
            let dest = host.at(receiver, self.dest);
            for (sender, rank) in (0..).zip(senders.iter()) {
                let place = unpacking.block_for(bundle, receiver * senders.size() + sender);
                // SAFETY: the block is in the caller's bundle, and in the receiver's `dest`.
                unsafe { unpacking.copy(host.ops, unpacking.block_from(dest, rank), place) };
            }
        }
    }

    /// Has the `leaders` relay the bundles through their `scratch` space.
    async unsafe fn relay(&self, leaders: &Peers<'_, F>, radix: u32, scratch: *mut u8) {
        let len = self.bundle_len();
        let mut bundles = vec![0; leaders.size as usize * len];
        // SAFETY: each bundle has room, and the plan has room for all in each round.
        unsafe {
            for (distance, bundle) in (0..).zip(bundles.chunks_mut(len)).skip(1) {
                self.pack(
                    self.across.hosts.map.ranks(self.at_distance(distance).0).iter(),
                    bundle.as_mut_ptr(),
                );
            }
            leaders.alltoall(radix, &mut bundles, len, scratch).await;
            for (distance, bundle) in (0..).zip(bundles.chunks(len)).skip(1) {
                self.unpack(self.at_distance(distance).1, bundle.as_ptr());
            }
        }
    }

    /// Sends each bundle straight to its host. A host's members take turns over the distances, to send and to receive.
    async unsafe fn bundle(&self, all: &Peers<'_, F>, scratch: *mut u8) {
        let (host, map, len) = (&self.across.host, &self.across.hosts.map, self.bundle_len());
        let distances = (host.index() + 1..map.count()).step_by(host.size() as usize);
        let mut bundles = vec![0; distances.len() * len];
        // SAFETY: each bundle has room, here and in its receiver's scratch space, and is kept until it has been sent.
        unsafe {
            for (distance, bundle) in distances.clone().zip(bundles.chunks_mut(len)) {
                let to = self.at_distance(distance).0;
                let (turn, place) =
                    ((distance - 1) / map.ranks(to).size(), (distance - 1) % map.ranks(to).size());
                let (landing, packed) =
                    (scratch.add(turn as usize * len), self.pack(map.ranks(to).iter(), bundle.as_mut_ptr()));
                all.send(map.ranks(to).at(place), &all.flags.results, landing, bundle.as_ptr(), packed);
            }
            all.receive(&all.flags.results, distances.len() as u32).await;
            for (turn, distance) in distances.enumerate() {
                self.unpack(self.at_distance(distance).1, scratch.add(turn * len));
            }
        }
        host.ops.finish_sending();
    }

    /// Puts each block in its place. A member sends all its host's blocks for the members at its own place on the other
    /// hosts, and so needs one endpoint for each host.
    /// If it `packs`, those for one member go in one put where they lie side by side in `dest`.
    async unsafe fn direct(&self, all: &Peers<'_, F>, packs: bool) {
        let (host, Hosts { map, index, .. }, shape) = (&self.across.host, self.across.hosts, self.shape);
        let (senders, len, flag) =
            (map.ranks(*index), host.size() as usize * shape.len(), &all.flags.results);
        let packs = packs && host.size() > 1 && map.is_in_order && shape.dest == shape.size;
        let (mut buffer, mut used) = (Vec::<u8>::with_capacity(if packs { PACKED.max(len) } else { 0 }), 0);
        let hosts = (1..map.count()).map(|distance| map.ranks(self.at_distance(distance).0));
        for to in
            hosts.flat_map(|ranks| ranks.iter().skip(host.index() as usize).step_by(host.size() as usize))
        {
            // SAFETY: the blocks are in the neighbours' sources and in `dest`, which the receiver has given up. The buffer
            // is written again, or freed, only when it has been sent.
            unsafe {
                if packs {
                    if used + len > buffer.capacity() {
                        host.ops.finish_sending();
                        used = 0;
                    }
                    let packed = buffer.as_mut_ptr().add(used);
                    used += self.pack(once(to), packed);
                    all.send(to, flag, shape.block_from(self.dest, senders.at(0)), packed, len);
                } else {
                    for (sender, rank) in (0..).zip(senders.iter()) {
                        let block = shape.block_for(host.at(sender, self.source), to);
                        host.ops.put(shape.block_from(self.dest, rank), block, shape, (all.pe)(to));
                    }
                    all.send(to, flag, self.dest, self.source, 0);
                }
            }
        }
        host.ops.finish_sending();
        all.receive(flag, map.count() - 1).await;
    }
}
