//! Bad arguments and bad settings, which are always caught; and what the library says when asked.

use shmem_tests::beds::*;
use shmem_tests::*;

/// Each mistake of `misuse.c`, the call that makes it, and part of the explanation.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("put before init", "shmem_long_p", "before shmem_init"),
    ("malloc before init", "shmem_malloc", "before shmem_init"),
    ("barrier before init", "shmem_barrier_all", "before shmem_init"),
    ("put after finalize", "shmem_long_p", "after shmem_finalize"),
    ("PE too large", "shmem_long_p", "there is no PE 3 (the job has 3 PEs)"),
    ("PE negative", "shmem_long_atomic_fetch_add", "there is no PE -1"),
    ("PE of a long double", "shmem_longdouble_g", "there is no PE 3"),
    ("PE on a context", "shmem_ctx_long_get", "team has 3 PEs"),
    ("put to the stack", "shmem_long_put", "is not symmetric"),
    ("get from null", "shmem_long_g", "NULL is not symmetric"),
    ("atomic on malloc", "shmem_long_atomic_inc", "is not symmetric"),
    ("signal on the stack", "shmem_long_put_signal", "is not symmetric"),
    ("reduce on the stack", "shmem_long_sum_reduce", "is not symmetric"),
    ("lock on the stack", "shmem_set_lock", "is not symmetric"),
    ("variable of a library", "shmem_getmem", "belongs to the shared library /"),
    ("put below the heap", "shmem_long_p", "is not symmetric"),
    ("get below the heap", "shmem_getmem", "is not symmetric"),
    ("atomic below the heap", "shmem_long_atomic_inc", "is not symmetric"),
    ("put to a constant", "shmem_putmem", "it is a constant"),
    ("wait below the heap", "shmem_long_test", "is not symmetric"),
    ("reduce below the heap", "shmem_long_sum_reduce", "is not symmetric"),
    ("past the heap", "shmem_getmem", "past the end"),
    ("count overflows", "shmem_long_put", "past the end"),
    ("stride overflows", "shmem_long_iput", "past the end"),
    ("free of a static", "shmem_free", "not in the symmetric heap"),
    ("free inside a block", "shmem_free", "not the start of a block"),
    ("realloc of a static", "shmem_realloc", "not in the symmetric heap"),
    ("double free", "shmem_free", "already freed"),
    ("bad comparison", "shmem_long_wait_until", "comparison 99"),
    ("bad signal operation", "shmem_long_put_signal", "signal operation 99"),
    ("bad root", "shmem_long_broadcast", "no PE 3 to be the root"),
    ("bad active set", "shmem_barrier", "does not fit"),
    ("negative nreduce", "shmem_long_sum_to_all", "nreduce is negative"),
    ("invalid context", "shmem_ctx_long_p", "SHMEM_CTX_INVALID"),
    ("invalid team", "shmem_long_fcollect", "SHMEM_TEAM_INVALID"),
    ("null result", "shmem_ctx_create", "NULL"),
];

/// Asserts that standard error is one line from the library, about `call`, that says `explanation`.
#[track_caller]
fn assert_one_line(outcome: Outcome, call: &str, explanation: &str) {
    assert!(outcome.says(&[&format!(": {call}: "), explanation]).stderr.starts_with("shmem: PE "));
}

#[test]
fn a_mistake_on_every_pe_ends_the_job_with_one_line() {
    let job = Job::new(compile("tests/c/misuse.c")).pes(3);
    job.clone().args(["none"]).run().succeeds_quietly();
    for (mistake, call, explanation) in MISTAKES {
        assert_one_line(job.clone().args([mistake]).run().exits(1), call, explanation);
    }
}

fn heap_job() -> Job {
    Job::new(compile("tests/c/heap_size.c")).pes(2)
}

