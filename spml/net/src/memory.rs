//! Checked access to the segments of this host's PEs, and the copies between strided memory and messages.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use sshmem::Span;

use crate::types::{Error, Job, MAX_SEGMENTS, Result};

/// Equally spaced blocks: of this process's memory, or of a [`HostAddress`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided<First = *mut u8> {
    pub first: First,
    pub block: usize,
    pub count: usize,
    pub stride: isize,
}

impl<First> Strided<First> {
    #[inline(always)]
    pub fn one(first: First, len: usize) -> Self {
        Strided { first, block: len, count: 1, stride: 0 }
    }

    #[inline(always)]
    pub fn bytes(&self) -> usize {
        self.block * self.count
    }

    #[inline(always)]
    pub fn at<Other>(&self, first: Other) -> Strided<Other> {
        Strided { first, block: self.block, count: self.count, stride: self.stride }
    }
}

impl Strided {
    /// Packs the blocks at `out`.
    ///
    /// # Safety
    /// They must be readable, and `out` have room for them.
    #[inline(always)]
    pub unsafe fn gather(&self, out: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe {
            match self.count {
                1 => sshmem::copy(out, self.first, self.block),
                count => sshmem::copy_strided(
                    (out, self.block as isize),
                    (self.first, self.stride),
                    self.block,
                    count,
                ),
            }
        }
    }

    /// Fills the blocks from `packed`.
    ///
    /// # Safety
    /// They must be writable, and `packed` as long as all of them.
    #[inline(always)]
    pub unsafe fn scatter(&self, packed: *const u8) {
        // SAFETY: the contract is the same.
        unsafe {
            match self.count {
                1 => sshmem::copy(self.first, packed, self.block),
                count => sshmem::copy_strided(
                    (self.first, self.stride),
                    (packed, self.block as isize),
                    self.block,
                    count,
                ),
            }
        }
    }
}

/// A place on a host, as records name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostAddress {
    /// The PE's index on the host, times [`MAX_SEGMENTS`], plus the segment.
    pub segment: usize,
    pub offset: usize,
}

impl HostAddress {
    #[inline(always)]
    pub fn new(index: u16, segment: u8, offset: usize) -> HostAddress {
        HostAddress { segment: usize::from(index) * MAX_SEGMENTS + usize::from(segment), offset }
    }
}

/// The segments that this PE applies records to.
pub struct HostMemory {
    job: Arc<dyn Job>,
    /// The host's PEs, by index.
    members: Vec<u32>,
    segments: Vec<Entry>,
    /// The segments that have been reached since the last [`notify`](Self::notify).
    touched: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Empty until first used.
    span: Span,
    /// The span's length while the segment is listed as touched, and otherwise zero. So one comparison checks
    /// an access and finds whether it is the first.
    open: usize,
}

impl HostMemory {
    pub fn new(job: Arc<dyn Job>, members: &[u32]) -> HostMemory {
        let segments = vec![Entry::default(); members.len() * MAX_SEGMENTS];
        HostMemory { job, members: members.into(), segments, touched: Vec::new() }
    }

    /// Where `blocks` are, if all of them lie in their segment.
    #[inline(always)]
    pub fn locate(&mut self, blocks: Strided<HostAddress>) -> Result<Strided> {
        let HostAddress { segment, offset } = blocks.first;
        let end = || {
            let reach = blocks.stride.checked_mul(blocks.count.checked_sub(1)?.try_into().ok()?)?;
            offset.max(offset.checked_add_signed(reach)?).checked_add(blocks.block.max(1))
        };
        let end = end().unwrap_or(usize::MAX);
        let start = match self.segments.get(segment) {
            Some(entry) if end <= entry.open => entry.span.start,
            _ => self.open(segment, offset, end)?,
        };
        Ok(blocks.at((start + offset) as *mut u8))
    }

    /// Where the word of `width` bytes at `place` is, if it is aligned and lies in its segment.
    #[inline(always)]
    pub fn locate_word(&mut self, place: HostAddress, width: usize) -> Result<*mut u8> {
        let word = self.locate(Strided::one(place, width))?.first;
        if word.addr() & (width - 1) != 0 {
            return Err(refused(place.segment, place.offset, "is not aligned for an atomic operation"));
        }
        Ok(word)
    }

    #[cold]
    fn open(&mut self, segment: usize, offset: usize, end: usize) -> Result<usize> {
        let outside = || refused(segment, offset, "is outside symmetric memory");
        let entry = self.segments.get_mut(segment).ok_or_else(outside)?;
        if entry.span.len == 0 {
            entry.span =
                self.job.segment(self.members[segment / MAX_SEGMENTS], (segment % MAX_SEGMENTS) as u8)?;
        }
        if end > entry.span.len {
            return Err(outside());
        }
        entry.open = entry.span.len;
        self.touched.push(segment);
        Ok(entry.span.start)
    }

    /// Hints that `place`, which need not exist, is about to be used.
    #[inline(always)]
    pub fn prefetch(&self, place: HostAddress) {
        if let Some(entry) = self.segments.get(place.segment) {
            sshmem::prefetch(entry.span.start.wrapping_add(place.offset) as *const u8, false);
        }
    }

    /// Wakes the PEs whose segments have been reached, since they may be waiting for what was written.
    pub fn notify(&mut self) {
        if self.touched.is_empty() {
            return;
        }
        // SeqCst: see `EventCount`.
        fence(SeqCst);
        for segment in self.touched.drain(..) {
            self.segments[segment].open = 0;
            self.job.wake(self.members[segment / MAX_SEGMENTS]);
        }
    }
}

#[cold]
fn refused(segment: usize, offset: usize, why: &str) -> Error {
    Error(format!("an access at offset {offset} of segment {} {why}", segment % MAX_SEGMENTS))
}
