//! What real clusters have: outages, adapters that cannot be used, and sites that ask what they will get.

use std::fs;
use std::time::Duration;

use shmem_tests::beds::{Cluster, Host};
use shmem_tests::{Job, TIME_LIMIT, bin, compile, have_library, run, scratch};

const UCX: [&str; 4] = ["--spml", "ucx", "-x", "UCX_TLS=tcp,self"];
const OFI: [&str; 4] = ["--spml", "ofi", "-x", "SHMEM_OFI_PROVIDER=tcp;ofi_rxm"];

/// Takes node2 off the network for `seconds`: at the switch, or by its own interface. Over each library, one job is busy
/// meanwhile and another is idle. Over libfabric a third makes its first contact, which UCX's TCP cannot try again.
fn outage(seconds: u64, at_the_switch: bool) {
    let Some(cluster) = Cluster::new(2) else { return };
    let (folder, program) = (scratch(), compile("tests/c/network/outage.c"));
    let mended = folder.path().join("mended");
    let start = |(transport, mode)| {
        let job = cluster.launch(Job::new(&program)).options(["-H", "node1:2,node2"]).options(transport);
        job.args([mode]).args([&mended]).spawn()
    };
    let mut jobs = [(UCX, "busy"), (UCX, "idle"), (OFI, "busy"), (OFI, "idle"), (OFI, "first")].map(start);
    jobs.iter_mut().for_each(|job| drop(job.wait_for("ready")));
    let set_interface = |state| drop(cluster.node("node2").shell(&format!("ip link set eth0 {state}")));
    if at_the_switch {
        cluster.cut("node2")
    } else {
        set_interface("down")
    }
    std::thread::sleep(Duration::from_secs(seconds));
    if at_the_switch {
        cluster.mend("node2")
    } else {
        set_interface("up")
    }
    fs::write(&mended, "").unwrap();
    for job in jobs {
        assert_eq!(job.wait(TIME_LIMIT).succeeds_quietly().stdout, "ready\nok\n");
    }
}

#[test]
fn a_short_outage_loses_nothing_and_repeats_nothing() {
    outage(5, false);
}

#[test]
#[ignore = "takes a minute"]
fn a_switch_may_restart() {
    outage(30, true);
}

#[test]
#[ignore = "takes a minute"]
fn an_interface_may_be_down_for_25_seconds() {
    outage(25, false);
}

#[test]
fn ucxs_keepalives_follow_the_link_timeout_unless_the_user_sets_them() {
    let Some(host) = Host::with_ucx() else { return };
    let (folder, program) = (scratch(), compile("tests/c/network/outage.c"));
    for (variable, value, due_in) in
        [("SHMEM_LINK_TIMEOUT", "7200", "19min"), ("UCX_TCP_KEEPIDLE", "600s", "9min")]
    {
        let done = folder.path().join(variable);
        let mut job = host
            .over_ucx(Job::new(&program))
            .pes(2)
            .env(variable, value)
            .args(["idle"])
            .args([&done])
            .spawn();
        job.wait_for("ready");
        let timer = format!("timer:(keepalive,{due_in}");
        host.shell(&format!(
            "for try in $(seq 100); do ss -Hton | grep -F '{timer}' && exit; sleep 0.1; done; exit 1"
        ));
        fs::write(&done, "").unwrap();
        job.wait(TIME_LIMIT).succeeds_quietly();
    }
}

/// A host whose kernel seems to have an adapter, with its port in `state`.
fn host_with_adapter(state: &str) -> Option<Host> {
    let host = have_library("libfabric.so.1").then(Host::with_ucx)??;
    host.shell(&format!(
        "port=/sys/class/infiniband/mlx5_0/ports/1
        mount -t tmpfs tmpfs /sys/class; mkdir -p $port /sys/class/net; echo '{state}' >$port/state
        ln -s /sys/devices/virtual/net/lo /sys/class/net/"
    ));
    Some(host)
}

#[test]
fn an_unusable_adapter_gets_one_line_unless_tcp_was_chosen() {
    let Some(host) = host_with_adapter("1: DOWN") else { return };
    let job = Job::new(compile("tests/c/network/ring.c")).pes(3).options(["--no-shm"]).under(host.enter());
    for transport in [UCX, OFI] {
        let outcome = job.clone().options(&transport[..2]).run().succeeds();
        let lines: Vec<_> = outcome.stderr.lines().collect();
        assert!(
            lines.len() == 1 && lines[0].contains("not RDMA, since no port of mlx5_0 is up"),
            "{outcome}"
        );
        job.clone().options(transport).run().succeeds_quietly();
    }
}

#[test]
fn oshinfo_tells_a_site_what_it_will_get() {
    let Some(host) = host_with_adapter("4: ACTIVE") else { return };
    let limited = ["--memlock=65536", "--nofile=256"];
    let outcome =
        run(host.command("prlimit").args(limited).arg(bin("oshinfo")).args(["-np", "512"])).succeeds();
    for text in [
        "a job gets\n  libfabric ",
        "atomics by the target's processor",
        "warning: using TCP and not RDMA, since mlx5_0 is up, but",
        "RDMA adapters\n  mlx5_0: up\n",
        "PMIx (srun --mpi=pmix, mpirun): ",
        "(ulimit -l): 64 KiB, which is low",
        "(ulimit -n): 256, which is low",
        "(ulimit -v): unlimited\n",
    ] {
        assert!(outcome.stdout.contains(text), "no {text:?} in {outcome}");
    }
    let outcome =
        run(host.command(bin("oshinfo")).env("SHMEM_SPML", "tcp")).fails_with("SHMEM_SPML=tcp is not valid");
    assert!(outcome.stdout.contains("Transports"), "{outcome}");
}

#[test]
fn the_self_test_runs_across_hosts() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(Job::new(bin("oshinfo"))).args(["--self-test"]);
    for (transport, network) in [(UCX, "processor; UCX 1."), (OFI, "processor; libfabric ")] {
        let outcome =
            job.clone().options(["-H", "node1:2,node2"]).options(transport).run().succeeds_quietly();
        for text in ["3 PEs on 2 hosts", network, "PE 0 on node1 to PE 2 on node2", " MB/s\n", "\nPassed\n"] {
            assert!(outcome.stdout.contains(text), "no {text:?} in {outcome}");
        }
        assert_eq!(outcome.stdout.matches(" ok\n").count(), 7, "{outcome}");
    }
    job.pes(1).run().fails_with("needs two PEs");
}

#[test]
fn a_pe_that_leaves_under_traffic_is_named_from_any_host() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(Job::new(compile("tests/c/network/leave.c"))).options(["-H", "node1:2,node2:2"]);
    for transport in [UCX, OFI] {
        let outcome = job.clone().options(transport).args(["exit"]).run().fails_with("PE 1 on node1: exited");
        assert!(outcome.status.code() == Some(7) && outcome.stderr.lines().count() == 1, "{outcome}");
    }
    // Where UCX imitates RDMA, it aborts if it cannot acknowledge a put, and nothing can keep it from saying so.
    let imitating =
        job.options(UCX).options(["-x", "SHMEM_OFI_FORCE=hardware", "-x", "UCX_NET_DEVICES=eth0"]);
    for outcome in [(); 3].map(|()| imitating.run()) {
        assert!(outcome.status.code() == Some(7) && !outcome.stderr.contains("backtrace"), "{outcome}");
    }
}
