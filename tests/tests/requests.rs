//! Non-blocking collectives, reduce-scatter and alltoallv: between hosts, their mistakes, and what the tools make of them.
//! `c/api` has their rules.

use std::fs;

use serde_json::Value;
use shmem_tests::beds::{Cluster, Host};
use shmem_tests::{Job, TIME_LIMIT, api_program, compile, scratch};

fn mistake(name: &str) -> Job {
    Job::new(compile("tests/c/request_mistakes.c")).pes(2).args([name])
}

#[test]
fn they_work_on_uneven_hosts() {
    let Some(cluster) = Cluster::new(3) else { return };
    for name in ["requests", "scatters"] {
        for options in [&["--map-by", "node"][..], &["-x", "SHMEM_OFI_FORCE=hardware"]] {
            let job = Job::new(api_program(name)).options(["-H", "node1:2,node2:3,node3:2"]).options(options);
            assert_eq!(cluster.launch(job).run().succeeds().stdout, "ok\n");
        }
    }
}

#[test]
fn each_mistake_gets_one_line_that_names_the_call() {
    const CASES: &[(&str, &[&str], &str)] = &[
        ("overlap", &[], "shmemx_long_sum_reduce_scatter: dest and source overlap"),
        ("overlapping parts", &[], "shmemx_long_alltoallv: dest and source overlap"),
        ("counts", &[], "shmemx_long_alltoallv: the counts are at NULL"),
        ("count", &[], "shmemx_long_alltoallv: "),
        ("null", &[], "shmemx_long_sum_reduce_nb: the pointer for its result is NULL"),
        ("kinds", &[], "called shmemx_team_sync_nb"),
        ("outstanding", &[], "shmem_finalize: a request of shmemx_long_sum_reduce_nb is outstanding"),
        ("twice", &[], "shmemx_req_wait: the request was never started, or was found complete before"),
        ("dests", &["--check"], "shmemx_long_sum_reduce_nb: collectives differ: the dest is"),
        ("overrun", &["--check"], "run past the end of a block"),
    ];
    let jobs: Vec<_> =
        CASES.iter().map(|(name, options, _)| mistake(name).options(*options).spawn()).collect();
    for (job, (.., line)) in jobs.into_iter().zip(CASES) {
        job.wait(TIME_LIMIT).fails_with(line).says(&[line]);
    }
}

#[test]
fn a_program_that_fails_with_a_request_outstanding_keeps_its_status() {
    assert_eq!(mistake("exit").run().status.code(), Some(3));
}

#[test]
fn exit_handlers_do_not_run_on_the_thread_of_the_requests() {
    let Some(host) = Host::alone() else { return };
    mistake("global exit").with("--no-shm").under(host.enter()).run().succeeds_quietly();
}

#[test]
fn arrays_are_in_use_until_the_request_is_found_complete() {
    let races = |name| mistake(name).options(["--races"]).run();
    races("none").succeeds_quietly();
    races("racing source").fails_with("no wait or test has found the shmemx_long_sum_reduce_nb complete");
    races("racing part").fails_with("shmemx_long_alltoallv writes it as its dest");
}

#[test]
fn the_profile_and_the_trace_have_them() {
    let folder = scratch();
    for option in ["--profile", "--trace"] {
        mistake("none").options([option.as_ref(), folder.path().as_os_str()]).run().succeeds();
    }
    let [profile, trace] = ["profile.json", "trace.json"]
        .map(|name| serde_json::from_slice::<Value>(&fs::read(folder.path().join(name)).unwrap()).unwrap());
    for (name, bytes) in [("shmemx_long_sum_reduce_nb", 64), ("shmemx_long_alltoallv", 32)] {
        assert_eq!(profile["routines"][name]["bytes"], bytes);
        assert!(trace["traceEvents"].as_array().unwrap().iter().any(|it| it["name"] == name), "{name}");
    }
}
