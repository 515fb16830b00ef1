//! A process that no launcher started: a job of one.

use std::time::SystemTime;

use super::{Identity, Launcher, Mode};
use crate::{Error, Result};

/// It has no peers, and so no address to trade.
pub(crate) struct Singleton(Identity);

impl Singleton {
    pub(crate) fn new() -> Self {
        // Containers that share a network namespace can have equal process ids, hence the time.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self(Identity {
            size: 1,
            neighbours: vec![0],
            host_name: super::host_name(),
            host_key: format!("singleton-{}-{now:x}", std::process::id()),
            job_key: now << 32 | u128::from(std::process::id()),
            host_cpus: rustix::thread::sched_getaffinity(None).map_or(1, |cpus| cpus.count()),
            ..Identity::default()
        })
    }
}

impl Launcher for Singleton {
    fn identity(&self) -> &Identity {
        &self.0
    }

    fn host_of(&self, _rank: u32) -> u32 {
        0
    }

    fn publish(&self, _generation: u32, _blob: &[u8], _mode: Mode) -> Result<()> {
        Ok(())
    }

    fn fetch(&self, _generation: u32, rank: u32) -> Result<Vec<u8>> {
        Err(Error(format!("PE {rank} has published no address in this job of one PE")))
    }

    fn blobs_received(&self, _generation: u32) -> usize {
        0
    }

    fn barrier(&self) -> Result<()> {
        Ok(())
    }

    fn abort(&self, _status: i32, message: Option<&str>) {
        message.inspect(|line| super::say(line));
    }
}
