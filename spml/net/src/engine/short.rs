//! The short path: a small operation, to a PE that is ready for it, with room to start it.
//!
//! It reads one entry of the context's, which leads to all that it needs. It does not allocate, hash, search or
//! wait. Whatever it cannot do so, it declines with `None`, having done nothing.
//!
//! Lengths are from 1 to [`SMALL`](crate::transport::SMALL), and PE numbers may be anything. Local memory must stay
//! valid until the context's next quiet, unless a put is blocking. Those are the safety conditions here.

use sshmem::Atomic;

use super::native::start_atomic;
use super::outstanding::Recipient;
use super::{Engine, Outstanding, Route, Routes};
use crate::memory::{HostAddress, Strided};
use crate::transport::{Attempt, RemoteSegment, Worker};
use crate::types::{Completion, Remote};
use crate::wire::Batch;

impl Engine {
    /// Has `write` add a record about `at`, given the place that names it.
    #[inline(always)]
    fn record(
        &mut self,
        context: &Outstanding,
        at: Remote,
        write: impl FnOnce(&mut Batch, HostAddress) -> Option<()>,
    ) -> Option<()> {
        let Recipient { connection, index } = context.recipient(at.pe)?;
        self.operations += 1;
        // SAFETY: a route is opened only once it is ready, and connections are never removed.
        let connection = unsafe { self.connections.get_unchecked_mut(connection.get() as usize - 1) };
        write(&mut connection.batch, HostAddress::new(index, at.segment, at.offset))
    }

    /// The worker, which has a free request, and the segment of `at`.
    #[inline(always)]
    fn admit_native<'a>(
        &mut self,
        context: &'a Outstanding,
        route: Route,
        at: Remote,
    ) -> Option<(&mut dyn Worker, &'a RemoteSegment)> {
        let peer = context.native_peer(at.pe, route)?;
        self.credit.spend()?;
        // SAFETY: the engine keeps its peers, and there is credit only while it has a worker.
        unsafe { Some((self.worker.as_deref_mut().unwrap_unchecked(), peer.as_ref().segment(at.segment))) }
    }

    /// Deals with the two usual reasons to decline `route` to `pe`, and says whether there was either: this is the
    /// first use since a fence or a quiet, or the credit is used up. `poll` says whether the engine is well.
    #[inline]
    pub fn make_ready(
        &mut self,
        context: &mut Outstanding,
        pe: u32,
        route: Route,
        poll: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        let is_ready = self.peers.get(pe as usize).is_some_and(|peer| peer.ready.contains(route));
        if !is_ready || context.has_pending(pe) || context.obstacle(pe, route) != Routes::NONE {
            return false;
        }
        if !context.is_open(pe, route) {
            context.record(&self.peers, pe, route, false);
            return true;
        }
        // Polling lets the library free its queues before they fill.
        if route == Route::Message || self.credit.left() > 0 || !poll(self) || self.is_short_of_requests() {
            return false;
        }
        self.renew_credit(pe);
        self.credit.left() > 0
    }

    #[inline(always)]
    pub unsafe fn try_put(
        &mut self,
        (context, route): (&Outstanding, Route),
        to: Remote,
        (source, len): (*const u8, usize),
        completion: Completion,
    ) -> Option<()> {
        // SAFETY: see the module.
        unsafe {
            if route == Route::Message {
                return self.record(
                    context,
                    to,
                    #[inline(always)]
                    |batch, place| batch.put(Strided::one(place, len), Strided::one(source.cast_mut(), len)),
                );
            }
            let (worker, segment) = self.admit_native(context, route, to)?;
            let (address, is_blocking) = (segment.at(to.offset), completion == Completion::Blocking);
            let status = match is_blocking {
                true if len == 8 => worker.inject_word(source.cast::<[u8; 8]>().read(), segment, address),
                true => worker.inject(source, len, address, segment),
                false => worker.put_nbi(source, len, address, segment),
            };
            self.note_status(if is_blocking { Attempt::Injection } else { Attempt::Put }, status);
        }
        Some(())
    }

    #[inline(always)]
    pub unsafe fn try_get(
        &mut self,
        (context, route): (&Outstanding, Route),
        from: Remote,
        (dest, len): (*mut u8, usize),
    ) -> Option<()> {
        if route == Route::Message {
            return self.record(
                context,
                from,
                #[inline(always)]
                |batch, place| batch.get(Strided::one(place, len), Strided::one(dest, len), len),
            );
        }
        let (worker, segment) = self.admit_native(context, route, from)?;
        // SAFETY: see the module.
        let status = unsafe { worker.get_nbi(dest, len, segment.at(from.offset), segment) };
        self.note_status(Attempt::Get, status);
        Some(())
    }

    /// The old value goes to `result`, unless that is null.
    #[inline(always)]
    pub unsafe fn try_atomic(
        &mut self,
        (context, route): (&Outstanding, Route),
        at: Remote,
        atomic: Atomic,
        result: *mut u8,
    ) -> Option<()> {
        if route == Route::Message {
            return self.record(
                context,
                at,
                #[inline(always)]
                |batch, place| batch.atomic(place, atomic, result),
            );
        }
        let (worker, segment) = self.admit_native(context, route, at)?;
        // SAFETY: see the module.
        let status = unsafe { start_atomic(worker, (segment, at.offset), atomic, result, None) };
        self.note_status(Attempt::Update, status);
        Some(())
    }
}
