//! Symmetric memory: what every PE has a copy of, and how its neighbours reach that copy.
//!
//! | Module | Job |
//! |---|---|
//! | `segment` | the kinds of symmetric memory, and who may name each |
//! | `memory` | the segments of every PE on a host, in one mapping |
//! | `allocator` | which parts of the heap are in use, recorded outside it |
//! | [`statics`] | moving the executable's writable data into shared memory |
//! | `atomic`, `copy`, `bulk` | atomics and copies on mapped memory; the best copy for a large transfer |
//! | `prefetch` | asking for memory before it is used |
//! | `capacity` | how much memory the host has to give, and how much this process may ask for |
//! | `mapping` | owned mappings and memory files |
//! | `pages` | the pages behind the heap: which have been touched, giving them back, and making them huge |

mod allocator;
mod atomic;
mod bulk;
mod capacity;
mod copy;
mod mapping;
mod memory;
mod pages;
mod prefetch;
mod segment;
pub mod statics;

pub use allocator::{Allocator, Block};
pub use atomic::{Atomic, AtomicOp};
pub use capacity::Limits;
pub use copy::{copy, copy_strided, load, opaque, store};
pub use mapping::{HUGE_PAGE, Mapping};
pub use memory::{Layout, MAX_ALIGNMENT, Memory};
pub use pages::{Pages, commit_huge, release};
pub use prefetch::prefetch;
pub use segment::{Caller, Segment};

/// A range of addresses in this process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Span {
    /// The first address.
    pub start: usize,
    /// The length in bytes.
    pub len: usize,
}

impl Span {
    /// The address just past the span.
    #[inline]
    pub fn end(self) -> usize {
        self.start + self.len
    }

    /// Where `len` bytes at `address` begin within the span, if all of them lie in it.
    #[inline]
    pub fn offset_of(self, address: usize, len: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.start);
        (offset < self.len && len <= self.len - offset).then_some(offset)
    }
}

/// Why symmetric memory could not be set up or reached.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The heaps do not fit in the address space, or under a resource limit.
    #[error("cannot map {pes} × {heap_len} bytes of symmetric heap: {cause}")]
    TooLarge {
        /// The PEs on the host.
        pes: usize,
        /// The heap of each.
        heap_len: usize,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A system call failed.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was being done.
        action: &'static str,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A PE's statics are not ours.
    #[error("it runs another executable, and only the heap is symmetric between those, not static variables")]
    DifferentStatics,
    /// A PE closed the file behind its statics before init.
    #[error("it closed the descriptor behind its static variables before shmem_init")]
    StaticsClosed,
}

impl Error {
    fn during<E: Into<std::io::Error>>(action: &'static str) -> impl FnOnce(E) -> Self {
        move |cause| Self::System { action, cause: cause.into() }
    }
}
