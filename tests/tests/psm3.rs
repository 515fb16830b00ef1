//! The network's test programs over Intel's psm3 provider, which `cargo xtask psm3` fetches before it runs these.

use std::path::Path;

use shmem_tests::beds::Host;
use shmem_tests::{API_PROGRAMS, Job, api_program, bin, compile, target};

fn job(host: &Host, program: impl AsRef<Path>, pes: usize) -> Job {
    let libfabric = target().join("psm3");
    Job::new(program.as_ref())
        .pes(pes)
        .options(["--no-shm", "--spml", "ofi"])
        .env("LD_LIBRARY_PATH", &libfabric)
        .env("FI_PROVIDER_PATH", libfabric.join("prov"))
        .env("SHMEM_OFI_PROVIDER", "psm3")
        .env("PSM3_DEVICES", "self,shm")
        .under(host.enter())
}

fn network_job(host: &Host, name: &str, pes: usize) -> Job {
    job(host, compile(format!("tests/c/network/{name}.c")), pes)
}

#[track_caller]
fn passes(job: Job) {
    assert_eq!(job.run().succeeds_quietly().stdout, "ok\n");
}

#[test]
#[ignore = "run by cargo xtask psm3"]
fn the_whole_interface_works() {
    let Some(host) = Host::alone() else { return };
    API_PROGRAMS.iter().for_each(|name| passes(job(&host, api_program(name), 3)));
    host.assert_idle();
}

#[test]
#[ignore = "run by cargo xtask psm3"]
fn the_network_programs_pass() {
    let Some(host) = Host::alone() else { return };
    for (name, pes) in
        [("ring", 8), ("ordering", 2), ("load", 2), ("polling", 2), ("manners", 2), ("scatter", 4)]
    {
        passes(network_job(&host, name, pes));
    }
    passes(network_job(&host, "flood", 2).args(["200000"]));
    passes(network_job(&host, "ring", 3).args(["late"]));
    passes(network_job(&host, "model", 3).args(["1"]));
    // With the provider's own reads, writes and atomics, as on an adapter that has them.
    passes(network_job(&host, "load", 2).env("SHMEM_OFI_FORCE", "hardware"));
    passes(network_job(&host, "model", 3).args(["2"]).env("SHMEM_OFI_FORCE", "hardware"));
}

#[test]
#[ignore = "run by cargo xtask psm3"]
fn a_pe_that_leaves_is_the_only_news() {
    let Some(host) = Host::alone() else { return };
    let outcome = network_job(&host, "leave", 3).run();
    assert!(outcome.status.code() == Some(7) && outcome.stderr.is_empty(), "{outcome}");
    let outcome = network_job(&host, "leave", 3).args(["kill"]).run().fails_with("PE 1 on alone was killed");
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
}

#[test]
#[ignore = "run by cargo xtask psm3"]
fn the_self_test_passes_with_the_processors_atomics() {
    let Some(host) = Host::alone() else { return };
    let outcome = job(&host, bin("oshinfo"), 2).args(["--self-test"]).run().succeeds_quietly();
    println!("\n{}", outcome.stdout);
    assert!(outcome.stdout.contains("over psm3") && outcome.stdout.contains("by the target's processor"));
}
