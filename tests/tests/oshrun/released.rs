//! Programs that were linked statically with the first release.

use shmem_tests::{Job, compile};

use crate::ends;

fn released(scenario: &str) -> Job {
    Job::new(compile("tests/c/released.c")).pes(2).args([scenario])
}

#[test]
fn their_bytes_are_understood_and_answered_as_they_expect() {
    ends(released("finish"), 0, &[]);
    let outcome = ends(released("abort"), 5, &["no"]);
    assert_eq!(outcome.stdout, "flushed\n");
}

#[test]
fn their_status_slots_make_a_hang_report() {
    released("hang").options(["--timeout", "3"]).run().fails_with(
        "  PEs 0-1: shmem_long_wait_until, waiting for >= 7, holds 3 (variable flag, called from main at released.c:",
    );
}
