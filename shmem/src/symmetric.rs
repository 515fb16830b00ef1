//! Owning symmetric memory.

use std::fmt;
use std::ops::RangeBounds;
use std::ptr::NonNull;

use bytemuck::Pod;
use shmem_runtime::{Call, checked_barrier, heap, rma};

use crate::world::or_end_job;
use crate::{Context, Element, Error, Remote, Result, Sym, World};

/// A value, or as `Symmetric<[T]>` an array, of which every PE has a copy.
///
/// Made by [`World::value`] and [`World::array`]. Dropping it frees nothing, since freeing is collective.
///
/// ```
/// # shmem::run(|world| {
/// let mut squares = world.array::<u32>(4, 0)?;
/// squares.with_local(world, |mine| mine.copy_from_slice(&[0, 1, 4, 9]));
/// let next = (world.my_pe() + 1) % world.n_pes();
/// assert_eq!(squares.slice(2..).on(next).to_vec(), [4, 9]);
/// squares.free(world);
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
pub struct Symmetric<'w, T: ?Sized> {
    view: Sym<'w, T>,
}

impl World {
    /// Allocates a value on every PE, where it starts as that PE's `initial`. *Collective.*
    pub fn value<T: Element>(&self, initial: T::Plain) -> Result<Symmetric<'_, T>> {
        Ok(self.array(1, initial)?.into_single())
    }

    /// Allocates an array of `len` elements on every PE, filled with that PE's `initial`. *Collective.*
    ///
    /// Zeros cost nothing until they are touched.
    pub fn array<T: Element>(&self, len: usize, initial: T::Plain) -> Result<Symmetric<'_, [T]>> {
        Symmetric::allocate(Call(c"World::array"), len, align_of::<T>(), initial)
    }

    /// Like [`array`](Self::array), starting at a multiple of `alignment`, a power of two. *Collective.*
    ///
    /// Every array is aligned to 64 bytes, and that is all that one keeps if [`Symmetric::resize`] moves it.
    pub fn aligned_array<T: Element>(
        &self,
        len: usize,
        alignment: usize,
        initial: T::Plain,
    ) -> Result<Symmetric<'_, [T]>> {
        Symmetric::allocate(Call(c"World::aligned_array"), len, alignment, initial)
    }
}

impl<'w, T: ?Sized> Symmetric<'w, T> {
    fn new(pointer: NonNull<T>) -> Self {
        Self { view: Sym::new(pointer) }
    }

    /// Borrows all of it.
    #[inline]
    pub fn view(&self) -> Sym<'_, T> {
        self.view
    }

    /// The copy on `pe`, reached through the default context.
    #[inline]
    pub fn on(&self, pe: usize) -> Remote<'_, T> {
        self.view.on(pe)
    }

    /// The copy on the PE that is number `pe` in the team of `context`, reached through that context.
    #[inline]
    pub fn via<'a, K>(&'a self, context: &'a Context<'_, K>, pe: usize) -> Remote<'a, T> {
        self.view.via(context, pe)
    }

    /// Frees it, once every operation on it is complete. *Collective.*
    pub fn free(self, _: &World) {
        const CALL: Call = Call(c"Symmetric::free");
        checked_barrier(CALL, self.view.address(), (0, 1));
        // SAFETY: every PE has given up its only handle to the block.
        unsafe { heap::free(CALL, self.view.address()) }
    }

    /// Runs `body` while every PE is in this same call, and so has no other way to any copy of the block.
    fn exclusively<R>(&mut self, body: impl FnOnce() -> R) -> R {
        const CALL: Call = Call(c"Symmetric::with_local");
        checked_barrier(CALL, self.view.address(), (0, 1));
        let value = or_end_job(CALL, body);
        checked_barrier(Call(c"the end of Symmetric::with_local"), self.view.address(), (0, 1));
        value
    }
}

impl<T: Element> Symmetric<'_, T> {
    /// Lends this PE's copy to `body`. *Collective.* See the method of the same name for arrays.
    pub fn with_local<R>(&mut self, _: &World, body: impl FnOnce(&mut T::Plain) -> R) -> R {
        let value = self.view.as_ptr();
        // SAFETY: the value is initialized, and nobody else can reach it meanwhile.
        self.exclusively(|| body(unsafe { &mut *value }))
    }
}

