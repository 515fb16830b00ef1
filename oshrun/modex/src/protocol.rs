//! What a PE and oshrun's agent on its host say to each other. Old programs must run under later agents, so
//! nothing here changes meaning: a new version appends fields and adds tags.
//!
//! Every PE of a host inherits two descriptors, which [`Contact`] names:
//!
//! - The *door*, a packet socket. A process that calls `shmem_init` makes a socket pair and passes one end
//!   through the door with a [`Hello`]. Each program thus has a connection of its own that ends with it, whatever
//!   wrapper started it, and a program that never calls SHMEM costs none.
//! - The *board*, a memory file. It holds a [`Slot`](crate::status::Slot) for each local PE, each rank's host, and
//!   the [`table`] of an allgatherv, so that what all PEs need is written once a host.

use std::fmt;
use std::str::FromStr;

use crate::wire::Bytes;
use crate::{Error, wire};

/// The version of this protocol, the board's layout included.
pub const VERSION: u32 = 1;

/// The variable that holds a PE's [`Contact`].
pub const CONTACT_VARIABLE: &str = "OSHRUN_CONTACT";

/// The largest blob that a rank may publish.
pub const MAX_BLOB: usize = 1 << 20;

/// The largest frame between a PE and its agent.
pub const MAX_MESSAGE: usize = MAX_BLOB + 64;

/// How a PE finds its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The PE's index among the PEs of its host, and so its slot on the board.
    pub local: u32,
    /// The descriptor of the door.
    pub door: i32,
    /// The door's inode, which tells it from another file that took its number.
    pub door_inode: u64,
    /// The descriptor of the board, in the PE and in the agent.
    pub board: i32,
    /// The agent's process.
    pub agent: u32,
}

impl fmt::Display for Contact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { local, door, door_inode, board, agent } = self;
        write!(f, "{VERSION},{local},{door},{door_inode},{board},{agent}")
    }
}

impl FromStr for Contact {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || match text.split(',').collect::<Vec<_>>()[..] {
            [_version, local, door, door_inode, board, agent, ..] => Some(Self {
                local: local.parse().ok()?,
                door: door.parse().ok().filter(|&fd| fd >= 0)?,
                door_inode: door_inode.parse().ok()?,
                board: board.parse().ok().filter(|&fd| fd >= 0)?,
                agent: agent.parse().ok()?,
            }),
            _ => None,
        };
        parse().ok_or_else(|| Error(format!("{CONTACT_VARIABLE}={text:?} was not set by oshrun: unset it")))
    }
}

wire! {
    /// The packet that carries a new connection through the door.
    pub struct Hello {
        /// The sender's [`VERSION`].
        pub version: u32,
        /// [`Contact::local`].
        pub local: u32,
        /// The signal that makes the sender flush its streams and exit, or 0.
        pub exit_signal: i32,
    }
}

wire! {
    /// What a PE learns when it connects.
    pub struct Welcome {
        /// The PE's rank.
        pub rank: u32,
        /// The number of PEs.
        pub size: u32,
        /// How many programs have been this PE before, as when a script runs several in turn.
        pub run: u32,
        /// Where on the board each rank's host lies, as `size` native 32-bit numbers.
        pub hosts_offset: u64,
        /// The host's name.
        pub host_name: String,
        /// A name for this run of this job on this host.
        pub host_key: String,
        /// The processors that the host's PEs have between them.
        pub host_cpus: u32,
    }
}

/// Names one exchange of blobs. Later exchanges have larger keys.
pub type Key = u64;

/// The key of a program's `generation`th exchange.
pub fn key(run: u32, generation: u32) -> Key {
    u64::from(run) << 32 | u64::from(generation)
}

wire! {
    /// From a PE to its agent.
    pub enum Request {
        /// The PE's blob, and whether all blobs are to be gathered.
        Publish { key: Key, blob: Bytes, gather: bool } = 1,
        /// Asks for one blob that is not being gathered.
        Fetch { key: Key, rank: u32 } = 2,
        /// The PE has entered a barrier.
        Barrier = 3,
        /// Ends the job.
        Abort { status: i32, message: Option<String> } = 4,
    }
}

wire! {
    /// From an agent to a PE.
    pub enum Reply {
        /// Accepts a [`Hello`].
        Welcome { welcome: Welcome } = 1,
        /// Turns a [`Hello`] down.
        Refused { reason: String } = 2,
        /// The [`table`] of all blobs is on the board at `offset`.
        Gathered { key: Key, offset: u64 } = 3,
        /// Answers a fetch.
        Blob { key: Key, rank: u32, blob: Bytes } = 4,
        /// Every PE has entered the barrier.
        Released = 5,
    }
}

/// The result of an allgatherv: `size + 1` little-endian 32-bit offsets from the start of the table, and then the
/// blobs, of which each lies between its rank's offset and the next.
pub mod table {
    use std::io;

    /// The length of a table of `size` blobs with `bytes` between them.
    pub fn length(size: usize, bytes: usize) -> usize {
        4 * (size + 1) + bytes
    }

    /// The table of `blobs`, whose [`length`] must fit in 32 bits.
    pub fn build<'a>(blobs: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<u8> {
        let mut table = vec![0; length(blobs.len(), 0)];
        for (rank, blob) in blobs.chain([&[][..]]).enumerate() {
            let offset = table.len() as u32;
            table[4 * rank..][..4].copy_from_slice(&offset.to_le_bytes());
            table.extend_from_slice(blob);
        }
        table
    }

    /// The blob of `rank`, from a table whose bytes at an offset `read` supplies.
    pub fn blob(rank: u32, read: impl Fn(&mut [u8], u64) -> io::Result<()>) -> io::Result<Vec<u8>> {
        let mut bounds = [[0; 4]; 2];
        read(bounds.as_flattened_mut(), 4 * u64::from(rank))?;
        let [start, end] = bounds.map(u32::from_le_bytes);
        let mut blob = vec![0; end.checked_sub(start).ok_or(io::ErrorKind::InvalidData)? as usize];
        read(&mut blob, start.into())?;
        Ok(blob)
    }
}
