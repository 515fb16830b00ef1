//! The all-to-all.
//!
//! Between hosts, small blocks travel in *bundles*, each of which has all the blocks that one host sends another. Any
//! member can pack or unpack one, since it reaches its neighbours' arrays.

use super::hosts::{Across, Hosts, apart};
use super::{Team, arguments};
use crate::between::Peers;
use crate::plan::Exchange;
use crate::{Kind, TeamOps};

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
    pub async unsafe fn alltoall(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        shape: AlltoallShape,
    ) {
        let host = self.begin(ops, Kind::Alltoall, arguments(shape.len(), 0));
        let all = host.size() as usize * shape.len();
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let pull = |rank, theirs| {
                shape.copy(ops, shape.block_from(dest, rank), shape.block_for(theirs, self.rank))
            };
            if let Some(across) = self.across(&host) {
                apart(move || Alltoall { across, dest, source, shape }.run()).await;
            } else if shape.source == shape.size && host.can_exchange(all) {
                host.exchange(source, all, pull).await;
            } else {
                host.read_each(|from| pull(from, host.at(from, source))).await;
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
        let (host, Hosts { map, index, plans, .. }) = (&across.host, across.hosts);
        let plan = plans.alltoall(shape.len());
        let landing = across.turn_into(*dest, !matches!(plan, Exchange::Direct)).await;
        let everyone = (across.members.size(), across.rank);
        host.barrier().await;
        // SAFETY: the caller vouches for the arrays, which all neighbours leave alone between the two barriers.
        unsafe {
            match plan {
                Exchange::Bruck(radix) => {
                    across.in_lanes(1, async |leaders| self.relay(leaders, radix, landing).await).await
                }
                Exchange::Bundles => {
                    across.among(everyone, |rank| rank, async |all| self.bundle(all, landing).await).await
                }
                Exchange::Direct => {
                    across.among(everyone, |rank| rank, async |all| self.direct(all).await).await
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
        (self.across.hosts.plans.most as usize).pow(2) * self.shape.len()
    }

    /// Packs the bundle for the host at index `to`, in the order of receivers and then of senders. Gives its length.
    unsafe fn pack(&self, to: u32, bundle: *mut u8) -> usize {
        let (host, receivers) = (&self.across.host, self.across.hosts.map.ranks(to));
        let packing = AlltoallShape { dest: self.shape.size, ..self.shape };
        for sender in 0..host.size() {
            let source = host.at(sender, self.source);
            for (receiver, rank) in (0..).zip(receivers.iter()) {
                let place = packing.block_from(bundle, receiver * host.size() + sender);
                // SAFETY: the block is in the sender's source, and the caller has room for the bundle.
                unsafe { packing.copy(host.ops, place, packing.block_for(source, rank)) };
            }
        }
        (receivers.size() * host.size()) as usize * packing.len()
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
                self.pack(self.at_distance(distance).0, bundle.as_mut_ptr());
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
                    (scratch.add(turn as usize * len), self.pack(to, bundle.as_mut_ptr()));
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
    async unsafe fn direct(&self, all: &Peers<'_, F>) {
        let (host, Hosts { map, index, .. }, shape) = (&self.across.host, self.across.hosts, self.shape);
        for distance in 1..map.count() {
            let receivers = map.ranks(self.at_distance(distance).0).iter();
            for to in receivers.skip(host.index() as usize).step_by(host.size() as usize) {
                // SAFETY: the blocks are in the neighbours' sources and in `dest`, which the receiver has given up.
                unsafe {
                    for (sender, rank) in (0..).zip(map.ranks(*index).iter()) {
                        let block = shape.block_for(host.at(sender, self.source), to);
                        host.ops.put(shape.block_from(self.dest, rank), block, shape, (all.pe)(to));
                    }
                    all.send(to, &all.flags.results, self.dest, self.source, 0);
                }
            }
        }
        all.receive(&all.flags.results, map.count() - 1).await;
    }
}
