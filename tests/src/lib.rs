//! The harness for whole-job tests: real programs, built and launched by the installed commands.
//!
//! ```no_run
//! use shmem_tests::{Job, compile};
//!
//! let hello = compile("examples/hello_oshmem.c");
//! let outcome = Job::new(hello).pes(4).options(["--tag-output"]).run().succeeds();
//! assert_eq!(outcome.stdout.lines().count(), 4);
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `tree` | the installed tree under test, and scratch folders |
//! | `build` | compiles C and C++ programs, and keeps them between runs |
//! | `job` | runs a program under oshrun |
//! | `process` | runs any command with a time limit |
//! | [`beds`] | private networks, several hosts, sshd and Slurm on one machine |
//! | `programs` | the self-checking programs that cover the C interface |
//! | `needs` | skips a test whose system package is missing |
//!
//! `FERRITE_TEST_OPTIONS` adds oshrun options to every job: set it to `--check` to rerun the
//! suite with the checks on.

pub mod beds;
mod build;
mod job;
mod needs;
mod process;
mod programs;
mod tree;

pub use build::{Build, compile};
pub use job::Job;
pub use needs::{find_program, have, have_library, have_program, have_root};
pub use process::{Outcome, Running, TIME_LIMIT, command, run, spawn};
pub use programs::{API_PROGRAMS, api_build, api_program};
pub use tree::{bin, prefix, root, rust_example, scratch, target, xtask};
