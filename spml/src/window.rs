//! The short path: from a symmetric address and a PE to a pointer, in a few instructions.
//!
//! The window is a cache of where neighbours' segments are mapped, filled on first use. Anything it does not
//! know is a miss, and the caller takes the general path: a PE on another host, a bad PE or address, a call
//! before init, or any call while the job is checked or profiled. So none of those costs a hit anything.
//! Its size is fixed, whatever the size of the job.
//!
//! The bounds change only in init and finalize, which no other call may overlap, so they are plain memory, which
//! the compiler can fold into its comparisons. Entries are relaxed: one publishes nothing but a mapping, which the
//! kernel has already made for all threads.

use std::hint;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sshmem::{Segment, Span};

/// The window covers this many consecutive PE numbers.
const WIDTH: usize = 4096;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Bounds {
    first_pe: u32,
    /// How many PEs from the first can be hit, by loads and stores and by atomics.
    reach: [u32; 2],
    local: bool,
    /// Where each segment lies here.
    spans: [Span; 3],
}

const CLOSED: Bounds =
    Bounds { first_pe: 0, reach: [0; 2], local: false, spans: [Span { start: 0, len: 0 }; 3] };

static mut BOUNDS: Bounds = CLOSED;

/// Where each segment of each PE is mapped, or zero.
static BASES: [[AtomicUsize; WIDTH]; 3] = [const { [const { AtomicUsize::new(0) }; WIDTH] }; 3];

#[inline(always)]
fn bounds() -> Bounds {
    // SAFETY: the callers of `open` and `close` keep them apart from all other calls.
    unsafe { BOUNDS }
}

/// What a pointer is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Loads and stores.
    Plain,
    /// Atomics, which some jobs must send through the network even to a neighbour.
    Atomic,
}

/// Where `pe` has the `len` bytes at `address`, if the window knows.
///
/// Pass 1 for a scalar: an aligned one cannot straddle the end of a segment.
#[inline(always)]
pub fn find(access: Access, address: *const u8, len: usize, pe: u32) -> Option<*mut u8> {
    find_in([Segment::Heap, Segment::Statics], access, address, len, pe)
}

/// Like [`find`] for one byte, in the library's own segment too.
#[inline(always)]
pub(crate) fn find_any(address: *const u8, pe: u32) -> Option<*mut u8> {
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
    let index = index(access, pe)?;
    let within = |segment: Segment| {
        let offset = bounds().spans[segment as usize].offset_of(address as usize, len)?;
        // SAFETY: the reach is never more than the width.
        Some((unsafe { BASES[segment as usize].get_unchecked(index) }.load(Relaxed), offset))
    };
    let (base, offset) = within(segments[0]).or_else(|| {
        hint::cold_path();
        segments[1..].iter().find_map(|&segment| within(segment))
    })?;
    (base != 0).then(|| (base + offset) as *mut u8)
}

#[inline(always)]
fn index(access: Access, pe: u32) -> Option<usize> {
    let index = pe.wrapping_sub(bounds().first_pe);
    (index < bounds().reach[access as usize]).then_some(index as usize)
}

/// Whether the window is open and has `len` bytes at `address` in the heap or the statics.
#[inline(always)]
pub fn covers(address: *const u8, len: usize) -> bool {
    let within =
        |segment: Segment| bounds().spans[segment as usize].offset_of(address as usize, len).is_some();
    within(Segment::Heap) || within(Segment::Statics)
}

/// Whether the window is open and the job has no network, so that ordering takes only a processor fence.
#[inline(always)]
pub fn is_local() -> bool {
    bounds().local
}

/// Opens the window on `neighbours`, in ascending order, whose segments lie at `spans` here.
///
/// # Safety
/// No other thread may be using the window.
pub(crate) unsafe fn open(neighbours: &[u32], spans: [Span; 3], cpu_atomics: bool, local: bool) {
    let width = (neighbours[neighbours.len() - 1] - neighbours[0] + 1).min(WIDTH as u32);
    let reach = [width, if cpu_atomics { width } else { 0 }];
    // SAFETY: the caller's promise.
    unsafe { BOUNDS = Bounds { first_pe: neighbours[0], reach, local, spans } };
}

/// Remembers where a segment of `pe` is mapped, if the window is open and that wide.
pub(crate) fn remember(segment: Segment, pe: u32, base: usize) {
    if let Some(index) = index(Access::Plain, pe) {
        BASES[segment as usize][index].store(base, Relaxed);
    }
}

/// Makes everything a miss again.
///
/// # Safety
/// As for [`open`], if it is open.
pub(crate) unsafe fn close() {
    let width = bounds().reach[Access::Plain as usize] as usize;
    if width > 0 {
        // SAFETY: the caller's promise.
        unsafe { BOUNDS = CLOSED };
    }
    let entries = BASES.iter().flat_map(|bases| &bases[..width]);
    // Writing only what was set leaves untouched pages untouched.
    entries.filter(|entry| entry.load(Relaxed) != 0).for_each(|entry| entry.store(0, Relaxed));
}
