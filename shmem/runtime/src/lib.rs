//! The runtime beneath Ferrite's C and Rust interfaces. Only those two use it; it is not a stable API.
//!
//! Every entry point takes the [`Call`] it serves, checks its arguments, and ends the job with one line if they
//! are wrong. Remote addresses are always checked, so an unsafe function asks only that its local pointers are
//! valid for as long as the specification says.
//!
//! Each folder uses only those below it, and its `mod.rs` has a map of its modules.
//!
//! | Folder | Job |
//! |---|---|
//! | `init` | init and finalize, which put the rest together |
//! | `tools` | the checks, the race detector, the profile and the trace, which hear of events and are otherwise unknown to the rest |
//! | `ops` | the calls that a program makes: [`rma`], [`amo`], [`p2p`], [`lock`], [`collectives`], [`heap`] and more |
//! | `state` | what exists between init and finalize: teams, contexts, the events, waiting |
//! | `memory` | the bookkeeping of the heap and of the runtime segment |
//! | `base` | errors, the log, the launcher and containers |

#![allow(clippy::missing_safety_doc, reason = "the crate's documentation covers them all")]

mod base;
mod init;
mod memory;
mod ops;
mod state;
mod tools;

pub use base::call_site::walk_stack;
pub use base::{Call, Error};
pub use ops::checked_barrier::checked_barrier;
pub use ops::{alltoallv, amo, collectives, heap, lock, mailboxes, p2p, requests, rma};
pub use scoll::{Kernel, kernel};
pub use spml::address_map::ADDRESS as ADDRESS_MAP;
pub use spml::{AtomicOp, Completion};
pub use sshmem::opaque;
pub use sshmem::statics::{fork, share as share_statics};
pub use state::{ActiveSet, Ctx, Team};
pub use tools::races::program as races;

/// Init, finalize, global exit and queries about the job.
pub mod setup {
    pub use crate::init::*;
    pub use crate::memory::PINNED_HEAP;
    pub use crate::ops::query::*;
}

/// The name and version of this implementation.
pub const VENDOR: &str = concat!("Ferrite OpenSHMEM ", env!("CARGO_PKG_VERSION"));

/// The version of the specification that it implements.
pub const SPECIFICATION: (i32, i32) = (1, 6);
