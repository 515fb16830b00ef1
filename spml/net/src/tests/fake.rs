//! A transport within one process that takes every liberty the traits allow: it refuses operations, delays
//! them, reorders them, and says that a write has finished before it has taken effect.

use std::sync::{Arc, Mutex};

use super::Random;
use crate::memory::{Memory, copy};
use crate::transport::*;
use crate::wire::{Reader, Span, write_field};
use crate::{Region, Remote, Result, Strides};

/// The messages and regions of every worker. Its index is its card.
#[derive(Clone, Default)]
pub struct Fabric(Arc<Mutex<Vec<Port>>>);

struct Port {
    inbox: Vec<u8>,
    memory: Option<Memory>,
    received: usize,
    unplugged: bool,
}

impl Fabric {
    /// How many messages have been delivered.
    pub fn messages(&self) -> usize {
        self.0.lock().unwrap().iter().map(|port| port.received).sum()
    }

    /// Makes a worker refuse everything sent to it.
    pub fn unplug(&self, worker: usize) {
        self.0.lock().unwrap()[worker].unplugged = true;
    }

    pub fn deliver(&self, worker: usize, message: &[u8]) {
        let port = &mut self.0.lock().unwrap()[worker];
        write_field(&mut port.inbox, message);
        port.received += 1;
    }

    pub fn transport(&self, seed: u64, hardware: bool, native_atomics: bool) -> Box<dyn Transport> {
        let capabilities = Capabilities {
            description: "a fake".into(),
            protocol: "a fake".into(),
            hardware,
            pins_memory: false,
            native_atomics,
            needs_flush: true,
            max_message: 512,
            max_transfer: 3000,
            bulk: 1500,
        };
        Box::new(Fake { fabric: self.clone(), seed, capabilities })
    }
}

struct Fake {
    fabric: Fabric,
    seed: u64,
    capabilities: Capabilities,
}

impl Transport for Fake {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    unsafe fn worker(&self, regions: &[Region]) -> Result<Box<dyn Worker>> {
        let mut ports = self.fabric.0.lock().unwrap();
        // SAFETY: the caller's promise.
        let memory = regions.try_into().ok().map(|regions| unsafe { Memory::new(regions) });
        ports.push(Port { inbox: Vec::new(), memory, received: 0, unplugged: false });
        let me = ports.len() - 1;
        let (card, random) = ((me as u64).to_le_bytes(), Random::new(self.seed + me as u64));
        Ok(Box::new(FakeWorker { fabric: self.fabric.clone(), me, card, random, delayed: Vec::new() }))
    }
}

struct FakeWorker {
    fabric: Fabric,
    me: usize,
    card: [u8; 8],
    random: Random,
    delayed: Vec<Delayed>,
}

// SAFETY: as for the engine that owns it.
unsafe impl Send for FakeWorker {}

struct Delayed {
    to: Endpoint,
    op: Op,
    /// `None` if it claimed to have finished.
    token: Option<Token>,
    data: Vec<u8>,
}

impl FakeWorker {
    fn perform(&self, Delayed { to, op, data, .. }: &Delayed) {
        let memory = self.fabric.0.lock().unwrap()[*to].memory;
        let at =
            |place: Remote, len| memory.unwrap().locate(Span::new(place, Strides::contiguous(len))).unwrap();
        // SAFETY: the promise made to `post`.
        unsafe {
            match *op {
                Op::Send { .. } => self.fabric.deliver(*to, data),
                Op::Put { to, len, .. } => at(to, len).scatter(data),
                Op::Get { dest, from, len } => copy(at(from, len).first, dest, len),
                Op::Atomic { at, atomic, fetching, cell } => {
                    let old = memory.unwrap().update(Span::word(at, atomic), atomic).unwrap();
                    if fetching {
                        (*cell).result = atomic.image(old);
                    }
                }
                Op::Flush | Op::Close => {}
            }
        }
    }
}

impl Worker for FakeWorker {
    fn card(&self) -> &[u8] {
        &self.card
    }

    fn connect(&mut self, card: &[u8]) -> Result<Endpoint> {
        Ok(Reader(card).u64()? as usize)
    }

    unsafe fn post(&mut self, to: Endpoint, op: Op, token: Token) -> Result<Posted> {
        if self.random.below(8) == 0 || self.fabric.0.lock().unwrap()[to].unplugged {
            return Ok(Posted::Again);
        }
        let (data, finished) = match op {
            // SAFETY: the caller's promise.
            Op::Put { source, len, .. } => (unsafe { std::slice::from_raw_parts(source, len) }, true),
            // SAFETY: the caller's promise.
            Op::Send { data, len } => (unsafe { std::slice::from_raw_parts(data, len) }, false),
            Op::Atomic { fetching, .. } => (&[][..], !fetching),
            _ => (&[][..], false),
        };
        self.delayed.push(Delayed { to, op, token: (!finished).then_some(token), data: data.to_vec() });
        Ok(if finished { Posted::Finished } else { Posted::Started })
    }

    fn poll(&mut self, events: &mut Events) -> Result<bool> {
        let busy = !self.delayed.is_empty();
        if busy {
            let mut index = self.random.below(self.delayed.len());
            if matches!(self.delayed[index].op, Op::Flush) {
                index = self.delayed.iter().position(|earlier| earlier.to == self.delayed[index].to).unwrap();
            }
            let delayed = self.delayed.remove(index);
            self.perform(&delayed);
            events.finished.extend(delayed.token.map(|token| (token, Ok(()))));
        }
        events.messages.append(&mut self.fabric.0.lock().unwrap()[self.me].inbox);
        Ok(busy || !events.messages.is_empty())
    }

    fn arm(&mut self) -> Wakeup {
        Wakeup::Never
    }
}
