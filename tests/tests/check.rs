//! `--check` finds each kind of mistake, and none in a correct program.

use shmem_tests::beds::*;
use shmem_tests::*;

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

#[test]
fn every_mistake_is_reported() {
    on_both_routes(|route| {
        let job = route(Job::new(compile("tests/c/checked.c")).pes(3).with("--check"));
        job.clone().args(["none"]).run().succeeds_quietly();
        for (mistake, parts) in MISTAKES {
            job.clone().args([mistake]).run().exits(1).says(parts).says(&["(called from main at checked.c:"]);
        }
    });
}

#[test]
fn correct_programs_get_no_report() {
    API_PROGRAMS.iter().for_each(|name| Job::new(api_program(name)).pes(3).with("--check").passes());
}
