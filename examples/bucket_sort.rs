//! Sorts keys across the PEs. Each PE owns a range of values, gets all the keys in it, and sorts them.
//!
//!     cargo xtask run -np 4 examples/bucket_sort.rs [KEYS_PER_PE]

use shmem::op::Sum;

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
        let (mut keys, mut shares) = (world.array::<u32>(count, 0)?, vec![0; npes]);
        let sum_before = keys.with_local(world, |keys| {
            keys.fill_with(&mut random_key);
            // Once sorted, the keys for each PE lie together.
            keys.sort_unstable();
            keys.iter().for_each(|&key| shares[owner(key)] += 1);
            sum(keys)
        });

        let (mut bucket, _) = all.alltoallv(&keys, &shares);
        bucket.sort_unstable();

        assert!(bucket.iter().all(|&key| owner(key) == me));
        assert_eq!(all.reduce_value(sum_before, Sum), all.reduce_value(sum(&bucket), Sum));
        if me == 0 {
            println!("bucket_sort: {} keys: correct", count * npes);
        }
        keys.free(world);
        Ok(())
    })?
}
