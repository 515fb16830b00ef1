//! Saying what went wrong, and ending the job.

use std::ffi::CStr;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use modex::flush_streams;
use sshmem::statics;

use crate::runtime::{Runtime, launcher};

/// The job's status, once this process has begun to end it.
static ENDING: OnceLock<i32> = OnceLock::new();

/// See [`is_detached`]. It guards no data.
static DETACHED: AtomicBool = AtomicBool::new(false);

/// The name of the routine that the program called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call(pub &'static CStr);

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string_lossy())
    }
}

impl Call {
    /// Ends the job with one line that names this PE, this call and the `reason`.
    #[cold]
    #[inline(never)]
    pub fn fail(self, reason: impl Display) -> ! {
        fail(format_args!("{self}: {reason}"))
    }

    /// The value of an operation that must succeed.
    #[inline]
    pub(crate) fn expect<T>(self, outcome: spml::Result<T>) -> T {
        outcome.unwrap_or_else(|error| self.fail(Explained(error)))
    }
}

/// A call's name, in a form that can be sent.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Name([u8; 48]);

impl Name {
    pub fn of(call: Call) -> Self {
        Self(std::array::from_fn(|i| call.0.to_bytes().get(i).copied().unwrap_or(0)))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').into()
    }
}

/// Why init failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

/// An error from below, in the user's terms.
struct Explained(spml::Error);

impl Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spml::Error::NotSymmetric { address, len } = self.0 else { return self.0.fmt(f) };
        let segment = Runtime::current().and_then(|runtime| runtime.node.memory().locate(address, 1));
        match segment {
            Some((segment, _)) => {
                let name =
                    if segment == sshmem::Segment::Heap { "symmetric heap" } else { "static variables" };
                write!(
                    f,
                    "{len} bytes at {address:#x} are not symmetric: they run past the end of the {name}"
                )
            }
            None if address == 0 => write!(f, "the address NULL is not symmetric"),
            None if statics::is_constant(address, 1) => {
                write!(
                    f,
                    "the address {address:#x} is not symmetric: it is a constant, which cannot be written"
                )
            }
            None => {
                write!(
                    f,
                    "the address {address:#x} is not symmetric (only the symmetric heap and the executable's "
                )?;
                write!(f, "global and static variables are)")?;
                statics::failure()
                    .map_or(Ok(()), |cause| write!(f, "; the statics could not be shared: {cause}"))
            }
        }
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

/// Ends the job with one line, and `status`.
pub(crate) fn fail_with(status: i32, text: impl Display) -> ! {
    let line = line(text);
    flush_streams();
    let first_here = ENDING.set(status).is_ok();
    if !(first_here && Runtime::current().is_none_or(|runtime| runtime.node.memory().claim_failure())) {
        // Another thread or PE of this host is ending the job. Should it not manage, this one does.
        std::thread::sleep(std::time::Duration::from_secs(5));
    }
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
    DETACHED.store(true, Relaxed);
    std::process::exit(status)
}

/// Whether no peer will answer this process: the job is ending, or it is a PE's forked child. Exit handlers
/// commonly free and finalize in both cases, and those calls then do nothing.
#[inline]
pub(crate) fn is_detached() -> bool {
    DETACHED.load(Relaxed)
}

/// Has forked children know that they are no PEs.
pub(crate) fn detach_children() {
    extern "C" fn child() {
        DETACHED.store(true, Relaxed);
    }
    // SAFETY: the handler is a plain function of a library that is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(child)) };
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
        print(line(format_args!("{call}: a forked child is no PE, and cannot take part in a collective")));
    }
    flush_streams();
    // SAFETY: always sound.
    unsafe { libc::_exit(*ENDING.get().unwrap_or(&1)) }
}
