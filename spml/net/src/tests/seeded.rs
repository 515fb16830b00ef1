//! Random programs, checked against a model, over networks that misbehave at random.
//!
//! `SEED=N` runs one seed, as a failure says to, and `SEEDS=N` so many.

use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use sshmem::{Atomic, AtomicOp};

use super::job::*;
use crate::Completion::{Blocking, Deferred};
use crate::simulation::{Fabric, Faults, Pe, Setup, for_each_seed};
use crate::*;

/// No two PEs that follow each other, round the ring, share a host.
const HOSTS: [u32; 5] = [0, 1, 0, 1, 2];
/// Of each PE: two share a channel, and one has its own.
const THREADS: usize = 3;
/// The bytes of each PE's segment 0 that one thread of one PE has to itself.
const SHARE: usize = 64 << 10;
/// The lengths of transfers are near one of these, at which they change their way, or anything below it.
const THRESHOLDS: [usize; 9] = [4, 8, 100, SMALL, 512, 1488, 2992, 4096, 20_000];

/// Each kind of network with each of the faults that it must ride out, in some seeds.
fn setup(seed: u64) -> Setup {
    let mut random = Rng::with_seed(seed);
    let faults = Faults::random(&mut random, seed.is_multiple_of(5));
    let fabric = [Fabric::Messages, Fabric::Rdma, Fabric::RdmaWithAtomics][seed as usize / 2 % 3];
    let batching = if random.u8(..5) == 0 { Batching::Off } else { Batching::Auto };
    Setup {
        faults,
        batching,
        link_timeout: Duration::from_secs(120),
        has_tiny_limits: random.u8(..4) > 0,
        ..Setup::new(&HOSTS, fabric, seed)
    }
}

/// Runs the programs below, and gives how the job ended and when.
fn run(setup: Setup, steps: usize) -> (Result<()>, Duration) {
    let (seed, cpu_atomics) = (setup.seed, setup.fabric != Fabric::RdmaWithAtomics);
    let mut job = TestJob::new(setup);
    for pe in 0..HOSTS.len() as u32 {
        let shared = Rc::new(job.simulation.channel(pe));
        for thread in 0..THREADS {
            let (share, shared) = (pe as usize * THREADS + thread, shared.clone());
            job.spawn(pe, move |pe, own, memory| {
                let mut random = Rng::with_seed(seed * 100 + share as u64);
                let mut noise = vec![0; SHARE];
                random.fill(&mut noise);
                let (channel, copies) =
                    (if thread == 0 { own } else { &shared }, vec![vec![0; SHARE]; HOSTS.len()]);
                let base = share * SHARE;
                let mut model = Model {
                    pe: *pe,
                    channel,
                    memory,
                    cpu_atomics,
                    base,
                    random,
                    copies,
                    noise,
                    fetches: Vec::new(),
                };
                (0..steps).try_for_each(|_| model.step())?;
                model.quiet()
            });
        }
        job.spawn(pe, flags_follow_data);
    }
    (job.simulation.run(), job.simulation.now())
}

#[test]
fn every_route_matches_the_model_whatever_the_network_does() {
    for_each_seed(30, |seed| {
        let setup = setup(seed);
        // The deadlines' probes would get a job over a missing request for an acknowledgement, but only after this long.
        let limit = setup.link_timeout / 4;
        let (outcome, time) = run(setup, 60);
        assert!(outcome.is_ok() && time < limit, "{outcome:?} after {time:?}");
    });
}

#[test]
fn no_wait_returns_as_if_a_failed_operation_had_worked() {
    for_each_seed(60, |seed| {
        let mut setup = setup(seed);
        // The programs make more operations than this, even if all are batched.
        setup.faults.failure = Some(Rng::with_seed(seed).u64(..200));
        let why = run(setup, 25).0.unwrap_err();
        assert!(why.0.ends_with("a simulated failure"), "{why}");
    });
}

