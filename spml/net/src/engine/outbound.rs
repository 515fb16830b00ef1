//! Starting operations, on either route, and learning that they are complete.

use std::time::Instant;
use std::{mem, ptr};

use super::{Engine, LinkId, Ticket};
use crate::memory::{self, Blocks};
use crate::transport::{AtomicCell, Op, Posted, Token};
use crate::wire::{self, Header, RECORD_OVERHEAD, Span};
use crate::{Atomic, AtomicOp, Remote, Result};

// These bound an engine's memory, however many peers it has.
const MAX_OPEN_BATCHES: usize = 128;
const MAX_FLIGHTS: usize = 128;
const MAX_AWAITED_BYTES: usize = 1 << 20;

/// A thread that only sends still polls after this many bytes, with each operation counting for some more.
const POLL_INTERVAL: usize = 8 << 10;
const POST_COST: usize = 512;

/// An operation on its way, and the memory that it needs.
pub struct Flight {
    link: LinkId,
    op: Op,
    /// Its number in the link's window, if it is native.
    number: Option<u64>,
    buffer: Vec<u8>,
    /// A native atomic's memory, and where its result goes.
    cell: Option<(Box<AtomicCell>, *mut u8)>,
}

impl Flight {
    pub fn new(link: LinkId, op: Op) -> Flight {
        Flight { link, op, number: None, buffer: Vec::new(), cell: None }
    }
}

/// The message route. Each call adds a record to the link's batch and gives the ticket that covers it.
impl Engine {
    /// # Safety
    /// `source` must be readable.
    #[inline]
    pub unsafe fn batch_put(&mut self, id: LinkId, to: Span, source: Blocks) -> Ticket {
        let batch = self.batch(id, source.bytes());
        wire::begin_put(batch, to);
        // SAFETY: the caller's promise.
        unsafe { source.gather(batch) };
        self.batch_ticket(id)
    }

    /// # Safety
    /// `dest` must stay writable until the ticket is complete.
    pub unsafe fn batch_get(&mut self, id: LinkId, dest: Blocks, from: Span) -> Ticket {
        wire::write_get(self.batch(id, 0), from);
        self.await_reply(id, dest);
        self.batch_ticket(id)
    }

    /// # Safety
    /// `result` must be null, or stay writable until the ticket is complete.
    #[inline]
    pub unsafe fn batch_atomic(&mut self, id: LinkId, at: Remote, atomic: Atomic, result: *mut u8) -> Ticket {
        wire::write_atomic(self.batch(id, 0), at, atomic, !result.is_null());
        if !result.is_null() {
            self.await_reply(id, Blocks { first: result, block: atomic.width(), count: 1, stride: 0 });
        }
        self.batch_ticket(id)
    }

    fn await_reply(&mut self, id: LinkId, dest: Blocks) {
        self.awaited_bytes += dest.bytes() + RECORD_OVERHEAD;
        let link = &mut self.links[id];
        link.awaited_bytes += dest.bytes() + RECORD_OVERHEAD;
        link.awaited.push_back(dest);
        // The reply brings an acknowledgement with it.
        link.asked = link.sent + 1;
    }

    #[inline]
    fn batch_ticket(&self, id: LinkId) -> Ticket {
        Ticket { messages: self.links[id].sent + 1, native: 0 }
    }

    /// The link's batch, with room for a record that has `len` bytes of data.
    #[inline]
    pub(super) fn batch(&mut self, id: LinkId, len: usize) -> &mut Vec<u8> {
        let used = self.links[id].batch.len();
        if used == 0 || used + RECORD_OVERHEAD + len > self.max_message {
            self.open_batch(id);
        }
        &mut self.links[id].batch
    }

    fn open_batch(&mut self, id: LinkId) {
        self.send_batch(id);
        if !mem::replace(&mut self.links[id].listed, true) {
            if self.batching.len() == MAX_OPEN_BATCHES {
                self.send_oldest_batch();
            }
            self.batching.push_back(id);
        }
        self.links[id].batch = self.buffer();
        self.links[id].batch.resize(Header::LEN, 0);
    }

