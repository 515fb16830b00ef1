//! oshrun as its users meet it.

mod agents;
mod containers;
mod endings;
mod failures;
mod hangs;
mod options;
mod schedulers;
mod sections;
mod signals;
mod soak;
mod starting;
mod streams;

use std::ffi::OsStr;
use std::sync::atomic::{AtomicU32, Ordering};

use procfs::process::{Process, all_processes};
use shmem_tests::beds::*;
use shmem_tests::*;

/// A job whose PEs run a shell script.
fn script(pes: usize, text: &str) -> Job {
    Job::sh(text).pes(pes)
}

/// A job of `tests/c/failures.c`.
fn scenario(pes: usize, args: &[&str]) -> Job {
    Job::new(compile("tests/c/failures.c")).pes(pes).args(args)
}

/// Polls until `done`, and panics if that never comes.
#[track_caller]
fn eventually(what: &str, done: impl FnMut() -> bool) {
    assert!(within(TIME_LIMIT, done), "never saw that {what}");
}

/// A variable that every process of one job carries, on every host, so that they can be found.
struct Mark(String);

impl Mark {
    fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self(format!("{}.{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)))
    }

    fn on(&self, job: Job) -> Job {
        job.env("FERRITE_TEST_MARK", &self.0).with("-x FERRITE_TEST_MARK")
    }

    fn processes(&self) -> Vec<i32> {
        let mark = |process: &Process| process.environ().ok()?.remove(OsStr::new("FERRITE_TEST_MARK"));
        all_processes()
            .unwrap()
            .flatten()
            .filter(|it| mark(it).is_some_and(|it| it == *self.0))
            .map(|it| it.pid)
            .collect()
    }

    #[track_caller]
    fn assert_gone(&self) {
        eventually("the job's processes are gone", || self.processes().is_empty());
    }
}

/// Runs a program that checks itself, and asserts that it says `ok` and leaves nothing.
#[track_caller]
fn passes(job: Job) {
    ends(job, 0, &[]).prints("ok\n");
}

/// Runs a job that must end with `status` and leave nothing, with one line on standard error that holds `parts`,
/// or with none if there are no parts.
#[track_caller]
fn ends(job: Job, status: i32, parts: &[&str]) -> Outcome {
    let mark = Mark::new();
    let outcome = mark.on(job).run().exits(status).says(parts);
    mark.assert_gone();
    outcome
}
