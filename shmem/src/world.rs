//! Starting and ending, and the job as a whole.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use shmem_runtime::{self as runtime, Call, collectives, heap, setup};

use crate::{Context, Error, Result, Team, pe_number};

/// Initializes the library, runs `job`, and finalizes. *Collective.*
///
/// If `job` panics, the whole job ends. It may be called again once it has returned.
///
/// ```
/// let (me, all) = shmem::run(|world| (world.my_pe(), world.n_pes()))?;
/// assert!(me < all);
/// # Ok::<_, shmem::Error>(())
/// ```
pub fn run<T>(job: impl FnOnce(&World) -> T) -> Result<T> {
    const CALL: Call = Call(c"shmem::run");
    const END: Call = Call(c"the end of shmem::run");
    // Acquire and Release: one run's end comes before the next one's start.
    static RUNNING: AtomicBool = AtomicBool::new(false);
    if RUNNING.compare_exchange(false, true, Acquire, Relaxed).is_err() {
        return Err(Error::AlreadyRunning);
    }
    let outcome = setup::try_init(CALL, true).map(|()| {
        let [team, shared] = [runtime::Team::WORLD, runtime::Team::SHARED].map(Team::new);
        let world = World { team, shared, context: Context::new(runtime::Ctx::DEFAULT) };
        let value = or_end_job(CALL, || job(&world));
        runtime::checked_barrier(END, std::ptr::null(), (0, 1));
        // SAFETY: every way into the library borrows the world, and those borrows have ended.
        unsafe { setup::finalize(END) };
        value
    });
    RUNNING.store(false, Release);
    outcome.map_err(|cause| Error::Init(cause.to_string()))
}

/// Runs code that peers count on to finish. If it panics, they would wait for ever, so the job ends.
pub(crate) fn or_end_job<T>(call: Call, body: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        call.fail(format_args!(
            "panicked: {}",
            message.and_then(|text| text.lines().next()).unwrap_or("no message")
        ))
    })
}

/// The job, from this PE.
///
/// It stays on the thread that called [`run`], since collectives on one team must not overlap. Symmetric data,
/// contexts and other teams can go to other threads.
#[derive(Debug)]
pub struct World {
    team: Team<'static>,
    shared: Team<'static>,
    context: Context<'static>,
}

/// How full the symmetric heap is, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapUsage {
    /// The size of the heap.
    pub size: usize,
    /// What its blocks take up.
    pub used: usize,
    /// The largest block that could be allocated now.
    pub largest_free: usize,
}

impl World {
    /// This PE's number.
    #[inline]
    pub fn my_pe(&self) -> usize {
        self.team.my_pe()
    }

    /// The number of PEs.
    #[inline]
    pub fn n_pes(&self) -> usize {
        self.team.n_pes()
    }

    /// Whether `pe` can be the target of an operation, as every PE of the job can.
    pub fn pe_accessible(&self, pe: usize) -> bool {
        setup::pe_accessible(Call(c"World::pe_accessible"), pe_number(pe))
    }

    /// Whether `address` is symmetric, and can be reached on `pe`. It is not read.
    pub fn addr_accessible<T: ?Sized>(&self, address: *const T, pe: usize) -> bool {
        setup::addr_accessible(Call(c"World::addr_accessible"), address.cast(), pe_number(pe))
    }

    /// The team of all PEs.
    pub fn team(&self) -> &Team<'_> {
        &self.team
    }

    /// The team of the PEs that share memory with this one.
    pub fn shared_team(&self) -> &Team<'_> {
        &self.shared
    }

    /// The default context, which operations use unless they name another.
    pub fn context(&self) -> &Context<'_> {
        &self.context
    }

    /// Completes the default context's operations, and waits for all PEs. *Collective.*
    #[inline]
    pub fn barrier(&self) {
        collectives::barrier_all(Call(c"World::barrier"));
    }

    /// How full the symmetric heap is.
    pub fn heap_usage(&self) -> HeapUsage {
        let heap::Usage { size, used, largest_free } = heap::usage(Call(c"World::heap_usage"));
        HeapUsage { size, used, largest_free }
    }

    /// Ends every PE at once, and the job with `status`.
    pub fn exit(&self, status: i32) -> ! {
        setup::global_exit(status)
    }
}
