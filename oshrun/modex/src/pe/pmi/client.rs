//! The [`Launcher`] over a launcher's key-value store.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Delivery, Store, mpi, neighbours};
use crate::pe::{locked, say};
use crate::{Identity, Launcher, Mode, Result};

pub struct PmiClient {
    store: Box<dyn Store>,
    identity: Identity,
    hosts: Vec<u32>,
    latest: Mutex<Generation>,
    /// Whether the launcher has had its last word. It guards no data.
    is_closed: AtomicBool,
}

/// What has arrived of one generation's blobs.
#[derive(Default)]
struct Generation {
    number: u32,
    all_pushed: bool,
    fetched: HashMap<u32, Vec<u8>>,
}

impl PmiClient {
    pub fn new(store: Box<dyn Store>, setup: &str) -> Result<Self> {
        let hosts = neighbours::hosts(&*store)?;
        let identity = neighbours::identity(&*store, &hosts, setup)?;
        Ok(Self { store, identity, hosts, latest: Mutex::default(), is_closed: false.into() })
    }
}

fn key(generation: u32) -> String {
    format!("blob{generation}")
}

impl Launcher for PmiClient {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn host_of(&self, rank: u32) -> u32 {
        self.hosts[rank as usize]
    }

    fn publish(&self, generation: u32, blob: &[u8], mode: Mode) -> Result<()> {
        // MPI talks to the launcher unaware of us, so nothing of ours may still be under way after init.
        let mode = if mpi::is_linked() { Mode::Full } else { mode };
        *locked(&self.latest) = Generation { number: generation, ..Generation::default() };
        self.store.put(&key(generation), blob)?;
        match self.store.exchange(mode)? {
            Delivery::Pushed => locked(&self.latest).all_pushed = true,
            Delivery::OnRequest if mode == Mode::Full => {
                (0..self.identity.size).try_for_each(|rank| self.fetch(generation, rank).map(drop))?;
            }
            Delivery::OnRequest => {}
        }
        Ok(())
    }

    fn fetch(&self, generation: u32, rank: u32) -> Result<Vec<u8>> {
        let current = || Some(locked(&self.latest)).filter(|latest| latest.number == generation);
        if let Some(blob) = current().and_then(|latest| latest.fetched.get(&rank).cloned()) {
            return Ok(blob);
        }
        let blob = self.store.get(&key(generation), rank)?;
        if let Some(mut latest) = current() {
            latest.fetched.insert(rank, blob.clone());
        }
        Ok(blob)
    }

    fn blobs_received(&self, generation: u32) -> usize {
        match &*locked(&self.latest) {
            latest if latest.number != generation => 0,
            latest if latest.all_pushed => self.identity.size as usize - 1,
            latest => latest.fetched.keys().filter(|&&rank| rank != self.identity.rank).count(),
        }
    }

    fn barrier(&self) -> Result<()> {
        self.store.barrier()
    }

    fn abort(&self, status: i32, message: Option<&str>) {
        if self.is_closed.swap(true, Relaxed) {
            return;
        }
        message.inspect(|line| say(line));
        if !self.store.abort(status) && message.is_some() {
            // MPI has told the launcher that this process is done, so no exit would make it end the PEs that wait for us.
            // SAFETY: `raise` takes no pointers.
            unsafe { libc::raise(libc::SIGKILL) };
        }
    }

    fn notices_early_exits(&self) -> bool {
        false
    }

    fn disconnect(&self) {
        if !self.is_closed.swap(true, Relaxed) {
            self.store.finalize();
        }
    }
}
