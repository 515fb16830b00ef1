//! Which PE runs on which host, and what it asks of the processors there.

#[cfg(test)]
mod tests;

use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Result;
use crate::hosts::Host;

/// The most PEs in a job.
pub const MAX_PES: u32 = 1 << 24;

/// The most PEs on one host.
pub const MAX_PES_PER_HOST: u32 = 1 << 16;

/// A way to divide a host's processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Level {
    Thread,
    Core,
    L3Cache,
    Numa,
    Socket,
    Host,
}

impl Level {
    pub const ALL: [Self; 6] =
        [Self::Thread, Self::Core, Self::L3Cache, Self::Numa, Self::Socket, Self::Host];

    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "hwthread" => Self::Thread,
            "core" => Self::Core,
            "l3cache" => Self::L3Cache,
            "numa" => Self::Numa,
            "socket" | "package" => Self::Socket,
            _ => return None,
        })
    }
}

/// The value of `--map-by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapBy {
    /// Deal PEs to the hosts in turn, rather than filling each host first.
    pub cyclic: bool,
    /// What the PEs of a host are spread over.
    pub level: Level,
    /// PEs for each `level`, from `ppr:N`.
    pub per_level: Option<u32>,
    /// Cores for each PE, from `PE=N`.
    pub width: u32,
    pub oversubscribe: bool,
}

impl Default for MapBy {
    fn default() -> Self {
        Self { cyclic: false, level: Level::Host, per_level: None, width: 1, oversubscribe: true }
    }
}

impl FromStr for MapBy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = |word: &str| {
            let count = word.parse().ok().filter(|count| (1..=MAX_PES_PER_HOST).contains(count));
            count.ok_or_else(|| format!("'{word}' is not a count from 1 to {MAX_PES_PER_HOST}"))
        };
        let text = text.to_ascii_lowercase();
        let mut words = text.split([':', ',']);
        let (mut map, mut object) = (Self::default(), words.next().unwrap_or_default());
        if object == "ppr" {
            map.per_level = Some(count(words.next().unwrap_or_default())?);
            object = words.next().unwrap_or("nothing");
        }
        match object {
            "node" => map.cyclic = map.per_level.is_none(),
            "slot" | "" if map.per_level.is_none() => {}
            _ => {
                let known =
                    "use slot, node, hwthread, core, l3cache, numa, socket, or ppr:N:node and the like";
                map.level = Level::parse(object).ok_or(known)?;
            }
        }
        for word in words {
            match (word, word.strip_prefix("pe=")) {
                (_, Some(width)) => map.width = count(width)?,
                ("oversubscribe", _) => map.oversubscribe = true,
                ("nooversubscribe", _) => map.oversubscribe = false,
                _ => return Err(format!("'{word}' is not one of PE=N, OVERSUBSCRIBE and NOOVERSUBSCRIBE")),
            }
        }
        Ok(map)
    }
}

/// Reads the value of `--bind-to`, where `none` is the whole host.
pub fn parse_bind_to(text: &str) -> Result<Level, &'static str> {
    let text = text.to_ascii_lowercase();
    let mut words = text.split([':', ',']);
    let object = words.next().unwrap_or_default();
    let level = if object == "none" { Some(Level::Host) } else { Level::parse(object) };
    let allowed = words.all(|word| matches!(word, "overload-allowed" | "overload" | "if-supported"));
    level.filter(|_| allowed).ok_or("use none, hwthread, core, l3cache, numa or socket")
}

/// How an agent shares its host's processors out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Binding {
    /// PEs are dealt to these in turn, `run` at a time.
    pub spread: Level,
    pub run: u32,
    /// Cores for each PE.
    pub width: u32,
    /// What each PE is bound to. By default that is its cores, if no other PE needs them.
    pub to: Option<Level>,
}

/// Every rank's host, in a form that grows only with the hosts.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct RankMap {
    /// The PEs of each host.
    pub counts: Vec<u32>,
    /// Whether ranks are dealt to the hosts in turn, rather than in blocks.
    pub cyclic: bool,
}

