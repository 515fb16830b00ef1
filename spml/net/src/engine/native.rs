//! The native route.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use sshmem::{Atomic, AtomicOp};

use super::{Action, Contact, Engine, Operation, Urgency};
use crate::transport::{Attempt, Counter, Endpoint, Events, RemoteSegment, Status, Unregistrable, Worker};
use crate::types::MAX_SEGMENTS;

/// The most native operations that start between two polls, which free the adapter's queue.
const MAX_CREDIT: usize = 160;

/// Operations finish in any order, and other threads may keep starting more. So they are counted by *epoch*: to
/// complete those so far, the current epoch is closed and its count awaited. One epoch at a time is closed.
#[repr(C)]
pub struct NativePeer {
    segments: [RemoteSegment; MAX_SEGMENTS],
    /// Epochs count from 1. All up to `complete` have taken effect at the peer.
    current: Cell<u64>,
    complete: Cell<u64>,
    /// The unfinished operations of the even and the odd epoch.
    unfinished: [Cell<u32>; 2],
    /// An adapter acknowledges a write before it is in memory, where a later one through another adapter could pass it. But a
    /// read cannot pass the writes of its own adapter. So if the peer's host has several, an epoch ends with a read of this
    /// segment into `scratch`; and `read` is the last epoch whose read has been started.
    read_back: Option<u8>,
    read: Cell<u64>,
    scratch: Cell<u8>,
}

impl NativePeer {
    pub(super) fn new(
        Contact { endpoint: Endpoint { handle, keys }, read_back, .. }: Contact,
    ) -> Rc<NativePeer> {
        let segments =
            keys.map(|(base, key)| RemoteSegment { handle, base, key, unfinished: Counter::UNSET.into() });
        let peer = Rc::new(NativePeer {
            segments,
            current: 0.into(),
            complete: 0.into(),
            unfinished: Default::default(),
            read_back,
            read: 0.into(),
            scratch: 0.into(),
        });
        peer.begin_epoch();
        peer
    }

    pub fn epoch(&self) -> u64 {
        self.current.get()
    }

    fn begin_epoch(&self) {
        self.current.set(self.epoch() + 1);
        self.segments.iter().for_each(|segment| segment.unfinished.set(self.counter(self.epoch())));
    }

    fn unfinished(&self, epoch: u64) -> &Cell<u32> {
        &self.unfinished[epoch as usize % 2]
    }

    fn counter(&self, epoch: u64) -> Counter {
        // SAFETY: the engine keeps its peers for as long as its worker.
        unsafe { Counter::new(self.unfinished(epoch)) }
    }

    #[inline(always)]
    pub fn segment(&self, segment: u8) -> &RemoteSegment {
        &self.segments[usize::from(segment) % MAX_SEGMENTS]
    }
}

/// How many more native operations may start before the next poll. The worker has a request free for each.
#[derive(Default)]
pub struct Credit(isize);

impl Credit {
    #[inline]
    pub fn left(&self) -> usize {
        self.0.max(0) as usize
    }

    /// It may go below zero, which makes this one instruction and a branch.
    #[inline(always)]
    pub fn spend(&mut self) -> Option<()> {
        self.0 -= 1;
        (self.0 >= 0).then_some(())
    }
}

/// Starts `atomic` by the worker's simplest way to do it, and gives the status of an [update](Attempt::Update).
///
/// # Safety
/// As for the worker's operations.
#[inline(always)]
pub unsafe fn start_atomic(
    worker: &mut dyn Worker,
    (segment, offset): (&RemoteSegment, usize),
    atomic: Atomic,
    result: *mut u8,
    by: Option<Counter>,
) -> Status {
    use AtomicOp::*;
    // SAFETY: the contract is the same.
    unsafe {
        match atomic.op {
            Add if atomic.wide && result.is_null() => {
                worker.add_word(atomic.operand.to_ne_bytes(), segment, segment.at(offset))
            }
            Add | And | Or | Xor if result.is_null() => worker.update(
                atomic.op,
                atomic.to_bytes(atomic.operand),
                atomic.wide,
                segment.at(offset),
                segment,
            ),
            _ => {
                worker.fetch(atomic, result, segment.at(offset), segment, by.filter(|_| !result.is_null()));
                0
            }
        }
    }
}

