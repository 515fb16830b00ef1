//! Which parts of the symmetric heap are allocated, and which have ever been.

use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use sshmem::{Allocator, Block, HUGE_PAGE, Span};

use super::huge_pages::HugePages;
use super::reclaim::{self, Reclaimer};
use crate::base::locked;

pub(crate) struct Heap {
    pub span: Span,
    pub huge_pages: HugePages,
    state: Mutex<HeapState>,
}

pub(crate) struct HeapState {
    pub allocator: Allocator,
    /// No block has ever reached past here, so the rest of the heap is still zeros.
    pub reached: usize,
    /// Each reason for a null result is given once.
    pub told_full: bool,
    pub told_alignment: bool,
    /// None if the network has pinned the heap.
    reclaimer: Option<Reclaimer>,
}

impl Heap {
    pub fn new(span: Span, pinned: bool) -> Self {
        Self {
            span,
            huge_pages: HugePages::default(),
            state: Mutex::new(HeapState {
                allocator: Allocator::new(span.len),
                reached: 0,
                told_full: false,
                told_alignment: false,
                reclaimer: (!pinned).then(Reclaimer::default),
            }),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, HeapState> {
        locked(&self.state)
    }

    /// Notes that `block` has been allocated.
    #[inline]
    pub fn allocated(&self, state: &mut HeapState, block: Block) {
        let (end, span) = (block.offset + block.len, self.span_of(block));
        let grown = end / HUGE_PAGE > state.reached / HUGE_PAGE;
        if grown {
            self.huge_pages.watch(self.span_of(Block { offset: state.reached, len: end - state.reached }));
        }
        state.reached = state.reached.max(end);
        if let Some(reclaimer) = state.reclaimer.as_mut().filter(|reclaimer| !reclaimer.is_idle()) {
            reclaimer.allocated(span, Instant::now(), |span| self.release(span));
        }
        if grown || block.len >= HUGE_PAGE {
            self.huge_pages.expect_filling();
        }
    }

    /// Notes that nothing of `block` is in use any more, by this PE or another, except what overlaps `kept`.
    #[inline]
    pub fn freed(&self, state: &mut HeapState, block: Block, kept: Option<Block>) {
        if let Some(reclaimer) =
            state.reclaimer.as_mut().filter(|it| block.len >= reclaim::LARGE || !it.is_idle())
        {
            let (now, kept) = (Instant::now(), kept.map(|kept| self.span_of(kept)).unwrap_or_default());
            for span in reclaim::outside(self.span_of(block), kept) {
                reclaimer.freed(span, now, |span| self.release(span));
            }
        }
    }

    #[cold]
    fn release(&self, span: Span) {
        // SAFETY: the reclaimer names only what is free, and a pinned heap has none.
        unsafe { sshmem::release(span) };
        self.huge_pages.watch(span);
    }

    /// The addresses of `block`.
    #[inline]
    pub fn span_of(&self, block: Block) -> Span {
        Span { start: self.span.start + block.offset, len: block.len }
    }

    /// The block that starts at `pointer`, or why there is none.
    #[inline]
    pub fn block(&self, pointer: *mut u8) -> Result<Block, NoBlock> {
        let offset = self.span.offset_of(pointer as usize, 1).ok_or(NoBlock::Outside(pointer))?;
        match self.state().allocator.block_at(offset) {
            Some(block) if block.offset == offset => Ok(block),
            Some(block) => Err(NoBlock::Inside { pointer, depth: offset - block.offset, len: block.len }),
            None => Err(NoBlock::Free(pointer)),
        }
    }
}

/// Why a pointer is not that of a block.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum NoBlock {
    #[error("{0:p} is not in the symmetric heap")]
    Outside(*mut u8),
    #[error("{pointer:p} is not the start of a block: it is {depth} bytes into one of {len}")]
    Inside { pointer: *mut u8, depth: usize, len: usize },
    #[error("{0:p} is not an allocated block: it was already freed, or never allocated")]
    Free(*mut u8),
}
