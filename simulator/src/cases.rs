//! The operations that `cargo xtask simulate` times, and the check of their results.

use std::cell::Cell;
use std::rc::Rc;
use std::slice;
use std::time::Duration;

use scoll::kernel::{Max, Sum};
use scoll::{AlltoallShape, Kernel, Kind, Members, Model, Over, Scratch, Team};
use spml_net::Result;
use spml_net::simulation::{Setup, Usage};

use crate::{Job, Process, Sizes};

/// The words among which a PE's random updates and fetches fall.
const TABLE: usize = 1 << 18;
/// The scratch space that the runtime gives the world.
const SCRATCH: usize = 4 << 20;
/// A case whose arrays take more than this in all is timed with no data, and so not checked.
const MOST_DATA: usize = 1 << 30;
/// The most PEs in a case that is slow to simulate, unless there are more hosts.
const MOST_IF_SLOW: u32 = 512;

/// What all PEs do at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "most are the calls of those names")]
pub enum Operation {
    Barrier,
    Broadcast,
    Reduce,
    Scan,
    Fcollect,
    Collect,
    Alltoall,
    ReduceScatter,
    Alltoallv,
    Split,
    Allocate,
    /// A put to a PE halfway round the job, and a barrier.
    Halo,
    /// Atomic increments at random, in a session, and a barrier.
    Histogram,
    /// Non-blocking gets at random, in a session, and a quiet.
    Gather,
}

/// An operation on so many 8-byte `words`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's documentation covers them")]
pub struct Case {
    pub name: &'static str,
    pub operation: Operation,
    pub words: usize,
}

/// Every case.
pub const CASES: [Case; 21] = {
    use Operation::*;
    const fn case(name: &'static str, operation: Operation, words: usize) -> Case {
        Case { name, operation, words }
    }
    [
        case("barrier", Barrier, 0),
        case("broadcast_8", Broadcast, 1),
        case("broadcast_64k", Broadcast, 1 << 13),
        case("broadcast_1m", Broadcast, 1 << 17),
        case("reduce_8", Reduce, 1),
        case("reduce_32k", Reduce, 1 << 12),
        case("reduce_1m", Reduce, 1 << 17),
        case("scan_8", Scan, 1),
        case("scan_64k", Scan, 1 << 13),
        case("fcollect_8", Fcollect, 1),
        case("fcollect_16k", Fcollect, 1 << 11),
        case("alltoall_8", Alltoall, 1),
        case("alltoall_4k", Alltoall, 1 << 9),
        case("split", Split, 0),
        case("collect_8", Collect, 1),
        case("malloc", Allocate, 0),
        case("halo_8", Halo, 1),
        case("histogram", Histogram, 20_000),
        case("gather", Gather, 20_000),
        case("scatter_4k", ReduceScatter, 1 << 9),
        case("alltoallv_4k", Alltoallv, 1 << 9),
    ]
};

/// What a case took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures {
    /// From the start until the last PE had finished.
    pub time: Duration,
    /// For each of its counts, that of the host that has the most.
    pub busiest: Usage,
    /// The most bytes that one PE copied or combined in collectives.
    pub work: usize,
    /// Whether there was room to carry the data, which was then found right.
    pub is_checked: bool,
}

/// What word `i` of a PE's source holds.
fn value(pe: u32, i: usize) -> u64 {
    u64::from(pe + 1) * 0x0001_0101_0101_0011 + i as u64 * 0x0012_3456_7891
}

