//! Puts, gets and signals.
//!
//! Each operation tries the short path to a neighbour's memory. On a miss it makes one jump, to [`far`] if it does not
//! wait, and otherwise to the general path.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;
use std::{hint, ptr};

use spml::address_map::Access;
use spml::net::{Channel, Remote};
use spml::{Atomic, AtomicOp, ByteStrides, Completion};
use sshmem::copy;

use super::contexts::Target;
use super::far::{self, Operation};
use crate::base::Call;
use crate::state::{Action, Ctx, Event, Manner, Runtime, Transfer};

/// Writes one element.
#[inline(always)]
pub unsafe fn p<T: Copy>(call: Call, ctx: Ctx, dest: *mut T, value: T, pe: i32) {
    // SAFETY: the map gives only mapped memory.
    unsafe {
        if let Some(target) = ctx.near(Access::Plain, dest.cast(), 1, pe) {
            return sshmem::store(target.cast(), value);
        }
        hint::cold_path();
        far::start(call, ctx, dest.cast(), PutValue(value), pe)
    }
}

#[derive(Clone, Copy)]
struct PutValue<T>(T);

impl<T: Copy> Operation for PutValue<T> {
    #[inline(always)]
    fn extent(self, _: *const u8) -> Option<usize> {
        Some(size_of::<T>())
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, to: Remote) -> bool {
        // SAFETY: the put is blocking, and its source a local variable.
        unsafe {
            channel.try_put::<BATCHED>(to, (&raw const self.0).cast(), size_of::<T>(), Completion::Blocking)
        }
    }

    unsafe fn general(self, to: Target, dest: *mut u8) {
        // SAFETY: as above.
        unsafe { Put::<true>((&raw const self.0).cast(), size_of::<T>()).general(to, dest) }
    }
}

/// Reads one element, of a type for which any bits are valid.
#[inline(always)]
pub unsafe fn g<T: Copy>(call: Call, ctx: Ctx, source: *const T, pe: i32) -> T {
    #[inline(never)]
    unsafe fn miss<T: Copy>(source: *const T, pe: i32, ctx: Ctx, call: Call) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: a blocking get fills the variable.
        unsafe {
            get_awaited(value.as_mut_ptr().cast(), source.cast(), size_of::<T>(), pe, ctx, call);
            value.assume_init()
        }
    }
    // SAFETY: the map gives only mapped memory.
    unsafe {
        let Some(origin) = ctx.near(Access::Awaited, source.cast(), 1, pe) else {
            hint::cold_path();
            return miss(source, pe, ctx, call);
        };
        let value = sshmem::load(origin.cast());
        // The value may be a flag, and a later read be of what it guards.
        fence(Acquire);
        value
    }
}

/// The bytes in `count` elements. A count too large for that gives a length that is never symmetric.
#[inline(always)]
pub fn bytes<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>())
}

/// Writes `len` bytes.
#[inline(always)]
pub unsafe fn put(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    // SAFETY: the map gives only mapped memory, and the caller vouches for the source.
    unsafe {
        match (ctx.near(Access::Plain, dest, len, pe), completion) {
            (Some(target), _) => copy(target, source, len),
            (None, Completion::Blocking) => far::start(call, ctx, dest, Put::<true>(source, len), pe),
            (None, Completion::Deferred) => far::start(call, ctx, dest, Put::<false>(source, len), pe),
        }
    }
}

/// A source and its length.
#[derive(Clone, Copy)]
struct Put<const BLOCKING: bool>(*const u8, usize);

impl<const BLOCKING: bool> Put<BLOCKING> {
    const COMPLETION: Completion = if BLOCKING { Completion::Blocking } else { Completion::Deferred };
}

impl<const BLOCKING: bool> Operation for Put<BLOCKING> {
    #[inline(always)]
    fn extent(self, _: *const u8) -> Option<usize> {
        Some(self.1)
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, to: Remote) -> bool {
        // SAFETY: the contract is the same.
        unsafe { channel.try_put::<BATCHED>(to, self.0, self.1, Self::COMPLETION) }
    }

    unsafe fn general(self, to: Target, dest: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe { put_contiguous(&to, dest, self.0, self.1, Self::COMPLETION) }
    }
}

