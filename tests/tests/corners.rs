//! Correct programs that meet the library in awkward states.

use shmem_tests::beds::Host;
use shmem_tests::{Job, compile};

#[test]
fn each_ends_with_its_output_and_its_status() {
    let program = compile("tests/c/corners.c");
    for (case, status) in [
        ("start_pes, all fail", 7),
        ("start_pes, one fails", 7),
        ("start_pes, one fails at a barrier", 7),
        ("reduction at global exit", 7),
        ("reader at finalize", 0),
        ("reader at global exit", 7),
        ("reader at an error", 1),
        ("handlers at global exit", 7),
        ("handlers in a child", 0),
        ("collect from null", 0),
        ("pSync filled late", 0),
        ("alternating masks", 0),
        ("threads after a plain init", 0),
    ] {
        for check in ["0", "1"] {
            let outcome = Job::new(&program).pes(2).env("SHMEM_CHECK", check).args([case]).run();
            assert_eq!(
                (outcome.status.code(), outcome.stdout.as_str()),
                (Some(status), "ok\n"),
                "{case}: {}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn the_heap_takes_only_the_memory_that_is_in_use() {
    let job = Job::new(compile("tests/c/pages.c")).pes(2).env("SHMEM_SYMMETRIC_SIZE", "1G");
    assert_eq!(job.run().succeeds().stdout, "ok\n");
    let Some(host) = Host::with_ucx() else { return };
    assert_eq!(host.over_ucx(job).run().succeeds().stdout, "ok\n");
}
