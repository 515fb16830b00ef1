//! The symmetric heap. Allocating and freeing are collectives of all PEs.

use std::ptr;

use scoll::Kind;
use settings::size;
use sshmem::{Allocator, Block, HUGE_PAGE, MAX_ALIGNMENT, Span};

use crate::base::Call;
pub use crate::memory::NoBlock;
use crate::state::{Argument, Effect, Event, Mistake, Runtime};

/// Core dumps take in the heap by steps of this much, which keeps system calls out of most allocations.
const DUMP_STEP: usize = 1 << 20;

impl Runtime {
    /// Has `place` find room for `len` bytes. Returns the block, and how many of its bytes have been used before.
    fn place(
        &self,
        call: Call,
        len: usize,
        place: impl FnOnce(&mut Allocator) -> Option<usize>,
    ) -> Option<(*mut u8, usize)> {
        let mut state = self.heap.state();
        let Some(offset) = place(&mut state.allocator) else {
            if !std::mem::replace(&mut state.told_full, true) && self.pe() == 0 {
                let [wanted, heap, largest] =
                    [len, self.heap.span.len, state.allocator.largest_free()].map(size::display);
                call.report(format_args!("no room for {wanted} in the symmetric heap of {heap} (the largest free block is {largest}); raise {}",
                    settings::heap_variable()
                ));
            }
            return None;
        };
        let (used_before, end) = (state.reached.saturating_sub(offset).min(len), offset + len);
        if end > state.reached.next_multiple_of(DUMP_STEP) {
            self.node.memory().dump_heap_up_to(end.next_multiple_of(DUMP_STEP));
        }
        self.heap.allocated(&mut state, Block { offset, len });
        let used = state.allocator.used();
        drop(state);
        self.tell(call, || Event::Allocated { block: Block { offset, len }, used });
        Some(((self.heap.span.start + offset) as *mut u8, used_before))
    }
}

/// The most that a block can be aligned to: only the heap's start is known to be aligned alike on all PEs.
pub fn max_alignment(call: Call) -> usize {
    Runtime::of(call).heap.span.len.next_power_of_two().clamp(HUGE_PAGE, MAX_ALIGNMENT)
}

#[cold]
fn refuse_alignment(runtime: &Runtime, call: Call, alignment: usize) {
    if !std::mem::replace(&mut runtime.heap.state().told_alignment, true) && runtime.pe() == 0 {
        let most = size::display(max_alignment(call));
        call.report(format_args!(
            "the alignment {alignment} is not a power of two up to {most}, so the result is NULL"
        ));
    }
}

/// Allocates `len` bytes at a multiple of `alignment`, and has `prepare` fill them before any peer can see them.
/// `prepare` is told how many bytes at the start may not be zero. Gives null for no bytes, no room or an
/// impossible alignment.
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
    let _entered = runtime.enter(
        call,
        &runtime.world,
        0,
        || Effect::Barrier,
        || [("size", len.into()), ("alignment", alignment.into())],
    );
    let block = if alignment.is_power_of_two() && alignment <= max_alignment(call) {
        runtime.place(call, len, |allocator| allocator.allocate(len, alignment))
    } else {
        refuse_alignment(runtime, call, alignment);
        None
    };
    if let Some((pointer, used_before)) = block {
        prepare(pointer, used_before);
    }
    runtime.barrier(call, Kind::Allocate);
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
        zero(call, block, used_before)
    })
}

/// Sets `len` bytes of a block, which nothing else is using, to zero. Pages that nothing has used stay uncommitted.
pub unsafe fn zero(call: Call, start: *mut u8, len: usize) {
    // SAFETY: the contract is the same.
    unsafe { Runtime::of(call).node.memory().pages().zero(Span { start: start as usize, len }) }
}

/// Says why `pointer` is not the start of a block, if it is not.
pub fn find(call: Call, pointer: *mut u8) -> Result<(), NoBlock> {
    Runtime::of(call).heap.block(pointer).map(drop)
}

/// Frees a block, or nothing for null.
pub unsafe fn free(call: Call, pointer: *mut u8) {
    let Some(runtime) = (!pointer.is_null()).then(|| call.runtime_to_release()).flatten() else { return };
    let block = runtime.heap.block(pointer).inspect_err(|why| call.tolerate(Mistake::BadFree, why));
    // A bad free is still a barrier, which the program and the other PEs count on.
    let _entered = runtime.enter(
        call,
        &runtime.world,
        0,
        || Effect::Barrier,
        || [("address", Argument::Address(pointer))],
    );
    runtime.barrier(call, Kind::Free);
    if let Ok(block) = block {
        let mut state = runtime.heap.state();
        state.allocator.free(block.offset);
        runtime.heap.freed(&mut state, block, None);
    }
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
    let block = runtime.heap.block(pointer).unwrap_or_else(|why| call.fail(why));
    let _entered = runtime.enter(
        call,
        &runtime.world,
        0,
        || Effect::Barrier,
        || [("address", Argument::Address(pointer)), ("size", len.into())],
    );
    runtime.barrier(call, Kind::Reallocate);
    let moved = runtime
        .place(call, len, |allocator| allocator.resize(block, len))
        .map_or(ptr::null_mut(), |(moved, _)| moved);
    if let Some(offset) = runtime.heap.span.offset_of(moved as usize, 1) {
        if moved != pointer {
            let kept = runtime.heap.span_of(Block { len: block.len.min(len), ..block });
            // SAFETY: no peer uses either place between the barriers, and a block that overlaps its old place lies lower.
            unsafe { runtime.node.memory().pages().copy(moved as usize, kept) };
        }
        runtime.heap.freed(&mut runtime.heap.state(), block, Some(Block { offset, len }));
    }
    runtime.barrier(call, Kind::Reallocate);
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
    let mut state = heap.state();
    Usage { size: heap.span.len, used: state.allocator.used(), largest_free: state.allocator.largest_free() }
}
