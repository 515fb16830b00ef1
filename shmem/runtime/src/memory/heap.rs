//! Which parts of the symmetric heap are allocated, and which have ever been.

use std::sync::{Mutex, MutexGuard};

use sshmem::{Allocator, Block, Span};

use super::huge_pages::HugePages;
use crate::base::{Call, locked};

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

    /// The block that starts at `pointer`.
    pub fn block(&self, call: Call, pointer: *mut u8) -> Block {
        let Some(offset) = self.span.offset_of(pointer as usize, 1) else {
            call.fail(format_args!("{pointer:p} is not in the symmetric heap"))
        };
        let block = self.state().allocator.block_at(offset);
        match block {
            Some(block) if block.offset == offset => block,
            Some(block) => call.fail(format_args!(
                "{pointer:p} is not the start of a block: it is {} bytes into one of {}",
                offset - block.offset,
                block.len
            )),
            None => call.fail(format_args!(
                "{pointer:p} is not an allocated block: it was already freed, or never allocated"
            )),
        }
    }
}