impl<'w, T: Element> Symmetric<'w, [T]> {
    fn allocate(call: Call, len: usize, alignment: usize, initial: T::Plain) -> Result<Self> {
        let bytes = Self::bytes(len);
        // PEs may name different types, so they must agree on the alignment that the block will really get.
        let alignment = if alignment.is_power_of_two() { alignment.max(align_of::<T>()) } else { alignment };
        checked_barrier(call, std::ptr::null(), (bytes, alignment));
        if !alignment.is_power_of_two() || alignment > heap::max_alignment(call) {
            return Err(Error::Alignment(alignment));
        }
        let block = heap::allocate_with(call, bytes.max(1), alignment, |block, used_before| {
            // SAFETY: the block has room for `len` elements, and no peer has seen it yet.
            unsafe { fill(call, block.cast(), len, initial, used_before) }
        });
        Ok(Self::new(NonNull::slice_from_raw_parts(
            NonNull::new(block).ok_or(Error::OutOfMemory(bytes))?.cast(),
            len,
        )))
    }

    fn bytes(len: usize) -> usize {
        const { assert!(size_of::<T>() > 0, "symmetric elements must have a size") };
        rma::bytes::<T>(len)
    }

    fn into_single(self) -> Symmetric<'w, T> {
        Symmetric::new(self.view.at(0).pointer)
    }

    /// The number of elements on each PE.
    #[inline]
    pub fn len(&self) -> usize {
        self.view.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// Borrows one element. Panics if there is none at `index`.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Sym<'_, T> {
        self.view.at(index)
    }

    /// Borrows some elements. Panics if `range` reaches past the end.
    #[inline]
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Sym<'_, [T]> {
        self.view.slice(range)
    }

    /// Lends this PE's copy to `body` as a plain slice. *Collective.*
    ///
    /// All earlier operations, of every PE and context, are complete before `body` starts, and no PE returns until
    /// all have finished. If the PEs name different arrays, or one is in another collective, the job ends.
    pub fn with_local<R>(&mut self, _: &World, body: impl FnOnce(&mut [T::Plain]) -> R) -> R {
        let elements = self.view.as_ptr();
        // SAFETY: the elements are initialized, and nobody else can reach them meanwhile.
        self.exclusively(|| body(unsafe { &mut *elements }))
    }

    /// Changes the length, filling any new elements with `initial`. If there is no room, nothing changes.
    /// *Collective.*
    pub fn resize(&mut self, _: &World, len: usize, initial: T::Plain) -> Result<()> {
        const CALL: Call = Call(c"Symmetric::resize");
        const { assert!(align_of::<T>() <= 64, "a block that moves keeps only the alignment of a cache line") };
        let (bytes, kept) = (Self::bytes(len), self.len().min(len));
        checked_barrier(CALL, self.view.address(), (bytes, align_of::<T>()));
        // SAFETY: every PE holds its only handle to the block, which gets the new address.
        let block = NonNull::new(unsafe { heap::reallocate(CALL, self.view.address(), bytes.max(1)) });
        let first = block.ok_or(Error::OutOfMemory(bytes))?.cast::<T>();
        // SAFETY: the new elements lie within the block, and no peer goes on before the checked barrier.
        unsafe { fill(CALL, first.add(kept).as_ptr().cast(), len - kept, initial, usize::MAX) };
        checked_barrier(CALL, first.as_ptr().cast(), (bytes, align_of::<T>()));
        self.view = Sym::new(NonNull::slice_from_raw_parts(first, len));
        Ok(())
    }
}

/// Sets `len` elements to `value`, given that only their first `dirty` bytes may be other than zero.
unsafe fn fill<T: Pod>(call: Call, first: *mut T, len: usize, value: T, dirty: usize) {
    // SAFETY: the caller vouches for the elements, and any bytes are a `T`.
    unsafe {
        if bytemuck::bytes_of(&value).iter().all(|&byte| byte == 0) {
            heap::zero(call, first.cast(), dirty.min(len * size_of::<T>()));
        } else {
            std::slice::from_raw_parts_mut(first, len).fill(value);
        }
    }
}

impl<'a, T: ?Sized> From<&'a Symmetric<'_, T>> for Sym<'a, T> {
    #[inline]
    fn from(owner: &'a Symmetric<'_, T>) -> Self {
        owner.view()
    }
}

impl<'a, T> From<&'a Symmetric<'_, T>> for Sym<'a, [T]> {
    #[inline]
    fn from(owner: &'a Symmetric<'_, T>) -> Self {
        owner.view().into()
    }
}

impl<T: ?Sized> fmt::Debug for Symmetric<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Symmetric").field(&self.view.pointer).finish()
    }
}