impl Engine {
    /// The worker, if nothing has failed and it has a request to spare beyond those that the short path may take.
    #[inline]
    pub(super) fn worker_with_room(&mut self) -> Option<&mut (dyn Worker + 'static)> {
        let is_well = self.env.failure.get().is_none();
        self.worker.as_deref_mut().filter(|worker| is_well && worker.free_requests() > self.credit.left())
    }

    /// Starts what it can of `operation`. The caller waits on `counter`, if there is one.
    ///
    /// # Safety
    /// The local memory must stay valid until the operation has finished.
    pub(super) unsafe fn start_native(
        &mut self,
        operation: &mut Operation,
        counter: Option<Counter>,
    ) -> Option<()> {
        // For a put with a signal, the caller waits until the signal has started, and that waits for the put's epoch. So
        // the epoch must count the put, and the caller need not.
        let counter = counter.filter(|_| operation.urgency != Urgency::WithSignal);
        let (at, is_put) = (operation.at, !operation.fetches());
        let peer = self.peers[at.pe as usize].native.clone()?;
        let segment = peer.segment(at.segment);
        let blocks = match operation.action {
            Action::Put(source, shape) => (source.cast_mut(), shape),
            Action::Get(dest, shape) => (dest, shape),
            Action::Atomic(atomic, result) => {
                // SAFETY: the caller's promise, and the worker has a request.
                let status = unsafe {
                    start_atomic(self.worker_with_room()?, (segment, at.offset), atomic, result, counter)
                };
                self.note_status(Attempt::Update, status);
                return self.count_native(at.pe);
            }
        };
        let (copied, mut is_staged) = (self.env.can.max_batch, operation.is_staged);
        let limit = if is_staged { copied } else { self.env.can.max_transfer };
        let started = operation.start_pieces(blocks, (0, limit & !15), |local, remote| {
            let (worker, address) = (self.worker_with_room()?, segment.at(remote.first.offset));
            let (data, len, by) = (local.first, local.block, counter.unwrap_or(peer.counter(peer.epoch())));
            // SAFETY: the caller's promise, and the worker has a request.
            let outcome = unsafe {
                match (is_put, counter.is_some(), len <= copied) {
                    (true, true, true) => {
                        Ok((Attempt::Injection, worker.inject(data, len, address, segment)))
                    }
                    (true, false, true) => Ok((Attempt::Put, worker.put_nbi(data, len, address, segment))),
                    (false, false, true) => Ok((Attempt::Get, worker.get_nbi(data, len, address, segment))),
                    _ => worker
                        .transfer(is_put, (data, len), (address, segment), by)
                        .map(|()| (Attempt::Put, 0)),
                }
            };
            let (attempt, status) = outcome.inspect_err(|Unregistrable| is_staged = true).ok()?;
            self.note_status(attempt, status);
            self.count_native(at.pe)
        });
        if is_staged && !std::mem::replace(&mut operation.is_staged, true) {
            // SAFETY: the contract is the same.
            return unsafe { self.start_native(operation, counter) };
        }
        started
    }

    #[inline(always)]
    pub(super) fn note_status(&mut self, attempt: Attempt, status: Status) {
        #[cold]
        #[inline(never)]
        fn follow_up(engine: &mut Engine, attempt: Attempt, status: Status) {
            if let Some(Err(why)) = engine.worker.as_mut().map(|worker| worker.follow_up(attempt, status)) {
                engine.failed(None, why);
            }
        }
        if attempt.is_unsettled(status) {
            follow_up(self, attempt, status);
        }
    }

