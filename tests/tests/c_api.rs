//! The C interface at work: the programs of `tests/c/api`, and the examples.

use std::collections::BTreeSet;
use std::fs;

use shmem_table::Chapter;
use shmem_tests::{
    API_PROGRAMS, Build, Job, api_build, api_program, command, compile, have_program, run, scratch,
};

/// The programs that make typed calls, and so can make them through the generics.
const TYPED: [&str; 8] =
    ["rma", "atomics", "signals", "waits", "collectives", "reductions", "requests", "scatters"];

fn all_pass_at(pes: usize) {
    API_PROGRAMS.iter().for_each(|name| Job::new(api_program(name)).pes(pes).passes());
}

#[test]
fn one_pe() {
    all_pass_at(1);
}

#[test]
fn two_pes() {
    all_pass_at(2);
}

#[test]
fn three_pes() {
    all_pass_at(3);
}

#[test]
fn seven_pes() {
    all_pass_at(7);
}

#[test]
fn sixteen_pes() {
    all_pass_at(16);
}

#[test]
fn a_program_started_by_itself_is_one_pe() {
    assert_eq!(run(&mut command(api_program("setup"))).succeeds_quietly().stdout, "ok\n");
}

/// With lazy binding, the loader binds a function, and logs that, only when it is first called.
#[test]
fn the_programs_call_every_function() {
    let chapters = shmem_table::chapters();
    let mut uncalled: BTreeSet<_> = chapters.iter().flat_map(Chapter::functions).map(|f| f.name()).collect();
    let logs = scratch();
    for name in API_PROGRAMS.iter().chain(&["global_exit"]) {
        let mut program = command(api_program(name));
        run(program.arg("0").env("LD_DEBUG", "bindings").env("LD_DEBUG_OUTPUT", logs.path().join("log")))
            .succeeds();
    }
    for log in fs::read_dir(logs.path()).unwrap() {
        for word in fs::read_to_string(log.unwrap().path()).unwrap().split(['`', '\'']) {
            uncalled.remove(word);
        }
    }
    assert!(uncalled.is_empty(), "no test calls {uncalled:?}");
}

#[test]
fn c11_generics() {
    for name in TYPED {
        Job::new(api_build(name).flags(["-DGENERIC"]).finish()).pes(3).passes();
    }
}

#[test]
fn cxx_overloads() {
    if have_program("c++") {
        for name in TYPED {
            Job::new(api_build(name).flags(["-DGENERIC"]).cxx().finish()).pes(3).passes();
        }
    }
}

#[test]
fn thousands_of_teams() {
    let outcome = Job::new(compile("tests/c/many_teams.c")).pes(3).run().succeeds();
    assert_eq!(outcome.stdout, "ok\n");
}

#[test]
fn global_exit_stops_every_pe_and_flushes_its_streams() {
    for (pes, status) in [(1, 3), (2, 0), (3, 42), (7, 0), (16, 5)] {
        let outcome = Job::new(api_program("global_exit")).pes(pes).args([status.to_string()]).run();
        assert_eq!(outcome.status.code(), Some(status), "{outcome}");
        assert_eq!(outcome.stdout.trim_end(), "buffered, with no newline");
    }
}

#[test]
fn a_tool_overrides_functions_of_either_library() {
    for flags in [None, Some("-static-libshmem")] {
        Job::new(Build::new("tests/c/override.c").flags(flags).finish()).pes(2).passes();
    }
}

#[test]
fn the_examples_get_correct_results() {
    for name in ["ring", "heat", "histogram", "bucket_sort", "bfs", "kmers"] {
        for pes in [1, 2, 5] {
            let outcome = Job::new(compile(format!("examples/{name}.c"))).pes(pes).run().succeeds_quietly();
            assert!(outcome.stdout.starts_with(name) && outcome.stdout.ends_with(": correct\n"), "{outcome}");
        }
    }
}

#[test]
fn the_benchmarks_compile_cleanly_and_the_yardstick_gets_correct_results() {
    for name in [
        "cluster/cluster",
        "cluster/switch",
        "empty",
        "floor",
        "growth",
        "overhead",
        "scatter",
        "startup",
        "sweep",
    ] {
        compile(format!("bench/{name}.c"));
    }
    let yardstick = Job::new(compile("bench/yardstick.c")).pes(2).args(["0.0001"]);
    assert_eq!(yardstick.run().succeeds_quietly().stdout.lines().count(), 21);
}
