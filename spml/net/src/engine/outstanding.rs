//! Which PEs a context has used, and by which routes, so that its fence and quiet involve only those.
//!
//! Operations are not counted. A PE is marked at its first use after a fence or a quiet, and from then on the short
//! path reads one entry, which is there only while the route is *open*.

use std::num::NonZeroU32;
use std::ptr::NonNull;

use super::native::NativePeer;
use super::{Peer, Route, Routes};

#[derive(Default)]
pub struct Outstanding {
    /// These are by PE, and each is empty until it is first needed. A route is open while an operation may start on it
    /// with no more ado.
    marks: Vec<Mark>,
    open_messages: Vec<Option<Recipient>>,
    open_transfers: Vec<Option<NonNull<NativePeer>>>,
    open_atomics: Vec<Option<NonNull<NativePeer>>>,
    /// The PEs that have been used since the last fence, and all that may have operations under way.
    recent: Vec<u32>,
    all: Vec<Used>,
    /// Those of `all` that are neighbours.
    neighbours: Vec<u32>,
    /// Counts fences. A quiet starts with one, and so can tell where another thread has come between.
    fences: u64,
}

// SAFETY: the pointers are to peers of the context's engine, and are followed only under its lock.
unsafe impl Send for Outstanding {}

/// Where the records for a PE go: the number of the connection, counted from one, and its index on its host.
#[derive(Clone, Copy)]
pub struct Recipient {
    pub connection: NonZeroU32,
    pub index: u16,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The routes of the operations since the last fence, and of those before it that may not be complete.
    recent: Routes,
    fenced: Routes,
    /// Whether an operation may be pending, so that later ones must queue behind it.
    pending: bool,
    in_recent: bool,
    /// Its place in `all`, counted from one.
    in_all: Option<NonZeroU32>,
}

struct Used {
    pe: u32,
    /// The fence that last added to its fenced operations.
    fence: u64,
}

impl Outstanding {
    /// The entry of `pe`, any number, if the message route to it is open.
    #[inline(always)]
    pub fn recipient(&self, pe: u32) -> Option<Recipient> {
        *self.open_messages.get(pe as usize)?
    }

    /// The same for a native `route`.
    #[inline(always)]
    pub fn native_peer(&self, pe: u32, route: Route) -> Option<NonNull<NativePeer>> {
        *if route == Route::Atomic { &self.open_atomics } else { &self.open_transfers }.get(pe as usize)?
    }

    pub fn is_open(&self, pe: u32, route: Route) -> bool {
        if route == Route::Message {
            self.recipient(pe).is_some()
        } else {
            self.native_peer(pe, route).is_some()
        }
    }

    /// Whether an operation may be pending.
    #[inline]
    pub fn has_pending(&self, pe: u32) -> bool {
        self.marks.get(pe as usize).is_some_and(|mark| mark.pending)
    }

    /// The routes of fenced operations that one on `route` could overtake.
    #[inline]
    pub fn obstacle(&self, pe: u32, route: Route) -> Routes {
        self.marks.get(pe as usize).map_or(Routes::NONE, |mark| mark.fenced.overtaken_by(route))
    }

    /// Notes an operation on one of `peers`, which has started or is `pending`, and is behind its obstacle.
    #[inline]
    pub(super) fn record(&mut self, peers: &[Peer], pe: u32, route: Route, pending: bool) {
        if self.marks.is_empty() {
            self.marks.resize(peers.len(), Mark::default());
        }
        let mark = &mut self.marks[pe as usize];
        // The operation has waited, or will, for the fenced ones that it could overtake, so later ones need not. A message
        // cannot overtake messages and has not waited for those, so a later native operation still must.
        let has_messages = mark.fenced.contains(Route::Message) && route == Route::Message;
        mark.fenced = if has_messages { Route::Message.into() } else { Routes::NONE };
        (mark.recent, mark.pending) = (mark.recent | route.into(), pending);
        if !std::mem::replace(&mut mark.in_recent, true) {
            self.recent.push(pe);
        }
        if mark.in_all.is_none() {
            self.all.push(Used { pe, fence: 0 });
            mark.in_all = NonZeroU32::new(self.all.len() as u32);
            self.neighbours.extend(peers[pe as usize].is_neighbour.then_some(pe));
        }
        if pending { self.close(pe) } else { self.open(peers, pe, route) }
    }

