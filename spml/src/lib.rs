//! Put, get, atomics, ordering and waiting: over shared memory to neighbours, over a network to the rest.
//!
//! | Module | Job |
//! |---|---|
//! | [`window`] | the short path: from a symmetric address and a PE to a pointer, in a few instructions |
//! | `node` | the general path: which way an address on a PE is reached, or why it cannot be |
//! | `context` | the operations, over either way |
//! | [`direct`] | copies and atomics on memory that this process can address |
//! | `bulk` | the best copy for a large transfer |
//! | `wait` | the one way to wait: spin, then yield, then sleep |
//! | [`net`] | the transports, a crate of their own |

mod bulk;
mod context;
pub mod direct;
mod node;
mod wait;
pub mod window;

pub use context::{Completion, Context};
pub use net::{Atomic, AtomicOp, Strides};
pub use node::{Link, Node};
pub use spml_net as net;
pub use wait::{Backoff, Stage, wake};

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
    /// A neighbour's memory could not be mapped.
    #[error("PE {pe}: {cause}")]
    Neighbour {
        /// The neighbour.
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
