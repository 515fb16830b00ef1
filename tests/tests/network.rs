//! Whole jobs whose PEs reach each other through UCX or libfabric.
//!
//! To run them on other builds of the libraries: `FERRITE_TEST_OPTIONS="-x LD_LIBRARY_PATH=DIR"`.

use std::path::{Path, PathBuf};

use shmem_tests::beds::{Cluster, Host, have_transports};
use shmem_tests::*;

const MODES: [&str; 3] = ["full", "async", "direct"];

#[derive(Clone, Copy)]
struct Transport {
    library: &'static str,
    options: &'static str,
}

const UCX: Transport = Transport { library: "libucp.so.0", options: beds::UCX };
const OFI_TCP: Transport = Transport { library: "libfabric.so.1", options: beds::OFI };
const OFI_SHM: Transport =
    Transport { library: "libfabric.so.1", options: "--spml ofi -x SHMEM_OFI_PROVIDER=shm" };

/// Intel's provider, which `cargo xtask psm3` fetches. Its own shared-memory device stands in for the adapter.
const PSM3: Transport = Transport {
    library: "libibverbs.so.1",
    options: "--spml ofi -x SHMEM_OFI_PROVIDER=psm3 -x PSM3_DEVICES=self,shm",
};

impl Transport {
    fn job(self, program: impl AsRef<Path>) -> Job {
        let (job, fetched) = (Job::new(program.as_ref()).with(self.options), target().join("psm3"));
        if self.library != PSM3.library {
            return job;
        }
        job.env("FI_PROVIDER_PATH", fetched.join("prov")).env("LD_LIBRARY_PATH", fetched)
    }
}

/// A host of its own, on which even neighbours use a transport.
struct Bed {
    host: Host,
    transport: Transport,
}

impl Bed {
    fn new(transport: Transport) -> Option<Bed> {
        needs!(transport.library);
        Some(Bed { host: Host::alone()?, transport })
    }

    fn job(&self, program: impl AsRef<Path>, pes: usize) -> Job {
        self.transport.job(program).pes(pes).with("--no-shm").under(self.host.enter())
    }

    /// The `bytes` or `packets` that have crossed the loopback interface.
    fn traffic(&self, unit: &str) -> u64 {
        self.host.shell(&format!("cat /sys/class/net/lo/statistics/tx_{unit}")).trim().parse().unwrap()
    }
}

fn program(name: &str) -> PathBuf {
    compile(format!("tests/c/network/{name}.c"))
}

/// The job must fail soon, and say why once, in one line that has all of `words`.
#[track_caller]
fn explains(job: Job, words: &[&str]) {
    let outcome = job.time_limit(30).run().fails_with(words[0]).says(words);
    // psm3 has a line of its own for a read from a process that has died.
    assert!(outcome.stdout.lines().all(|line| line.ends_with("Disabling CMA support")), "{outcome}");
}

/// Each PE's figure for `name` in the log of `SHMEM_DEBUG`.
fn logged(outcome: &Outcome, name: &str) -> Vec<usize> {
    outcome.stderr.split_whitespace().filter_map(|word| word.strip_prefix(name)?.parse().ok()).collect()
}

