//! The vocabulary of the crate's interface.

use std::time::Duration;

/// A failure, as one line that a user can act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The result of anything that can meet an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Which library carries the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The one that suits this host's hardware, or the other if it is missing.
    Auto,
    /// UCX.
    Ucx,
    /// libfabric.
    Ofi,
}

/// Whether small operations may wait to share a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batching {
    /// Always over software transports; on RDMA hardware only within a session.
    Auto,
    /// Every operation leaves at once.
    Off,
}

/// What [`open`](crate::open) needs to know.
#[derive(Clone, Debug)]
pub struct Config {
    /// This PE.
    pub pe: u32,
    /// The size of the job.
    pub n_pes: u32,
    /// The library to use.
    pub choice: Choice,
    /// The libfabric provider; the best one if `None`.
    pub ofi_provider: Option<String>,
    /// Whether to batch.
    pub batching: Batching,
    /// How long a peer may take to answer the first message.
    pub connect_timeout: Duration,
    /// Modes to use although the transport does not ask for them, separated by commas: `hardware` (which
    /// UCX honours too), `mr_local`, `mr_endpoint` and `max_msg_size=BYTES`.
    pub ofi_force: Option<String>,
    /// Ends the job over a failure met where there is no caller to return it to.
    pub fatal: fn(&Error) -> !,
}

/// Memory that peers may read and write.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The first byte.
    pub base: *mut u8,
    /// The size in bytes, which may be 0.
    pub len: usize,
}

// SAFETY: a region only describes memory; whoever follows the pointer answers for the access.
unsafe impl Send for Region {}
// SAFETY: as for `Send`.
unsafe impl Sync for Region {}

/// Gives the [blob](crate::Network::blob) of a PE. It may block, and is called only on first contact, by
/// the thread that makes it.
pub type Directory = Box<dyn Fn(u32) -> Result<Vec<u8>> + Send + Sync>;

/// A place in some PE's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remote {
    /// Any PE of the job, this one included.
    pub pe: u32,
    /// The index of the region.
    pub segment: u8,
    /// Bytes from the start of the region.
    pub offset: usize,
}

impl Remote {
    pub(crate) fn shifted(self, bytes: isize) -> Remote {
        Remote { offset: self.offset.wrapping_add_signed(bytes), ..self }
    }
}

/// The shape of a strided transfer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The size of a block.
    pub block: usize,
    /// The number of blocks.
    pub count: usize,
    /// From the start of one local block to the start of the next.
    pub local: isize,
    /// From the start of one remote block to the start of the next.
    pub remote: isize,
}

impl Strides {
    pub(crate) fn contiguous(len: usize) -> Strides {
        Strides { block: len, count: 1, local: 0, remote: 0 }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.block * self.count
    }
}

/// What an [`Atomic`] does to its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// Leaves it alone.
    Fetch,
    /// Replaces it with the operand.
    Swap,
    /// Replaces it with the operand if it equals `compare`.
    CompareSwap,
    /// Adds the operand, wrapping.
    Add,
    /// Keeps the bits of the operand.
    And,
    /// Sets the bits of the operand.
    Or,
    /// Flips the bits of the operand.
    Xor,
}

/// An atomic operation on an aligned word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    /// The operation.
    pub op: AtomicOp,
    /// Whether the word has 64 bits. If not, it has 32, and the upper halves of the values are ignored.
    pub wide: bool,
    /// The value to store or combine.
    pub operand: u64,
    /// The value that [`AtomicOp::CompareSwap`] expects.
    pub compare: u64,
}

impl Atomic {
    pub(crate) fn width(&self) -> usize {
        if self.wide { 8 } else { 4 }
    }

    /// `value` as it lies in memory at this width, in the first [`width`](Self::width) bytes.
    pub(crate) fn image(&self, value: u64) -> [u8; 8] {
        let unused_bits = if cfg!(target_endian = "big") && !self.wide { 32 } else { 0 };
        (value << unused_bits).to_ne_bytes()
    }

    /// The inverse of [`image`](Self::image).
    pub(crate) fn value(&self, image: [u8; 8]) -> u64 {
        let [a, b, c, d, ..] = image;
        if self.wide { u64::from_ne_bytes(image) } else { u32::from_ne_bytes([a, b, c, d]).into() }
    }
}

/// What a [survey](crate::survey) learnt about one library.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The transport's name in `SHMEM_SPML`.
    pub name: &'static str,
    /// Its version and what it can use here, or why it cannot be used.
    pub outcome: Result<String>,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.outcome {
            Ok(found) => write!(f, "{}: {found}", self.name),
            Err(why) => write!(f, "{}: not available: {why}", self.name),
        }
    }
}