/// The PE and the word that are the `i`-th pick of `pe`.
fn pick(pe: u32, i: usize, pes: u32) -> (u32, usize) {
    let x = (u64::from(pe) << 32 | i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16;
    ((x % u64::from(pes)) as u32, (x / u64::from(pes)) as usize % TABLE)
}

impl Case {
    /// How many of `each` PEs on so many `hosts` take part. Every random access, and every block that is combined, costs
    /// the simulator time. So those cases leave some PEs out of a large job.
    pub fn pes_on_a_host(&self, hosts: u32, each: u32) -> u32 {
        match self.operation {
            Operation::Histogram | Operation::Gather | Operation::ReduceScatter => {
                each.min((MOST_IF_SLOW / hosts).max(1))
            }
            // Its lengths travel as data, which must therefore be carried.
            Operation::Alltoallv => each.min((MOST_IF_SLOW / 2 / hosts).max(1)),
            _ => each,
        }
    }

    /// The words in `dest` and in `source`, in a job of so many `pes`.
    fn lens(&self, pes: u32) -> (usize, usize) {
        let all = self.words * pes as usize;
        match self.operation {
            Operation::Fcollect | Operation::Collect => (all, self.words),
            Operation::Alltoall | Operation::Alltoallv => (all, all),
            Operation::ReduceScatter => (self.words, all),
            Operation::Histogram => (TABLE, 0),
            Operation::Gather => (self.words, TABLE),
            _ => (self.words, self.words),
        }
    }

    fn arrays(&self, process: &Process, pes: u32) -> (*mut u64, *mut u64) {
        let dest = process.heap().cast::<u64>();
        (dest, dest.wrapping_add(self.lens(pes).0))
    }

    async fn perform(&self, process: &Process<'_>, team: &Team) {
        let (me, pes) = (team.rank(), team.members().size());
        let (dest, source) = self.arrays(process, pes);
        let (arrays, sum) =
            ((dest.cast(), source.cast_const().cast(), 8 * self.words), Kernel::of::<Sum, u64>());
        let picks = (0..self.words).map(|i| pick(me, i, pes));
        // SAFETY: all PEs make the same calls, on arrays of their heaps that are as long as those need.
        unsafe {
            match self.operation {
                Operation::Barrier => team.sync(process, Kind::Sync).await,
                Operation::Allocate => team.sync(process, Kind::Allocate).await,
                Operation::Split => {
                    _ = team.reduce_value(process, Kind::Split, [1u16; 2], Kernel::of::<Max, u16>()).await
                }
                Operation::Broadcast => team.broadcast(process, arrays, 1 % pes, true).await,
                Operation::Reduce => team.combine(process, arrays, sum, Over::All).await,
                Operation::Scan => team.combine(process, arrays, sum, Over::Through).await,
                Operation::Fcollect => team.fcollect(process, arrays).await,
                Operation::Collect => team.collect(process, arrays, drop).await.expect("all PEs collect"),
                Operation::Alltoall => {
                    team.alltoall(process, arrays.0, arrays.1, AlltoallShape::bytes(arrays.2)).await
                }
                Operation::ReduceScatter => team.reduce_scatter(process, arrays, sum).await,
                Operation::Alltoallv => {
                    let (lens, tables) = (vec![arrays.2; pes as usize], source.add(self.lens(pes).1).cast());
                    team.alltoallv(process, (0, &lens, |offset| arrays.1.add(offset)), tables, |_| {
                        Some(arrays.0)
                    })
                    .await;
                }
                Operation::Halo => process.put_word(dest, source, (me + pes / 2) % pes),
                Operation::Histogram => {
                    process.start_session();
                    picks.for_each(|(pe, word)| process.increment(dest.add(word), pe));
                }
                Operation::Gather => {
                    process.start_session();
                    picks
                        .enumerate()
                        .for_each(|(i, (pe, word))| process.get_word(dest.add(i), source.add(word), pe));
                }
            }
        }
        process.quiet();
        if matches!(self.operation, Operation::Halo | Operation::Histogram) {
            team.sync(process, Kind::Sync).await;
        }
    }

    /// What `dest` must hold on PE `me` of so many `pes`.
    fn expected(&self, me: u32, pes: u32) -> Vec<u64> {
        let (words, n) = (0..self.lens(pes).0, self.words);
        let sum_below = |count: u32, i| {
            let (count, step) = (u64::from(count), value(1, 0) - value(0, 0));
            value(0, i).wrapping_mul(count).wrapping_add(step.wrapping_mul(count * (count - 1) / 2))
        };
        match self.operation {
            Operation::Barrier | Operation::Split | Operation::Allocate => Vec::new(),
            Operation::Broadcast => words.map(|i| value(1 % pes, i)).collect(),
            Operation::Reduce => words.map(|i| sum_below(pes, i)).collect(),
            Operation::Scan => words.map(|i| sum_below(me + 1, i)).collect(),
            Operation::Fcollect | Operation::Collect => words.map(|i| value((i / n) as u32, i % n)).collect(),
            Operation::ReduceScatter => words.map(|i| sum_below(pes, me as usize * n + i)).collect(),
            Operation::Alltoall | Operation::Alltoallv => {
                words.map(|i| value((i / n) as u32, me as usize * n + i % n)).collect()
            }
            Operation::Halo => vec![value((me + pes - pes / 2) % pes, 0)],
            Operation::Gather => words.map(|i| pick(me, i, pes)).map(|(pe, word)| value(pe, word)).collect(),
            // Its increments have been taken back.
            Operation::Histogram => vec![0; TABLE],
        }
    }

    /// Runs the case twice, and measures the second time, when the connections have been made. A wrong result is a panic.
    pub fn measure(self, setup: Setup) -> Result<Figures> {
        let (pes, pause) = (setup.hosts.len() as u32, 1000 * setup.links.latency);
        let (dest_len, source_len) = self.lens(pes);
        let tables = if self.operation == Operation::Alltoallv { 512 * pes as usize } else { 0 };
        let heap = 8 * (dest_len + source_len) + tables;
        // Some read their lengths from the data, and so must carry it.
        let is_checked = heap * pes as usize <= MOST_DATA
            || matches!(self.operation, Operation::Collect | Operation::Alltoallv);
        let mut job = Job::new(setup, Sizes { heap, scratch: SCRATCH, is_hollow: !is_checked });
        // SAFETY: it is the job's only team, and its last use is the job's.
        let teams = Rc::new(unsafe {
            job.team(&Members::all(pes), Model::CLUSTER, |all| Scratch { own: Some(all), shared: None })
        });
        let last_end = Rc::new(Cell::new(Duration::ZERO));
        let arrays = move |process: &Process| {
            let (dest, source) = self.arrays(process, pes);
            // SAFETY: the arrays lie apart in the PE's heap, and are used only while no case is under way.
            unsafe {
                (slice::from_raw_parts_mut(dest, dest_len), slice::from_raw_parts_mut(source, source_len))
            }
        };

        let mut attempt = || {
            let sides = teams.clone();
            job.run(async move |process| {
                // After another collective, a short broadcast runs ahead.
                if self.operation == Operation::Broadcast {
                    sides[process.pe.me as usize]
                        .as_ref()
                        .expect("all PEs are members")
                        .sync(process, Kind::Sync)
                        .await;
                }
                process.pe.compute(pause);
                if is_checked {
                    let (dest, source) = arrays(process);
                    dest.fill(0);
                    source.iter_mut().enumerate().for_each(|(i, word)| *word = value(process.pe.me, i));
                }
            })?;
            let (start, before, teams, end) =
                (job.simulation.now(), job.simulation.usage(), teams.clone(), last_end.clone());
            job.run(async move |process| {
                self.perform(process, teams[process.pe.me as usize].as_ref().expect("all PEs are members"))
                    .await;
                end.set(process.pe.now());
            })?;
            let busiest = busiest(&before, &job.simulation.usage());
            Ok(Figures { time: last_end.get() - start, busiest, work: job.take_most_work(), is_checked })
        };
        // Making connections is a trifle beside an all-to-all too large to carry, which takes long to simulate.
        if is_checked || self.operation != Operation::Alltoall {
            attempt()?;
        }
        let figures = attempt()?;
        if self.operation == Operation::Histogram && is_checked {
            for (pe, word) in (0..pes).flat_map(|pe| (0..self.words).map(move |i| pick(pe, i, pes))) {
                // SAFETY: the word is in that PE's table, and no case is under way.
                let count = unsafe { &mut *job.heap(pe).cast::<u64>().add(word) };
                *count = count.wrapping_sub(1);
            }
        }
        job.run(async move |process| {
            let is_right = !is_checked || arrays(process).0 == self.expected(process.pe.me, pes);
            assert!(is_right, "{} gave a wrong result on PE {}", self.name, process.pe.me);
        })?;
        Ok(figures)
    }
}

/// The most that any host has sent between two readings, and the most that any holds at the second.
fn busiest(before: &[Usage], after: &[Usage]) -> Usage {
    before.iter().zip(after).fold(Usage::default(), |most, (before, after)| Usage {
        messages: most.messages.max(after.messages - before.messages),
        bytes: most.bytes.max(after.bytes - before.bytes),
        endpoints: most.endpoints.max(after.endpoints),
        buffer_bytes: most.buffer_bytes.max(after.buffer_bytes),
    })
}