/// Checks that `job` can allocate `bytes` at once and hardly more, and is then told once to raise `variable`.
#[track_caller]
fn assert_heap(job: Job, bytes: usize, variable: &str) {
    let outcome = job.args([bytes.to_string()]).run().succeeds();
    let size: usize = outcome.stdout.trim().parse().unwrap();
    assert!((bytes..bytes + 4096).contains(&size), "{outcome}");
    assert_one_line(outcome, "shmem_malloc", &format!("raise {variable}"));
}

#[test]
fn all_of_the_heap_is_the_programs() {
    let sizes = [
        ("2470M", 2470 << 20),
        ("1.5G", 3 << 29),
        ("64mb", 64 << 20),
        (".5m", 1 << 19),
        ("3.1M", 3_250_586),
        ("20kk", 20_480),
        ("100", 100),
    ];
    for (size, bytes) in sizes {
        assert_heap(heap_job().env("SHMEM_SYMMETRIC_SIZE", size), bytes, "SHMEM_SYMMETRIC_SIZE");
    }
}

#[test]
fn the_first_size_variable_that_is_set_counts() {
    let mut job = heap_job();
    for (variable, megabytes) in
        [("SMA_SYMMETRIC_SIZE", 3), ("SHMEM_SYMMETRIC_HEAP_SIZE", 1), ("SHMEM_SYMMETRIC_SIZE", 2)]
    {
        job = job.env(variable, format!("{megabytes}m"));
        assert_heap(job.clone(), megabytes << 20, variable);
    }
}

#[test]
fn with_no_size_set_the_heap_is_large() {
    let outcome = heap_job().run().succeeds();
    assert!(outcome.stdout.trim().parse::<usize>().unwrap() > 256 << 20, "{outcome}");
}

#[test]
fn a_bad_or_impossible_size_is_one_error() {
    for size in ["lots", "-1", "5x", "nan", "1e30", "100000T"] {
        let outcome = heap_job().env("SHMEM_SYMMETRIC_HEAP_SIZE", size).run().exits(1);
        assert_one_line(outcome, "shmem_init", "SHMEM_SYMMETRIC_HEAP_SIZE");
    }
}

#[test]
fn version_info_and_debug_are_on_with_any_value() {
    let hello = Job::new(compile("examples/hello_oshmem.c")).pes(3);
    for prefix in ["SHMEM", "SMA"] {
        let with = |name: &str| hello.clone().env(format!("{prefix}_{name}"), "0").run().succeeds();
        assert_eq!(with("VERSION").stdout.matches("(OpenSHMEM 1.6)").count(), 1);
        assert_eq!(with("INFO").stdout.matches("SMA_SYMMETRIC_SIZE").count(), 1);
        assert_eq!(with("DEBUG").stderr.matches("blobs=0 endpoints=0").count(), 3);
    }
}

#[test]
fn oshinfo_describes_the_installation() {
    assert!(run(command(bin("oshinfo")).arg("--version")).succeeds().stdout.ends_with("(OpenSHMEM 1.6)\n"));
    run(command(bin("oshinfo")).arg("--bogus")).fails_with("usage: oshinfo");
    // It tries the transports, which must not find a real network.
    let Some(host) = Host::with_ucx() else { return };
    let outcome = run(host.command(bin("oshinfo")).env("SHMEM_MODEX", "direct")).succeeds();
    outcome.shows(&["  ucx: ", "  ofi: ", "  SHMEM_SPML\n", "  SHMEM_MODEX=direct\n"]);
}

#[test]
fn a_misspelt_setting_is_named_once() {
    let hello = Job::new(compile("examples/hello_oshmem.c")).pes(3).env("SHMEM_BARRIER_ALGORITHM", "tree");
    let outcome = hello.env("SHMEM_SYMETRIC_SIZE", "1G").run().succeeds();
    assert_one_line(
        outcome,
        "warning",
        "SHMEM_SYMETRIC_SIZE is not a setting; did you mean SHMEM_SYMMETRIC_SIZE?",
    );
}

