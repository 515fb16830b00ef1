//! Non-blocking collectives.

use std::cell::RefCell;
use std::collections::HashSet;
use std::marker::PhantomData;

use bytemuck::Pod;
use shmem_runtime::Call;
use shmem_runtime::collectives::{self, Group, Over};
use shmem_runtime::requests::Request as Handle;

use crate::context::finally;
use crate::op::Reduction;
use crate::team::{broadcast, combine};
use crate::{Sym, Team};

/// Starts collectives that borrow their arrays until the end of [`Team::scope`]. Each is like the team's of that name.
#[derive(Debug)]
pub struct Collectives<'env> {
    team: &'env Team<'env>,
    outstanding: RefCell<HashSet<Handle>>,
    /// Invariant, or an array that lives less long than the scope could be passed.
    _borrows: PhantomData<*mut &'env ()>,
}

/// A collective that has been started. If this is dropped, the end of its scope waits for it.
#[derive(Debug)]
pub struct Request<'s> {
    handle: Handle,
    outstanding: &'s RefCell<HashSet<Handle>>,
}

impl Team<'_> {
    /// Runs `body`, which starts collectives and computes meanwhile, and then waits for them, even if it panics.
    ///
    /// ```
    /// use shmem::op::Sum;
    ///
    /// # shmem::run(|world| {
    /// let votes = world.array::<usize>(1000, 1)?;
    /// let primes = world.team().scope(|collectives| {
    ///     collectives.reduce(&votes, &votes, Sum);
    ///     (2..1000).filter(|n| (2..*n).all(|factor| n % factor != 0)).count()
    /// });
    /// assert_eq!((primes, votes.at(0).local().read()), (168, world.n_pes()));
    /// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
    /// ```
    pub fn scope<'env, R>(&'env self, body: impl FnOnce(&Collectives<'env>) -> R) -> R {
        let scope = Collectives { team: self, outstanding: RefCell::default(), _borrows: PhantomData };
        let wait = |handle: Handle| handle.wait(Call(c"Team::scope"));
        finally(|| body(&scope), || scope.outstanding.take().into_iter().for_each(wait))
    }
}

impl<'env> Collectives<'env> {
    fn start(&self, collective: impl FnOnce(Group)) -> Request<'_> {
        let mut handle = Handle::INVALID;
        collective(Group::Started(self.team.handle, &raw mut handle));
        if handle != Handle::INVALID {
            self.outstanding.borrow_mut().insert(handle);
        }
        Request { handle, outstanding: &self.outstanding }
    }

    /// Starts a [`Team::sync`]. *Collective.*
    pub fn sync(&self) -> Request<'_> {
        self.start(|group| collectives::sync(Call(c"Collectives::sync"), group))
    }

    /// Starts a [`Team::broadcast`]. *Collective.*
    pub fn broadcast<T: Pod>(
        &self,
        dest: impl Into<Sym<'env, [T]>>,
        source: impl Into<Sym<'env, [T]>>,
        root: usize,
    ) -> Request<'_> {
        self.start(|group| {
            broadcast(Call(c"Collectives::broadcast"), group, dest.into(), source.into(), root)
        })
    }

    /// Starts a [`Team::reduce`]. *Collective.*
    pub fn reduce<T: Pod, O: Reduction<T>>(
        &self,
        dest: impl Into<Sym<'env, [T]>>,
        source: impl Into<Sym<'env, [T]>>,
        _: O,
    ) -> Request<'_> {
        self.start(|group| {
            combine::<T, O>(Call(c"Collectives::reduce"), group, dest.into(), source.into(), Over::All)
        })
    }

    /// Starts a [`Team::fcollect`]. *Collective.*
    pub fn fcollect<T: Pod>(
        &self,
        dest: impl Into<Sym<'env, [T]>>,
        source: impl Into<Sym<'env, [T]>>,
    ) -> Request<'_> {
        self.start(|group| {
            self.team.fcollect_as(Call(c"Collectives::fcollect"), group, dest.into(), source.into())
        })
    }

    /// Starts a [`Team::alltoall`]. *Collective.*
    pub fn alltoall<T: Pod>(
        &self,
        dest: impl Into<Sym<'env, [T]>>,
        source: impl Into<Sym<'env, [T]>>,
    ) -> Request<'_> {
        self.start(|group| {
            self.team.alltoall_as(Call(c"Collectives::alltoall"), group, dest.into(), source.into())
        })
    }
}

impl Request<'_> {
    /// Says whether the collective is over.
    pub fn test(&self) -> bool {
        let mut outstanding = self.outstanding.borrow_mut();
        !outstanding.contains(&self.handle)
            || (self.handle.test(Call(c"Request::test")) && outstanding.remove(&self.handle))
    }

    /// Returns when it is.
    pub fn wait(self) {
        if self.outstanding.borrow_mut().remove(&self.handle) {
            self.handle.wait(Call(c"Request::wait"));
        }
    }
}
