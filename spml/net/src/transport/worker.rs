//! What a communication library must provide. It need not keep anything in order, or be thread-safe.

use std::cell::Cell;
use std::os::fd::RawFd;

use sshmem::{Atomic, AtomicOp, Span};

use super::requests::{Buffers, Counter};
use crate::types::{Error, MAX_SEGMENTS, Result};

/// What the layers above need to know about an open library.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The library, its version and what it runs over.
    pub description: String,
    /// The part of the description that must be the same at both ends.
    pub protocol: String,
    /// Whether it has native operations that are worth using, as on RDMA hardware. If not, it only sends messages.
    pub hardware: bool,
    /// Whether registering memory commits and pins it.
    pub pins_memory: bool,
    /// Whether atomics take the native route. If not, the target's CPU applies them.
    pub native_atomics: bool,
    /// Whether a native and, or or xor that fetches may go wrong on this PE's own memory.
    pub miscomputes_own_bitwise: bool,
    /// Whether a write to this PE can be acknowledged, and then be passed by one through another adapter of its host.
    pub needs_read_back: bool,
    /// The size of a full batch. The library copies a put or get of up to this length, and so takes any memory for it.
    pub max_batch: usize,
    /// The longest second part of a [message](Worker::send); zero if it cannot have one.
    pub max_attachment: usize,
    /// The most that one native put or get may move.
    pub max_transfer: usize,
}

/// An open library.
pub trait Transport: Send + Sync {
    fn capabilities(&self) -> &Capabilities;

    /// Whether it runs on an adapter made for clusters, even if only to send messages.
    fn uses_adapter(&self) -> bool {
        self.capabilities().hardware
    }

    /// A danger in it that the user has not asked for by name.
    fn danger(&self) -> Option<String> {
        None
    }

    /// Makes a worker through which peers can reach `segments`. It gives the messages that it has sent to `buffers`.
    ///
    /// # Safety
    /// The segments must outlive it.
    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>>;
}

/// A worker's name for a peer.
pub type Handle = u64;

/// A peer, and the base address and key of each of its segments.
#[derive(Clone, Copy, Default)]
pub struct Endpoint {
    pub handle: Handle,
    pub keys: [(u64, u64); MAX_SEGMENTS],
}

/// All that a native operation needs to reach one segment of a peer.
#[repr(C)]
pub struct RemoteSegment {
    pub handle: Handle,
    pub base: u64,
    pub key: u64,
    /// What counts the operations that no caller waits for.
    pub unfinished: Cell<Counter>,
}

impl RemoteSegment {
    /// The address that the library has for the byte at `offset`.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> u64 {
        self.base + offset as u64
    }
}

/// The library's own return code.
pub type Status = isize;

/// The operations that give a [`Status`], so that each is little but a jump into the library.
#[derive(Clone, Copy)]
pub enum Attempt {
    Put,
    Get,
    Injection,
    Update,
}

impl Attempt {
    /// Whether the worker must [follow it up](Worker::follow_up): it has not started, or has not let go of the worker's copy.
    #[inline(always)]
    pub fn is_unsettled(self, status: Status) -> bool {
        if matches!(self, Self::Put | Self::Get) { status < 0 } else { status != 0 }
    }
}

/// The local memory of a long put or get cannot be registered, so nothing was started.
pub struct Unregistrable;

/// An address on the network, with the queues behind it.
///
/// No operation blocks. Each needs a [free request](Self::free_requests), and its local memory to stay
/// valid until it has finished: those are their safety conditions. One that is given a counter holds a count of it
/// until it is done with that memory, and one of its segment's counter too. Any operation has finished and taken effect
/// when that is zero and a later [flush](Self::flush) has finished. A failure is told by a [`Status`] or in
/// a poll, and no later than the end of such a flush.
pub trait Worker {
    /// All that a peer needs in order to [connect](Self::connect), the segments' keys included.
    fn address(&self) -> &[u8];

    fn connect(&mut self, address: &[u8]) -> Result<Endpoint>;

    fn free_requests(&self) -> usize;

    /// Whether no request is under way.
    fn is_idle(&self) -> bool;

    /// Sends a message in two parts, of which the second may be empty. They may arrive joined.
    unsafe fn send(&mut self, to: Handle, front: Vec<u8>, back: *const [u8], by: Option<Counter>);

    /// A put that is done with its source on return.
    unsafe fn inject(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status;

    /// A put or a get of any length, at `local` and at an address of a segment.
    unsafe fn transfer(
        &mut self,
        is_put: bool,
        local: (*mut u8, usize),
        at: (u64, &RemoteSegment),
        by: Counter,
    ) -> Result<(), Unregistrable>;

    /// These two are for lengths that the library copies. They take their arguments in UCX's order.
    unsafe fn put_nbi(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status;

    unsafe fn get_nbi(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment) -> Status;

    /// Deals with the last operation, which is [unsettled](Attempt::is_unsettled): sees it through, or says why it has failed.
    fn follow_up(&mut self, attempt: Attempt, status: Status) -> Result<()>;

    /// An add, and, or or xor that fetches nothing. The operand is [as it lies in memory](Atomic::to_bytes).
    unsafe fn update(
        &mut self,
        op: AtomicOp,
        operand: [u8; 8],
        wide: bool,
        address: u64,
        at: &RemoteSegment,
    ) -> Status;

    /// These two are the commonest injection and update. Each worker gets its own copy, in which the constants fold away.
    unsafe fn inject_word(&mut self, word: [u8; 8], to: &RemoteSegment, address: u64) -> Status {
        // SAFETY: the conditions are the same.
        unsafe { self.inject(word.as_ptr(), 8, address, to) }
    }

    unsafe fn add_word(&mut self, operand: [u8; 8], at: &RemoteSegment, address: u64) -> Status {
        // SAFETY: the conditions are the same.
        unsafe { self.update(AtomicOp::Add, operand, true, address, at) }
    }

    /// Any atomic. What the word held goes to `result`, unless that is null.
    unsafe fn fetch(
        &mut self,
        atomic: Atomic,
        result: *mut u8,
        address: u64,
        at: &RemoteSegment,
        by: Option<Counter>,
    );

    /// Has the segment's counter count all the earlier operations on its peer, for a library that does not count each.
    unsafe fn flush(&mut self, _peer: &RemoteSegment) {}

    /// Makes progress, and says whether there was any.
    fn poll(&mut self, events: &mut dyn Events) -> bool;

    /// A peer for which the library has refused everything since the last call, if there is one.
    fn take_refusing(&mut self) -> Option<Handle> {
        None
    }

    /// Prepares for a sleep that traffic will end.
    fn arm(&mut self) -> Wakeup;

    /// Starts to close every endpoint, unless it has; and says whether they are closed. Polling gets them there.
    fn hang_up(&mut self) -> bool {
        true
    }
}

/// The data of an atomic's request. Each field has the word [as it lies in memory](Atomic::to_bytes).
#[repr(C, align(8))]
pub struct Operands {
    pub result: [u8; 8],
    pub operand: [u8; 8],
    pub compare: [u8; 8],
}

#[derive(Clone, Copy)]
pub enum Wakeup {
    /// This descriptor becomes readable when there is something to poll.
    On(RawFd),
    /// There is something to poll already.
    Now,
    /// The transport cannot tell.
    Never,
}

/// Hears what polling finds.
pub trait Events {
    /// A message has arrived, in two parts or with one of them empty.
    fn received(&mut self, front: &[u8], back: &[u8]);

    /// Something has failed, for this peer if that is known. An operation that fails never finishes.
    fn failed(&mut self, peer: Option<Handle>, why: Error);
}
