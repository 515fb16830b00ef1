//! Finds out which ranks share a host, and what a host's ranks have between them.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::num::NonZero;

use rustix::thread::{CpuSet, sched_getaffinity};

use super::{Store, variable};
use crate::protocol::network_namespace;
use crate::{Error, Identity, Mode, Result};

/// A number for each rank's host: the launcher's own, or else from an exchange of names.
pub fn hosts(store: &dyn Store) -> Result<Vec<u32>> {
    if let Some(hosts) = store.hosts() {
        return Ok(hosts);
    }
    // Machines are sometimes cloned with their names, but never with their boot identifiers.
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    store.put("host", format!("{} {boot}", host_name()).as_bytes())?;
    store.exchange(Mode::Full)?;
    let mut first_rank = HashMap::new();
    (0..store.place().1).map(|rank| Ok(*first_rank.entry(store.get("host", rank)?).or_insert(rank))).collect()
}

/// The host's first rank gathers its neighbours' namespaces and processors, and answers with their numbers, a fresh
/// key and its own `setup`, so that the launcher serves two requests a rank rather than one a pair.
pub fn identity(store: &dyn Store, hosts: &[u32], setup: &str) -> Result<Identity> {
    let (rank, size, job_name) = store.place();
    let neighbours: Vec<_> =
        (0..size).filter(|&other| hosts[other as usize] == hosts[rank as usize]).collect();
    let first = neighbours[0];

    store.put("cpus", &[&network_namespace().to_le_bytes()[..], &affinity()].concat())?;
    store.exchange_within(&neighbours)?;
    if rank == first {
        let (mut networks, mut cpus) = (BTreeSet::new(), BTreeSet::new());
        for &neighbour in &neighbours {
            if let Some((&network, mask)) = store.get("cpus", neighbour)?.split_first_chunk() {
                networks.extend(NonZero::new(u64::from_le_bytes(network)));
                cpus.extend(set_bits(mask));
            }
        }
        let host_key = format!("pmi-{}-{:016x}", std::process::id(), RandomState::new().hash_one(()));
        let summary = (host_key, setup, cpus.len().max(1) as u32, networks.len() > 1);
        store.put("summary", &borsh::to_vec(&summary).expect("numbers and strings can be written"))?;
    }
    store.exchange_within(&neighbours)?;

    let (host_key, setup, host_cpus, is_partitioned) = borsh::from_slice(&store.get("summary", first)?)
        .map_err(|_| Error(format!("rank {first}'s description of its host is garbled")))?;
    // Every rank works this out for itself.
    let half = |index: u8| u128::from(BuildHasherDefault::<DefaultHasher>::new().hash_one((index, job_name)));
    let (host_name, job_key, first_setup) = (host_name(), half(0) << 64 | half(1), (first, setup));
    Ok(Identity {
        rank,
        size,
        neighbours,
        host_name,
        host_key,
        job_key,
        first_setup,
        host_cpus,
        is_partitioned,
    })
}

/// Slurm's name for the node comes first, since several of its nodes can share a machine.
fn host_name() -> String {
    // mpirun and Hydra pass one node's Slurm variables on to all the others.
    let rank = variable("PMI_RANK").or_else(|| variable("PMIX_RANK"));
    variable("SLURMD_NODENAME").filter(|_| variable("SLURM_PROCID") == rank).unwrap_or_else(crate::host_name)
}

/// The processors that this process may run on, as a bit mask without trailing zeros.
fn affinity() -> Vec<u8> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    let mut mask = Vec::new();
    for cpu in (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)) {
        mask.resize(cpu / 8 + 1, 0);
        mask[cpu / 8] |= 1 << (cpu % 8);
    }
    mask
}

fn set_bits(mask: &[u8]) -> impl Iterator<Item = usize> {
    (0..mask.len() * 8).filter(|bit| mask[bit / 8] >> (bit % 8) & 1 == 1)
}
