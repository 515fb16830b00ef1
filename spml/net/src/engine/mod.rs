//! Batching, ordering, acknowledgement and deadlines, for any transport. Nothing here blocks or locks.
//!
//! - `link`: what is known about one peer, and [`Ticket`]s, which name a point in the traffic to it.
//! - `ledger`: what one channel is owed, for fence and quiet.
//! - `outbound`: starting operations, on either route.
//! - `inbound`: applying the messages that arrive.

mod inbound;
mod ledger;
mod link;
mod outbound;

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use slab::Slab;

use crate::memory::Memory;
use crate::transport::{Capabilities, Events, Op, Wakeup, Worker};
use crate::wire::{self, Reader, Station};
use crate::{Config, Error, Result};
pub use ledger::Ledger;
use link::Link;
pub use link::{LinkId, Ticket};
use outbound::Flight;

/// How long a broken connection goes unreported. It nearly always means that the peer has ended, and then
/// the launcher is about to end this PE too and has the better explanation.
const GRACE: Duration = Duration::from_secs(2);

/// A gap this long between polls means that the job was stopped, and that time does not count against a peer.
const SUSPENSION: Duration = Duration::from_secs(5);

/// One worker, and the state of all traffic through it.
pub struct Engine {
    /// `None` after shutdown. Comes before the buffers that it may point into, so that it is dropped first.
    worker: Option<Box<dyn Worker>>,
    me: Station,
    memory: Memory,
    max_message: usize,
    needs_flush: bool,
    timeout: Duration,
    /// How many messages a link may have unacknowledged. Some transports would buffer any number at a
    /// receiver that is slower than its senders.
    window: u64,
    /// How many bytes of replies one link may await. Every PE may ask the same peer at once.
    reply_window: usize,

    links: Vec<Link>,
    link_ids: FxHashMap<Station, LinkId>,
    pub ledgers: Slab<Ledger>,

    /// Links that may have an open batch, oldest first.
    batching: VecDeque<LinkId>,
    /// Operations that the worker has, or is yet to accept.
    flights: Slab<Flight>,
    /// Links with operations that the worker would not accept.
    stalled: Vec<LinkId>,
    /// Links that were greeted and have not answered, with the time of the greeting, oldest first.
    greeted: VecDeque<(LinkId, Instant)>,
    /// When deadlines were last checked, and first checked after a suspension.
    checked: Instant,
    resumed: Instant,
    /// The memory that peers may need for the replies that are awaited.
    awaited_bytes: usize,
    /// How much has been posted since the last poll.
    unpolled_bytes: usize,
    spare_buffers: Vec<Vec<u8>>,
    events: Events,

    /// A broken connection, and when it was noticed.
    broken: Option<(Error, Instant)>,
    /// Once set, no memory of the program's is touched again.
    failure: Option<Error>,
    /// Whether shutdown has begun, so that peers are expected to go away.
    leaving: bool,
}

// SAFETY: the pointers inside are to memory that callers have promised to keep valid, for any thread, until
// their operations are complete.
unsafe impl Send for Engine {}

