//! The PE's side.
//!
//! | Module | Job |
//! |---|---|
//! | `launcher` | the trait that the next three implement |
//! | `agent` | the connection to oshrun's agent |
//! | `pmi` | other launchers, through PMI-1 or PMIx |
//! | `singleton` | a process that no launcher started |
//! | [`status`] | what the PE is doing, for oshrun's reports |
//! | `linking` | whether the program can load libraries |
//! | `streams`, `exit_signal` | flushing a PE's streams when it ends the job, and when another PE does |

mod agent;
mod exit_signal;
mod launcher;
mod linking;
mod pmi;
mod singleton;
pub mod status;
mod streams;

pub use launcher::{FileStore, Identity, Launcher, Mode};
pub use linking::can_load_libraries;
pub use pmi::pmix_version;
pub use streams::flush_streams;

/// Connects to whatever started this process. Call it once: the connection lasts until exit.
pub fn connect() -> crate::Result<Box<dyn Launcher>> {
    agent::connect().or_else(pmi::connect).unwrap_or_else(|| Ok(Box::new(singleton::Singleton::new())))
}
