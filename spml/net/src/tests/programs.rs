//! Self-checking programs, for any transport.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use sshmem::{Atomic, AtomicOp};

use super::Random;
use super::job::{Pe, SEGMENT, Yield};
use crate::Completion::{Blocking, Deferred};
use crate::*;

/// Of each PE: two share a channel, and one has its own.
const THREADS: usize = 3;
/// The bytes of each PE's segment 0 that one thread of one PE has to itself.
const SHARE: usize = 64 << 10;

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
        short(
            channel,
            (at.pe, true),
            || channel.try_atomic::<true>(at, atomic, result),
            || channel.try_atomic::<false>(at, atomic, result),
        )
    }
}

pub unsafe fn atomic(channel: &Channel, at: Remote, atomic: Atomic, result: *mut u8) {
    // SAFETY: the caller vouches for the result.
    unsafe {
        if !try_atomic(channel, at, atomic, result) {
            channel.atomic(at, atomic, result, &mut Yield).unwrap();
        }
    }
}

unsafe fn put(channel: &Channel, to: Remote, source: &[u8], completion: Completion) {
    let (source, len) = (source.as_ptr(), source.len());
    // SAFETY: the caller keeps the source until the completion.
    unsafe {
        let batched = || channel.try_put::<true>(to, source, len, completion);
        if !short(channel, (to.pe, false), batched, || channel.try_put::<false>(to, source, len, completion))
        {
            channel.put(to, source, ByteStrides::contiguous(len), completion, &mut Yield).unwrap();
        }
    }
}

/// Waits without calling the network, so that only progress threads can end the wait.
pub fn wait_until(done: impl Fn() -> bool) {
    let since = Instant::now();
    while !done() {
        assert!(since.elapsed() < Duration::from_secs(30), "it never happened");
        thread::yield_now();
    }
}

/// Runs the programs below. The lengths of transfers are near `thresholds`, or anything below one.
pub fn all(pe: &Pe, seed: u64, steps: usize, thresholds: &[usize]) {
    let shared = &pe.network.channel(false);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let share = pe.me as usize * THREADS + thread;
            scope.spawn(move || {
                let own = (thread == 0).then(|| pe.network.channel(true));
                let mut model =
                    Model::new(pe, own.as_ref().unwrap_or(shared), share * SHARE, seed + share as u64);
                (0..steps).for_each(|_| model.step(thresholds));
                model.finish();
            });
        }
    });
    flags_follow_data(pe);
}

/// Fenced operations of every kind on a share of memory must match the same operations on a copy of it.
struct Model<'a> {
    pe: &'a Pe,
    channel: &'a Channel,
    base: usize,
    random: Random,
    /// The share of each PE, as it must be once all is complete.
    copies: Vec<Vec<u8>>,
    noise: Vec<u8>,
    /// Where fetches go that are still under way, and what they must bring.
    fetches: Vec<(Vec<u8>, Vec<u8>)>,
}

impl<'a> Model<'a> {
    fn new(pe: &'a Pe, channel: &'a Channel, base: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let noise = (0..SHARE).map(|_| random.next() as u8).collect();
        Model {
            pe,
            channel,
            base,
            random,
            copies: vec![vec![0; SHARE]; pe.cluster.hosts.len()],
            noise,
            fetches: Vec::new(),
        }
    }

    fn quiet(&mut self, pes: Option<&[u32]>) {
        self.channel.quiet(pes, &mut Yield).unwrap();
        self.fetches
            .drain(..)
            .for_each(|(got, expected)| assert!(got == expected, "a fetch of {}", got.len()));
    }

