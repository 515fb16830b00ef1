//! Correct programs that meet the library in awkward states.

use shmem_tests::beds::*;
use shmem_tests::*;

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
            assert_eq!(outcome.exits(status).stdout, "ok\n", "{case}");
        }
    }
}

#[test]
fn the_heap_takes_only_the_memory_that_is_in_use() {
    let job = Job::new(compile("tests/c/pages.c")).pes(2).env("SHMEM_SYMMETRIC_SIZE", "1G");
    on_both_routes(|route| assert_eq!(route(job.clone()).run().succeeds().stdout, "ok\n"));
}
