//! A histogram whose bins are spread over the PEs. Each sample is one remote atomic increment, and the PE that
//! owns the bin takes no part in it.
//!
//!     cargo xtask run -np 4 examples/histogram.rs [SAMPLES_PER_PE]

use std::time::Instant;

use shmem::Atomic;
use shmem::op::Sum;

const BINS_PER_PE: usize = 4096;

/// Steps a linear congruential generator, and scales its high bits to `0..limit`.
fn next_sample(state: &mut u64, limit: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    ((*state >> 32) as usize * limit) >> 32
}

fn main() -> shmem::Result<()> {
    let samples: usize =
        std::env::args().nth(1).map_or(1_000_000, |text| text.parse().expect("a number of samples"));

    shmem::run(|world| {
        let (me, npes) = (world.my_pe(), world.n_pes());
        let mut bins = world.array::<Atomic<usize>>(BINS_PER_PE, 0)?;

        let start = Instant::now();
        let (mut state, mut drawn) = (me as u64, 0);
        for _ in 0..samples {
            let sample = next_sample(&mut state, BINS_PER_PE * npes);
            bins.at(sample % BINS_PER_PE).on(sample / BINS_PER_PE).add(1);
            drawn += sample;
        }
        world.barrier();
        let rate = (samples * npes) as f64 / start.elapsed().as_secs_f64();

        // The sum of the samples, by those who drew them and by those who counted them.
        let counted: usize =
            bins.with_local(world, |mine| (me * BINS_PER_PE..).zip(mine).map(|(bin, n)| bin * *n).sum());
        assert_eq!(world.team().reduce_value(drawn, Sum), world.team().reduce_value(counted, Sum));
        if me == 0 {
            println!("histogram: {} samples, {:.1} million a second: correct", samples * npes, rate / 1e6);
        }
        bins.free(world);
        Ok(())
    })?
}