    /// Counts a native operation of the general path's, which uses up credit as one of the short path's does.
    #[inline]
    fn count_native(&mut self, pe: u32) -> Option<()> {
        if self.credit.left() == 0 {
            self.wants_poll = true;
            self.renew_credit(pe);
        }
        self.credit.spend();
        Some(())
    }

    /// Whether enough requests are free for the most credit.
    pub fn can_afford_full_credit(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.free_requests() / 2 >= MAX_CREDIT)
    }

    /// Lets some more native operations start, of which the last was on `pe`.
    ///
    /// A library may queue any number that it does not count. So each lot is followed by a flush of that PE, which takes
    /// a request until its queue has moved that far. The size of a lot varies, so that a PE's share of the flushes is
    /// its share of the operations even if the program goes round its PEs in turn.
    pub(super) fn renew_credit(&mut self, pe: u32) {
        self.flush(pe);
        let most = self.worker_with_room().map_or(0, |worker| (worker.free_requests() / 2).min(MAX_CREDIT));
        let credit = most - FxBuildHasher.hash_one(self.operations) as usize % (most / 8 + 1);
        self.operations += credit as u64;
        self.credit = Credit(credit as isize);
    }

    /// Whether the native operations on `pe` up to those of `epoch` have taken effect. If not, it does what is
    /// needed for that, and must be asked again.
    pub(super) fn complete_epoch(&mut self, pe: u32, epoch: u64) -> bool {
        let Some(peer) = self.peers[pe as usize].native.clone() else { return true };
        while let oldest = peer.complete.get() + 1
            && oldest <= epoch
        {
            if oldest == peer.epoch() {
                let Some(()) = self.flush(pe) else { return false };
                peer.begin_epoch();
            }
            if let Some(segment) = peer.read_back.map(|segment| peer.segment(segment))
                && peer.read.get() < oldest
                && peer.unfinished(oldest).get() == 0
            {
                let Some(worker) = self.worker_with_room() else { return false };
                // SAFETY: there is a request, the peer outlives the worker, and one byte needs no registration.
                let _ = unsafe {
                    worker.transfer(
                        false,
                        (peer.scratch.as_ptr(), 1),
                        (segment.at(0), segment),
                        peer.counter(oldest),
                    )
                };
                peer.read.set(oldest);
            }
            if peer.unfinished(oldest).get() > 0 {
                return false;
            }
            peer.complete.set(oldest);
        }
        true
    }

    /// If `pe` owes the end of any native operation: a number that changes as those get on, and whether they are its first.
    /// The first epoch is closed for the purpose, since its end shows that the PE can be reached at all.
    pub(super) fn awaited_operations(&mut self, pe: u32) -> Option<(u64, bool)> {
        let peer = self.peers[pe as usize].native.clone()?;
        let closed = (peer.epoch() - 1).max(1);
        let epoch = if self.complete_epoch(pe, closed) { peer.epoch() } else { closed };
        // What has used up the requests may be counted by no epoch, until a flush waits for it.
        if epoch > closed && peer.unfinished(epoch).get() == 0 && self.is_short_of_requests() {
            self.flush(pe);
        }
        let unfinished = peer.unfinished(epoch).get();
        // Other peers' transfers may be ahead on the link, and free a request with each piece. The count of an epoch that is
        // open can look the same twice with the program going on.
        let free = self.worker.as_ref().map(|worker| worker.free_requests());
        let progress = (epoch, unfinished, free, (epoch > closed).then(|| self.operations()));
        (epoch == closed || unfinished > 0).then(|| (FxBuildHasher.hash_one(progress), epoch == 1))
    }

    fn flush(&mut self, pe: u32) -> Option<()> {
        let peer = self.peers[pe as usize].native.clone()?;
        // SAFETY: there is a request, and a flush has no other memory.
        unsafe { self.worker_with_room()?.flush(peer.segment(0)) };
        Some(())
    }
}
