//! A transport within one process that takes every liberty the traits allow: it delays operations, reorders
//! them, uses their memory as late as it may, and leaves some uncounted until a flush.

use std::slice;
use std::sync::{Arc, Mutex};

use sshmem::{Atomic, AtomicOp, Span, copy};

use super::Random;
use crate::transport::*;
use crate::types::Result;
use crate::wire::Reader;

pub const MAX_BATCH: usize = 512;
pub const MAX_ATTACHMENT: usize = 1500;
pub const MAX_TRANSFER: usize = 3000;

/// The messages for every worker. A worker's address is its index, then the bases of its segments.
#[derive(Clone, Default)]
pub struct Switch(Arc<Mutex<Vec<Port>>>);

#[derive(Default)]
struct Port {
    inbox: Vec<(Vec<u8>, Vec<u8>)>,
    received: usize,
    unplugged: bool,
}

/// What kind of network to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Software,
    Hardware,
    HardwareAtomics,
}

impl Switch {
    /// How many messages have been delivered.
    pub fn messages(&self) -> usize {
        self.0.lock().unwrap().iter().map(|port| port.received).sum()
    }

    /// Has nothing reach a worker, or lets it again.
    pub fn set_unplugged(&self, worker: usize, unplugged: bool) {
        self.0.lock().unwrap()[worker].unplugged = unplugged;
    }

    pub fn deliver(&self, worker: usize, front: &[u8], back: &[u8]) {
        let port = &mut self.0.lock().unwrap()[worker];
        port.inbox.push((front.into(), back.into()));
        port.received += 1;
    }

    pub fn transport(&self, seed: u64, kind: Kind) -> Box<dyn Transport> {
        let capabilities = Capabilities {
            description: "a fake".into(),
            protocol: "a fake".into(),
            hardware: kind != Kind::Software,
            pins_memory: false,
            native_atomics: kind == Kind::HardwareAtomics,
            miscomputes_own_bitwise: false,
            max_batch: MAX_BATCH,
            max_attachment: if kind == Kind::Software { MAX_ATTACHMENT } else { 0 },
            max_transfer: MAX_TRANSFER,
        };
        Box::new(Fake { switch: self.clone(), seed, capabilities })
    }
}

struct Fake {
    switch: Switch,
    seed: u64,
    capabilities: Capabilities,
}

impl Transport for Fake {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    unsafe fn worker(&self, segments: &[Span], _: Buffers) -> Result<Box<dyn Worker>> {
        let mut ports = self.switch.0.lock().unwrap();
        let me = ports.len();
        ports.push(Port::default());
        let words = std::iter::once(me).chain(segments.iter().map(|segment| segment.start));
        Ok(Box::new(FakeWorker {
            switch: self.switch.clone(),
            me,
            address: words.flat_map(|word| (word as u64).to_le_bytes()).collect(),
            random: Random::new(self.seed + me as u64),
            counts_all: self.seed % 2 == 1,
            delayed: Vec::new(),
        }))
    }
}

struct FakeWorker {
    switch: Switch,
    me: usize,
    address: Vec<u8>,
    random: Random,
    counts_all: bool,
    delayed: Vec<Delayed>,
}

struct Delayed {
    to: Handle,
    /// `None` for a flush.
    effect: Option<Box<dyn FnOnce()>>,
    counter: Option<Counter>,
}

impl FakeWorker {
    fn delay(&mut self, to: Handle, counter: Option<Counter>, effect: Option<Box<dyn FnOnce()>>) {
        assert!(self.free_requests() > 0);
        counter.inspect(|counter| counter.add(1));
        self.delayed.push(Delayed { to, effect, counter });
    }

    fn delay_native(&mut self, at: &RemoteSegment, by: Option<Counter>, effect: impl FnOnce() + 'static) {
        self.delay(at.handle, by.or(at.unfinished.get().filter(|_| self.counts_all)), Some(Box::new(effect)));
    }

    fn is_unplugged(&self, peer: Handle) -> bool {
        self.switch.0.lock().unwrap()[peer as usize].unplugged
    }
}

impl Worker for FakeWorker {
    fn address(&self) -> &[u8] {
        &self.address
    }

