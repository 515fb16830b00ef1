//! The values of `--map-by`, `--rank-by` and `--bind-to`.

use std::path::PathBuf;
use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};

use super::MAX_PES_PER_HOST;
use crate::cores::CoreList;

const LEVELS: &str = "hwthread, core, l2cache, l3cache, numa or socket";

/// A way to divide a host's processors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Level {
    Thread,
    Core,
    L2Cache,
    L3Cache,
    Numa,
    Socket,
    #[default]
    Host,
}

impl Level {
    pub const ALL: [Self; 7] =
        [Self::Thread, Self::Core, Self::L2Cache, Self::L3Cache, Self::Numa, Self::Socket, Self::Host];

    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "hwthread" => Self::Thread,
            "core" | "l1cache" => Self::Core,
            "l2cache" => Self::L2Cache,
            "l3cache" => Self::L3Cache,
            "numa" => Self::Numa,
            "socket" | "package" => Self::Socket,
            "board" => Self::Host,
            _ => return None,
        })
    }
}

/// How many PEs a host takes before it is the next host's turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Turn {
    #[default]
    All,
    /// One for each that it has of a level.
    OneEach(Level),
}

/// The value of `--map-by`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapBy {
    pub turn: Turn,
    /// What the PEs of a host are spread over.
    pub level: Level,
    /// PEs for each `level`, from `ppr:N`.
    pub per_level: Option<u32>,
    /// Cores for each PE, from `PE=N`.
    pub width: Option<u32>,
    pub no_oversubscribe: bool,
    /// Whether hardware threads count as cores.
    pub threads: bool,
    /// Whether oshrun's own host is left out.
    pub no_local: bool,
    pub cores: Option<CoreList>,
    /// Whether PEs take those cores in the order of the list.
    pub is_ordered: bool,
    pub rankfile: Option<PathBuf>,
}

fn count(word: &str) -> Result<u32, String> {
    let count = word.parse().ok().filter(|count| (1..=MAX_PES_PER_HOST).contains(count));
    count.ok_or_else(|| format!("'{word}' is not a count from 1 to {MAX_PES_PER_HOST}"))
}

impl FromStr for MapBy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A comma also parts words, except in a list of cores and in a file's name.
        let has_commas =
            |word: &str| ["pe-list=", "file="].iter().any(|key| word.to_ascii_lowercase().starts_with(key));
        let mut words =
            text.split(':').flat_map(|word| word.splitn(if has_commas(word) { 1 } else { usize::MAX }, ','));
        let mut next = || words.next().unwrap_or("nothing").to_ascii_lowercase();
        let (mut map, mut object) = (Self::default(), next());
        if object == "ppr" {
            (map.per_level, object) = (Some(count(&next())?), next());
        }
        match (&*object, map.per_level) {
            ("node", None) => map.turn = Turn::OneEach(Level::Host),
            ("node", _) | ("slot" | "rankfile" | "", None) => {}
            ("seq" | "sequential", _) => return Err("give each PE's host with --rankfile".into()),
            (word, None) if word.starts_with("pe-list=") => map.modify(word)?,
            _ => {
                let known = || format!("use slot, node, {LEVELS}, or ppr:N:node and the like");
                map.level = Level::parse(&object).ok_or_else(known)?;
            }
        }
        words.try_for_each(|word| map.modify(word))?;
        if object == "rankfile" && map.rankfile.is_none() {
            return Err("name the file, as in rankfile:file=FILE".into());
        }
        Ok(map)
    }
}

impl MapBy {
    fn modify(&mut self, word: &str) -> Result<(), String> {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        match (&*key.to_ascii_lowercase(), value) {
            ("pe", _) => self.width = Some(count(value)?),
            ("pe-list", _) => self.cores = Some(value.parse()?),
            ("file", _) => self.rankfile = Some(value.into()),
            ("span", "") => self.turn = Turn::OneEach(self.level),
            ("oversubscribe", "") => self.no_oversubscribe = false,
            ("nooversubscribe", "") => self.no_oversubscribe = true,
            (word @ ("hwtcpus" | "corecpus"), "") => self.threads = word == "hwtcpus",
            ("nolocal", "") => self.no_local = true,
            ("ordered", "") => self.is_ordered = true,
            // These are about the jobs that a job starts, and it can start none.
            ("inherit" | "noinherit", "") => {}
            _ => {
                let known =
                    "PE=N, PE-LIST=CORES, ORDERED, SPAN, HWTCPUS, NOLOCAL, OVERSUBSCRIBE and NOOVERSUBSCRIBE";
                return Err(format!("'{word}' is not one of {known}"));
            }
        }
        Ok(())
    }

    /// What a slot is, and what `PE=N` and lists of cores count.
    pub fn unit(&self) -> Level {
        if self.threads || self.level == Level::Thread { Level::Thread } else { Level::Core }
    }
}

/// The value of `--rank-by`, which numbers the PEs once `--map-by` has placed them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankBy {
    /// Host by host, in the order of placing.
    Slot,
    /// One on each host in turn.
    Node,
    /// Host by host, and there one on each of a level in turn.
    Level(Level),
    /// One on each of a level in turn, through all hosts. With no level it is that of `--map-by`.
    Span(Option<Level>),
}

impl FromStr for RankBy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let (object, modifier) = text.split_once(':').unwrap_or((&text, ""));
        match (object, Level::parse(object), modifier) {
            ("slot", _, "") => Ok(Self::Slot),
            ("node", _, "" | "span") => Ok(Self::Node),
            ("fill", _, "") | (_, Some(_), "fill") => Ok(Self::Level(Level::Core)),
            ("span", _, "") => Ok(Self::Span(None)),
            (_, Some(level), "") => Ok(Self::Level(level)),
            (_, Some(level), "span") => Ok(Self::Span(Some(level))),
            _ => Err(format!("use slot, node, fill, span, {LEVELS}")),
        }
    }
}

/// The value of `--bind-to`, where `none` is the whole host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindTo {
    pub level: Level,
    /// As in [`MapBy`].
    pub is_ordered: bool,
}

impl FromStr for BindTo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let mut words = text.split([':', ',']);
        let level = match words.next().unwrap_or_default() {
            "none" => Some(Level::Host),
            "cpu-list" | "cpulist" => Some(Level::Core),
            object => Level::parse(object),
        };
        let is_ordered = words.clone().any(|word| word == "ordered");
        // PEs may always share processors, and binding is always supported.
        let allowed =
            words.all(|word| matches!(word, "overload-allowed" | "overload" | "if-supported" | "ordered"));
        Ok(Self {
            level: level.filter(|_| allowed).ok_or_else(|| format!("use none, {LEVELS}"))?,
            is_ordered,
        })
    }
}
