//! A process that no launcher started: a job of one.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::{Identity, Launcher, Mode};
use crate::{Error, Result};

pub(crate) struct Singleton {
    identity: Identity,
    blob: Mutex<Option<(u32, Vec<u8>)>>,
}

impl Singleton {
    pub(crate) fn new() -> Self {
        // Containers that share a network namespace can have equal process ids, hence the time.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let identity = Identity {
            rank: 0,
            size: 1,
            neighbours: vec![0],
            host_name: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            host_key: format!("singleton-{}-{now:x}", std::process::id()),
            job_key: now << 32 | u128::from(std::process::id()),
            first_setup: (0, String::new()),
            host_cpus: rustix::thread::sched_getaffinity(None).map_or(1, |cpus| cpus.count()),
            is_partitioned: false,
        };
        Self { identity, blob: Mutex::default() }
    }
}

impl Launcher for Singleton {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn host_of(&self, _rank: u32) -> u32 {
        0
    }

    fn publish(&self, generation: u32, blob: &[u8], _mode: Mode) -> Result<()> {
        *self.blob.lock().unwrap_or_else(PoisonError::into_inner) = Some((generation, blob.to_vec()));
        Ok(())
    }

    fn fetch(&self, generation: u32, rank: u32) -> Result<Vec<u8>> {
        match &*self.blob.lock().unwrap_or_else(PoisonError::into_inner) {
            Some((published, blob)) if *published == generation && rank == 0 => Ok(blob.clone()),
            _ => Err(Error(format!("PE {rank} has published no address in this job of one PE"))),
        }
    }

    fn blobs_received(&self, _generation: u32) -> usize {
        0
    }

    fn barrier(&self) -> Result<()> {
        Ok(())
    }

    fn abort(&self, _status: i32, message: Option<&str>) {
        if let Some(message) = message {
            let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
        }
    }
}
