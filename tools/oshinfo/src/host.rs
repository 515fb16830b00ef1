//! What is found on this host, and what a job will make of it.

use std::io::{self, Write};

use settings::Settings;
use shmem_runtime::setup::{PINNED_HEAP, network_config};

use crate::limits::{self, Limits};

/// Who does a job's atomics, in words.
pub fn atomics(by_processor: bool) -> &'static str {
    if by_processor {
        "atomics by the target's processor"
    } else {
        "atomics by the adapter, even between neighbours"
    }
}

/// The variables in this environment that the library, UCX or libfabric reads, as `NAME=value`.
pub fn variables() -> Vec<String> {
    let all = std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let is_read =
        |line: &String| ["SHMEM_", "SMA_", "UCX_", "FI_", "PSM"].iter().any(|start| line.starts_with(start));
    let mut read: Vec<_> = all.filter(is_read).collect();
    read.sort();
    read
}

fn section(out: &mut impl Write, title: &str, lines: impl IntoIterator<Item: ToString>) -> io::Result<()> {
    let lines: String = lines.into_iter().map(|line| format!("  {}\n", line.to_string())).collect();
    write!(out, "\n{title}\n{}", if lines.is_empty() { "  none\n" } else { &lines })
}

fn choice(config: spml_net::Config) -> Vec<String> {
    let network = match spml_net::open(config) {
        Ok(network) => network,
        Err(why) => return vec![format!("nothing: {why}")],
    };
    let heap = if network.pins_memory() { "the whole heap is pinned" } else { "the heap is not pinned" };
    let facts = [network.describe(), atomics(network.cpu_atomics()).into(), heap.into()];
    facts.into_iter().chain(network.warning().map(|warning| format!("warning: {warning}"))).collect()
}

/// Describes this host, for a job of `n_pes`. A setting that is not valid is an error, once all else is shown.
pub fn report(out: &mut impl Write, n_pes: u32) -> io::Result<()> {
    if let Some(prefix) = std::env::current_exe()?.ancestors().nth(2) {
        writeln!(out, "Installed in {}", prefix.display())?;
    }
    // Before libfabric is opened, which adds some.
    let variables = variables();
    let (settings, invalid) = match Settings::from_environment() {
        Ok(settings) => (settings, None),
        Err(why) => (Settings::read(&|_| None).map_err(io::Error::other)?, Some(why)),
    };
    let (config, adapters) = (network_config(&settings, (0, n_pes), 0), spml_net::adapters());

    section(out, "RDMA adapters", &adapters)?;
    let pinned = (!adapters.is_empty()).then(|| settings.heap_len.unwrap_or(PINNED_HEAP));
    let title = "Limits of this process (a batch job or ssh may give others)";
    section(out, title, limits::describe(Limits::here(), pinned))?;

    let pmix = modex::pmix_version().unwrap_or_else(|why| format!("not available: {why}"));
    let pmi1 = "PMI-1 (srun --mpi=pmi2, Hydra, Flux): built in".to_owned();
    section(out, "Launchers besides oshrun", [pmi1, format!("PMIx (srun --mpi=pmix, mpirun): {pmix}")])?;

    // After the limits, since one that is too low can make UCX end the process.
    section(out, "Between hosts, a job gets", choice(config.clone()))?;
    let libraries = spml_net::survey(&config).into_iter().map(|finding| finding.to_string());
    let shared_memory = "shared memory: between the PEs of one host".to_owned();
    section(out, "Transports", [shared_memory].into_iter().chain(libraries))?;

    section(out, "Settings", settings::help().lines())?;
    section(out, "Set in this environment", variables)?;
    invalid.map_or(Ok(()), |why| Err(io::Error::other(why)))
}