#[inline(never)]
unsafe fn put_contiguous(to: &Target, dest: *mut u8, source: *const u8, len: usize, completion: Completion) {
    let (shape, mapped) = (ByteStrides::contiguous(len), to.mapped(dest, len, true));
    to.tell(|| Event::Transfer(to.transfer(Action::Put, (dest, source), shape, completion)));
    // SAFETY: the target is mapped, and the caller vouches for the source.
    unsafe {
        match mapped {
            Some(target) => copy(target, source, len),
            None => put_generally(to, dest, source, shape, completion),
        }
    }
}

#[inline(never)]
unsafe fn put_generally(
    to: &Target,
    dest: *mut u8,
    source: *const u8,
    shape: ByteStrides,
    completion: Completion,
) {
    if shape.block > 0 && shape.count > 0 {
        // SAFETY: the caller vouches for the source.
        to.operate(|context| unsafe { context.put(dest, source, shape, to.pe, completion) });
    }
}

/// Reads `len` bytes.
#[inline(always)]
pub unsafe fn get(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    pe: i32,
    completion: Completion,
) {
    #[inline(never)]
    unsafe fn miss(dest: *mut u8, source: *const u8, len: usize, pe: i32, ctx: Ctx, call: Call) {
        // SAFETY: the contract is the same.
        unsafe { get_awaited(dest, source, len, pe, ctx, call) }
    }
    let access = if completion == Completion::Blocking { Access::Awaited } else { Access::Plain };
    // SAFETY: the map gives only mapped memory, and the caller vouches for the destination.
    unsafe {
        match (ctx.near(access, source, len, pe), completion) {
            (Some(origin), Completion::Blocking) => {
                copy(dest, origin, len);
                // As in `g`.
                fence(Acquire);
            }
            (Some(origin), Completion::Deferred) => copy(dest, origin, len),
            (None, Completion::Blocking) => miss(dest, source, len, pe, ctx, call),
            (None, Completion::Deferred) if len == 8 => {
                far::start(call, ctx, source.cast_mut(), DeferredGet(dest, Word), pe)
            }
            (None, Completion::Deferred) => {
                far::start(call, ctx, source.cast_mut(), DeferredGet(dest, len), pe)
            }
        }
    }
}

/// A destination and its length.
#[derive(Clone, Copy)]
struct DeferredGet<Len>(*mut u8, Len);

/// A length of 8 that takes no register. Gathers of single words are what small gets are mostly for.
#[derive(Clone, Copy)]
struct Word;

impl From<Word> for usize {
    #[inline(always)]
    fn from(_: Word) -> usize {
        8
    }
}

impl<Len: Copy + Into<usize>> Operation for DeferredGet<Len> {
    #[inline(always)]
    fn extent(self, _: *const u8) -> Option<usize> {
        Some(self.1.into())
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, from: Remote) -> bool {
        // SAFETY: the contract is the same.
        unsafe { channel.try_get::<BATCHED>(self.0, from, self.1.into()) }
    }

    unsafe fn general(self, from: Target, source: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe { get_contiguous(&from, self.0, source, self.1.into(), Completion::Deferred) }
    }
}

/// The most bytes in a get that may be a poll.
const LONGEST_POLL: usize = 64;

/// A blocking get that has missed. It may be from a neighbour all the same, in a job that has a network.
#[inline(always)]
unsafe fn get_awaited(dest: *mut u8, source: *const u8, len: usize, pe: i32, ctx: Ctx, call: Call) {
    // SAFETY: the map gives only mapped memory, and the caller vouches for the destination.
    unsafe {
        // A loop that polls reads a scalar, or a record that starts with a flag.
        let word = || match len {
            0 => 0,
            4 => dest.cast::<u32>().read_unaligned().into(),
            8 => dest.cast::<u64>().read_unaligned(),
            _ => dest.read().into(),
        };
        let Some(origin) = ctx.near(Access::Plain, source, len, pe) else {
            let from = ctx.target(call, pe);
            get_contiguous(&from, dest, source, len, Completion::Blocking);
            return if len <= LONGEST_POLL {
                from.note_read(source, word())
            };
        };
        copy(dest, origin, len);
        fence(Acquire);
        if len <= LONGEST_POLL {
            Runtime::of(call).note_read(call, Manner::READ, (source, pe as u32), word());
        }
    }
}

#[inline(never)]
unsafe fn get_contiguous(
    from: &Target,
    dest: *mut u8,
    source: *const u8,
    len: usize,
    completion: Completion,
) {
    let (shape, mapped) = (ByteStrides::contiguous(len), from.mapped(source, len, false));
    from.tell(|| Event::Transfer(from.transfer(Action::Get, (source, dest), shape, completion)));
    // SAFETY: the origin is mapped, and the caller vouches for the destination.
    unsafe {
        match mapped {
            Some(origin) => copy(dest, origin, len),
            None => get_generally(from, dest, source, shape, completion),
        }
    }
    // As in `g`.
    fence(Acquire);
}

