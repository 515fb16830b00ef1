//! Starts and supervises OpenSHMEM jobs.
//!
//! The command that the user runs holds the *job*, and each host has an *agent* that owns the PEs there. They
//! trade the same messages whether the agent is this process or another copy of the program across a network, so
//! a job on one host is a job with one agent and no socket. Each process is one event loop.
//!
//! | Module | Job |
//! |---|---|
//! | `options` | the command line, other launchers' spellings, and the variables that options set |
//! | `hosts` | hostfiles, host lists, rank files and schedulers' allocations |
//! | `placement` | which PE runs on which host |
//! | `cores` | lists of cores, as users write them |
//! | `job` | starting agents, the terminal, signals, and the verdict on the job |
//! | `agent` | one host's PEs: starting, binding, output, the modex, failures |
//! | `protocol` | what the job and an agent say to each other |
//! | `invitation` | how an agent finds its job |
//! | `error`, `ranges` | what went wrong, and lists such as `0,2-63`, in words |
//! | `sys` | the event loop's plumbing: readiness, sockets, encryption, signals, process groups |

mod agent;
mod cores;
mod error;
mod hosts;
mod invitation;
mod job;
mod options;
mod placement;
mod protocol;
mod ranges;
mod sys;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use self::error::{Mistake, Result, reason};

/// The command line of oshrun, for making its man page and shell completions.
pub fn command() -> clap::Command {
    options::Options::command()
}

/// Runs the command, as the user's job or as an agent of one.
pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let outcome = match &words[..] {
        [_, flag] if flag == invitation::AGENT_FLAG => agent::serve().map(|()| 0),
        _ => job::run(&options::Options::from_words(words).unwrap_or_else(|error| error.exit())),
    };
    outcome.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "oshrun: {error}");
            ExitCode::from(if error.is::<Mistake>() { Mistake::STATUS } else { 1 })
        },
        ExitCode::from,
    )
}
