//! What every other folder uses, and which knows nothing of a running library.
//!
//! | Module | Job |
//! |---|---|
//! | `call`, `call_site` | the routine that the program called, and from where |
//! | `error`, `fatal` | why init failed; saying what went wrong |
//! | `ending`, `streams` | ending the process, for any cause; writing out what the program has buffered |
//! | `descriptors` | telling that a failure came from a want of them |
//! | `launcher` | the connection to whatever started the job |
//! | `log` | what `SHMEM_DEBUG` prints |
//! | `pool`, `table` | what handles point to; a hash table that is read with no lock |

mod call;
pub mod call_site;
pub mod descriptors;
pub mod ending;
mod error;
pub mod fatal;
mod launcher;
pub mod log;
pub mod pool;
pub mod streams;
pub mod table;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use call::Call;
pub use error::Error;
pub use launcher::{SETUP, launcher};

/// The processor time that this thread has used.
pub(crate) fn thread_time() -> Duration {
    clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// Reads a clock, but not through rustix, whose search for the vDSO crashes under valgrind.
pub(crate) fn clock(id: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(id, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Locks `mutex`. A panic ends the job, so there is no poisoned state to fear.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
