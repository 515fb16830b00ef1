//! Kills a random PE, agent or oshrun at a random moment. `FERRITE_SOAK_ROUNDS=300` makes it a long soak.
//!
//! The program repeats init and finalize for ever, so most moments fall inside one of them.

use std::time::Duration;

use crate::*;

/// The short-lived leader of the PEs' process group looks like oshrun, but has no exit signal.
fn is_ordinary(pid: i32) -> bool {
    Process::new(pid).and_then(|it| it.stat()).is_ok_and(|stat| stat.exit_signal == Some(libc::SIGCHLD))
}

/// Runs the rounds with delays of up to `longest` microseconds. `victims` lists a running job's processes.
fn soak(
    launch: impl Fn(Job) -> Job,
    longest: u64,
    victims: impl Fn(&Mark) -> Vec<i32>,
    check_idle: impl Fn(),
) {
    let rounds = std::env::var("FERRITE_SOAK_ROUNDS").map_or(15, |rounds| rounds.parse().expect("a count"));
    let mut state = 1u64;
    let mut random = |below: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % below
    };
    for round in 0..rounds {
        let mark = Mark::new();
        let running = mark.on(launch(scenario(4, &["churn"]))).spawn();
        // Halving at random gives the first instants their share.
        std::thread::sleep(Duration::from_micros(random(longest) >> random(6)));
        let oshrun = running.child.id() as i32;
        let mut candidates = victims(&mark);
        candidates.retain(|&pid| is_ordinary(pid));
        candidates.push(oshrun);
        let victim = candidates[random(candidates.len() as u64) as usize];
        kill(victim, libc::SIGKILL);

        let outcome = running.wait(TIME_LIMIT);
        assert!(!outcome.status.success(), "round {round}: {outcome}");
        // UCX 1.13 may add an assertion of its own when a peer dies while connecting.
        let reports =
            outcome.stderr.lines().filter(|line| line.starts_with("oshrun:") || line.starts_with("shmem:"));
        // A death between two inits does not end the job by itself, so a second line says what does.
        let expected = 1 + usize::from(
            outcome.stderr.contains("after shmem_finalize") && outcome.stderr.contains("for ever"),
        );
        assert!(victim == oshrun || reports.count() == expected, "round {round}: {outcome}");
        mark.assert_gone();
        check_idle();
    }
}

#[test]
fn random_kills_on_one_host_leave_nothing() {
    soak(|job| job, 40_000, Mark::processes, || ());
}

#[test]
fn random_kills_on_a_cluster_leave_nothing() {
    let Some(cluster) = Cluster::new(2) else { return };
    let victims = |_: &Mark| {
        let processes = ["node1", "node2"].into_iter().flat_map(|node| cluster.node(node).processes());
        let is_ours =
            |line: &str| line.starts_with('/') && (line.contains("churn") || line.contains("oshrun --agent"));
        processes.filter(|(_, line)| is_ours(line)).map(|(pid, _)| pid).collect()
    };
    soak(|job| cluster.launch(job).with("-H node1:2,node2:2"), 500_000, victims, || cluster.assert_idle());
}
