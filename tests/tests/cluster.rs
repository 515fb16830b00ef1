//! oshrun on several hosts: whole programs over each transport, and every way to lose a host.

use std::time::{Duration, Instant};

use shmem_tests::beds::*;
use shmem_tests::*;

const HOSTS: &str = "-H node1:3,node2,node3:2";
const BY_SLOT: [&str; 6] = ["node1", "node1", "node1", "node2", "node3", "node3"];
const BY_NODE: [&str; 6] = ["node1", "node2", "node3", "node1", "node3", "node1"];
/// How soon a job must end once it has lost a host.
const PROMPTLY: Duration = Duration::from_secs(30);

fn job(program: &str, transport: &str) -> Job {
    // The nodes share a kernel, so UCX must be told not to take them for neighbours.
    Job::new(compile(format!("tests/c/cluster/{program}.c"))).with("-x UCX_TLS=tcp --spml").with(transport)
}

/// Asserts that each PE ran on its host in `hosts`, and shared memory with exactly the others there.
/// Emulated hosts all report the name of their `machine`.
#[track_caller]
fn assert_placed(outcome: &Outcome, hosts: &[&str], machine: Option<&str>) {
    let first = |host| hosts.iter().position(|other| other == host).unwrap();
    let line = |(pe, host)| format!("{pe} {} {}", machine.unwrap_or(hosts[pe]), first(host));
    assert_eq!(sorted(&outcome.stdout), hosts.iter().enumerate().map(line).collect::<Vec<_>>(), "{outcome}");
}

fn exercise(cluster: Option<Cluster>, transport: &str, maps: &[(&str, [&str; 6])]) {
    let Some(cluster) = cluster else { return };
    for (map, hosts) in maps {
        let job = cluster.launch(job("exercise", transport)).with(HOSTS).options(["--map-by", map]).pes(6);
        assert_placed(&job.run().succeeds_quietly(), hosts, None);
    }
    cluster.assert_idle();
}

#[test]
fn three_unequal_hosts_over_ucx() {
    exercise(Cluster::new(3), "ucx", &[("slot", BY_SLOT), ("node", BY_NODE)]);
}

#[test]
fn three_unequal_hosts_over_libfabric() {
    exercise(Cluster::new(3), "ofi", &[("slot", BY_SLOT), ("node", BY_NODE)]);
}

#[test]
fn three_unequal_hosts_through_sshd() {
    exercise(Cluster::with_sshd(3), "auto", &[("node", BY_NODE)]);
}

#[test]
fn teams_and_collectives_hold_on_uneven_and_cyclic_spreads() {
    let Some(cluster) = Cluster::new(3) else { return };
    for name in ["teams", "collectives", "active_sets"] {
        for options in ["-H node1,node2:3,node3 --spml ofi", "-H node1:2,node2:3 --map-by node --spml ucx"] {
            cluster.launch(Job::new(api_program(name))).pes(5).env("UCX_TLS", "tcp").with(options).passes();
        }
    }
}

#[test]
fn a_hostfile_saved_on_windows_places_like_the_list() {
    let Some(cluster) = Cluster::new(3) else { return };
    let folder = scratch();
    let file =
        write(&folder, "hosts", "\u{feff}# rack\r\nnode1\tSlots=3\r\n\r\nroot@node2:1\r\nnode3\r\nnode3");
    let job =
        cluster.launch(Job::sh("echo $OSHRUN_PE $(uname -n)")).pes(6).with("--hostfile").options([file]);
    let expected: Vec<_> = BY_SLOT.iter().zip(0..).map(|(host, pe)| format!("{pe} {host}")).collect();
    assert_eq!(sorted(&job.run().succeeds_quietly().stdout), expected);

    write(&folder, "hosts", "node1\n-V\n");
    job.run().fails_with("hosts:2: \"-V\" is not a host name");
}

#[test]
fn an_allocation_needs_no_options() {
    let Some(slurm) = Slurm::new() else { return };
    let outcome = slurm.salloc("-N2 -n3", job("exercise", "auto")).run().succeeds_quietly();
    assert_placed(&outcome, &["n1", "n1", "n2"], Some(slurm.host.name()));
    slurm.host.assert_idle();
}

