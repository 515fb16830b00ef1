//! Whether one access comes before another, and if not, what is missing.

use crate::clock::{Clock, Stamp};
use crate::detector::Detector;
use crate::log::Log;
use crate::origin::{Atom, Origin};
use crate::shadow::{Cell, Location};

/// What a race lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// Neither access is known even to begin before the other.
    Synchronization,
    /// The same, and only one of them is atomic.
    Atomicity,
    /// The two are atomics of different sizes or types.
    SameType,
    /// The two are atomics in different domains.
    SameDomain,
    /// The second is the dest of a collective, which another member may enter before the first is over.
    Readiness,
    /// The first is still pending.
    Quiet,
    /// The same, though there was a fence.
    QuietForFence,
    /// The same, on a context of its own, which barriers and locks leave alone.
    QuietOfContext,
    /// The first is to an array of a non-blocking collective that is not known to be over.
    Completion,
    /// The two go the same way, and a fence would do.
    Fence,
    /// A later flag from the same thread was seen, and a fence before that would do.
    FenceBeforeFlag,
}

/// An access that is in a shadow, and a new one to the same bytes.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub detector: &'a Detector,
    pub cell: Cell,
    pub old: Origin,
    pub new: Origin,
    pub location: Location,
}

impl Pair<'_> {
    #[inline(always)]
    pub fn has_begun(self, clock: &Clock) -> bool {
        clock.includes(Stamp { thread: self.old.thread, epoch: self.cell.epoch() })
    }

    /// Whether the old one needs something more than its epoch's end.
    #[inline(always)]
    pub fn is_pending(self) -> bool {
        self.old.kind.role.is_pending() && !self.cell.is_seen()
    }

    /// Whether the old one comes before the new one, which is made by a thread with `clock`.
    pub fn is_ordered(self, clock: &Clock) -> bool {
        self.has_begun(clock)
            && (!self.is_pending() || self.quieted(clock).is_some() || self.has_arrived(clock))
    }

    /// An epoch from the old one's on, up to which its context is known to have been quieted.
    pub fn quieted(self, clock: &Clock) -> Option<u64> {
        self.detector.usage(self.old.thread, self.old.kind.context).quiets.covering(self.cell.epoch(), clock)
    }

    /// Whether the old one is ordered by something short of a quiet of all PEs.
    pub fn has_arrived(self, clock: &Clock) -> bool {
        let Origin { thread, kind, .. } = self.old;
        let (stream, covers) =
            (self.detector.stream(thread, kind.context, self.target()), self.covers(clock));
        (self.go_the_same_way() && covers(&self.detector.usage(thread, kind.context).fences))
            || self.take_turns()
            || (kind.role.ends_when_signalled() && covers(&stream.flags))
            || (kind.role.ends_when_fenced() && covers(&stream.fenced))
            || covers(&stream.quiets)
    }

    /// Whether both are non-blocking collectives of one team, which run in order.
    fn take_turns(self) -> bool {
        let (old, new) = (self.old.kind, self.new.kind);
        old.role.is_by_collective() && new.role.is_by_collective() && old.context == new.context
    }

    fn covers(self, clock: &Clock) -> impl Fn(&Log) -> bool {
        let epoch = self.cell.epoch();
        move |log| log.covering(epoch, clock).is_some()
    }

    fn target(self) -> u32 {
        match self.location {
            Location::Symmetric { pe, .. } if !self.old.kind.role.is_buffer() => pe,
            _ => self.old.kind.target.into(),
        }
    }

    fn go_the_same_way(self) -> bool {
        let (old, new) = (self.old.kind, self.new.kind);
        old.role.obeys_fence()
            && new.role.obeys_fence()
            && (self.old.pe, old.context) == (self.new.pe, new.context)
    }

    /// What the two lack, given that they are not ordered.
    pub fn missing(self, clock: &Clock) -> Missing {
        let (Origin { thread, kind, .. }, covers) = (self.old, self.covers(clock));
        let atoms = [kind.atom, self.new.kind.atom];
        match atoms.iter().filter(|&&atom| atom != Atom::NONE).count() {
            2 if atoms[0].differs_only_in_domain(atoms[1]) => return Missing::SameDomain,
            2 => return Missing::SameType,
            1 if !self.has_begun(clock) => return Missing::Atomicity,
            _ if !self.has_begun(clock) => return Missing::Synchronization,
            _ => {}
        }
        let flags = &self.detector.stream(thread, kind.context, self.target()).flags;
        let is_fenced = covers(&self.detector.usage(thread, kind.context).fences);
        if kind.role.is_by_collective() {
            Missing::Completion
        } else if !is_fenced && kind.role.obeys_fence() && covers(flags) {
            Missing::FenceBeforeFlag
        } else if kind.context != 0 {
            Missing::QuietOfContext
        } else if is_fenced {
            Missing::QuietForFence
        } else if self.go_the_same_way() {
            Missing::Fence
        } else {
            Missing::Quiet
        }
    }
}
