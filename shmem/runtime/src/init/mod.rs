//! Init and finalize, which put the other folders together.
//!
//! | Module | Job |
//! |---|---|
//! | `lifecycle` | counting inits and finalizes; global exit |
//! | `exit` | finalizing for a program that exits without |
//! | `build` | making the runtime, and taking it down |
//! | `agreement` | finding PEs that are set up differently |
//! | `handover` | joining the neighbours' memory |
//! | `add_procs` | bringing up the network |

mod add_procs;
mod agreement;
mod build;
mod exit;
mod handover;
mod lifecycle;

pub use add_procs::network_config;
pub use lifecycle::{finalize, global_exit, init, start_pes, try_init};
