//! The calls that a program makes between init and finalize.
//!
//! | Module | Job |
//! |---|---|
//! | `contexts` | contexts, sessions, fence and quiet, and where an operation goes |
//! | `rma`, `amo` | puts, gets and signals; atomics |
//! | `far` | the short path to another host |
//! | `p2p` | waiting for and testing variables |
//! | `lock` | fair locks |
//! | `barrier` | what every collective begins with, and the world's barrier |
//! | `teams`, `active_sets` | making and destroying teams; the hidden teams behind active sets |
//! | `collectives` | collectives, on either |
//! | `heap` | allocating and freeing |
//! | `checked_barrier` | a barrier that carries its purpose, for the safe Rust interface |
//! | `query` | questions about the job and about addresses |

mod active_sets;
pub mod amo;
mod barrier;
pub mod checked_barrier;
pub mod collectives;
mod contexts;
mod far;
pub mod heap;
pub mod lock;
pub mod p2p;
pub mod query;
pub mod rma;
mod teams;
