//! What one thread counts.

use std::collections::HashMap;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use spml::Completion;

use crate::base::Call;
use crate::base::call_site::CallSites;
use crate::state::{Action, Transfer};

/// The traffic matrix has at most this many rows and columns. Beyond that, consecutive PEs share one.
const MOST_CELLS: u32 = 1024;

/// Message sizes are counted by power of two.
pub const SIZE_CLASSES: usize = 48;

/// Up to this many bytes, the time of a get is mostly the network's latency.
const SMALL: usize = 4096;

pub fn pes_per_cell(n_pes: u32) -> u32 {
    n_pes.div_ceil(MOST_CELLS)
}

pub fn cells(n_pes: u32) -> usize {
    n_pes.div_ceil(pes_per_cell(n_pes)) as usize
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counters {
    pub calls: u64,
    pub bytes: u64,
    pub waiting_ns: u64,
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.bytes += other.bytes;
        self.waiting_ns += other.waiting_ns;
    }
}

/// A call that waits for another PE's answer about a little data.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RoundTrip {
    Get,
    Atomic,
    /// A quiet with only one or two operations to complete.
    Quiet,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct RoundTrips {
    pub kind: Option<RoundTrip>,
    pub count: u64,
    /// From the start of each to the end of its wait. On a software transport, much of that is not waiting.
    pub ns: u64,
}

/// The calls of one routine that return to one address.
pub struct Site {
    pub call: Call,
    pub address: usize,
    pub counters: Counters,
    pub round_trips: RoundTrips,
}

impl Site {
    #[inline(always)]
    fn count(&mut self, len: usize) {
        self.counters.calls += 1;
        self.counters.bytes = self.counters.bytes.wrapping_add(len as u64);
    }

    #[inline(always)]
    fn count_round_trip(&mut self, kind: RoundTrip) {
        (self.round_trips.kind, self.round_trips.count) = (Some(kind), self.round_trips.count + 1);
    }
}

pub struct Tally {
    pub sites: Vec<Site>,
    /// The PE's row of the traffic matrix.
    pub traffic: Vec<u64>,
    pub sizes: [u64; SIZE_CLASSES],
    pe: u32,
    pes_per_cell: u32,
    finder: CallSites,
    indices: HashMap<(Call, usize), u32>,
    /// By the low bits of an address, the index of the site that was last there.
    recent: [u32; 1024],
    /// The bytes and the number of the operations on other PEs that a quiet would have to wait for.
    pending: (usize, usize),
    has_network: bool,
    /// When the round trip of the current call began, in a job with a network.
    set_out: Option<Instant>,
}

impl Tally {
    pub fn new(pe: u32, n_pes: u32, has_network: bool) -> Self {
        Self {
            sites: Vec::new(),
            traffic: vec![0; cells(n_pes)],
            sizes: [0; _],
            pe,
            pes_per_cell: pes_per_cell(n_pes),
            finder: CallSites::default(),
            indices: HashMap::new(),
            recent: [0; _],
            pending: (0, 0),
            has_network,
            set_out: None,
        }
    }

    #[inline(always)]
    fn site(&mut self, call: Call) -> &mut Site {
        let index = self.index(call);
        &mut self.sites[index]
    }

    #[inline(always)]
    fn index(&mut self, call: Call) -> usize {
        self.set_out = None;
        let address = self.finder.find(call);
        let (recent, is_it) = (address % self.recent.len(), |site: &Site| {
            site.address == address && site.call.0.as_ptr() == call.0.as_ptr()
        });
        if !self.sites.get(self.recent[recent] as usize).is_some_and(is_it) {
            self.recent[recent] = self.look_up(call, address);
        }
        self.recent[recent] as usize
    }

    #[cold]
    fn look_up(&mut self, call: Call, address: usize) -> u32 {
        *self.indices.entry((call, address)).or_insert_with(|| {
            self.sites.push(Site {
                call,
                address,
                counters: Counters::default(),
                round_trips: RoundTrips::default(),
            });
            self.sites.len() as u32 - 1
        })
    }

    pub fn call(&mut self, call: Call, len: usize) {
        self.site(call).count(len);
    }

    pub fn collective(&mut self, call: Call, len: usize) {
        self.call(call, len);
        self.pending = (0, 0);
    }

    #[inline(always)]
    pub fn transfer(&mut self, call: Call, transfer: &Transfer) {
        let (site, mut len) = (self.index(call), transfer.bytes());
        if len == 0 && matches!(transfer.action, Action::PutSignal(_)) {
            len = size_of::<u64>();
        }
        self.sites[site].count(len);
        self.count_traffic(transfer.pe, len);
        let kind = match (transfer.action, transfer.completion) {
            _ if transfer.pe == self.pe => return,
            (Action::Get, Completion::Blocking) => RoundTrip::Get,
            (Action::Atomic(_), Completion::Blocking) => RoundTrip::Atomic,
            _ => return self.pending = (self.pending.0.wrapping_add(len), self.pending.1 + 1),
        };
        if len <= SMALL {
            self.sites[site].count_round_trip(kind);
            if self.has_network {
                self.set_out = Some(Instant::now());
            }
        }
    }

    pub fn mail(&mut self, call: Call, pe: u32, len: usize) {
        self.call(call, len);
        self.count_traffic(pe, len);
    }

    #[inline(always)]
    fn count_traffic(&mut self, pe: u32, len: usize) {
        let cell = if self.pes_per_cell == 1 { pe } else { pe / self.pes_per_cell } as usize;
        self.traffic[cell] = self.traffic[cell].wrapping_add(len as u64);
        let class = usize::BITS - len.saturating_sub(1).leading_zeros();
        self.sizes[(class as usize).min(SIZE_CLASSES - 1)] += 1;
    }

    pub fn quiet(&mut self, call: Call) {
        if let (..=SMALL, 1..=2) = std::mem::take(&mut self.pending) {
            self.site(call).count_round_trip(RoundTrip::Quiet);
            self.set_out = self.has_network.then(Instant::now);
        }
    }

    pub fn poll(&mut self, call: Call, time: Duration) {
        self.site(call).counters.waiting_ns += time.as_nanos() as u64;
    }

    pub fn wait(&mut self, call: Call, time: Duration) {
        let trip = self.set_out.map_or(Duration::ZERO, |began| began.elapsed());
        let site = self.site(call);
        site.counters.waiting_ns += time.as_nanos() as u64;
        site.round_trips.ns += trip.as_nanos() as u64;
    }
}
