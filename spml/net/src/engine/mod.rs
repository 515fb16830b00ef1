//! Batching, ordering, completion and deadlines, for any transport. Nothing here waits or locks.
//!
//! An operation first tries the `short` path. Failing that it is [submitted](Engine::submit), and starts at once or
//! stays `pending` until polling finds that it can. After any failure, nothing starts and nothing completes.
//!
//! | Module | Job |
//! |---|---|
//! | `short` | small operations to a PE that is ready for them |
//! | `pending` | any operation; the queues of those that must wait for room or for a fence |
//! | `operation` | what an operation is, and how it is cut into pieces |
//! | `outstanding` | which PEs a context has used, for fence and quiet |
//! | `outbound`, `inbound` | the message route: filling and sending batches; applying those that arrive |
//! | `connection` | the state of the messages to and from one gateway |
//! | `native` | the native route |
//! | `deadlines` | giving up on a peer |

mod connection;
mod deadlines;
mod inbound;
mod native;
mod operation;
mod outbound;
mod outstanding;
mod pending;
mod short;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use sshmem::Span;

use crate::environment::{Environment, GRACE};
use crate::memory::HostMemory;
use crate::pacing::{PromptSending, RoundTrip};
use crate::transport::{Buffers, Capabilities, Endpoint, Events, Handle, SMALL, Transport, Wakeup, Worker};
use crate::types::{Error, Result};
use crate::wire::{Address, Header, RECORD_OVERHEAD, Token, WorkerId};
use connection::{Connection, ConnectionId};
use deadlines::Deadlines;
use native::{Credit, NativePeer};
pub use operation::{Action, Operation, Route, Routes, Urgency};
pub use outstanding::Outstanding;
use pending::Step;

/// The sizes that bound an engine's memory. They are the same on all PEs.
struct Limits {
    /// The size of a full batch.
    batch: usize,
    /// The most data that a record has in the batch. A longer piece is attached.
    copied: usize,
    /// The longest piece that a message can carry either way.
    piece: usize,
    /// How many messages a connection may have unacknowledged. Some transports would buffer any number at a
    /// receiver that is slower than its senders.
    window: u64,
}

impl Limits {
    /// What the open batches for all hosts take together, unless that would make them very small.
    const ALL_BATCHES: usize = 4 << 20;

    fn new(can: &Capabilities, hosts: usize) -> Limits {
        let batch = (Self::ALL_BATCHES / hosts).max(2048).min(can.max_batch);
        // Pieces of whole words, so that no word of an aligned array is seen half written.
        let copied = (batch / 2 - Header::LEN - RECORD_OVERHEAD).max(SMALL) & !15;
        let window = (1024 / hosts).clamp(8, 32) as u64;
        Limits { batch, copied, piece: copied.max(can.max_attachment & !15), window }
    }
}

/// A worker that this one has an endpoint to, and what else its [`Address`] said.
#[derive(Clone, Copy)]
struct Contact {
    endpoint: Endpoint,
    token: Token,
    read_back: Option<u8>,
}

/// All that an operation needs to reach a PE.
#[derive(Clone, Default)]
struct Peer {
    /// The routes that have been set up, and used by the general path.
    ready: Routes,
    /// For messages: the connection to its gateway, and its index on its host.
    connection: u32,
    index: u16,
    is_neighbour: bool,
    native: Option<Rc<NativePeer>>,
}

/// One worker, and the state of all traffic through it.
pub struct Engine {
    /// `None` while it is polled, and after shutdown. It comes before the memory that it may point into, so that
    /// it is dropped first.
    worker: Option<Box<dyn Worker>>,
    buffers: Buffers,
    env: Arc<Environment>,
    me: WorkerId,
    address: Vec<u8>,
    limits: Limits,
    memory: HostMemory,
    index_bits: u32,

    /// By PE.
    peers: Vec<Peer>,
    contacts: FxHashMap<WorkerId, Contact>,
    /// For each PE that has any, the steps that cannot be taken yet; and how many there are in all.
    pending: FxHashMap<u32, VecDeque<Step>>,
    pending_steps: usize,
    /// Those PEs, in the order in which they get room.
    turns: VecDeque<u32>,

