//! A transport over the simulated links. It takes every liberty that the traits allow, and checks what they ask of the engine.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{ptr, slice};

use rustc_hash::FxHashMap;
use sshmem::{Atomic, AtomicOp, Span, copy};

use super::world::{Effect, World, world};
use crate::transport::*;
use crate::wire::{Reader, Token};
use crate::{Error, Result};

/// What stands in for an attachment that is too long to carry.
static ZEROS: [u8; TCP_ATTACHMENT] = [0; _];

/// What a poll finds.
pub enum Notice {
    Message(Vec<u8>, Attachment),
    /// The operation of this number is done with its request, and with the message that it had.
    Finished(u64, Option<Vec<u8>>),
    /// It has taken effect at this peer; or it has failed, and never will.
    Delivered(u64, Handle),
    Failed(u64, Handle),
}

type Attachment = std::borrow::Cow<'static, [u8]>;

pub struct Library {
    pub pe: u32,
    pub can: Capabilities,
}

impl Transport for Library {
    fn capabilities(&self) -> &Capabilities {
        &self.can
    }

    /// Its address is its PE, then the bases of its segments.
    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>> {
        let words = std::iter::once(self.pe as usize).chain(segments.iter().map(|segment| segment.start));
        let counts_all = world(|world| {
            world.pes[self.pe as usize].buffers = buffers.clone();
            world.setup.seed % 2 == 1
        });
        Ok(Box::new(SimulatedWorker {
            pe: self.pe,
            address: words.flat_map(|word| (word as u64).to_le_bytes()).collect(),
            copied: self.can.max_batch,
            counts_all,
            buffers,
            started: 0,
            requests: FxHashMap::default(),
            undelivered: BTreeMap::new(),
        }))
    }
}

struct SimulatedWorker {
    pe: u32,
    address: Vec<u8>,
    copied: usize,
    /// Whether each native operation has a request until it has taken effect. If not, only a flush tells when they have.
    counts_all: bool,
    buffers: Buffers,
    /// Operations are numbered. These are the ones that have a request, with their counters.
    started: u64,
    requests: FxHashMap<u64, [Option<Counter>; 2]>,
    /// By peer, the native operations that have yet to take effect, and (marked true) the flushes behind them.
    undelivered: BTreeMap<(Handle, u64), bool>,
}

/// An operation that is under way.
#[derive(Clone, Copy)]
struct Flight {
    number: u64,
    from: u32,
    to: u32,
}

impl Flight {
    fn finish(self, world: &mut World) {
        world.notify(self.from, Notice::Finished(self.number, None));
    }

    fn deliver(self, world: &mut World) {
        self.finish(world);
        world.notify(self.from, Notice::Delivered(self.number, self.to.into()));
    }

    /// Sends the `len` bytes that `fetch` gives as they leave, for the target's adapter to store with `write`.
    fn write<T: 'static>(
        self,
        world: &mut World,
        len: usize,
        fetch: impl FnOnce(&mut World) -> T + 'static,
        write: impl FnOnce(T) + 'static,
    ) {
        world.transmit((self.from, self.to), len, move |world| {
            let data = fetch(world);
            Box::new(move |world| {
                world.pes[self.to as usize].unstored.push(Box::new(|| write(data)));
                match world.up_to(world.setup.faults.late_store) {
                    Duration::ZERO => world.store(self.to),
                    wait => world.after(wait, move |world| world.store(self.to)),
                }
                world.after(world.setup.links.latency, move |world| self.deliver(world));
            })
        });
    }

    /// Has the target's adapter answer with the `len` bytes that `read` gives, which go to `dest`.
    fn read(
        self,
        world: &mut World,
        (dest, len): (*mut u8, usize),
        read: impl FnOnce(&mut World) -> Vec<u8> + 'static,
    ) {
        let answer = move |world: &mut World| {
            world.store(self.to);
            let data = read(world);
            let arrive: Effect = Box::new(move |world| {
                // SAFETY: the engine promised a destination that is valid until the operation has finished.
                unsafe { dest.copy_from(data.as_ptr(), data.len()) };
                self.deliver(world);
            });
            world.transmit((self.to, self.from), len, |_| arrive);
        };
        world.transmit((self.from, self.to), 0, |_| Box::new(answer));
    }
}

/// A copy of `len` bytes at `source`, or nothing if they are too many to carry.
///
/// # Safety
/// They must be readable.
unsafe fn payload(world: &World, source: *const u8, len: usize) -> Vec<u8> {
    if len > world.setup.longest_payload {
        return Vec::new();
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(source, len) }.into()
}

/// Something that must be ignored: `message` with a bit of its token changed, or noise.
fn stranger(world: &mut World, message: &[u8]) -> Vec<u8> {
    let mut bytes = message.to_vec();
    if world.random.bool() {
        bytes[world.random.usize(..size_of::<Token>())] ^= 1 << world.random.u8(..8);
    } else {
        bytes.resize(world.random.usize(..200), 0);
        world.random.fill(&mut bytes);
    }
    bytes
}

