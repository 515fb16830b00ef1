//! Saying what went wrong, and ending the job.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use modex::flush_streams;

use super::call::Call;
use super::launcher::launcher;
use super::{call_site, descriptors};

/// The job's status, once this process has begun to end it.
static ENDING: OnceLock<i32> = OnceLock::new();

/// See [`is_detached`]. It guards no data.
static DETACHED: AtomicBool = AtomicBool::new(false);

/// See [`report_once_a_host`].
static FIRST_ON_HOST: OnceLock<fn() -> bool> = OnceLock::new();

impl Call {
    /// Ends the job with one line that names this PE, this call, the `reason` and, if it is known, the caller's line.
    #[cold]
    #[inline(never)]
    pub fn fail(self, reason: impl Display) -> ! {
        let line = last_line(format_args!("{self}: {reason}"));
        // Only the PE that speaks reads the program's debug information.
        end_with(1, || {
            line + &call_site::source_line().map_or(String::new(), |site| format!(" (called from {site})"))
        })
    }

    /// Prints that line for a process that is about to die of a signal, unless another is to speak.
    pub fn report_crash(self, reason: impl Display) {
        let line = last_line(format_args!("{self}: {reason}"));
        if !is_detached() {
            await_turn(1);
        }
        print(line);
    }

    /// Prints that line, and leaves the job alone.
    #[cold]
    pub fn report(self, reason: impl Display) {
        print(line(format_args!("{self}: {reason}")));
    }
}

/// Has a failing PE speak only if it `is_first` on its host, since PEs tend to make the same mistake at once.
pub(crate) fn report_once_a_host(is_first: fn() -> bool) {
    let _ = FIRST_ON_HOST.set(is_first);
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

/// Returns at once for the first to fail on this host, which is to end the job with `status`. Should it not manage,
/// the others do after a while.
fn await_turn(status: i32) {
    if !(ENDING.set(status).is_ok() && FIRST_ON_HOST.get().is_none_or(|is_first| is_first())) {
        std::thread::sleep(std::time::Duration::from_secs(5));
    }
}

/// Ends the job with one line, and `status`.
pub(crate) fn fail_with(status: i32, text: impl Display) -> ! {
    let line = last_line(text);
    end_with(status, || line)
}

fn end_with(status: i32, line: impl FnOnce() -> String) -> ! {
    flush_streams();
    await_turn(status);
    let line = line();
    match launcher() {
        Ok(launcher) => launcher.abort(status, Some(&line)),
        Err(_) => print(line),
    }
    // SAFETY: always sound. The program's exit handlers are skipped, since they may call the library.
    unsafe { libc::_exit(status) }
}

/// Ends the job with `status`, and this process as `exit` does.
pub(crate) fn end_job(status: i32) -> ! {
    if ENDING.set(status).is_err() {
        // Exit must not run twice, whether this is another thread or one of the exit handlers.
        flush_streams();
        // SAFETY: always sound.
        unsafe { libc::_exit(status) }
    }
    flush_streams();
    if let Ok(launcher) = launcher() {
        launcher.abort(status, None);
    }
    // Only now, or another thread's collective could end the process before the launcher has heard.
    detach();
    std::process::exit(status)
}

/// Whether no peer will answer this process: the job is ending, exit has finalized for the program, or it is a PE's
/// forked child. Exit handlers commonly free and finalize then, and those calls then do nothing.
#[inline]
pub(crate) fn is_detached() -> bool {
    DETACHED.load(Relaxed)
}

/// Notes that no peer will answer this process any more.
pub(crate) fn detach() {
    DETACHED.store(true, Relaxed);
}

/// Has forked children know that they are no PEs.
pub(crate) fn detach_children() {
    hooks::at_fork(hooks::Fork::Detach, hooks::ForkHook { before: || {}, parent: || {}, child: detach });
}

/// Ends the process if it is detached, since `call` wants a result from its peers. The job is left alone.
#[inline]
pub(crate) fn require_peers(call: Call) {
    if is_detached() {
        refuse(call);
    }
}

#[cold]
fn refuse(call: Call) -> ! {
    if ENDING.get().is_none() {
        let why = if modex::status::phase() == modex::status::Phase::Finalized {
            "called after shmem_finalize"
        } else {
            "a forked child is no PE, and cannot take part in a collective"
        };
        print(line(format_args!("{call}: {why}")));
    }
    flush_streams();
    // SAFETY: always sound.
    unsafe { libc::_exit(*ENDING.get().unwrap_or(&1)) }
}
