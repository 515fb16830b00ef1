//! Harmless mistakes end a strict job, and give one warning with `SHMEM_STRICT=0`.

use shmem_tests::beds::*;
use shmem_tests::*;

/// Each mistake of `lenient.c`, and part of what is said about it.
const MISTAKES: &[(&str, &str)] = &[
    ("free inside a block", "is not the start of a block"),
    ("double free", "it was already freed"),
    ("free of a static", "is not in the symmetric heap"),
    ("outside the active set", "shmem_barrier: this PE is not in the active set"),
    ("outside the team", "shmem_long_sum_reduce: the team is SHMEM_TEAM_INVALID"),
    ("clear a free lock", "shmem_clear_lock: this PE does not hold the lock"),
    ("clear another's lock", "shmem_clear_lock: this PE does not hold the lock"),
    ("destroy the world", "a predefined team cannot be destroyed"),
    ("destroy the default context", "SHMEM_CTX_DEFAULT cannot be destroyed"),
    ("destroy a context after its team", "the context has been destroyed"),
    ("destroy a team twice", "the team has been destroyed"),
    ("free after finalize", "shmem_free: called after shmem_finalize"),
];

fn job(mistake: &str) -> Job {
    Job::new(compile("tests/c/lenient.c")).pes(3).args([mistake])
}

#[test]
fn a_strict_job_ends_and_names_the_way_out() {
    for (mistake, words) in MISTAKES {
        job(mistake).run().fails_with(words).fails_with("SHMEM_STRICT=0");
    }
}

#[test]
fn a_lenient_job_warns_once_and_goes_on() {
    job("none").env("SHMEM_STRICT", "0").run().succeeds_quietly();
    for (mistake, words) in MISTAKES {
        for check in ["0", "1"] {
            let outcome = job(mistake).env("SHMEM_STRICT", "0").env("SHMEM_CHECK", check).run().succeeds();
            assert_eq!(outcome.says(&[": warning: ", words]).stdout, "ok\n", "{mistake}");
        }
    }
}

#[test]
fn a_lenient_job_goes_on_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    for mistake in ["free inside a block", "outside the active set", "clear another's lock"] {
        assert_eq!(host.over_ucx(job(mistake)).env("SHMEM_STRICT", "0").run().succeeds().stdout, "ok\n");
    }
}

#[test]
fn a_harmful_mistake_still_ends_a_lenient_job() {
    for mistake in ["realloc of a static", "put to the stack", "put after finalize", "bad active set"] {
        let job = Job::new(compile("tests/c/misuse.c")).pes(3).env("SHMEM_STRICT", "0");
        let outcome = job.args([mistake]).run().fails_with("shmem: PE ");
        assert!(!outcome.stderr.contains("SHMEM_STRICT"), "{outcome}");
    }
}
