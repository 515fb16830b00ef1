//! What one PE's program runs on. It uses its channels as the runtime does.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::task::Poll;

use scoll::{AlltoallShape, Kernel, TeamOps};
use spml_net::simulation::{Fabric, Pe};
use spml_net::{ByteStrides, Channel, Completion, Remote, Result};
use sshmem::{Atomic, AtomicOp};

use crate::job::Shared;

/// One PE. An operation that fails is a panic, since the engine's own tests see to failures.
pub struct Process<'a> {
    /// Its thread in the simulation.
    pub pe: Pe<'a>,
    default: &'a Channel,
    collectives: &'a Channel,
    job: &'a Shared,
}

fn add(operand: u64) -> Atomic {
    Atomic { op: AtomicOp::Add, wide: true, operand, compare: 0 }
}

impl<'a> Process<'a> {
    pub(crate) fn new(pe: Pe<'a>, [default, collectives]: &'a [Channel; 2], job: &'a Shared) -> Self {
        Self { pe, default, collectives, job }
    }

    /// The start of its heap.
    pub fn heap(&self) -> *mut u8 {
        self.job.heap(self.pe.me)
    }

    fn remote(&self, address: *const u8, pe: u32) -> Remote {
        self.job.remote((self.pe.me, address), pe)
    }

    fn is_neighbour(&self, pe: u32) -> bool {
        self.job.setup.hosts[pe as usize] == self.job.setup.hosts[self.pe.me as usize]
    }

    fn host(&self) -> &(Vec<u32>, RefCell<Vec<u32>>) {
        &self.job.hosts[self.job.setup.hosts[self.pe.me as usize] as usize]
    }

    /// Has the neighbours that wait for a store look again, as they would by spinning.
    pub(crate) fn rouse_neighbours(&self) {
        self.host().1.take().into_iter().for_each(|pe| self.pe.wake(pe));
    }

    fn operate(&self, operation: impl FnOnce(&mut Pe) -> Result<()>) {
        operation(&mut { self.pe }).unwrap_or_else(|why| panic!("PE {}: {why}", self.pe.me));
    }

    fn completion(&self) -> Completion {
        if self.job.setup.fabric == Fabric::Messages { Completion::Blocking } else { Completion::Deferred }
    }

    fn count_work(&self, len: usize) {
        self.job.work[self.pe.me as usize].update(|bytes| bytes + len);
    }

    /// Has the program's small operations wait in batches on any network, as `shmem_session_start` does.
    pub fn start_session(&self) {
        self.default.session(true);
    }

    /// Writes the word at `source` to the symmetric `dest` on `pe`.
    ///
    /// # Safety
    /// Both must be valid.
    pub unsafe fn put_word(&self, dest: *mut u64, source: *const u64, pe: u32) {
        let (to, word) = (self.remote(dest.cast(), pe), ByteStrides::contiguous(8));
        // SAFETY: the caller vouches for the words.
        unsafe {
            match self.is_neighbour(pe) {
                true => self.job.address(to).copy_from(source.cast(), 8),
                false => {
                    self.operate(|wait| self.default.put(to, source.cast(), word, Completion::Blocking, wait))
                }
            }
        }
    }

    /// Reads the symmetric word at `source` on `pe` into `dest`, by the next quiet.
    ///
    /// # Safety
    /// Both must be valid until then.
    pub unsafe fn get_word(&self, dest: *mut u64, source: *const u64, pe: u32) {
        let (dest, from, word) =
            (dest.cast::<u8>(), self.remote(source.cast(), pe), ByteStrides::contiguous(8));
        // SAFETY: the caller vouches for the words.
        unsafe {
            if self.is_neighbour(pe) {
                dest.copy_from(self.job.address(from), 8);
            } else if !(self.default.is_batched(false) && self.default.try_get::<true>(dest, from, 8)) {
                self.operate(|wait| self.default.get(dest, from, word, Completion::Deferred, wait));
            }
        }
    }