    fn step(&mut self, thresholds: &[usize]) {
        let (random, channel) = (&mut self.random, self.channel);
        let pe = random.below(self.copies.len()) as u32;
        // Operations crowd near the start, so that any two that swap places are likely to show.
        let (threshold, offset, from) =
            (thresholds[random.below(thresholds.len())], random.below(64), random.below(1000));
        let len =
            if random.below(2) == 0 { threshold - 1 + random.below(3) } else { 1 + random.below(threshold) };
        let (block, gap) = (len.min(SHARE / 16), len.min(SHARE / 16) + random.below(9));
        let (count, backwards) = (1 + random.below((SHARE / 2 / gap).min(200)), random.below(2) == 0);
        let first = offset + if backwards { gap * (count - 1) } else { 0 };
        let shape = ByteStrides {
            block,
            count,
            local: block as isize,
            remote: gap as isize * if backwards { -1 } else { 1 },
        };
        let blocks = (0..count)
            .map(|index| first.wrapping_add_signed(shape.remote * index as isize))
            .map(|at| at..at + block);

        let (copy, source, word) =
            (&mut self.copies[pe as usize], &self.noise[from..from + len], offset & !7);
        let (update, mut local) = (random_atomic(random, &copy[word..]), source.to_vec());
        let at = |offset| Remote { pe, segment: 0, offset: self.base + offset };
        let kind = match (self.pe.is_neighbour(pe), self.pe.network.cpu_atomics()) {
            (false, _) => random.below(13),
            // The network has only the atomics on neighbours, if it has those. Their puts are stores.
            (true, false) => [5, 6, 7, 13][random.below(4)],
            (true, true) => return,
        };
        // SAFETY: the buffers are long enough for these shapes, and outlive the quiets.
        unsafe {
            match kind {
                0..=2 => {
                    let completion = if kind == 2 { Deferred } else { Blocking };
                    put(channel, at(offset), if kind == 2 { source } else { &local }, completion);
                    local.fill(0);
                    copy[offset..][..len].copy_from_slice(source);
                }
                3 => {
                    channel.put(at(first), self.noise[from..].as_ptr(), shape, Blocking, &mut Yield).unwrap();
                    blocks
                        .zip(self.noise[from..].chunks(block))
                        .for_each(|(to, data)| copy[to].copy_from_slice(data));
                }
                4 => {
                    let (data, completion) = [(&local[..], Blocking), (source, Deferred)][random.below(2)];
                    let put = Some((at(offset), data.as_ptr(), len));
                    channel.put_signal(put, (at(word), update), completion, &mut Yield).unwrap();
                    local.fill(0);
                    copy[offset..][..len].copy_from_slice(source);
                    apply(update, &mut copy[word..]);
                }
                5 => {
                    atomic(channel, at(word), update, null_mut());
                    apply(update, &mut copy[word..]);
                }
                6 => assert_eq!(
                    channel.fetch(at(word), update, &mut Yield).unwrap(),
                    apply(update, &mut copy[word..])
                ),
                7 => {
                    let mut result = vec![0; update.width()];
                    atomic(channel, at(word), update, result.as_mut_ptr());
                    let expected =
                        update.to_bytes(apply(update, &mut copy[word..]))[..update.width()].to_vec();
                    self.fetches.push((result, expected));
                }
                8 => {
                    channel
                        .get(
                            local.as_mut_ptr(),
                            at(offset),
                            ByteStrides::contiguous(len),
                            Blocking,
                            &mut Yield,
                        )
                        .unwrap();
                    assert!(local == copy[offset..][..len], "a get of {len}");
                }
                9 => {
                    let (dest, from) = (local.as_mut_ptr(), at(offset));
                    if !short(
                        channel,
                        (pe, false),
                        || channel.try_get::<true>(dest, from, len),
                        || channel.try_get::<false>(dest, from, len),
                    ) {
                        channel
                            .get(
                                local.as_mut_ptr(),
                                at(offset),
                                ByteStrides::contiguous(len),
                                Deferred,
                                &mut Yield,
                            )
                            .unwrap();
                    }
                    // No fence orders a get that does not block.
                    let others =
                        std::mem::replace(&mut self.fetches, vec![(local, copy[offset..][..len].into())]);
                    self.quiet(Some(&[pe]));
                    self.fetches = others;
                }
                10 => {
                    local.resize(block * count, 0);
                    channel.get(local.as_mut_ptr(), at(first), shape, Blocking, &mut Yield).unwrap();
                    assert!(
                        blocks.zip(local.chunks(block)).all(|(from, data)| copy[from] == *data),
                        "{shape:?}"
                    );
                }
                11 => channel.session(random.below(2) == 0),
                12 => self.quiet(None),
                _ => {
                    self.pe.cluster.word(at(word)).store(update.operand, Relaxed);
                    copy[word..][..8].copy_from_slice(&update.operand.to_ne_bytes());
                }
            }
        }
        channel.fence(&mut Yield).unwrap();
    }

