//! Init and finalize, which put the other folders together.
//!
//! | Module | Job |
//! |---|---|
//! | `entry` | the ways to initialize, and which of them have exit finalize |
//! | `lifecycle` | counting inits and finalizes; global exit |
//! | `build` | making the runtime, and taking it down |
//! | `agreement` | finding neighbours whose settings differ |
//! | `handover` | joining the neighbours' memory |
//! | `add_procs` | bringing up the network |

mod add_procs;
mod agreement;
mod build;
mod entry;
mod handover;
mod lifecycle;

pub use add_procs::network_config;
pub use entry::{init, start_pes, try_init};
pub use lifecycle::{finalize, global_exit};
