//! What real clusters have: outages, adapters that cannot be used, and sites that ask what they will get.

use std::fs;
use std::time::Duration;

use shmem_tests::beds::*;
use shmem_tests::*;

/// Takes node2 off the network for `seconds`: at the switch, or by its own interface. Over each library, one job is busy
/// meanwhile and another is idle. Over libfabric a third makes its first contact, which UCX's TCP cannot try again.
fn outage(seconds: u64, at_the_switch: bool) {
    let Some(cluster) = Cluster::new(2) else { return };
    let (folder, program) = (scratch(), compile("tests/c/network/outage.c"));
    let mended = folder.path().join("mended");
    let start = |(transport, mode)| {
        let job = cluster.launch(Job::new(&program)).with("-H node1:2,node2").with(transport);
        job.args([mode]).args([&mended]).spawn()
    };
    let mut jobs = [(UCX, "busy"), (UCX, "idle"), (OFI, "busy"), (OFI, "idle"), (OFI, "first")].map(start);
    jobs.iter_mut().for_each(|job| drop(job.wait_for("ready")));
    let set_link = |is_up| match (at_the_switch, is_up) {
        (true, false) => cluster.cut("node2"),
        (true, true) => cluster.mend("node2"),
        _ => {
            _ = cluster.node("node2").shell(if is_up {
                "ip link set eth0 up"
            } else {
                "ip link set eth0 down"
            })
        }
    };
    set_link(false);
    std::thread::sleep(Duration::from_secs(seconds));
    set_link(true);
    fs::write(&mended, "").unwrap();
    for job in jobs {
        job.wait(TIME_LIMIT).prints("ready\nok\n");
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
        let job = host.over_ucx(Job::new(&program)).pes(2).env(variable, value);
        let mut job = job.args(["idle"]).args([&done]).spawn();
        job.wait_for("ready");
        let timer = format!("timer:(keepalive,{due_in}");
        host.shell(&format!(
            "for try in $(seq 100); do ss -Hton | grep -F '{timer}' && exit; sleep 0.1; done; exit 1"
        ));
        fs::write(&done, "").unwrap();
        job.wait(TIME_LIMIT).succeeds_quietly();
    }
}

#[test]
fn a_cut_ends_every_wait_of_the_native_route() {
    let program = compile("tests/c/network/outage.c");
    for (transport, operation) in [(OFI, "get"), (OFI, "fetch"), (OFI, "put"), (UCX, "get"), (UCX, "put")] {
        let Some(host) = Host::alone().filter(|_| have_transports()) else { return };
        let job =
            Job::new(&program).pes(2).args([operation, "/nonexistent"]).with(transport).under(host.enter());
        let mut job = job.with("--no-shm -x SHMEM_OFI_FORCE=hardware -x SHMEM_LINK_TIMEOUT=2").spawn();
        job.wait_for("ready");
        // By then all messages have been acknowledged, so only the operation can end the job.
        host.shell("sleep 2; ip link set lo down");
        job.wait(TIME_LIMIT).fails_with("cannot reach");
    }
}

/// A host whose kernel seems to have an adapter, with its port in `state`.
fn host_with_adapter(state: &str) -> Option<Host> {
    let host = Host::alone().filter(|_| have_transports())?;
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
    let job = Job::new(compile("tests/c/network/ring.c")).pes(3).with("--no-shm").under(host.enter());
    for transport in [UCX, OFI] {
        let library_only = job.clone().options(transport.split(' ').take(2));
        library_only.run().succeeds().says(&["not RDMA, since no port of mlx5_0 is up"]);
        job.clone().with(transport).run().succeeds_quietly();
    }
}

#[test]
fn oshinfo_tells_a_site_what_it_will_get() {
    let Some(host) = host_with_adapter("4: ACTIVE") else { return };
    let limited = ["--memlock=65536", "--nofile=256"];
    run(host.command("prlimit").args(limited).arg(bin("oshinfo")).args(["-np", "512"])).succeeds().shows(&[
        "a job gets\n  libfabric ",
        "atomics by the target's processor",
        "warning: using TCP and not RDMA, since mlx5_0 is up, but",
        "RDMA adapters\n  mlx5_0: up\n",
        "PMIx (srun --mpi=pmix, mpirun): ",
        "(ulimit -l): 64 KiB, which is low",
        "(ulimit -n): 256, which is low",
        "(ulimit -v): unlimited\n",
    ]);
    let invalid = run(host.command(bin("oshinfo")).env("SHMEM_SPML", "tcp"));
    invalid.fails_with("SHMEM_SPML=tcp is not valid").shows(&["Transports"]);
}

#[test]
fn the_self_test_runs_across_hosts() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(Job::new(bin("oshinfo"))).args(["--self-test"]);
    for (transport, network) in [(UCX, "processor; UCX 1."), (OFI, "processor; libfabric ")] {
        let outcome = job.clone().with("-H node1:2,node2").with(transport).run().succeeds_quietly();
        let outcome = outcome.shows(&[
            "3 PEs on 2 hosts",
            network,
            "PE 0 on node1 to PE 2 on node2",
            " MB/s\n",
            "\nPassed\n",
        ]);
        assert_eq!(outcome.stdout.matches(" ok\n").count(), 7, "{outcome}");
    }
    job.pes(1).run().fails_with("needs two PEs");
}

#[test]
fn a_pe_that_leaves_under_traffic_is_named_from_any_host() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(Job::new(compile("tests/c/network/leave.c"))).with("-H node1:2,node2:2");
    for transport in [UCX, OFI] {
        job.clone().with(transport).args(["exit"]).run().exits(7).says(&["PE 1 on node1: exited"]);
    }
    // Where UCX imitates RDMA, it aborts if it cannot acknowledge a put, and nothing can keep it from saying so.
    let imitating = job.with(UCX).with("-x SHMEM_OFI_FORCE=hardware -x UCX_NET_DEVICES=eth0");
    for outcome in [(); 3].map(|()| imitating.run()) {
        assert!(outcome.status.code() == Some(7) && !outcome.stderr.contains("backtrace"), "{outcome}");
    }
}
