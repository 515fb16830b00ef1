//! The PE's side.
//!
//! | Module | Job |
//! |---|---|
//! | `launcher` | the trait that the next three implement |
//! | `agent` | the connection to oshrun's agent |
//! | `pmi` | other launchers, through PMI-1 or PMIx |
//! | `singleton` | a process that no launcher started |
//! | [`status`] | what the PE is doing, for oshrun's reports, and oshrun's order to end |
//! | [`relay`] | passing memory files among neighbours, where the launcher keeps none |

mod agent;
mod launcher;
mod pmi;
pub mod relay;
mod singleton;
pub mod status;

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use launcher::{FileStore, Identity, Launcher, Mode};
pub use pmi::pmix_version;

/// Connects to whatever started this process. Call it once: the connection lasts until exit. `setup` is a few
/// hundred bytes that say how this PE is set up, for its neighbours to compare with their own.
pub fn connect(setup: &str) -> crate::Result<Box<dyn Launcher>> {
    agent::connect(setup)
        .or_else(|| pmi::connect(setup))
        .unwrap_or_else(|| Ok(Box::new(singleton::Singleton::new())))
}

/// Fails in a program that has the C library linked in. `dlopen` would give the library that it loads a second C
/// library, which knows nothing of this one's threads, and soon crashes.
pub fn can_load_libraries() -> Result<(), &'static str> {
    if hooks::find_loaded(|executable| Some(executable.is_static())) == Some(false) {
        return Ok(());
    }
    Err("a program linked with -static or -static-pie cannot load one: link it with -static-libshmem instead")
}

/// The kernel's name for this host.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Prints a line with one write, so that those of several PEs do not mix.
fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("{}\n", line.trim_end()).as_bytes());
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
