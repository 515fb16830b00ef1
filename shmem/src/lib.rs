//! A safe interface to OpenSHMEM 1.6: processes (PEs) that read and write each other's memory.
//!
//! ```
//! use shmem::Atomic;
//!
//! fn main() -> shmem::Result<()> {
//!     shmem::run(|world| {
//!         let visitors = world.value::<Atomic<u64>>(0)?; // every PE has one
//!         visitors.on(0).add(1); // and every PE adds to that of PE 0
//!         world.barrier();
//!         assert_eq!(visitors.on(0).load(), world.n_pes() as u64);
//!         Ok(())
//!     })?
//! }
//! ```
//!
//! Start the program with `oshrun -np 4 PROGRAM`. Started alone, it is a job of one PE.
//!
//! | Type | What it is |
//! |---|---|
//! | [`World`] | the job: allocation, barriers, and the way to everything else |
//! | [`Symmetric`] | owns a value or an array that every PE has a copy of |
//! | [`Sym`] | borrows one, or part of one; can be waited on |
//! | [`Remote`] | one PE's copy of it: puts, gets and atomics |
//! | [`Atomic`], [`Signal`] | element types that take atomics and signals instead of puts |
//! | [`Team`] | some of the PEs, and their collectives, with the operations in [`op`] |
//! | [`Context`], [`Scope`] | ordering and completion; non-blocking operations |
//! | [`Lock`] | a fair lock across PEs |
//! | [`Mailboxes`], [`Mailbox`] | small items for the PE that owns the data, handled there in bulk |
//!
//! Peers write to symmetric memory at any time, so it is never behind a reference, except within
//! [`Symmetric::with_local`], when none of them can.
//!
//! # Races
//!
//! A put may race with another put, a get, a wait or a collective on the same elements. That is a mistake, but not
//! undefined behaviour: as when a network adapter writes, an element may end up with some bytes of the old value and
//! some of the new, and every element type takes any bytes. Keep such accesses apart with a barrier, a [`Signal`] or a
//! [`Lock`], or use [`Atomic`] elements. `oshrun --races` finds them.
//!
//! # Collectives and failures
//!
//! A method marked *collective* must be called by every PE of the job, or of the team, in the same order.
//! Dropping a value never communicates: what is not freed explicitly is freed when [`run`] ends.
//! A PE number out of range, or a panic on any PE, ends the whole job.

// Each module uses only those before it: element, op, context, sym, remote, scope, atomic, wait, team, request,
// world, symmetric, lock, mailbox. So a method that makes a later type, such as `World::array`, lies with that type.
mod atomic;
mod context;
mod element;
mod lock;
mod mailbox;
pub mod op;
mod remote;
mod request;
mod scope;
mod sym;
mod symmetric;
mod team;
mod wait;
mod world;

pub use bytemuck::Pod;
pub use context::{Context, Private, Serialized, Shared};
pub use element::{Atomic, AtomicInteger, AtomicValue, Element, Integer, Signal};
pub use lock::Lock;
pub use mailbox::{Mailbox, Mailboxes};
pub use remote::{Remote, SignalOp, Strides};
pub use request::{Collectives, Request};
pub use scope::Scope;
pub use sym::Sym;
pub use symmetric::Symmetric;
pub use team::{Team, TeamConfig};
pub use wait::{Cmp, Watch};
pub use world::{HeapUsage, World, run};

/// The name and version of this implementation.
pub const VENDOR: &str = shmem_runtime::VENDOR;

/// The major and minor version of the specification that it implements.
pub const SPECIFICATION: (u32, u32) =
    (shmem_runtime::SPECIFICATION.0 as u32, shmem_runtime::SPECIFICATION.1 as u32);

/// What can fail without ending the job. A collective call fails on all its PEs alike.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The library could not start, for the reason given.
    #[error("{0}")]
    Init(String),
    /// [`run`] was called while another call of it was under way.
    #[error("shmem::run is already running in this process")]
    AlreadyRunning,
    /// The symmetric heap has no room for so many bytes.
    #[error("no room for {0} bytes in the symmetric heap; raise SHMEM_SYMMETRIC_SIZE")]
    OutOfMemory(usize),
    /// An alignment is not a power of two, or is more than the heap can give on every PE.
    #[error("the symmetric heap cannot align a block to {0} bytes")]
    Alignment(usize),
    /// A split names PEs that the team does not have, or too many teams exist.
    #[error("the team cannot be split so")]
    Split,
    /// The transport has no resources for another context.
    #[error("no more contexts can be created")]
    Context,
    /// The team has too many mailboxes, or too many teams have some.
    #[error("no more mailboxes can be created")]
    Mailbox,
}

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A PE number as the runtime takes it. One too large to convert is too large to exist.
#[inline(always)]
fn pe_number(pe: usize) -> i32 {
    pe.try_into().unwrap_or(i32::MAX)
}
