//! One-sided operations between hosts, over UCX or libfabric.
//!
//! [`open`] loads a library, [`Opened::start`] exposes this PE's memory, and each context gets a [`Channel`].
//! An operation takes one of two routes. On the *native* route the library moves the bytes, by RDMA if it
//! can. On the *message* route the operation is a record in a batch, which the target applies; that is far
//! cheaper for small operations over a software transport, and keeps them in order for free.
//!
//! | Module | Job |
//! |---|---|
//! | `types` | the vocabulary of the interface |
//! | `network` | start-up, first contact and shutdown |
//! | `channel` | chooses each operation's route and cuts it into pieces |
//! | `lane` | an engine behind its lock, and how to wait on it |
//! | `patience` | whether a waiter spins, yields or sleeps |
//! | `engine` | batching, ordering, acknowledgement and deadlines, for any transport |
//! | `progress` | the thread that serves peers while the program computes |
//! | `wire` | the format of messages |
//! | `memory` | checked access to this PE's regions |
//! | `transport` | the traits that a library must fit, with one module for each library |

mod channel;
mod engine;
mod lane;
mod memory;
mod network;
mod patience;
mod progress;
#[cfg(test)]
mod tests;
mod transport;
mod types;
mod wire;

pub use channel::Channel;
pub use network::{Network, Opened, open};
pub use transport::survey;
pub use types::*;
