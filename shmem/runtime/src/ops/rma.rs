//! Puts, gets and signals.
//!
//! Each operation tries the short path, to a neighbour's memory. On a miss it makes one call to the general
//! path, which also finds any mistake in the arguments.

use std::mem::MaybeUninit;
use std::ptr;

use spml::window::Access;
use spml::{Atomic, AtomicOp, Completion, direct};

use crate::base::Call;
use crate::state::{Ctx, Event};

/// Writes one element.
#[inline(always)]
pub unsafe fn p<T: Copy>(call: Call, ctx: Ctx, dest: *mut T, value: T, pe: i32) {
    #[cold]
    #[inline(never)]
    unsafe fn miss<T: Copy>(dest: *mut T, value: T, pe: i32, ctx: Ctx, call: Call) {
        // SAFETY: the source is a local variable.
        unsafe {
            put_generally(
                call,
                ctx,
                dest.cast(),
                (&raw const value).cast(),
                size_of::<T>(),
                pe,
                Completion::Blocking,
            )
        }
    }
    // SAFETY: the window gives only mapped memory. Volatile, because another process is the reader.
    unsafe {
        match ctx.near(Access::Plain, dest.cast(), 1, pe) {
            Some(target) => target.cast::<T>().write_volatile(value),
            None => miss(dest, value, pe, ctx, call),
        }
    }
}

/// Reads one element, of a type for which any bits are valid.
#[inline(always)]
pub unsafe fn g<T: Copy>(call: Call, ctx: Ctx, source: *const T, pe: i32) -> T {
    #[cold]
    #[inline(never)]
    unsafe fn miss<T: Copy>(source: *const T, pe: i32, ctx: Ctx, call: Call) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: a blocking get fills the variable.
        unsafe {
            get_generally(
                call,
                ctx,
                value.as_mut_ptr().cast(),
                source.cast(),
                size_of::<T>(),
                pe,
                Completion::Blocking,
            );
            value.assume_init()
        }
    }
    // SAFETY: the window gives only mapped memory. Volatile, because another process is the writer.
    unsafe {
        match ctx.near(Access::Plain, source.cast(), 1, pe) {
            Some(origin) => origin.cast::<T>().read_volatile(),
            None => miss(source, pe, ctx, call),
        }
    }
}

/// The bytes in `count` elements. A count too large for that gives a length that is never symmetric.
#[inline(always)]
pub fn bytes<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>())
}

/// Writes `len` bytes.
#[inline]
pub unsafe fn put(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    // SAFETY: the window gives only mapped memory, and the caller vouches for the source.
    unsafe {
        match ctx.near(Access::Plain, dest, len, pe) {
            Some(target) => direct::copy(target, source, len),
            None => put_generally(call, ctx, dest, source, len, pe, completion),
        }
    }
}

#[inline(never)]
unsafe fn put_generally(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    let to = ctx.target(call, pe);
    to.tell(dest, len, len);
    if len > 0 {
        // SAFETY: the caller vouches for the source.
        call.expect(unsafe { to.context.put(&to.runtime.node, dest, source, len, to.pe, completion) });
    }
}

/// Reads `len` bytes.
#[inline]
pub unsafe fn get(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    // SAFETY: the window gives only mapped memory, and the caller vouches for the destination.
    unsafe {
        match ctx.near(Access::Plain, source, len, pe) {
            Some(origin) => direct::copy(dest, origin, len),
            None => get_generally(call, ctx, dest, source, len, pe, completion),
        }
    }
}

#[inline(never)]
unsafe fn get_generally(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    let from = ctx.target(call, pe);
    from.tell(source, len, len);
    let _waiting = from.runtime.network_stopwatch(call);
    if len > 0 {
        // SAFETY: the caller vouches for the destination.
        call.expect(unsafe { from.context.get(&from.runtime.node, dest, source, len, from.pe, completion) });
    }
}

