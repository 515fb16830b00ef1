//! A simulated job, with memory for its PEs.

use std::cell::Cell;
use std::rc::Rc;

use sshmem::{Atomic, AtomicOp, Span};

use crate::simulation::{Pe, Setup, Simulation};
use crate::*;

/// The size of segments 0 and 2. The others are empty.
pub const SEGMENT: usize = 1 << 20;

/// The segments of all PEs.
#[derive(Clone)]
pub struct Memory(Rc<Vec<Vec<Cell<u64>>>>);

impl Memory {
    pub fn word(&self, at: Remote) -> &Cell<u64> {
        &self.0[at.pe as usize][(usize::from(at.segment) / 2 * SEGMENT + at.offset) / 8]
    }

    pub fn holds(&self, at: Remote, bytes: &[u8]) -> bool {
        let first = self.0[at.pe as usize].as_ptr().cast::<u8>();
        assert!(at.offset + bytes.len() <= SEGMENT);
        // SAFETY: the bytes lie in the segment, and nothing else runs during the comparison.
        bytes
            == unsafe {
                std::slice::from_raw_parts(
                    first.add(usize::from(at.segment) / 2 * SEGMENT + at.offset),
                    bytes.len(),
                )
            }
    }
}

pub struct TestJob {
    pub simulation: Simulation,
    pub memory: Memory,
}

impl TestJob {
    pub fn new(setup: Setup) -> TestJob {
        // SAFETY: a cell has the layout of its word. Making the words first lets the allocator leave them untouched.
        let zeros = |_| unsafe { std::mem::transmute::<Vec<u64>, Vec<Cell<u64>>>(vec![0; 2 * SEGMENT / 8]) };
        let memory = Memory(Rc::new(setup.hosts.iter().map(zeros).collect()));
        let segments = |pe: u32| {
            let span = |start| Span { start: memory.0[pe as usize].as_ptr() as usize + start, len: SEGMENT };
            [span(0), Span::default(), span(SEGMENT), Span::default()]
        };
        // SAFETY: the memory is dropped after the simulation.
        TestJob { simulation: unsafe { Simulation::new(setup, segments) }, memory }
    }

    /// Runs `program` on `pe`, with a new channel, beside the threads that have been spawned.
    pub fn run(
        &mut self,
        pe: u32,
        program: impl FnOnce(&mut Pe, &Channel, &Memory) -> Result<()> + 'static,
    ) -> Result<()> {
        self.spawn(pe, program);
        self.simulation.run()
    }

    pub fn spawn(
        &mut self,
        pe: u32,
        program: impl FnOnce(&mut Pe, &Channel, &Memory) -> Result<()> + 'static,
    ) {
        let (channel, memory) = (self.simulation.channel(pe), self.memory.clone());
        self.simulation.spawn(pe, move |mut pe| program(&mut pe, &channel, &memory));
    }
}

pub fn at(pe: u32, offset: usize) -> Remote {
    Remote { pe, segment: 0, offset }
}

pub fn add(operand: u64) -> Atomic {
    Atomic { op: AtomicOp::Add, wide: true, operand, compare: 0 }
}

/// Tries the `batched` or the `native` short form of an operation on `pe`, as the runtime does.
pub fn short(
    channel: &Channel,
    (pe, is_atomic): (u32, bool),
    batched: impl Fn() -> bool,
    native: impl Fn() -> bool,
) -> bool {
    loop {
        if if channel.is_batched(is_atomic) { batched() } else { native() } {
            return true;
        }
        if !channel.make_ready(pe, is_atomic) {
            return false;
        }
    }
}

pub unsafe fn try_atomic(channel: &Channel, at: Remote, atomic: Atomic, result: *mut u8) -> bool {
    // SAFETY: the caller vouches for the result.
    unsafe {
        let batched = || channel.try_atomic::<true>(at, atomic, result);
        short(channel, (at.pe, true), batched, || channel.try_atomic::<false>(at, atomic, result))
    }
}

pub unsafe fn atomic(
    pe: &mut Pe,
    channel: &Channel,
    at: Remote,
    atomic: Atomic,
    result: *mut u8,
) -> Result<()> {
    // SAFETY: the caller vouches for the result.
    unsafe {
        if try_atomic(channel, at, atomic, result) { Ok(()) } else { channel.atomic(at, atomic, result, pe) }
    }
}

pub fn update(pe: &mut Pe, channel: &Channel, at: Remote, update: Atomic) -> Result<()> {
    // SAFETY: nothing is fetched.
    unsafe { atomic(pe, channel, at, update, std::ptr::null_mut()) }
}

pub unsafe fn put(
    pe: &mut Pe,
    channel: &Channel,
    to: Remote,
    source: &[u8],
    completion: Completion,
) -> Result<()> {
    let (source, len) = (source.as_ptr(), source.len());
    // SAFETY: the caller keeps the source until the completion.
    unsafe {
        let batched = || channel.try_put::<true>(to, source, len, completion);
        match short(channel, (to.pe, false), batched, || {
            channel.try_put::<false>(to, source, len, completion)
        }) {
            true => Ok(()),
            false => channel.put(to, source, ByteStrides::contiguous(len), completion, pe),
        }
    }
}

pub unsafe fn get_nbi(pe: &mut Pe, channel: &Channel, dest: &mut [u8], from: Remote) -> Result<()> {
    let (dest, len) = (dest.as_mut_ptr(), dest.len());
    // SAFETY: the caller keeps the destination until the next quiet.
    unsafe {
        let batched = || channel.try_get::<true>(dest, from, len);
        match short(channel, (from.pe, false), batched, || channel.try_get::<false>(dest, from, len)) {
            true => Ok(()),
            false => channel.get(dest, from, ByteStrides::contiguous(len), Completion::Deferred, pe),
        }
    }
}
