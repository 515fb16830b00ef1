//! Which parts of the symmetric heap are allocated, and which have ever been.

use std::sync::{Mutex, MutexGuard};

use sshmem::{Allocator, Block, Span};

use super::huge_pages::HugePages;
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
    pub told_full: bool,
}

impl Heap {
    pub fn new(span: Span) -> Self {
        Self {
            span,
            huge_pages: HugePages::default(),
            state: Mutex::new(HeapState {
                allocator: Allocator::new(span.len),
                reached: 0,
                told_full: false,
            }),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, HeapState> {
        locked(&self.state)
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
pub enum NoBlock {
    #[error("{0:p} is not in the symmetric heap")]
    Outside(*mut u8),
    #[error("{pointer:p} is not the start of a block: it is {depth} bytes into one of {len}")]
    Inside { pointer: *mut u8, depth: usize, len: usize },
    #[error("{0:p} is not an allocated block: it was already freed, or never allocated")]
    Free(*mut u8),
}
