//! The flags and outboxes under loom, which tries the interleavings and the stale reads that C++'s model allows.
//!
//! Data moves through `copy`, which also touches a loom cell for each of its two addresses. So loom reports any two
//! copies that the flags leave unordered, although on x86 they never would be.

use std::cell::UnsafeCell;
use std::collections::HashMap;
use std::future::ready;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::atomic::{AtomicU32, AtomicU64};
use crate::kernel::Sum;
use crate::{AlltoallShape, HostMap, Kernel, Kind, Members, Model, Over, Scratch, Slot, Team, TeamOps};

const WORDS: usize = 12;

/// Words fit a slot.
const NO_SCRATCH: Scratch = Scratch { own: None, shared: None };

#[derive(Default)]
struct Memory {
    slot: Slot,
    words: UnsafeCell<[u64; WORDS]>,
}

struct Job {
    memories: Vec<Memory>,
    cells: HashMap<*const u8, loom::cell::UnsafeCell<()>>,
}

// SAFETY: loom runs its threads one at a time, and reports those accesses that real ones would race on.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

struct Pe {
    job: Arc<Job>,
    number: u32,
}

/// Waits until `done`.
pub fn wait(mut done: impl FnMut() -> bool) {
    for polls in (1..).take_while(|_| !done()) {
        // Two members that wait can take turns for ever, and further turns show nothing new.
        if polls > 2 {
            loom::skip_branch();
        }
        loom::thread::yield_now();
    }
}

fn finish<T>(collective: impl Future<Output = T>) -> T {
    crate::run(collective, || unreachable!("waits block"))
}

/// Loom's own stacks are too small for a slot.
fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 18).spawn(body).unwrap()
}

/// Checks `body` on a team with a member for each entry of `hosts`, which names its host.
fn check(hosts: &'static [u32], body: fn(&Pe, &Team)) {
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(if hosts == [0, 0] { 3 } else { 1 }), 100_000);
    let job = move || {
        let memories: Vec<Memory> = hosts.iter().map(|_| Memory::default()).collect();
        let places = memories.iter().flat_map(|memory| {
            let words = (0..WORDS).map(|index| memory.words.get().cast::<u64>().wrapping_add(index).cast());
            let scratch = memory.slot.scratch.as_slice();
            let halves = [0, scratch.len() / 2].map(|offset| scratch.cast::<u8>().wrapping_add(offset));
            words
                .chain([memory.slot.announcement.as_ptr()])
                .chain(memory.slot.outboxes.iter().map(|outbox| outbox.bytes.as_ptr()))
                .chain(halves)
        });
        let cells = places.map(|place| (place.cast_const(), loom::cell::UnsafeCell::new(()))).collect();
        let job = Arc::new(Job { memories, cells });
        let run = move |pe: Pe| {
            let members = Members::all(hosts.len() as u32);
            let host_map = HostMap::new(&members, |pe| hosts[pe as usize]);
            let slot = NonNull::from(&pe.job.memories[pe.number as usize].slot);
            // SAFETY: each member has a fresh slot, at the same place in its memory.
            body(&pe, &unsafe {
                Team::new((members, pe.number), host_map, Model::CLUSTER, slot, NO_SCRATCH)
            });
        };
        let pe = |number| Pe { job: job.clone(), number };
        let others: Vec<_> = (1..hosts.len() as u32).map(pe).map(|pe| spawn(move || run(pe))).collect();
        run(pe(0));
        others.into_iter().for_each(|thread| thread.join().unwrap());
    };
    model.check(move || spawn(job).join().unwrap());
}

impl Pe {
    fn word(&self, index: usize) -> *mut u8 {
        self.job.memories[self.number as usize].words.get().cast::<u64>().wrapping_add(index).cast()
    }

    fn set(&self, index: usize, value: u64) {
        // SAFETY: both are words.
        unsafe { self.copy(self.word(index), (&raw const value).cast(), 8) }
    }

    fn value(&self, index: usize, pe: u32) -> u64 {
        let mut value = 0;
        // SAFETY: both are words.
        unsafe { self.copy((&raw mut value).cast(), self.near(self.word(index), pe), 8) };
        value
    }
}

