//! Signals sent to oshrun.

use libc::{SIGCONT, SIGINT, SIGKILL, SIGTERM, SIGTSTP};

use crate::*;

fn wait_for_lines(running: &mut Running, line: &str, count: usize) {
    eventually(line, || running.wait_for(line).matches(line).count() == count);
}

fn check_signals_reach_every_pe(launch: impl Fn(Job) -> Job) {
    let all_save = |signal, text: String| {
        let mark = Mark::new();
        let mut running = mark.on(launch(script(3, &text))).spawn();
        wait_for_lines(&mut running, "ready", 3);
        running.signal(signal);
        assert_eq!(running.wait(TIME_LIMIT).succeeds_quietly().stdout.matches("saved").count(), 3);
        mark
    };
    for (signal, name) in [(libc::SIGALRM, "ALRM"), (libc::SIGXCPU, "XCPU"), (libc::SIGURG, "URG")] {
        let sleep = format!("(trap '' {name}; echo ready; exec sleep 1000 >&- 2>&-)");
        all_save(signal, format!("trap 'echo saved; exit 0' {name}; {sleep} & wait"));
    }
    for (signal, name) in [(SIGINT, "INT"), (SIGTERM, "TERM")] {
        let mark =
            all_save(signal, format!("trap 'echo saved; exit 0' {name}; echo ready; sleep 1000 & wait"));
        let mut running = mark.on(launch(scenario(3, &["hang"]))).spawn();
        running.wait_for("ready");
        running.signal(signal);
        running.wait(TIME_LIMIT).exits(128 + signal).says(&[]);
        mark.assert_gone();
    }

    let mark = Mark::new();
    let mut running = mark.on(launch(scenario(3, &["stubborn"]))).spawn();
    running.wait_for("ready");
    running.signal(SIGINT);
    wait_for_lines(&mut running, "interrupted", 3);
    running.signal(SIGINT);
    running.wait(TIME_LIMIT).exits(130);
    mark.assert_gone();
}

#[test]
fn ctrl_c_and_sigterm_reach_every_pe_and_a_second_kills() {
    check_signals_reach_every_pe(|job| job);
}

#[test]
fn signals_reach_other_hosts_alike() {
    let Some(cluster) = Cluster::new(2) else { return };
    check_signals_reach_every_pe(|job| cluster.launch(job).with("-H node1,node2:2"));
}

#[test]
fn nothing_outlives_a_killed_oshrun_whatever_the_wrapper() {
    // `timeout` moves the PE to a process group of its own.
    for text in [r#"exec "$0" hang"#, r#"sleep 1000 & "$0" hang; true"#, r#"exec timeout 1000 "$0" hang"#] {
        let mark = Mark::new();
        let mut running = mark.on(script(3, text).args([compile("tests/c/failures.c")])).spawn();
        running.wait_for("ready");
        assert!(mark.processes().len() >= 4);
        running.signal(SIGKILL);
        mark.assert_gone();
    }
}

#[test]
fn ctrl_z_stops_the_whole_job_until_it_is_continued() {
    let mark = Mark::new();
    let mut running = mark.on(scenario(3, &["hang"])).spawn();
    running.wait_for("ready");
    let is_stopped = |&pid: &i32| Process::new(pid).unwrap().stat().unwrap().state == 'T';
    running.signal(SIGTSTP);
    eventually("all four have stopped", || mark.processes().into_iter().filter(is_stopped).count() == 4);
    running.signal(SIGCONT);
    running.signal(libc::SIGUSR1);
    running.wait(TIME_LIMIT).prints("ready\nreleased\n");
}

#[test]
fn the_terminals_signals_miss_pes_that_are_being_started() {
    let mut running = script(200, "echo ready").spawn();
    let group = -(running.child.id() as i32);
    running.wait_for("ready");
    eventually("the job ends", || {
        kill(group, libc::SIGQUIT);
        kill(group, SIGTSTP);
        std::thread::sleep(std::time::Duration::from_millis(2));
        kill(group, SIGCONT);
        running.child.try_wait().unwrap().is_some()
    });
    assert_eq!(running.wait(TIME_LIMIT).succeeds().stdout.lines().count(), 200);
}

#[test]
fn a_stopped_oshrun_is_not_taken_for_a_cut_link() {
    let Some(cluster) = Cluster::new(1) else { return };
    let job = script(16, "echo ready; sleep 1; yes | head -c 200000").with("-H node1:16");
    let mut running = cluster.launch(job).env("SHMEM_LINK_TIMEOUT", "2").spawn();
    running.wait_for("ready");
    running.signal(libc::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_secs(7));
    running.signal(SIGCONT);
    assert_eq!(running.wait(TIME_LIMIT).succeeds_quietly().stdout.len(), 16 * 200_006);
}
