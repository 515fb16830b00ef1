//! The message route: filling batches and sending them.

use std::time::Duration;
use std::{mem, ptr};

use super::connection::{Attachment, Connection, ConnectionId, State};
use super::inbound::WINDOWS_AHEAD;
use super::{Action, Contact, Engine, Operation, Urgency};
use crate::memory::HostAddress;
use crate::transport::Counter;
use crate::types::Remote;
use crate::wire::{DESTINATION_COST, Header, WorkerId};

/// The most messages that may be waiting for the worker before the program can open no more batches.
const MAX_STALLED: usize = 64;

impl Engine {
    pub(super) fn connection_id(&mut self, peer: WorkerId) -> ConnectionId {
        *self.connection_ids.entry(peer).or_insert_with(|| {
            self.connections.push(Connection::new(peer, self.env.hosts.index_bits(peer.pe)));
            self.connections.len() - 1
        })
    }

    /// The connection to `peer`, which has an endpoint. It starts with this worker's address, unless the peer
    /// began it.
    pub(super) fn greet(&mut self, peer: WorkerId, contact: Contact) -> ConnectionId {
        let id = self.connection_id(peer);
        let connection = &mut self.connections[id];
        if matches!(connection.state, State::Unknown) {
            (connection.state, connection.token) = (State::Open(contact.endpoint.handle), contact.token);
            connection.batch.open(self.buffers.take(), Header::LEN + 8 + self.address.len());
            connection.batch.fit(|batch| batch.hello(&self.address)).expect("the batch was made to fit");
            self.send(id, true);
        }
        id
    }

    /// Starts what it can of `operation`. The caller waits on `counter`, if there is one.
    ///
    /// # Safety
    /// The local memory must stay valid until the operation has finished.
    pub(super) unsafe fn start_message(
        &mut self,
        operation: &mut Operation,
        counter: Option<Counter>,
    ) -> Option<()> {
        let peer = &self.peers[operation.at.pe as usize];
        let (id, index) = (peer.connection as usize, peer.index);
        let place = |at: Remote| HostAddress::new(index, at.segment, at.offset);
        let (copied, sizes) = (self.limits.copied, (self.limits.copied, self.limits.piece));
        match operation.action {
            Action::Put(source, shape) => {
                operation.start_pieces((source.cast_mut(), shape), sizes, |local, to| {
                    self.append(id, |connection| {
                        if local.bytes() <= copied {
                            // SAFETY: the caller's promise.
                            return connection
                                .batch
                                .fit(|batch| unsafe { batch.put(to.at(place(to.first)), local) });
                        }
                        let data = ptr::slice_from_raw_parts(local.first, local.block);
                        connection.attach(Attachment { data, counter }, |batch| {
                            batch.put_attached(place(to.first), data.len())
                        })
                    })
                })
            }
            Action::Get(dest, shape) => {
                // Each block of a group has a destination of its own.
                let group = copied / (shape.block + DESTINATION_COST) * shape.block;
                operation.start_pieces((dest, shape), (group, sizes.1), |local, from| {
                    // An attached reply takes no memory at the peer, but a few of them keep the wire full.
                    let cost = if local.bytes() <= copied { local.bytes() } else { copied / 4 };
                    self.append(id, |connection| {
                        connection.batch.fit(|batch| batch.get(from.at(place(from.first)), local, cost))
                    })
                })
            }
            Action::Atomic(atomic, result) => self.append(id, |connection| {
                connection.batch.fit(|batch| batch.atomic(place(operation.at), atomic, result))
            }),
        }?;
        if let Some(counter) = counter.filter(|_| operation.fetches()) {
            self.connections[id].count_until_acknowledged(counter);
        }
        let attached = self.connections[id].attachment.is_some();
        match operation.urgency {
            Urgency::WithSignal => {}
            Urgency::Batched if !attached && !self.prompt.admits(|| self.env.job.now()) => {}
            // A quiet is likely to follow a long blocking put, and then needs no message of its own.
            _ => self.send(id, attached && counter.is_some() && matches!(operation.action, Action::Put(..))),
        }
        Some(())
    }

    /// Has `write` add a record of the program's, in a new batch if need be and the window allows.
    #[inline]
    fn append(
        &mut self,
        id: ConnectionId,
        mut write: impl FnMut(&mut Connection) -> Option<()>,
    ) -> Option<()> {
        if write(&mut self.connections[id]).is_some() {
            return Some(());
        }
        self.wants_poll |= self.send_batch(id);
        let connection = &self.connections[id];
        if connection.sent - connection.acknowledged >= self.limits.window
            || matches!(connection.state, State::Closed)
            || self.stalled.len() >= MAX_STALLED
        {
            return None;
        }
        self.open_batch(id);
        write(&mut self.connections[id]).expect("any piece fits an empty batch");
        Some(())
    }

