//! `--profile` counts what a program does.

use std::fs;

use serde_json::{Value, json};
use shmem_tests::beds::*;
use shmem_tests::*;

const AWKWARD: &str = "</script><img src=x onerror=alert(1)> PROFILE_JSON \"'";

fn counts_exactly(job: &dyn Fn(Job) -> Job) {
    let parent = scratch();
    let folder = parent.path().join("new folder");
    let profiled =
        Job::new(compile("tests/c/profiled.c")).pes(3).options(["--profile".as_ref(), folder.as_os_str()]);
    let table = job(profiled).args([AWKWARD]).run().succeeds().stderr;
    let row = table.lines().find(|line| line.contains("shmem_putmem")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), ["shmem_putmem", "30", "29.3", "KiB", "-"]);
    assert!(table.contains("imbalance: PE 2 worked for") && table.contains("heap peak: 1 MiB of"), "{table}");

    let profile = read_json(&folder, "profile.json");
    assert_eq!(profile["version"], 1);
    assert_eq!(profile["command"][1], AWKWARD);
    assert_eq!(profile["heap_peak_bytes"], 1 << 20);
    assert_eq!(profile["routines"]["shmem_putmem"], json!({"calls": 30, "bytes": 30_000, "waiting_ns": 0}));
    assert_eq!(profile["routines"]["shmem_barrier_all"]["calls"], 3);
    let sites = profile["sites"].as_array().unwrap();
    let puts = sites.iter().find(|site| site["routine"] == "shmem_putmem").unwrap();
    assert_eq!(
        json!([puts["caller"], puts["line"], puts["calls"]]),
        json!(["main at profiled.c:11", 11, 30])
    );
    assert!(table.contains("shmem_putmem in main at profiled.c:11"), "{table}");
    assert!(!table.contains("round trips"), "{table}");
    assert_eq!(profile["traffic"]["bytes"], json!([[8, 10_000, 0], [8, 0, 10_000], [10_008, 0, 0]]));
    let sizes = json!([{"up_to_bytes": 8, "messages": 3}, {"up_to_bytes": 1024, "messages": 30}]);
    assert_eq!(profile["message_sizes"], sizes);
    assert!(profile["pes"][0]["waiting_ns"].as_u64() > profile["pes"][2]["waiting_ns"].as_u64());

    let page = read(&folder, "index.html");
    let data = page.split("application/json\">").nth(1).unwrap().split('<').next().unwrap();
    assert_eq!(serde_json::from_str::<Value>(data).unwrap(), profile, "the data holds no markup");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn it_counts_exactly() {
    on_both_routes(counts_exactly);
}

#[test]
fn a_frame_that_changes_size_does_not_mislead_the_search_for_a_call_site() {
    let folder = scratch();
    let outcome =
        Job::new(compile("tests/c/own_frames.c")).pes(1).env("SHMEM_PROFILE", folder.path()).run().succeeds();
    assert!(outcome.stderr.contains("own_frames.c:15"), "{outcome}");
}

#[test]
fn call_sites_that_are_bound_by_round_trips_get_advice() {
    let Some(host) = Host::with_ucx() else { return };
    let folder = scratch();
    let job = |flags: &[&str], how, count| {
        let program = compile_with("tests/c/round_trips.c", flags);
        Job::new(program).pes(2).env("SHMEM_PROFILE", folder.path()).args([how, count])
    };
    let on_a_network = "would be bound by round trips on a network: 400000 ";
    for (how, site, remedy) in [
        ("get", "shmem_long_g in main at round_trips.c:12", "get_nbi"),
        ("fetch", "shmem_long_atomic_fetch_inc in main at round_trips.c:13", "the _nbi form"),
        ("quiet", "shmem_quiet in main at round_trips.c:14", "quiet once after many"),
    ] {
        for (job, finding) in [
            (job(&[], how, "200000"), on_a_network),
            (job(&["-static-libshmem"], how, "200000"), on_a_network),
            (host.over_ucx(job(&[], how, "2000")), "bound by round trips: 4000 "),
        ] {
            let table = job.run().succeeds().stderr;
            let advice: Vec<_> = table.lines().filter(|line| line.contains("round trips")).collect();
            let is_right =
                |line: &str| line.starts_with(&format!("  {site}: {finding}")) && line.contains(remedy);
            assert!(matches!(advice[..], [line] if is_right(line)), "{table}");
        }
    }
}