impl Engine {
    pub fn new(
        worker: Box<dyn Worker>,
        can: &Capabilities,
        config: &Config,
        lane: u16,
        memory: Memory,
    ) -> Engine {
        Engine {
            worker: Some(worker),
            me: Station { pe: config.pe, lane },
            memory,
            max_message: can.max_message,
            needs_flush: can.needs_flush,
            timeout: config.connect_timeout,
            window: (2048 / config.n_pes).clamp(8, 64).into(),
            reply_window: ((64 << 20) / config.n_pes as usize).max(can.max_message),
            links: Vec::new(),
            link_ids: FxHashMap::default(),
            ledgers: Slab::new(),
            batching: VecDeque::new(),
            flights: Slab::new(),
            stalled: Vec::new(),
            greeted: VecDeque::new(),
            checked: Instant::now(),
            resumed: Instant::now(),
            awaited_bytes: 0,
            unpolled_bytes: 0,
            spare_buffers: Vec::new(),
            events: Events::default(),
            broken: None,
            failure: None,
            leaving: false,
        }
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn endpoints(&self) -> usize {
        self.links.iter().filter(|link| link.endpoint.is_some()).count()
    }

    /// The link to `pe`, unless this is first contact.
    #[inline]
    pub fn link_to(&self, pe: u32) -> Option<LinkId> {
        self.link_ids.get(&Station { pe, lane: 0 }).copied().filter(|&id| self.links[id].endpoint.is_some())
    }

    /// Makes first contact with `pe`, unless that has happened meanwhile.
    pub fn greet(&mut self, pe: u32, card: &[u8]) -> Result<LinkId> {
        self.check()?;
        let id = self.link_id(Station { pe, lane: 0 });
        if self.links[id].endpoint.is_none() {
            self.connect(id, card);
            self.check()?;
            let card = self.worker.as_ref().map_or_else(Vec::new, |worker| worker.card().to_vec());
            wire::write_hello(self.batch(id, 0), &card);
            self.greeted.push_back((id, Instant::now()));
            self.send(id, true);
        }
        Ok(id)
    }

    fn link_id(&mut self, peer: Station) -> LinkId {
        *self.link_ids.entry(peer).or_insert_with(|| {
            self.links.push(Link::new(peer));
            self.links.len() - 1
        })
    }

    fn connect(&mut self, id: LinkId, card: &[u8]) {
        match self.worker.as_mut().map(|worker| worker.connect(card)) {
            Some(Ok(endpoint)) => self.links[id].endpoint = Some(endpoint),
            Some(Err(why)) => self.fail(self.unreachable(id, why)),
            None => {}
        }
    }

    /// Serves peers and finishes operations. Says whether anything happened.
    pub fn poll(&mut self) -> Result<bool> {
        let Some(worker) = &mut self.worker else { return Ok(false) };
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let polled = worker.poll(&mut self.events);
        let happened = polled.unwrap_or_else(|why| {
            self.break_off(Error(format!("the network failed at PE {}: {why}", self.me.pe)));
            false
        });
        if happened {
            self.handle_events();
        }
        if !self.stalled.is_empty() {
            self.retry();
        }
        // Last, or the answers sent above could keep this PE from ever starting anything of its own.
        self.unpolled_bytes = 0;
        self.check_deadlines();
        self.check().map(|()| happened)
    }

    fn handle_events(&mut self) {
        let mut events = mem::take(&mut self.events);
        for (token, outcome) in events.finished.drain(..) {
            self.finish(token, outcome);
        }
        let mut messages = Reader(&events.messages);
        while !messages.0.is_empty() && self.failure.is_none() {
            if let Err(why) = messages.field().and_then(|message| self.receive(message)) {
                self.fail(why);
            }
        }
        events.messages.clear();
        for (endpoint, why) in events.broken.drain(..) {
            if let Some(id) = self.links.iter().position(|link| link.endpoint == Some(endpoint)) {
                self.break_off(self.unreachable(id, why));
            }
        }
        self.events = events;
    }

    fn check_deadlines(&mut self) {
        while self.greeted.front().is_some_and(|&(id, _)| self.links[id].acknowledged > 0) {
            self.greeted.pop_front();
        }
        if self.greeted.is_empty() && self.stalled.is_empty() && self.broken.is_none() {
            return;
        }
        let now = Instant::now();
        if now - mem::replace(&mut self.checked, now) > SUSPENSION {
            self.resumed = now;
        }
        let stalled = self.stalled.iter().map(|&id| (id, self.links[id].stalled_since));
        let mut waits = self.greeted.front().copied().into_iter().chain(stalled);
        let late = waits.find(|&(_, since)| now - since.max(self.resumed) > self.timeout);
        match (&self.broken, late) {
            (Some((why, since)), _) if late.is_some() || since.elapsed() > GRACE => self.fail(why.clone()),
            (_, Some((id, _))) => {
                let why = format!("no answer in {} s (SHMEM_CONNECT_TIMEOUT)", self.timeout.as_secs_f32());
                self.fail(self.unreachable(id, Error(why)));
            }
            _ => {}
        }
    }

    fn unreachable(&self, id: LinkId, why: Error) -> Error {
        Error(format!("PE {} cannot reach PE {}: {why}", self.me.pe, self.links[id].peer.pe))
    }

    fn break_off(&mut self, why: Error) {
        if !self.leaving {
            self.broken.get_or_insert((why, Instant::now()));
        }
    }

    fn fail(&mut self, why: Error) {
        self.failure.get_or_insert(why);
    }

    pub fn arm(&mut self) -> Wakeup {
        self.worker.as_mut().map_or(Wakeup::Never, |worker| worker.arm())
    }

    /// Whether nothing is under way, so that only a peer can give this engine work.
    pub fn is_idle(&self) -> bool {
        self.flights.is_empty() && self.greeted.is_empty() && self.broken.is_none()
    }

    /// From now on a connection that breaks is no failure.
    pub fn expect_departures(&mut self) {
        self.leaving = true;
    }

    /// Starts to close every endpoint.
    pub fn hang_up(&mut self) {
        for id in 0..self.links.len() {
            self.launch(id, Flight::new(id, Op::Close));
            self.links[id].closed = true;
        }
    }

    /// Destroys the worker. Later operations fail.
    pub fn stop(&mut self) {
        self.worker = None;
        self.fail(Error("the network has been shut down".into()));
    }
}
