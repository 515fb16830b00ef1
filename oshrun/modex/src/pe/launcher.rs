//! What every launcher offers a PE.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Result;

/// Where this process stands in its job.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Identity {
    /// This process's rank.
    pub rank: u32,
    /// The number of processes in the job.
    pub size: u32,
    /// The ranks on this host in ascending order, this one included.
    pub neighbours: Vec<u32>,
    /// The name of this host, for messages.
    pub host_name: String,
    /// At most 64 bytes that all neighbours share, and no other job or (emulated) host on the machine does.
    pub host_key: String,
    /// The same on every rank, and different for every job. It is no secret.
    pub job_key: u128,
    /// One neighbour that all the others are told of, and what it gave to [`connect`](crate::connect).
    pub first_setup: (u32, String),
    /// How many processors the neighbours have between them, whatever each is bound to.
    pub host_cpus: u32,
    /// Whether some neighbours are known to be in different network namespaces, as in a container each.
    pub is_partitioned: bool,
}

/// How published blobs reach the other ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A blocking allgatherv.
    Full,
    /// An allgatherv that the first fetch waits for.
    Async,
    /// No exchange: each blob is fetched when it is first wanted.
    Direct,
}

/// A launcher's service of keeping memory files for the PEs of a host, which need then have nothing else in common.
pub trait FileStore: Sync {
    /// Leaves the file of this PE's statics. It must come before either call about the heap.
    fn deposit_statics(&self, file: BorrowedFd) -> io::Result<()>;

    /// Leaves the host's memory file, which every neighbour must withdraw once.
    fn deposit_heap(&self, file: BorrowedFd) -> io::Result<()>;

    /// Waits for the host's memory file.
    fn withdraw_heap(&self) -> io::Result<OwnedFd>;

    /// The statics of the first few of `neighbours`, given by their indices: at least one, and as many as come at
    /// once. Those PEs must have got past their call about the heap.
    fn withdraw_statics(&self, neighbours: &[usize]) -> io::Result<Vec<OwnedFd>>;
}

/// The connection to whatever started the job. Any thread may use it, several at once.
pub trait Launcher: Send + Sync {
    /// Where this process stands in its job.
    fn identity(&self) -> &Identity;

    /// A number that is equal for two ranks exactly when they are neighbours. Cheap: it is called for
    /// every member of a team.
    fn host_of(&self, rank: u32) -> u32;

    /// How many sections the job has. Each has a command of its own, as in `oshrun -n 1 a : -n 2 b`.
    fn sections(&self) -> u32 {
        1
    }

    /// The section of `rank`, from 0. A section's ranks are consecutive.
    fn section_of(&self, _rank: u32) -> u32 {
        0
    }

    /// Whether a signal or a debugger has `rank` stopped, if the launcher can tell. It waits for a round trip to that
    /// rank's host.
    fn is_stopped(&self, _rank: u32) -> Option<bool> {
        None
    }

    /// Where neighbours can leave files for each other, if the launcher has such a place.
    fn file_store(&self) -> Option<&dyn FileStore> {
        None
    }

    /// Publishes this rank's blob. Every rank calls it once a generation, with the same mode.
    fn publish(&self, generation: u32, blob: &[u8], mode: Mode) -> Result<()>;

    /// The blob of `rank`, waiting for it if it is not published yet.
    fn fetch(&self, generation: u32, rank: u32) -> Result<Vec<u8>>;

    /// How many other ranks' blobs of this generation have reached this process.
    fn blobs_received(&self, generation: u32) -> usize;

    /// Blocks until every rank has called it. Under PMI-1 a fetch waits meanwhile, so no rank's coming may depend on one.
    fn barrier(&self) -> Result<()>;

    /// Ends the whole job with `status`, after the caller has flushed its output. A `message` is one line
    /// for standard error; where the launcher allows, only the job's first is shown. The caller exits next.
    fn abort(&self, status: i32, message: Option<&str>);

    /// Whether a PE that exits before it has finalized ends the job by that alone. If not, it must abort.
    fn notices_early_exits(&self) -> bool {
        true
    }

    /// Says that this process has finalized, and is about to exit.
    fn disconnect(&self) {}
}