    fn buffer(&mut self) -> Vec<u8> {
        self.spare_buffers.pop().unwrap_or_else(|| Vec::with_capacity(self.max_message))
    }

    /// Sends the link's batch, if it has one.
    pub fn send_batch(&mut self, id: LinkId) {
        if !self.links[id].batch.is_empty() {
            self.send(id, false);
        }
    }

    fn send_oldest_batch(&mut self) {
        if let Some(id) = self.batching.pop_front() {
            self.links[id].listed = false;
            self.send_batch(id);
        }
    }

    pub fn send_all_batches(&mut self) {
        while !self.batching.is_empty() {
            self.send_oldest_batch();
        }
    }

    /// Sends the link's batch, or a bare header if it has none.
    pub(super) fn send(&mut self, id: LinkId, wants_ack: bool) {
        let mut buffer = mem::take(&mut self.links[id].batch);
        if buffer.is_empty() {
            buffer = self.buffer();
            buffer.resize(Header::LEN, 0);
        }
        let link = &mut self.links[id];
        link.sent += 1;
        // Asking when the window is half full reopens it before it closes.
        let wants_ack =
            wants_ack || link.sent.saturating_sub(link.asked.max(link.acknowledged)) >= self.window / 2;
        if wants_ack {
            link.asked = link.asked.max(link.sent);
        }
        Header { from: self.me, number: link.sent, applied: link.applied, wants_ack }.write(&mut buffer);
        let op = Op::Send { data: buffer.as_ptr(), len: buffer.len() };
        self.unpolled_bytes += buffer.len();
        self.launch(id, Flight { buffer, ..Flight::new(id, op) });
    }
}

/// The native route. Each call starts one operation and gives the ticket that covers it.
impl Engine {
    /// # Safety
    /// `source` must be readable, and unless it is to be `copied`, stay so until the ticket has
    /// [finished](Self::has_reached).
    pub unsafe fn native_put(
        &mut self,
        id: LinkId,
        to: Remote,
        source: *const u8,
        len: usize,
        copied: bool,
    ) -> Ticket {
        let mut flight = Flight::new(id, Op::Put { to, source, len });
        if copied {
            flight.buffer = self.buffer();
            // SAFETY: the caller's promise.
            flight.buffer.extend_from_slice(unsafe { std::slice::from_raw_parts(source, len) });
            flight.op = Op::Put { to, source: flight.buffer.as_ptr(), len };
        }
        self.launch_native(flight, true)
    }

    /// # Safety
    /// `dest` must stay writable until the ticket is complete.
    pub unsafe fn native_get(&mut self, id: LinkId, dest: *mut u8, from: Remote, len: usize) -> Ticket {
        self.launch_native(Flight::new(id, Op::Get { dest, from, len }), false)
    }

    /// # Safety
    /// `result` must be null, or stay writable until the ticket is complete.
    pub unsafe fn native_atomic(
        &mut self,
        id: LinkId,
        at: Remote,
        atomic: Atomic,
        result: *mut u8,
    ) -> Ticket {
        let operand = atomic.image(if atomic.op == AtomicOp::Fetch { 0 } else { atomic.operand });
        let mut cell =
            Box::new(AtomicCell { operand, compare: atomic.image(atomic.compare), result: [0; 8] });
        let fetching = !result.is_null()
            || matches!(atomic.op, AtomicOp::Fetch | AtomicOp::Swap | AtomicOp::CompareSwap);
        let op = Op::Atomic { at, atomic, fetching, cell: ptr::from_mut(&mut *cell) };
        self.launch_native(Flight { cell: Some((cell, result)), ..Flight::new(id, op) }, !fetching)
    }

    /// `unconfirmed` says that the operation may finish before it has taken effect.
    fn launch_native(&mut self, flight: Flight, unconfirmed: bool) -> Ticket {
        let link = &mut self.links[flight.link];
        let number = link.native.start();
        if unconfirmed && self.needs_flush {
            link.unflushed.get_or_insert(number);
        }
        self.launch(flight.link, Flight { number: Some(number), ..flight });
        Ticket { messages: 0, native: number }
    }
}