    /// Adds one to the symmetric `word` on `pe`, by the next quiet.
    pub fn increment(&self, word: *mut u64, pe: u32) {
        let (at, nowhere) = (self.remote(word.cast(), pe), ptr::null_mut());
        // SAFETY: the word lies in a segment, and nothing is fetched.
        unsafe {
            if self.is_neighbour(pe) {
                add(1).update(self.job.address(at));
            } else if !(self.default.is_batched(true) && self.default.try_atomic::<true>(at, add(1), nowhere))
            {
                self.operate(|wait| self.default.atomic(at, add(1), nowhere, wait));
            }
        }
    }

    /// Completes the program's operations.
    pub fn quiet(&self) {
        self.operate(|wait| self.default.quiet(None, wait));
    }
}

impl TeamOps for Process<'_> {
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        assert!(self.is_neighbour(pe), "PE {} reached into PE {pe} of another host", self.pe.me);
        self.job.address(self.remote(address, pe))
    }

    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        self.count_work(len);
        if !self.job.is_hollow {
            // SAFETY: the caller vouches for both ranges.
            unsafe { dest.copy_from(source, len) }
        }
    }

    unsafe fn apply(&self, kernel: Kernel, out: *mut u8, a: *const u8, b: *const u8, len: usize) {
        self.count_work(len);
        if !self.job.is_hollow {
            // SAFETY: the caller vouches for the arrays.
            unsafe { kernel.apply(out, a, b, len) }
        }
    }

    unsafe fn put(&self, to: *mut u8, from: *const u8, shape: AlltoallShape, pe: u32) {
        let AlltoallShape { size, count, dest, source } = shape;
        let shape = match shape.is_contiguous() {
            true => ByteStrides::contiguous(size * count),
            false => ByteStrides { block: size, count, local: source as isize, remote: dest as isize },
        };
        // SAFETY: the caller keeps the source until `finish_sending`.
        self.operate(|wait| unsafe {
            self.collectives.put(self.remote(to, pe), from, shape, self.completion(), wait)
        });
    }

    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    ) {
        let (payload, flag) =
            ((len > 0).then(|| (self.remote(dest, pe), source, len)), self.remote(flag.as_ptr().cast(), pe));
        // SAFETY: the caller vouches for the arrays and the flag, and keeps the source until `finish_sending`.
        unsafe {
            if self.is_neighbour(pe) {
                payload.inspect(|&(dest, source, len)| self.copy(self.job.address(dest), source, len));
                add(amount).update(self.job.address(flag));
                return self.pe.wake(pe);
            }
            self.operate(|wait| {
                self.collectives.put_signal(payload, (flag, add(amount)), self.completion(), wait)
            });
        }
    }

    fn finish_sending(&self) {
        if self.completion() == Completion::Deferred {
            self.operate(|wait| self.collectives.dispatch(wait));
        }
    }

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        let (from, shape) = (self.remote(source, pe), ByteStrides::contiguous(len));
        // SAFETY: the caller keeps `dest` until `finish_getting`.
        unsafe {
            match self.is_neighbour(pe) {
                true => self.copy(dest, self.job.address(from), len),
                false => {
                    self.operate(|wait| self.collectives.get(dest, from, shape, Completion::Deferred, wait))
                }
            }
        }
    }

    fn finish_getting(&self) {
        self.operate(|wait| self.collectives.quiet(None, wait));
    }

    async fn wait(&self, mut done: impl FnMut() -> bool) {
        self.rouse_neighbours();
        poll_fn(|_| {
            let mut spinning = self.host().1.borrow_mut();
            if done() {
                return Poll::Ready(());
            } else if !spinning.contains(&self.pe.me) {
                spinning.push(self.pe.me);
            }
            Poll::Pending
        })
        .await
    }

    async fn sleep_on(&self, word: &AtomicU32, _: &AtomicU32, value: u32) {
        self.rouse_neighbours();
        poll_fn(|_| if word.load(Relaxed) == value { Poll::Ready(()) } else { Poll::Pending }).await
    }

    fn wake(&self, _: &AtomicU32, _: &AtomicU32) {
        self.host().0.iter().for_each(|&pe| self.pe.wake(pe));
    }

    async fn wait_for_arrival(&self, _: u32, mut done: impl FnMut() -> bool) {
        let began = self.pe.now();
        while !done() {
            self.pe.compute(self.job.setup.links.latency + (self.pe.now() - began) / 8);
        }
    }
}
