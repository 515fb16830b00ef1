//! The real collectives over the real engine, for thousands of PEs on one thread and a virtual clock.
//!
//! [`spml_net::simulation`] has the links, the clock and the faults. This crate adds what the runtime would: memory, and
//! [`scoll::TeamOps`]. Only the network takes time, and the same seed gives the same run.
//!
//! | Module | Job |
//! |---|---|
//! | `job` | a job's memory, and the polling of its PEs' programs |
//! | `process` | what one PE's program runs on |
//! | [`cases`] | the operations that `cargo xtask simulate` times, and the check of their results |
//! | [`limits`] | the least time that the links allow for each |

pub mod cases;
mod job;
pub mod limits;
mod process;

pub use job::{Job, Sizes};
pub use process::Process;
