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
//! | `linking` | whether the program can load libraries |

mod agent;
mod launcher;
mod linking;
mod pmi;
pub mod relay;
mod singleton;
pub mod status;

pub use launcher::{FileStore, Identity, Launcher, Mode};
pub use linking::can_load_libraries;
pub use pmi::pmix_version;

/// Connects to whatever started this process. Call it once: the connection lasts until exit. `setup` is a few
/// hundred bytes that say how this PE is set up, for its neighbours to compare with their own.
pub fn connect(setup: &str) -> crate::Result<Box<dyn Launcher>> {
    agent::connect(setup)
        .or_else(|| pmi::connect(setup))
        .unwrap_or_else(|| Ok(Box::new(singleton::Singleton::new())))
}
