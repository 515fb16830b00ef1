//! Non-blocking puts and gets.

use std::marker::PhantomData;

use bytemuck::Pod;
use shmem_runtime::{Call, Completion, Ctx, rma};

use crate::context::finally;
use crate::remote::matched;
use crate::{Context, Signal, SignalOp, Sym, pe_number};

/// Starts operations that borrow their buffers until the end of [`Context::scope`].
///
/// PE numbers count within the context's team. Transfers panic unless both slices have the same length.
#[derive(Debug)]
pub struct Scope<'env> {
    pub(crate) context: Ctx,
    /// Invariant, or a buffer that lives less long than the scope could be passed.
    _borrows: PhantomData<*mut &'env ()>,
}

impl<K> Context<'_, K> {
    /// Runs `body`, which starts non-blocking operations, and then quiets, even if it panics.
    ///
    /// ```
    /// # shmem::run(|world| {
    /// let numbers = world.array::<usize>(2, world.my_pe())?;
    /// let mut rows = vec![[0; 2]; world.n_pes()];
    /// world.context().scope(|scope| {
    ///     for (pe, row) in rows.iter_mut().enumerate() {
    ///         scope.get(row, numbers.view(), pe);
    ///     }
    /// });
    /// assert!(rows.iter().enumerate().all(|(pe, row)| *row == [pe, pe]));
    /// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
    /// ```
    pub fn scope<'env, R>(&self, body: impl FnOnce(&Scope<'env>) -> R) -> R {
        let scope = Scope { context: self.handle, _borrows: PhantomData };
        finally(|| body(&scope), || self.quiet())
    }
}

impl<'env> Scope<'env> {
    /// Starts writing `source` to `dest` on `pe`.
    #[inline]
    #[track_caller]
    pub fn put<T: Pod>(&self, dest: Sym<'env, [T]>, source: &'env [T], pe: usize) {
        let (len, source) = (matched(dest, source.len()), source.as_ptr().cast());
        // SAFETY: the source is `len` bytes long, and borrowed until the scope has quieted.
        unsafe {
            rma::put(
                Call(c"Scope::put"),
                self.context,
                dest.address(),
                source,
                len,
                pe_number(pe),
                Completion::Deferred,
            )
        }
    }

    /// Starts reading `source` on `pe` into `dest`.
    #[inline]
    #[track_caller]
    pub fn get<T: Pod>(&self, dest: &'env mut [T], source: Sym<'env, [T]>, pe: usize) {
        let (len, dest) = (matched(source, dest.len()), dest.as_mut_ptr().cast());
        // SAFETY: the destination is `len` bytes long, takes any bytes, and is borrowed until the scope has quieted.
        unsafe {
            rma::get(
                Call(c"Scope::get"),
                self.context,
                dest,
                source.address(),
                len,
                pe_number(pe),
                Completion::Deferred,
            )
        }
    }

    /// Like [`put`](Self::put), and once the elements have arrived updates `signal` on the same PE.
    #[track_caller]
    pub fn put_signal<T: Pod>(
        &self,
        dest: Sym<'env, [T]>,
        source: &'env [T],
        signal: Sym<'env, Signal>,
        op: SignalOp,
        pe: usize,
    ) {
        let payload = (dest.address(), source.as_ptr().cast(), matched(dest, source.len()));
        // SAFETY: the source is as long as the payload, and borrowed until the scope has quieted.
        unsafe {
            rma::put_signal(
                Call(c"Scope::put_signal"),
                self.context,
                payload,
                op.on(signal),
                pe_number(pe),
                Completion::Deferred,
            )
        }
    }
}
