//! Releasing and acquiring; fences, quiets and flags.

use std::sync::atomic::Ordering::Relaxed;

use super::state::{State, Thread};
use crate::clock::{Clock, Stamp};
use crate::detector::{Detector, Usage};
use crate::log::Log;
use crate::origin::{CONTEXTS, context_number};
use crate::shadow::{Cell, Location, WORD};

impl Thread {
    /// Ends the epoch, and returns it. Whoever acquires that comes after all that the thread has done so far.
    #[inline]
    pub fn release(&mut self) -> Stamp {
        let stamp = self.state.now;
        self.state.tick();
        stamp
    }

    /// Has this thread come after `stamps`.
    pub fn acquire(&mut self, stamps: impl IntoIterator<Item = Stamp>) {
        self.state.acquire(&self.detector, stamps);
    }

    /// What the thread of `stamp` came after then.
    pub fn clock_at(&self, stamp: Stamp) -> Clock {
        let mut clock = Clock::default();
        self.detector.tables().histories[usize::from(stamp.thread)].recall(stamp, &mut clock);
        clock
    }

    /// Releases a lock or the like, which any number may stand for.
    pub fn release_key(&mut self, key: usize) {
        let stamp = self.release();
        self.detector.tables().released.add(key, stamp);
    }

    /// Has this thread come after every release of `key` so far.
    pub fn acquire_key(&mut self, key: usize) {
        let detector = &*self.detector;
        self.state
            .acquire(detector, detector.threads().map(|thread| detector.tables().released.last(key, thread)));
    }

    /// Ends a put, a get or an atomic on `context`, whose accesses have all been checked.
    #[inline]
    pub fn issue(&mut self, context: usize) {
        let Stamp { thread, epoch } = self.release();
        // Relaxed: only those that come after this epoch need to see it.
        self.detector.usage(thread, context_number(context)).last.store(epoch, Relaxed);
    }

    /// Orders the operations on `context` that this thread comes after.
    pub fn fence(&mut self, context: usize) {
        self.settle(context, |_, usage, _| &usage.fences);
    }

    /// Completes them.
    pub fn quiet(&mut self, context: usize) {
        self.settle(context, |_, usage, _| &usage.quiets);
    }

    /// Completes those to `pe`.
    pub fn quiet_to(&mut self, context: usize, pe: u32) {
        self.settle(context, |detector, _, thread| {
            &detector.stream(thread, context_number(context), pe).quiets
        });
    }

    fn settle(&mut self, context: usize, log: impl for<'a> Fn(&'a Detector, &'a Usage, u16) -> &'a Log) {
        let (detector, State { now, clock, .. }) = (&*self.detector, &self.state);
        for thread in detector.siblings(now.thread) {
            let usage = detector.usage(thread, context_number(context));
            log(detector, usage, thread).note(usage.last.load(Relaxed).min(clock.get(thread)), *now, clock);
        }
        self.state.tick();
    }

    /// A blocking atomic on `context` has come back from `pe`, so all that was fenced before it has arrived.
    pub fn answered(&mut self, context: usize, pe: u32) {
        self.state.deliver_fenced(&self.detector, self.state.now, context_number(context), pe);
    }

    /// The thread has read `len` bytes of a word as a flag, after every write to them that has been checked so far.
    pub fn observe(&mut self, location: Location, len: usize) {
        let Self { detector, state } = self;
        let (Location::Symmetric { pe, .. }, Some([shadow, ..])) =
            (location, detector.shadows(location, false))
        else {
            return;
        };
        // A write may be moving from one cell to another.
        let mut cells = shadow.load();
        while cells != shadow.load() {
            cells = shadow.load();
        }
        let (bytes, key) = (location.bytes(len).0, location.number() / WORD);
        for (index, cell) in cells.into_iter().enumerate().filter(|(_, cell)| cell.bytes() & bytes != 0) {
            if cell == Cell::SPILLED {
                state.observe_spilled(detector, key, pe);
                continue;
            }
            let origin = detector.origin(cell);
            let stamp = Stamp { thread: origin.thread, epoch: cell.epoch() };
            if origin.kind.role.writes() {
                state.acquire(detector, [stamp]);
            }
            if origin.kind.role.is_release() {
                state.deliver(detector, stamp, origin.kind.context, pe);
                if !cell.is_seen() {
                    shadow.exchange(index, cell, cell.seen());
                }
            }
        }
    }
}

impl State {
    fn acquire(&mut self, detector: &Detector, stamps: impl IntoIterator<Item = Stamp>) {
        let (histories, mut has_learnt) = (&detector.tables().histories, false);
        for stamp in stamps {
            if !self.clock.includes(stamp) {
                histories[usize::from(stamp.thread)].recall(stamp, &mut self.clock);
                has_learnt = true;
            }
        }
        // A clock stays the same throughout an epoch, so whoever knows of an epoch knows all that it did.
        if has_learnt {
            self.tick();
            histories[usize::from(self.now.thread)].publish(self.now.epoch, &self.clock);
        }
    }

    fn observe_spilled(&mut self, detector: &Detector, key: usize, pe: u32) {
        let stamps = detector.threads().map(|thread| detector.tables().spilled.last(key, thread));
        let stamps: Vec<_> = stamps.filter(|stamp| stamp.epoch > 0).collect();
        self.acquire(detector, stamps.iter().copied());
        for stamp in stamps {
            // The table does not say which context it was.
            let is_used = |&context: &u8| detector.usage(stamp.thread, context).last.load(Relaxed) > 0;
            (0..CONTEXTS as u8)
                .filter(is_used)
                .for_each(|context| self.deliver(detector, stamp, context, pe));
        }
    }

    /// Notes what follows from the arrival at `pe` of a flag that was sent on `context` at `stamp`.
    fn deliver(&self, detector: &Detector, stamp: Stamp, context: u8, pe: u32) {
        detector.stream(stamp.thread, context, pe).flags.note(stamp.epoch, self.now, &self.clock);
        self.deliver_fenced(detector, stamp, context, pe);
    }

    fn deliver_fenced(&self, detector: &Detector, stamp: Stamp, context: u8, pe: u32) {
        for thread in detector.siblings(stamp.thread) {
            let before = if thread == stamp.thread { stamp.epoch } else { self.clock.get(thread) };
            let fenced = detector.usage(thread, context).fences.reach(&self.clock).min(before);
            detector.stream(thread, context, pe).fenced.note(fenced, self.now, &self.clock);
        }
    }
}
