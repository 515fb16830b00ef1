//! Jobs that end in awkward ways, and lose nothing.

use std::fs;
use std::process::Stdio;

use tempfile::TempDir;

use crate::*;

fn case(name: &str, pes: usize, folder: &TempDir) -> Job {
    Job::new(compile("tests/c/endings.c")).pes(pes).args([name.as_ref(), folder.path()])
}

/// `job` as it is, and over each transport.
fn on_every_route(job: Job, check: impl Fn(Job)) {
    check(job.clone());
    let Some(host) = Host::alone().filter(|_| have_transports()) else { return };
    for transport in [UCX, OFI] {
        check(job.clone().under(host.enter()).with("--no-shm").with(transport));
    }
}

#[test]
fn a_global_exit_waits_for_a_slow_reader() {
    let folder = scratch();
    let job = case("global exit with much to say", 4, &folder).in_shell(r#""$@" | { sleep 6; wc -l; }"#);
    ends(job, 0, &[]).prints("60000\n");
}

#[test]
fn a_global_exit_flushes_pes_that_block_signals_even_under_a_wrapper_that_would_pass_them_on() {
    let folder = scratch();
    let job = Job::new("timeout").pes(4).args(["1000"]).args([compile("tests/c/endings.c")]);
    ends(job.args(["global exit with signals blocked"]).args([folder.path()]), 0, &[]);
    assert_eq!(sorted(&read(&folder, "log")), ["0", "1", "2", "3"]);
}

#[test]
fn a_global_exit_flushes_cpp_streams() {
    let outcome = ends(Job::new(compile("tests/c/endings.cc")).pes(3), 0, &[]);
    assert_eq!(sorted(&outcome.stdout), ["file 1", "out 0", "out 1", "out 2"]);
}

#[test]
fn pes_that_wait_at_a_global_exit_run_their_handlers_and_destructors() {
    let expected = ["destructor 0", "destructor 1", "destructor 2", "handler 0", "handler 1", "handler 2"];
    on_every_route(case("global exit with handlers", 4, &scratch()), |job| {
        assert_eq!(sorted(&ends(job, 0, &[]).stdout), expected);
    });
}

#[test]
fn output_that_cannot_be_written_fails_even_a_job_that_was_ending_well() {
    let folder = scratch();
    let job = case("global exit with much to say", 4, &folder);
    ends(job.clone().in_shell(r#""$@" >/dev/full"#), 1, &["cannot write the job's output: No space left"]);
    let file = folder.path().join("1/rank.3/stdout");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/dev/full", &file).unwrap();
    ends(job.options(["--output-filename".as_ref(), folder.path()]), 1, &["rank.3/stdout: No space left"]);
}

#[test]
fn a_timeout_waits_neither_for_a_stuck_reader_nor_for_a_stopped_agent() {
    let mut oshrun = Job::new("yes").pes(2).with("--timeout 1").command();
    let mut oshrun = oshrun.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("oshrun returns", || oshrun.try_wait().unwrap().is_some());
    assert_eq!(oshrun.wait().unwrap().code(), Some(124));

    let Some(cluster) = Cluster::new(1) else { return };
    let job = cluster.launch(script(1, "kill -STOP $PPID; sleep 1000")).with("-H node1 --timeout 2");
    let outcome = job.spawn().wait(TIME_LIMIT).fails_with("PE 0: no answer from node1");
    // The waits for a silent agent would come to 15 s.
    assert!(outcome.status.code() == Some(124) && outcome.elapsed.as_secs() < 12, "{outcome}");
    cluster.assert_idle();
}

#[test]
fn correct_programs_succeed_however_they_end() {
    let folder = scratch();
    for name in [
        "a reduction in an early handler",
        "one works on after the others have left",
        "only one finalizes",
        "exit beside a thread",
        "exit from a handler outside the library",
        "cancelled threads",
        "a child tidies up",
    ] {
        on_every_route(case(name, 2, &folder), passes);
    }
    passes(case("the main thread ends first", 2, &folder));
}

#[test]
fn no_ending_overtakes_a_failure_that_has_yet_to_be_reported() {
    let folder = scratch();
    for next in ["finalize", "a global exit", "a return"] {
        ends(case(&format!("a failure, and then {next}"), 1, &folder), 1, &["there is no PE 99"]);
    }
}

#[test]
fn a_pe_that_exits_while_others_wait_for_it_is_reported() {
    let folder = scratch();
    let parts = ["PE 1 on", "status 0 without calling shmem_finalize, leaving PE 2 to wait for ever"];
    on_every_route(case("the others wait and poll", 3, &folder), |job| _ = ends(job, 1, &parts));
}

#[test]
fn an_exit_from_a_handler_that_interrupted_the_library_ends_the_job() {
    on_every_route(case("exit from a handler inside the library", 2, &scratch()), |job| {
        ends(job, 1, &["without calling shmem_finalize", "signal handler"]);
    });
}

#[test]
fn a_fork_leaves_the_parent_whole_however_the_program_is_linked() {
    let folder = scratch();
    for flags in [&[][..], &["-static-libshmem"], &["-static"]] {
        let job = Job::new(compile_with("tests/c/endings.c", flags)).pes(2);
        for name in ["a fork on a stack in the statics", "a child starts a thread and sets its user"] {
            passes(job.clone().args([name.as_ref(), folder.path()]));
        }
    }
}
