//! Saying what went wrong, in the line with which the job is ended.

use std::fmt::Display;
use std::io::{self, Write};

use modex::status;

use super::call::Call;
use super::launcher::launcher;
use super::{call_site, descriptors, ending};

impl Call {
    /// Ends the job with one line that names this PE, this call, the `reason` and, if it is known, the caller's line.
    #[cold]
    #[inline(never)]
    pub fn fail(self, reason: impl Display) -> ! {
        let line = last_line(format_args!("{self}: {reason}"));
        // Only the PE that speaks reads the program's debug information.
        ending::fail(1, || {
            line + &call_site::source_line().map_or(String::new(), |site| format!(" (called from {site})"))
        })
    }

    /// Prints that line for a process that is about to die of a signal, unless another is to speak.
    pub fn report_crash(self, reason: impl Display) {
        let line = last_line(format_args!("{self}: {reason}"));
        ending::before_crash_report();
        print(line);
    }

    /// Prints that line, and leaves the job alone.
    #[cold]
    pub fn report(self, reason: impl Display) {
        print(line(format_args!("{self}: {reason}")));
    }
}

/// A line for standard error that says which PE it is from.
pub(crate) fn line(text: impl Display) -> String {
    match launcher() {
        Ok(launcher) => {
            format!("shmem: PE {} on {}: {text}", launcher.identity().rank, launcher.identity().host_name)
        }
        Err(_) => format!("shmem: {text}"),
    }
}

/// Prints a whole line with one write, so that lines from different PEs do not mix.
pub(crate) fn print(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Ends the job with one line, and status 1.
pub(crate) fn fail(text: impl Display) -> ! {
    fail_with(1, text)
}

/// The [`line`] that explains a failure.
fn last_line(text: impl Display) -> String {
    let line = line(text);
    if line.contains("ulimit -n") { line } else { format!("{line}{}", descriptors::advice(&line)) }
}

/// Ends the job with one line, and `status`.
pub(crate) fn fail_with(status: i32, text: impl Display) -> ! {
    let line = last_line(text);
    ending::fail(status, || line)
}

/// Ends the process if it is detached, since `call` wants a result from its peers. The job is left alone.
#[inline]
pub(crate) fn require_peers(call: Call) {
    if ending::is_detached() {
        refuse(call);
    }
}

#[cold]
fn refuse(call: Call) -> ! {
    let why = match status::phase() {
        status::Phase::FinalizedAtExit => "called after exit has finalized",
        _ => {
            "a forked child, or a signal handler that interrupted the library, cannot take part in a collective"
        }
    };
    ending::give_up(|| call.report(why))
}
