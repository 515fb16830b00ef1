//! Checked access to this PE's regions, and the copies between strided memory and messages.

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, fence};

use crate::wire::Span;
use crate::{Atomic, AtomicOp, Error, Region, Result};

/// Equally spaced blocks of this process's memory.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub first: *mut u8,
    pub block: usize,
    pub count: usize,
    pub stride: isize,
}

impl Blocks {
    pub fn bytes(&self) -> usize {
        self.block * self.count
    }

    #[inline]
    pub fn nth(&self, index: usize) -> *mut u8 {
        self.first.wrapping_offset(self.stride.wrapping_mul(index as isize))
    }

    /// Appends the blocks to `out`.
    ///
    /// # Safety
    /// They must be readable.
    #[inline]
    pub unsafe fn gather(&self, out: &mut Vec<u8>) {
        out.reserve(self.bytes());
        // SAFETY: the room was reserved, and is filled before it is counted.
        unsafe {
            let end = out.as_mut_ptr().add(out.len());
            for index in 0..self.count {
                copy(self.nth(index), end.add(index * self.block), self.block);
            }
            out.set_len(out.len() + self.bytes());
        }
    }

    /// Fills the blocks from `data`.
    ///
    /// # Safety
    /// They must be writable, and `data` as long as all of them.
    #[inline]
    pub unsafe fn scatter(&self, data: &[u8]) {
        for index in 0..self.count {
            // SAFETY: the caller's promise.
            unsafe { copy(data.as_ptr().add(index * self.block), self.nth(index), self.block) };
        }
    }
}

/// Copies `len` bytes. An aligned word is read or written in one access, so nobody sees half of it.
///
/// # Safety
/// As for [`ptr::copy`].
#[inline]
pub unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    macro_rules! word {
        ($int:ty, $atomic:ty) => {{
            let (from, to) = (from.cast::<$int>(), to.cast::<$int>());
            // Volatile rather than atomic, since the source may be mapped read-only.
            let value = if from.is_aligned() { from.read_volatile() } else { from.read_unaligned() };
            if to.is_aligned() {
                <$atomic>::from_ptr(to).store(value, Relaxed)
            } else {
                to.write_unaligned(value)
            }
        }};
    }
    // Whoever sees these bytes must also see the earlier operations that they were fenced behind.
    fence(Release);
    // SAFETY: the caller's promise; alignment is tested.
    unsafe {
        match len {
            8 => word!(u64, AtomicU64),
            4 => word!(u32, AtomicU32),
            2 => word!(u16, AtomicU16),
            _ => ptr::copy(from, to, len),
        }
    }
}

/// The regions that peers may reach.
#[derive(Clone, Copy)]
pub struct Memory([Region; 3]);

impl Memory {
    /// # Safety
    /// The regions must be readable and writable for as long as this is used.
    pub unsafe fn new(regions: [Region; 3]) -> Memory {
        Memory(regions)
    }

    /// The blocks that `span` names, if all of them lie in their region.
    #[inline]
    pub fn locate(&self, span: Span) -> Result<Blocks> {
        let Span { segment, offset, block, count, stride } = span;
        let inside = || {
            let region = self.0.get(usize::from(segment))?;
            let reach = stride.checked_mul(count.checked_sub(1)?.try_into().ok()?)?;
            let end = offset.max(offset.checked_add_signed(reach)?).checked_add(block)?;
            (end <= region.len).then(|| Blocks {
                first: region.base.wrapping_add(offset),
                block,
                count,
                stride,
            })
        };
        inside().ok_or_else(|| refused(span, "is outside symmetric memory"))
    }

    /// Hints that `word` is about to be used.
    #[inline]
    pub fn prefetch(&self, word: Span) {
        let Some(region) = self.0.get(usize::from(word.segment)) else { return };
        let _address = region.base.wrapping_add(word.offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch of any address is harmless.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast())
        };
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch of any address is harmless.
        unsafe {
            std::arch::asm!("prfm pstl1keep, [{}]", in(reg) _address, options(nostack, preserves_flags))
        };
    }

    /// Applies `atomic` to `word` and gives the value it had.
    #[inline]
    pub fn update(&self, word: Span, atomic: Atomic) -> Result<u64> {
        let address = self.locate(word)?.first;
        if address.addr() & (atomic.width() - 1) != 0 {
            return Err(refused(word, "is not aligned for an atomic operation"));
        }
        // Sequentially consistent, like neighbours' atomics on the same word: locks are built on these.
        macro_rules! update {
            ($int:ty, $atomic:ty) => {{
                // SAFETY: the word is aligned and lies in a region.
                let word = unsafe { <$atomic>::from_ptr(address.cast()) };
                let operand = atomic.operand as $int;
                match atomic.op {
                    AtomicOp::Fetch => word.load(SeqCst),
                    AtomicOp::Swap => word.swap(operand, SeqCst),
                    AtomicOp::CompareSwap => word
                        .compare_exchange(atomic.compare as $int, operand, SeqCst, SeqCst)
                        .unwrap_or_else(|old| old),
                    AtomicOp::Add => word.fetch_add(operand, SeqCst),
                    AtomicOp::And => word.fetch_and(operand, SeqCst),
                    AtomicOp::Or => word.fetch_or(operand, SeqCst),
                    AtomicOp::Xor => word.fetch_xor(operand, SeqCst),
                }
            }};
        }
        Ok(if atomic.wide { update!(u64, AtomicU64) } else { update!(u32, AtomicU32).into() })
    }
}

#[cold]
fn refused(span: Span, why: &str) -> Error {
    let bytes = span.block.saturating_mul(span.count);
    Error(format!("an access of {bytes} bytes at offset {} of segment {} {why}", span.offset, span.segment))
}
