//! Puts, gets and signals.
//!
//! Each looks for its target in a neighbour's memory, and otherwise makes one jump to the next way of [`path`].

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;
use std::{hint, ptr};

use spml::Completion::{self, Blocking, Deferred};
use spml::address_map::Access;
use spml::net::{Channel, Remote};
use spml::{Atomic, AtomicOp, ByteStrides};
use sshmem::copy;

use super::path::{self, Posted, Target};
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
        path::post(call, ctx, dest.cast(), PutValue(value), pe)
    }
}

#[derive(Clone, Copy)]
struct PutValue<T>(T);

impl<T: Copy> Posted for PutValue<T> {
    #[inline(always)]
    fn extent(self, _: *const u8) -> Option<usize> {
        Some(size_of::<T>())
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, to: Remote) -> bool {
        // SAFETY: the put is blocking, and its source a local variable.
        unsafe { channel.try_put::<BATCHED>(to, (&raw const self.0).cast(), size_of::<T>(), Blocking) }
    }

    unsafe fn general(self, to: Target, dest: *mut u8) {
        // SAFETY: the put is blocking, and its source a local variable.
        unsafe { Bytes::<PUT, _>((&raw const self.0).cast_mut().cast(), size_of::<T>()).general(to, dest) }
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

/// Writes `count` elements.
#[inline(always)]
pub unsafe fn put<T>(
    call: Call,
    ctx: Ctx,
    dest: *mut T,
    source: *const T,
    count: usize,
    pe: i32,
    when: Completion,
) {
    // SAFETY: the caller vouches for the source, which a put only reads.
    unsafe {
        match when {
            Blocking => transfer::<PUT, T>(call, ctx, (dest, source.cast_mut()), count, pe),
            Deferred => transfer::<PUT_NBI, T>(call, ctx, (dest, source.cast_mut()), count, pe),
        }
    }
}

/// Reads `count` elements.
#[inline(always)]
pub unsafe fn get<T>(
    call: Call,
    ctx: Ctx,
    dest: *mut T,
    source: *const T,
    count: usize,
    pe: i32,
    when: Completion,
) {
    #[inline(never)]
    unsafe fn miss(dest: *mut u8, source: *const u8, len: usize, pe: i32, ctx: Ctx, call: Call) {
        // SAFETY: the caller vouches for the destination.
        unsafe { get_awaited(dest, source, len, pe, ctx, call) }
    }
    // SAFETY: the map gives only mapped memory, and the caller vouches for the destination.
    unsafe {
        if when == Deferred {
            return transfer::<GET_NBI, T>(call, ctx, (source.cast_mut(), dest), count, pe);
        }
        let (dest, source, len) = (dest.cast(), source.cast(), bytes::<T>(count));
        let Some(origin) = ctx.near(Access::Awaited, source, len, pe) else {
            return miss(dest, source, len, pe, ctx, call);
        };
        copy(dest, origin, len);
        // As in `g`.
        fence(Acquire);
    }
}

/// The kinds of transfer that wait for no answer.
const PUT: u8 = 0;
const PUT_NBI: u8 = 1;
const GET_NBI: u8 = 2;

/// Starts a transfer between a symmetric address and a local one. Streams are mostly of single words, so those get code
/// of their own.
#[inline(always)]
unsafe fn transfer<const KIND: u8, T>(
    call: Call,
    ctx: Ctx,
    (remote, local): (*mut T, *mut T),
    count: usize,
    pe: i32,
) {
    // SAFETY: either length is that of `count` elements, for which the caller vouches.
    unsafe {
        match 8_usize.is_multiple_of(size_of::<T>()) && count == 8 / size_of::<T>() {
            true => Bytes::<KIND, _>(local.cast(), Word).start(call, ctx, remote.cast(), pe),
            false => Bytes::<KIND, _>(local.cast(), bytes::<T>(count)).start(call, ctx, remote.cast(), pe),
        }
    }
}

/// The local side of such a transfer, and its length.
#[derive(Clone, Copy)]
struct Bytes<const KIND: u8, Len>(*mut u8, Len);

/// A length of 8 that takes no register.
#[derive(Clone, Copy)]
struct Word;

impl From<Word> for usize {
    #[inline(always)]
    fn from(_: Word) -> usize {
        8
    }
}

impl<const KIND: u8, Len: Copy + Into<usize>> Bytes<KIND, Len> {
    const COMPLETION: Completion = if KIND == PUT { Blocking } else { Deferred };

    #[inline(always)]
    unsafe fn start(self, call: Call, ctx: Ctx, remote: *mut u8, pe: i32) {
        let (local, len) = (self.0, self.1.into());
        // SAFETY: the map gives only mapped memory, and the caller vouches for the local side.
        unsafe {
            match ctx.near(Access::Plain, remote, len, pe) {
                Some(origin) if KIND == GET_NBI => copy(local, origin, len),
                Some(target) => copy(target, local, len),
                None => path::post(call, ctx, remote, self, pe),
            }
        }
    }
}

impl<const KIND: u8, Len: Copy + Into<usize>> Posted for Bytes<KIND, Len> {
    #[inline(always)]
    fn extent(self, _: *const u8) -> Option<usize> {
        Some(self.1.into())
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, at: Remote) -> bool {
        // SAFETY: the local side stays valid until the transfer completes.
        unsafe {
            match KIND {
                GET_NBI => channel.try_get::<BATCHED>(self.0, at, self.1.into()),
                _ => channel.try_put::<BATCHED>(at, self.0, self.1.into(), Self::COMPLETION),
            }
        }
    }

    unsafe fn general(self, to: Target, remote: *mut u8) {
        let action = if KIND == GET_NBI { Action::Get } else { Action::Put };
        // SAFETY: the local side stays valid until the transfer completes.
        unsafe {
            generally(
                &to,
                (action, Self::COMPLETION),
                (remote, self.0, ByteStrides::contiguous(self.1.into())),
            )
        }
    }
}

/// Puts or gets blocks of any shape, at a symmetric address and a local one.
#[inline(never)]
unsafe fn generally(
    to: &Target,
    how: (Action, Completion),
    (remote, local, shape): (*mut u8, *mut u8, ByteStrides),
) {
    // SAFETY: the operations check the symmetric side, and the caller vouches for the local one.
    to.operate(how, (remote, local, shape), |context| unsafe {
        match how {
            _ if shape.block == 0 || shape.count == 0 => Ok(()),
            (Action::Get, completion) => context.get(local, remote, shape, to.pe, completion),
            (_, completion) => context.put(remote, local, shape, to.pe, completion),
        }
    })
}

/// The most bytes in a get that may be a poll.
const LONGEST_POLL: usize = 64;

/// A blocking get that has missed. It may be from a neighbour all the same, in a job that has a network.
#[inline(always)]
unsafe fn get_awaited(dest: *mut u8, source: *const u8, len: usize, pe: i32, ctx: Ctx, call: Call) {
    let (remote, shape) = (source.cast_mut(), ByteStrides::contiguous(len));
    // SAFETY: the map gives only mapped memory, and the caller vouches for the destination, which is then filled.
    let value = unsafe {
        match ctx.near(Access::Plain, source, len, pe) {
            Some(origin) => copy(dest, origin, len),
            None => generally(&ctx.target(call, pe), (Action::Get, Blocking), (remote, dest, shape)),
        }
        fence(Acquire);
        // A loop that polls reads a scalar, or a record that starts with a flag.
        match len {
            4 => dest.cast::<u32>().read_unaligned().into(),
            8 => dest.cast::<u64>().read_unaligned(),
            1..=LONGEST_POLL => dest.read().into(),
            _ => return,
        }
    };
    Runtime::of(call).note_read(call, Manner::READ, (source, pe as u32), value);
}

/// The shape of a strided transfer: `nblocks` blocks of `bsize` elements. Plain `iput` has blocks of one.
#[derive(Clone, Copy, Debug)]
pub struct ElementStrides {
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

impl ElementStrides {
    /// The shape in bytes, given which stride is the `local` and which the `remote` one.
    fn strides(self, local: isize, remote: isize) -> ByteStrides {
        let (local, remote) =
            (local.saturating_mul(self.size as isize), remote.saturating_mul(self.size as isize));
        ByteStrides { block: self.bsize.saturating_mul(self.size), count: self.nblocks, local, remote }
    }
}

/// Writes evenly spaced blocks.
pub unsafe fn put_strided(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    blocks: ElementStrides,
    pe: i32,
) {
    let shape = blocks.strides(blocks.sst, blocks.dst);
    // SAFETY: the caller vouches for the blocks of the source, which a put only reads.
    unsafe { generally(&ctx.target(call, pe), (Action::Put, Blocking), (dest, source.cast_mut(), shape)) }
}

/// Reads evenly spaced blocks.
pub unsafe fn get_strided(
    call: Call,
    ctx: Ctx,
    dest: *mut u8,
    source: *const u8,
    blocks: ElementStrides,
    pe: i32,
) {
    let shape = blocks.strides(blocks.dst, blocks.sst);
    // SAFETY: the caller vouches for the blocks of the destination.
    unsafe { generally(&ctx.target(call, pe), (Action::Get, Blocking), (source.cast_mut(), dest, shape)) }
}

/// Writes one element of this PE's own symmetric memory. Unlike a put, that is complete at once.
#[inline(always)]
pub unsafe fn store<T: Copy>(call: Call, dest: *mut T, value: T) {
    tell_of_store(call, dest.cast(), ptr::null(), ByteStrides::contiguous(size_of::<T>()));
    // SAFETY: the caller vouches for the element.
    unsafe { sshmem::store(dest, value) }
}

/// The same for evenly spaced blocks.
pub unsafe fn store_strided(call: Call, dest: *mut u8, source: *const u8, blocks: ElementStrides) {
    let shape = blocks.strides(blocks.sst, blocks.dst);
    tell_of_store(call, dest, source, shape);
    // SAFETY: the caller vouches for the blocks on both sides.
    unsafe { sshmem::copy_strided((dest, shape.remote), (source, shape.local), shape.block, shape.count) }
}

#[inline(always)]
fn tell_of_store(call: Call, remote: *const u8, local: *const u8, shape: ByteStrides) {
    let runtime = Runtime::of(call);
    runtime.tell(call, || {
        let (context, pe, completion) = (&runtime.default, runtime.pe(), Blocking);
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
        to.operate(
            (Action::PutSignal(word), completion),
            (dest, source, ByteStrides::contiguous(len)),
            |context| context.put_signal((dest, source, len), (word, update), to.pe, completion),
        );
    }
}

/// Updates a signal, with no payload.
pub unsafe fn signal(call: Call, ctx: Ctx, signal: Signal, pe: i32) {
    // SAFETY: there is no local buffer.
    unsafe { put_signal(call, ctx, (ptr::null_mut(), ptr::dangling(), 0), signal, pe, Blocking) }
}