#[inline(never)]
unsafe fn get_generally(
    from: &Target,
    dest: *mut u8,
    source: *const u8,
    shape: ByteStrides,
    completion: Completion,
) {
    if shape.block > 0 && shape.count > 0 {
        // SAFETY: the caller vouches for the destination.
        from.operate(|context| unsafe { context.get(dest, source, shape, from.pe, completion) });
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
    /// The shape in bytes, given which stride is the `local` and which the `remote` one.
    fn strides(self, local: isize, remote: isize) -> ByteStrides {
        let (local, remote) =
            (local.saturating_mul(self.size as isize), remote.saturating_mul(self.size as isize));
        ByteStrides { block: self.bsize.saturating_mul(self.size), count: self.nblocks, local, remote }
    }
}

/// Writes evenly spaced blocks.
pub unsafe fn put_strided(call: Call, ctx: Ctx, dest: *mut u8, source: *const u8, blocks: Blocks, pe: i32) {
    let (to, shape) = (ctx.target(call, pe), blocks.strides(blocks.sst, blocks.dst));
    to.tell(|| Event::Transfer(to.transfer(Action::Put, (dest, source), shape, Completion::Blocking)));
    // SAFETY: the contract is the same.
    unsafe { put_generally(&to, dest, source, shape, Completion::Blocking) }
}

/// Reads evenly spaced blocks.
pub unsafe fn get_strided(call: Call, ctx: Ctx, dest: *mut u8, source: *const u8, blocks: Blocks, pe: i32) {
    let (from, shape) = (ctx.target(call, pe), blocks.strides(blocks.dst, blocks.sst));
    from.tell(|| Event::Transfer(from.transfer(Action::Get, (source, dest), shape, Completion::Blocking)));
    // SAFETY: the contract is the same.
    unsafe { get_generally(&from, dest, source, shape, Completion::Blocking) }
}

/// Writes one element of this PE's own symmetric memory. Unlike a put, that is complete at once.
#[inline(always)]
pub unsafe fn store<T: Copy>(call: Call, dest: *mut T, value: T) {
    tell_of_store(call, dest.cast(), ptr::null(), ByteStrides::contiguous(size_of::<T>()));
    // SAFETY: the caller vouches for the element.
    unsafe { sshmem::store(dest, value) }
}

/// The same for evenly spaced blocks.
pub unsafe fn store_strided(call: Call, dest: *mut u8, source: *const u8, blocks: Blocks) {
    let shape = blocks.strides(blocks.sst, blocks.dst);
    tell_of_store(call, dest, source, shape);
    // SAFETY: the caller vouches for the blocks on both sides.
    unsafe { sshmem::copy_strided((dest, shape.remote), (source, shape.local), shape.block, shape.count) }
}

#[inline(always)]
fn tell_of_store(call: Call, remote: *const u8, local: *const u8, shape: ByteStrides) {
    let runtime = Runtime::of(call);
    runtime.tell(call, || {
        let (context, pe, completion) = (&runtime.default, runtime.pe(), Completion::Blocking);
        Event::Transfer(Transfer { action: Action::Store, context, pe, remote, local, shape, completion })
    });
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
    // SAFETY: the map gives only mapped memory, and the caller vouches for the source.
    unsafe {
        if let Some((target, word)) = payload.zip(ctx.near(Access::Atomic, word, 1, pe)) {
            copy(target, source, len);
            // The update releases the payload.
            return update.update(word);
        }
        let to = ctx.target(call, pe);
        to.require_aligned(word, size_of::<u64>());
        let (action, shape) = (Action::PutSignal(word), ByteStrides::contiguous(len));
        to.tell(|| Event::Transfer(to.transfer(action, (dest, source), shape, completion)));
        to.operate(|context| context.put_signal((dest, source, len), (word, update), to.pe, completion));
    }
}

/// Updates a signal, with no payload.
pub unsafe fn signal(call: Call, ctx: Ctx, signal: Signal, pe: i32) {
    // SAFETY: there is no local buffer.
    unsafe { put_signal(call, ctx, (ptr::null_mut(), ptr::dangling(), 0), signal, pe, Completion::Blocking) }
}
