//! The calls that a program makes between init and finalize.
//!
//! | Module | Job |
//! |---|---|
//! | `contexts` | contexts, sessions, fence and quiet |
//! | `rma`, `amo` | puts, gets and signals; atomics |
//! | `path` | the ways that those take: to a neighbour, to another host, and the general one |
//! | `p2p` | waiting for and testing variables |
//! | `lock` | fair locks |
//! | `barrier` | what every collective begins with, and the world's barrier |
//! | `teams`, `active_sets` | making and destroying teams; the hidden teams behind active sets |
//! | `collectives` | collectives, on either |
//! | `alltoallv` | the one among them that needs memory of its own |
//! | `requests` | collectives that go on while the program computes |
//! | `mailboxes` | items for other PEs' handlers |
//! | `heap` | allocating and freeing |
//! | `checked_barrier` | a barrier that carries its purpose, for the safe Rust interface |
//! | `query` | questions about the job and about addresses |

mod active_sets;
pub mod alltoallv;
pub mod amo;
mod barrier;
pub mod checked_barrier;
pub mod collectives;
mod contexts;
pub mod heap;
pub mod lock;
pub mod mailboxes;
pub mod p2p;
mod path;
pub mod query;
pub mod requests;
pub mod rma;
mod teams;
