//! Borrowing symmetric memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::ptr::{self, NonNull};

use crate::Element;

/// A borrowed symmetric value or slice: the same place on every PE.
///
/// ```
/// # shmem::run(|world| {
/// let cells = world.array::<f64>(100, 0.0)?;
/// let halo = cells.slice(90..);
/// halo.at(9).local().write(1.5);
/// assert_eq!(cells.at(99).local().read(), 1.5);
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
pub struct Sym<'a, T: ?Sized> {
    pub(crate) pointer: NonNull<T>,
    _borrow: PhantomData<&'a ()>,
}

// SAFETY: the memory is reached only by operations that any thread of any PE may make at any time.
unsafe impl<T: ?Sized> Send for Sym<'_, T> {}
// SAFETY: it is `Copy`, so sharing one gives a thread no more than sending it does.
unsafe impl<T: ?Sized> Sync for Sym<'_, T> {}

impl<'a, T: ?Sized> Sym<'a, T> {
    #[inline]
    pub(crate) fn new(pointer: NonNull<T>) -> Self {
        Self { pointer, _borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn address(self) -> *mut u8 {
        self.pointer.as_ptr().cast()
    }
}

impl<T: Element> Sym<'_, T> {
    /// This PE's copy as a raw pointer, for code that keeps peers away from it by its own means.
    #[inline]
    pub fn as_ptr(self) -> *mut T::Plain {
        self.address().cast()
    }
}

impl<'a, T: Element> Sym<'a, [T]> {
    /// This PE's copy as a raw pointer, for code that keeps peers away from it by its own means.
    #[inline]
    pub fn as_ptr(self) -> *mut [T::Plain] {
        ptr::slice_from_raw_parts_mut(self.address().cast(), self.len())
    }

    /// The number of elements on each PE.
    #[inline]
    pub fn len(self) -> usize {
        self.pointer.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        self.len() * size_of::<T>()
    }

    /// One element. Panics if there is none at `index`.
    #[inline]
    #[track_caller]
    pub fn at(self, index: usize) -> Sym<'a, T> {
        if index >= self.len() {
            out_of_bounds(index, index, self.len());
        }
        // SAFETY: the index is within the slice.
        Sym::new(unsafe { self.pointer.cast::<T>().add(index) })
    }

    /// Some elements. Panics if `range` reaches past the end.
    #[inline]
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        if start > end || end > self.len() {
            out_of_bounds(start, end, self.len());
        }
        // SAFETY: the range is within the slice.
        Self::new(NonNull::slice_from_raw_parts(unsafe { self.pointer.cast::<T>().add(start) }, end - start))
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(start: usize, end: usize, len: usize) -> ! {
    let wanted = if start == end { format!("index {start}") } else { format!("range {start}..{end}") };
    panic!("{wanted} is out of bounds for a symmetric slice of length {len}")
}

impl<'a, T> From<Sym<'a, T>> for Sym<'a, [T]> {
    /// A slice of one element, as collectives take.
    #[inline]
    fn from(single: Sym<'a, T>) -> Self {
        Self::new(NonNull::slice_from_raw_parts(single.pointer, 1))
    }
}

impl<T: ?Sized> Clone for Sym<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Sym<'_, T> {}

impl<T: ?Sized> fmt::Debug for Sym<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sym").field(&self.pointer).finish()
    }
}
