//! Put, get, atomics, ordering and waiting: over shared memory to neighbours, over a network to the rest.
//!
//! | Module | Job |
//! |---|---|
//! | [`address_map`] | the short path: from a symmetric address and a PE to a pointer, or to a place for the network |
//! | `node` | the general path: which way an address on a PE is reached, or why it cannot be |
//! | `context` | the operations, over either way |
//! | `wait` | the one way to wait: spin, then yield, then sleep |
//! | [`net`] | the transports, a crate of their own |

pub mod address_map;
mod context;
mod node;
mod wait;

pub use context::{Context, Operations};
pub use net::{BARE_POLL, ByteStrides, Completion};
pub use node::{Node, StaticsCheck};
pub use spml_net as net;
pub use sshmem::{Atomic, AtomicOp};
pub use wait::{Backoff, Stage, rouse, wake, work_in_background};

/// Why an operation could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Some of the bytes are outside symmetric memory.
    #[error("{len} bytes at {address:#x} are not symmetric")]
    NotSymmetric {
        /// The first byte.
        address: usize,
        /// How many there are.
        len: usize,
    },
    /// A PE's memory cannot be reached.
    #[error("PE {pe}: {cause}")]
    Memory {
        /// The PE.
        pe: u32,
        /// What went wrong.
        cause: sshmem::Error,
    },
    /// The transport failed.
    #[error(transparent)]
    Network(#[from] net::Error),
}

/// The result of an operation.
pub type Result<T> = std::result::Result<T, Error>;
