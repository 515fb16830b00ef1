//! Which PE runs on which host, and what it asks of the processors there. `policy` has the words for asking.

mod policy;
#[cfg(test)]
mod tests;

use borsh::{BorshDeserialize, BorshSerialize};

use self::policy::Turn;
pub use self::policy::{BindTo, Level, MapBy, RankBy};
use crate::Mistake;
use crate::hosts::Host;

/// The most PEs in a job.
pub const MAX_PES: u32 = 1 << 24;

/// The most PEs on one host.
pub const MAX_PES_PER_HOST: u32 = 1 << 16;

/// How an agent shares its host's processors out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Binding {
    /// PEs are dealt to these in turn, `run` at a time.
    pub spread: Level,
    pub run: u32,
    /// Each PE gets `width` of `unit`, or by default an equal share of them.
    pub unit: Level,
    pub width: Option<u32>,
    /// Whether the units are taken in the order of the job's list of cores.
    pub is_ordered: bool,
    /// What each PE is bound to. By default that is its units, if no other PE needs them.
    pub to: Option<Level>,
    /// What the PEs are then numbered by, one on each in turn.
    pub order: Option<Level>,
}

/// Some of a section's PEs, on one host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Share {
    pub host: u32,
    pub count: u32,
    /// How many ranks it takes at each of its turns.
    pub step: u32,
}

/// The host of each of a section's ranks, in a form that grows only with the hosts: the shares take turns.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct RankMap(pub Vec<Share>);

impl RankMap {
    /// The map that gives exactly these hosts.
    pub fn of(hosts: &[u32]) -> Self {
        let share = |run: &[u32]| Share { host: run[0], count: run.len() as u32, step: u32::MAX };
        Self(hosts.chunk_by(PartialEq::eq).map(share).collect())
    }

    pub fn pes(&self) -> u32 {
        self.0.iter().map(|share| share.count).sum()
    }

    pub fn hosts(&self) -> Vec<u32> {
        let (mut left, mut hosts) = (self.0.clone(), Vec::new());
        while !left.is_empty() {
            left.retain_mut(|share| {
                let dealt = share.step.min(share.count);
                hosts.extend(std::iter::repeat_n(share.host, dealt as usize));
                share.count -= dealt;
                share.count > 0
            });
        }
        hosts
    }
}

/// What the user asked for, for all sections of the job.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub per_host: Option<u32>,
    pub map: MapBy,
    pub rank_by: Option<RankBy>,
    pub bind_to: Option<Level>,
}

impl Request {
    pub fn binding(&self) -> Binding {
        let unit = if self.bind_to == Some(Level::Thread) { Level::Thread } else { self.map.unit() };
        let order = match self.rank_by {
            Some(RankBy::Level(level)) => Some(level),
            Some(RankBy::Span(level)) => level.or(Some(self.map.level)),
            _ => None,
        };
        let is_ordered = self.map.is_ordered && self.map.cores.is_some();
        let takes_one =
            is_ordered || self.bind_to.is_some() || matches!(self.map.level, Level::Thread | Level::Core);
        let (run, width) = (self.map.per_level.unwrap_or(1), self.map.width.or(takes_one.then_some(1)));
        let to = self.bind_to.or(is_ordered.then_some(unit));
        Binding { spread: self.map.level, run, unit, width, is_ordered, to, order }
    }

    /// The turns in which hosts take ranks.
    fn numbering(&self) -> Turn {
        match self.rank_by {
            None => self.map.turn,
            Some(RankBy::Slot | RankBy::Level(_)) => Turn::All,
            Some(RankBy::Node) => Turn::OneEach(Level::Host),
            Some(RankBy::Span(level)) => Turn::OneEach(level.unwrap_or(self.map.level)),
        }
    }

    /// Whether the placement depends on what processors `host` has.
    pub fn needs_topology(&self, host: &Host) -> bool {
        let spans = |turn| !matches!(turn, Turn::All | Turn::OneEach(Level::Host));
        let counts = self.map.per_level.map_or(host.slots.is_none(), |_| self.map.level != Level::Host);
        (self.per_host.is_none() && counts) || spans(self.map.turn) || spans(self.numbering())
    }

