//! Mailboxes: small items for the PE that owns the data, gathered into frames and handled there in bulk.
//!
//! A send copies its items to the *lane* for their receiver, a private buffer. A full lane leaves as a *frame*, into the
//! *ring* that the receiver keeps for the sender's host. Members are named by their ranks in the team. The crate knows no
//! transport, clock or thread: it reaches other members only through a [`Link`].
//!
//! | Module | Job |
//! |---|---|
//! | `office` | one member's side of all the mailboxes of a team: sending, handling and draining |
//! | `lanes` | the buffers that sends fill |
//! | `rings` | the symmetric memory that frames pass through, and the credit that bounds it |
//! | `frame` | what a frame holds, and the word that announces it |

mod frame;
mod lanes;
mod office;
mod rings;

pub use lanes::ShortPath;
pub use office::{Handler, MAX_ALIGNMENT, Office};
pub use rings::Hosts;

/// What mailboxes need from the layer below. Each member has an *area* of [`Hosts::area_len`] bytes.
///
/// # Safety
/// [`near`](Self::near) must give the member's area, aligned to 64 bytes and valid while the link is. It must have been
/// zeroed before any member began, and be used for nothing else.
pub unsafe trait Link {
    /// Where this process sees the area of `rank`, a member on the same host.
    fn near(&self, rank: u32) -> *mut u8;

    /// Copies `data` for the area of `rank`, on another host. Writes to one member take effect in order, and an aligned word
    /// in one piece. This may wait for the network, but not for that member's program.
    fn post(&self, rank: u32, offset: usize, data: &[u8]);

    /// Sends off what has been posted.
    fn dispatch(&self);

    /// Sends off what has been posted, and waits until `done`. A sender says which member it is `behind`.
    fn wait(&self, behind: Option<u32>, done: impl FnMut() -> bool);

    /// Runs a `handler` on items that came `from` that member.
    fn handle(&self, from: u32, handler: impl FnOnce());
}