impl TeamOps for Pe {
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        address
            .cast::<Memory>()
            .wrapping_add(pe as usize)
            .wrapping_sub(self.number as usize)
            .cast_mut()
            .cast()
    }

    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        if len > 0 {
            self.job.cells.get(&source).inspect(|cell| cell.with(drop));
            self.job.cells.get(&dest.cast_const()).inspect(|cell| cell.with_mut(drop));
            // SAFETY: the contract is the same, and loom runs one thread at a time.
            unsafe { dest.copy_from(source, len) }
        }
    }

    unsafe fn put(&self, _: *mut u8, _: *const u8, _: AlltoallShape, _: u32) {
        unreachable!("a word travels with its signal")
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
        // SAFETY: the contract is the same.
        unsafe {
            self.copy(self.near(dest, pe), source, len);
            (*self.near(std::ptr::from_ref(flag).cast(), pe).cast::<AtomicU64>()).fetch_add(amount, Release);
        }
    }

    fn finish_sending(&self) {}

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        unsafe { self.copy(dest, self.near(source, pe), len) }
    }

    fn finish_getting(&self) {}

    fn wait(&self, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        wait(done);
        ready(())
    }

    fn sleep_on(&self, word: &AtomicU32, _: &AtomicU32, value: u32) -> impl Future<Output = ()> {
        self.wait(move || word.load(Acquire) == value)
    }

    fn wake(&self, _: &AtomicU32, _: &AtomicU32) {}
}

#[test]
fn a_barrier_publishes_what_every_member_wrote() {
    for hosts in [&[0, 0][..], &[0, 0, 0], &[0, 1], &[0, 0, 1]] {
        check(hosts, |pe, team| {
            pe.set(0, 1);
            finish(team.sync(pe, Kind::Sync));
            assert!(team.members().iter().all(|member| pe.value(0, member) == 1));
            if team.members().size() == 2 {
                finish(team.sync(pe, Kind::Sync));
                pe.set(0, 2);
            }
        });
    }
}

#[test]
fn a_root_that_runs_ahead_overwrites_no_outbox_that_is_being_read() {
    for hosts in [&[0, 0], &[0, 1]] {
        check(hosts, |pe, team| {
            for round in 1..=4 {
                pe.set(0, round);
                // SAFETY: both words are symmetric.
                unsafe { finish(team.broadcast(pe, (pe.word(1), pe.word(0), 8), 0, true)) };
                assert_eq!(pe.value(1, pe.number), round);
            }
        });
    }
}

#[test]
fn collectives_follow_each_other_with_no_barrier() {
    for hosts in [&[0, 0], &[0, 1]] {
        check(hosts, |pe, team| {
            for round in 1..=3 {
                pe.set(0, (10 * round) as u64 + u64::from(pe.number));
                // SAFETY: the words are symmetric, and each round has a `dest` of its own.
                unsafe { finish(team.fcollect(pe, (pe.word(2 * round), pe.word(0), 8))) };
                assert_eq!(
                    [0, 1].map(|i| pe.value(2 * round + i, pe.number) as usize),
                    [10 * round, 10 * round + 1]
                );
            }
        });
    }
}

#[test]
fn a_scan_reads_subtotals_only_once_they_are_whole() {
    check(&[0, 0, 0], |pe, team| {
        pe.set(0, 1 << pe.number);
        // SAFETY: both words are symmetric.
        unsafe {
            finish(team.combine(pe, (pe.word(1), pe.word(0), 8), Kernel::of::<Sum, u64>(), Over::Through))
        };
        assert_eq!(pe.value(1, pe.number), (2 << pe.number) - 1);
    });
}

#[test]
fn a_source_is_read_only_while_its_owner_is_in_the_collective() {
    check(&[0, 0], |pe, team| {
        // A stride keeps the words out of the outboxes.
        let shape = AlltoallShape { size: 8, count: 1, dest: 8, source: 16 };
        for round in 1..=2 {
            [0, 2].into_iter().for_each(|index| pe.set(index, round));
            // SAFETY: the words are symmetric.
            unsafe { finish(team.alltoall(pe, pe.word(4), pe.word(0), shape)) };
            assert_eq!([4, 5].map(|index| pe.value(index, pe.number)), [round; 2]);
        }
    });
}

#[test]
fn a_member_that_is_alone_in_a_barrier_still_completes_its_stores() {
    loom::model(|| {
        let flags = Arc::new([AtomicU32::new(0), AtomicU32::new(0)]);
        let store_then_load = move |number: usize| {
            let pe = Pe {
                job: Arc::new(Job { memories: vec![Memory::default()], cells: HashMap::new() }),
                number: 0,
            };
            let (alone, slot) = (Members::all(1), NonNull::from(&pe.job.memories[0].slot));
            // SAFETY: the slot is fresh.
            let team = unsafe {
                Team::new((alone.clone(), 0), HostMap::one_host(&alone), Model::CLUSTER, slot, NO_SCRATCH)
            };
            flags[number].store(1, Release);
            finish(team.sync(&pe, Kind::Sync));
            flags[1 - number].load(Acquire)
        };
        let threads = [0, 1].map(|number| {
            let store_then_load = store_then_load.clone();
            spawn(move || store_then_load(number))
        });
        assert_ne!(threads.map(|thread| thread.join().unwrap()), [0, 0]);
    });
}
