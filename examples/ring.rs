//! A token goes round a ring of PEs, and each adds one to it: a put, and a wait for a put.
//!
//!     cargo xtask run -np 4 examples/ring.rs [LAPS]

use shmem::Cmp;

fn main() -> shmem::Result<()> {
    let laps: usize = std::env::args().nth(1).map_or(100, |text| text.parse().expect("a number of laps"));

    shmem::run(|world| {
        let (me, npes) = (world.my_pe(), world.n_pes());
        let token = world.value::<usize>(0)?;

        // PE 0's token starts as 0, so it sends first. No barrier is needed: only one token exists.
        for lap in 0..laps {
            let hops = token.view().wait_until(Cmp::Eq, lap * npes + me);
            token.on((me + 1) % npes).write(hops + 1);
        }
        world.barrier();

        if me == 0 {
            assert_eq!(token.on(0).read(), laps * npes);
            println!("ring: {} hops in {laps} laps: correct", laps * npes);
        }
        Ok(())
    })?
}
