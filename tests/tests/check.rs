//! `--check` finds each kind of mistake, and none in a correct program.

use shmem_tests::beds::Host;
use shmem_tests::{API_PROGRAMS, Job, api_program, compile};

/// Each mistake of `checked.c`, and the parts of its report.
const MISTAKES: &[(&str, &[&str])] = &[
    ("call", &["PE 1 called shmem_long_sum_reduce, but PE 0 called shmem_long_max_reduce"]),
    ("early finalize", &["PE 1 called shmem_finalize, but PE 0 called shmem_barrier_all"]),
    ("team", &["collectives differ in their team", "PE 1 called shmem_team_sync"]),
    ("active set", &["collectives differ in their team", "the team of 2 PEs", "the team of 3 PEs"]),
    ("count", &["shmem_long_sum_reduce: ", "the size in bytes is 24 on PE 1, but 16 on PE 0"]),
    ("root", &["shmem_long_broadcast: ", "the root is 1 on PE 1, but 0 on PE 0"]),
    ("address", &["the dest is byte 8 of the heap on PE 1, but byte 0 of the heap on PE 0"]),
    ("allocation", &["shmem_malloc: ", "the size is 200 on PE 1, but 100 on PE 0"]),
    ("free", &["shmem_free: ", "the address is byte 128 of the heap on PE 1, but byte 0"]),
    ("pSync", &["shmem_barrier: pSync was not initialized: pSync[0] holds 77"]),
    ("late pSync word", &["shmem_barrier: pSync was not initialized: pSync[63] holds -1"]),
    ("overrun", &["PE 1 on", "shmem_long_put: 32 bytes at", "on PE 0 run past the end", "byte 16 of its 40"]),
    ("padding", &["shmem_long_p: 8 bytes at", "byte 40 of its 40"]),
    ("strided overrun", &["shmem_long_iget: 56 bytes at", "byte 0 of its 40"]),
    ("freed", &["PE 1 on", "shmem_long_g: 8 bytes at", "on PE 0 are in no block: they were freed"]),
    ("atomic in freed", &["shmem_long_atomic_inc: 8 bytes at", "they were freed"]),
    ("misaligned", &["shmem_long_atomic_inc: the address", "on PE 0 is misaligned", "multiple of 8"]),
    ("lock", &["PE 1 on", "shmem_clear_lock: this PE does not hold the lock"]),
    ("relock", &["shmem_set_lock: this PE already holds the lock"]),
    ("context", &["PE 1 on", "shmem_ctx_long_p: the context has been destroyed"]),
    ("destroyed team", &["PE 1 on", "shmem_team_sync: the team has been destroyed"]),
    ("context of a destroyed team", &["shmem_ctx_quiet: the context has been destroyed"]),
];

fn reports_every_mistake(job: impl Fn(Job) -> Job) {
    let program = compile("tests/c/checked.c");
    let checked = |mistake| job(Job::new(&program).pes(3).options(["--check"])).args([mistake]).run();
    checked("none").succeeds_quietly();
    for (mistake, parts) in MISTAKES {
        let outcome = checked(mistake);
        let report = &outcome.stderr;
        assert!(parts.iter().all(|part| report.contains(part)), "{mistake}: {report}");
        assert!(report.contains("(called from main at checked.c:"), "{mistake}: {report}");
        assert_eq!((outcome.status.code(), report.lines().count()), (Some(1), 1), "{mistake}: {report}");
    }
}

#[test]
fn mistakes_are_reported_on_shared_memory() {
    reports_every_mistake(|job| job);
}

#[test]
fn mistakes_are_reported_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    reports_every_mistake(|job| host.over_ucx(job));
    host.assert_idle();
}

#[test]
fn correct_programs_get_no_report() {
    for name in API_PROGRAMS {
        assert_eq!(
            Job::new(api_program(name)).pes(3).options(["--check"]).run().succeeds().stdout,
            "ok\n",
            "{name}"
        );
    }
}
