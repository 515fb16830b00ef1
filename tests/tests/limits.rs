//! Jobs under resource limits.

use shmem_tests::beds::*;
use shmem_tests::*;

const GIB: usize = 1 << 30;

/// Four PEs that each fill their heap with one block, with `prlimit`'s `option` on the PEs alone.
fn limited(option: &str, value: usize) -> Job {
    Job::new("prlimit").pes(4).args([format!("{option}={value}")]).args([compile("tests/c/heap_size.c")])
}

#[track_caller]
fn heap(job: Job) -> usize {
    job.run().succeeds().stdout.trim().parse().unwrap()
}

#[test]
fn the_default_heap_fits_each_limit_and_uses_a_fair_part_of_it() {
    needs!("prlimit");
    for (option, limit) in [("--as", 4 * GIB), ("--as", GIB), ("--fsize", GIB), ("--fsize", GIB / 4)] {
        let heaps = 4 * heap(limited(option, limit));
        assert!((limit / 8..limit).contains(&heaps), "{option}={limit} gave {heaps}");
    }
    let Some(host) = Host::with_ucx() else { return };
    assert!((GIB / 4..GIB).contains(&heap(host.over_ucx(limited("--fsize", GIB)))));
}

#[test]
fn a_size_that_was_set_is_given_or_refused() {
    needs!("prlimit");
    for (option, name) in [("--as", "ulimit -v"), ("--fsize", "ulimit -f")] {
        let job = |size| limited(option, GIB).env("SHMEM_SYMMETRIC_SIZE", size);
        assert_eq!(heap(job("100M")), 100 << 20);
        job("1G").run().fails_with(name).fails_with("set SHMEM_SYMMETRIC_SIZE lower");
    }
}

#[test]
fn running_out_of_descriptors_names_the_limit() {
    let Some(host) = Host::with_ucx().filter(|_| have_program("prlimit")) else { return };
    let (mut failures, local) = (0, (5..10).map(|count| limited("--nofile", count)));
    for job in local.chain([8, 12, 16].map(|count| host.over_ucx(limited("--nofile", count)))) {
        let outcome = job.run();
        if !outcome.status.success() {
            failures += 1;
            outcome.fails_with("ulimit -n");
        }
    }
    assert!(failures >= 3);
}
