//! A job on one thread, whose members take turns at random and whose network delivers as late as `TeamOps` allows.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use std::task::{Context, Poll, Waker};

use scoll::{AlltoallShape, TeamOps};

pub const MEMORY: usize = 8 << 20;

type Message = Box<dyn FnOnce()>;

pub struct Fake<'a> {
    pub pe: u32,
    base: usize,
    hosts: &'a [u32],
    in_flight: RefCell<Vec<VecDeque<Message>>>,
    has_moved: &'a Cell<bool>,
}

/// Runs `body` for each entry of `hosts`, which names its host. Says whether all finished.
pub fn run(hosts: &[u32], mut seed: u64, body: impl AsyncFn(&Fake)) -> bool {
    let mut memory = vec![0u8; hosts.len() * MEMORY + 4096];
    let (base, has_moved) = ((memory.as_mut_ptr() as usize).next_multiple_of(4096), &Cell::new(true));
    let in_flight = || RefCell::new(hosts.iter().map(|_| VecDeque::new()).collect());
    let fakes = Vec::from_iter((0..hosts.len() as u32).map(|pe| Fake {
        pe,
        base,
        hosts,
        in_flight: in_flight(),
        has_moved,
    }));
    let mut tasks = Vec::from_iter(fakes.iter().map(|fake| Some(Box::pin(body(fake)))));
    let mut happens = |one_in: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33).is_multiple_of(one_in)
    };
    loop {
        let is_sure = !has_moved.take();
        for (fake, slot) in fakes.iter().zip(&mut tasks) {
            for queue in fake.in_flight.borrow_mut().iter_mut() {
                while !queue.is_empty() && (is_sure || happens(3)) {
                    queue.pop_front().unwrap()();
                    has_moved.set(true);
                }
            }
            if is_sure || happens(1 + u64::from(fake.pe % 3) * 5) {
                slot.take_if(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready());
            }
        }
        if is_sure && !has_moved.get() {
            return tasks.iter().all(Option::is_none);
        }
    }
}

impl Fake<'_> {
    pub fn address(&self, offset: usize) -> *mut u8 {
        (self.base + self.pe as usize * MEMORY + offset) as *mut u8
    }

    fn on(&self, pe: u32, address: *const u8) -> *mut u8 {
        let offset = address as usize - self.address(0) as usize;
        assert!(offset < MEMORY, "not symmetric");
        (self.base + pe as usize * MEMORY + offset) as *mut u8
    }

    fn post(&self, pe: u32, message: impl FnOnce() + 'static) {
        self.has_moved.set(true);
        self.in_flight.borrow_mut()[pe as usize].push_back(Box::new(message));
    }

    unsafe fn send(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the caller vouches for the source.
        let (dest, bytes) = (self.on(pe, dest), unsafe { std::slice::from_raw_parts(source, len) }.to_vec());
        // SAFETY: the address was checked to be in the job's memory.
        self.post(pe, move || unsafe { ptr::copy(bytes.as_ptr(), dest, len) });
    }
}

impl TeamOps for Fake<'_> {
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        assert_eq!(self.hosts[pe as usize], self.hosts[self.pe as usize], "not a neighbour");
        self.on(pe, address)
    }

    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the caller vouches for both ranges.
        unsafe { dest.copy_from(source, len) }
    }

    unsafe fn put(&self, dest: *mut u8, source: *const u8, shape: AlltoallShape, pe: u32) {
        let (size, count) =
            if shape.is_contiguous() { (shape.size * shape.count, 1) } else { (shape.size, shape.count) };
        // SAFETY: the caller vouches for the elements.
        (0..count).for_each(|i| unsafe {
            self.send(dest.add(i * shape.dest), source.add(i * shape.source), size, pe)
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
        if len > 0 {
            // SAFETY: the caller vouches for the arrays.
            unsafe { self.send(dest, source, len, pe) };
        }
        let flag = self.on(pe, flag.as_ptr().cast());
        // SAFETY: the address was checked to be in the job's memory.
        self.post(pe, move || _ = unsafe { AtomicU64::from_ptr(flag.cast()) }.fetch_add(amount, SeqCst));
    }

    fn finish_sending(&self) {}

    async fn wait(&self, mut done: impl FnMut() -> bool) {
        self.has_moved.set(true);
        poll_fn(|_| if done() { Poll::Ready(()) } else { Poll::Pending }).await;
        self.has_moved.set(true);
    }

    fn sleep_on(&self, word: &AtomicU32, _: &AtomicU32, value: u32) -> impl Future<Output = ()> {
        self.wait(move || word.load(SeqCst) == value)
    }

    fn wake(&self, _: &AtomicU32, _: &AtomicU32) {}

    unsafe fn watch(&self, word: &AtomicU64, pe: u32, value: u64) -> impl Future<Output = ()> {
        // SAFETY: the address is checked to be in the job's memory.
        let word = unsafe { AtomicU64::from_ptr(self.on(pe, word.as_ptr().cast()).cast()) };
        self.wait(move || word.load(SeqCst) == value)
    }
}
