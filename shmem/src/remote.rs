//! Puts and gets.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use bytemuck::Pod;
use shmem_runtime::{Call, Completion, Ctx, rma, setup};

use crate::{Context, Element, Signal, Sym, pe_number};

/// One PE's copy of a symmetric value or slice, and the context that reaches it.
///
/// A write returns once its source can be reused. It is delivered by the context's next
/// [`quiet`](crate::Context::quiet), or, for the default context, the next [`barrier`](crate::World::barrier).
/// Transfers panic unless the local and the symmetric slice have the same length.
///
/// ```
/// use shmem::{Cmp, Signal, SignalOp};
///
/// # shmem::run(|world| {
/// let (inbox, arrived) = (world.array::<u8>(5, 0)?, world.value::<Signal>(0)?);
/// let next = (world.my_pe() + 1) % world.n_pes();
/// inbox.on(next).put_signal(b"hello", arrived.view(), SignalOp::Set(1));
/// arrived.view().wait_until(Cmp::Eq, 1);
/// assert_eq!(inbox.view().local().to_vec(), b"hello");
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
pub struct Remote<'a, T: ?Sized> {
    pub(crate) target: Sym<'a, T>,
    pub(crate) context: Ctx,
    pub(crate) pe: i32,
    /// Whether it came from [`Sym::local`].
    is_local: bool,
    /// The context may be a private one.
    _not_send: PhantomData<*const ()>,
}

/// How a [`Signal`] is updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalOp {
    /// It becomes this.
    Set(u64),
    /// This is added to it.
    Add(u64),
}

impl SignalOp {
    pub(crate) fn on(self, signal: Sym<'_, Signal>) -> rma::Signal {
        let (Self::Set(value) | Self::Add(value)) = self;
        rma::Signal { address: signal.as_ptr(), add: matches!(self, Self::Add(_)), value }
    }
}

/// The shape of a strided transfer, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The number of blocks.
    pub count: usize,
    /// The elements in each block: 1 for single elements.
    pub block: usize,
    /// From the start of one block to the next, in the destination.
    pub dest: usize,
    /// The same in the source.
    pub source: usize,
}

impl Strides {
    /// Panics unless the blocks fit a destination and a source of the given lengths.
    #[track_caller]
    fn within<T>(self, dest_len: usize, source_len: usize) -> rma::ElementStrides {
        for (side, stride, len) in [("destination", self.dest, dest_len), ("source", self.source, source_len)]
        {
            let end = self
                .count
                .checked_sub(1)
                .map_or(0, |last| last.saturating_mul(stride).saturating_add(self.block));
            assert!(end <= len, "{self:?} reach past the {side}, of length {len}");
        }
        let Self { count: nblocks, block: bsize, dest, source } = self;
        rma::ElementStrides { size: size_of::<T>(), dst: dest as isize, sst: source as isize, bsize, nblocks }
    }
}

/// The bytes in a transfer between `target` and a local slice of `len` elements.
#[inline]
#[track_caller]
pub(crate) fn matched<T: Pod>(target: Sym<'_, [T]>, len: usize) -> usize {
    assert!(target.len() == len, "the symmetric slice has length {}, but the local one {len}", target.len());
    target.bytes()
}

impl<'a, T: ?Sized> Sym<'a, T> {
    /// The copy on `pe`, reached through the default context.
    #[inline]
    pub fn on(self, pe: usize) -> Remote<'a, T> {
        Remote::new(self, Ctx::DEFAULT, pe)
    }

    /// The copy on the PE that is number `pe` in the team of `context`, reached through that context.
    #[inline]
    pub fn via<K>(self, context: &'a Context<'_, K>, pe: usize) -> Remote<'a, T> {
        Remote::new(self, context.handle, pe)
    }

    /// This PE's own copy. Its `write`, `put` and `put_strided` are complete when they return, with no quiet.
    #[inline]
    pub fn local(self) -> Remote<'a, T> {
        Remote { is_local: true, ..self.on(setup::my_pe(Call(c"Sym::local")) as usize) }
    }
}

impl<'a, T: ?Sized> Remote<'a, T> {
    #[inline]
    fn new(target: Sym<'a, T>, context: Ctx, pe: usize) -> Self {
        Self { target, context, pe: pe_number(pe), is_local: false, _not_send: PhantomData }
    }

    fn direct(self) -> Option<NonNull<u8>> {
        const CALL: Call = Call(c"Remote::as_ptr");
        NonNull::new(setup::pointer(CALL, self.context.team(CALL), self.target.address(), self.pe))
    }
}

impl<T: Element> Remote<'_, T> {
    /// This copy as a raw pointer, if the PE shares memory with this one.
    pub fn as_ptr(self) -> Option<NonNull<T::Plain>> {
        self.direct().map(NonNull::cast)
    }
}

