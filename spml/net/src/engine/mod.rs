//! Batching, ordering, completion and deadlines, for any transport. Nothing here waits or locks.
//!
//! An operation first tries the `short` path. Failing that it is [submitted](Engine::submit), and starts at once or
//! stays `pending` until polling finds that it can.
//!
//! | Module | Job |
//! |---|---|
//! | `short` | small operations to a PE that is ready for them |
//! | `pending` | any operation; the queues of those that must wait for room or for a fence |
//! | `operation` | what an operation is, and how it is cut into pieces |
//! | `outstanding` | which PEs a context has used, for fence and quiet |
//! | `outbound`, `inbound` | the message route: filling and sending batches; applying those that arrive |
//! | `prompt` | when not to batch |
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
mod prompt;
mod short;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sshmem::Span;

use crate::hosts::Hosts;
use crate::memory::HostMemory;
use crate::transport::{Buffers, Capabilities, Endpoint, Events, Handle, Transport, Wakeup, Worker};
use crate::types::{Config, Error, Job, Result};
use crate::wire::{Header, RECORD_OVERHEAD, WorkerId};
use connection::{Connection, ConnectionId};
use deadlines::{Awaited, Deadlines};
use native::{Credit, NativePeer};
pub use operation::{Action, Departure, Operation, Route, Routes};
pub use outstanding::Outstanding;
use pending::Step;
pub use prompt::BURST;
use prompt::PromptSending;

