//! The short path that `shmem.h` compiles into programs, and the tools that must still see every call.

use std::path::PathBuf;

use shmem_tests::beds::*;
use shmem_tests::*;

const WRAP: &str = "-Wl,--wrap=shmem_long_p,--wrap=shmem_ctx_int_atomic_fetch_add,--wrap=shmem_getmem,\
    --wrap=shmem_my_pe,--wrap=shmem_quiet";

fn build(compiler: &str, name: &str, flags: &[&str]) -> PathBuf {
    let build = Build::new(format!("tests/c/inline/{name}.c")).compiler(compiler);
    let build = if compiler.ends_with("++") { build.cxx() } else { build };
    build.flags(["-O2"]).flags(flags.iter().copied()).finish()
}

fn needs_no_call(compiler: &str) {
    for flags in [&[][..], &["-fno-pie", "-no-pie"]] {
        Job::new(build(compiler, "alone", flags)).pes(3).args(["inline"]).run().succeeds();
    }
}

fn wrappers_see_every_call(compiler: &str) {
    let tool = root().join("tests/c/inline/tool.c").display().to_string();
    let preload = format!("LD_PRELOAD={}", build(compiler, "tool", &["-shared", "-fPIC"]).display());
    let preloaded = Job::new("env").args([preload]).args([build(compiler, "watched", &[])]);
    let linked = [
        &["-DTOOL_BEFORE"][..],
        &["-DTOOL_AFTER"],
        &[&tool],
        &[&tool, "-static-libshmem"],
        &[&tool, "-DLINKER_WRAPS", WRAP],
    ];
    for job in linked.map(|flags| Job::new(build(compiler, "watched", flags))).into_iter().chain([preloaded])
    {
        let outcome = job.clone().pes(2).run().succeeds();
        let counts = outcome.stdout.matches("seen: 10 p, 10 fetch_add, 20 getmem, 11 my_pe, 20 quiet\n");
        assert_eq!(counts.count(), 2, "{job:?}: {outcome}");
    }
}

fn our_tools_see_every_call(compiler: &str) {
    let job = Job::new(build(compiler, "mistakes", &[])).pes(2).args(["past the block"]);
    job.run().succeeds();
    job.with("--check").run().fails_with("shmem_long_p: ");

    let folder = scratch();
    let job = Job::new(build(compiler, "watched", &[])).pes(2);
    job.with("--profile").options([folder.path()]).run().succeeds();
    let profile = read_json(&folder, "profile.json");
    for (routine, calls) in
        [("shmem_long_p", 20), ("shmem_getmem", 40), ("shmem_int_finc", 20), ("shmem_fence", 20)]
    {
        assert_eq!(profile["routines"][routine]["calls"], calls, "{routine}");
    }
}

fn mistakes_are_named(compiler: &str) {
    let job = Job::new(build(compiler, "mistakes", &[])).pes(2);
    for (mistake, report) in [
        ("large PE", "shmem_long_p: there is no PE 2"),
        ("negative PE", "shmem_long_atomic_inc: there is no PE -1"),
        ("PE outside the team", "shmem_ctx_long_p: there is no PE 2"),
        ("stack", "is not symmetric"),
        ("below the heap", "is not symmetric"),
        ("past the heap", "run past the end of the symmetric heap"),
        ("invalid context", "shmem_ctx_long_p: the context is SHMEM_CTX_INVALID"),
        ("destroyed context", "shmem_ctx_quiet: the context has been destroyed"),
        ("null source", "shmem_long_put: cannot use the address 0x8"),
        ("null source", " at mistakes.c:21)"),
        ("null result", "shmem_long_atomic_fetch_nbi: cannot use the address 0x8"),
        ("after finalize", "shmem_my_pe: called after shmem_finalize"),
    ] {
        job.clone().args([mistake]).run().fails_with(report);
    }
}

macro_rules! under {
    ($($module:ident: $compiler:literal),+) => {$(
        mod $module {
            under!($compiler => needs_no_call, wrappers_see_every_call, our_tools_see_every_call, mistakes_are_named);
        }
    )+};
    ($compiler:literal => $($test:ident),+) => {$(
        #[test]
        fn $test() {
            if super::have_program($compiler) {
                super::$test($compiler);
            }
        }
    )+};
}

under!(gcc: "gcc", gxx: "g++", clang: "clang", clangxx: "clang++");

#[test]
fn every_kind_of_atomic_is_right_when_inlined() {
    Job::new(compile_with("tests/c/api/atomics.c", &["-DFEW_TYPES"])).pes(3).run().succeeds();
}

#[test]
fn a_network_is_still_used_and_driven() {
    let Some(host) = Host::with_ucx() else { return };
    let job = host.over_ucx(Job::new(build("gcc", "alone", &[])).pes(3));
    job.run().succeeds();
    job.env("SHMEM_OFI_FORCE", "hardware").run().succeeds();
}

#[test]
fn neighbours_may_have_any_numbers() {
    let Some(cluster) = Cluster::new(2) else { return };
    let job = cluster.launch(Job::new(build("gcc", "alone", &[]))).env("UCX_TLS", "tcp,self");
    for placement in ["slot", "node"] {
        job.clone().options(["-H", "node1:2,node2:2", "--map-by", placement]).run().succeeds();
    }
}

#[test]
fn plain_calls_are_made_on_request_and_without_optimization() {
    for flag in ["-DSHMEM_NO_INLINE", "-O0"] {
        let job = Job::new(build("gcc", "alone", &[flag])).pes(2);
        job.run().succeeds();
        job.args(["inline"]).run().exits(128 + libc::SIGSEGV);
    }
}

#[test]
fn the_old_names_may_be_macros_for_the_new() {
    let program = build("gcc", "alone", &["-D_my_pe=shmem_my_pe", "-D_num_pes=shmem_n_pes"]);
    Job::new(program).pes(2).run().succeeds();
}
