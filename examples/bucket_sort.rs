//! Sorts keys across the PEs. Each PE owns a range of values; the others reserve room in its bucket with a
//! fetch-and-add, put their keys there, and leave it to sort them.
//!
//!     cargo xtask run -np 4 examples/bucket_sort.rs [KEYS_PER_PE]

use shmem::Atomic;
use shmem::op::{Max, Sum};

fn main() -> shmem::Result<()> {
    let count: usize =
        std::env::args().nth(1).map_or(100_000, |text| text.parse().expect("a number of keys"));

    shmem::run(|world| {
        let (me, npes, all) = (world.my_pe(), world.n_pes(), world.team());
        let owner = |key: u32| (key as usize * npes) >> 32;
        let sum = |keys: &[u32]| keys.iter().copied().map(u64::from).sum::<u64>();

        let mut state = me as u64;
        let mut random_key = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 32) as u32
        };
        let mut keys: Vec<u32> = (0..count).map(|_| random_key()).collect();

        // Once sorted, the keys for each PE lie together and travel in one put.
        keys.sort_unstable();
        let shares: Vec<&[u32]> = keys.chunk_by(|&a, &b| owner(a) == owner(b)).collect();

        // Reserving first tells every PE how large its bucket must be.
        let filled = world.value::<Atomic<usize>>(0)?;
        let offsets: Vec<usize> =
            shares.iter().map(|share| filled.on(owner(share[0])).fetch_add(share.len())).collect();
        world.barrier();
        let mine = filled.on(me).load();
        let largest = all.reduce_value(mine, Max);
        let mut bucket = world.array::<u32>(largest, 0)?;

        world.context().scope(|scope| {
            for (share, offset) in shares.iter().zip(offsets) {
                scope.put(bucket.slice(offset..offset + share.len()), share, owner(share[0]));
            }
        });
        let received = bucket.with_local(world, |bucket| {
            let sorted = &mut bucket[..mine];
            sorted.sort_unstable();
            assert!(sorted.iter().all(|&key| owner(key) == me));
            sum(sorted)
        });

        assert_eq!(all.reduce_value(sum(&keys), Sum), all.reduce_value(received, Sum));
        if me == 0 {
            println!("bucket_sort: {} keys, at most {largest} on a PE: correct", count * npes);
        }
        bucket.free(world);
        Ok(())
    })?
}
