//! A lock across PEs.

use shmem_runtime::{Call, lock};

use crate::context::finally;
use crate::{Result, Symmetric, World};

/// A lock that one thread of one PE holds at a time, granted in the order it was asked for. It is not re-entrant.
///
/// ```
/// # shmem::run(|world| {
/// let (lock, total) = (world.lock()?, world.value::<f64>(0.0)?);
/// lock.with(|| total.on(0).write(total.on(0).read() + 0.5));
/// world.barrier();
/// assert_eq!(total.on(0).read(), 0.5 * world.n_pes() as f64);
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
#[derive(Debug)]
pub struct Lock<'w>(Symmetric<'w, i64>);

impl World {
    /// Allocates a lock. *Collective.*
    pub fn lock(&self) -> Result<Lock<'_>> {
        self.value(0).map(Lock)
    }
}

impl Lock<'_> {
    /// Waits for the lock, runs `body`, quiets the default context and releases the lock.
    pub fn with<R>(&self, body: impl FnOnce() -> R) -> R {
        // SAFETY: the word is a lock and nothing else.
        unsafe { lock::set(Call(c"Lock::with"), self.0.view().as_ptr()) };
        self.held(body)
    }

    /// Like [`with`](Self::with), unless the lock is taken.
    pub fn try_with<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        // SAFETY: the word is a lock and nothing else.
        unsafe { lock::try_set(Call(c"Lock::try_with"), self.0.view().as_ptr()) }.then(|| self.held(body))
    }

    fn held<R>(&self, body: impl FnOnce() -> R) -> R {
        // SAFETY: the word is a lock and nothing else.
        finally(body, || unsafe { lock::clear(Call(c"the end of Lock::with"), self.0.view().as_ptr()) })
    }

    /// Frees the lock. *Collective.*
    pub fn free(self, world: &World) {
        self.0.free(world);
    }
}
