//! Self-checking programs, for any transport.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use super::Random;
use super::job::{Pe, SEGMENT};
use crate::*;

const THREADS: usize = 2;
/// The bytes of each PE's segment 0 that one thread of one PE has to itself.
const SHARE: usize = 128 << 10;

pub fn add(operand: u64) -> Atomic {
    Atomic { op: AtomicOp::Add, wide: true, operand, compare: 0 }
}

/// Waits without calling the network, so that only progress threads can end the wait.
pub fn wait_until(done: impl Fn() -> bool) {
    let since = Instant::now();
    while !done() {
        assert!(since.elapsed() < Duration::from_secs(30), "it never happened");
        thread::yield_now();
    }
}

pub fn all(pe: &Pe, seed: u64, steps: usize) {
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let share = pe.me as usize * THREADS + thread;
            scope
                .spawn(move || random_operations(pe, share * SHARE, Random::new(seed + share as u64), steps));
        }
    });
    flags_follow_data(pe);
}

/// Fenced operations of every kind on a share of memory must match the same operations on a copy of it.
fn random_operations(pe: &Pe, base: usize, mut random: Random, steps: usize) {
    let channel = pe.network.channel(true).unwrap();
    let mut copies = vec![vec![0u8; SHARE]; pe.n_pes as usize];
    let noise: Vec<u8> = (0..SHARE).map(|_| random.next() as u8).collect();
    let mut local = vec![0u8; SHARE];
    for _ in 0..steps {
        let target = random.below(copies.len());
        let copy = &mut copies[target];
        let at = |offset| Remote { pe: target as u32, segment: 0, offset: base + offset };
        let most = [9, 300, 5000, 60_000][random.below(4)];
        // Operations crowd near the start, so that any two that swap places are likely to show.
        let (len, offset, from) = (random.below(most), random.below(64), random.below(1000));
        let source = &noise[from..from + len];
        let (block, count) =
            (1 + random.below(most / 8), 1 + random.below(if most < 1000 { 500 } else { 6 }));
        let (gap, backwards) = (block + random.below(9), random.below(2) == 0);
        let first = offset + if backwards { gap * (count - 1) } else { 0 };
        let shape = Strides {
            block,
            count,
            local: block as isize,
            remote: gap as isize * if backwards { -1 } else { 1 },
        };
        let blocks = (0..count)
            .map(|index| first.wrapping_add_signed(shape.remote * index as isize))
            .map(|at| at..at + block);
        let (atomic, word) = (random_atomic(&mut random, &copy[offset & !7..]), offset & !7);
        // SAFETY: the buffers are long enough for these shapes, and outlive the quiets.
        unsafe {
            match random.below(12) {
                0 | 1 => {
                    local[..len].copy_from_slice(source);
                    channel.put(at(offset), local.as_ptr(), len).unwrap();
                    local[..len].fill(0);
                    copy[offset..][..len].copy_from_slice(source);
                }
                2 => {
                    channel.put_nbi(at(offset), source.as_ptr(), len).unwrap();
                    copy[offset..][..len].copy_from_slice(source);
                }
                3 => {
                    channel.put_strided(at(first), noise[from..].as_ptr(), shape).unwrap();
                    blocks
                        .zip(noise[from..].chunks(block))
                        .for_each(|(to, data)| copy[to].copy_from_slice(data));
                }
                4 => {
                    let blocking = random.below(2) == 0;
                    channel.put_signal(at(offset), source.as_ptr(), len, at(word), atomic, blocking).unwrap();
                    copy[offset..][..len].copy_from_slice(source);
                    apply(atomic, &mut copy[word..]);
                }
                5 => {
                    channel.atomic(at(word), atomic).unwrap();
                    apply(atomic, &mut copy[word..]);
                }
                6 => assert_eq!(channel.fetch(at(word), atomic).unwrap(), apply(atomic, &mut copy[word..])),
                7 => {
                    let mut result = [0; 8];
                    channel.fetch_nbi(result.as_mut_ptr(), at(word), atomic).unwrap();
                    channel.quiet_pes(&[target as u32]).unwrap();
                    assert_eq!(atomic.value(result), apply(atomic, &mut copy[word..]));
                }
                8 => {
                    channel.get(local.as_mut_ptr(), at(offset), len).unwrap();
                    assert!(local[..len] == copy[offset..][..len], "get of {len}");
                }
                9 => {
                    channel.get_nbi(local.as_mut_ptr(), at(offset), len).unwrap();
                    channel.quiet().unwrap();
                    assert!(local[..len] == copy[offset..][..len], "get_nbi of {len}");
                }
                10 => {
                    channel.get_strided(local.as_mut_ptr(), at(first), shape).unwrap();
                    assert!(
                        blocks.zip(local.chunks(block)).all(|(from, data)| copy[from] == *data),
                        "{shape:?}"
                    );
                }
                _ => channel.session(random.below(2) == 0).unwrap(),
            }
        }
        channel.fence().unwrap();
    }
    channel.quiet().unwrap();
    // Another channel is ordered behind these operations only if the quiet completed them.
    let other = pe.network.channel(false).unwrap();
    for (target, copy) in (0..).zip(&copies) {
        // SAFETY: the buffer is that long.
        unsafe { other.get(local.as_mut_ptr(), Remote { pe: target, segment: 0, offset: base }, SHARE) }
            .unwrap();
        assert!(local == *copy, "PE {target} differs in the end");
    }
}

fn read(wide: bool, word: &[u8]) -> u64 {
    Atomic { wide, ..add(0) }.value(word[..8].try_into().unwrap())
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
    word[..atomic.width()].copy_from_slice(&atomic.image(new)[..atomic.width()]);
    old
}

/// Round a ring, a flag never overtakes the data before it, and arrives with no further call by anyone.
fn flags_follow_data(pe: &Pe) {
    let channel = pe.network.channel(false).unwrap();
    let at = |offset| Remote { pe: (pe.me + 1) % pe.n_pes, segment: 2, offset };
    let (flag, data) = (at(0), at(8));
    for round in 1..=12u64 {
        let words = vec![round; [1, 100, SEGMENT / 16, 2000][round as usize % 4]];
        let (source, len) = (words.as_ptr().cast(), words.len() * 8);
        pe.barrier.wait();
        // SAFETY: the words outlive the quiet.
        unsafe {
            if round % 3 == 0 {
                channel.put_signal(data, source, len, flag, add(1), false).unwrap();
            } else {
                channel.put_nbi(data, source, len).unwrap();
                channel.fence().unwrap();
                if round % 3 == 1 { channel.atomic(flag, add(1)) } else { channel.put(flag, source, 8) }
                    .unwrap();
            }
        }
        wait_until(|| pe.word(flag).load(Acquire) == round);
        assert!(
            (1..=words.len()).rev().all(|index| pe.word(at(index * 8)).load(Relaxed) == round),
            "round {round}"
        );
        channel.quiet().unwrap();
    }
}
