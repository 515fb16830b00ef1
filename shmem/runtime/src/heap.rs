//! The symmetric heap. Allocating and freeing are collectives of all PEs.

use std::ptr;
use std::sync::{Mutex, MutexGuard};

use sshmem::{Allocator, Block, HUGE_PAGE, MAX_ALIGNMENT, Span};

use crate::check::Argument;
use crate::huge_pages::HugePages;
use crate::runtime::Runtime;
use crate::settings::size;
use crate::setup::locked;
use crate::{Call, error};

/// Core dumps take in the heap by steps of this much, which keeps system calls out of most allocations.
const DUMP_STEP: usize = 1 << 20;

pub(crate) struct Heap {
    pub span: Span,
    pub huge_pages: HugePages,
    books: Mutex<Books>,
}

pub(crate) struct Books {
    pub allocator: Allocator,
    /// No block has ever reached past here, so the rest of the heap is still zeros.
    pub reached: usize,
    told_full: bool,
}

impl Heap {
    pub fn new(span: Span) -> Self {
        Self {
            span,
            huge_pages: HugePages::default(),
            books: Mutex::new(Books { allocator: Allocator::new(span.len), reached: 0, told_full: false }),
        }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        locked(&self.books)
    }

    /// The block that starts at `pointer`.
    fn block(&self, call: Call, pointer: *mut u8) -> Block {
        let Some(offset) = self.span.offset_of(pointer as usize, 1) else {
            call.fail(format_args!("{pointer:p} is not in the symmetric heap"))
        };
        let block = self.books().allocator.block_at(offset);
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

impl Runtime {
    /// Has `place` find room for `len` bytes. Returns the block, and how many of its bytes have been used before.
    fn place(
        &self,
        call: Call,
        len: usize,
        place: impl FnOnce(&mut Allocator) -> Option<usize>,
    ) -> Option<(*mut u8, usize)> {
        let mut books = self.heap.books();
        let Some(offset) = place(&mut books.allocator) else {
            if !std::mem::replace(&mut books.told_full, true) && self.pe() == 0 {
                let [wanted, heap, largest] =
                    [len, self.heap.span.len, books.allocator.largest_free()].map(size::display);
                error::print(error::line(format_args!(
                    "{call}: no room for {wanted} in the symmetric heap of {heap} (the largest free block is {largest}); raise {}",
                    self.settings.heap_variable
                )));
            }
            return None;
        };
        let (used_before, end) = (books.reached.saturating_sub(offset).min(len), offset + len);
        if end > books.reached.next_multiple_of(DUMP_STEP) {
            self.node.memory().dump_heap_up_to(end.next_multiple_of(DUMP_STEP));
        }
        self.heap.huge_pages.grown(self.heap.span, books.reached, end);
        books.reached = books.reached.max(end);
        if let Some(profiler) = self.profiler {
            profiler.note_heap(books.allocator.used());
        }
        Some(((self.heap.span.start + offset) as *mut u8, used_before))
    }
}

/// Allocates `len` bytes at a multiple of `alignment`, and has `prepare` fill them before any peer can see them.
/// `prepare` is told how many bytes at the start may not be zero. Gives null for no bytes or no room.
pub fn allocate_with(
    call: Call,
    len: usize,
    alignment: usize,
    prepare: impl FnOnce(*mut u8, usize),
) -> *mut u8 {
    let runtime = Runtime::of(call);
    if len == 0 {
        return ptr::null_mut();
    }
    if !alignment.is_power_of_two() {
        call.fail(format_args!("the alignment {alignment} is not a power of two"));
    }
    runtime.enter(call, &runtime.world, 0, || [("size", len.into()), ("alignment", alignment.into())]);
    // Only the heap's start is known to be aligned alike on all PEs.
    let possible = alignment <= MAX_ALIGNMENT.min(runtime.heap.span.len.next_power_of_two().max(HUGE_PAGE));
    let block = possible.then(|| runtime.place(call, len, |books| books.allocate(len, alignment))).flatten();
    if let Some((pointer, used_before)) = block {
        prepare(pointer, used_before);
    }
    runtime.barrier(call);
    block.map_or(ptr::null_mut(), |(pointer, _)| pointer)
}

/// Allocates `len` bytes at a multiple of `alignment`. Every block is aligned to a cache line at least.
pub fn allocate(call: Call, len: usize, alignment: usize) -> *mut u8 {
    allocate_with(call, len, alignment, |_, _| {})
}

/// Allocates `count` zeroed elements of `size` bytes. Pages that nothing has used stay uncommitted.
pub fn allocate_zeroed(call: Call, count: usize, size: usize) -> *mut u8 {
    // SAFETY: the bytes are the start of the new block.
    allocate_with(call, count.saturating_mul(size), 1, |block, used_before| unsafe {
        block.write_bytes(0, used_before)
    })
}

/// Frees a block, or nothing for null.
pub unsafe fn free(call: Call, pointer: *mut u8) {
    if pointer.is_null() || error::is_detached() {
        return;
    }
    let runtime = Runtime::of(call);
    let block = runtime.heap.block(call, pointer);
    runtime.enter(call, &runtime.world, 0, || [("address", Argument::Address(pointer))]);
    runtime.barrier(call);
    runtime.heap.books().allocator.free(block.offset);
}

/// Changes the length of a block, which may move. If there is no room, gives null and keeps the block.
pub unsafe fn reallocate(call: Call, pointer: *mut u8, len: usize) -> *mut u8 {
    if pointer.is_null() {
        return allocate(call, len, 1);
    }
    if len == 0 {
        // SAFETY: the contract is the same.
        unsafe { free(call, pointer) };
        return ptr::null_mut();
    }
    let runtime = Runtime::of(call);
    let block = runtime.heap.block(call, pointer);
    runtime
        .enter(call, &runtime.world, 0, || [("address", Argument::Address(pointer)), ("size", len.into())]);
    runtime.barrier(call);
    let moved = runtime
        .place(call, len, |books| books.resize(block, len))
        .map_or(ptr::null_mut(), |(moved, _)| moved);
    if !moved.is_null() && moved != pointer {
        // SAFETY: both places are in the heap, and no peer uses either between the barriers.
        unsafe { ptr::copy(pointer, moved, block.len.min(len)) };
    }
    runtime.barrier(call);
    moved
}

/// How full the heap is, in bytes. It is the same on every PE.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The size of the heap.
    pub size: usize,
    /// What its blocks take up.
    pub used: usize,
    /// The largest block that could be allocated now.
    pub largest_free: usize,
}

/// How full the heap is.
pub fn usage(call: Call) -> Usage {
    let heap = &Runtime::of(call).heap;
    let books = heap.books();
    Usage { size: heap.span.len, used: books.allocator.used(), largest_free: books.allocator.largest_free() }
}