/// What a PE's engines and channels have in common.
pub struct Environment {
    pub config: Config,
    pub can: Capabilities,
    pub job: Arc<dyn Job>,
    pub hosts: Arc<Hosts>,
}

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
        let copied = (batch / 2 - Header::LEN - RECORD_OVERHEAD) & !15;
        let window = (1024 / hosts).clamp(8, 32) as u64;
        Limits { batch, copied, piece: copied.max(can.max_attachment & !15), window }
    }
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
    limits: Limits,
    memory: HostMemory,

    /// By PE.
    peers: Vec<Peer>,
    endpoints: FxHashMap<WorkerId, Endpoint>,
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

    credit: Credit,
    /// The program's operations, and those that the credit allows.
    operations: u64,
    /// Whether enough has been started since the last poll to call for another.
    pub wants_poll: bool,
    deadlines: Deadlines,
    /// Once set, the worker is polled no more, so no counter is touched again.
    failure: Option<Error>,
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
        Ok(Engine {
            // SAFETY: the caller's promise.
            worker: Some(unsafe { transport.worker(segments, buffers.clone()) }?),
            buffers,
            me: WorkerId { pe: env.config.pe, worker: index },
            limits: Limits::new(&env.can, env.hosts.count()),
            memory: HostMemory::new(env.job.clone(), env.hosts.clone()),
            peers: vec![Peer::default(); env.config.n_pes as usize],
            endpoints: FxHashMap::default(),
            pending: FxHashMap::default(),
            pending_steps: 0,
            turns: VecDeque::new(),
            connections: Vec::new(),
            connection_ids: FxHashMap::default(),
            batching: Vec::new(),
            stalled: Vec::new(),
            prompt: PromptSending::default(),
            credit: Credit::default(),
            operations: 0,
            wants_poll: false,
            deadlines: Deadlines::new(env.config.connect_timeout.unwrap_or(env.config.link_timeout)),
            failure: None,
            env,
        })
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// A number that grows with the program's operations, so that two readings tell whether it is at work.
    pub fn operations(&self) -> u64 {
        self.operations - self.credit.left() as u64
    }

    pub fn address(&self) -> Vec<u8> {
        self.worker.as_ref().map_or_else(Vec::new, |worker| worker.address().to_vec())
    }

    pub fn endpoints(&self) -> usize {
        self.endpoints.len()
    }

    /// The PE that must answer for an operation on `pe` by `route`.
    pub fn contact(&self, pe: u32, route: Route) -> u32 {
        if route == Route::Message { self.env.hosts.gateway(pe) } else { pe }
    }

    /// Sets up `route` to `pe`, unless its [contact](Self::contact) has no endpoint. Says whether it is ready.
    #[inline]
    pub fn prepare(&mut self, pe: u32, route: Route) -> bool {
        self.peers[pe as usize].ready.contains(route) || self.prepare_first(pe, route)
    }

    #[cold]
    fn prepare_first(&mut self, pe: u32, route: Route) -> bool {
        let contact = WorkerId::first(self.contact(pe, route));
        let Some(&endpoint) = self.endpoints.get(&contact) else { return false };
        if route == Route::Message {
            self.peers[pe as usize].connection = self.greet(contact) as u32;
            self.peers[pe as usize].index = self.env.hosts.index(pe);
        } else if self.peers[pe as usize].native.is_none() {
            self.peers[pe as usize].native = Some(NativePeer::new(endpoint));
            self.deadlines.watch(pe, Awaited::Answer);
        }
        let peer = &mut self.peers[pe as usize];
        (peer.ready, peer.is_neighbour) = (peer.ready | route.into(), self.env.job.is_neighbour(pe));
        true
    }

    /// Makes an endpoint to `peer`, unless there is one.
    pub fn connect(&mut self, peer: WorkerId, address: &[u8]) -> Result<()> {
        self.check()?;
        if let Some(worker) = self.worker.as_mut().filter(|_| !self.endpoints.contains_key(&peer)) {
            let endpoint = worker.connect(address).map_err(|why| self.unreachable(peer.pe, why))?;
            self.endpoints.insert(peer, endpoint);
        }
        Ok(())
    }

    /// Serves peers, finishes operations and starts those that were pending. Says whether anything happened.
    pub fn poll(&mut self) -> Result<bool> {
        let Some(mut worker) = self.worker.take_if(|_| self.failure.is_none()) else {
            return self.check().map(|()| false);
        };
        let mut happened = worker.poll(self);
        self.worker = Some(worker);
        if !self.stalled.is_empty() {
            happened |= self.post_stalled();
        }
        if self.has_pending() && self.failure.is_none() {
            happened |= self.resume_all();
        }
        if happened {
            self.memory.notify();
            // Sleepers take the lock before they sleep, which orders this.
            self.env.job.sleepers(self.me.pe).notify();
        }
        if self.deadlines.are_due() {
            self.check_deadlines();
        }
        self.wants_poll = false;
        self.check().map(|()| happened)
    }

    /// The PE that `handle` is an endpoint to.
    fn pe_of(&self, handle: Handle) -> Option<u32> {
        self.endpoints.iter().find(|(_, endpoint)| endpoint.handle == handle).map(|(peer, _)| peer.pe)
    }

    fn unreachable(&self, pe: u32, why: Error) -> Error {
        Error(format!("PE {} cannot reach PE {pe}: {why}", self.me.pe))
    }

    fn fail(&mut self, why: Error) {
        self.failure.get_or_insert(why);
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

    /// From now on a peer that goes away is no failure.
    pub fn expect_departures(&mut self) {
        self.deadlines.cancel();
    }

    /// Starts to close every endpoint, or goes on with that; and says whether it is done. Nothing is sent after.
    pub fn hang_up(&mut self) -> bool {
        self.connections.iter_mut().for_each(Connection::close);
        self.peers.iter_mut().for_each(|peer| peer.ready = Routes::NONE);
        self.credit = Credit::default();
        self.worker.as_mut().is_none_or(|worker| worker.hang_up())
    }

    /// Destroys the worker. Later operations fail.
    pub fn stop(&mut self) {
        (self.worker, self.credit) = (None, Credit::default());
        self.fail(Error("the network has been shut down".into()));
    }
}

impl Events for Engine {
    fn received(&mut self, front: &[u8], back: &[u8]) {
        if self.failure.is_none()
            && let Err(why) = self.receive(front, back)
        {
            self.fail(why);
        }
    }

    fn failed(&mut self, peer: Option<Handle>, why: Error) {
        self.deadlines.report_later(match peer.and_then(|handle| self.pe_of(handle)) {
            Some(pe) => self.unreachable(pe, why),
            None => Error(format!("the network failed at PE {}: {why}", self.me.pe)),
        });
    }
}
