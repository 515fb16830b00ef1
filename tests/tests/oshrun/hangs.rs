//! Jobs that hang, and how the user finds out where.

use std::path::PathBuf;

use crate::*;

const WAITER: &str = "  PE 1: shmem_long_wait_until, waiting for == 1, holds 0";

/// Asks with Ctrl-\ until the job has settled into `expected`, and then lets it finish.
fn assert_settles(job: Job, expected: &str) {
    let mut running = job.args(["hang"]).spawn();
    running.wait_for("ready");
    let mut asked = 0;
    eventually(expected, || {
        running.signal(libc::SIGQUIT);
        asked += 1;
        eventually("oshrun answers", || running.wait_for("ready").matches("still running").count() == asked);
        running.wait_for("ready").ends_with(expected)
    });
    running.signal(libc::SIGUSR1);
    assert!(running.wait(TIME_LIMIT).succeeds().stdout.ends_with("released\n"));
}

/// A job whose standard error joins its output.
fn merged(program: PathBuf, pes: usize) -> Job {
    Job::new(program).pes(pes).in_shell(r#"exec "$@" 2>&1"#)
}

fn named_table(others: &str) -> String {
    format!(
        "  PEs {others}: shmem_barrier_all (called from main at failures.c:113)\n{WAITER} (variable flag, called from await_flag at failures.c:15)\n"
    )
}

#[test]
fn ctrl_backslash_groups_the_pes_and_leaves_the_job_running() {
    assert_settles(merged(compile("tests/c/failures.c"), 64), &named_table("0,2-63"));
}

#[test]
fn names_come_from_static_programs_too_and_are_left_out_of_stripped_ones() {
    let build = |flags: &[&str]| merged(compile_with("tests/c/failures.c", flags), 3);
    assert_settles(build(&["-static-libshmem", "-no-pie"]), &named_table("0,2"));
    assert_settles(build(&["-s"]), &format!("  PEs 0,2: shmem_barrier_all\n{WAITER}\n"));
}

#[test]
fn states_are_grouped_across_hosts() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(merged(compile("tests/c/failures.c"), 5));
    assert_settles(job.with("-H node1:3,node2:2 --map-by node"), &named_table("0,2-4"));
    cluster.assert_idle();
}

#[test]
fn a_timeout_ends_the_job_with_the_same_table() {
    let mark = Mark::new();
    let job = scenario(3, &["hang"]).with("--timeout 4");
    let outcome = mark.on(job).run().exits(124);
    assert_eq!(outcome.stderr, format!("oshrun: the job timed out after 4 s\n{}", named_table("0,2")));
    mark.assert_gone();
    script(2, "sleep 1000").with("--timeout 0.2").run().fails_with("PEs 0-1: running");
}

#[test]
fn a_stopped_pe_shows_as_stopped_even_under_a_wrapper() {
    let (stop, in_barrier) =
        (libc::SIGSTOP.to_string(), "  PE 1: stopped, last blocking call shmem_barrier_all\n");
    let wrapped = script(2, r#""$0" "$@"; exit"#).args([compile("tests/c/failures.c")]);
    let jobs = [
        (scenario(2, &["raise", &stop]), in_barrier),
        (wrapped.args(["raise", &stop]), in_barrier),
        (script(2, "sh -c 'kill -STOP $$'; exit"), "  PEs 0-1: stopped, has not called shmem_init\n"),
    ];
    for (running, line) in jobs.map(|(job, line)| (job.with("--timeout 4").spawn(), line)) {
        running.wait(TIME_LIMIT).fails_with(line);
    }
}

#[test]
fn a_job_in_which_every_pe_waits_is_reported_once_and_runs_on() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = merged(compile("tests/c/failures.c"), 3).env("SHMEM_HANG_TIME", "0.6").args(["hang"]);
    for job in [job.clone(), cluster.launch(job).with("-H node1:2,node2")] {
        let mut running = job.spawn();
        let table = named_table("0,2");
        running.wait_for(&format!("waiting for 0.6 s, so the job may have hung; it runs on\n{table}"));
        std::thread::sleep(std::time::Duration::from_secs(1));
        running.signal(libc::SIGUSR1);
        let outcome = running.wait(TIME_LIMIT).succeeds();
        assert!(outcome.stdout.ends_with("released\n"), "{outcome}");
        assert_eq!(outcome.stdout.matches("hung").count(), 1, "{outcome}");
    }
}

#[test]
fn a_job_that_mostly_waits_but_moves_is_not() {
    for name in ["slow", "take_turns"] {
        scenario(3, &[name]).env("SHMEM_HANG_TIME", "0.6").run().succeeds_quietly();
    }
}
