//! The harness for whole-job tests: real programs, built and launched by the installed commands.
//!
//! ```no_run
//! use shmem_tests::{Job, compile};
//!
//! let hello = compile("examples/hello_oshmem.c");
//! let outcome = Job::new(hello).pes(4).with("--tag-output").run().succeeds();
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

pub use build::*;
pub use job::Job;
pub use needs::*;
pub use process::*;
pub use programs::*;
pub use tree::*;
