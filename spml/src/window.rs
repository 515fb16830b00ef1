//! The short path: from a symmetric address and a PE to a pointer, in a few instructions.
//!
//! The window is a cache of where neighbours' segments are mapped, filled on first use. Anything it does not
//! know is a miss, and the caller takes the general path: a PE on another host, a bad PE or address, a call
//! before init, or any call while the job is checked or profiled. So none of those costs a hit anything.
//! Its size is fixed, whatever the size of the job.
//!
//! Every access is relaxed. The bounds change only in init and finalize, which no other call may overlap, and an
//! entry publishes nothing but a mapping, which the kernel has already made for all threads.

use std::hint;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use sshmem::{Segment, Span};

/// The window covers this many consecutive PE numbers.
const WIDTH: usize = 4096;

#[repr(C, align(64))]
struct Window {
    first_pe: AtomicU32,
    /// How many PEs from the first can be hit, by loads and stores and by atomics.
    reach: [AtomicU32; 2],
    local: AtomicBool,
    /// The start and length of each segment here.
    spans: [[AtomicUsize; 2]; 3],
    /// Where each segment of each PE is mapped, or zero.
    bases: [[AtomicUsize; WIDTH]; 3],
}

static WINDOW: Window = Window {
    first_pe: AtomicU32::new(0),
    reach: [const { AtomicU32::new(0) }; 2],
    local: AtomicBool::new(false),
    spans: [const { [const { AtomicUsize::new(0) }; 2] }; 3],
    bases: [const { [const { AtomicUsize::new(0) }; WIDTH] }; 3],
};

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
    let index = pe.wrapping_sub(WINDOW.first_pe.load(Relaxed));
    if index >= WINDOW.reach[access as usize].load(Relaxed) {
        return None;
    }
    let within = |segment: Segment| {
        let offset = span(segment).offset_of(address as usize, len)?;
        // SAFETY: the reach is never more than the width.
        Some((unsafe { WINDOW.bases[segment as usize].get_unchecked(index as usize) }.load(Relaxed), offset))
    };
    let (base, offset) = within(segments[0]).or_else(|| {
        hint::cold_path();
        segments[1..].iter().find_map(|&segment| within(segment))
    })?;
    (base != 0).then(|| (base + offset) as *mut u8)
}

#[inline(always)]
fn span(segment: Segment) -> Span {
    let [start, len] = &WINDOW.spans[segment as usize];
    Span { start: start.load(Relaxed), len: len.load(Relaxed) }
}

/// Whether the window is open and has `len` bytes at `address` in the heap or the statics.
#[inline(always)]
pub fn covers(address: *const u8, len: usize) -> bool {
    let within = |segment| span(segment).offset_of(address as usize, len).is_some();
    within(Segment::Heap) || within(Segment::Statics)
}

/// Whether the window is open and the job has no network, so that ordering takes only a processor fence.
#[inline(always)]
pub fn is_local() -> bool {
    WINDOW.local.load(Relaxed)
}

/// Opens the window on `neighbours`, in ascending order, whose segments lie at `spans` here.
pub(crate) fn open(neighbours: &[u32], spans: [Span; 3], cpu_atomics: bool, local: bool) {
    let reach = (neighbours[neighbours.len() - 1] - neighbours[0] + 1).min(WIDTH as u32);
    for ([start, len], span) in WINDOW.spans.iter().zip(spans) {
        start.store(span.start, Relaxed);
        len.store(span.len, Relaxed);
    }
    WINDOW.first_pe.store(neighbours[0], Relaxed);
    WINDOW.reach[Access::Plain as usize].store(reach, Relaxed);
    WINDOW.reach[Access::Atomic as usize].store(if cpu_atomics { reach } else { 0 }, Relaxed);
    WINDOW.local.store(local, Relaxed);
}

/// Remembers where a segment of `pe` is mapped, if the window is open and that wide.
pub(crate) fn remember(segment: Segment, pe: u32, base: usize) {
    let index = pe.wrapping_sub(WINDOW.first_pe.load(Relaxed));
    if index < WINDOW.reach[Access::Plain as usize].load(Relaxed) {
        WINDOW.bases[segment as usize][index as usize].store(base, Relaxed);
    }
}

/// Makes everything a miss again.
pub(crate) fn close() {
    let reach = WINDOW.reach[Access::Plain as usize].swap(0, Relaxed) as usize;
    WINDOW.reach[Access::Atomic as usize].store(0, Relaxed);
    WINDOW.local.store(false, Relaxed);
    let entries = WINDOW.bases.iter().flat_map(|bases| &bases[..reach]).chain(WINDOW.spans.as_flattened());
    // Writing only what was set leaves untouched pages untouched.
    entries.filter(|entry| entry.load(Relaxed) != 0).for_each(|entry| entry.store(0, Relaxed));
}