    #[inline]
    fn open(&mut self, peers: &[Peer], pe: u32, route: Route) {
        fn entry<T: Clone>(table: &mut Vec<Option<T>>, n_pes: usize, pe: u32) -> &mut Option<T> {
            table.resize(n_pes, None);
            &mut table[pe as usize]
        }
        let (peer, n_pes) = (&peers[pe as usize], peers.len());
        let native = peer.native.as_deref().map(NonNull::from);
        match route {
            Route::Message => {
                let connection = NonZeroU32::MIN.saturating_add(peer.connection);
                *entry(&mut self.open_messages, n_pes, pe) =
                    Some(Recipient { connection, index: peer.index });
            }
            Route::Transfer => *entry(&mut self.open_transfers, n_pes, pe) = native,
            Route::Atomic => *entry(&mut self.open_atomics, n_pes, pe) = native,
        }
    }

    #[inline]
    fn close(&mut self, pe: u32) {
        self.open_messages.get_mut(pe as usize).map(Option::take);
        self.open_transfers.get_mut(pe as usize).map(Option::take);
        self.open_atomics.get_mut(pe as usize).map(Option::take);
    }

    /// The neighbours that may have operations under way.
    pub fn neighbours(&self) -> &[u32] {
        &self.neighbours
    }

    /// Has later operations on `pe` follow the earlier ones.
    #[inline]
    pub fn fence_pe(&mut self, pe: u32) {
        if let Some(mark) = self.marks.get_mut(pe as usize)
            && let Some(place) = mark.in_all
        {
            self.fences += 1;
            self.all[place.get() as usize - 1].fence = self.fences;
            (mark.fenced, mark.recent) = (mark.fenced | mark.recent, Routes::NONE);
            self.close(pe);
        }
    }

    /// Has later operations on each PE follow the earlier ones.
    pub fn fence(&mut self) {
        while let Some(pe) = self.recent.pop() {
            self.fence_pe(pe);
            self.marks[pe as usize].in_recent = false;
        }
    }

    /// Starts a quiet of `pes`, or of all. Gives what it must complete, and what to pass to `end_quiet` then.
    pub fn begin_quiet(&mut self, pes: Option<&[u32]>) -> (Vec<(u32, Routes)>, u64) {
        self.fence();
        let fenced =
            |pe: u32| Some((pe, self.marks.get(pe as usize).filter(|mark| mark.in_all.is_some())?.fenced));
        let used = match pes {
            Some(pes) => pes.iter().copied().filter_map(fenced).collect(),
            None => self.all.iter().map(|used| used.pe).filter_map(fenced).collect(),
        };
        (used, self.fences)
    }

    /// Forgets the operations that were `completed`, except where a fence has mixed later ones with them.
    pub fn end_quiet(&mut self, completed: &[(u32, Routes)], fences: u64) {
        for &(pe, _) in completed {
            let mark = &mut self.marks[pe as usize];
            let Some(place) = mark.in_all else { continue };
            let index = place.get() as usize - 1;
            if self.all[index].fence > fences {
                continue;
            }
            mark.fenced = Routes::NONE;
            if !mark.in_recent {
                *mark = Mark::default();
                self.all.swap_remove(index);
                if let Some(moved) = self.all.get(index) {
                    self.marks[moved.pe as usize].in_all = Some(place);
                }
            }
        }
        self.neighbours.retain(|&pe| self.marks[pe as usize].in_all.is_some());
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiets_that_overlap_forget_what_they_completed_and_no_more() {
        let (mut context, peers) = (Outstanding::default(), vec![Peer::default(); 100]);
        let begin = |context: &mut Outstanding, pe| {
            context.record(&peers, pe, Route::Message, false);
            context.begin_quiet(None)
        };
        let mut earlier = begin(&mut context, 0);
        for pe in (1..100).chain([99]) {
            let later = begin(&mut context, pe);
            context.end_quiet(&earlier.0, earlier.1);
            assert_eq!(context.begin_quiet(None).0, [(pe, Route::Message.into())]);
            earlier = later;
        }
        context.end_quiet(&earlier.0, earlier.1);
        assert!(context.is_empty());
    }
}
