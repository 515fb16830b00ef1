//! The model of the network, and every choice that is made from it.
//!
//! A plan depends only on the model, on how the team lies on its hosts, on its scratch space and on the size of the
//! call. So all members make the same plan without talking, and a floating-point sum is added up in the same order in
//! every run. Times are counted in the bytes that a link carries meanwhile.

use std::collections::BTreeMap;
use std::iter::successors;
use std::sync::{Mutex, PoisonError};

use crate::between::{fan_in, fan_out};
use crate::slot::{OUTBOX_LEN, ROUNDS};
use crate::{HostMap, Kernel};

/// The most peers in one round, which bounds a PE's connections.
const MAX_RADIX: u32 = 1024;

/// Copying and combining are taken to be this many times as fast as the network.
const MEMORY_SPEED: usize = 8;

/// A network in the terms of LogGP. A message takes its sender's link for the gap and its own length, and then arrives
/// after the latency. Both are given as the bytes that the link could carry in that time.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// The latency, times the bandwidth.
    pub latency: usize,
    /// The gap between messages, times the bandwidth.
    pub gap: usize,
}

impl Model {
    /// A latency of 1 µs, a gap of 125 ns and 8 GB/s. Only the ratios count, so this is also a model of TCP at 32 µs,
    /// 4 µs and 2 Gb/s.
    pub const CLUSTER: Self = Self { latency: 8000, gap: 1000 };

    /// The network as it looks to each of so many `senders` who share a link.
    fn shared_by(self, senders: u32) -> Self {
        Self { latency: self.latency / senders as usize, ..self }
    }

    /// The time for a round in which each peer sends so many `messages` of `len` bytes.
    fn round(self, messages: u32, len: usize) -> usize {
        self.latency + messages as usize * (self.gap + len)
    }

    /// The time for a butterfly of `size` peers, whose messages have `len` bytes for a part of so many peers.
    fn butterfly(self, radices: Radices, mut size: u32, len: impl Fn(usize) -> usize) -> usize {
        let round = |radix: u32| {
            // The members of a small part also send to the extra members of the larger ones.
            let extras = (size % radix).div_ceil((size / radix).max(1));
            size = size.div_ceil(radix);
            // The next round waits until the last message has been copied to its place.
            let len = len(size as usize);
            self.round(radix - 1 + extras, len) + len / MEMORY_SPEED
        };
        radices.iter().map(round).sum()
    }

    /// The fastest such butterfly, and its time.
    fn best_butterfly(self, size: u32, len: impl Fn(usize) -> usize) -> (Radices, usize) {
        fastest(Radices::candidates(size).map(|radices| (radices, self.butterfly(radices, size, &len))))
    }
}

fn fastest<T>(candidates: impl Iterator<Item = (T, usize)>) -> (T, usize) {
    candidates.min_by_key(|&(_, time)| time).expect("some plan fits any team")
}

/// The shape of a butterfly: the peers are cut into so many parts, each of those into so many, and so on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Radices([u16; ROUNDS]);

impl Radices {
    /// For each number of rounds, the most even way to cut `size` peers up.
    fn candidates(size: u32) -> impl Iterator<Item = Self> {
        (1..=size.next_power_of_two().ilog2().clamp(1, ROUNDS as u32)).filter_map(move |rounds| {
            let (mut radices, mut size) = (Self::default(), size);
            for (radix, left) in radices.0.iter_mut().zip((1..=rounds).rev()) {
                if size > 1 {
                    let root = (2..=MAX_RADIX).find(|radix| radix.saturating_pow(left) >= size)?;
                    (*radix, size) = (root as u16, size.div_ceil(root));
                }
            }
            Some(radices)
        })
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().map(u32::from).take_while(|&radix| radix > 0)
    }
}

/// The way of a broadcast between hosts.
#[derive(Clone, Copy, Debug)]
pub enum Spread {
    Butterfly(Radices),
    /// In so many `pieces`, which take turns among so many `trees`.
    Trees {
        trees: u32,
        pieces: u32,
    },
}

/// The way of a reduction or a scan between hosts.
#[derive(Clone, Copy, Debug)]
pub struct Combining {
    pub lanes: u32,
    /// The most that a lane takes in one pass through the scratch space.
    pub chunk: usize,
    /// Peers cut the array into slices within each of so many groups, and the groups meet in a butterfly.
    pub groups: u32,
    pub radices: Radices,
}

impl Combining {
    /// The most that all lanes take in one pass.
    pub fn pass_len(&self) -> usize {
        self.lanes as usize * self.chunk
    }
}

/// The way of an all-to-all between hosts.
#[derive(Clone, Copy, Debug)]
pub enum Exchange {
    /// Leaders relay the hosts' bundles, in rounds of this radix.
    Bruck(u32),
    /// Each host sends each other one bundle.
    Bundles,
    /// Each block goes straight to its place, and is worth a copy to share a put with others if it `packs`.
    Direct { packs: bool },
}

