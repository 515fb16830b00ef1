//! Symmetric statics, in every way that a program is linked and watched.

use std::path::PathBuf;

use shmem_tests::beds::*;
use shmem_tests::*;

const PROGRAMS: [&str; 4] = ["early", "fork", "threads", "large"];
const LINKS: [&[&str]; 4] =
    [&["-fPIE", "-pie"], &["-fno-PIE", "-no-pie"], &["-Wl,-z,norelro"], &["-static-libshmem"]];

fn build(name: &str, flags: &[&str]) -> PathBuf {
    compile_with(format!("tests/c/statics/{name}.c"), flags)
}

#[test]
fn however_the_program_is_linked() {
    for flags in LINKS {
        PROGRAMS.iter().for_each(|name| Job::new(build(name, flags)).pes(2).passes());
        Job::new(compile_with("tests/c/constants.c", flags)).pes(3).passes();
    }
    for name in ["setup", "threads"] {
        Job::new(api_build(name).flags(["-static-libshmem", "-no-pie"]).finish()).pes(2).passes();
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
            Job::new(build(name, flags)).pes(2).passes();
        }
    }
}

#[test]
fn under_valgrind() {
    needs!("valgrind");
    // The search for leaks reads all that is mapped at exit, which in a forked child is every heap.
    for (name, leaks) in [("early", "--leak-check=summary"), ("fork", "--leak-check=no")] {
        Job::new("valgrind")
            .pes(2)
            .args(["-q", "--error-exitcode=9", leaks])
            .args([build(name, &[])])
            .passes();
    }
}

/// The debugger must see a value that a peer put.
#[test]
fn under_gdb() {
    needs!("gdb");
    let commands = ["break shmem_finalize", "run", "print in_bss[1]", "continue"];
    let gdb = Job::new("gdb").args(["-nx", "-batch", "-iex", "set breakpoint pending on"]);
    let gdb = gdb.args(commands.iter().flat_map(|command| ["-ex", command])).args([build("early", &[])]);
    let outcome = gdb.pes(2).run().succeeds();
    let printed = |line| outcome.stdout.lines().any(|printed| printed == line);
    assert!(printed("$1 = 0") && printed("$1 = 1") && printed("ok"), "{outcome}");
}

#[test]
fn a_program_that_loads_the_library_later_keeps_its_statics_private() {
    let host = compile_with("tests/c/statics/host.c", &["-Wl,--as-needed", "-ldl"]);
    for global in ["0", "1"] {
        Job::new(&host).pes(2).args([prefix().join("lib/libshmem.so")]).args([global]).passes();
    }
}

#[test]
fn constants_are_read_from_the_pe_that_is_named() {
    let job = Job::new(compile("tests/c/constants.c")).pes(3);
    job.clone().with("--check").passes();
    let Some(cluster) = Cluster::new(2) else { return };
    for transport in [UCX, OFI] {
        let job = cluster.launch(job.clone()).with("-H node1,node2:2").with(transport);
        job.passes();
        job.env("SHMEM_OFI_FORCE", "hardware").passes();
    }
}