    connections: Vec<Connection>,
    connection_ids: FxHashMap<WorkerId, ConnectionId>,
    /// The connections that may have an open batch, and those that have messages for the worker.
    batching: Vec<ConnectionId>,
    stalled: Vec<ConnectionId>,
    pub prompt: PromptSending,
    pub round_trip: RoundTrip,

    credit: Credit,
    /// The program's operations, and those that the credit allows.
    operations: u64,
    /// Whether enough has been started since the last poll to call for another.
    pub wants_poll: bool,
    deadlines: Deadlines,
    /// Whether shutdown has begun, so that a peer which goes away is no failure.
    pub is_closing: bool,
}

// SAFETY: the pointers inside are to memory that callers have promised to keep valid, for any thread, until
// their operations are complete. No `Rc` inside has a clone outside, and both libraries let any one thread at a
// time use a worker.
unsafe impl Send for Engine {}

impl Engine {
    /// Makes this PE's worker number `index`, through which peers' adapters can reach `segments`.
    ///
    /// # Safety
    /// The segments must outlive the engine.
    pub unsafe fn new(
        transport: &dyn Transport,
        env: Arc<Environment>,
        index: u16,
        segments: &[Span],
    ) -> Result<Engine> {
        let buffers = Buffers::default();
        // SAFETY: the caller's promise.
        let worker = unsafe { transport.worker(segments, buffers.clone()) }?;
        let read_back =
            segments.iter().position(|segment| segment.len > 0).filter(|_| env.can.needs_read_back);
        let address = Address {
            token: env.token,
            read_back: read_back.map(|index| index as u8),
            worker: worker.address(),
        };
        let pe = env.config.pe;
        Ok(Engine {
            address: address.to_bytes(),
            worker: Some(worker),
            buffers,
            me: WorkerId { pe, worker: index },
            limits: Limits::new(&env.can, env.hosts.count()),
            memory: HostMemory::new(env.job.clone(), env.hosts.members(pe)),
            index_bits: env.hosts.index_bits(pe),
            peers: vec![Peer::default(); env.config.n_pes as usize],
            contacts: FxHashMap::default(),
            pending: FxHashMap::default(),
            pending_steps: 0,
            turns: VecDeque::new(),
            connections: Vec::new(),
            connection_ids: FxHashMap::default(),
            batching: Vec::new(),
            stalled: Vec::new(),
            prompt: PromptSending::default(),
            round_trip: RoundTrip::default(),
            credit: Credit::default(),
            operations: 0,
            wants_poll: false,
            deadlines: Deadlines::new(env.job.now(), &env.config),
            is_closing: false,
            env,
        })
    }

    /// Fails if any engine of this PE has. From then on the worker is not called, so no counter is touched again.
    #[inline]
    pub fn check(&mut self) -> Result<()> {
        self.env.check().inspect_err(|_| self.close_short_path())?;
        self.worker.as_ref().map(drop).ok_or_else(|| Error("the network has been shut down".into()))
    }

    #[cold]
    fn close_short_path(&mut self) {
        self.connections.iter_mut().for_each(Connection::close);
        self.peers.iter_mut().for_each(|peer| peer.ready = Routes::NONE);
        self.credit = Credit::default();
    }

    /// A number that grows with the program's operations, so that two readings tell whether it is at work.
    pub fn operations(&self) -> u64 {
        self.operations - self.credit.left() as u64
    }

    pub fn address(&self) -> &[u8] {
        &self.address
    }

    pub fn endpoints(&self) -> usize {
        self.contacts.len()
    }

    /// The PE that must answer for an operation on `pe` by `route`.
    pub fn contact(&self, pe: u32, route: Route) -> u32 {
        if route == Route::Message { self.env.hosts.gateway(self.me.pe, pe) } else { pe }
    }

    /// Sets up `route` to `pe`, unless its [contact](Self::contact) has no endpoint. Says whether it is ready.
    #[inline]
    pub fn prepare(&mut self, pe: u32, route: Route) -> bool {
        self.peers[pe as usize].ready.contains(route) || self.prepare_first(pe, route)
    }

