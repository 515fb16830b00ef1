//! The short path: from a symmetric address and a PE to a pointer, or to a place for the network, in a few
//! instructions.
//!
//! The map is a cache of where neighbours' segments are mapped, filled on first use. Anything it does not know is a
//! miss, and the caller takes a longer path: a PE on another host, a bad PE or address, a call before init, or any
//! call while the job is checked or profiled. So none of those costs a hit anything. It has an entry for every PE from
//! the first neighbour to the last. So where PEs are placed in blocks, one on another host misses at the first test.
//!
//! The bounds change only in init and finalize, which no other call may overlap, so they are plain memory, which
//! the compiler can fold into its comparisons. Entries are relaxed: one publishes nothing but a mapping, which the
//! kernel has already made for all threads.

use std::arch::asm;
use std::ffi::c_void;
use std::mem::offset_of;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{hint, ptr};

use sshmem::{Segment, Span};

use crate::net::SMALL;

/// What a pointer is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Loads and stores.
    Plain,
    /// Atomics, which some jobs must send through the network even to a neighbour.
    Atomic,
    /// A get or an atomic whose result the program may be waiting for. In a job with a network it always misses,
    /// so that the caller can drive that for a loop of such reads.
    Awaited,
    /// An atomic that only reads. It misses where an awaited one does, and also in the PE's own memory, where it is
    /// most likely a poll.
    Polled,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Bounds {
    /// This PE's number, and the size of the job.
    pe: u32,
    n_pes: u32,
    /// The PE that the entries begin with.
    first: u32,
    /// For each kind of access, how many entries can be hit: all or none.
    reach: [u32; 3],
    segments: [Mapped; Segment::COUNT],
    /// Whether there is a network, and all PEs are known to have the same statics.
    has_far_statics: bool,
    /// With a network, the offsets in the heap at which any small operation fits, so that its length need not be added.
    far_heap_len: usize,
}

/// Where the map is, for C programs, which inline [`find`]. Its first 72 bytes are `struct ferrite_map` of
/// `shmem_inline.h`, and so part of the ABI.
pub const ADDRESS: *const c_void = {
    assert!(matches!([Access::Plain as u8, Access::Atomic as u8, Access::Awaited as u8], [0, 1, 2]));
    assert!(matches!([Segment::Heap as u8, Segment::Statics as u8], [0, 1]));
    assert!(matches!(
        [offset_of!(Bounds, pe), offset_of!(Bounds, n_pes), offset_of!(Bounds, first)],
        [0, 4, 8]
    ));
    assert!(
        offset_of!(Bounds, reach) == 12 && offset_of!(Bounds, segments) == 24 && size_of::<Mapped>() == 24
    );
    assert!(offset_of!(Mapped, span.len) == 8 && offset_of!(Mapped, shifts) == 16);
    (&raw const BOUNDS).cast()
};

#[derive(Clone, Copy)]
#[repr(C)]
struct Mapped {
    /// Where the segment lies here.
    span: Span,
    /// For each entry's PE, one more than the distance from here to where that one's is mapped, or zero if that is unknown.
    shifts: *const AtomicUsize,
}

const CLOSED: Bounds = Bounds {
    pe: 0,
    n_pes: 0,
    first: 0,
    reach: [0; 3],
    has_far_statics: false,
    far_heap_len: 0,
    segments: [Mapped { span: Span { start: 0, len: 0 }, shifts: ptr::null() }; _],
};

static mut BOUNDS: Bounds = CLOSED;

#[inline(always)]
fn bounds() -> Bounds {
    // SAFETY: the callers of `Entries::open` and `Entries::drop` keep them apart from all other calls.
    unsafe { BOUNDS }
}

/// Where `len` bytes, at least one, begin in `segment`. It takes fewer instructions than [`Span::offset_of`].
#[inline(always)]
fn offset_in(segment: Segment, address: *const u8, len: usize) -> Option<usize> {
    let span = bounds().segments[segment as usize].span;
    let offset = address.addr().wrapping_sub(span.start);
    (offset.checked_add(len.wrapping_sub(1))? < span.len).then_some(offset)
}

/// Where `pe` has the `len` bytes at `address`, if the map knows.
///
/// Pass 1 for a scalar: an aligned one cannot straddle the end of a segment.
#[inline(always)]
pub fn find(access: Access, address: *const u8, len: usize, pe: u32) -> Option<*mut u8> {
    find_in([Segment::Heap, Segment::Statics], access, address, len, pe)
}

/// Like [`find`] for one byte, in the library's own segment too.
#[inline(always)]
pub fn find_any(address: *const u8, pe: u32) -> Option<*mut u8> {
    find_in([Segment::Runtime, Segment::Heap, Segment::Statics], Access::Plain, address, 1, pe)
}

