//! Every PE says hello, once it has heard from its neighbour.
//!
//!     cargo xtask run -np 4 examples/hello_oshmem.rs

fn main() -> shmem::Result<()> {
    shmem::run(|world| {
        let (me, npes) = (world.my_pe(), world.n_pes());

        // Symmetric: each PE has a copy, and any PE can reach all of them.
        let greeted_by = world.value::<usize>(usize::MAX)?;
        greeted_by.on((me + 1) % npes).write(me);
        world.barrier();

        assert_eq!(greeted_by.on(me).read(), (me + npes - 1) % npes);
        println!("Hello from PE {me} of {npes}");
        Ok(())
    })?
}