/// Plans that have been made, by the power of two that their size rounds up to.
struct Memo<T>(Mutex<BTreeMap<usize, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Copy> Memo<T> {
    fn get(&self, len: usize, make: impl FnOnce(usize) -> T) -> T {
        let mut plans = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *plans.entry(len.next_power_of_two()).or_insert_with_key(|&len| make(len))
    }
}

/// Makes the plans of one team.
pub struct Planner {
    model: Model,
    hosts: u32,
    members: u32,
    /// The members on the smallest host, and on the largest.
    fewest: u32,
    pub most: u32,
    /// The scratch space that a member has in one turn.
    pub scratch: usize,
    pub barrier: Radices,
    barrier_time: usize,
    spreads: Memo<(u32, Spread)>,
    gatherings: Memo<(u32, Radices)>,
    combinings: Memo<Combining>,
    interleaved_scans: Memo<Option<Combining>>,
    scatterings: Memo<Option<(u32, usize)>>,
    exchanges: Memo<Exchange>,
}

impl Planner {
    pub fn new(model: Model, map: &HostMap, scratch: usize) -> Self {
        let sizes = (0..map.count()).map(|host| map.ranks(host).size());
        let (barrier, time) = model.best_butterfly(map.count(), |_| 0);
        Self {
            model,
            hosts: map.count(),
            members: sizes.clone().sum(),
            fewest: sizes.clone().min().unwrap_or(1),
            most: sizes.max().unwrap_or(1),
            scratch,
            barrier,
            barrier_time: time,
            spreads: Memo::default(),
            gatherings: Memo::default(),
            combinings: Memo::default(),
            interleaved_scans: Memo::default(),
            scatterings: Memo::default(),
            exchanges: Memo::default(),
        }
    }

    /// Whether `len` bytes that all members want should land in the scratch space. If not, they wait for a barrier and go to
    /// their place, which saves time only where no neighbour has to copy them anyway.
    pub fn is_eager(&self, len: usize) -> bool {
        len <= self.scratch && (self.most > 1 || len / MEMORY_SPEED <= self.barrier_time)
    }

    /// As many lanes for `len` bytes as leave each the worth of so many `gaps`.
    fn lanes(&self, len: usize, gaps: usize) -> u32 {
        (len / (gaps * self.model.gap)).clamp(1, self.fewest as usize) as u32
    }

    /// The lanes and the way for a broadcast of `len` bytes.
    pub fn broadcast(&self, len: usize) -> (u32, Spread) {
        self.spreads.get(len, |len| {
            let lanes = self.lanes(len, 256);
            let (model, len, others) = (self.model.shared_by(lanes), len / lanes as usize, self.hosts - 1);
            let fan_in = fan_in(others).min(others);
            let upward = model.round(fan_in, 0)
                + model.round((others - fan_in).min(fan_in), 0) * usize::from(others > fan_in);
            let with_trees = |trees: u32| {
                let fan_out = fan_out(others, trees);
                let reached = successors(Some(1), |reached| Some(reached * fan_out + 1));
                let depth = reached.take_while(|&reached| reached < others).count();
                let counts = successors(Some(trees), |pieces| pieces.checked_mul(2));
                // A piece that is passed on must be short enough to travel with its signal on RDMA.
                let fewest = if depth > 0 { len.div_ceil(32 * model.gap) } else { 0 };
                counts
                    .take_while(move |&pieces| pieces as usize <= len)
                    .filter(move |&pieces| pieces as usize >= fewest)
                    .map(move |pieces| {
                        let piece = len.div_ceil(pieces as usize);
                        // The busiest is the root, or a peer that has more children than there are trees.
                        let busiest = model.round((pieces / trees).saturating_mul(trees.max(fan_out)), piece);
                        let last_piece = busiest.max(upward + model.round(1, piece));
                        (Spread::Trees { trees, pieces }, last_piece + depth * model.round(fan_out, piece))
                    })
            };
            let (radices, time) = model.best_butterfly(self.hosts, |_| len);
            let all = (1..=others.min(32)).flat_map(with_trees);
            (lanes, fastest(all.chain([(Spread::Butterfly(radices), time)])).0)
        })
    }

    /// The lanes and the butterfly for gathering `len` bytes in all.
    pub fn gather(&self, len: usize) -> (u32, Radices) {
        self.gatherings.get(len, |len| {
            let lanes = self.lanes(len / self.members as usize, 64);
            let each = len / (lanes * self.hosts) as usize;
            (lanes, self.model.shared_by(lanes).best_butterfly(self.hosts, |hosts| hosts * each).0)
        })
    }

    /// How many bytes of a member's part travel with its length in a collect: what one more gap a host pays for.
    pub fn short_part(&self) -> usize {
        (self.model.gap / self.members as usize).max(size_of::<usize>())
    }

    /// The plan for a reduction of `len` bytes, or a scan whose hosts hold consecutive ranks.
    pub fn combine(&self, len: usize) -> Combining {
        self.combinings.get(len, |len| {
            // Lanes share the arithmetic, and each brings its own scratch space.
            let for_space = (2 * len).div_ceil(self.scratch).min(self.fewest as usize) as u32;
            let lanes = if len / 2 < OUTBOX_LEN { 1 } else { self.lanes(len, 64).max(for_space) };
            let (plan, _) = self.combining(self.model.shared_by(lanes), self.hosts, len / lanes as usize);
            Combining { lanes, ..plan }
        })
    }

    /// For a scan whose ranks hop between hosts: a plan in which every member is a peer, unless it is faster for every
    /// host to gather all the sources.
    pub fn interleaved_scan(&self, len: usize) -> Option<Combining> {
        self.interleaved_scans.get(len, |len| {
            let (plan, time) = self.combining(self.model.shared_by(self.most), self.members, len);
            let gathered = len.saturating_mul(self.members as usize);
            (gathered > self.scratch || time * (self.most as usize) < self.barrier_time + gathered)
                .then_some(plan)
        })
    }

    /// The fastest way for `size` peers to combine `len` bytes in one lane, and its time.
    fn combining(&self, model: Model, size: u32, len: usize) -> (Combining, usize) {
        let with_groups = |groups: u32| {
            let (slices, largest) = ((size / groups) as usize, size.div_ceil(groups));
            Radices::candidates(groups).filter_map(move |radices| {
                // The array, a box for each peer of a group, and one for each part in each round.
                let boxes = slices + largest as usize + radices.iter().sum::<u32>() as usize;
                let chunk = Some(self.scratch / boxes / Kernel::MAX_SIZE * Kernel::MAX_SIZE * slices)
                    .filter(|&chunk| chunk > 0)?;
                let slice = len.min(chunk).div_ceil(slices);
                let within = if largest > 1 { 2 * model.round(largest - 1, slice) } else { 0 };
                let parts = largest - 1 + radices.iter().map(|radix| radix - 1).sum::<u32>();
                let arithmetic = parts as usize * slice / MEMORY_SPEED;
                let pass = within + model.butterfly(radices, groups, |_| slice) + arithmetic;
                Some((Combining { lanes: 1, chunk, groups, radices }, pass * len.div_ceil(chunk)))
            })
        };
        let mut groups = Vec::from_iter((1..=size.min(MAX_RADIX)).map(|slices| size / slices));
        groups.dedup();
        fastest(groups.into_iter().flat_map(with_groups))
    }

    /// For a reduce-scatter that gives each member `len` bytes: the lanes, and the most of those bytes that a lane takes in
    /// one pass. There are none if it is faster to reduce the whole array everywhere.
    pub fn reduce_scatter(&self, len: usize) -> Option<(u32, usize)> {
        self.scatterings.get(len, |len| {
            let bundle = len.saturating_mul(self.most as usize);
            let chunk =
                self.scratch / (self.hosts * self.most) as usize / Kernel::MAX_SIZE * Kernel::MAX_SIZE;
            let for_space = len.div_ceil(chunk.max(1)).min(self.fewest as usize) as u32;
            let (_, whole) = self.combining(self.model, self.hosts, len * self.members as usize);
            (chunk > 0 && self.model.round(self.hosts - 1, bundle) < whole)
                .then_some((self.lanes(bundle, 16).max(for_space), chunk))
        })
    }

    /// The way for an all-to-all in which each pair of members trades `len` bytes.
    pub fn alltoall(&self, len: usize) -> Exchange {
        self.exchanges.get(len, |len| {
            let (model, others, most) = (self.model, self.hosts - 1, self.most as usize);
            let bundle = len.saturating_mul(most * most);
            let fits = |bundles: u32| bundle.saturating_mul(bundles as usize) <= self.scratch;
            // Unbundled, each member would get a message from every host, after a barrier.
            let copying = bundle.saturating_mul(others as usize) / MEMORY_SPEED;
            let is_worth_copies = len * most < 8 * model.gap || copying <= self.barrier_time;
            if !fits(others.div_ceil(self.fewest)) || !is_worth_copies {
                return Exchange::Direct { packs: len < 16 * model.gap };
            }
            let brucks = Radices::candidates(self.hosts).filter_map(|radices| {
                let (radix, rounds) = (radices.iter().next()?, radices.iter().count() as u32);
                let time =
                    rounds as usize * model.round(radix - 1, bundle * self.hosts.div_ceil(radix) as usize);
                (rounds > 1 && fits(rounds * self.hosts)).then_some((Exchange::Bruck(radix), time))
            });
            // A near tie goes to the way with far fewer messages and endpoints, whose other costs the model lacks.
            let direct = model.round(others, bundle);
            fastest(brucks.chain([(Exchange::Bundles, direct + direct / 16)])).0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Members;

    #[test]
    fn a_huge_broadcast_is_never_cut_into_crumbs() {
        for (hosts, len) in
            [6, 128, 157].into_iter().flat_map(|hosts| (28..40).map(move |log| (hosts, 1 << log)))
        {
            let plans = Planner::new(Model::CLUSTER, &HostMap::new(&Members::all(hosts), |pe| pe), 1 << 20);
            let (_, plan) = plans.broadcast(len);
            assert!(
                matches!(plan, Spread::Trees { pieces, .. } if len / pieces as usize > 4096),
                "{len}: {plan:?}"
            );
        }
    }
}
