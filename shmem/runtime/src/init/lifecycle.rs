//! Init, finalize and global exit.

use std::io::{self, Write};
use std::ptr;
use std::sync::Mutex;

use hooks::Uncancellable;
use modex::status::{self, Phase};
use settings::Settings;

use super::{build, exit};
use crate::base::{Call, Error, descriptors, ending, fatal, launcher, locked, log};
use crate::ops::collectives;
use crate::state::{Event, Runtime, set_lenient};
use crate::{SPECIFICATION, VENDOR};

struct Lifecycle {
    /// The inits not yet finalized.
    depth: u32,
    /// The outermost inits so far.
    generation: u32,
}

static LIFECYCLE: Mutex<Lifecycle> = Mutex::new(Lifecycle { depth: 0, generation: 0 });

/// Initializes the library, or counts one more init. Any thread level is provided; `threaded` only says whether
/// the program asked for several threads in the library at once.
pub fn try_init(call: Call, threaded: bool) -> Result<(), Error> {
    fatal::require_peers(call);
    let (_whole, mut lifecycle) = (Uncancellable::begin(), locked(&LIFECYCLE));
    if lifecycle.depth == 0 {
        // After a failure the phase stays as it is, so that an exit ends the job: the other PEs may be waiting.
        start(call, &mut lifecycle.generation)
            .map_err(|cause| Error(format!("{cause}{}", descriptors::advice(&cause.0))))?;
    }
    if threaded {
        Runtime::of(call).tell(call, || Event::Threaded);
    }
    lifecycle.depth += 1;
    Ok(())
}

/// Like [`try_init`], ending the job if it fails.
pub fn init(call: Call, threaded: bool) {
    try_init(call, threaded).unwrap_or_else(|cause| call.fail(cause));
}

/// Initializes the library, unless that is done.
pub fn start_pes(call: Call) {
    if Runtime::current().is_none() {
        init(call, false);
        exit::finalize_early();
    }
}

fn start(call: Call, generation: &mut u32) -> Result<(), Error> {
    let identity = launcher()?.identity();
    status::set_phase(Phase::Initializing);
    status::enter(call.0);
    exit::register();
    ending::start_watcher();
    let settings = Settings::from_environment().map_err(Error::new)?;
    set_lenient(!settings.strict);
    if *generation == 0 {
        first_init(&settings, identity.rank);
    }
    *generation += 1;
    build::start(call, settings, *generation)?;
    status::set_phase(Phase::Running);
    Ok(())
}

/// What a process does the first time it initializes.
fn first_init(settings: &Settings, pe: u32) {
    buffer_stdout_by_line();
    hooks::at_fork(
        hooks::Fork::Detach,
        hooks::ForkHook { before: || {}, parent: || {}, child: ending::detach },
    );
    ending::report_once_a_host(|| {
        Runtime::current().is_none_or(|runtime| runtime.node.memory().claim_failure())
    });
    if settings.debug {
        log::start();
    }
    if pe == 0 {
        // Output that cannot be written is for the program to notice, in its own.
        let _ = describe(settings);
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            if let Some(meant) = settings::meant_by(&name) {
                fatal::print(fatal::line(format_args!(
                    "warning: {name} is not a setting; did you mean {meant}?"
                )));
            }
        }
    }
}

fn describe(settings: &Settings) -> io::Result<()> {
    if settings.version || settings.info {
        writeln!(io::stdout(), "{VENDOR} (OpenSHMEM {}.{})", SPECIFICATION.0, SPECIFICATION.1)?;
    }
    if settings.info {
        writeln!(io::stdout(), "{}", settings::help())?;
    }
    Ok(())
}

/// Under a launcher stdout is a pipe, which C buffers by the block: progress would show late, and a crash lose it.
fn buffer_stdout_by_line() {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
        fn __fbufsize(stream: *mut libc::FILE) -> usize;
    }
    // SAFETY: the C library's stdout is always a valid stream, and may change its mode at any time.
    unsafe {
        let unbuffered = __fbufsize(stdout) == 1;
        if !unbuffered {
            libc::fflush(stdout);
            libc::setvbuf(stdout, ptr::null_mut(), libc::_IOLBF, 0);
        }
    }
}

/// Undoes one init. The last frees everything; the others are barriers.
///
/// # Safety
/// No other call may overlap the last.
pub unsafe fn finalize(call: Call) {
    if ending::is_detached() {
        return;
    }
    let (_whole, mut lifecycle) = (Uncancellable::begin(), locked(&LIFECYCLE));
    if lifecycle.generation > 0 && lifecycle.depth == 0 {
        return;
    }
    if lifecycle.depth == 1 {
        status::set_phase(Phase::Finalizing);
        build::complete(call);
        build::close_network(call);
        ending::yield_to_failure();
        // SAFETY: the contract is the same.
        unsafe { Runtime::uninstall() };
        status::set_phase(Phase::Finalized);
        ending::stop_watcher();
    } else {
        collectives::barrier_all(call);
    }
    lifecycle.depth -= 1;
}

/// Ends every PE, and the job with `status`.
pub fn global_exit(status: i32) -> ! {
    if let Some(runtime) = Runtime::current() {
        runtime.tell(Call(c"shmem_global_exit"), || Event::Exiting(status));
    }
    ending::end_job(status)
}