    fn connect(&mut self, address: &[u8]) -> Result<Endpoint> {
        let mut address = Reader::new(address);
        Ok(Endpoint {
            handle: address.u64()?,
            keys: std::array::from_fn(|_| (address.u64().unwrap_or(0), 0)),
        })
    }

    fn free_requests(&self) -> usize {
        REQUESTS - self.delayed.len()
    }

    fn is_idle(&self) -> bool {
        self.delayed.is_empty()
    }

    unsafe fn send(&mut self, to: Handle, front: Vec<u8>, back: *const [u8], by: Option<Counter>) {
        let (switch, joined) = (self.switch.clone(), self.random.below(2) == 0);
        // SAFETY: the caller's promise.
        let deliver = move || match (joined, unsafe { &*back }) {
            (true, back) => switch.deliver(to as usize, &[], &[&front, back].concat()),
            (false, back) => switch.deliver(to as usize, &front, back),
        };
        self.delay(to, by, Some(Box::new(deliver)));
    }

    unsafe fn inject(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) {
        // SAFETY: the caller's promise.
        let data = unsafe { slice::from_raw_parts(source, len) }.to_vec();
        // SAFETY: the caller's promise.
        self.delay_native(to, None, move || unsafe { copy(address as *mut u8, data.as_ptr(), len) });
    }

    unsafe fn put(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment, by: Counter) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.counts_all {
                true => self.delay_native(to, Some(by), move || copy(address as *mut u8, source, len)),
                // It is done with its source, which is all that the counter says.
                false => self.inject(source, len, address, to),
            }
        }
    }

    unsafe fn get(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment, by: Counter) {
        // SAFETY: the caller's promise.
        self.delay_native(from, Some(by), move || unsafe { copy(dest, address as *const u8, len) });
    }

    unsafe fn put_nbi(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: the caller's promise.
        self.delay_native(to, None, move || unsafe { copy(address as *mut u8, source, len) });
        0
    }

    unsafe fn get_nbi(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment) -> Status {
        // SAFETY: the caller's promise.
        self.delay_native(from, None, move || unsafe { copy(dest, address as *const u8, len) });
        0
    }

    unsafe fn update(
        &mut self,
        op: AtomicOp,
        operand: [u8; 8],
        wide: bool,
        address: u64,
        at: &RemoteSegment,
    ) {
        let blank = Atomic { op, wide, operand: 0, compare: 0 };
        // SAFETY: the caller's promise.
        unsafe {
            self.fetch(
                Atomic { operand: blank.value_of(operand), ..blank },
                std::ptr::null_mut(),
                address,
                at,
                None,
            )
        }
    }

    unsafe fn fetch(
        &mut self,
        atomic: Atomic,
        result: *mut u8,
        address: u64,
        at: &RemoteSegment,
        by: Option<Counter>,
    ) {
        // SAFETY: the caller's promise.
        self.delay_native(at, by, move || unsafe {
            let old = atomic.to_bytes(atomic.fetch(address as *mut u8));
            if !result.is_null() {
                copy(result, old.as_ptr(), atomic.width());
            }
        });
    }

    unsafe fn flush(&mut self, peer: &RemoteSegment) {
        if !self.counts_all {
            self.delay(peer.handle, peer.unfinished.get(), None);
        }
    }

    fn poll(&mut self, events: &mut dyn Events) -> bool {
        let chosen = (!self.delayed.is_empty()).then(|| self.random.below(self.delayed.len()));
        let chosen = chosen.filter(|&index| !self.is_unplugged(self.delayed[index].to));
        if let Some(mut index) = chosen {
            if self.delayed[index].effect.is_none() {
                index = self.delayed.iter().position(|earlier| earlier.to == self.delayed[index].to).unwrap();
            }
            let Delayed { effect, counter, .. } = self.delayed.remove(index);
            effect.into_iter().for_each(|effect| effect());
            counter.inspect(|counter| counter.add(-1));
        }
        let messages = std::mem::take(&mut self.switch.0.lock().unwrap()[self.me].inbox);
        messages.iter().for_each(|(front, back)| events.received(front, back));
        chosen.is_some() || !messages.is_empty()
    }

    fn arm(&mut self) -> Wakeup {
        Wakeup::Never
    }
}
