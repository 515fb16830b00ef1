//! Collectives that do not match end the job with one line, with no option, before any PE goes on alone.

use std::time::Duration;

use shmem_tests::beds::Host;
use shmem_tests::{Job, compile};

/// Each case of `mismatched.c`, and the parts of its report.
const CASES: &[(&str, &[&str])] = &[
    ("free", &["PE 1 called shmem_free", "called shmem_barrier_all"]),
    ("finalize", &["PE 1 called shmem_finalize", "called shmem_long_sum_reduce"]),
    ("team", &["PE 1 called shmem_finalize instead", "called shmem_team_sync"]),
    ("size", &["PE 1 called shmem_long_sum_reduce", "with another size"]),
    ("operation", &["PE 1 called shmem_long_max_reduce", "called shmem_long_sum_reduce"]),
    ("root ahead", &["PE 1 called ", "broadcast", "called shmem_barrier_all"]),
];

fn reports_every_case(job: Job) {
    let running = CASES.iter().map(|(case, _)| job.clone().args([case]).spawn()).collect::<Vec<_>>();
    for (running, (case, parts)) in running.into_iter().zip(CASES) {
        let outcome = running.wait(Duration::from_secs(60)).fails_with("collectives differ");
        assert!(parts.iter().all(|part| outcome.stderr.contains(part)), "{case}: {outcome}");
        assert_eq!((outcome.status.code(), outcome.stdout.as_str()), (Some(1), ""), "{case}: {outcome}");
    }
    assert_eq!(job.args(["none"]).run().succeeds().stdout.lines().count(), 3);
}

#[test]
fn on_shared_memory() {
    reports_every_case(Job::new(compile("tests/c/mismatched.c")).pes(3));
}

#[test]
fn over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    reports_every_case(host.over_ucx(Job::new(compile("tests/c/mismatched.c")).pes(3)));
}