#[test]
fn a_seed_replays_exactly_and_another_does_not() {
    let end = |seed| run(Setup { seed, ..setup(4) }, 10).1;
    assert!(end(1) == end(1) && end(1) != end(3));
}

/// Fenced operations of every kind on a share of memory must match the same operations on a copy of it.
struct Model<'a> {
    pe: Pe<'a>,
    channel: &'a Channel,
    memory: &'a Memory,
    cpu_atomics: bool,
    base: usize,
    random: Rng,
    /// The share of each PE, as it must be once all is complete.
    copies: Vec<Vec<u8>>,
    noise: Vec<u8>,
    /// Where fetches go that are still under way, and what they must bring.
    fetches: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Model<'_> {
    /// After a quiet the memory itself must be right, with no help from the order of later operations.
    fn quiet(&mut self) -> Result<()> {
        self.channel.quiet(None, &mut self.pe)?;
        assert_eq!(self.pe.failure(), None, "a quiet succeeded");
        self.fetches
            .drain(..)
            .for_each(|(got, expected)| assert!(got == expected, "a fetch of {}", got.len()));
        for (pe, copy) in (0..).zip(&self.copies) {
            assert!(self.memory.holds(at(pe, self.base), copy), "PE {pe} differs after a quiet");
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        let (random, channel, wait) = (&mut self.random, self.channel, &mut self.pe);
        let pe = random.u32(..HOSTS.len() as u32);
        // Operations crowd near the start, so that any two that swap places are likely to show.
        let (threshold, offset, from) =
            (THRESHOLDS[random.usize(..9)], random.usize(..64), random.usize(..1000));
        let len =
            if random.bool() { threshold - 1 + random.usize(..3) } else { 1 + random.usize(..threshold) };
        let (block, gap) = (len.min(SHARE / 16), len.min(SHARE / 16) + random.usize(..9));
        let (count, backwards) = (1 + random.usize(..(SHARE / 2 / gap).min(50)), random.bool());
        let first = offset + if backwards { gap * (count - 1) } else { 0 };
        let remote = gap as isize * if backwards { -1 } else { 1 };
        let shape = ByteStrides { block, count, local: block as isize, remote };
        let blocks = (0..count)
            .map(|index| first.wrapping_add_signed(remote * index as isize))
            .map(|at| at..at + block);

        let (copy, source, word) =
            (&mut self.copies[pe as usize], &self.noise[from..from + len], offset & !7);
        let (change, mut local) = (random_atomic(random, &copy[word..]), source.to_vec());
        let at = |offset| at(pe, self.base + offset);
        let kind = match (HOSTS[pe as usize] == HOSTS[wait.me as usize], self.cpu_atomics) {
            (false, _) => random.u8(..15),
            // The network has only the atomics on neighbours, if it has those. Their puts are stores.
            (true, false) => [5, 6, 7, 15][random.usize(..4)],
            (true, true) => return Ok(()),
        };
        // SAFETY: the buffers are long enough for these shapes, and outlive the quiets or the simulation's last event.
        unsafe {
            match kind {
                0..=2 => {
                    let (data, completion) =
                        if kind == 2 { (source, Deferred) } else { (&local[..], Blocking) };
                    put(wait, channel, at(offset), data, completion)?;
                    local.fill(0);
                    copy[offset..][..len].copy_from_slice(source);
                }
                3 => {
                    channel.put(at(first), self.noise[from..].as_ptr(), shape, Blocking, wait)?;
                    blocks
                        .zip(self.noise[from..].chunks(block))
                        .for_each(|(to, data)| copy[to].copy_from_slice(data));
                }
                4 => {
                    let (data, completion) = [(&local[..], Blocking), (source, Deferred)][random.usize(..2)];
                    channel.put_signal(
                        Some((at(offset), data.as_ptr(), len)),
                        (at(word), change),
                        completion,
                        wait,
                    )?;
                    local.fill(0);
                    copy[offset..][..len].copy_from_slice(source);
                    apply(change, &mut copy[word..]);
                }
                // The same update on one word or on many. They lie apart, since no fence orders them.
                5 => {
                    for word in (word..SHARE).step_by(8 * gap).take(count) {
                        update(wait, channel, at(word), change)?;
                        apply(change, &mut copy[word..]);
                    }
                }
                6 => assert_eq!(channel.fetch(at(word), change, wait)?, apply(change, &mut copy[word..])),
                7 => {
                    let expected =
                        change.to_bytes(apply(change, &mut copy[word..]))[..change.width()].to_vec();
                    let (result, _) = self.fetches.push_mut((vec![0; change.width()], expected));
                    atomic(wait, channel, at(word), change, result.as_mut_ptr())?;
                }
                8 => {
                    channel.get(
                        local.as_mut_ptr(),
                        at(offset),
                        ByteStrides::contiguous(len),
                        Blocking,
                        wait,
                    )?;
                    assert!(local == copy[offset..][..len], "a get of {len}");
                }
                9 => {
                    get_nbi(wait, channel, &mut local, at(offset))?;
                    // No fence orders a get that does not block.
                    channel.quiet(Some(&[pe]), wait)?;
                    assert!(local == copy[offset..][..len], "a get of {len} that did not block");
                }
                10 => {
                    local.resize(block * count, 0);
                    channel.get(local.as_mut_ptr(), at(first), shape, Blocking, wait)?;
                    assert!(
                        blocks.zip(local.chunks(block)).all(|(from, data)| copy[from] == *data),
                        "{shape:?}"
                    );
                }
                11 if random.u8(..16) == 0 => {
                    let flood = &self.noise[..20_000];
                    (0..45).try_for_each(|_| put(wait, channel, at(0), flood, Deferred))?;
                    copy[..flood.len()].copy_from_slice(flood);
                }
                11 | 12 => channel.session(random.bool()),
                13 => wait.compute(Duration::from_micros(random.u64(..300))),
                14 => self.quiet()?,
                _ => {
                    self.memory.word(at(word)).set(change.operand);
                    copy[word..][..8].copy_from_slice(&change.operand.to_ne_bytes());
                }
            }
        }
        channel.fence(&mut self.pe)
    }
}

