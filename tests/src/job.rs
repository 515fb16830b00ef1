//! Runs a program under the installed oshrun.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::time::Duration;

use crate::{Outcome, Running, TIME_LIMIT, bin, command, scratch, spawn, write};

/// A job to run: `[WRAPPER...] oshrun [OPTIONS...] PROGRAM [ARGS...]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Job {
    wrapper: Vec<OsString>,
    options: Vec<OsString>,
    program: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    time_limit: Duration,
}

fn words(words: impl IntoIterator<Item: AsRef<OsStr>>) -> impl Iterator<Item = OsString> {
    words.into_iter().map(|word| word.as_ref().into())
}

impl Job {
    /// A job of `program`, with the options in `FERRITE_TEST_OPTIONS`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let options = std::env::var("FERRITE_TEST_OPTIONS").unwrap_or_default();
        Self {
            wrapper: Vec::new(),
            options: words(options.split_whitespace()).collect(),
            program: vec![program.as_ref().into()],
            variables: Vec::new(),
            time_limit: TIME_LIMIT,
        }
    }

    /// A job whose PEs run a shell script. Its arguments begin with `$0`.
    pub fn sh(script: &str) -> Self {
        Self::new("sh").args(["-c", script])
    }

    /// Sets the number of PEs.
    pub fn pes(self, count: usize) -> Self {
        self.options(["-np", &count.to_string()])
    }

    /// Adds options of oshrun.
    pub fn options(mut self, options: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.options.extend(words(options));
        self
    }

    /// Adds the options in a line of words.
    pub fn with(self, line: &str) -> Self {
        self.options(line.split_whitespace())
    }

    /// Adds arguments of the program.
    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.program.extend(words(args));
        self
    }

    /// Sets a variable in oshrun's environment.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Starts oshrun through another command, such as `ip netns exec NAME`.
    pub fn under(mut self, wrapper: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.wrapper.extend(words(wrapper));
        self
    }

    /// Starts oshrun from a script, in which it is `"$@"`. A pipeline there fails if any part does.
    pub fn in_shell(self, script: &str) -> Self {
        self.under(["bash", "-o", "pipefail", "-c", script, "bash"])
    }

    /// Replaces the usual [`TIME_LIMIT`].
    pub fn time_limit(mut self, seconds: u64) -> Self {
        self.time_limit = Duration::from_secs(seconds);
        self
    }

    /// The command, for a test that sets up its input or its folder and then calls [`spawn`].
    pub fn command(&self) -> Command {
        let line = [&self.wrapper[..], &[bin("oshrun").into()], &self.options, &self.program].concat();
        let mut oshrun = command(&line[0]);
        oshrun.args(&line[1..]).envs(self.variables.clone());
        oshrun
    }

    /// Starts the job.
    pub fn spawn(&self) -> Running {
        spawn(&mut self.command())
    }

    /// Runs the job to its end, and panics if that takes longer than its time limit.
    #[track_caller]
    pub fn run(&self) -> Outcome {
        self.spawn().wait(self.time_limit)
    }

    /// The same, with these bytes as its input.
    #[track_caller]
    pub fn feed(&self, input: impl AsRef<[u8]>) -> Outcome {
        let folder = scratch();
        let file = std::fs::File::open(write(&folder, "input", input)).expect("the input");
        spawn(self.command().stdin(file)).wait(self.time_limit)
    }

    /// Runs a program that checks itself, and asserts that it says `ok` and nothing else.
    #[track_caller]
    pub fn passes(&self) {
        self.run().prints("ok\n");
    }
}
