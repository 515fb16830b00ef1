//! Collectives that do not match end the job with one line, with no option, before any PE goes on alone.

use shmem_tests::beds::*;
use shmem_tests::*;

/// Each case of `mismatched.c`, and the parts of its report.
const CASES: &[(&str, &[&str])] = &[
    ("free", &["PE 1 called shmem_free", "called shmem_barrier_all"]),
    ("finalize", &["PE 1 called shmem_finalize", "called shmem_long_sum_reduce"]),
    ("team", &["PE 1 called shmem_finalize instead", "called shmem_team_sync"]),
    ("size", &["PE 1 called shmem_long_sum_reduce", "with another size"]),
    ("operation", &["PE 1 called shmem_long_max_reduce", "called shmem_long_sum_reduce"]),
    ("root ahead", &["PE 1 called ", "broadcast", "called shmem_barrier_all"]),
    ("two roots", &["PE 1 called ", "broadcast", "with another size, root"]),
    ("late", &["PE 1 called ", "broadcast", "with another size, root"]),
    ("round size", &["PE 1 called shmem_char_sum_reduce", "with another size"]),
    ("active set", &["PE 1 called shmem_finalize instead", "PE 0 called shmem_barrier"]),
    ("first of a set", &["PE 1 called shmem_finalize instead", "PE 2 called shmem_barrier"]),
];

#[test]
fn every_case_is_reported() {
    on_both_routes(|route| {
        let job = route(Job::new(compile("tests/c/mismatched.c")).pes(3));
        let running = CASES.iter().map(|(case, _)| job.clone().args([case]).spawn()).collect::<Vec<_>>();
        for (running, (case, parts)) in running.into_iter().zip(CASES) {
            let outcome = running.wait(TIME_LIMIT).exits(1).fails_with("collectives differ");
            assert!(parts.iter().all(|part| outcome.stderr.contains(part)), "{case}: {outcome}");
            assert_eq!(outcome.stdout, "", "{case}");
        }
        assert_eq!(job.args(["none"]).run().succeeds().stdout.lines().count(), 3);
    });
}

#[test]
fn a_wait_in_an_active_sets_first_call_counts_towards_a_hang() {
    on_both_routes(|route| {
        let job =
            Job::new(compile("tests/c/mismatched.c")).pes(2).args(["stuck"]).env("SHMEM_HANG_TIME", "0.5");
        let mut running = route(job.in_shell(r#"exec "$@" 2>&1"#)).spawn();
        assert!(running.wait_for("PE 1: shmem_barrier (called from main").contains("may have hung"));
        running.signal(libc::SIGTERM);
        running.wait(TIME_LIMIT);
    });
}
