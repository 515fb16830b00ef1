//! The job's one meeting point for its hosts.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cache, Lookup, Message, Round, no_such_rank};
use crate::protocol::wire::Bytes;
use crate::protocol::{Key, table};
use crate::{Error, Result};

/// A message from the job server, and who gets it.
#[derive(Debug)]
pub enum Outgoing {
    /// One host.
    One(u32, Message),
    /// Every host.
    All(Message),
}

/// Joins the hosts' blobs into a table, relays their fetches and counts them into barriers.
pub struct JobServer {
    hosts: Vec<u32>,
    /// How many ranks each host that has any has.
    counts: BTreeMap<u32, usize>,
    rounds: BTreeMap<Key, Round<Vec<Bytes>>>,
    cache: Cache<u32>,
    in_barrier: BTreeSet<u32>,
}

impl JobServer {
    /// The server of a job in which rank `r` is on host `hosts[r]`.
    pub fn new(hosts: Vec<u32>) -> Self {
        let mut counts = BTreeMap::new();
        hosts.iter().for_each(|&host| *counts.entry(host).or_default() += 1);
        Self { hosts, counts, rounds: BTreeMap::new(), cache: Cache::default(), in_barrier: BTreeSet::new() }
    }

    /// Handles a message from `host`, and returns what is to be sent. An error ends the job.
    pub fn receive(&mut self, host: u32, message: Message) -> Result<Vec<Outgoing>> {
        Ok(match message {
            Message::Published { key, blobs } => self.published(host, key, blobs)?.into_iter().collect(),
            Message::Fetch { key, rank } => {
                let owner = *self.hosts.get(rank as usize).ok_or_else(|| no_such_rank(rank))?;
                match self.cache.ask(key, rank, host) {
                    Lookup::Known(blob) => vec![Outgoing::One(host, Message::Blob { key, rank, blob })],
                    Lookup::FirstToAsk => vec![Outgoing::One(owner, Message::Fetch { key, rank })],
                    Lookup::AlreadyAsked => Vec::new(),
                }
            }
            Message::Blob { key, rank, blob } => (self.cache.learn(key, rank, &blob).into_iter())
                .map(|asker| Outgoing::One(asker, Message::Blob { key, rank, blob: blob.clone() }))
                .collect(),
            Message::Barrier => {
                self.in_barrier.insert(host);
                if self.in_barrier.len() < self.counts.len() {
                    return Ok(Vec::new());
                }
                self.in_barrier.clear();
                vec![Outgoing::All(Message::Barrier)]
            }
            Message::Table { .. } => return Err(Error("a host sent a table of addresses".into())),
        })
    }

    fn published(&mut self, host: u32, key: Key, blobs: Option<Vec<Bytes>>) -> Result<Option<Outgoing>> {
        let (gather, blobs) = (blobs.is_some(), blobs.unwrap_or_default());
        if self.counts.get(&host).is_none_or(|&count| gather && count != blobs.len()) {
            return Err(Error("a host published the wrong number of addresses".into()));
        }
        let bytes = table::length(blobs.len(), blobs.iter().map(|blob| blob.len()).sum());
        let round = self.rounds.entry(key).or_insert_with(|| Round::new(gather));
        round.add(host, gather, blobs, bytes)?;
        if round.parts.len() < self.counts.len() {
            return Ok(None);
        }
        let table = gather.then(|| {
            let mut parts: BTreeMap<_, _> =
                round.parts.iter().map(|(host, part)| (host, part.iter())).collect();
            let mut next = |host| parts.get_mut(host).and_then(Iterator::next).expect("counted above");
            table::build(self.hosts.iter().map(|host| &next(host)[..]))
        });
        self.rounds.remove(&key);
        self.cache.forget_before(key);
        Ok(table.map(|table| Outgoing::All(Message::Table { key, table: table.into() })))
    }
}
