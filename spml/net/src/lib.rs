//! One-sided operations between hosts, over UCX or libfabric.
//!
//! [`open`] loads a library, [`Opened::start`] exposes this PE's memory, and each context gets a [`Channel`].
//! An operation takes one of two routes. On the *native* route the adapter moves the bytes, to the PE itself. On
//! the *message* route the operation is a record in a batch for the PE's host, where one PE, the *gateway*,
//! applies it. Software transports take the second for everything.
//!
//! Each module uses only those below it.
//!
//! | Module | Job |
//! |---|---|
//! | `network` | start-up and shutdown |
//! | `simulation` | the same channels and engines on a virtual clock, over modelled links that can fail |
//! | `channel` | a context's operations: chooses their routes, and waits where they must |
//! | `progress` | the thread that serves peers while the program computes |
//! | `locked` | an engine behind its lock, shared by the program and that thread |
//! | `engine` | batching, ordering, completion and deadlines, for any transport |
//! | `environment` | what a PE's engines share, such as the failure that ends them all |
//! | `pacing` | when to poll, send and sleep, as state machines that are told the time |
//! | `transport` | the traits that a library must fit, with one module for each library |
//! | `wire` | the format of messages |
//! | `hosts`, `memory` | which PE is the gateway to which; checked access to this host's segments |
//! | `lock`, `wake` | a lock that its usual holder takes with no atomic instruction; waking sleepers |
//! | `types` | the vocabulary of the interface |

mod channel;
mod engine;
mod environment;
mod hosts;
mod lock;
mod locked;
mod memory;
mod network;
mod pacing;
mod progress;
#[cfg(any(test, feature = "simulation"))]
pub mod simulation;
#[cfg(test)]
mod tests;
mod transport;
mod types;
mod wake;
mod wire;

pub use channel::Channel;
pub use network::{Network, Opened, open};
pub use pacing::{BARE_POLL, Patience, Pause, Rivals};
pub use progress::ask_for_prompt_wakeups;
pub use transport::{Adapter, Port, SMALL, adapters, survey};
pub use types::*;
pub use wake::EventCount;
