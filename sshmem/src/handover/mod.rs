//! How a host's PEs get each other's memory files: from a [`Keeper`], or else over a `socket` of their own and
//! through `procfs`.

pub(crate) mod procfs;
pub(crate) mod socket;

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

/// A third party that holds the files, and so can hand out a PE's statics whatever that PE is doing.
pub trait Keeper: Send + Sync {
    /// Leaves the file of this PE's statics. It comes before either call about the heap.
    fn deposit_statics(&self, file: BorrowedFd) -> io::Result<()>;

    /// Leaves the host's file, for each neighbour to withdraw once.
    fn deposit_heap(&self, file: BorrowedFd) -> io::Result<()>;

    /// Waits for the host's file.
    fn withdraw_heap(&self) -> io::Result<OwnedFd>;

    /// The statics of the first one or more of the PEs with these indices.
    fn withdraw_statics(&self, indices: &[usize]) -> io::Result<Vec<OwnedFd>>;
}