#[inline(always)]
fn find_in<const N: usize>(
    segments: [Segment; N],
    access: Access,
    address: *const u8,
    len: usize,
    pe: u32,
) -> Option<*mut u8> {
    let reach = bounds().reach[(access as usize).min(Access::Awaited as usize)];
    let index = Some(pe.wrapping_sub(bounds().first)).filter(|&index| index < reach)?;
    // This PE's own entry is 1.
    let shift = |segment| {
        NonZero::new(shift(segment, index)).filter(|shift| access != Access::Polled || shift.get() != 1)
    };
    let shifted = |shift: NonZero<usize>| address.addr().wrapping_add(shift.get() - 1) as *mut u8;
    if offset_in(segments[0], address, len).is_some() {
        return shift(segments[0]).map(shifted);
    }
    hint::cold_path();
    let segment = segments[1..].iter().find(|&&segment| offset_in(segment, address, len).is_some())?;
    let found = shifted(shift(*segment)?);
    // SAFETY: it does nothing, but gives this path an end of its own, which saves it a jump back to the first's.
    unsafe { asm!("", options(nomem, nostack, preserves_flags)) };
    Some(found)
}

/// The entry at `index`, which must be within reach.
#[inline(always)]
fn shift(segment: Segment, index: u32) -> usize {
    // SAFETY: the reach never exceeds the number of entries.
    unsafe { &*bounds().segments[segment as usize].shifts.add(index as usize) }.load(Relaxed)
}

/// Where the `len` bytes at `address` lie in the heap of any PE, or else in the `STATICS`, if the map is open and the job
/// has a network. Only the first [`SMALL`] bytes are sure to be there.
#[inline(always)]
pub fn far_offset<const STATICS: bool>(address: *const u8, len: usize) -> Option<usize> {
    if STATICS {
        return offset_in(Segment::Statics, address, len).filter(|_| bounds().has_far_statics);
    }
    let offset = address.addr().wrapping_sub(address_of::<false>(0).addr());
    (offset < bounds().far_heap_len).then_some(offset)
}

/// The address that has such an `offset`.
#[inline(always)]
pub fn address_of<const STATICS: bool>(offset: usize) -> *mut u8 {
    let segment = if STATICS { Segment::Statics } else { Segment::Heap };
    bounds().segments[segment as usize].span.start.wrapping_add(offset) as *mut u8
}

/// Whether the map is open and has `len` bytes at `address` in the heap or the statics.
#[inline(always)]
pub fn covers(address: *const u8, len: usize) -> bool {
    offset_in(Segment::Heap, address, len).is_some() || offset_in(Segment::Statics, address, len).is_some()
}

/// Whether the map is open and the job has no network, so that ordering takes only a processor fence.
#[inline(always)]
pub fn is_local() -> bool {
    bounds().reach[Access::Awaited as usize] != 0
}

/// What kind of job the map is opened for.
pub(crate) struct Policy {
    pub has_network: bool,
    pub cpu_atomics: bool,
    pub common_statics: bool,
}

/// The entries of the map. It closes when they are dropped.
pub(crate) struct Entries {
    pes: Range<u32>,
    spans: [Span; Segment::COUNT],
    shifts: Box<[AtomicUsize]>,
}

impl Entries {
    /// Empty entries for `pes`, among which are all the neighbours. `span` says where each segment lies here.
    pub fn new(pes: Range<u32>, span: impl Fn(Segment) -> Span) -> Self {
        // SAFETY: zero is a valid entry.
        let shifts = unsafe { Box::new_zeroed_slice(Segment::COUNT * pes.len()).assume_init() };
        Self { pes, spans: Segment::ALL.map(span), shifts }
    }

    fn of(&self, segment: Segment) -> &[AtomicUsize] {
        &self.shifts[segment as usize * self.pes.len()..][..self.pes.len()]
    }

    /// Opens the map on these entries, for `pe`, one of `n_pes`.
    ///
    /// # Safety
    /// No other thread may be using the map, now or when the entries are dropped.
    pub unsafe fn open(&self, (pe, n_pes): (u32, u32), policy: Policy) {
        let span = |segment| self.spans[segment as usize];
        let is_open = [true, policy.cpu_atomics, !policy.has_network];
        let bounds = Bounds {
            pe,
            n_pes,
            first: self.pes.start,
            reach: is_open.map(|is_open| if is_open { self.pes.len() as u32 } else { 0 }),
            segments: Segment::ALL
                .map(|segment| Mapped { span: span(segment), shifts: self.of(segment).as_ptr() }),
            has_far_statics: policy.has_network && policy.common_statics,
            far_heap_len: if policy.has_network { span(Segment::Heap).len.saturating_sub(SMALL) } else { 0 },
        };
        // SAFETY: no other thread is using the map.
        unsafe { BOUNDS = bounds };
    }

    /// Remembers where a segment of `pe`, a neighbour, is mapped.
    #[inline]
    pub fn remember(&self, segment: Segment, pe: u32, base: usize) {
        let entry = &self.of(segment)[(pe - self.pes.start) as usize];
        // Tested first, so that threads on the general path do not fight over the cache line.
        if entry.load(Relaxed) == 0 {
            // Segments start on pages, so this is never zero.
            entry.store(base.wrapping_sub(self.spans[segment as usize].start) + 1, Relaxed);
        }
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        if bounds().segments[0].shifts == self.shifts.as_ptr() {
            // SAFETY: whoever opened the map keeps other threads from it while the entries are dropped.
            unsafe { BOUNDS = CLOSED };
        }
    }
}