/// Completion.
impl Engine {
    /// Does what is needed for everything up to `ticket` to take effect at the peer, and to hear of it.
    /// Gives the ticket to wait for.
    pub fn demand(&mut self, id: LinkId, mut ticket: Ticket) -> Ticket {
        let link = &mut self.links[id];
        if ticket.messages > link.acknowledged && (ticket.messages > link.asked || link.asked > link.sent) {
            self.send(id, true);
        }
        if ticket.native > 0 {
            if self.links[id].unflushed.take_if(|first| *first <= ticket.native).is_some() {
                self.links[id].flush = self.launch_native(Flight::new(id, Op::Flush), false).native;
            }
            ticket.native = ticket.native.max(self.links[id].flush);
        }
        ticket
    }

    /// Whether the messages up to `ticket` are acknowledged, and the native operations have finished.
    #[inline]
    pub fn has_reached(&self, id: LinkId, ticket: Ticket) -> bool {
        let link = &self.links[id];
        link.acknowledged >= ticket.messages && link.native.finished >= ticket.native
    }

    /// Whether another operation may start on the link. If not, polling will make it so, or report a failure.
    #[inline]
    pub fn has_room(&self, id: LinkId) -> bool {
        let link = &self.links[id];
        link.sent - link.acknowledged < self.window
            && self.flights.len() < MAX_FLIGHTS
            && !self.awaits_too_much(id)
            && self.unpolled_bytes < POLL_INTERVAL
            && self.failure.is_none()
    }

    #[inline]
    pub fn awaits_too_much(&self, id: LinkId) -> bool {
        self.awaited_bytes > MAX_AWAITED_BYTES || self.links[id].awaited_bytes > self.reply_window
    }

    pub(super) fn launch(&mut self, id: LinkId, flight: Flight) {
        self.unpolled_bytes += POST_COST;
        let token = self.flights.insert(flight);
        let first_in_line = self.links[id].backlog.is_empty();
        if first_in_line && self.post(token) {
            return;
        }
        if first_in_line {
            self.links[id].stalled_since = Instant::now();
            self.stalled.push(id);
        }
        self.links[id].backlog.push_back(token);
    }

    /// Offers a flight to the worker, and says whether it was accepted.
    fn post(&mut self, token: Token) -> bool {
        let flight = &self.flights[token];
        let link = &self.links[flight.link];
        let posted = match (&mut self.worker, link.endpoint) {
            (Some(worker), Some(endpoint)) if !link.closed || matches!(flight.op, Op::Close) => {
                // SAFETY: the flight owns the memory, or whoever started it has promised to keep it valid.
                unsafe { worker.post(endpoint, flight.op, token) }
            }
            _ => Ok(Posted::Finished),
        };
        match posted {
            Ok(Posted::Again) => return false,
            Ok(Posted::Started) => {}
            Ok(Posted::Finished) => self.finish(token, Ok(())),
            Err(why) => self.finish(token, Err(why)),
        }
        true
    }

    pub(super) fn retry(&mut self) {
        for id in mem::take(&mut self.stalled) {
            while self.links[id].backlog.front().copied().is_some_and(|token| self.post(token)) {
                self.links[id].backlog.pop_front();
                self.links[id].stalled_since = Instant::now();
            }
            if !self.links[id].backlog.is_empty() {
                self.stalled.push(id);
            }
        }
    }

    pub(super) fn finish(&mut self, token: Token, outcome: Result<()>) {
        let Some(mut flight) = self.flights.try_remove(token) else { return };
        if let Err(why) = outcome {
            // Its ticket is never reached, so whoever waits for it meets the failure.
            return self.break_off(self.unreachable(flight.link, why));
        }
        if let (Op::Atomic { atomic, .. }, Some((cell, result))) = (flight.op, flight.cell)
            && !result.is_null()
        {
            // SAFETY: the promise made to `native_atomic`.
            unsafe { memory::copy(cell.result.as_ptr(), result, atomic.width()) };
        }
        if let Some(number) = flight.number {
            self.links[flight.link].native.finish(number);
        }
        if flight.buffer.capacity() > 0 && self.spare_buffers.len() < MAX_FLIGHTS {
            flight.buffer.clear();
            self.spare_buffers.push(flight.buffer);
        }
    }
}
