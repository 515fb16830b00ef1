//! One host's part of the modex.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cache, Lookup, Message, Round, no_such_rank};
use crate::protocol::wire::Bytes;
use crate::protocol::{Key, Reply, Request};
use crate::{Error, Result};

/// What a [`HostServer`] wants done.
#[derive(Debug)]
pub enum Action {
    /// Send this to the PE with this local index.
    Reply(u32, Reply),
    /// Send this to every local PE.
    ReplyToAll(Reply),
    /// Put this table where the local PEs can read it, and send them all [`Reply::Gathered`].
    Share(Key, Bytes),
    /// Send this to the job server.
    Send(Message),
}

#[derive(Clone, Copy, Default)]
enum Asker {
    Local(u32),
    #[default]
    Job,
}

/// Serves the PEs of one host.
#[derive(Default)]
pub struct HostServer {
    size: u32,
    ranks: Vec<u32>,
    rounds: BTreeMap<Key, Round<Bytes>>,
    /// The last exchange in which all local PEs have published.
    latest: Key,
    cache: Cache<Asker>,
    in_barrier: BTreeSet<u32>,
}

impl HostServer {
    /// The server of a host that has `ranks`, in ascending order, out of a job of `size`.
    pub fn new(size: u32, ranks: Vec<u32>) -> Self {
        Self { size, ranks, ..Self::default() }
    }

    /// Handles a request from the PE with index `local`. An error ends the job.
    pub fn request(&mut self, local: u32, request: Request) -> Result<Vec<Action>> {
        match request {
            Request::Publish { key, blob, gather } => self.publish(local, key, blob, gather),
            Request::Fetch { key, rank } => self.fetch(Asker::Local(local), key, rank),
            Request::Barrier => {
                self.in_barrier.insert(local);
                if self.in_barrier.len() < self.ranks.len() {
                    return Ok(Vec::new());
                }
                self.in_barrier.clear();
                Ok(vec![Action::Send(Message::Barrier)])
            }
            // The rest are the business of whoever owns the processes.
            _ => Ok(Vec::new()),
        }
    }

    /// Handles a message from the job server. An error ends the job.
    pub fn receive(&mut self, message: Message) -> Result<Vec<Action>> {
        match message {
            Message::Table { key, table } => {
                self.cache.forget_before(key);
                Ok(vec![Action::Share(key, table)])
            }
            Message::Fetch { key, rank } => self.fetch(Asker::Job, key, rank),
            Message::Blob { key, rank, blob } => Ok(self.learn(key, rank, &blob)),
            Message::Barrier => {
                self.cache.forget_before(self.latest);
                Ok(vec![Action::ReplyToAll(Reply::Released)])
            }
            Message::Published { .. } => Err(Error("oshrun published an address of its own".into())),
        }
    }

    fn publish(&mut self, local: u32, key: Key, blob: Bytes, gather: bool) -> Result<Vec<Action>> {
        let mut actions = self.learn(key, self.ranks[local as usize], &blob);
        let round = self.rounds.entry(key).or_insert_with(|| Round::new(gather));
        let bytes = 4 + blob.len();
        round.add(local, gather, blob, bytes)?;
        if round.parts.len() == self.ranks.len() {
            let blobs = gather.then(|| round.parts.values().cloned().collect());
            actions.push(Action::Send(Message::Published { key, blobs }));
            self.rounds.remove(&key);
            self.latest = key;
        }
        Ok(actions)
    }

    fn fetch(&mut self, asker: Asker, key: Key, rank: u32) -> Result<Vec<Action>> {
        if rank >= self.size {
            return Err(no_such_rank(rank));
        }
        Ok(match self.cache.ask(key, rank, asker) {
            Lookup::Known(blob) => vec![answer(asker, key, rank, blob)],
            Lookup::FirstToAsk if self.ranks.binary_search(&rank).is_err() => {
                vec![Action::Send(Message::Fetch { key, rank })]
            }
            Lookup::FirstToAsk | Lookup::AlreadyAsked => Vec::new(),
        })
    }

    fn learn(&mut self, key: Key, rank: u32, blob: &Bytes) -> Vec<Action> {
        let askers = self.cache.learn(key, rank, blob);
        askers.into_iter().map(|asker| answer(asker, key, rank, blob.clone())).collect()
    }
}

fn answer(asker: Asker, key: Key, rank: u32, blob: Bytes) -> Action {
    match asker {
        Asker::Local(local) => Action::Reply(local, Reply::Blob { key, rank, blob }),
        Asker::Job => Action::Send(Message::Blob { key, rank, blob }),
    }
}
