//! The memory that a library holds while an operation is under way: a fixed pool of requests, and buffers.

use std::cell::{Cell, RefCell};
use std::mem;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use sshmem::Span;

use super::RemoteSegment;

/// How many requests a worker has.
pub const REQUESTS: usize = 512;
/// The most data that a request holds, and so the longest operation on the short path.
pub const SMALL: usize = 256;

/// Counts operations that have not finished. It is used only under the engine's lock.
#[derive(Clone, Copy)]
pub struct Counter(NonNull<Cell<u32>>);

impl Counter {
    /// # Safety
    /// `count` must stay where it is until it is zero again, or the engine has failed.
    #[inline(always)]
    pub unsafe fn new(count: &Cell<u32>) -> Counter {
        Counter(count.into())
    }

    /// One that stands in until there is a real one, and must not be used.
    pub const UNSET: Counter = Counter(NonNull::dangling());

    #[inline(always)]
    pub fn add(self, change: i32) {
        // SAFETY: the promise made to `new`.
        let count = unsafe { self.0.as_ref() };
        debug_assert!(count.get().checked_add_signed(change).is_some(), "more finished than had started");
        count.set(count.get().wrapping_add_signed(change));
    }
}

/// Spare buffers. There are never more than were once in use together, and the windows bound that.
#[derive(Clone, Default)]
pub struct Buffers(Rc<RefCell<Vec<Vec<u8>>>>);

impl Buffers {
    /// An empty buffer, with room if one has been given back.
    pub fn take(&self) -> Vec<u8> {
        self.0.borrow_mut().pop().unwrap_or_default()
    }

    #[cfg(any(test, feature = "simulation"))]
    pub fn spare_bytes(&self) -> usize {
        self.0.borrow().iter().map(Vec::capacity).sum()
    }

    pub fn give_back(&self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.0.borrow_mut().push(buffer);
    }
}

/// The memory of one operation. It starts with the library's own part.
#[repr(C)]
pub struct Request<T> {
    pub own: T,
    /// Words, so that an atomic's operands are aligned.
    data: [u64; SMALL / 8],
    counter: Counter,
    /// Whether it has any of the things below.
    has_more: bool,
    second_counter: Option<Counter>,
    /// Where its data goes when it finishes, and how much of it.
    result: (*mut u8, usize),
    /// The operation's source, if that is too long for the data.
    buffer: Vec<u8>,
}

/// Each of these needs a request of a pool, that the library has not been given or is done with.
impl<T> Request<T> {
    /// Where it has room for [`SMALL`] bytes.
    #[inline(always)]
    pub fn data(request: *mut Self) -> *mut u8 {
        request.cast::<u8>().wrapping_add(mem::offset_of!(Self, data))
    }

    /// Has the first `len` bytes of its data copied to `result`, which must be writable then, when it finishes.
    #[inline(always)]
    pub unsafe fn deliver_to(request: *mut Self, result: *mut u8, len: usize) {
        // SAFETY: see above.
        unsafe { ((*request).has_more, (*request).result) = (true, (result, len)) };
    }

    /// Has it keep `buffer` until it finishes, and gives where the bytes are.
    #[inline]
    pub unsafe fn keep(request: *mut Self, buffer: Vec<u8>) -> *const u8 {
        // SAFETY: see above.
        unsafe {
            ((*request).has_more, (*request).buffer) = (true, buffer);
            (*request).buffer.as_ptr()
        }
    }
}

/// A library's callbacks share it with the worker, hence the cells.
pub struct Requests<T> {
    /// Owned. It is a raw pointer because the library writes to the requests that it holds.
    pool: *mut [Request<T>],
    /// A stack of the requests that are free, and its height.
    stack: [Cell<*mut Request<T>>; REQUESTS],
    free: Cell<usize>,
    /// What counts the requests that nobody waits for.
    uncounted: Box<Cell<u32>>,
    buffers: Buffers,
}

impl<T: Default> Requests<T> {
    pub fn new(buffers: Buffers) -> Self {
        let request = |_| Request {
            own: T::default(),
            data: [0; _],
            counter: Counter::UNSET,
            has_more: false,
            second_counter: None,
            result: (ptr::null_mut(), 0),
            buffer: Vec::new(),
        };
        let pool: *mut [Request<T>] = Box::into_raw((0..REQUESTS).map(request).collect());
        let stack = std::array::from_fn(|index| pool.cast::<Request<T>>().wrapping_add(index).into());
        Requests { pool, stack, free: REQUESTS.into(), uncounted: Box::default(), buffers }
    }
}

