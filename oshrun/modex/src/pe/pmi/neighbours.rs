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
    (0..store.size()).map(|rank| Ok(*first_rank.entry(store.get("host", rank)?).or_insert(rank))).collect()
}

/// The host's first rank gathers its neighbours' namespaces and processors, and answers with their numbers, a fresh
/// key and its own `setup`, so that the launcher serves two requests a rank rather than one a pair.
pub fn identity(store: &dyn Store, hosts: &[u32], setup: &str) -> Result<Identity> {
    let (rank, size) = (store.rank(), store.size());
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
        let random = RandomState::new().hash_one(());
        store.put(
            "summary",
            format!(
                "{} {} pmi-{}-{random:016x} {setup}",
                networks.len(),
                cpus.len().max(1),
                std::process::id()
            )
            .as_bytes(),
        )?;
    }
    store.exchange_within(&neighbours)?;

    let answer = String::from_utf8_lossy(&store.get("summary", first)?).into_owned();
    let garbled = || Error(format!("rank {first} described its host as {answer:?}"));
    let [networks, cpus, key, setup] = answer.splitn(4, ' ').collect::<Vec<_>>()[..] else {
        return Err(garbled());
    };
    Ok(Identity {
        rank,
        size,
        neighbours,
        host_name: host_name(),
        host_key: key.into(),
        job_key: job_key(store),
        first_setup: (first, setup.into()),
        host_cpus: cpus.parse().map_err(|_| garbled())?,
        is_partitioned: networks.parse::<u32>().map_err(|_| garbled())? > 1,
    })
}

/// A hash of the launcher's name for the job, which every rank works out for itself.
fn job_key(store: &dyn Store) -> u128 {
    let half = |index: u8| {
        u128::from(BuildHasherDefault::<DefaultHasher>::new().hash_one((index, store.job_name())))
    };
    half(0) << 64 | half(1)
}

/// Slurm's name for the node comes first, since several of its nodes can share a machine.
pub fn host_name() -> String {
    // mpirun and Hydra pass one node's Slurm variables on to all the others.
    let slurm = variable("SLURMD_NODENAME").filter(|_| variable("SLURM_PROCID") == launcher_rank());
    slurm.unwrap_or_else(|| rustix::system::uname().nodename().to_string_lossy().into_owned())
}

fn launcher_rank() -> Option<String> {
    variable("PMI_RANK").or_else(|| variable("PMIX_RANK"))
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
