//! A job of threads whose network delivers as late and as far out of order as the `TeamOps` trait allows.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use scoll::TeamOps;

pub const MEMORY: usize = 4 << 20;

struct Message {
    pe: u32,
    fences: u32,
    dest: *mut u8,
    bytes: Vec<u8>,
    signal: Option<(*const AtomicU64, u64)>,
}

pub struct Fake<'a> {
    pub pe: u32,
    pub seed: u64,
    base: usize,
    hosts: &'a [u32],
    random: Cell<u64>,
    fences: Cell<u32>,
    in_flight: RefCell<Vec<Message>>,
}

/// Runs `body` on one thread for each entry of `hosts`, which names its host.
pub fn run(hosts: &[u32], seed: u64, body: impl Fn(&Fake) + Sync) {
    let mut memory = vec![0u8; hosts.len() * MEMORY + 4096];
    let base = (memory.as_mut_ptr() as usize).next_multiple_of(4096);
    std::thread::scope(|scope| {
        for pe in 0..hosts.len() as u32 {
            let body = &body;
            scope.spawn(move || {
                let random = Cell::new(seed.wrapping_add(pe.into()));
                let fake = Fake {
                    pe,
                    seed,
                    base,
                    hosts,
                    random,
                    fences: Cell::new(0),
                    in_flight: RefCell::default(),
                };
                body(&fake);
                while fake.deliver_one() {}
            });
        }
    });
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

    fn below(&self, bound: usize) -> usize {
        self.random
            .set(self.random.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
        (self.random.get() >> 33) as usize % bound
    }

    fn deliver_one(&self) -> bool {
        let mut in_flight = self.in_flight.borrow_mut();
        if in_flight.is_empty() {
            return false;
        }
        let mut pick = self.below(in_flight.len());
        let fenced_ahead =
            |other: &Message| other.pe == in_flight[pick].pe && other.fences < in_flight[pick].fences;
        pick = in_flight.iter().position(fenced_ahead).unwrap_or(pick);
        let message = in_flight.remove(pick);
        // SAFETY: both addresses were checked to be in the job's memory.
        unsafe {
            ptr::copy(message.bytes.as_ptr(), message.dest, message.bytes.len());
            message.signal.map(|(flag, amount)| (*flag).fetch_add(amount, SeqCst));
        }
        true
    }

    unsafe fn send(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        signal: Option<(*const AtomicU64, u64)>,
        pe: u32,
    ) {
        let (dest, bytes) = match len {
            0 => (ptr::dangling_mut(), Vec::new()),
            // SAFETY: the caller vouches for the source.
            _ => (self.on(pe, dest), unsafe { std::slice::from_raw_parts(source, len) }.to_vec()),
        };
        self.in_flight.borrow_mut().push(Message { pe, fences: self.fences.get(), dest, bytes, signal });
        while self.below(2) == 0 && self.deliver_one() {}
    }
}

impl TeamOps for Fake<'_> {
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        assert_eq!(self.hosts[pe as usize], self.hosts[self.pe as usize], "not a neighbour");
        self.on(pe, address)
    }

    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the contract is the same.
        unsafe { dest.copy_from(source, len) }
    }

    unsafe fn put(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        unsafe { self.send(dest, source, len, None, pe) }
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
        let flag = self.on(pe, flag.as_ptr().cast()).cast_const().cast();
        // SAFETY: the contract is the same.
        unsafe { self.send(dest, source, len, Some((flag, amount)), pe) }
    }

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the caller vouches for both.
        unsafe { ptr::copy(self.on(pe, source), dest, len) }
    }

    fn fence(&self) {
        self.fences.set(self.fences.get() + 1);
    }

    fn wait(&self, mut done: impl FnMut() -> bool) {
        let began = Instant::now();
        while !done() {
            assert!(began.elapsed() < Duration::from_secs(60), "PE {} hangs", self.pe);
            if !self.deliver_one() {
                std::thread::sleep(Duration::from_micros(20));
            }
        }
    }

    fn sleep_on(&self, word: &AtomicU32, _: &AtomicU32, done: impl Fn(u32) -> bool) {
        self.wait(|| done(word.load(SeqCst)));
    }

    fn wake(&self, _: &AtomicU32, _: &AtomicU32) {}
}