    /// After a quiet the memory itself must be right, with no help from the order of later operations.
    fn finish(mut self) {
        self.quiet(None);
        for (pe, copy) in (0..).zip(&self.copies) {
            let word = |offset| {
                self.pe.cluster.word(Remote { pe, segment: 0, offset: self.base + offset }).load(Relaxed)
            };
            let held: Vec<u8> = (0..SHARE).step_by(8).flat_map(|offset| word(offset).to_ne_bytes()).collect();
            assert!(held == *copy, "PE {pe} differs in the end");
        }
    }
}

fn read(wide: bool, word: &[u8]) -> u64 {
    Atomic { wide, ..add(0) }.value_of(word[..8].try_into().unwrap())
}

fn random_atomic(random: &mut Random, word: &[u8]) -> Atomic {
    use AtomicOp::*;
    let (op, wide) = ([Fetch, Swap, CompareSwap, Add, And, Or, Xor][random.below(7)], random.below(2) == 0);
    Atomic { op, wide, operand: random.next(), compare: read(wide, word) ^ random.below(2) as u64 }
}

fn apply(atomic: Atomic, word: &mut [u8]) -> u64 {
    let (old, operand) = (read(atomic.wide, word), atomic.operand);
    let new = match atomic.op {
        AtomicOp::CompareSwap if old == atomic.compare => operand,
        AtomicOp::Fetch | AtomicOp::CompareSwap => old,
        AtomicOp::Swap => operand,
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
    };
    word[..atomic.width()].copy_from_slice(&atomic.to_bytes(new)[..atomic.width()]);
    old
}

/// Round a ring, a flag never overtakes the data before it, and arrives with no further call by anyone.
/// No two PEs that follow each other may share a host.
fn flags_follow_data(pe: &Pe) {
    let channel = pe.network.channel(false);
    let at = |offset| Remote { pe: (pe.me + 1) % pe.cluster.hosts.len() as u32, segment: 2, offset };
    let own = |offset| pe.cluster.word(Remote { pe: pe.me, ..at(offset) });
    let (flag, data) = (at(0), at(8));
    for round in 1..=12u64 {
        let words = [1, 100, SEGMENT / 16, 2000][round as usize % 4];
        let source = round.to_ne_bytes().repeat(words);
        pe.cluster.barrier.wait();
        // SAFETY: the source outlives the quiet.
        unsafe {
            if round % 3 == 0 {
                channel
                    .put_signal(
                        Some((data, source.as_ptr(), source.len())),
                        (flag, add(1)),
                        Deferred,
                        &mut Yield,
                    )
                    .unwrap();
            } else {
                put(&channel, data, &source, Deferred);
                channel.fence(&mut Yield).unwrap();
                if round % 3 == 1 {
                    atomic(&channel, flag, add(1), null_mut())
                } else {
                    put(&channel, flag, &source[..8], Deferred)
                }
            }
        }
        wait_until(|| own(0).load(Acquire) == round);
        assert!((1..=words).rev().all(|index| own(index * 8).load(Relaxed) == round), "round {round}");
        channel.quiet(None, &mut Yield).unwrap();
    }
}
