//! A crash inside a call is reported with the call and its caller.

use shmem_tests::beds::*;
use shmem_tests::*;

/// Each crash of `crash.c`, its call, and its line.
const CRASHES: [(&str, &str, u32); 4] = [
    ("put", "shmem_long_put", 12),
    ("small get", "shmem_ctx_getmem", 13),
    ("strided get", "shmem_long_iget", 14),
    ("list of indices", "shmem_long_test_some", 15),
];

#[track_caller]
fn assert_named(outcome: Outcome, call: &str, caller: &str) {
    let lines: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("shmem: ")).collect();
    let is_right = |line: &&str| {
        line.contains(&format!(": {call}: cannot use the address 0x")) && line.ends_with(caller)
    };
    assert!(!lines.is_empty() && lines.iter().all(is_right), "{outcome}");
    outcome.exits(128 + libc::SIGSEGV);
}

#[test]
fn however_the_program_is_linked() {
    let through_plt = ["-DFERRITE_API=", "-Wl,-z,lazy"];
    let with_landing_pads = ["-DFERRITE_API=", "-Wl,-z,ibtplt"];
    for flags in [&["-O2"][..], &through_plt, &with_landing_pads, &["-static-libshmem"]] {
        let program = compile_with("tests/c/crash.c", flags);
        for (how, call, line) in CRASHES {
            let outcome = Job::new(&program).pes(3).args([how]).run();
            assert_eq!(outcome.stderr.lines().count(), 2, "{outcome}");
            assert_named(outcome, call, &format!("(called from culprit at crash.c:{line})"));
        }
    }
}

#[test]
fn without_debug_information_and_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    let job = host.over_ucx(Job::new(compile_with("tests/c/crash.c", &["-g0"])).pes(2));
    assert_named(job.args(["put"]).run(), "shmem_long_put", "(called from culprit)");
}

#[test]
fn other_crashes_and_handlers_are_left_alone() {
    let job = Job::new(compile("tests/c/crash.c")).pes(2);
    for (args, status) in [
        (&["outside the library"][..], 128 + libc::SIGSEGV),
        (&["sent"], 128 + libc::SIGSEGV),
        (&["abort"], 128 + libc::SIGABRT),
        (&["put", "with a handler"], libc::SIGSEGV + 1),
    ] {
        let outcome = job.clone().args(args).run();
        assert!(outcome.status.code() == Some(status) && !outcome.stderr.contains("shmem: "), "{outcome}");
    }
}
