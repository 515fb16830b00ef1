//! The vocabulary of the crate's interface.

use std::time::{Duration, Instant};

use sshmem::{Segment, Span};

use crate::wake::EventCount;

/// The most segments that a PE can expose. Being a power of two, it takes whole bits of a record.
pub const MAX_SEGMENTS: usize = Segment::COUNT.next_power_of_two();

/// A failure, as one line that a user can act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The result of anything that can meet an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Which library carries the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The one that suits this host's hardware, and never UCX's TCP.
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
    /// Which of its host's PEs this is.
    pub local_pe: u32,
    /// A number that all PEs of the job share, and no other job does.
    pub job_key: u128,
    /// The library to use.
    pub choice: Choice,
    /// The libfabric provider; the best one if `None`.
    pub ofi_provider: Option<String>,
    /// Whether to batch.
    pub batching: Batching,
    /// How long a peer that is not stopped may take to answer first contact, or refuse all traffic.
    pub connect_timeout: Option<Duration>,
    /// How long such a peer may take to answer later on, and so that limit too unless it is set.
    pub link_timeout: Duration,
    /// Modes to use although the transport does not ask for them, separated by commas: `hardware` (which
    /// UCX honours too), `mr_local`, `mr_endpoint` and `max_msg_size=BYTES`.
    pub ofi_force: Option<String>,
    /// Ends the job over a failure met where there is no caller to return it to.
    pub fatal: fn(&Error) -> !,
}

/// What the network needs to know about the job and this host. Any thread may ask.
pub trait Job: Send + Sync {
    /// A number that is equal for two PEs only if each can reach the other's [`segment`](Self::segment)s.
    fn host_of(&self, pe: u32) -> u64;

    /// Whether this PE's puts to `pe` are plain stores, which the network knows nothing of.
    fn is_neighbour(&self, pe: u32) -> bool;

    /// The [address](crate::Network::address) of `pe`. It is asked for on first contact, and may block.
    fn address(&self, pe: u32) -> Result<Vec<u8>>;

    /// Whether `pe` is stopped, and so worth waiting for, if the launcher can tell. It may block.
    fn is_stopped(&self, pe: u32) -> Option<bool>;

    /// Where this process sees a segment of `pe`, a PE of this host; empty if there is no such segment.
    fn segment(&self, pe: u32, segment: u8) -> Result<Span>;

    /// What the threads of `pe`, a PE of this host, sleep on when they wait.
    fn sleepers(&self, pe: u32) -> &EventCount;

    /// Wakes those threads.
    fn wake(&self, pe: u32) {
        self.sleepers(pe).notify();
    }

    /// The time. The crate reads no other clock while it runs.
    fn now(&self) -> Instant {
        Instant::now()
    }
}

/// How the caller of a blocking operation passes the time.
pub trait Wait {
    /// Lets a little time pass while an answer from `pe` is due. `busy` says that there has just been traffic.
    fn pause_for(&mut self, pe: u32, busy: bool);
}

/// When an operation is done with its local buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// On return.
    Blocking,
    /// At the next quiet.
    Deferred,
}

/// A place in some PE's segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remote {
    /// A PE of another host; for an atomic that is the adapter's, any PE.
    pub pe: u32,
    /// The index of the segment.
    pub segment: u8,
    /// Bytes from the start of the segment.
    pub offset: usize,
}

impl Remote {
    /// The place so many `bytes` further on.
    #[inline]
    pub fn shifted(self, bytes: isize) -> Remote {
        Remote { offset: self.offset.wrapping_add_signed(bytes), ..self }
    }
}

/// The shape of a strided transfer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteStrides {
    /// The size of a block.
    pub block: usize,
    /// The number of blocks.
    pub count: usize,
    /// From the start of one local block to the start of the next.
    pub local: isize,
    /// From the start of one remote block to the start of the next.
    pub remote: isize,
}

impl ByteStrides {
    /// One block of `len` bytes.
    #[inline]
    pub fn contiguous(len: usize) -> ByteStrides {
        ByteStrides { block: len, count: 1, local: 0, remote: 0 }
    }

    /// The bytes that the remote side spans: how far they reach below the first block, and their length.
    /// A span too long to count is as long as can be.
    #[inline]
    pub fn remote_extent(self) -> (usize, usize) {
        let reach = self.remote.unsigned_abs().saturating_mul(self.count.saturating_sub(1));
        (if self.remote < 0 { reach } else { 0 }, reach.saturating_add(self.block))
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