impl RankMap {
    /// The host of each rank.
    pub fn hosts(&self) -> Vec<u32> {
        let mut left: Vec<_> = (0..).zip(self.counts.iter().map(|&count| count as usize)).collect();
        let mut hosts = Vec::new();
        while !left.is_empty() {
            left.retain_mut(|(host, count)| {
                let dealt = if self.cyclic { 1.min(*count) } else { *count };
                hosts.extend(std::iter::repeat_n(*host, dealt));
                *count -= dealt;
                *count > 0
            });
        }
        hosts
    }
}

/// What the user asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub pes: Option<u32>,
    pub per_host: Option<u32>,
    pub map: MapBy,
}

impl Request {
    /// Whether the placement depends on what processors `host` has.
    pub fn needs_topology(&self, host: &Host) -> bool {
        self.per_host.is_none()
            && self.map.per_level.map_or(host.slots.is_none(), |_| self.map.level != Level::Host)
    }

    /// Places the PEs, given how many of a level the host with an index has.
    pub fn place(&self, hosts: &[Host], topology: impl Fn(usize, Level) -> u32) -> Result<RankMap> {
        let MapBy { cyclic, level, per_level, width, oversubscribe } = self.map;
        let is_exact = self.per_host.or(per_level).is_some();
        let may_crowd = oversubscribe && !is_exact;
        let most = |host: &Host| host.max_slots.unwrap_or(u32::MAX);
        let slots = hosts.iter().enumerate().map(|(index, host)| {
            let slots = match (self.per_host, per_level, host.slots, self.pes) {
                (Some(count), ..) => count,
                (_, Some(count), ..) if level == Level::Host => count,
                (_, Some(count), ..) => count.saturating_mul(topology(index, level)),
                (.., Some(slots), _) => slots,
                // Counting cores takes time, and here it would change nothing.
                (.., Some(pes)) if hosts.len() == 1 && may_crowd => pes,
                _ => {
                    (topology(index, if level == Level::Thread { level } else { Level::Core }) / width).max(1)
                }
            };
            slots.min(most(host))
        });
        let slots: Vec<u32> = slots.collect();
        let offered = slots.iter().map(|&slots| u64::from(slots)).sum();
        let pes = self.pes.map_or(offered, u64::from);
        if !(1..=MAX_PES.into()).contains(&pes) {
            return Err(format!("the hosts have {pes} slots, and a job has from 1 to {MAX_PES} PEs").into());
        }

        let mut counts = vec![0; hosts.len()];
        let mut left = deal(pes as u32, &mut counts, if cyclic { 1 } else { u32::MAX }, |host| slots[host]);
        if may_crowd {
            left = deal(left, &mut counts, 1, |host| most(&hosts[host]));
        }
        if left > 0 {
            let rule = match (may_crowd, self.per_host, per_level) {
                (true, ..) => "max_slots",
                (_, Some(_), _) => "--ppn",
                _ => "--map-by",
            };
            return Err(format!("{pes} PEs do not fit: {rule} leaves room for {}", pes as u32 - left).into());
        }
        match hosts.iter().zip(&counts).find(|(_, count)| **count > MAX_PES_PER_HOST) {
            Some((Host { name, .. }, count)) => {
                Err(format!("{count} PEs on {name} are over the limit of {MAX_PES_PER_HOST} a host").into())
            }
            None => Ok(RankMap { counts, cyclic }),
        }
    }
}

/// Deals `pes` to the hosts in turn, up to `step` at a time, until they run out or every host has reached its
/// limit. Returns how many are left over.
fn deal(mut pes: u32, counts: &mut [u32], step: u32, limit: impl Fn(usize) -> u32) -> u32 {
    let mut open: Vec<usize> = (0..counts.len()).collect();
    while pes > 0 && !open.is_empty() {
        open.retain(|&host| {
            let dealt = step.min(pes).min(limit(host) - counts[host]);
            counts[host] += dealt;
            pes -= dealt;
            counts[host] < limit(host)
        });
    }
    pes
}