    /// Sends the connection's batch, if it has one, and opens another.
    pub(super) fn open_batch(&mut self, id: ConnectionId) {
        self.send_batch(id);
        let connection = &mut self.connections[id];
        connection.batch.open(self.buffers.take(), self.limits.batch);
        if !mem::replace(&mut connection.listed, true) {
            self.batching.push(id);
        }
    }

    /// Sends the connection's batch, and says whether it had one.
    fn send_batch(&mut self, id: ConnectionId) -> bool {
        let is_open = self.connections[id].batch.is_open();
        if is_open {
            self.send(id, false);
        }
        is_open
    }

    /// Says whether there were any.
    #[inline]
    pub fn send_all_batches(&mut self) -> bool {
        let mut any = false;
        while let Some(id) = self.batching.pop() {
            self.connections[id].listed = false;
            any |= self.send_batch(id);
        }
        any
    }

    /// Sends the connection's batch, or a bare header if it has none.
    pub(super) fn send(&mut self, id: ConnectionId, wants_ack: bool) {
        let connection = &mut self.connections[id];
        connection.sent += 1;
        debug_assert!(connection.sent - connection.acknowledged <= WINDOWS_AHEAD * self.limits.window);
        match connection.batch.is_open() {
            true => connection.last_with_records = connection.sent,
            false => connection.batch.open(self.buffers.take(), Header::LEN),
        }
        // Asking when the window is half full reopens it before it closes.
        let unasked = connection.sent.saturating_sub(connection.asked.max(connection.acknowledged));
        let wants_ack = connection.await_replies() || wants_ack || unasked >= self.limits.window / 2;
        if wants_ack {
            connection.asked = connection.asked.max(connection.sent);
            // The first also waits for the library to connect.
            if self.round_trip.wants_sample() && connection.sent > 1 {
                connection.timed.get_or_insert_with(|| (connection.sent, self.env.job.now()));
            }
        }
        let (number, applied) = (connection.sent as u32, connection.applied as u32);
        let header = Header { token: connection.token, from: self.me, wants_ack, number, applied };
        connection.unposted.push_back((connection.batch.seal(header), connection.attachment.take()));
        if connection.unposted.len() == 1 && !self.post(id) {
            self.stalled.push(id);
        }
    }

    /// Gives the connection's messages to the worker, and says whether it had room for them all.
    fn post(&mut self, id: ConnectionId) -> bool {
        let handle = match self.connections[id].state {
            State::Open(handle) => handle,
            State::Closed => {
                self.connections[id].unposted.clear();
                return true;
            }
            State::Unknown | State::Greeted(_) => return false,
        };
        while self.worker_with_room().is_some()
            && let Some((message, attachment)) = self.connections[id].unposted.pop_front()
            && let Some(worker) = &mut self.worker
        {
            let Attachment { data, counter } =
                attachment.unwrap_or(Attachment { data: &[] as &[u8], counter: None });
            // SAFETY: there is a request. An attachment is a segment's, or its sender's promise.
            unsafe { worker.send(handle, message, data, counter) };
            // From here on the worker counts it.
            counter.inspect(|counter| counter.add(-1));
        }
        self.connections[id].unposted.is_empty()
    }

    /// Tries again with the messages that the worker has not taken, and says whether it took any.
    pub(super) fn post_stalled(&mut self) -> bool {
        let (mut stalled, mut any) = (mem::take(&mut self.stalled), false);
        stalled.retain(|&id| {
            self.accept_greeting(id);
            let before = self.connections[id].unposted.len();
            let done = self.post(id);
            any |= self.connections[id].unposted.len() < before;
            !done
        });
        self.stalled = stalled;
        any
    }

    /// Makes the endpoint for a greeting that arrived while the worker was being polled.
    fn accept_greeting(&mut self, id: ConnectionId) {
        let connection = &mut self.connections[id];
        if let State::Greeted(address) = &mut connection.state {
            let (peer, address) = (connection.peer, mem::take(address));
            match self.connect(peer, &address) {
                Ok(()) => self.connections[id].state = State::Open(self.contacts[&peer].endpoint.handle),
                Err(why) => self.fail(why, Duration::ZERO),
            }
        }
    }

    /// Asks the peer to acknowledge all records that have been sent or batched, and gives the number that it will. A bare header is
    /// never awaited, since no deadline covers one.
    pub(super) fn request_ack(&mut self, id: ConnectionId) -> u64 {
        let connection = &self.connections[id];
        let latest =
            if connection.batch.is_open() { connection.latest() } else { connection.last_with_records };
        if connection.batch.is_open() || latest > connection.asked.max(connection.acknowledged) {
            self.send(id, true);
        }
        latest
    }
}
