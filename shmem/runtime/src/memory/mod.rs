//! The bookkeeping of a PE's symmetric memory. Nothing here talks to another PE.
//!
//! | Module | Job |
//! |---|---|
//! | `heap` | which parts of the heap are allocated, and which have ever been |
//! | `huge_pages` | huge pages for the parts that the program has filled |
//! | `reclaim` | when the memory of freed blocks goes back to the system |
//! | `sizing` | how large the heap and the runtime segment are |
//! | `slots` | the runtime segment: a slot for each team |

mod heap;
mod huge_pages;
mod reclaim;
mod sizing;
mod slots;

pub(crate) use heap::Heap;
pub use heap::NoBlock;
pub use sizing::{PINNED_HEAP, Sizing};
pub use slots::{Need, Notes, Slots};
