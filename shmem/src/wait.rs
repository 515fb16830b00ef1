//! Waiting for what other PEs write to this one.

use std::marker::PhantomData;

use shmem_runtime::Call;
use shmem_runtime::p2p::{self, Set, Values};

use crate::{Element, Integer, Signal, Sym};

#[doc(inline)]
pub use p2p::Cmp;

impl<T: Element<Plain: Integer>> Sym<'_, T> {
    /// Waits until this PE's copy compares so with `value`, and returns what it then held.
    #[inline]
    pub fn wait_until(self, cmp: Cmp, value: T::Plain) -> T::Plain {
        // SAFETY: the variable is an integer in a live block.
        unsafe { p2p::wait_until(Call(c"Sym::wait_until"), self.as_ptr(), cmp, value) }
    }

    /// Whether this PE's copy compares so with `value`.
    #[inline]
    pub fn test(self, cmp: Cmp, value: T::Plain) -> bool {
        // SAFETY: the variable is an integer in a live block.
        unsafe { p2p::test(Call(c"Sym::test"), self.as_ptr(), cmp, value) }
    }
}

impl Sym<'_, Signal> {
    /// Reads this PE's signal.
    pub fn fetch(self) -> u64 {
        // SAFETY: the variable is a signal in a live block.
        unsafe { p2p::signal_fetch(Call(c"Sym::fetch"), self.as_ptr()) }
    }
}

impl<'a, T: Element<Plain: Integer>> Sym<'a, [T]> {
    /// Watches for this PE's elements to compare so with `value`.
    pub fn watch(self, cmp: Cmp, value: T::Plain) -> Watch<'a, T::Plain> {
        self.watch_for(cmp, Values::Same(value))
    }

    /// Watches for each element to compare so with its own of `values`. Panics unless there are as many.
    #[track_caller]
    pub fn watch_each(self, cmp: Cmp, values: &'a [T::Plain]) -> Watch<'a, T::Plain> {
        assert!(values.len() == self.len(), "there are {} elements, but {} values", self.len(), values.len());
        self.watch_for(cmp, Values::Each(values.as_ptr()))
    }

    fn watch_for(self, cmp: Cmp, values: Values<T::Plain>) -> Watch<'a, T::Plain> {
        let set =
            Set { variables: self.as_ptr().cast(), count: self.len(), status: std::ptr::null(), cmp, values };
        Watch { set, ignored: Vec::new(), _borrow: PhantomData }
    }
}

/// A condition on each element of a slice, made by [`Sym::watch`] or [`Sym::watch_each`].
///
/// If no element is watched, nothing waits: all are met, and none is found.
///
/// ```
/// use shmem::Cmp;
///
/// # shmem::run(|world| {
/// let ready = world.array::<u8>(world.n_pes(), 0)?;
/// (0..world.n_pes()).for_each(|pe| ready.at(world.my_pe()).on(pe).write(1));
/// let (mut watch, mut heard) = (ready.view().watch(Cmp::Eq, 1), 0);
/// while let Some(pe) = watch.wait_any() {
///     watch.ignore(pe);
///     heard += 1;
/// }
/// assert_eq!(heard, world.n_pes());
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
#[derive(Debug)]
pub struct Watch<'a, T> {
    set: Set<T>,
    /// Empty, or the set's status array.
    ignored: Vec<i32>,
    _borrow: PhantomData<&'a ()>,
}

impl<T: Integer> Watch<'_, T> {
    /// Stops watching the element at `index`. Panics if there is none.
    pub fn ignore(&mut self, index: usize) {
        self.ignored.resize(self.set.count, 0);
        self.ignored[index] = 1;
    }

    /// The set, whose pointers stay valid while `self` is borrowed.
    fn set(&self) -> Set<T> {
        if self.ignored.is_empty() { self.set } else { Set { status: self.ignored.as_ptr(), ..self.set } }
    }

    /// Waits until every element has met its condition.
    pub fn wait_all(&self) {
        // SAFETY: the set borrows from `self`.
        unsafe { self.set().all(Call(c"Watch::wait_all"), true) };
    }

    /// Whether every element meets its condition.
    pub fn test_all(&self) -> bool {
        // SAFETY: the set borrows from `self`.
        unsafe { self.set().all(Call(c"Watch::test_all"), false) }
    }

    /// Waits for an element that meets its condition. Repeated calls find each such element in turn.
    pub fn wait_any(&self) -> Option<usize> {
        // SAFETY: the set borrows from `self`.
        unsafe { self.set().any(Call(c"Watch::wait_any"), true) }
    }

    /// An element that meets its condition, if there is one.
    pub fn test_any(&self) -> Option<usize> {
        // SAFETY: the set borrows from `self`.
        unsafe { self.set().any(Call(c"Watch::test_any"), false) }
    }

    /// Waits for an element that meets its condition, and lists all that do.
    pub fn wait_some(&self) -> Vec<usize> {
        self.some(Call(c"Watch::wait_some"), true)
    }

    /// Lists the elements that meet their conditions.
    pub fn test_some(&self) -> Vec<usize> {
        self.some(Call(c"Watch::test_some"), false)
    }

    fn some(&self, call: Call, block: bool) -> Vec<usize> {
        let mut indices = vec![0; self.set.count];
        // SAFETY: the set borrows from `self`, and there is room for every index.
        let found = unsafe { self.set().some(call, block, indices.as_mut_ptr()) };
        indices.truncate(found);
        indices
    }
}
