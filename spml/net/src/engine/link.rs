//! What an engine knows about one peer.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use crate::memory::Blocks;
use crate::transport::{Endpoint, Token};
use crate::wire::Station;

/// An index into the engine's links.
pub type LinkId = usize;

/// A point in the traffic on a link: this many messages and this many native operations.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Ticket {
    pub messages: u64,
    pub native: u64,
}

impl Ticket {
    /// The earliest point that is before neither.
    #[inline]
    pub fn join(self, other: Ticket) -> Ticket {
        Ticket { messages: self.messages.max(other.messages), native: self.native.max(other.native) }
    }
}

pub struct Link {
    pub peer: Station,
    /// `None` while messages that overtook the peer's greeting wait for it.
    pub endpoint: Option<Endpoint>,
    pub closed: bool,

    /// The message being filled, with room for its header; empty if there is none.
    pub batch: Vec<u8>,
    /// Whether the engine lists this link as one that may have a batch.
    pub listed: bool,
    /// Counts of outgoing messages: sent, sure to be acknowledged, and known to be applied.
    pub sent: u64,
    pub asked: u64,
    pub acknowledged: u64,
    /// Where the replies go, in the order they will come.
    pub awaited: VecDeque<Blocks>,
    pub awaited_bytes: usize,

    /// How many incoming messages have been applied.
    pub applied: u64,
    /// Incoming messages that overtook an earlier one, by number.
    pub early: BTreeMap<u64, Vec<u8>>,

    pub native: Window,
    /// The first native write that no flush has followed.
    pub unflushed: Option<u64>,
    /// The number of the latest flush.
    pub flush: u64,

    /// Operations that the worker would not accept yet, and since when it has accepted none.
    pub backlog: VecDeque<Token>,
    pub stalled_since: Instant,
}

impl Link {
    pub fn new(peer: Station) -> Link {
        Link {
            peer,
            endpoint: None,
            closed: false,
            batch: Vec::new(),
            listed: false,
            sent: 0,
            asked: 0,
            acknowledged: 0,
            awaited: VecDeque::new(),
            awaited_bytes: 0,
            applied: 0,
            early: BTreeMap::new(),
            native: Window::default(),
            unflushed: None,
            flush: 0,
            backlog: VecDeque::new(),
            stalled_since: Instant::now(),
        }
    }
}

/// Numbers operations from 1 and tracks them as they finish, in any order.
#[derive(Default)]
pub struct Window {
    /// All operations up to this one have finished.
    pub finished: u64,
    later: VecDeque<bool>,
}

impl Window {
    pub fn start(&mut self) -> u64 {
        self.later.push_back(false);
        self.finished + self.later.len() as u64
    }

    pub fn finish(&mut self, number: u64) {
        self.later[(number - self.finished - 1) as usize] = true;
        while self.later.front() == Some(&true) {
            self.later.pop_front();
            self.finished += 1;
        }
    }
}