/// Makes each of these functions a test for each transport named. It takes the transport, or a `Bed` of it.
macro_rules! tests {
    ($make:expr; $($test:ident: $($(#[$attribute:meta])? $transport:ident)+;)*) => {$(
        #[allow(non_snake_case)]
        mod $test {
            use super::*;
            $(
                #[test]
                $(#[$attribute])?
                fn $transport() {
                    $make(super::$transport).map($test);
                }
            )+
        }
    )*};
}

tests! {
    Bed::new;
    the_whole_interface_works: UCX OFI_TCP OFI_SHM #[ignore] PSM3;
    the_paths_for_hardware_work: UCX OFI_TCP;
    order_holds_and_data_crosses_the_wire: UCX OFI_TCP;
    threads_hold_under_load: UCX OFI_TCP OFI_SHM #[ignore] PSM3;
    a_first_put_reaches_a_late_target: UCX OFI_TCP #[ignore] PSM3;
    the_modex_modes_differ: UCX OFI_TCP;
    batching_is_bounded_and_can_be_turned_off: UCX OFI_TCP;
    signals_and_idle_cores_are_left_alone: UCX OFI_TCP OFI_SHM #[ignore] PSM3;
    short_jobs_end_cleanly: UCX OFI_TCP OFI_SHM;
    a_pe_that_leaves_is_the_only_news: UCX OFI_TCP #[ignore] PSM3;
    exit_finalizes_what_a_constructor_started: UCX OFI_TCP;
    a_wait_sees_only_whole_words: UCX OFI_TCP;
    a_hang_names_the_call_and_the_peer: UCX;
    a_stopped_peer_is_waited_for: UCX OFI_TCP;
    statics_of_another_executable_are_refused: UCX;
    only_the_jobs_own_pes_are_heard: UCX OFI_TCP;
    thread_local_data_leaves_room_for_the_progress_thread: UCX OFI_TCP;
    the_other_programs_and_the_self_test_pass: #[ignore] PSM3;
}

tests! {
    Some;
    hosts_mix_shared_memory_and_the_network: UCX OFI_TCP;
    every_route_matches_a_model: UCX OFI_TCP;
    batches_and_endpoints_are_for_hosts: UCX OFI_TCP;
    any_way_of_polling_makes_progress: UCX OFI_TCP;
    a_dead_address_is_given_up: UCX OFI_TCP;
    a_cut_between_the_pes_alone_is_reported: UCX OFI_TCP;
    a_missing_library_is_named: UCX OFI_TCP;
}

fn the_whole_interface_works(bed: Bed) {
    for (name, mode) in API_PROGRAMS.iter().zip(MODES.iter().cycle()) {
        bed.job(api_program(name), 3).options(["--modex", mode]).passes();
    }
    bed.host.assert_idle();
}

fn the_other_programs_and_the_self_test_pass(bed: Bed) {
    for (name, pes) in [("ring", 8), ("ordering", 2), ("polling", 2), ("scatter", 4)] {
        bed.job(program(name), pes).passes();
    }
    bed.job(program("flood"), 2).args(["200000"]).passes();
    bed.job(program("model"), 3).args(["1"]).passes();
    // With the provider's own reads, writes and atomics, as on an adapter that has them.
    bed.job(program("load"), 2).env("SHMEM_OFI_FORCE", "hardware").passes();
    bed.job(program("model"), 3).args(["2"]).env("SHMEM_OFI_FORCE", "hardware").passes();
    let outcome = bed.job(bin("oshinfo"), 2).args(["--self-test"]).run().succeeds_quietly();
    println!("\n{}", outcome.shows(&["over psm3", "by the target's processor"]).stdout);
}

fn the_paths_for_hardware_work(bed: Bed) {
    let programs = ["rma", "atomics", "signals", "contexts", "locks"].map(api_program);
    for program in programs.into_iter().chain(["ordering", "load", "any_memory"].map(program)) {
        bed.job(program, 2)
            .env("SHMEM_OFI_FORCE", "hardware,mr_local,mr_endpoint,max_msg_size=20000")
            .passes();
    }
}

fn order_holds_and_data_crosses_the_wire(bed: Bed) {
    bed.job(program("ordering"), 2).passes();
    // Each PE puts 2 MiB twelve times.
    assert!(bed.traffic("bytes") > 48 << 20);
    bed.job(program("ordering"), 2).env("SHMEM_BATCH", "0").passes();
}

fn threads_hold_under_load(bed: Bed) {
    bed.job(program("load"), 2).passes();
}

fn a_first_put_reaches_a_late_target(bed: Bed) {
    let jobs = MODES.map(|mode| bed.job(program("ring"), 3).options(["--modex", mode]).args(["late"]));
    std::thread::scope(|scope| jobs.into_iter().for_each(|job| drop(scope.spawn(move || job.passes()))));
}

fn the_modex_modes_differ(bed: Bed) {
    // Each PE of libfabric takes several times the memory and the time to start.
    let pes = if bed.transport.library == UCX.library { 64 } else { 32 };
    for mode in MODES {
        let outcome =
            bed.job(program("ring"), pes).options(["--modex", mode]).env("SHMEM_DEBUG", "1").run().succeeds();
        let (blobs, endpoints) = (logged(&outcome, "blobs="), logged(&outcome, "endpoints="));
        // The ring's two neighbours, and those of the barrier in finalize.
        let few = 1..=2 + 3 * pes.ilog2() as usize;
        let expected = if mode == "direct" { 0..=*few.end() } else { pes - 1..=pes };
        for (counts, expected) in [(blobs, expected), (endpoints, few)] {
            assert!(
                counts.len() == pes && counts.iter().all(|it| expected.contains(it)),
                "{mode}: {counts:?}"
            );
        }
    }
}

fn batching_is_bounded_and_can_be_turned_off(bed: Bed) {
    let bytes = |job: Job| {
        let before = bed.traffic("bytes");
        job.passes();
        bed.traffic("bytes") - before
    };
    let small = bed.job(program("flood"), 2).args(["3000"]);
    let (batched, unbatched) = (bytes(small.clone()), bytes(small.env("SHMEM_BATCH", "0")));
    assert!(unbatched > 2 * batched, "{batched} bytes with batching and {unbatched} without");
    // Unbounded, these would hold some 200 MiB.
    bed.job(program("flood"), 2).args(["2000000"]).passes();
}

fn signals_and_idle_cores_are_left_alone(bed: Bed) {
    bed.job(program("manners"), 2).passes();
}

fn short_jobs_end_cleanly(bed: Bed) {
    MODES.repeat(2).iter().for_each(|mode| bed.job(program("ring"), 3).options(["--modex", mode]).passes());
    bed.host.assert_idle();
}

fn a_pe_that_leaves_is_the_only_news(bed: Bed) {
    let job = bed.job(program("leave"), 3);
    job.run().exits(7).says(&[]);
    explains(job.clone().args(["exit"]), &["PE 1", "status 7"]);
    explains(job.args(["kill"]), &["PE 1 on alone was killed by SIGKILL"]);
    // psm3's shared-memory device leaves its files behind when a job fails.
    if bed.transport.library != PSM3.library {
        bed.host.assert_idle();
    }
}

fn exit_finalizes_what_a_constructor_started(bed: Bed) {
    let early = || Build::new("tests/c/network/early.c");
    let library = early().flags(["-DLIBRARY", "-shared", "-fPIC"]).finish();
    let job =
        bed.job(early().flags(["-xnone", "-Wl,--no-as-needed", &library.display().to_string()]).finish(), 4);
    job.clone().passes();
    job.args(["7"]).run().exits(7);
}

fn hosts_mix_shared_memory_and_the_network(transport: Transport) {
    let Some(cluster) = Cluster::new(3) else { return };
    let job = |name| cluster.launch(transport.job(api_program(name))).with("-H node1:2,node2:1,node3:2");
    for name in ["atomics", "signals", "locks", "teams", "collectives", "reductions", "active_sets"] {
        job(name).passes();
    }
    // Now neighbours must send their atomics through the network too.
    for name in ["atomics", "signals", "locks"] {
        job(name).with(HARDWARE).passes();
    }
}

/// The routes for RDMA hardware, between the hosts of a cluster. Where UCX 1.13 emulates them over more than one
/// interface, it can crash while connecting.
const HARDWARE: &str = "-x SHMEM_OFI_FORCE=hardware -x UCX_NET_DEVICES=eth0";

fn every_route_matches_a_model(transport: Transport) {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = |seed| cluster.launch(transport.job(program("model"))).with("-H node1:2,node2:3").args([seed]);
    job("1").passes();
    job("2").with(HARDWARE).passes();
    job("3").with(HARDWARE).with("-x SHMEM_OFI_FORCE=hardware,mr_local -x UCX_ATOMIC_MODE=cpu").passes();
}

fn batches_and_endpoints_are_for_hosts(transport: Transport) {
    let Some(cluster) = Cluster::new(3) else { return };
    let job = cluster.launch(transport.job(program("scatter"))).with("-H node1:4,node2:4,node3:4");
    let outcome = job.with("-x SHMEM_DEBUG=1").run().succeeds();
    assert_eq!(logged(&outcome, "endpoints="), [2; 12]);
    // Each PE has made 3,200 operations on other hosts, and sent 160 parts of all-to-alls.
    let packets: u32 =
        cluster.node("node1").shell("cat /sys/class/net/eth0/statistics/tx_packets").trim().parse().unwrap();
    assert!(packets < 4 * 400, "{packets}");
}

fn any_way_of_polling_makes_progress(transport: Transport) {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(transport.job(program("polling"))).with("-H node1:1,node2:2 --map-by node");
    job.clone().passes();
    job.with(HARDWARE).passes();
}

fn a_wait_sees_only_whole_words(bed: Bed) {
    bed.job(program("whole_words"), 2).passes();
}

fn a_hang_names_the_call_and_the_peer(bed: Bed) {
    let calls = [
        ("get", "shmem_long_g"),
        ("atomic", "shmem_long_atomic_fetch_inc"),
        ("put", "shmem_putmem"),
        ("quiet", "shmem_quiet"),
    ];
    let hang = |(operation, call)| {
        let outcome = bed.job(program("stopped"), 2).with("--timeout 8").args([operation]).run();
        outcome.fails_with(&format!("PE 0: {call}, waiting for PE 1")).fails_with("PE 1: stopped");
    };
    std::thread::scope(|scope| calls.into_iter().for_each(|call| drop(scope.spawn(move || hang(call)))));
}

fn a_stopped_peer_is_waited_for(bed: Bed) {
    let folder = scratch();
    let job = bed.job(program("stopped"), 2).args(["first", "6"]).args([folder.path().join("pid")]);
    job.with("-x SHMEM_CONNECT_TIMEOUT=3").passes();
}

fn statics_of_another_executable_are_refused(bed: Bed) {
    let numbered =
        |number: u32| Build::new("tests/c/sections.c").flags([format!("-DNUMBER={number}")]).finish();
    let pair = |args: &[&str], second| {
        bed.job(numbered(1), 1).args(args).args([":", "-np", "2"]).args([numbered(second)])
    };
    for second in [0, 2] {
        pair(&[], second).run().succeeds_quietly();
        explains(pair(&["static"], second), &["shmem_long_p", "PE 1", "another executable"]);
    }
    pair(&["static"], 1).run().succeeds_quietly();
}

/// Both can still reach the launcher.
fn lose_what_node1_sends_to_node2(cluster: &Cluster) {
    let address = "$(getent ahostsv4 node2 | awk '{print $1; exit}')";
    cluster.node("node1").shell(&format!("ip neigh replace {address} lladdr 02:00:00:00:00:99 dev eth0"));
}

fn a_dead_address_is_given_up(transport: Transport) {
    let Some(cluster) = Cluster::new(2) else { return };
    lose_what_node1_sends_to_node2(&cluster);
    let job = cluster.launch(transport.job(program("ring")));
    let job = job.with("-H node1,node2 -x SHMEM_CONNECT_TIMEOUT=1");
    explains(job, &["cannot reach", "PE 0", "PE 1", "SHMEM_CONNECT_TIMEOUT"]);
    cluster.assert_idle();
}

fn a_cut_between_the_pes_alone_is_reported(transport: Transport) {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(transport.job(program("outage"))).args(["busy", "/nonexistent"]);
    let mut job = job.with("-H node1,node2 -x SHMEM_LINK_TIMEOUT=5").spawn();
    job.wait_for("ready");
    lose_what_node1_sends_to_node2(&cluster);
    job.wait(TIME_LIMIT).fails_with("cannot reach");
    cluster.assert_idle();
}

/// A PE of a job that has lost its PE 0 writes to the port of that one, which a new job's PE 0 has got.
fn only_the_jobs_own_pes_are_heard(bed: Bed) {
    let (folder, program) = (scratch(), program("stranger"));
    let ports = ["UCX_TCP_PORT_RANGE=50000", "FI_TCP_PORT_LOW_RANGE=50000", "FI_TCP_PORT_HIGH_RANGE=50000"];
    let start = |role| {
        let job = bed.job(&program, 1).options(ports.into_iter().flat_map(|setting| ["-x", setting]));
        let args = [role, folder.path().to_str().unwrap()];
        let mut job = job.args(args).args([":", "-np", "2"]).args([&program]).args(args).spawn();
        job.wait_for("ready");
        job
    };
    let old = start("old");
    bed.host.shell("while ss -Hltn | grep -q :50000; do sleep 0.1; done");
    let new = start("new");
    // UCX's TCP takes anyone's word, which is why it is no default.
    if bed.transport.library != UCX.library {
        bed.host.shell(
            r#"python3 -c 'import random, socket
for seed in range(100):
    noise = random.Random(seed).randbytes(8 << seed % 12)
    with socket.create_connection(("127.0.0.1", 50000)) as port: port.send(noise)'"#,
        );
    }
    write(&folder, "send", "");
    new.wait(TIME_LIMIT).prints("ready\nok\n");
    old.signal(libc::SIGKILL);
}

fn thread_local_data_leaves_room_for_the_progress_thread(bed: Bed) {
    bed.job(compile_with("tests/c/network/polling.c", &["-DTHREAD_LOCAL_BYTES=4000000"]), 3).passes();
}

fn a_missing_library_is_named(transport: Transport) {
    let Some(bed) = Bed::new(transport).filter(|_| have_transports()) else { return };
    let folder = scratch();
    write(&folder, transport.library, "");
    let hide = ["-x".into(), format!("LD_LIBRARY_PATH={}", folder.path().display())];
    let words = [transport.library, "SHMEM_SPML=", "is available"];
    explains(bed.job(program("ring"), 4).options(&hide), &words);
    let left_to_choose =
        Job::new(program("ring")).pes(2).with("--no-shm").options(&hide).under(bed.host.enter());
    match transport.library == UCX.library {
        true => left_to_choose.passes(),
        false => explains(left_to_choose, &["install libfabric", "UCX_TLS=tcp"]),
    }
}

#[test]
fn ucxs_tcp_is_opened_only_for_those_who_name_ucx_and_silently_for_those_who_name_tcp() {
    let Some(host) = Host::alone().filter(|_| have_transports()) else { return };
    let job = Job::new(program("ring")).pes(3).with("--no-shm").under(host.enter());
    let outcome = job.clone().env("SHMEM_DEBUG", "1").run().succeeds();
    assert!(outcome.stderr.contains("network: libfabric") && !outcome.stderr.contains("UCX"), "{outcome}");
    for naming in [["--spml", "ucx"], ["-x", "UCX_TLS=^sm"], ["-x", "UCX_NET_DEVICES=lo"]] {
        job.clone().options(naming).run().succeeds().says(&["UCX's TCP"]);
    }
    job.with("-x UCX_TLS=tcp,self").passes();
}

#[test]
fn a_ucx_transport_with_no_hardware_is_named() {
    let Some(bed) = Bed::new(Transport { options: "--spml ucx -x UCX_TLS=dc_x", ..UCX }) else { return };
    explains(bed.job(program("ring"), 4), &["UCX_TLS=dc_x", "tcp/lo"]);
}

#[test]
fn a_provider_that_does_not_exist_is_named() {
    let Some(bed) = Bed::new(Transport { options: "--spml ofi", ..OFI_TCP }) else { return };
    let job = bed.job(program("ring"), 4);
    explains(
        job.clone().with("-x SHMEM_OFI_PROVIDER=nonesuch"),
        &["SHMEM_OFI_PROVIDER=nonesuch", "tcp;ofi_rxm"],
    );
    explains(job.with("-x FI_PROVIDER=nonesuch"), &["FI_PROVIDER=nonesuch", "tcp"]);
}

#[test]
fn the_libraries_obey_their_own_settings() {
    needs!(OFI_TCP.library);
    let Some(bed) = Bed::new(Transport { options: "-x SHMEM_DEBUG=1", ..UCX }) else { return };
    for (setting, chosen) in [("UCX_TLS=tcp", "over tcp/lo"), ("FI_PROVIDER=shm", "over shm")] {
        let outcome = bed.job(program("ring"), 2).options(["-x", setting]).run().succeeds();
        assert!(outcome.stderr.contains(chosen), "{outcome}");
    }
}
