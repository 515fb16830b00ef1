//! What seeded tests share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use fastrand::Rng;

use super::Faults;

/// Runs `test` with the first `count` seeds, or with as many as `SEEDS` says, or with the one that `SEED` names.
pub fn for_each_seed(count: u64, test: impl Fn(u64)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    for seed in number("SEED").map_or(0..number("SEEDS").unwrap_or(count), |seed| seed..seed + 1) {
        assert!(
            catch_unwind(AssertUnwindSafe(|| test(seed))).is_ok(),
            "replay this failure with SEED={seed}"
        );
    }
}

impl Faults {
    /// Some of those that a job must ride out, each either slight or severe.
    pub fn random(random: &mut Rng, strangers: bool) -> Faults {
        let mut micros = |choices: [u64; 3]| Duration::from_micros(choices[random.usize(..3)]);
        Faults {
            delay: micros([0, 5, 300]),
            refusal: micros([0, 20, 1000]),
            stall: micros([0, 100, 30_000]),
            late_store: micros([0, 10, 2000]),
            strangers,
            failure: None,
        }
    }
}