/// Asserts that the job failed, and that oshrun said so once, naming `node2` and no other node.
#[track_caller]
fn assert_blames_node2(outcome: &Outcome) {
    let ours: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("oshrun:")).collect();
    assert!(!outcome.status.success() && ours.len() == 1 && ours[0].contains("node2"), "{outcome}");
    assert!(!ours[0].contains("node1") && !ours[0].contains("node3"), "{outcome}");
}

/// Asserts that, [`PROMPTLY`] from now, the job is over and nothing is left on any host.
#[track_caller]
fn ends_everywhere(cluster: &Cluster, job: Running) -> Outcome {
    let start = Instant::now();
    let outcome = job.wait(PROMPTLY);
    cluster.assert_idle();
    assert!(start.elapsed() < PROMPTLY, "processes lingered after {outcome}");
    outcome
}

/// A job whose PEs are all up, and wait for ever.
fn waiting_job(cluster: &Cluster, options: &[&str]) -> Running {
    let job = cluster.launch(job("ending", "ucx")).with(HOSTS).options(options);
    let mut job = job.pes(6).args(["never"]).spawn();
    job.wait_for("all started");
    job
}

#[test]
fn an_unreachable_host_ends_the_job() {
    let Some(cluster) = Cluster::with_sshd(3) else { return };
    cluster.cut("node2");
    let job = cluster.launch(job("ending", "ucx")).with(HOSTS).pes(6).spawn();
    assert_blames_node2(&ends_everywhere(&cluster, job));
}

#[test]
fn a_program_missing_on_one_host_ends_the_job() {
    let Some(cluster) = Cluster::new(3) else { return };
    let link = format!("ln -s '{}' /run/program", compile("tests/c/cluster/ending.c").display());
    for host in [&cluster.login, cluster.node("node1"), cluster.node("node3")] {
        host.shell(&link);
    }
    let job = cluster.launch(Job::new("/run/program")).with(HOSTS).pes(6).spawn();
    assert_blames_node2(&ends_everywhere(&cluster, job).fails_with("/run/program"));
}

#[test]
fn a_killed_agent_ends_the_job() {
    let Some(cluster) = Cluster::with_sshd(3) else { return };
    let job = waiting_job(&cluster, &[]);
    let processes = cluster.node("node2").processes();
    let agents = processes.iter().filter(|(_, line)| line.contains("--agent"));
    assert_ne!(agents.map(|agent| kill(agent.0, libc::SIGKILL)).count(), 0, "{processes:?}");
    assert_blames_node2(&ends_everywhere(&cluster, job));
}

#[test]
fn a_cut_link_ends_the_job_on_both_sides() {
    let Some(cluster) = Cluster::with_sshd(3) else { return };
    let job = waiting_job(&cluster, &["-x", "SHMEM_LINK_TIMEOUT=4"]);
    cluster.cut("node2");
    assert_blames_node2(&ends_everywhere(&cluster, job));
}

/// The job writes during the outage, so that TCP's retries are tested as well as its keep-alives.
#[test]
fn an_outage_shorter_than_the_link_timeout_loses_no_output() {
    let Some(cluster) = Cluster::new(2) else { return };
    let count = Job::sh("for n in $(seq 30); do echo $OSHRUN_PE $n; sleep 0.1; done");
    let mut job = cluster.launch(count).with("-H node1,node2").spawn();
    job.wait_for("1 1\n");
    cluster.cut("node2");
    std::thread::sleep(Duration::from_secs(14));
    cluster.mend("node2");
    assert_eq!(job.wait(TIME_LIMIT).succeeds_quietly().stdout.lines().count(), 60);
}

#[test]
fn any_pe_can_ask_whether_any_other_is_stopped() {
    let Some(cluster) = Cluster::new(2) else { return };
    let probe = cluster.launch(Job::new(env!("CARGO_BIN_EXE_modex-probe"))).args(["stop"]);
    let outcome = probe.with("-H node1:2,node2:2").run().succeeds_quietly();
    assert_eq!(outcome.stdout.lines().count(), 4);
}

#[test]
fn a_killed_oshrun_leaves_nothing_on_any_host() {
    let Some(cluster) = Cluster::with_sshd(3) else { return };
    let job = waiting_job(&cluster, &[]);
    assert!(cluster.node("node1").processes().len() > 3);
    job.signal(libc::SIGKILL);
    ends_everywhere(&cluster, job);
}
