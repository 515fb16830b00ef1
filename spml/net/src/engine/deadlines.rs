//! Giving up on a peer that never answers, refuses all traffic, or whose connection has broken.

use std::mem;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Engine;
use crate::types::Error;

/// How long a broken connection goes unreported. It nearly always means that the peer has ended, and then
/// the launcher is about to end this PE too and has the better explanation.
const GRACE: Duration = Duration::from_secs(2);

/// A gap this long between checks means that this PE was stopped, and that time does not count against a peer.
const SUSPENSION: Duration = Duration::from_secs(5);

/// The clock is read once in so many polls. The progress thread polls twenty times a second at least.
const CLOCK_INTERVAL: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Awaited {
    /// The peer's first answer.
    Answer,
    /// That the library accepts anything for the peer.
    Acceptance,
}

pub struct Deadlines {
    timeout: Duration,
    /// Since when each thing has been awaited.
    watches: FxHashMap<(u32, Awaited), Instant>,
    /// A broken connection, and when it was noticed.
    broken: Option<(Error, Instant)>,
    /// When they were last checked, and when this PE or an awaited one was last found to have been stopped.
    checked: Instant,
    restarted: Instant,
    polls: u32,
    cancelled: bool,
}

impl Deadlines {
    pub fn new(timeout: Duration) -> Deadlines {
        let now = Instant::now();
        Deadlines {
            timeout,
            watches: FxHashMap::default(),
            broken: None,
            checked: now,
            restarted: now,
            polls: 0,
            cancelled: false,
        }
    }

    pub fn watch(&mut self, pe: u32, awaited: Awaited) {
        self.watches.entry((pe, awaited)).or_insert_with(Instant::now);
    }

    #[inline]
    pub fn met(&mut self, pe: u32, awaited: Awaited) {
        if !self.watches.is_empty() {
            self.watches.remove(&(pe, awaited));
        }
    }

    pub fn report_later(&mut self, why: Error) {
        self.broken.get_or_insert((why, Instant::now()));
    }

    pub fn cancel(&mut self) {
        self.cancelled = true;
    }

    #[inline]
    pub fn are_due(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        self.polls.is_multiple_of(CLOCK_INTERVAL)
            && !self.cancelled
            && self.checked.elapsed() > self.timeout.min(GRACE) / 4
    }
}

impl Engine {
    #[cold]
    pub(super) fn check_deadlines(&mut self) {
        let refusing =
            self.worker.as_mut().and_then(|worker| worker.take_refusing()).and_then(|peer| self.pe_of(peer));
        self.deadlines.watches.retain(|&(pe, awaited), _| awaited == Awaited::Answer || Some(pe) == refusing);
        refusing.inspect(|&pe| self.deadlines.watch(pe, Awaited::Acceptance));
        // On the native route, an answer is the end of the first epoch.
        let silent: Vec<_> = self.deadlines.watches.keys().map(|&(pe, _)| pe).collect();
        silent.into_iter().for_each(|pe| _ = self.complete_epoch(pe, 1));

        let (deadlines, now) = (&mut self.deadlines, Instant::now());
        if now - mem::replace(&mut deadlines.checked, now) > SUSPENSION {
            deadlines.restarted = now;
        }
        let oldest = deadlines.watches.iter().min_by_key(|&(_, since)| since);
        let silence = oldest.map(|(&(pe, _), &since)| (pe, now - since.max(deadlines.restarted)));
        // Asked well before the deadline, since a PE that has just been continued has not answered either.
        if silence.is_some_and(|(pe, silence)| silence > deadlines.timeout / 4 && self.env.job.is_stopped(pe))
        {
            deadlines.restarted = Instant::now();
            return;
        }
        let late = silence.filter(|&(_, silence)| silence > deadlines.timeout);
        match (deadlines.broken.clone(), late) {
            (Some((why, since)), _) if late.is_some() || since.elapsed() > GRACE => self.fail(why),
            (_, Some((pe, _))) => {
                let setting = if self.env.config.connect_timeout.is_some() { "CONNECT" } else { "LINK" };
                let why =
                    format!("no answer in {} s (SHMEM_{setting}_TIMEOUT)", deadlines.timeout.as_secs_f32());
                self.fail(self.unreachable(pe, Error(why)));
            }
            _ => {}
        }
    }
}
