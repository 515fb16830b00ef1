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

use std::fs;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use shmem_tests::{Job, Outcome, TIME_LIMIT, compile};

/// A job whose PEs run a shell script.
fn script(pes: usize, text: &str) -> Job {
    Job::new("sh").pes(pes).args(["-c", text])
}

/// A job of `tests/c/failures.c`.
fn scenario(pes: usize, args: &[&str]) -> Job {
    Job::new(compile("tests/c/failures.c")).pes(pes).args(args)
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

/// Polls until `done`, and panics if that never comes.
#[track_caller]
fn eventually(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < TIME_LIMIT, "never saw that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn kill(pid: i32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

/// A variable that every process of one job carries, on every host, so that they can be found.
struct Mark(String);

impl Mark {
    fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self(format!("{}.{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)))
    }

    fn on(&self, job: Job) -> Job {
        job.env("FERRITE_TEST_MARK", &self.0).options(["-x", "FERRITE_TEST_MARK"])
    }

    fn processes(&self) -> Vec<i32> {
        let wanted = format!("FERRITE_TEST_MARK={}", self.0);
        let has_mark = |pid: &i32| {
            let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|variable| variable == wanted.as_bytes())
        };
        let pids =
            fs::read_dir("/proc").unwrap().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        pids.filter(has_mark).collect()
    }

    #[track_caller]
    fn assert_gone(&self) {
        eventually("the job's processes are gone", || self.processes().is_empty());
    }
}

/// Runs a job that must end with `status` and leave nothing, with one line on standard error that holds `parts`,
/// or with none if there are no parts.
#[track_caller]
fn ends(job: Job, status: i32, parts: &[&str]) -> Outcome {
    let mark = Mark::new();
    let outcome = mark.on(job).run();
    assert_eq!(outcome.status.code(), Some(status), "{outcome}");
    assert_eq!(outcome.stderr.lines().count(), parts.len().min(1), "{outcome}");
    assert!(parts.iter().all(|part| outcome.stderr.contains(part)), "expected {parts:?} from {outcome}");
    mark.assert_gone();
    outcome
}
