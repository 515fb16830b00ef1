//! The native route.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use sshmem::{Atomic, AtomicOp};

use super::{Action, Awaited, Departure, Engine, Operation};
use crate::transport::{Counter, Endpoint, Events, RemoteSegment, Status, Worker};
use crate::types::{Error, MAX_SEGMENTS};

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
}

impl NativePeer {
    pub fn new(Endpoint { handle, keys }: Endpoint) -> Rc<NativePeer> {
        let segments = keys.map(|(base, key)| RemoteSegment { handle, base, key, unfinished: None.into() });
        let peer = Rc::new(NativePeer {
            segments,
            current: 0.into(),
            complete: 0.into(),
            unfinished: Default::default(),
        });
        peer.begin_epoch();
        peer
    }

    pub fn epoch(&self) -> u64 {
        self.current.get()
    }

    fn begin_epoch(&self) {
        self.current.set(self.epoch() + 1);
        // SAFETY: the engine keeps its peers for as long as its worker.
        let counter = unsafe { Counter::new(&self.unfinished[self.epoch() as usize % 2]) };
        self.segments.iter().for_each(|segment| segment.unfinished.set(Some(counter)));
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

/// Starts `atomic` by the worker's simplest way to do it.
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
) {
    use AtomicOp::*;
    // SAFETY: the contract is the same.
    unsafe {
        match atomic.op {
            Add | And | Or | Xor if result.is_null() => worker.update(
                atomic.op,
                atomic.to_bytes(atomic.operand),
                atomic.wide,
                segment.at(offset),
                segment,
            ),
            _ => worker.fetch(atomic, result, segment.at(offset), segment, by.filter(|_| !result.is_null())),
        }
    }
}

impl Engine {
    /// The worker, if it has a request to spare beyond those that the short path may take.
    #[inline]
    pub(super) fn worker_with_room(&mut self) -> Option<&mut (dyn Worker + 'static)> {
        self.worker.as_deref_mut().filter(|worker| worker.free_requests() > self.credit.left())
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
        let (at, sizes, copied) =
            (operation.at, (0, self.env.can.max_transfer & !15), self.env.can.max_batch);
        // A signal follows only what its epoch counts. Whoever waits for that has then waited for the put too.
        let counter = counter.filter(|_| operation.departure != Departure::WithSignal);
        let peer = self.peers[at.pe as usize].native.clone()?;
        let segment = peer.segment(at.segment);
        // SAFETY: the caller's promise, and there is a request for each piece.
        unsafe {
            match operation.action {
                Action::Put(source, shape) => {
                    operation.start_pieces((source.cast_mut(), shape), sizes, |local, to| {
                        let (worker, source, len, address) =
                            (self.worker_with_room()?, local.first, local.block, segment.at(to.first.offset));
                        match counter {
                            Some(_) if len <= copied => worker.inject(source, len, address, segment),
                            Some(counter) => worker.put(source, len, address, segment, counter),
                            None => {
                                let status = worker.put_nbi(source, len, address, segment);
                                self.note_status(status);
                            }
                        }
                        self.count_native(at.pe)
                    })
                }
                Action::Get(dest, shape) => operation.start_pieces((dest, shape), sizes, |local, from| {
                    let (worker, dest, len, address) =
                        (self.worker_with_room()?, local.first, local.block, segment.at(from.first.offset));
                    match counter {
                        Some(counter) => worker.get(dest, len, address, segment, counter),
                        None => {
                            let status = worker.get_nbi(dest, len, address, segment);
                            self.note_status(status);
                        }
                    }
                    self.count_native(at.pe)
                }),
                Action::Atomic(atomic, result) => {
                    start_atomic(self.worker_with_room()?, (segment, at.offset), atomic, result, counter);
                    self.count_native(at.pe)
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn note_status(&mut self, status: Status) {
        #[cold]
        #[inline(never)]
        fn failed(engine: &mut Engine, status: Status) {
            engine.failed(None, Error(format!("an operation could not start (error {status})")));
        }
        if status < 0 {
            failed(self, status);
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

    /// Lets some more native operations start, of which the last was on `pe`.
    ///
    /// A library may queue any number that it does not count. So each lot is followed by a flush of that PE, which takes
    /// a request until its queue has moved that far. The size of a lot varies, so that a PE's share of the flushes is
    /// its share of the operations even if the program goes round its PEs in turn.
    pub(super) fn renew_credit(&mut self, pe: u32) {
        const MAX_CREDIT: usize = 160;
        self.flush(pe);
        let most = self.worker.as_ref().map_or(0, |worker| (worker.free_requests() / 2).min(MAX_CREDIT));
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
            if peer.unfinished[oldest as usize % 2].get() > 0 {
                return false;
            }
            peer.complete.set(oldest);
            self.deadlines.met(pe, Awaited::Answer);
        }
        true
    }

    fn flush(&mut self, pe: u32) -> Option<()> {
        let peer = self.peers[pe as usize].native.clone()?;
        // SAFETY: there is a request, and a flush has no other memory.
        unsafe { self.worker_with_room()?.flush(peer.segment(0)) };
        Some(())
    }
}