impl<T: Element> Remote<'_, [T]> {
    /// This copy as a raw pointer, if the PE shares memory with this one.
    pub fn as_ptr(self) -> Option<NonNull<[T::Plain]>> {
        self.direct().map(|first| NonNull::slice_from_raw_parts(first.cast(), self.target.len()))
    }
}

impl<T: Pod> Remote<'_, T> {
    /// Writes the value.
    #[inline]
    pub fn write(self, value: T) {
        const CALL: Call = Call(c"Remote::write");
        // SAFETY: the target is a `T` in a live block.
        unsafe {
            match self.is_local {
                true => rma::store(CALL, self.target.as_ptr(), value),
                false => rma::p(CALL, self.context, self.target.as_ptr(), value, self.pe),
            }
        }
    }

    /// Reads the value.
    #[inline]
    pub fn read(self) -> T {
        // SAFETY: the target is a `T` in a live block, and any bytes are a `T`.
        unsafe { rma::g(Call(c"Remote::read"), self.context, self.target.as_ptr(), self.pe) }
    }
}

impl<T: Pod> Remote<'_, [T]> {
    /// Writes the elements.
    #[inline]
    #[track_caller]
    pub fn put(self, source: &[T]) {
        const CALL: Call = Call(c"Remote::put");
        let (dest, len, source) =
            (self.target.address(), matched(self.target, source.len()), source.as_ptr().cast());
        let whole = rma::ElementStrides { size: len, dst: 1, sst: 1, bsize: 1, nblocks: 1 };
        // SAFETY: the source is `len` bytes long, and the call blocks.
        unsafe {
            match self.is_local {
                true => rma::store_strided(CALL, dest, source, whole),
                false => rma::put(CALL, self.context, dest, source, len, self.pe, Completion::Blocking),
            }
        }
    }

    /// Reads the elements.
    #[inline]
    #[track_caller]
    pub fn get(self, dest: &mut [T]) {
        let (source, len) = (self.target.address(), matched(self.target, dest.len()));
        // SAFETY: the destination is `len` bytes long and takes any bytes, and the call blocks.
        unsafe {
            rma::get(
                Call(c"Remote::get"),
                self.context,
                dest.as_mut_ptr().cast(),
                source,
                len,
                self.pe,
                Completion::Blocking,
            )
        }
    }

    /// Reads the elements into a new vector.
    pub fn to_vec(self) -> Vec<T> {
        let mut elements = vec![T::zeroed(); self.target.len()];
        self.get(&mut elements);
        elements
    }

    /// Writes evenly spaced blocks. Panics if they reach past either slice.
    #[track_caller]
    pub fn put_strided(self, source: &[T], strides: Strides) {
        let (dest, blocks) = (self.target.address(), strides.within::<T>(self.target.len(), source.len()));
        const CALL: Call = Call(c"Remote::put_strided");
        // SAFETY: the blocks lie within both slices.
        unsafe {
            match self.is_local {
                true => rma::store_strided(CALL, dest, source.as_ptr().cast(), blocks),
                false => rma::put_strided(CALL, self.context, dest, source.as_ptr().cast(), blocks, self.pe),
            }
        }
    }

    /// Reads evenly spaced blocks. Panics if they reach past either slice.
    #[track_caller]
    pub fn get_strided(self, dest: &mut [T], strides: Strides) {
        let (source, blocks) = (self.target.address(), strides.within::<T>(dest.len(), self.target.len()));
        // SAFETY: the blocks lie within the destination, which takes any bytes.
        unsafe {
            rma::get_strided(
                Call(c"Remote::get_strided"),
                self.context,
                dest.as_mut_ptr().cast(),
                source,
                blocks,
                self.pe,
            )
        }
    }

    /// Writes the elements, and once they have arrived updates `signal` on the same PE.
    #[track_caller]
    pub fn put_signal(self, source: &[T], signal: Sym<'_, Signal>, op: SignalOp) {
        let payload = (self.target.address(), source.as_ptr().cast(), matched(self.target, source.len()));
        // SAFETY: the source is as long as the payload, and the call blocks.
        unsafe {
            rma::put_signal(
                Call(c"Remote::put_signal"),
                self.context,
                payload,
                op.on(signal),
                self.pe,
                Completion::Blocking,
            )
        }
    }
}

impl Remote<'_, Signal> {
    /// Updates the signal, with no payload.
    pub fn signal(self, op: SignalOp) {
        // SAFETY: the target is a signal in a live block.
        unsafe { rma::signal(Call(c"Remote::signal"), self.context, op.on(self.target), self.pe) }
    }
}

impl<T: ?Sized> Clone for Remote<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Remote<'_, T> {}

impl<T: ?Sized> fmt::Debug for Remote<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("target", &self.target).field("pe", &self.pe).finish_non_exhaustive()
    }
}
