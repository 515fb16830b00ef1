//! The safe Rust interface, in real jobs.

use std::fs;
use std::process::Command;

use shmem_tests::beds::Host;
use shmem_tests::{Job, command, have, have_program, root, run, rust_example, scratch, xtask};

const API: &str = env!("CARGO_BIN_EXE_rust-api");

/// Builds can take longer than any job may.
fn build(cargo: &mut Command) {
    let built = cargo.output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
}

#[test]
fn every_method_gives_the_right_result() {
    for pes in [1, 2, 3, 7] {
        assert_eq!(Job::new(API).pes(pes).run().succeeds().stdout, "ok\n");
    }
    assert_eq!(Job::new(API).pes(3).options(["--check"]).run().succeeds().stdout, "ok\n");
}

#[test]
fn every_method_gives_the_right_result_over_a_network() {
    let Some(host) = Host::with_ucx() else { return };
    let job = host.over_ucx(Job::new(API).pes(3));
    assert_eq!(job.run().succeeds().stdout, "ok\n");
}

#[test]
fn mistakes_end_the_job_and_say_why() {
    for (mistake, message) in [
        ("panic", "shmem::run: panicked: only PE 0 may be here"),
        ("caught panic in a phase", "Symmetric::with_local: panicked: in the phase"),
        ("different arrays", "collectives differ: this PE called Symmetric::with_local"),
        ("phase against barrier", "PE 1 "),
        ("different lengths", "World::array for 2 bytes"),
        ("different alignments", "World::aligned_array for 16 bytes aligned to 16"),
        ("no such PE", "Remote::write: there is no PE 2 (the job has 2 PEs)"),
        ("index", "index 4 is out of bounds for a symmetric slice of length 4"),
        ("length", "the symmetric slice has length 4, but the local one 5"),
        ("strides", "reach past the destination, of length 4"),
        ("overlap", "dest and source overlap"),
        ("collect", "the PEs give 8 bytes, but dest has room for 4"),
    ] {
        let outcome = Job::new(API).pes(2).args([mistake]).run().fails_with(message);
        assert_eq!((outcome.status.code(), outcome.stdout.as_str()), (Some(1), ""), "{mistake}");
    }
    assert_eq!(Job::new(API).pes(2).args(["exit"]).run().status.code(), Some(7));
}

#[test]
fn the_tools_understand_rusts_calls() {
    let job = Job::new(API).pes(2);
    job.clone()
        .options(["--timeout", "3"])
        .args(["early end"])
        .run()
        .fails_with("PE 1: the end of shmem::run");
    job.options(["--races"]).args(["local write races"]).run().fails_with("PE 0: a Remote::write writes it");
}

/// A `compile_fail` doctest would pass on any error, such as a misspelt method: stable rustdoc ignores its error code.
#[test]
fn misuses_are_rejected_by_the_compiler_for_the_right_reason() {
    let deps = std::path::Path::new(API).with_file_name("deps");
    let is_library = |name: &str| name.starts_with("libshmem-") && name.ends_with(".rlib");
    let files =
        fs::read_dir(&deps).unwrap().flatten().filter(|file| is_library(&file.file_name().to_string_lossy()));
    let library = files.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path();
    let (folder, blocks) = (scratch(), include_str!("../rust/misuse.md").split("```").skip(1).step_by(2));
    for (error, body) in blocks.map(|block| block.split_once('\n').unwrap()) {
        fs::write(folder.path().join("main.rs"), format!("fn main() {{\n{body}}}\n")).unwrap();
        let mut rustc = command(std::path::Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc
            .current_dir(&folder)
            .args(["--edition=2024", "--emit=metadata", "-Awarnings", "main.rs", "-L"])
            .arg(&deps);
        run(rustc.arg(format!("--extern=shmem={}", library.display()))).fails_with(error);
    }
}

#[test]
fn lengths_from_a_peer_in_another_collective_are_not_trusted() {
    let Some(host) = Host::with_ucx() else { return };
    let job = host.over_ucx(Job::new(API).pes(2)).args(["collect against a reduction"]);
    job.run().fails_with("collectives differ").fails_with("called Team::collect");
}

#[test]
fn the_examples_check_their_own_results() {
    for example in ["ring", "heat", "histogram", "bucket_sort", "bfs", "kmers"] {
        for pes in [1, 3] {
            let outcome = Job::new(rust_example(example)).pes(pes).run().succeeds();
            assert!(outcome.stdout.ends_with(": correct\n"), "{}", outcome.stdout);
        }
    }
}

#[test]
#[ignore = "slow"]
fn xtask_runs_a_rust_example() {
    build(command(env!("CARGO")).current_dir(root()).args([
        "build",
        "--release",
        "--example",
        "hello_oshmem",
    ]));
    shmem_tests::prefix();
    let outcome = run(xtask().args(["run", "-np", "4", "examples/hello_oshmem.rs"])).succeeds();
    assert_eq!(outcome.stdout.lines().filter(|line| line.starts_with("Hello from PE")).count(), 4);
}

#[test]
#[ignore = "slow"]
fn cargo_install_and_a_git_dependency_are_all_that_it_takes() {
    if !have_program("git") || !have("a git checkout", root().join(".git").exists()) {
        return;
    }
    let (folder, url) = (scratch(), format!("file://{}", root().display()));
    let project = folder.path();
    let dependency = format!("shmem = {{ git = \"{url}\" }}");
    let manifest = format!("[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n");
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::create_dir(project.join("src")).unwrap();
    fs::copy(root().join("examples/ring.rs"), project.join("src/main.rs")).unwrap();
    for args in [&["install", "--git", &url, "oshrun", "--debug", "--root", "."][..], &["build"]] {
        build(
            command(env!("CARGO"))
                .current_dir(project)
                .env("CARGO_TARGET_DIR", project.join("target"))
                .args(args),
        );
    }
    let outcome =
        run(command(project.join("bin/oshrun")).current_dir(project).args(["-np", "4", "target/debug/user"]));
    assert_eq!(outcome.succeeds().stdout, "ring: 400 hops in 100 laps: correct\n");
}
