//! The state of the messages to and from one worker of another host.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use crate::transport::{Counter, Handle};
use crate::types::Result;
use crate::wire::{Batch, Destinations, Token, WorkerId, malformed};

/// An index into the engine's connections.
pub type ConnectionId = usize;

pub struct Connection {
    pub peer: WorkerId,
    pub state: State,
    /// The peer's, once its address is known.
    pub token: Token,

    /// The message being filled.
    pub batch: Batch,
    pub attachment: Option<Attachment>,
    /// Whether the engine lists this connection as one that may have an open batch.
    pub listed: bool,
    /// The messages that the worker has not taken yet.
    pub unposted: VecDeque<(Vec<u8>, Option<Attachment>)>,
    /// Counts of outgoing messages: sent, sure to be acknowledged, and known to be applied.
    pub sent: u64,
    pub asked: u64,
    pub acknowledged: u64,
    /// One whose round trip is being timed, and when it was sent.
    pub timed: Option<(u64, Instant)>,
    /// The number of the last one that was more than a header.
    pub last_with_records: u64,
    /// For each message whose replies are due, where they go; and how many of the oldest's entries are done.
    awaited: VecDeque<Destinations>,
    answered: usize,
    spare: Destinations,
    /// Who waits until which message is acknowledged.
    waiters: VecDeque<(u64, Counter)>,

    /// How many incoming messages have been applied.
    pub applied: u64,
    /// Incoming messages that overtook an earlier one, by number.
    pub early: BTreeMap<u64, Vec<u8>>,
}

pub enum State {
    /// Neither side has greeted the other, though later messages may have overtaken the peer's greeting.
    Unknown,
    /// The peer has sent this address, and the endpoint is yet to be made.
    Greeted(Vec<u8>),
    Open(Handle),
    Closed,
}

/// Data that is sent from where it lies, and who waits until the library is done with it.
#[derive(Clone, Copy)]
pub struct Attachment {
    pub data: *const [u8],
    pub counter: Option<Counter>,
}

impl Connection {
    pub fn new(peer: WorkerId, index_bits: u32) -> Connection {
        Connection {
            peer,
            state: State::Unknown,
            token: 0,
            batch: Batch::new(index_bits),
            attachment: None,
            listed: false,
            unposted: VecDeque::new(),
            sent: 0,
            asked: 0,
            acknowledged: 0,
            timed: None,
            last_with_records: 0,
            awaited: VecDeque::new(),
            answered: 0,
            spare: Vec::new(),
            waiters: VecDeque::new(),
            applied: 0,
            early: BTreeMap::new(),
        }
    }

    /// The number of the message that has the latest record.
    pub fn latest(&self) -> u64 {
        self.sent + u64::from(self.batch.is_open())
    }

    /// Keeps `counter` above zero until the latest record has been applied, and its reply has come.
    pub fn count_until_acknowledged(&mut self, counter: Counter) {
        counter.add(1);
        self.waiters.push_back((self.latest(), counter));
    }

    /// Notes that the peer has applied so many messages.
    #[inline]
    pub fn acknowledge(&mut self, applied: u32) {
        self.acknowledged += u64::from(applied.wrapping_sub(self.acknowledged as u32));
        debug_assert!(self.acknowledged <= self.sent, "a message was acknowledged before it was sent");
        while let Some((_, counter)) = self.waiters.pop_front_if(|(number, _)| *number <= self.acknowledged) {
            counter.add(-1);
        }
    }

    /// Notes the replies that the batch, which is about to leave, asks for. Says whether there are any.
    #[inline]
    pub fn await_replies(&mut self) -> bool {
        let destinations = self.batch.take_destinations(|| std::mem::take(&mut self.spare));
        destinations.map(|destinations| self.awaited.push_back(destinations)).is_some()
    }

    /// Hands out `replies` to the oldest operations that await one.
    #[inline(never)]
    pub fn deliver(&mut self, mut replies: &[u8]) -> Result<()> {
        while !replies.is_empty() {
            let destinations = self.awaited.front().ok_or_else(malformed)?;
            let mut due = &destinations[self.answered..];
            loop {
                let mut words = 0;
                for (&dest, word) in
                    due.iter().zip(replies.as_chunks::<8>().0).take_while(|(dest, _)| !dest.is_null())
                {
                    // SAFETY: the promise made when the reply was asked for.
                    unsafe { sshmem::copy(dest, word.as_ptr(), 8) };
                    words += 1;
                }
                (due, replies) = (&due[words..], &replies[words * 8..]);
                let ([marker, dest, len, later @ ..], [_, ..]) = (due, replies) else { break };
                let reply =
                    replies.split_off(..len.addr()).filter(|_| marker.is_null()).ok_or_else(malformed)?;
                // SAFETY: as above.
                unsafe { sshmem::copy(*dest, reply.as_ptr(), reply.len()) };
                due = later;
            }
            if !due.is_empty() {
                self.answered = destinations.len() - due.len();
                return replies.is_empty().then_some(()).ok_or_else(malformed);
            }
            (self.answered, self.spare) = (0, self.awaited.pop_front().unwrap_or_default());
            self.spare.clear();
        }
        Ok(())
    }

    /// Adds a record with `write`, whose data is `attachment`.
    pub fn attach(
        &mut self,
        attachment: Attachment,
        write: impl FnOnce(&mut Batch) -> Option<()>,
    ) -> Option<()> {
        self.attachment.is_none().then(|| write(&mut self.batch))??;
        self.attachment = Some(attachment);
        attachment.counter.inspect(|counter| counter.add(1));
        Some(())
    }

    pub fn close(&mut self) {
        (self.state, self.batch) = (State::Closed, Batch::default());
    }
}
