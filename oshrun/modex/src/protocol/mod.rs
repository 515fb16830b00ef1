//! What a PE and oshrun's agent on its host say to each other. Both must be of one [`VERSION`], which the PE
//! checks before it says anything.
//!
//! Every PE of a host inherits two descriptors, which [`Contact`] names:
//!
//! - The *listener*, a packet socket. A process that calls `shmem_init` makes a socket pair and sends one end to
//!   the listener with a [`Hello`]. Each program thus has a connection of its own that ends with it, whatever
//!   wrapper started it, and a program that never calls SHMEM costs none.
//! - The *status file*, in memory. It holds a [`slot`] for each local PE, each rank's host, and the [`table`] of an
//!   allgatherv, so that what all PEs need is written once a host.
//!
//! A wrapper may close both. The agent therefore also has a *named listener*, an abstract socket that takes the same
//! packet after the contact's secret, and then sends the status file with its [`Welcome`].
//!
//! Messages travel in the frames of [`wire`], and descriptors beside them by [`transfer`].

pub mod slot;
pub mod table;
pub mod transfer;
pub mod wire;

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::SocketAddr;
use std::str::FromStr;
use std::{fmt, io};

use borsh::{BorshDeserialize, BorshSerialize};

use self::wire::Bytes;
use crate::{Error, Identity};

/// The version of this protocol, the status file's layout included. Raise it with any change to them.
pub const VERSION: u32 = 4;

/// The variable that holds a PE's [`Contact`].
pub const CONTACT_VARIABLE: &str = "OSHRUN_CONTACT";

/// The largest blob that a rank may publish.
pub const MAX_BLOB: usize = 1 << 20;

/// The largest frame between a PE and its agent.
pub const MAX_MESSAGE: usize = MAX_BLOB + 64;

/// How a PE finds its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The PE's index among the PEs of its host, and so its slot in the status file.
    pub local: u32,
    /// The descriptor of the listener.
    pub listener: i32,
    /// The listener's inode, which tells it from another file that took its number.
    pub listener_inode: u64,
    /// The descriptor of the status file, in the PE and in the agent.
    pub status_file: i32,
    /// What [`Contact::listener_name`] is made from.
    pub name: u64,
    /// What a caller of the named listener must know.
    pub secret: u128,
}

impl Contact {
    /// The address of the named listener.
    pub fn listener_name(name: u64) -> io::Result<SocketAddr> {
        SocketAddr::from_abstract_name(format!("ferrite-oshrun/{name:016x}"))
    }
}

impl fmt::Display for Contact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { local, listener, listener_inode, status_file, name, secret } = self;
        write!(f, "{VERSION},{local},{listener},{listener_inode},{status_file},{name:x},{secret:x}")
    }
}

impl FromStr for Contact {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || match text.split(',').collect::<Vec<_>>()[..] {
            [version, local, listener, listener_inode, status_file, name, secret]
                if version.parse() == Ok(VERSION) =>
            {
                Some(Self {
                    local: local.parse().ok()?,
                    listener: listener.parse().ok().filter(|&fd| fd >= 0)?,
                    listener_inode: listener_inode.parse().ok()?,
                    status_file: status_file.parse().ok().filter(|&fd| fd >= 0)?,
                    name: u64::from_str_radix(name, 16).ok()?,
                    secret: u128::from_str_radix(secret, 16).ok()?,
                })
            }
            _ => None,
        };
        parse().ok_or_else(|| {
            Error(format!(
                "this program's library and oshrun are of different versions: relink the program with the oshcc that \
                 came with oshrun (or unset {CONTACT_VARIABLE}, if no oshrun set it)"
            ))
        })
    }
}

/// The packet that carries a new connection to the listener.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Hello {
    /// [`Contact::local`].
    pub local: u32,
    /// How the PE is set up.
    pub setup: String,
}

/// What a PE learns when it connects.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Welcome {
    /// Where it stands, apart from `neighbours` and `is_partitioned`, which it works out for itself.
    pub identity: Identity,
    /// How many programs have been this PE before, as when a script runs several in turn.
    pub run: u32,
    /// Where in the status file each rank's host lies, as `size` native 32-bit numbers.
    pub hosts_offset: u64,
    /// For each section of the job, the rank after its last.
    pub section_ends: Vec<u32>,
    /// Whether the agent has descriptors enough to keep the PEs' memory files.
    pub keeps_files: bool,
    /// The [`network_namespace`] in which the PEs must then find each other, or 0.
    pub network: u64,
}

/// A number for this process's network namespace, or 0 if it cannot be known. Abstract sockets reach no further.
pub fn network_namespace() -> u64 {
    rustix::fs::stat("/proc/thread-self/ns/net").map_or(0, |namespace| namespace.st_ino)
}

/// Names one exchange of blobs. Later exchanges have larger keys.
pub type Key = u64;

/// The key of a program's `generation`th exchange.
pub fn key(run: u32, generation: u32) -> Key {
    u64::from(run) << 32 | u64::from(generation)
}

/// From a PE to its agent.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Request {
    /// The PE's blob, and whether all blobs are to be gathered.
    Publish { key: Key, blob: Bytes, gather: bool },
    /// Asks for one blob that is not being gathered.
    Fetch { key: Key, rank: u32 },
    /// The PE has entered a barrier.
    Barrier,
    /// Ends the job.
    Abort { status: i32, message: Option<String> },
    /// Asks whether a PE is stopped.
    IsStopped { rank: u32 },
    /// Comes with the file of the PE's statics, for its neighbours to ask for.
    DepositStatics,
    /// Comes with the host's memory file, which each other PE of the host will ask for once.
    DepositHeap,
    /// Asks for the host's memory file, whenever it comes.
    WithdrawHeap,
    /// Asks for the statics of the PEs with these indices on the host, which they have deposited.
    WithdrawStatics { locals: Vec<u32> },
}

/// From an agent to a PE.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Reply {
    /// Accepts a [`Hello`].
    Welcome { welcome: Welcome },
    /// Turns a [`Hello`] down.
    Refused { reason: String },
    /// The [`table`] of all blobs is in the status file at `offset`.
    Gathered { key: Key, offset: u64 },
    /// Answers a fetch.
    Blob { key: Key, rank: u32, blob: Bytes },
    /// Every PE has entered the barrier.
    Released,
    /// Answers [`Request::IsStopped`].
    Stopped { is_stopped: bool },
    /// Comes with the files that were asked for, in order.
    Files,
    /// Answers a [`Hello`] to the named listener from a program that the PE itself has started.
    Nested,
}
