//! `--races` finds each kind of race, and none in its repaired twin or in other correct programs.

use std::path::{Path, PathBuf};

use shmem_tests::beds::*;
use shmem_tests::*;

fn for_races(program: &Path, pes: usize) -> Job {
    Job::new(program).pes(pes).with("--races")
}

fn instrumented(source: &str, compiler: &str, flags: &[&str]) -> PathBuf {
    Build::new(source).compiler(compiler).flags(["--races"]).flags(flags.iter().copied()).finish()
}

/// Runs each case that the program lists, with and without its repair.
fn judges_twins(program: &Path, pes: usize, is_instrumented: bool) {
    let cases = run(&mut command(program)).succeeds().stdout;
    assert!(cases.lines().count() > 3);
    for (name, report) in cases.lines().map(|line| line.split_once(' ').unwrap()) {
        for_races(program, pes).args([name, "fixed"]).run().succeeds_quietly();
        if is_instrumented || !report.starts_with('*') {
            let outcome =
                for_races(program, pes).args([name]).run().fails_with(report.trim_start_matches('*'));
            assert!(name == "global_exit" || outcome.stdout == "ran on\n", "{outcome}");
        }
    }
}

#[test]
fn the_librarys_own_operations_need_no_rebuild() {
    judges_twins(&compile("tests/c/races/rules.c"), 3, false);
}

#[test]
fn gcc_shows_loads_stores_and_threads() {
    judges_twins(&instrumented("tests/c/races/rules.c", "gcc", &[]), 3, true);
    judges_twins(&instrumented("tests/c/races/threads.cpp", "g++", &[]), 2, true);
    judges_twins(&instrumented("tests/c/races/threads.cpp", "g++", &["-fopenmp"]), 1, true);
}

#[test]
fn so_does_clang() {
    needs!("clang++", "libomp.so.5");
    judges_twins(&instrumented("tests/c/races/rules.c", "clang", &[]), 3, true);
    judges_twins(&instrumented("tests/c/races/threads.cpp", "clang++", &[]), 2, true);
    judges_twins(&instrumented("tests/c/races/threads.cpp", "clang++", &["-fopenmp"]), 1, true);
}

#[test]
fn a_pair_of_lines_is_reported_once_with_both_accesses() {
    let source = include_str!("../c/races/rules.c");
    let get = source.lines().position(|line| line.starts_with("CASE(result_sent_early")).unwrap() + 3;
    for flags in [&["-O1"][..], &["-static-libshmem"]] {
        let program = compile_with("tests/c/races/rules.c", flags);
        let outcome = for_races(&program, 4).args(["result_sent_early"]).run();
        let lines: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("  ")).collect();
        let [first, second, missing] = lines[..] else { panic!("{outcome}") };
        let caller = |line| format!("as its local buffer, in result_sent_early at rules.c:{line}");
        assert_eq!(&first[6..], format!(": shmem_long_get_nbi writes it {}", caller(get)));
        assert_eq!(&second[6..], format!(": shmem_long_put reads it {}", caller(get + 2)));
        assert!(missing.starts_with("  no quiet between the shmem_long_get_nbi and the shmem_long_put"));
        outcome.fails_with("shmem: found 1 race\n").exits(1);
    }
}

#[test]
fn an_instrumented_program_also_runs_without_the_detector() {
    let program = instrumented("tests/c/races/threads.cpp", "g++", &["-fopenmp"]);
    Job::new(program).pes(2).args(["tasks"]).run().succeeds_quietly();
}

#[test]
fn a_single_threads_private_memory_has_no_shadow() {
    for_races(&instrumented("tests/c/races/private.c", "gcc", &[]), 1).run().succeeds_quietly();
}

#[test]
fn the_examples_have_no_race() {
    for name in ["ring", "heat", "histogram", "bucket_sort"] {
        for_races(&instrumented(&format!("examples/{name}.c"), "gcc", &[]), 4).run().succeeds_quietly();
    }
}

#[test]
fn nor_have_the_tests_of_the_interfaces() {
    let programs = API_PROGRAMS.iter().map(|name| api_program(name));
    for program in programs.chain([env!("CARGO_BIN_EXE_rust-api").into()]) {
        assert_eq!(for_races(&program, 3).run().succeeds().stdout, "ok\n");
    }
}

#[test]
fn fortrans_own_locks_order_accesses() {
    needs!("gfortran");
    let (folder, source) = (scratch(), root().join("tests/fortran/races.f90"));
    run(command(bin("oshfort")).current_dir(&folder).arg("--races").arg(source)).succeeds();
    let job = for_races(&folder.path().join("a.out"), 7);
    job.run().succeeds_quietly();
    job.args(["early"]).run().fails_with("a load reads it, in races at races.f90:13\n");
}

#[test]
fn what_it_cannot_watch_is_refused() {
    let wrapper = run(command(bin("oshcc")).args(["--races", "-static-libshmem", "a.c"]));
    wrapper.fails_with("--races needs the shared library");
    let program = compile("tests/c/races/rules.c");
    for_races(&program, 257).args(["two_puts"]).run().fails_with("the job has 257 PEs, and the limit is 256");
    let Some(host) = Host::with_ucx() else { return };
    host.over_ucx(for_races(&program, 2)).args(["two_puts"]).run().fails_with("all PEs must be on one host");
}
