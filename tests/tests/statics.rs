//! Symmetric statics, in every way that a program is linked and watched.

use std::path::PathBuf;

use shmem_tests::beds::Cluster;
use shmem_tests::{
    Build, Job, api_build, bin, command, compile, have, have_program, prefix, root, run, scratch,
};

const PROGRAMS: [&str; 4] = ["early", "fork", "threads", "large"];

fn build(name: &str, flags: &[&str]) -> PathBuf {
    Build::new(format!("tests/c/statics/{name}.c")).flags(flags.iter().copied()).finish()
}

fn passes(job: Job) {
    assert_eq!(job.pes(2).run().succeeds_quietly().stdout, "ok\n");
}

fn all_pass_with(flags: &[&str]) {
    PROGRAMS.iter().for_each(|name| passes(Job::new(build(name, flags))));
}

#[test]
fn position_independent() {
    all_pass_with(&["-fPIE", "-pie"]);
}

#[test]
fn at_a_fixed_address() {
    all_pass_with(&["-fno-PIE", "-no-pie"]);
}

#[test]
fn without_relro() {
    all_pass_with(&["-Wl,-z,norelro"]);
}

#[test]
fn with_the_static_library() {
    all_pass_with(&["-static-libshmem"]);
    for name in ["setup", "threads"] {
        passes(Job::new(api_build(name).flags(["-static-libshmem", "-no-pie"]).finish()));
    }
}

#[test]
fn under_address_sanitizer() {
    let probe = ["-fsanitize=address", "examples/hello_oshmem.c", "-o"];
    let linked =
        run(command(bin("oshcc")).current_dir(root()).args(probe).arg(scratch().path().join("probe")));
    if !have("the compiler's AddressSanitizer library", linked.status.success()) {
        return;
    }
    for flags in [&["-fsanitize=address"][..], &["-fsanitize=address", "-static-libshmem"]] {
        for name in ["early", "fork"] {
            passes(Job::new(build(name, flags)));
        }
    }
}

#[test]
fn under_valgrind() {
    if have_program("valgrind") {
        // The search for leaks reads all that is mapped at exit, which in a forked child is every heap.
        for (name, leaks) in [("early", "--leak-check=summary"), ("fork", "--leak-check=no")] {
            passes(Job::new("valgrind").args(["-q", "--error-exitcode=9", leaks]).args([build(name, &[])]));
        }
    }
}

/// The debugger must see a value that a peer put.
#[test]
fn under_gdb() {
    if have_program("gdb") {
        let commands = ["break shmem_finalize", "run", "print in_bss[1]", "continue"];
        let gdb = Job::new("gdb").args(["-nx", "-batch", "-iex", "set breakpoint pending on"]);
        let gdb = gdb.args(commands.iter().flat_map(|command| ["-ex", command])).args([build("early", &[])]);
        let outcome = gdb.pes(2).run().succeeds();
        let printed = |line| outcome.stdout.lines().any(|printed| printed == line);
        assert!(printed("$1 = 0") && printed("$1 = 1") && printed("ok"), "{outcome}");
    }
}

#[test]
fn a_program_that_loads_the_library_later_keeps_its_statics_private() {
    let host = Build::new("tests/c/statics/host.c").flags(["-Wl,--as-needed", "-ldl"]).finish();
    for global in ["0", "1"] {
        passes(Job::new(&host).args([prefix().join("lib/libshmem.so")]).args([global]));
    }
}

#[test]
fn constants_are_read_from_the_pe_that_is_named() {
    let ok = |job: Job| assert_eq!(job.pes(3).run().succeeds_quietly().stdout, "ok\n");
    for flags in
        [&["-fPIE", "-pie"][..], &["-fno-PIE", "-no-pie"], &["-static-libshmem"], &["-Wl,-z,norelro"]]
    {
        ok(Job::new(Build::new("tests/c/constants.c").flags(flags.iter().copied()).finish()));
    }
    let job = Job::new(compile("tests/c/constants.c"));
    ok(job.clone().options(["--check"]));
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(job).env("UCX_TLS", "tcp,self").options(["-H", "node1,node2:2"]);
    for transport in ["ucx", "ofi"] {
        ok(job.clone().options(["--spml", transport]));
        ok(job.clone().options(["--spml", transport]).env("SHMEM_OFI_FORCE", "hardware"));
    }
}
