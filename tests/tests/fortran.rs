//! The Fortran interface, through `oshfort` and the build systems.

use std::fs;
use std::path::PathBuf;

use shmem_tests::{Job, bin, command, have_library, have_program, prefix, root, run, scratch};
use tempfile::TempDir;

/// Compiles a program into `folder`.
fn oshfort(folder: &TempDir, source: &str, flags: &[&str]) -> PathBuf {
    run(command(bin("oshfort")).current_dir(folder).arg(root().join(source)).args(flags)).succeeds();
    folder.path().join("a.out")
}

#[test]
fn every_kind_of_routine_works_within_a_host_and_over_a_network() {
    if have_program("gfortran") {
        let folder = scratch();
        let program = oshfort(&folder, "tests/fortran/api.F90", &["-ffree-line-length-none"]);
        let mut jobs = vec![
            Job::new(&program),
            Job::new(&program).pes(4),
            Job::new(&program).pes(3).options(["--check"]),
        ];
        jobs.extend(have_library("libucp.so.0").then(|| Job::new(&program).pes(3).options(["--no-shm"])));
        for job in jobs {
            assert_eq!(job.run().succeeds_quietly().stdout, "ok\n");
        }
    }
}

#[test]
fn the_example_works_with_each_kind_of_link_and_either_spelling() {
    if have_program("gfortran") {
        for flags in
            [&["-O2", "-Wall", "-Werror"][..], &["-static-libshmem", "-fsecond-underscore"], &["-static"]]
        {
            let folder = scratch();
            let job = Job::new(oshfort(&folder, "examples/integrate.f90", flags)).pes(3).run();
            assert_eq!(job.succeeds_quietly().stdout, "pi: 3.141592654 from 3 PEs: correct\n");
        }
    }
}

#[test]
fn a_job_that_ends_early_says_why_and_keeps_every_pes_output() {
    if !have_program("gfortran") {
        return;
    }
    let built = scratch();
    let program = oshfort(&built, "tests/fortran/endings.f", &[]);
    for (how, status, says) in [
        ("exit", 7, ""),
        ("count", 1, "shmem_put4: nelems is negative (-1)"),
        ("unheld", 1, "shmem_clear_lock: this PE does not hold the lock"),
        ("twice", 1, "shmem_set_lock: this PE already holds the lock"),
        ("full", 1, "shpalloc: no room for 1073741824 words"),
    ] {
        let folder = scratch();
        let mut oshrun = command(bin("oshrun"));
        oshrun.current_dir(&folder).env("SHMEM_SYMMETRIC_SIZE", "8M").args(["-np", "3"]);
        let outcome = run(oshrun.arg(&program).arg(how));
        assert!(outcome.status.code() == Some(status) && outcome.stderr.contains(says), "{outcome}");
        for file in ["fort.10", "fort.11", "fort.12"] {
            assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), "kept\n", "{file} after {how}");
        }
    }
    let mut lenient = Job::new(&program).pes(2).args(["unheld"]).env("SHMEM_STRICT", "0").command();
    let warned = run(lenient.current_dir(&built)).succeeds();
    assert!(warned.stderr.contains("warning: shmem_clear_lock: this PE does not hold"), "{warned}");
}

#[test]
fn pkg_config_and_cmake_serve_fortran() {
    if ["gfortran", "pkg-config", "cmake", "make"].into_iter().all(have_program) {
        let script = r#"gfortran "$1/endings.f" $(pkg-config --cflags --libs shmem-fort); "$2" -np 2 ./a.out
            cmake -S "$1/cmake" -B .; cmake --build .; "$2" -np 2 ./endings; cat fort.11"#;
        let (folder, mut shell) = (scratch(), command("sh"));
        shell
            .current_dir(&folder)
            .args(["-ec", script, "sh"])
            .args([root().join("tests/fortran"), bin("oshrun")]);
        shell.env("PKG_CONFIG_PATH", prefix().join("lib/pkgconfig")).env("CMAKE_PREFIX_PATH", prefix());
        assert!(run(&mut shell).succeeds().stdout.ends_with("kept\n"));
    }
}

#[test]
fn only_gfortran_gets_gfortrans_options() {
    let show = |compiler| run(command(bin("shmemfort")).env("OSHCC_FC", compiler).arg("--showme")).stdout;
    assert!(show("").starts_with("gfortran ") && show("ccache gfortran-12").contains(" -fcray-pointer "));
    assert!(show("ifx").starts_with("ifx ") && !show("ifx").contains("-fcray-pointer"));
}
