//! Init, finalize, global exit and queries about the job.

use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use modex::status::{self, Phase};
use sshmem::statics;

use crate::runtime::{Runtime, launcher};
use crate::settings::{self, Settings};
use crate::{Call, Error, SPECIFICATION, Team, VENDOR, collectives, error, log};

pub use crate::start_pes::start_pes;

struct Lifecycle {
    /// The inits not yet finalized.
    depth: u32,
    /// The outermost inits so far.
    generation: u32,
}

/// Locks `mutex`. A panic ends the job, so there is no poisoned state to fear.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

static LIFECYCLE: Mutex<Lifecycle> = Mutex::new(Lifecycle { depth: 0, generation: 0 });

/// Initializes the library, or counts one more init. Any thread level is provided; `threaded` only says whether
/// the program asked for several threads in the library at once.
pub fn try_init(call: Call, threaded: bool) -> Result<(), Error> {
    let mut lifecycle = locked(&LIFECYCLE);
    if lifecycle.depth == 0 {
        error::require_peers(call);
        let identity = launcher()?.identity();
        status::set_phase(Phase::Initializing);
        status::enter(call.0);
        let settings = Settings::from_environment()?;
        if lifecycle.generation == 0 {
            greet(&settings, identity.rank);
        }
        lifecycle.generation += 1;
        Runtime::start(call, settings, lifecycle.generation)?;
        status::set_phase(Phase::Running);
    }
    if let Some(checker) = Runtime::of(call).checker.as_ref().filter(|_| threaded) {
        checker.expect_threads();
    }
    lifecycle.depth += 1;
    Ok(())
}

/// Like [`try_init`], ending the job if it fails.
pub fn init(call: Call, threaded: bool) {
    try_init(call, threaded).unwrap_or_else(|cause| call.fail(cause));
}

/// What a process does the first time it initializes.
fn greet(settings: &Settings, pe: u32) {
    buffer_stdout_by_line();
    error::detach_children();
    if settings.debug {
        log::start();
    }
    if pe == 0 && (settings.version || settings.info) {
        println!("{VENDOR} (OpenSHMEM {}.{})", SPECIFICATION.0, SPECIFICATION.1);
    }
    if pe == 0 && settings.info {
        println!("{}", settings::help());
    }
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
    if error::is_detached() {
        return;
    }
    let mut lifecycle = locked(&LIFECYCLE);
    if lifecycle.generation > 0 && lifecycle.depth == 0 {
        return;
    }
    if lifecycle.depth == 1 {
        status::set_phase(Phase::Finalizing);
        // SAFETY: the contract is the same.
        unsafe { Runtime::stop(call) };
        status::set_phase(Phase::Finalized);
    } else {
        collectives::barrier_all(call);
    }
    lifecycle.depth -= 1;
}

/// Ends every PE, and the job with `status`.
pub fn global_exit(status: i32) -> ! {
    error::end_job(status)
}

/// Whether the library is between an init and its finalize.
pub fn is_initialized() -> bool {
    Runtime::current().is_some()
}

/// This PE's number.
#[inline]
pub fn my_pe(call: Call) -> i32 {
    Runtime::of(call).pe() as i32
}

/// The number of PEs.
#[inline]
pub fn n_pes(call: Call) -> i32 {
    Runtime::of(call).world.members().size() as i32
}

/// Whether `pe` is a PE of the job.
pub fn pe_accessible(call: Call, pe: i32) -> bool {
    (0..n_pes(call)).contains(&pe)
}

/// Whether `address` can be used in a call to `pe`.
pub fn addr_accessible(call: Call, address: *const u8, pe: i32) -> bool {
    let symmetric = Runtime::of(call).node.memory().locate(address as usize, 1).is_some();
    pe_accessible(call, pe) && (symmetric || statics::is_constant(address as usize, 1))
}

/// Where this process sees `address` of the PE numbered `pe` in `team`; null if it cannot.
pub fn pointer(call: Call, team: Team, address: *const u8, pe: i32) -> *mut u8 {
    let runtime = Runtime::of(call);
    let members =
        team.state(runtime, call).map(|team| team.members()).filter(|members| (pe as u32) < members.size());
    let pointer = members.and_then(|members| runtime.node.pointer(address, members.at(pe as u32)).ok()?);
    pointer.unwrap_or(ptr::null_mut())
}