/// The shape of a strided transfer: `nblocks` blocks of `bsize` elements. Plain `iput` has blocks of one.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    /// The bytes in an element.
    pub size: usize,
    /// The elements from the start of one block to the next, in the destination.
    pub dst: isize,
    /// The same in the source.
    pub sst: isize,
    /// The elements in a block.
    pub bsize: usize,
    /// The number of blocks.
    pub nblocks: usize,
}

impl Blocks {
    /// The shape in bytes, given which stride is the `local` and which the `remote` one, unless it is empty.
    fn strides(self, local: isize, remote: isize) -> Option<spml::Strides> {
        let (local, remote) =
            (local.saturating_mul(self.size as isize), remote.saturating_mul(self.size as isize));
        let (block, count) = (self.bsize.saturating_mul(self.size), self.nblocks);
        (block > 0 && count > 0).then_some(spml::Strides { block, count, local, remote })
    }
}

/// Writes evenly spaced blocks.
pub unsafe fn put_strided(call: Call, ctx: Ctx, dest: *mut u8, source: *const u8, blocks: Blocks, pe: i32) {
    let to = ctx.target(call, pe);
    let Some(strides) = blocks.strides(blocks.sst, blocks.dst) else { return };
    let (below, len) = direct::remote_extent(strides);
    to.tell(dest.wrapping_sub(below), len, strides.block.saturating_mul(strides.count));
    // SAFETY: the caller vouches for the source.
    call.expect(unsafe { to.context.put_strided(&to.runtime.node, dest, source, strides, to.pe) });
}

/// Reads evenly spaced blocks.
pub unsafe fn get_strided(call: Call, ctx: Ctx, dest: *mut u8, source: *const u8, blocks: Blocks, pe: i32) {
    let from = ctx.target(call, pe);
    let Some(strides) = blocks.strides(blocks.dst, blocks.sst) else { return };
    let (below, len) = direct::remote_extent(strides);
    from.tell(source.wrapping_sub(below), len, strides.block.saturating_mul(strides.count));
    let _waiting = from.runtime.network_stopwatch(call);
    // SAFETY: the caller vouches for the destination.
    call.expect(unsafe { from.context.get_strided(&from.runtime.node, dest, source, strides, from.pe) });
}

/// An update of a signal word.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    /// The symmetric word.
    pub address: *mut u64,
    /// Whether to add the value, rather than set the word to it.
    pub add: bool,
    /// The value.
    pub value: u64,
}

/// Writes `len` bytes, and once they have arrived updates the signal.
pub unsafe fn put_signal(
    call: Call,
    ctx: Ctx,
    (dest, source, len): (*mut u8, *const u8, usize),
    signal: Signal,
    pe: i32,
    completion: Completion,
) {
    let op = if signal.add { AtomicOp::Add } else { AtomicOp::Swap };
    let (word, update) =
        (signal.address.cast(), Atomic { op, wide: true, operand: signal.value, compare: 0 });
    let payload = if len == 0 { Some(ptr::dangling_mut()) } else { ctx.near(Access::Plain, dest, len, pe) };
    // SAFETY: the window gives only mapped memory, and the caller vouches for the source.
    unsafe {
        if let Some((target, word)) = payload.zip(ctx.near(Access::Atomic, word, 1, pe)) {
            direct::copy(target, source, len);
            // The update releases the payload.
            return direct::update(word, update);
        }
        let to = ctx.target(call, pe);
        to.require_aligned(word, size_of::<u64>());
        to.runtime.tell(call, || Event::Access { address: word, len: size_of::<u64>(), pe: to.pe });
        to.tell(dest, len, if len == 0 { size_of::<u64>() } else { len });
        call.expect(to.context.put_signal(
            &to.runtime.node,
            (dest, source, len),
            (word, update),
            to.pe,
            completion,
        ));
    }
}

/// Updates a signal, with no payload.
pub unsafe fn signal(call: Call, ctx: Ctx, signal: Signal, pe: i32) {
    // SAFETY: there is no local buffer.
    unsafe { put_signal(call, ctx, (ptr::null_mut(), ptr::dangling(), 0), signal, pe, Completion::Blocking) }
}
