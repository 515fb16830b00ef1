//! A thread's clock, the numbers of its origins, and what it has found.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::order::Missing;
use crate::clock::{Clock, Stamp};
use crate::detector::Detector;
use crate::origin::{Kind, Origin, Role};
use crate::shadow::{Cell, Location};

/// What a thread has come upon.
#[derive(Debug)]
pub enum Finding {
    /// A race between two origins that it has not told of before.
    Race(Race),
    /// The detector has run out of something, which this names. Nothing more that it says can be trusted.
    Exhausted(&'static str),
}

/// Two accesses that conflict, and that nothing orders.
#[derive(Debug)]
pub struct Race {
    /// The two, in the order in which they happened to be made.
    pub parties: [Party; 2],
    /// A byte that both touch.
    pub location: Location,
    /// What would have ordered them.
    pub missing: Missing,
}

/// One of the accesses in a race.
#[derive(Debug)]
pub struct Party {
    /// The PE that made it.
    pub pe: u32,
    /// Which of that PE's threads did, counting from 0, if it has several.
    pub thread: Option<usize>,
    /// The part that it played.
    pub role: Role,
    /// What [`Thread::access`] was told of its place in the program.
    pub label: String,
}

/// The accesses of one kind from one place in the program, as one thread knows them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub(super) number: u32,
    pub(super) origin: Origin,
}

const REPEATS: usize = 8192;

type Key = ([usize; 2], Kind);

/// The detector's side of one thread. Threads that cannot be told apart may take turns with one.
pub struct Thread {
    pub(super) detector: Arc<Detector>,
    pub(super) state: State,
}

/// A thread apart from its detector, so that it can change while the tables are borrowed.
pub(super) struct State {
    pub now: Stamp,
    /// What it knows of the other threads. Its own entry is its epoch.
    pub clock: Clock,
    /// By thread and context, an epoch up to which it has found the operations to be quieted.
    pub quieted: Vec<u64>,
    pub findings: Vec<Finding>,
    /// The pairs of origins that it has told of.
    pub told: HashSet<(u32, u32)>,
    /// Which cell of a full shadow is next to go.
    pub turn: usize,
    accesses: HashMap<Key, Access>,
    recent: Box<[(Key, Access); 2048]>,
    /// The address, length and direction of recent loads and stores, each with its epoch.
    repeats: Box<[(usize, u64); REPEATS]>,
}

impl Thread {
    /// A new thread, which comes after nothing; unless the job has had [`MOST_THREADS`](crate::MOST_THREADS).
    pub fn new(detector: Arc<Detector>) -> Option<Self> {
        let mut state = State {
            now: Stamp { thread: detector.add_thread()?, epoch: 0 },
            clock: Clock::default(),
            quieted: Vec::new(),
            findings: Vec::new(),
            told: HashSet::new(),
            turn: 0,
            accesses: HashMap::new(),
            repeats: vec![(0, 0); REPEATS].try_into().ok()?,
            recent: vec![Default::default(); 2048].try_into().ok()?,
        };
        state.tick();
        detector.tables().histories[usize::from(state.now.thread)].publish(state.now.epoch, &state.clock);
        Some(Self { detector, state })
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// The accesses of this `kind` from a `site` in the program, which is not all zeros. The first time, `label` is asked
    /// what a report needs to know of the site.
    #[inline(always)]
    pub fn access(&mut self, site: [usize; 2], kind: Kind, label: impl FnOnce() -> String) -> Access {
        let digest =
            (site[0] ^ (bytemuck::cast::<_, u32>(kind) as usize) << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let index = digest >> 53;
        if self.state.recent[index].0 != (site, kind) {
            self.state.recent[index] = ((site, kind), self.look_up((site, kind), label));
        }
        self.state.recent[index].1
    }

    #[cold]
    fn look_up(&mut self, key: Key, label: impl FnOnce() -> String) -> Access {
        let Self { detector, state } = self;
        *state.accesses.entry(key).or_insert_with(|| {
            let origin = Origin { kind: key.1, thread: state.now.thread, pe: detector.pe as u16 };
            let number = detector.add_origin(origin, &label());
            state
                .findings
                .extend(number.is_none().then_some(Finding::Exhausted("room for places in the program")));
            Access { number: number.unwrap_or(0), origin }
        })
    }

    /// Whether the thread has just made the same load or store, at an `address` of its process, and in this epoch. That
    /// one then stands for both.
    #[inline(always)]
    pub fn is_repeat(&mut self, address: usize, len: usize, writes: bool) -> bool {
        let entry = (address ^ (len << 1 | usize::from(writes)) << 52, self.state.now.epoch);
        // The higher bits keep arrays that are a power of two apart from always colliding.
        let index =
            ((address >> (len | 8).trailing_zeros()) + (address >> 16) * 37 + usize::from(writes) * 61)
                % REPEATS;
        len <= 16 && std::mem::replace(&mut self.state.repeats[index], entry) == entry
    }

    /// Whether it has found anything since it was last asked.
    #[inline(always)]
    pub fn has_findings(&self) -> bool {
        !self.state.findings.is_empty()
    }

    /// What it has found since it was last asked.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        std::mem::take(&mut self.state.findings)
    }
}

impl State {
    /// Begins a new epoch.
    #[inline]
    pub fn tick(&mut self) {
        self.now.epoch += 1;
        if self.now.epoch == Cell::EPOCHS {
            self.findings.push(Finding::Exhausted("numbers for one thread's calls"));
        }
        self.clock.include(self.now);
    }
}
