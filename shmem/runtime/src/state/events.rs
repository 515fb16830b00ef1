//! What tools are told.
//!
//! A job with a tool keeps the short paths closed, so the tool hears of every call, and other jobs pay nothing.

use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use scoll::{AlltoallShape, Members};
use spml::{AtomicOp, ByteStrides, Completion};
use sshmem::Block;

use super::context::CtxState;
use super::polled::{PolledOps, Step};
use super::team::TeamState;
use crate::base::Call;

/// Something that watches a job, such as the checker or the profiler.
pub trait Tool: Send + Sync {
    /// Hears of an `event` in `call`, on the thread that made the call. It may end the job.
    fn hear(&self, call: Call, event: &Event<'_>);

    /// Hears that a non-blocking `collective` is being started, and must not wait. What it has to do with the other
    /// members it gives as a step, which is taken on `ops` when the collective's turn comes.
    fn precede(&self, _ops: PolledOps, _collective: Collective<'static, '_>) -> Option<Step> {
        None
    }
}

/// A collective to which this PE gives `len` bytes. Members must agree on the `arguments`.
#[derive(Clone, Copy)]
pub struct Collective<'t, 'a> {
    pub team: &'t TeamState,
    pub len: usize,
    pub effect: Effect,
    pub arguments: &'a [(&'static str, Argument)],
}

/// Something that happens in a call. PEs have the job's numbering.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// The program has asked to have several threads in the library at once.
    Threaded,
    /// A call that is neither a transfer nor a collective has begun.
    Called,
    /// A put, get, atomic or signal is about to start.
    Transfer(Transfer<'a>),
    /// The atomic of that transfer has read its word.
    Fetched(Transfer<'a>),
    /// A wait or a test has read the `len` bytes at `address`, and will let the program know what they held.
    Observed { address: *const u8, len: usize },
    /// A fence on this context.
    Fence(&'a CtxState),
    /// The operations of `context` are about to be completed: all, or those to some `pes` of its team.
    Quiet { context: &'a CtxState, pes: Option<&'a [i32]> },
    /// The program has been given a pointer to the memory of this PE.
    Pointer(u32),
    /// Some other symmetric memory is about to be used: a collective's array, a variable that is waited on.
    Access { address: *const u8, len: usize, pe: u32 },
    /// This PE has entered a blocking collective.
    Collective(Collective<'a, 'a>),
    /// That is about to write `len` bytes at `address`, a length that was not known on entry.
    Receiving { address: *const u8, len: usize },
    /// This PE is leaving that collective.
    Left,
    /// This PE has started a non-blocking collective, to which it gives so many bytes.
    Started(usize),
    /// The program now knows that one is over, on the team that has this slot.
    Finished(u16),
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
    /// Items of `len` bytes are about to go into a mailbox for `pe`. A `route` stands for a sender and a receiver in a team.
    Mailing { pe: u32, len: usize, route: usize },
    /// A handler is about to be given items that came by this route.
    Handling { route: usize },
    /// A `block` has been allocated, and the heap's blocks now take up `used` bytes.
    Allocated { block: Block, used: usize },
    /// A wait has been giving up the processor for this long. It is told again and again.
    Blocked(Duration),
    /// A wait that took this long is over.
    Waited(Duration),
    /// A test, or a read that may be a poll, is about to return. If it failed, it has been pausing since then.
    Polled { failed_at: Option<Instant> },
    /// A loop of polls has been waiting for `so_far`, of which the tools have yet to count `more`.
    Polling { more: Duration, so_far: Duration },
    /// The program has asked for the profile and the trace to resume, or else to pause.
    Recording(bool),
    /// Every PE is in its last finalize. Collectives still work.
    Finalizing,
    /// This PE is about to end the job with this status.
    Exiting(i32),
}

/// An operation on the memory of `pe`. Its addresses have not been checked yet.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub action: Action,
    pub context: &'a CtxState,
    pub pe: u32,
    /// The symmetric address.
    pub remote: *const u8,
    /// The source of a put, or where the result of a get or an atomic goes. It is null if there is no such memory.
    pub local: *const u8,
    pub shape: ByteStrides,
    /// Whether the call finishes with the local memory, and has any result, by the time it returns.
    pub completion: Completion,
}

/// What a transfer does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Put,
    /// A write to the PE's own memory that is complete at once.
    Store,
    /// A put, perhaps of nothing, and then an update of the signal at this address.
    PutSignal(*const u8),
    Get,
    Atomic(AtomicOp),
}

impl Transfer<'_> {
    /// The bytes that it moves.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.shape.block.saturating_mul(self.shape.count)
    }

    /// The start and the length of the symmetric memory that it spans.
    pub fn extent(&self) -> (*const u8, usize) {
        let (below, len) = if self.bytes() > 0 { self.shape.remote_extent() } else { (0, 0) };
        (self.remote.wrapping_sub(below), len)
    }
}

/// What a collective does, as the specification has it.
#[derive(Clone, Copy)]
pub enum Effect {
    /// It waits for all members.
    Sync,
    /// It quiets the default context, and waits for all members.
    Barrier,
    /// It fills the members' `dest` from their `source`.
    Exchange { dest: *const u8, source: *const u8, pattern: Pattern },
}

/// Whose source reaches whose dest. Unless it says otherwise, both have the collective's length.
#[derive(Clone, Copy)]
pub enum Pattern {
    Broadcast {
        root: u32,
        to_root: bool,
    },
    Reduce,
    Scan,
    /// A dest is as long as all the sources together.
    Collect,
    Alltoall(AlltoallShape),
    /// The dest is [told of](Event::Receiving) later.
    Alltoallv,
    /// A source has a dest's length for each member.
    ReduceScatter,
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
