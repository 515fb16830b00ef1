//! What `SHMEM_CHECK` adds: the checks for mistakes that cost time.
//!
//! A checked job keeps the short path closed, so every call comes by here and an unchecked one pays nothing.
//! Destroyed handles, pSync arrays and locks are checked where they are used.

mod arguments;
mod deadlock;
mod shape;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use arguments::Argument;

use crate::Call;
use crate::runtime::Runtime;

#[derive(Default)]
pub struct Checker {
    /// It guards no data.
    threaded: AtomicBool,
}

impl Checker {
    /// Notes that the program has asked to have several threads in the library at once.
    pub fn expect_threads(&self) {
        self.threaded.store(true, Relaxed);
    }

    /// Whether a thread that is stuck means that the PE is.
    pub fn is_single_threaded(&self) -> bool {
        !self.threaded.load(Relaxed)
    }

    /// Ends the job if `len` bytes at `address` are in the heap but not within one block.
    pub fn access(&self, runtime: &Runtime, call: Call, address: *const u8, len: usize, pe: u32) {
        let Some(offset) = runtime.heap.span.offset_of(address as usize, 1).filter(|_| len > 0) else {
            return;
        };
        let block = runtime.heap.books().allocator.block_at(offset);
        let bytes = format_args!("{len} bytes at {address:p} on PE {pe}");
        match block {
            None => call
                .fail(format_args!("{bytes} are in no block: they were freed, or lie past the end of one")),
            Some(block) if len > (block.offset + block.len).saturating_sub(offset) => {
                call.fail(format_args!(
                    "{bytes} run past the end of a block: they start at byte {} of its {}",
                    offset - block.offset,
                    block.len
                ))
            }
            Some(_) => {}
        }
    }
}
