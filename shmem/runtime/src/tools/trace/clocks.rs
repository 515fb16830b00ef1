//! Telling how the PEs' clocks differ.
//!
//! No PE leaves a barrier before all have entered it. So each barrier bounds the difference between any two clocks, to
//! within its own length, and it takes no traffic between the two. Barriers at init and at finalize also give the drift.

use serde::{Deserialize, Serialize};

use crate::base::{Call, clock};
use crate::state::Runtime;

/// This host's clock, in nanoseconds.
pub fn now() -> u64 {
    clock(libc::CLOCK_MONOTONIC).as_nanos() as u64
}

/// When one PE entered each of some barriers in a row, and left the last.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Barriers([u64; 17]);

impl Barriers {
    /// A collective of all PEs.
    pub fn pass(runtime: &Runtime, call: Call) -> Self {
        Self(std::array::from_fn(|_| {
            runtime.world.sync(runtime, call, scoll::Kind::Sync);
            now()
        }))
    }

    /// The least and the most by which this clock can be ahead of the `reference`.
    fn lead_over(self, reference: Self) -> (i64, i64) {
        let pairs = self.0.array_windows().zip(reference.0.array_windows());
        let bounds = pairs.map(|(&[entered, left], &[they_entered, they_left])| {
            (entered.wrapping_sub(they_left) as i64, left.wrapping_sub(they_entered) as i64)
        });
        bounds.fold((i64::MIN, i64::MAX), |(least, most), (low, high)| (least.max(low), most.min(high)))
    }
}

/// How to turn one PE's times into those since PE 0's init.
#[derive(Clone, Copy)]
pub struct Alignment {
    /// By how much its clock was ahead at init and at finalize.
    pub leads: [i64; 2],
    /// By how much those may be wrong.
    pub error: u64,
    times: [u64; 2],
    zero: u64,
}

impl Alignment {
    /// From a PE's `barriers` and those of PE 0. If the `leads` of another PE on its host fit, they share a clock.
    pub fn new(barriers: [Barriers; 2], reference: [Barriers; 2], leads: Option<[i64; 2]>) -> Self {
        let bounds = [0, 1].map(|i| barriers[i].lead_over(reference[i]));
        let fits = |leads: &[i64; 2]| {
            leads.iter().zip(bounds).all(|(lead, (least, most))| (least..=most).contains(lead))
        };
        let shared = leads.filter(fits);
        let errors = bounds.map(|(least, most)| least.abs_diff(most) / 2);
        Self {
            leads: shared.unwrap_or(bounds.map(|(least, most)| least.midpoint(most))),
            error: if shared.is_some() { 0 } else { errors[0].max(errors[1]) },
            times: barriers.map(|barriers| barriers.0[0]),
            zero: reference[0].0[0],
        }
    }

    pub fn apply(&self, time: u64) -> u64 {
        let part = time.saturating_sub(self.times[0]) as f64 / (self.times[1] - self.times[0]).max(1) as f64;
        let lead = self.leads[0] + (part * (self.leads[1] - self.leads[0]) as f64) as i64;
        time.saturating_add_signed(-lead).saturating_sub(self.zero)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_that_is_ahead_and_fast_is_set_right() {
        let barriers = |clock: fn(u64) -> u64, lag: u64| {
            [1_000_000, 1_001_000_000]
                .map(|start| Barriers(std::array::from_fn(|i| clock(start + 1000 * i as u64 + lag))))
        };
        let theirs = |time| 7_000_000_000_000 + time + time / 10_000;
        let alignment = Alignment::new(barriers(theirs, 300), barriers(|time| time, 0), Some([0, 0]));
        assert!((900..1100).contains(&alignment.error));
        assert!(alignment.apply(theirs(501_000_000)).abs_diff(500_000_000) <= alignment.error);
    }
}