impl<T> Requests<T> {
    pub fn all(&self) -> impl Iterator<Item = *mut Request<T>> + use<T> {
        let first = self.pool.cast::<Request<T>>();
        (0..REQUESTS).map(move |index| first.wrapping_add(index))
    }

    #[inline(always)]
    pub fn span(&self) -> Span {
        Span { start: self.pool.cast::<u8>() as usize, len: REQUESTS * size_of::<Request<T>>() }
    }

    pub fn free(&self) -> usize {
        self.free.get()
    }

    /// Takes a request, which holds a count of `counter` until it finishes.
    ///
    /// # Safety
    /// One must be free.
    #[inline(always)]
    pub unsafe fn take(&self, counter: Option<Counter>) -> *mut Request<T> {
        self.free.set(self.free.get() - 1);
        // SAFETY: one was free, so the stack has it. The pool's own count lasts as long as its requests.
        unsafe {
            let request = self.stack.get_unchecked(self.free.get()).get();
            (*request).counter = counter.unwrap_or(Counter::new(&self.uncounted));
            (*request).counter.add(1);
            request
        }
    }

    /// Takes one for a native operation, which the counter of its segment counts, and so does the caller's if it waits `by` one.
    ///
    /// # Safety
    /// One must be free.
    #[inline(always)]
    pub unsafe fn take_native(&self, at: &RemoteSegment, by: Option<Counter>) -> *mut Request<T> {
        // SAFETY: the caller's promise. The request is then ours.
        unsafe {
            let request = self.take(Some(at.unfinished.get()));
            if let Some(counter) = by {
                counter.add(1);
                ((*request).has_more, (*request).second_counter) = (true, by);
            }
            request
        }
    }

    /// The request that was taken last, if none has finished since.
    pub fn last_taken(&self) -> *mut Request<T> {
        self.stack[self.free.get()].get()
    }

    /// Takes a request as [`take`](Self::take) does, and copies `source` into it. Gives it, and where the copy is.
    ///
    /// # Safety
    /// One must be free, and the source readable.
    #[inline(always)]
    pub unsafe fn take_with_copy(
        &self,
        counter: Option<Counter>,
        source: *const u8,
        len: usize,
    ) -> (*mut Request<T>, *const u8) {
        // SAFETY: the caller's promise.
        unsafe {
            let request = self.take(counter);
            if len > SMALL {
                return (request, self.keep_copy(request, std::slice::from_raw_parts(source, len)));
            }
            sshmem::copy(Request::data(request), source, len);
            (request, Request::data(request))
        }
    }

    #[cold]
    unsafe fn keep_copy(&self, request: *mut Request<T>, source: &[u8]) -> *const u8 {
        let mut buffer = self.buffers.take();
        buffer.extend_from_slice(source);
        // SAFETY: the request has just been taken.
        unsafe { Request::keep(request, buffer) }
    }

    /// # Safety
    /// The request must have been taken, and the library be done with it.
    #[inline(always)]
    pub unsafe fn finish(&self, request: *mut Request<T>) {
        // SAFETY: the caller's promise.
        unsafe {
            if (*request).has_more {
                self.finish_more(&mut *request);
            }
            (*request).counter.add(-1);
            let free = self.free.replace(self.free.get() + 1);
            self.stack.get_unchecked(free).set(request);
        }
    }

    #[inline(never)]
    fn finish_more(&self, request: &mut Request<T>) {
        request.has_more = false;
        request.second_counter.take().inspect(|counter| counter.add(-1));
        if let (result, len @ 1..) = mem::replace(&mut request.result, (ptr::null_mut(), 0)) {
            // SAFETY: the promise made to `deliver_to`.
            unsafe { sshmem::copy(result, request.data.as_ptr().cast(), len) };
        }
        if request.buffer.capacity() > 0 {
            self.buffers.give_back(mem::take(&mut request.buffer));
        }
    }
}

impl<T> Drop for Requests<T> {
    fn drop(&mut self) {
        // SAFETY: the pool came from a box, and the library has let go of it.
        drop(unsafe { Box::from_raw(self.pool) });
    }
}
