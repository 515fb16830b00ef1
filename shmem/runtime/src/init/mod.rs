//! Init and finalize, which put the other folders together.
//!
//! | Module | Job |
//! |---|---|
//! | `start_pes` | the init of old programs, whose exit finalizes |
//! | `lifecycle` | counting inits and finalizes; global exit |
//! | `build` | making the runtime, and taking it down |
//! | `add_procs` | bringing up the network |

mod add_procs;
mod build;
mod lifecycle;
mod start_pes;

pub use lifecycle::{finalize, global_exit, init, try_init};
pub use start_pes::start_pes;
