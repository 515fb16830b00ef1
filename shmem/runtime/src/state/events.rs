//! What tools are told.
//!
//! A job with a tool keeps the short paths closed, so the tool hears of every call, and other jobs pay nothing.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use scoll::Members;

use super::team::TeamState;
use crate::base::Call;

/// Something that watches a job, such as the checker or the profiler.
pub trait Tool: Send + Sync {
    /// Hears of an `event` in `call`, on the thread that made the call. It may end the job.
    fn hear(&self, call: Call, event: Event<'_>);
}

/// Something that happens in a call. PEs have the job's numbering.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// The program has asked to have several threads in the library at once.
    Threaded,
    /// A call that is neither a transfer nor a collective has begun.
    Called,
    /// A put, get, atomic or signal is about to move `len` bytes, to or from the `extent` bytes at `address`.
    Transfer { address: *const u8, extent: usize, len: usize, pe: u32 },
    /// Some other symmetric memory is about to be used: a collective's array, a variable that is waited on.
    Access { address: *const u8, len: usize, pe: u32 },
    /// This PE has entered a collective, to which it gives `len` bytes. Members must agree on the `arguments`.
    Collective { team: &'a TeamState, len: usize, arguments: &'a [(&'static str, Argument)] },
    /// A collective on an active set was given this array.
    PSync(&'a [AtomicU64]),
    /// Until [`Met`](Self::Met), this PE waits for `members`, which have no team yet, at a symmetric address.
    Meeting { members: &'a Members, place: usize },
    /// They have all come.
    Met,
    /// This thread is about to wait for the lock at this address.
    Locking(usize),
    /// This thread has taken the lock at this address.
    Locked(usize),
    /// This thread is about to release the lock at this address.
    Unlocking(usize),
    /// A block has been allocated, and the heap's blocks now take up `used` bytes.
    Allocated { used: usize },
    /// A wait has been giving up the processor for this long. It is told again and again.
    Blocked(Duration),
    /// A wait that took this long is over.
    Waited(Duration),
    /// Every PE is in its last finalize. Collectives still work.
    Finalizing,
}

/// An argument that must be the same on all members.
#[derive(Clone, Copy)]
pub enum Argument {
    Number(i64),
    /// Compared by segment and offset, since addresses differ between PEs.
    Address(*const u8),
}

impl From<i32> for Argument {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<usize> for Argument {
    fn from(number: usize) -> Self {
        Self::Number(number as i64)
    }
}