    /// Places one section on `hosts`, each with its index. `placed` counts the PEs that each host has so far, and
    /// `topology` says how many of a level it has.
    pub fn place(
        &self,
        pes: Option<u32>,
        hosts: &[(u32, Host)],
        placed: &mut [u32],
        topology: impl Fn(u32, Level) -> u32,
    ) -> Result<RankMap, Mistake> {
        let MapBy { turn, level, per_level, width, no_oversubscribe, .. } = self.map;
        let may_crowd = !no_oversubscribe && self.per_host.or(per_level).is_none();
        let count = |host, level| if level == Level::Host { 1 } else { topology(host, level) };
        let step = |host, turn| if let Turn::OneEach(level) = turn { count(host, level) } else { u32::MAX };
        let mut hosts: Vec<_> = hosts.iter().collect();
        if turn != Turn::All {
            // The turns go on where the last section left off.
            hosts.sort_by_key(|(index, _)| placed[*index as usize]);
        }
        let rooms = hosts.iter().map(|&&(index, ref host)| {
            let slots = match (self.per_host, per_level, host.slots, pes) {
                (Some(slots), ..) => slots,
                (_, Some(each), ..) => each.saturating_mul(count(index, level)),
                (.., Some(slots), _) => slots,
                // Counting cores takes time, and here it would change nothing.
                _ if hosts.len() == 1 && may_crowd && pes.is_some() => u32::MAX,
                _ => (count(index, self.map.unit()) / width.unwrap_or(1)).max(1),
            };
            // A section with no number of PEs has one for each of its slots, whoever else is there.
            let taken = pes.map_or(0, |_| placed[index as usize]);
            let most = host.max_slots.unwrap_or(u32::MAX);
            (slots.min(most).saturating_sub(taken), most.saturating_sub(taken))
        });
        let (free, most): (Vec<u32>, Vec<u32>) = rooms.unzip();
        let pes = pes.map_or(free.iter().map(|&slots| u64::from(slots)).sum(), u64::from);
        if !(1..=MAX_PES.into()).contains(&pes) {
            return Err(Mistake(format!(
                "the hosts have {pes} slots, and a job has from 1 to {MAX_PES} PEs"
            )));
        }

        let mut counts = vec![0; hosts.len()];
        let steps: Vec<u32> = hosts.iter().map(|(index, _)| step(*index, turn)).collect();
        let mut left = deal(pes as u32, &mut counts, |host| steps[host], &free);
        if may_crowd {
            left = deal(left, &mut counts, |_| 1, &most);
        }
        if left > 0 {
            let rule = match (may_crowd, self.per_host) {
                (true, _) => "max_slots",
                (_, Some(_)) => "--ppn",
                _ => "--map-by",
            };
            return Err(Mistake(format!(
                "{pes} PEs do not fit: {rule} leaves room for {}",
                pes as u32 - left
            )));
        }
        let shares = hosts.iter().zip(counts).filter(|&(_, count)| count > 0).map(|(&&(host, _), count)| {
            placed[host as usize] = placed[host as usize].saturating_add(count);
            Share { host, count, step: step(host, self.numbering()) }
        });
        Ok(RankMap(shares.collect()))
    }
}

/// Deals `pes` to the hosts in turn, up to `step` at a time, until they run out or every host has reached its
/// limit. Returns how many are left over.
fn deal(mut pes: u32, counts: &mut [u32], step: impl Fn(usize) -> u32, limits: &[u32]) -> u32 {
    let mut open: Vec<usize> = (0..counts.len()).collect();
    while pes > 0 && !open.is_empty() {
        open.retain(|&host| {
            let dealt = step(host).min(pes).min(limits[host] - counts[host]);
            counts[host] += dealt;
            pes -= dealt;
            counts[host] < limits[host]
        });
    }
    pes
}
