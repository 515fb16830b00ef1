//! The beds themselves: a fault here would make the tests that rely on them pass for the wrong reason.

use shmem_tests::beds::*;
use shmem_tests::*;

#[test]
fn a_lone_host_has_only_loopback_and_takes_its_processes_with_it() {
    let Some(host) = Host::alone() else { return };
    assert_eq!(host.shell("uname -n; ls /sys/class/net/*/address | grep -c /lo/; ip route"), "alone\n1\n");
    let mut sleeper = spawn(host.command("sh").args(["-c", "echo started; exec sleep 600"]));
    sleeper.wait_for("started");
    assert_eq!(host.processes().len(), 1);
    drop(host);
    assert!(!sleeper.wait(shmem_tests::TIME_LIMIT).status.success());
}

#[test]
fn a_cut_link_stops_ssh_but_not_the_launch_agent() {
    let Some(cluster) = Cluster::with_sshd(2) else { return };
    let ssh =
        |options: &[&str]| run(cluster.login.command(cluster.agent().with_file_name("ssh")).args(options));
    cluster.cut("node2");
    ssh(&["node1", "uname -n"]).prints("node1\n");
    ssh(&["-o", "ConnectTimeout=1", "node2", "true"]).fails_with("connect to host node2");
    assert_eq!(run(cluster.login.command(cluster.agent()).args(["node2", "uname -n"])).stdout, "node2\n");
    cluster.assert_idle();
}