impl SimulatedWorker {
    /// Numbers an operation, and gives it a request if it is to have one.
    fn admit(&mut self, request: Option<[Option<Counter>; 2]>) -> u64 {
        assert!(self.free_requests() > 0, "an operation was started with no request free");
        assert!(self.undelivered.len() < 200 * REQUESTS, "operations pile up in the library");
        self.started += 1;
        if let Some(counters) = request {
            counters.iter().flatten().for_each(|counter| counter.add(1));
            self.requests.insert(self.started, counters);
        }
        self.started
    }

    /// Has `go` set an operation off, sooner or later, unless it is the one that fails.
    fn launch(&self, number: u64, to: Handle, go: impl FnOnce(&mut World, Flight) + 'static) {
        let flight = Flight { number, from: self.pe, to: to as u32 };
        world(|world| {
            world.operations += 1;
            let refusal =
                Some(world.setup.faults.refusal).filter(|time| !time.is_zero() && world.random.u8(..10) == 0);
            if world.setup.faults.failure == Some(world.operations - 1) {
                let wait = world.up_to(4 * world.setup.links.latency + world.setup.faults.delay);
                world.after(wait, move |world| world.notify(flight.from, Notice::Failed(number, to)));
            } else if let Some(longest) = refusal {
                let wait = world.up_to(longest);
                world.after(wait, move |world| go(world, flight));
            } else {
                go(world, flight);
            }
        });
    }

    fn start_native(
        &mut self,
        at: &RemoteSegment,
        by: Option<Counter>,
        go: impl FnOnce(&mut World, Flight) + 'static,
    ) {
        let number = self.admit((by.is_some() || self.counts_all).then(|| [Some(at.unfinished.get()), by]));
        if !self.counts_all {
            self.undelivered.insert((at.handle, number), false);
        }
        self.launch(number, at.handle, go);
    }

    unsafe fn start_put(
        &mut self,
        (source, len): (*const u8, usize),
        address: u64,
        to: &RemoteSegment,
        by: Option<Counter>,
    ) {
        let finishes_early = !self.counts_all;
        self.start_native(to, by, move |world, flight| {
            let fetch = move |world: &mut World| {
                if finishes_early {
                    flight.finish(world);
                }
                // SAFETY: the source is valid until the operation has finished, which the engine hears of only later.
                unsafe { payload(world, source, len) }
            };
            // SAFETY: the address lies in a segment.
            flight.write(world, len, fetch, move |data| unsafe {
                copy(address as *mut u8, data.as_ptr(), data.len())
            });
        });
    }

    unsafe fn start_get(
        &mut self,
        (dest, len): (*mut u8, usize),
        address: u64,
        from: &RemoteSegment,
        by: Option<Counter>,
    ) {
        // SAFETY: the address lies in a segment.
        let read = move |world: &mut World| unsafe { payload(world, address as *const u8, len) };
        self.start_native(from, by, move |world, flight| flight.read(world, (dest, len), read));
    }

    fn register(&self, len: usize) -> Result<(), Unregistrable> {
        let fails =
            len > self.copied && world(|world| !world.setup.faults.refusal.is_zero() && world.random.bool());
        if fails { Err(Unregistrable) } else { Ok(()) }
    }

    /// Has `start` start an operation that nobody counts, unless it is the one that fails and does so at once.
    fn start_nbi(&mut self, len: usize, start: impl FnOnce(&mut Self)) -> Status {
        assert!(len <= self.copied, "{len} bytes are too many to go unregistered");
        let fails = world(|world| {
            let fails = world.setup.faults.failure == Some(world.operations) && world.random.bool();
            world.operations += u64::from(fails);
            fails
        });
        if !fails {
            start(self);
        }
        -Status::from(fails)
    }

    fn finish(&mut self, number: u64) {
        self.requests.remove(&number).into_iter().flatten().flatten().for_each(|counter| counter.add(-1));
    }

    /// Finishes the flushes of `peer` that have nothing before them.
    fn finish_flushes(&mut self, peer: Handle) {
        while let Some((&key, true)) = self.undelivered.range((peer, 0)..=(peer, u64::MAX)).next() {
            self.undelivered.remove(&key);
            self.finish(key.1);
        }
    }
}

/// The trait's conditions keep all local memory valid for as long as these use it.
impl Worker for SimulatedWorker {
    fn address(&self) -> &[u8] {
        &self.address
    }

    fn connect(&mut self, address: &[u8]) -> Result<Endpoint> {
        let mut words = Reader::new(address);
        Ok(Endpoint { handle: words.u64()?, keys: std::array::from_fn(|_| (words.u64().unwrap_or(0), 0)) })
    }

    fn free_requests(&self) -> usize {
        REQUESTS - self.requests.len()
    }

    fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }

    unsafe fn send(&mut self, to: Handle, front: Vec<u8>, back: *const [u8], by: Option<Counter>) {
        let number = self.admit(Some([by, None]));
        self.launch(number, to, move |world, Flight { from, to, .. }| {
            world.transmit((from, to), front.len() + back.len(), move |world| {
                // SAFETY: the attachment is valid until the send has finished, which the engine hears of only later.
                let carried = unsafe { payload(world, back.cast(), back.len()) };
                let message = match carried.len() == back.len() {
                    false => Notice::Message(front.clone(), ZEROS[..back.len()].into()),
                    true if world.random.bool() => Notice::Message(front.clone(), carried.into()),
                    true => Notice::Message(Vec::new(), [&front[..], &carried].concat().into()),
                };
                let stranger = world.setup.faults.strangers.then(|| stranger(world, &front));
                world.notify(from, Notice::Finished(number, Some(front)));
                Box::new(move |world| {
                    world.store(to);
                    let stranger = stranger.map(|bytes| Notice::Message(bytes, Attachment::default()));
                    stranger.into_iter().chain([message]).for_each(|notice| world.notify(to, notice));
                })
            });
        });
    }

    unsafe fn inject(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: the source is readable now, and the address lies in a segment.
        let data = unsafe { slice::from_raw_parts(source, len) }.to_vec();
        // SAFETY: as above.
        let write = move |()| unsafe { copy(address as *mut u8, data.as_ptr(), len) };
        self.start_native(to, None, move |world, flight| flight.write(world, len, |_| (), write));
        0
    }

    unsafe fn transfer(
        &mut self,
        is_put: bool,
        (local, len): (*mut u8, usize),
        (address, at): (u64, &RemoteSegment),
        by: Counter,
    ) -> Result<(), Unregistrable> {
        self.register(len)?;
        // SAFETY: see above.
        unsafe {
            match is_put {
                true => self.start_put((local, len), address, at, Some(by)),
                false => self.start_get((local, len), address, at, Some(by)),
            }
        }
        Ok(())
    }

    unsafe fn put_nbi(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: see above.
        self.start_nbi(len, |worker| unsafe { worker.start_put((source, len), address, to, None) })
    }

    unsafe fn get_nbi(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment) -> Status {
        // SAFETY: see above.
        self.start_nbi(len, |worker| unsafe { worker.start_get((dest, len), address, from, None) })
    }

    fn follow_up(&mut self, _: Attempt, _: Status) -> Result<()> {
        Err(Error("a simulated failure".into()))
    }

    unsafe fn update(
        &mut self,
        op: AtomicOp,
        operand: [u8; 8],
        wide: bool,
        address: u64,
        at: &RemoteSegment,
    ) -> Status {
        let blank = Atomic { op, wide, operand: 0, compare: 0 };
        // SAFETY: the address is that of an aligned word in a segment.
        let write = move |()| unsafe {
            Atomic { operand: blank.value_of(operand), ..blank }.update(address as *mut u8)
        };
        self.start_native(at, None, move |world, flight| flight.write(world, 8, |_| (), write));
        0
    }

    unsafe fn fetch(
        &mut self,
        atomic: Atomic,
        result: *mut u8,
        address: u64,
        at: &RemoteSegment,
        by: Option<Counter>,
    ) {
        let (dest, len) = if result.is_null() { (ptr::dangling_mut(), 0) } else { (result, atomic.width()) };
        self.start_native(at, by, move |world, flight| {
            flight.read(world, (dest, len), move |world| {
                world.wake(flight.to);
                // SAFETY: the address is that of an aligned word in a segment.
                atomic.to_bytes(unsafe { atomic.fetch(address as *mut u8) })[..len].into()
            });
        });
    }

    unsafe fn flush(&mut self, peer: &RemoteSegment) {
        if !self.counts_all {
            let number = self.admit(Some([Some(peer.unfinished.get()), None]));
            self.undelivered.insert((peer.handle, number), true);
            self.finish_flushes(peer.handle);
        }
    }

    fn poll(&mut self, events: &mut dyn Events) -> bool {
        let notices = world(|world| std::mem::take(&mut world.pes[self.pe as usize].notices));
        let happened = !notices.is_empty();
        for notice in notices {
            match notice {
                Notice::Message(front, back) => events.received(&front, &back),
                Notice::Finished(number, message) => {
                    self.finish(number);
                    message.into_iter().for_each(|message| self.buffers.give_back(message));
                }
                // Like UCX, it lets a flush pass an operation that has failed.
                Notice::Delivered(number, peer) | Notice::Failed(number, peer) => {
                    if matches!(notice, Notice::Failed(..)) {
                        events.failed(Some(peer), Error("a simulated failure".into()));
                    }
                    self.undelivered.remove(&(peer, number));
                    self.finish_flushes(peer);
                }
            }
        }
        happened
    }

    fn arm(&mut self) -> Wakeup {
        if world(|world| world.pes[self.pe as usize].notices.is_empty()) {
            Wakeup::On(-1)
        } else {
            Wakeup::Now
        }
    }
}
