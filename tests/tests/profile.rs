//! `--profile` counts what a program does.

use std::fs;

use serde_json::{Value, json};
use shmem_tests::beds::Host;
use shmem_tests::{Job, compile, scratch};

const AWKWARD: &str = "</script><img src=x onerror=alert(1)> PROFILE_JSON \"'";

fn counts_exactly(job: impl Fn(Job) -> Job) {
    let parent = scratch();
    let folder = parent.path().join("new folder");
    let profiled =
        Job::new(compile("tests/c/profiled.c")).pes(3).options(["--profile".as_ref(), folder.as_os_str()]);
    let table = job(profiled).args([AWKWARD]).run().succeeds().stderr;
    let row = table.lines().find(|line| line.contains("shmem_putmem")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), ["shmem_putmem", "30", "29.3", "KiB", "-"]);
    assert!(table.contains("imbalance: PE 2 worked for") && table.contains("heap peak: 1 MiB of"), "{table}");

    let profile: Value = serde_json::from_slice(&fs::read(folder.join("profile.json")).unwrap()).unwrap();
    assert_eq!(profile["version"], 1);
    assert_eq!(profile["command"][1], AWKWARD);
    assert_eq!(profile["heap_peak_bytes"], 1 << 20);
    assert_eq!(profile["routines"]["shmem_putmem"], json!({"calls": 30, "bytes": 30_000, "waiting_ns": 0}));
    assert_eq!(profile["routines"]["shmem_barrier_all"]["calls"], 3);
    assert_eq!(profile["traffic"]["bytes"], json!([[8, 10_000, 0], [8, 0, 10_000], [10_008, 0, 0]]));
    let sizes = json!([{"up_to_bytes": 8, "messages": 3}, {"up_to_bytes": 1024, "messages": 30}]);
    assert_eq!(profile["message_sizes"], sizes);
    assert!(profile["pes"][0]["waiting_ns"].as_u64() > profile["pes"][2]["waiting_ns"].as_u64());

    let page = fs::read_to_string(folder.join("index.html")).unwrap();
    let data = page.split("application/json\">").nth(1).unwrap().split('<').next().unwrap();
    assert_eq!(serde_json::from_str::<Value>(data).unwrap(), profile, "the data holds no markup");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn counts_on_shared_memory() {
    counts_exactly(|job| job);
}

#[test]
fn counts_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    counts_exactly(|job| host.over_ucx(job));
}

#[test]
fn a_folder_that_cannot_be_made_ends_the_job_at_init() {
    let job = Job::new(compile("tests/c/profiled.c")).pes(2).env("SHMEM_PROFILE", "/dev/null/profile");
    job.run().fails_with("shmem_init: cannot write a profile to /dev/null/profile");
}
