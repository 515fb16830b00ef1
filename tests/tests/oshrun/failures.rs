//! PEs that fail, and what the user is told.

use libc::{SIGABRT, SIGKILL, SIGSEGV};
use procfs::process::VmFlags;

use crate::*;

#[test]
fn a_crash_is_reported_by_name_after_the_pes_last_words() {
    for (signal, name) in [(SIGSEGV, "SIGSEGV"), (SIGABRT, "SIGABRT"), (SIGKILL, "SIGKILL")] {
        let job = scenario(4, &["raise", &signal.to_string()]).in_shell(r#"ulimit -c 0 && exec "$@""#);
        let parts =
            ["oshrun: PE 1 on ", &format!("killed by {name}"), "last blocking call was shmem_barrier_all"];
        assert_eq!(ends(job, 128 + signal, &parts).stdout, "last words\n");
    }
}

#[test]
fn a_kill_while_the_kernel_counts_one_for_want_of_memory_says_so() {
    needs!("root");
    // A file stands in for the kernel's counters, in a mount namespace of the job's own.
    let folder = scratch();
    let counters = write(&folder, "vmstat", "oom_kill 4\n");
    let mount = r#"mount --bind "$0" /proc/vmstat && exec "$@""#;
    let wrapper = ["unshare", "--mount", "sh", "-c", mount, counters.to_str().unwrap()];
    let job = |text| script(1, text).under(wrapper).args([&counters]);
    assert!(ends(job("kill -9 $$"), 137, &["PE 0 on"]).stderr.ends_with("was killed by SIGKILL\n"));
    // oshrun reads the count as the PE starts.
    let counted = job(r#"sleep 0.5; echo oom_kill 5 >"$0"; kill -9 $$"#);
    ends(counted, 137, &["PE 0 on", "SIGKILL", "ran out of memory"]);
}

/// Many systems forbid core dumps or keep them elsewhere, so this asks the kernel what it would put in one.
#[test]
fn a_core_dump_holds_only_the_symmetric_memory_that_the_pe_uses() {
    let mark = Mark::new();
    let mut running = mark.on(scenario(8, &["hang"])).env("SHMEM_SYMMETRIC_SIZE", "1G").spawn();
    running.wait_for("ready");
    let pe = mark.processes().into_iter().find(|&pid| pid != running.child.id() as i32).unwrap();
    let mut bytes = [0, 0];
    for map in Process::new(pe).unwrap().smaps().unwrap() {
        if format!("{:?}", map.pathname).contains("memfd:shmem-") {
            bytes[usize::from(map.extension.vm_flags.contains(VmFlags::DD))] += map.address.1 - map.address.0;
        }
    }
    let [dumped, left_out] = bytes;
    assert!((1..64 << 20).contains(&dumped) && left_out > 7 << 30, "{bytes:?}");
}

#[test]
fn an_exit_before_the_others_are_done_is_a_failure_whatever_its_status() {
    ends(scenario(4, &["exit", "0"]), 1, &["PE 1 on", "status 0 without calling shmem_finalize"]);
    ends(scenario(4, &["exit", "5"]), 5, &["PE 1 on", "status 5 without calling shmem_finalize"]);
    ends(scenario(4, &["start_pes"]), 0, &[]);
}

#[test]
fn a_crash_under_a_wrapper_is_seen_even_if_the_wrapper_hides_it() {
    for text in [r#"("$0" raise 9; true) 2>/dev/null"#, r#"("$0" raise 9; sleep 1000) 2>/dev/null"#] {
        let job = script(3, text).args([compile("tests/c/failures.c")]);
        ends(job, 1, &["PE 1 on", "without calling shmem_finalize"]);
    }
}

#[test]
fn a_failure_after_finalize_lets_the_others_finish() {
    let outcome = ends(scenario(3, &["fail_late", "7"]), 7, &["PE 1 on", "status 7 after shmem_finalize"]);
    assert_eq!(outcome.stdout, "finished\nfinished\n");
}

#[test]
fn a_failure_in_a_program_without_shmem_ends_the_others_and_their_children() {
    let stubborn = "trap '' TERM; [ $OSHRUN_PE = 2 ] && exit 3; sleep 1000 & wait";
    ends(script(3, stubborn), 3, &["PE 2 on", "exited with status 3"]);
    let stray =
        r#"[ $OSHRUN_PE = 0 ] || exec timeout 1000 sh -c "trap '' TERM; sleep 1000"; sleep 0.3; exit 3"#;
    ends(script(2, stray), 3, &["PE 0 on"]);
    ends(script(2, "sleep 1000 &"), 0, &[]);
}

#[test]
fn a_pe_that_leaves_the_others_waiting_is_named() {
    let job = script(3, r#"[ $OSHRUN_PE = 1 ] || exec "$0" hello"#).args([compile("tests/c/failures.c")]);
    ends(job, 1, &["PE 1 on", "exited without calling shmem_init", "for ever in shmem_init"]);
    ends(scenario(3, &["init_again"]), 1, &["PE 1 on", "finalized and exited", "for ever in shmem_init"]);
    // `--check` finds this mistake sooner, and in words of its own.
    scenario(3, &["finalize_early"]).run().fails_with("PE 1").says(&["finalize"]);
}

fn check_global_exit(launch: impl Fn(Job) -> Job, status: i32) {
    let folder = scratch();
    let log = folder.path().join("log");
    let job = scenario(4, &["global_exit", &status.to_string(), log.to_str().unwrap()]);
    let outcome = ends(launch(job), status, &[]);
    assert_eq!(
        sorted(&outcome.stdout),
        ["unfinished 0", "unfinished 1goodbye", "unfinished 2", "unfinished 3"]
    );
    assert_eq!(sorted(&read(&folder, "log")), ["log 0", "log 1", "log 2", "log 3"]);
}

#[test]
fn global_exit_sets_the_status_and_flushes_every_pe() {
    check_global_exit(|job| job, 0);
    check_global_exit(|job| job, 42);
}

#[test]
fn the_flush_neither_upsets_malloc_nor_repeats_a_line() {
    for _ in 0..5 {
        let outcome = ends(scenario(9, &["busy_exit"]), 0, &[]);
        assert_eq!(outcome.stdout.matches("allocates").count(), 5);
        for pe in ["3 ", "5 ", "7 "] {
            let rounds = outcome.stdout.lines().filter_map(|line| line.strip_prefix(pe));
            assert!(rounds.zip(0..).all(|(text, round): (_, u32)| text == round.to_string()), "PE {pe}");
        }
    }
}

#[test]
fn failures_on_another_host_read_the_same() {
    let Some(cluster) = Cluster::new(2) else { return };
    let launch = |job| cluster.launch(job).with("-H node1,node2:3");
    check_global_exit(launch, 42);
    ends(
        launch(scenario(4, &["raise", "9"])),
        137,
        &["PE 1 on node2 was killed by SIGKILL", "shmem_barrier_all"],
    );
    ends(launch(scenario(4, &["exit", "0"])), 1, &["PE 1 on node2", "without calling shmem_finalize"]);
    ends(launch(scenario(4, &["fail_late", "7"])), 7, &["PE 1 on node2", "after shmem_finalize"]);
    let absent = script(4, r#"[ $OSHRUN_PE = 0 ] || exec "$0" hello"#).args([compile("tests/c/failures.c")]);
    ends(launch(absent), 1, &["PE 0 on node1 exited without calling shmem_init", "on node2"]);
    cluster.assert_idle();
}
