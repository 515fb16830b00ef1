//! `--trace` writes a timeline.

use serde_json::Value;
use shmem_tests::beds::*;
use shmem_tests::*;

/// The trace of a job, and what it printed.
fn trace(job: Job) -> (Value, String) {
    let folder = scratch();
    let printed = job.options(["--trace".as_ref(), folder.path().as_os_str()]).run().succeeds().stderr;
    (read_json(&folder, "trace.json"), printed)
}

fn events<'a>(trace: &'a Value, pe: u32, name: &str) -> Vec<&'a Value> {
    let all = trace["traceEvents"].as_array().unwrap().iter();
    all.filter(|event| event["pid"] == pe + 1 && event["name"] == name).collect()
}

/// No PE leaves a barrier before another has entered it, give or take the error of the clocks.
fn assert_aligned(trace: &Value, pes: u32, count: usize) {
    let error = 2.0 * trace["otherData"]["clock_error_ns"].as_f64().unwrap() / 1000.0 + 0.01;
    let barriers: Vec<_> = (0..pes).map(|pe| events(trace, pe, "shmem_barrier_all")).collect();
    assert!(barriers.iter().all(|spans| spans.len() == count));
    for i in 0..count {
        let times = || barriers.iter().map(|spans| ["ts", "dur"].map(|key| spans[i][key].as_f64().unwrap()));
        let is_before_every_exit = |entry| times().all(|[start, len]| entry <= start + len + error);
        assert!(times().all(|[entry, _]| is_before_every_exit(entry)), "{trace}");
    }
}

#[test]
fn each_pe_has_a_track_of_its_waits_and_collectives() {
    let (trace, printed) = trace(Job::new(compile("tests/c/traced.c")).pes(3).args(["5"]));
    assert!(printed.starts_with("shmem: trace of ") && !printed.contains("dropped"), "{printed}");
    assert_eq!([&trace["otherData"]["version"], &trace["otherData"]["clock_error_ns"]], [1, 0]);
    assert!(events(&trace, 2, "process_name")[0]["args"]["name"].as_str().unwrap().starts_with("PE 2 on "));
    let [wait] = events(&trace, 0, "shmem_long_wait_until")[..] else { panic!("{trace}") };
    assert_eq!([&wait["ph"], &wait["cat"], &wait["args"]["caller"]], ["X", "wait", "main at traced.c:9"]);
    assert!(wait["ts"].as_f64().unwrap() + wait["dur"].as_f64().unwrap() > 299e3);
    assert_aligned(&trace, 3, 5);
}

#[test]
fn a_long_job_keeps_its_longest_spans_and_says_what_it_dropped() {
    let folder = scratch();
    let job = Job::new(compile("tests/c/traced.c")).pes(1).env("SHMEM_TRACE", folder.path());
    job.args(["400099"]).run().succeeds().stderr.split_once("; dropped 100 spans of up to ").unwrap();
    let text = read(&folder, "trace.json");
    assert_eq!(text.matches(r#""ph":"X""#).count(), 400_000);
    assert!(text.lines().next().unwrap().contains(r#""spans":100"#));
}

#[test]
fn hosts_with_different_clocks_are_aligned() {
    let Some(cluster) = Cluster::new(2) else { return };
    if !have("time namespaces", run(command("unshare").args(["--time", "true"])).status.success()) {
        return;
    }
    let script = r#"exec unshare --time --monotonic $((OSHRUN_PE / 2 * 5000)) "$0" 20"#;
    let job = Job::sh(script).args([compile("tests/c/traced.c")]).env("UCX_TLS", "tcp");
    let (trace, _) = trace(cluster.launch(job).with("-H node1:2,node2:2"));
    assert!((1..1_000_000_000).contains(&trace["otherData"]["clock_error_ns"].as_u64().unwrap()));
    assert_aligned(&trace, 4, 20);
}
