//! A program that waits by polling is seen to wait, and lets others have its core.

use serde_json::Value;
use shmem_tests::beds::*;
use shmem_tests::*;

/// Each way of polling in `pollers.c`, with its routine, its line, and what a hang report says of it.
const WAYS: [(&str, &str, u32, &str); 6] = [
    ("test", "shmem_uint64_test", 20, ", waiting for >= 1, holds 0 (variable flag"),
    ("any", "shmem_uint64_test_any", 21, ", waiting for >= 1, holds 0 (variable flags"),
    ("signal", "shmem_signal_fetch", 22, ", waiting for != 0, holds 0 (variable flag"),
    ("many", "shmem_signal_fetch", 23, ", waiting for != 0, holds 0 (variable flags"),
    ("fetch", "shmem_uint64_atomic_fetch", 24, ", waiting for != 0, holds 0 (variable flag"),
    ("lock", "shmem_test_lock", 26, " (variable lock"),
];

fn job(scenario: &str, way: &str) -> Job {
    Job::new(compile_with("tests/c/pollers.c", &["-rdynamic"])).pes(2).args([scenario, way])
}

/// The profile and the trace of a job in which PE 1 polls for 0.6 s.
fn record(job: Job) -> [Value; 2] {
    let folder = scratch();
    let job = job.env("RELEASE", "1").env("SHMEM_PROFILE", folder.path()).env("SHMEM_TRACE", folder.path());
    job.run().succeeds();
    ["profile.json", "trace.json"].map(|file| read_json(&folder, file))
}

/// The lengths in microseconds of PE 1's spans in `routine`.
fn spans(trace: &Value, routine: &str) -> Vec<f64> {
    let events = trace["traceEvents"].as_array().unwrap().iter();
    events
        .filter(|it| it["pid"] == 2 && it["name"] == routine)
        .map(|it| it["dur"].as_f64().unwrap())
        .collect()
}

fn assert_counted_as_waiting(job: Job, routine: &str, line: u32) {
    let [profile, trace] = record(job);
    let site = profile["sites"].as_array().unwrap().iter().find(|site| site["routine"] == routine).unwrap();
    let (waiting, elapsed) = (&site["waiting_ns"], &profile["pes"][1]["elapsed_ns"]);
    assert_eq!(site["line"], line, "{site}");
    assert!((400_000_000..elapsed.as_u64().unwrap()).contains(&waiting.as_u64().unwrap()), "{site}");
    let spans = spans(&trace, routine);
    assert!(spans.iter().sum::<f64>() > 400e3 && spans.len() < 1000, "{routine}: {spans:?}");
}

#[test]
fn the_profile_and_the_trace_count_polling_as_waiting() {
    for (way, routine, line, _) in WAYS {
        assert_counted_as_waiting(job("spin", way), routine, line);
    }
    assert_counted_as_waiting(job("spin", "g"), "shmem_uint64_g", 25);
    assert_counted_as_waiting(job("nap", "test"), "shmem_uint64_test", 20);
}

#[test]
fn so_they_do_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    assert_counted_as_waiting(host.over_ucx(job("spin", "signal")), "shmem_signal_fetch", 22);
}

#[test]
fn work_between_polls_stays_work() {
    let [profile, _] = record(job("work", "test"));
    let tests = &profile["routines"]["shmem_uint64_test"];
    let (waiting, elapsed) = (&tests["waiting_ns"], &profile["pes"][1]["elapsed_ns"]);
    let worked = elapsed.as_u64().unwrap() - waiting.as_u64().unwrap();
    assert!(worked > 90_000 * tests["calls"].as_u64().unwrap(), "{profile}");
}

#[test]
fn pcontrol_pauses_the_profile_and_the_trace() {
    let [profile, trace] = record(job("pause", "test"));
    assert_eq!(profile["routines"]["shmem_uint64_p"]["calls"], 6);
    assert_eq!(spans(&trace, "shmem_sync_all").len(), 3);
    let end = trace["traceEvents"].as_array().unwrap().iter().filter_map(|it| it["ts"].as_f64());
    let profiled = profile["pes"][1]["elapsed_ns"].as_f64().unwrap() / 1000.0;
    assert!(profiled < end.fold(0.0, f64::max) - 250e3, "{profile}");
}

#[test]
fn a_hang_report_names_the_poll_its_variable_and_its_line() {
    let nap = [("nap", WAYS[0])];
    for (scenario, (way, routine, line, awaited)) in WAYS.map(|way| ("spin", way)).into_iter().chain(nap) {
        let job = job(scenario, way).env("SHMEM_HANG_TIME", "0.3").in_shell(r#"exec "$@" 2>&1"#);
        let mut running = job.spawn();
        let report = running.wait_for(&format!("called from has_come at pollers.c:{line})"));
        let is_named = report.contains(&format!("PE 1: {routine}{awaited}"));
        assert!(report.contains("may have hung") && is_named, "{report}");
        running.signal(libc::SIGTERM);
        running.wait(TIME_LIMIT);
    }
}

#[test]
fn a_pe_that_works_between_polls_or_has_stopped_polling_is_running() {
    let jobs = ["work", "leave"].map(|scenario| job(scenario, "test").with("--timeout 4"));
    for running in jobs.map(|job| job.spawn()) {
        running.wait(TIME_LIMIT).fails_with("PE 1: running");
    }
}

#[test]
fn polls_that_keep_failing_give_up_the_core() {
    let yields = |job: Job| job.run().succeeds().stdout.trim().parse::<u32>().unwrap();
    for (way, ..) in WAYS {
        let count = yields(job("count", way).under(["taskset", "-c", "0"]));
        assert!(count >= 300, "{way} yielded {count} times in a crowd");
    }
    let Some(host) = Host::with_ucx() else { return };
    for way in ["test", "signal", "fetch", "g"] {
        let count = yields(host.over_ucx(job("count", way)));
        assert!(count >= 100, "{way} yielded {count} times over a network");
    }
}
