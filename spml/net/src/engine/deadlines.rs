//! Giving up on a peer that owes an answer and stays silent.
//!
//! Operations do nothing for this. Now and then the engine goes through its peers, and counts for how long each that owes
//! something has made no progress.

use std::collections::BTreeMap;
use std::mem;
use std::time::{Duration, Instant};

use super::Engine;
use crate::types::{Config, Error};

/// What a peer owes. Each has its own count of silence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Debt {
    /// The acknowledgement of a message, on the connection of this number.
    Acknowledgement(usize),
    /// A message that later ones have overtaken.
    Message(usize),
    /// The completion of native operations.
    Completion,
    /// That the library accepts anything for it.
    Acceptance,
}

/// A debt that is open now.
struct Claim {
    pe: u32,
    debt: Debt,
    /// A number that changes when the peer pays some of it.
    progress: u64,
    is_first_contact: bool,
}

pub struct Deadlines {
    /// For each debt that was open at the last check, its progress, and for how long that has stood still.
    silences: BTreeMap<(u32, Debt), (u64, Duration)>,
    checked: Instant,
    interval: Duration,
}

impl Deadlines {
    pub fn new(now: Instant, config: &Config) -> Deadlines {
        let shortest = config.connect_timeout.unwrap_or(Duration::MAX).min(config.link_timeout);
        Deadlines {
            silences: BTreeMap::new(),
            checked: now,
            interval: (shortest / 8).min(Duration::from_secs(1)),
        }
    }
}

impl Engine {
    /// Fails if a peer has been silent for too long. It must be called several times a second, and may be more often.
    pub fn check_deadlines(&mut self, now: Instant) {
        let (link_timeout, connect_timeout) = (self.env.config.link_timeout, self.env.config.connect_timeout);
        let interval = self.deadlines.interval;
        if now - self.deadlines.checked < interval || self.is_closing || self.check().is_err() {
            return;
        }
        // A longer gap means that this PE was stopped, which does not count against its peers.
        let elapsed = (now - mem::replace(&mut self.deadlines.checked, now)).min(2 * interval);
        let before = mem::take(&mut self.deadlines.silences);
        let mut longest: Option<(f64, _, _, _)> = None;
        for claim in self.claims() {
            let unchanged = before.get(&(claim.pe, claim.debt)).filter(|before| before.0 == claim.progress);
            let silence = unchanged.map_or(Duration::ZERO, |before| before.1 + elapsed);
            self.deadlines.silences.insert((claim.pe, claim.debt), (claim.progress, silence));
            let (timeout, setting) = match connect_timeout.filter(|_| claim.is_first_contact) {
                Some(timeout) => (timeout, "SHMEM_CONNECT_TIMEOUT"),
                None => (link_timeout, "SHMEM_LINK_TIMEOUT"),
            };
            // Most messages ask for no acknowledgement, and asking only now costs a busy job nothing.
            if let (Debt::Acknowledgement(id), true) = (claim.debt, silence > timeout / 4) {
                self.request_ack(id);
            }
            let overdue = silence.div_duration_f64(timeout);
            if longest.as_ref().is_none_or(|&(most, ..)| overdue > most) {
                longest = Some((overdue, claim, timeout, setting));
            }
        }
        // The launcher is asked well before the deadline, since a PE that has just been continued has not answered either.
        let Some((overdue @ 0.5.., claim, timeout, setting)) = longest else { return };
        // Where the launcher cannot tell, a peer that has answered before may be in a debugger, and is waited for.
        let may_be_stopped = !claim.is_first_contact && !matches!(claim.debt, Debt::Message(_));
        match self.env.job.is_stopped(claim.pe) {
            // Others are likely to have been stopped with it, and only one is asked about at a time.
            Some(true) => self.deadlines.silences.clear(),
            None if may_be_stopped => self.deadlines.silences.retain(|&(pe, _), _| pe != claim.pe),
            _ if overdue < 1.0 => {}
            _ => {
                let why = Error(format!("no answer in {} s ({setting})", timeout.as_secs_f32()));
                self.fail(self.unreachable(claim.pe, why), Duration::ZERO);
            }
        }
    }

    fn claims(&mut self) -> Vec<Claim> {
        let mut claims = Vec::new();
        let mut claim = |pe, debt, progress, is_first_contact| {
            claims.push(Claim { pe, debt, progress, is_first_contact });
        };
        for (id, connection) in self.connections.iter().enumerate() {
            let (pe, applied) = (connection.peer.pe, connection.applied);
            if !connection.early.is_empty() {
                claim(pe, Debt::Message(id), applied, false);
            } else if connection.acknowledged < connection.last_with_records {
                claim(pe, Debt::Acknowledgement(id), applied, applied == 0);
            }
        }
        for pe in 0..self.peers.len() as u32 {
            if let Some((progress, is_first)) = self.awaited_operations(pe) {
                claim(pe, Debt::Completion, progress, is_first);
            }
        }
        let refusing = self.worker.as_mut().and_then(|worker| worker.take_refusing());
        if let Some(pe) = refusing.and_then(|handle| self.pe_of(handle)) {
            claim(pe, Debt::Acceptance, 0, true);
        }
        claims
    }
}
