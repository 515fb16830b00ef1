//! The serving side of the modex, with no input or output of its own: messages go in and actions come out.
//!
//! Each host has a [`HostServer`], which serves its PEs, and the job has one [`JobServer`], which serves the hosts.
//! A host speaks once for all its PEs, so what crosses the network is counted in hosts.

mod host;
mod job;

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
pub use host::{Action, HostServer};
pub use job::{JobServer, Outgoing};

use crate::protocol::Key;
use crate::protocol::wire::{Bytes, MAX_FRAME};
use crate::{Error, Result};

/// Between a host and the job server.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Message {
    /// To the job server: all the host's PEs have published, and here are their blobs if they are being gathered.
    Published { key: Key, blobs: Option<Vec<Bytes>> },
    /// To a host: the [`table`](crate::protocol::table) of all blobs.
    Table { key: Key, table: Bytes },
    /// Either way: asks for one blob.
    Fetch { key: Key, rank: u32 },
    /// Either way: answers a fetch.
    Blob { key: Key, rank: u32, blob: Bytes },
    /// To the job server: all the host's PEs are in the barrier. To a host: so are all others.
    Barrier,
}

/// One exchange, while its parties (PEs at a host, hosts at the job server) publish.
struct Round<T> {
    gather: bool,
    parts: BTreeMap<u32, T>,
    bytes: usize,
}

impl<T> Round<T> {
    fn new(gather: bool) -> Self {
        Self { gather, parts: BTreeMap::new(), bytes: 0 }
    }

    /// Adds a party's part, which takes `bytes` in a table.
    fn add(&mut self, party: u32, gather: bool, part: T, bytes: usize) -> Result<()> {
        if gather != self.gather {
            return Err(Error(
                "some PEs use the direct modex and some do not: give all one SHMEM_MODEX".into(),
            ));
        }
        self.bytes += bytes;
        if gather && self.bytes > MAX_FRAME - 64 {
            return Err(Error("the PEs' addresses come to more than 1 GiB: use --modex direct".into()));
        }
        match self.parts.insert(party, part) {
            None => Ok(()),
            Some(_) => Err(Error("an address was published twice".into())),
        }
    }
}

/// Blobs that have been seen, and who waits for the others, so that each is asked for once.
#[derive(Default)]
struct Cache<Asker>(BTreeMap<(Key, u32), Entry<Asker>>);

enum Entry<Asker> {
    Known(Bytes),
    Wanted(Vec<Asker>),
}

enum Lookup {
    Known(Bytes),
    FirstToAsk,
    AlreadyAsked,
}

impl<Asker> Cache<Asker> {
    fn ask(&mut self, key: Key, rank: u32, asker: Asker) -> Lookup {
        match self.0.entry((key, rank)).or_insert(Entry::Wanted(Vec::new())) {
            Entry::Known(blob) => Lookup::Known(blob.clone()),
            Entry::Wanted(askers) => {
                askers.push(asker);
                if askers.len() == 1 { Lookup::FirstToAsk } else { Lookup::AlreadyAsked }
            }
        }
    }

    /// Stores a blob, and returns those who were waiting for it.
    fn learn(&mut self, key: Key, rank: u32, blob: &Bytes) -> Vec<Asker> {
        match self.0.insert((key, rank), Entry::Known(blob.clone())) {
            Some(Entry::Wanted(askers)) => askers,
            _ => Vec::new(),
        }
    }

    /// Drops earlier exchanges, once every rank is known to have moved on to `key`.
    fn forget_before(&mut self, key: Key) {
        self.0 = self.0.split_off(&(key, 0));
    }
}

fn no_such_rank(rank: u32) -> Error {
    Error(format!("the address of PE {rank} was asked for, but there is no such PE"))
}