fn read(wide: bool, word: &[u8]) -> u64 {
    Atomic { wide, ..add(0) }.value_of(word[..8].try_into().unwrap())
}

fn random_atomic(random: &mut Rng, word: &[u8]) -> Atomic {
    let (op, wide) = (AtomicOp::ALL[random.usize(..7)], random.bool());
    let operand = [1, random.u64(..)][random.usize(..2)];
    Atomic { op, wide, operand, compare: read(wide, word) ^ random.u64(..2) }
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
fn flags_follow_data(pe: &mut Pe, channel: &Channel, memory: &Memory) -> Result<()> {
    let me = pe.me;
    for round in 1..=9u64 {
        let source = round.to_ne_bytes().repeat([1, 100, 6000, 1000][round as usize % 4]);
        let flag = Remote { pe: (me + 1) % HOSTS.len() as u32, segment: 2, offset: round as usize * SHARE };
        let data = flag.shifted(8);
        // SAFETY: the source outlives the quiet, or the simulation's last event.
        unsafe {
            if round % 3 == 0 {
                channel.put_signal(
                    Some((data, source.as_ptr(), source.len())),
                    (flag, add(round)),
                    Deferred,
                    pe,
                )?;
            } else {
                put(pe, channel, data, &source, Deferred)?;
                channel.fence(pe)?;
                if round % 3 == 1 {
                    update(pe, channel, flag, add(round))
                } else {
                    put(pe, channel, flag, &source[..8], Deferred)
                }?;
            }
        }
        while memory.word(Remote { pe: me, ..flag }).get() != round {
            pe.sleep();
        }
        assert!(
            memory.holds(Remote { pe: me, ..data }, &source),
            "a flag came before its data in round {round}"
        );
        channel.quiet(None, pe)?;
    }
    Ok(())
}
