//! The runtime beneath Ferrite's C and Rust interfaces. Only those two use it; it is not a stable API.
//!
//! Every entry point takes the [`Call`] it serves, checks its arguments, and ends the job with one line if they
//! are wrong. Remote addresses are always checked, so an unsafe function asks only that its local pointers are
//! valid for as long as the specification says.
//!
//! | Module | Job |
//! |---|---|
//! | [`setup`], `start_pes` | init, finalize, global exit and queries about the job; the init of old programs |
//! | [`settings`] | the table of environment variables, and reading them |
//! | [`heap`], `huge_pages` | the symmetric heap, and huge pages for what is filled of it |
//! | `team`, `active_set`, `slots` | teams, the teams behind active sets, and the slots that both need |
//! | `ctx` | contexts, sessions, fence and quiet |
//! | [`rma`], [`amo`] | puts, gets and signals; atomics |
//! | [`p2p`] | waiting for and testing variables |
//! | [`collectives`], `fabric` | collectives, and what their algorithms run on |
//! | [`lock`] | fair locks |
//! | `runtime`, `add_procs`, `handle` | the state between init and finalize, its network, and handles into it |
//! | `error`, `log`, `waiting` | saying what went wrong, what is going on, and what a PE is waiting for |
//! | `check`, `profile` | what `SHMEM_CHECK` and `SHMEM_PROFILE` add |
//! | `rendezvous` | a barrier that carries its purpose, for the safe Rust interface |
//! | `table` | a hash table that is read with no lock |

#![allow(clippy::missing_safety_doc, reason = "the crate's documentation covers them all")]

mod active_set;
mod add_procs;
pub mod amo;
mod check;
pub mod collectives;
mod ctx;
mod error;
mod fabric;
mod handle;
pub mod heap;
mod huge_pages;
pub mod lock;
mod log;
pub mod p2p;
mod profile;
mod rendezvous;
pub mod rma;
mod runtime;
pub mod settings;
pub mod setup;
mod slots;
mod start_pes;
mod table;
mod team;
mod waiting;

pub use active_set::ActiveSet;
pub use ctx::Ctx;
pub use error::{Call, Error};
pub use rendezvous::rendezvous;
pub use scoll::{Kernel, kernel};
pub use spml::{AtomicOp, Completion};
pub use sshmem::statics::share as share_statics;
pub use team::Team;

/// The name and version of this implementation.
pub const VENDOR: &str = concat!("Ferrite OpenSHMEM ", env!("CARGO_PKG_VERSION"));

/// The version of the specification that it implements.
pub const SPECIFICATION: (i32, i32) = (1, 6);
