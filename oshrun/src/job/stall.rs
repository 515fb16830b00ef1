//! Notices when every PE has sat in the same wait for a long time.
//!
//! Samples are counted, and not seconds, so the time for which the job was suspended does not count.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::agents::Agents;
use crate::protocol::Down;

/// This many samples in a row must find that no PE has moved.
const SAMPLES: u32 = 6;

pub struct StallDetector {
    /// How long the PEs must have waited.
    pub time: Duration,
    /// None while a sample is being taken, and once a stall has been found.
    next_sample: Option<Instant>,
    /// The hosts that have yet to answer.
    awaited: BTreeSet<u32>,
    /// The samples since a PE last moved, the current one included.
    streak: u32,
}

impl StallDetector {
    pub fn new(time: Duration) -> Self {
        Self {
            time,
            next_sample: Instant::now().checked_add(time / SAMPLES),
            awaited: BTreeSet::new(),
            streak: 0,
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.next_sample
    }

    /// Notes a host's answer.
    pub fn receive(&mut self, host: u32, is_stalled: bool) {
        self.awaited.remove(&host);
        if !is_stalled {
            self.streak = 0;
        }
    }

    /// Samples the agents of so many `hosts` when that is due. Says once that the job has stalled.
    pub fn advance(&mut self, hosts: u32, agents: &mut Agents) -> bool {
        if self.next_sample.take_if(|due| *due <= Instant::now()).is_some() {
            self.awaited = (0..hosts).filter(|&host| agents.is_active(host)).collect();
            self.streak += 1;
            agents.broadcast(Down::Sample);
        }
        self.awaited.retain(|&host| agents.is_active(host));
        if self.next_sample.is_some() || !self.awaited.is_empty() || self.streak > SAMPLES {
            return false;
        }
        if self.streak < SAMPLES {
            self.next_sample = Instant::now().checked_add(self.time / SAMPLES);
            return false;
        }
        self.streak += 1;
        true
    }
}
