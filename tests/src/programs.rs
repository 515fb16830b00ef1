//! The programs of `tests/c/api`, which between them call every function and check its result.
//!
//! Each is right on any transport, on any spread of up to 64 PEs over hosts, and under `--check`.
//! It takes no arguments, prints `ok` once, and exits with 0.

use std::path::PathBuf;

use crate::Build;

/// Their names.
pub const API_PROGRAMS: &[&str] = &[
    "setup",
    "legacy",
    "memory",
    "teams",
    "contexts",
    "rma",
    "atomics",
    "signals",
    "waits",
    "collectives",
    "reductions",
    "active_sets",
    "mailboxes",
    "requests",
    "scatters",
    "locks",
    "progress",
    "threads",
];

/// How one of them is compiled. Optimizing their thousands of calls would take longer than running them.
/// They bind functions lazily, so that the loader can say which were called.
pub fn api_build(name: &str) -> Build {
    Build::new(format!("tests/c/api/{name}.c")).flags(["-O0", "-g1", "-DFERRITE_API=", "-Wl,-z,lazy"])
}

/// One of them, compiled.
pub fn api_program(name: &str) -> PathBuf {
    api_build(name).finish()
}
