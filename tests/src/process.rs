//! Runs any command with a time limit.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

/// How long a command may take. It only has to catch a hang, even on a busy machine.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

const POLL: Duration = Duration::from_millis(5);

/// A command with no input, and without the variables that would change what a test sees.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    const OURS: &[&str] = &[
        "SHMEM_",
        "SMA_",
        "OSHCC_",
        "SLURM_",
        "PBS_",
        "LSB_",
        "PE_HOSTFILE",
        "PMI_",
        "PMIX_",
        "LD_LIBRARY_PATH",
    ];
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if OURS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null());
    command
}

/// Runs a command to its end, and panics if that takes longer than [`TIME_LIMIT`].
#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    spawn(command).wait(TIME_LIMIT)
}

/// Runs a command that must succeed and may have much to build, and returns its output.
#[track_caller]
pub fn slowly(command: &mut Command) -> String {
    spawn(command).wait(Duration::from_secs(1800)).succeeds().stdout
}

/// Polls until `done`, and returns whether that came within `limit`.
pub fn within(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(POLL);
    }
    true
}

/// Sends a signal to a process, or with a negative `pid` to a group.
pub fn kill(pid: i32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

/// The lines of `text`, in an order that does not depend on which PE printed first.
pub fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

/// Starts a command in a process group of its own, and collects its output.
#[track_caller]
pub fn spawn(command: &mut Command) -> Running {
    // Files, unlike pipes, neither fill up nor make us wait for a stray process that holds them.
    let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().expect("a file for the output"));
    let append = |file: &NamedTempFile| std::fs::File::options().append(true).open(file).expect("that file");
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
    match command.stdout(append(&stdout)).stderr(append(&stderr)).process_group(0).spawn() {
        Ok(child) => Running { child, line, stdout, stderr, started: Instant::now() },
        Err(error) => panic!("cannot run {line}: {error}"),
    }
}

/// A command that has been started. Dropping it kills its process group.
#[must_use]
pub struct Running {
    /// The process, for its id and its input.
    pub child: Child,
    line: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    started: Instant,
}

fn text(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).expect("the output")).into_owned()
}

impl Running {
    /// Sends a signal to the process alone.
    pub fn signal(&self, signal: i32) {
        kill(self.child.id() as i32, signal);
    }

    /// Waits until `wanted` is in the output or the errors, and returns the output so far.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: &str) -> String {
        loop {
            let over = self.status().is_some() || self.started.elapsed() > TIME_LIMIT;
            let (stdout, stderr) = (text(&self.stdout), text(&self.stderr));
            if stdout.contains(wanted) || stderr.contains(wanted) {
                return stdout;
            }
            assert!(!over, "{} never printed {wanted:?}\n{stdout}{stderr}", self.line);
            std::thread::sleep(POLL);
        }
    }

    /// Waits for the end, and panics if `limit` passes first.
    #[track_caller]
    pub fn wait(mut self, limit: Duration) -> Outcome {
        within(limit, || self.status().is_some());
        let status = self.status();
        let (line, stdout, stderr) = (self.line.clone(), text(&self.stdout), text(&self.stderr));
        match status {
            Some(status) => Outcome { line, status, stdout, stderr, elapsed: self.started.elapsed() },
            None => panic!("{line} was still running after {limit:?}\n{stdout}{stderr}"),
        }
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child is ours")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.status().is_none() {
            // The leader is not reaped, so the group is still ours.
            kill(-(self.child.id() as i32), libc::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

/// How a command ended. Its `Display` form has everything that a failed assertion should show.
pub struct Outcome {
    line: String,
    /// The exit status.
    pub status: ExitStatus,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The time from its start to its end.
    pub elapsed: Duration,
}

impl Outcome {
    /// Asserts that the status is 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.status.success(), "{self}");
        self
    }

    /// Asserts that the status is 0 and that standard error is empty.
    #[track_caller]
    pub fn succeeds_quietly(self) -> Self {
        assert!(self.status.success() && self.stderr.is_empty(), "{self}");
        self
    }

    /// Asserts that, and what standard output is.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout == text, "expected {text:?} from {self}");
        self.succeeds_quietly()
    }

    /// Asserts what the status is.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert!(self.status.code() == Some(status), "expected status {status} from {self}");
        self
    }

    /// Asserts that standard error is one line that holds all of `parts`, or is empty if there are none.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        let has_all = parts.iter().all(|part| self.stderr.contains(part));
        assert!(
            has_all && self.stderr.lines().count() == parts.len().min(1),
            "expected {parts:?} from {self}"
        );
        self
    }

    /// Asserts that standard output holds all of `parts`.
    #[track_caller]
    pub fn shows(self, parts: &[&str]) -> Self {
        assert!(parts.iter().all(|part| self.stdout.contains(part)), "expected {parts:?} from {self}");
        self
    }

    /// Asserts that the status is not 0 and that standard error holds `message`.
    #[track_caller]
    pub fn fails_with(self, message: &str) -> Self {
        assert!(!self.status.success() && self.stderr.contains(message), "expected {message:?} from {self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})\n--- stdout\n{}--- stderr\n{}", self.line, self.status, self.stdout, self.stderr)
    }
}
