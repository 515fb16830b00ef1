//! Correct programs that meet the library in awkward states.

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