    #[cold]
    fn prepare_first(&mut self, pe: u32, route: Route) -> bool {
        let worker = WorkerId::first(self.contact(pe, route));
        let Some(&contact) = self.contacts.get(&worker) else { return false };
        if route == Route::Message {
            self.peers[pe as usize].connection = self.greet(worker, contact) as u32;
            self.peers[pe as usize].index = self.env.hosts.index(pe);
        } else if self.peers[pe as usize].native.is_none() {
            self.peers[pe as usize].native = Some(NativePeer::new(contact));
        }
        let peer = &mut self.peers[pe as usize];
        (peer.ready, peer.is_neighbour) = (peer.ready | route.into(), self.env.job.is_neighbour(pe));
        true
    }

    /// Makes an endpoint to `peer`, unless there is one.
    pub fn connect(&mut self, peer: WorkerId, address: &[u8]) -> Result<()> {
        self.check()?;
        if let Some(worker) = self.worker.as_mut().filter(|_| !self.contacts.contains_key(&peer)) {
            let contact =
                Address::parse(address).and_then(|Address { token, read_back, worker: address }| {
                    Ok(Contact { endpoint: worker.connect(address)?, token, read_back })
                });
            self.contacts.insert(peer, contact.map_err(|why| self.unreachable(peer.pe, why))?);
        }
        Ok(())
    }

    /// Serves peers, finishes operations and starts those that were pending. Says whether anything happened.
    pub fn poll(&mut self) -> Result<bool> {
        self.check()?;
        let Some(mut worker) = self.worker.take() else { return Ok(false) };
        let mut happened = worker.poll(self);
        self.worker = Some(worker);
        self.check()?;
        if !self.stalled.is_empty() {
            happened |= self.post_stalled();
        }
        if self.has_pending() {
            happened |= self.resume_all();
        }
        if happened {
            self.memory.notify();
            // Sleepers take the lock before they sleep, which orders this.
            self.env.job.wake(self.me.pe);
        }
        self.wants_poll = false;
        self.env.check().map(|()| happened)
    }

    /// The PE that `handle` is an endpoint to.
    fn pe_of(&self, handle: Handle) -> Option<u32> {
        self.contacts.iter().find(|(_, contact)| contact.endpoint.handle == handle).map(|(peer, _)| peer.pe)
    }

    fn unreachable(&self, pe: u32, why: Error) -> Error {
        Error(format!("PE {} cannot reach PE {pe}: {why}", self.me.pe))
    }

    #[cold]
    fn fail(&mut self, why: Error, grace: Duration) {
        self.env.fail(why, grace);
        self.close_short_path();
    }

    pub fn arm(&mut self) -> Wakeup {
        self.worker.as_mut().map_or(Wakeup::Never, |worker| worker.arm())
    }

    /// Whether nothing is under way or waiting to be, so that only a peer can give this engine work.
    pub fn is_idle(&self) -> bool {
        self.worker.as_ref().is_none_or(|worker| worker.is_idle())
            && !self.has_pending()
            && self.stalled.is_empty()
            && self.batching.iter().all(|&id| !self.connections[id].batch.is_open())
    }

    /// Starts to close every endpoint, or goes on with that; and says whether it is done. Nothing is sent after.
    pub fn hang_up(&mut self) -> bool {
        self.close_short_path();
        self.worker.as_mut().is_none_or(|worker| worker.hang_up())
    }

    /// Destroys the worker. Later operations fail.
    pub fn stop(&mut self) {
        self.close_short_path();
        self.worker = None;
    }
}

impl Events for Engine {
    fn received(&mut self, front: &[u8], back: &[u8]) {
        if self.env.check().is_ok()
            && let Err(why) = self.receive(front, back)
        {
            self.fail(why, Duration::ZERO);
        }
    }

    fn failed(&mut self, peer: Option<Handle>, why: Error) {
        let why = match peer.and_then(|handle| self.pe_of(handle)) {
            Some(pe) => self.unreachable(pe, why),
            None => Error(format!("the network failed at PE {}: {why}", self.me.pe)),
        };
        if !self.is_closing {
            self.fail(why, GRACE);
        }
    }
}