#[test]
fn output_that_cannot_be_written_does_not_stop_init() {
    for variable in ["SHMEM_VERSION", "SHMEM_INFO"] {
        let mut shell = command("sh");
        shell.args(["-c", "$0 >/dev/full"]).arg(compile("examples/hello_oshmem.c"));
        run(shell.env(variable, "1")).succeeds_quietly();
    }
}

#[test]
fn a_profile_that_is_lost_fails_the_job_but_keeps_its_output() {
    for program in ["tests/c/api/locks.c", "tests/c/api/legacy.c"] {
        let folder = scratch();
        std::fs::create_dir(folder.path().join("profile.json")).unwrap();
        let job = Job::new(compile(program)).pes(2).env("SHMEM_PROFILE", folder.path());
        assert_eq!(job.run().exits(1).fails_with("cannot write a profile").stdout, "ok\n");
    }
}

#[test]
fn a_folder_that_a_tool_cannot_make_ends_the_job_at_init() {
    for tool in ["profile", "trace"] {
        let job = heap_job().env(format!("SHMEM_{}", tool.to_uppercase()), "/dev/null/folder");
        job.run().fails_with(&format!("shmem_init: cannot write a {tool} to /dev/null/folder"));
    }
}

#[test]
fn a_bad_alignment_gives_null_and_one_line() {
    let outcome = Job::new(compile("tests/c/refusals.c")).pes(3).run().succeeds();
    assert_one_line(outcome, "shmem_align", "the alignment 3 is not a power of two");
}

#[test]
fn init_thread_returns_its_failure_and_nobody_is_left_waiting() {
    let (program, reason) = (compile("tests/c/refusals.c"), "shmem_init_thread: SHMEM_SYMMETRIC_SIZE=lots");
    let all = |then| Job::new(&program).pes(2).env("SHMEM_SYMMETRIC_SIZE", "lots").args([then]).run();
    all("0").fails_with(reason).exits(1);
    all("5").fails_with(reason).exits(5);
    assert_eq!(all("retry").succeeds().stdout, "ok\n");
    all("carry on").fails_with("shmem_barrier_all: called before shmem_init, or after it failed");
    for pe in 0..2 {
        let script = format!("[ $OSHRUN_PE = {pe} ] && export SHMEM_SYMMETRIC_SIZE=lots; exec $0 0");
        Job::sh(&script).pes(2).args([&program]).time_limit(20).run().fails_with(reason);
    }
}

#[test]
fn settings_that_must_agree_but_differ_are_an_error() {
    let Some(host) = Host::with_ucx() else { return };
    let (hello, folder) = (compile("examples/hello_oshmem.c"), scratch());
    let profile = format!("SHMEM_PROFILE={}", folder.path().display());
    for setting in ["SHMEM_CHECK=1", "SHMEM_SHM=0", "SHMEM_SYMMETRIC_SIZE=64M", &profile] {
        let complaint = format!("{} must be the same", setting.split('=').next().unwrap());
        for (pe, delay) in [0, 2].into_iter().flat_map(|pe| [(pe, "0"), (pe, "0.$((OSHRUN_PE / 2))")]) {
            let script = format!("[ $OSHRUN_PE = {pe} ] && export {setting}; sleep {delay}; exec $0");
            Job::sh(&script)
                .pes(3)
                .args([&hello])
                .under(host.enter())
                .time_limit(20)
                .run()
                .fails_with(&complaint);
        }
    }
    let script = "SHMEM_SHM=$OSHRUN_PE exec unshare --pid --fork --kill-child $0";
    let job = Job::sh(script).pes(2).args([&hello]).under(host.enter());
    job.time_limit(20).run().fails_with("SHMEM_SHM must be the same");
    let job = Job::sh("SHMEM_CHECK=$OSHRUN_PE exec $0").pes(2).args([&hello]);
    host.over_ucx(job).time_limit(20).run().fails_with("SHMEM_CHECK must be the same");
    // Programs that follow each other in one job may differ.
    let job = Job::sh("$0 && SHMEM_SHM=0 $0 && $0").pes(3).args([&hello]);
    job.under(host.enter()).run().succeeds_quietly();
}
