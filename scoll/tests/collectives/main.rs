//! Random sequences of collectives, back to back, on random teams and hosts, against their definitions.

mod fake;

use std::ptr::NonNull;
use std::slice;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use fake::Fake;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoll::kernel::Sum;
use scoll::{AlltoallShape, HostMap, Kernel, Members, Scratch, Slot, Team, psync};

const UNTOUCHED: u32 = 0xdead_beef;

#[derive(Clone, Copy, Debug)]
enum Call {
    Broadcast { root: u32, to_root: bool },
    Reduce { in_place: bool },
    Scan { in_place: bool, inclusive: bool },
    Fcollect,
    Collect,
    Alltoall { dst: usize, sst: usize },
}

fn calls() -> impl Strategy<Value = Vec<(Call, usize)>> {
    let call = prop_oneof![
        any::<(u32, bool)>().prop_map(|(root, to_root)| Call::Broadcast { root, to_root }),
        any::<bool>().prop_map(|in_place| Call::Reduce { in_place }),
        any::<(bool, bool)>().prop_map(|(in_place, inclusive)| Call::Scan { in_place, inclusive }),
        Just(Call::Fcollect),
        Just(Call::Collect),
        (1..3usize, 1..3usize).prop_map(|(dst, sst)| Call::Alltoall { dst, sst }),
    ];
    prop::collection::vec((call, prop_oneof![1..8usize, 8..300usize, 300..30_000usize]), 1..10)
}

fn input(step: usize, rank: u32, i: usize) -> u32 {
    (step as u32 * 7919 + rank * 104_729 + i as u32).wrapping_mul(2_654_435_761)
}

fn join(fake: &Fake, hosts: &[u32], members: &Members) -> Option<Team> {
    let host_map = HostMap::new(members, |pe| hosts[pe as usize]);
    let scratch = NonNull::new(fake.address(fake::MEMORY - size_of::<Scratch>()).cast())
        .filter(|_| fake.seed.is_multiple_of(2));
    // SAFETY: both ends of each PE's memory are zeroed, and kept for this.
    Some(unsafe {
        Team::new(
            members.clone(),
            members.rank_of(fake.pe)?,
            host_map,
            NonNull::new(fake.address(0))?.cast(),
            scratch,
        )
    })
}

/// Each step has a `dest` of its own, filled in advance, but overwrites the one `source` as soon as it may.
fn perform(fake: &Fake, team: &Team, calls: &[(Call, usize)], room: usize) {
    // SAFETY: the arrays lie in this PE's memory, apart from each other.
    let array = |index: usize| unsafe {
        slice::from_raw_parts_mut(fake.address(4096 + index * room * 4).cast::<u32>(), room)
    };
    (1..=calls.len()).for_each(|index| array(index).fill(UNTOUCHED));
    team.sync(fake);
    let (rank, size, sum) = (team.rank(), team.members().size(), Kernel::of::<Sum, u32>());
    for (step, &(call, count)) in calls.iter().enumerate() {
        let in_place = matches!(call, Call::Reduce { in_place: true } | Call::Scan { in_place: true, .. });
        let each = count.min(room / 2 / size as usize - 1);
        let source = array(if in_place { step + 1 } else { 0 });
        let filled = if matches!(call, Call::Alltoall { .. }) { 2 * each * size as usize } else { count };
        source[..filled].iter_mut().enumerate().for_each(|(i, value)| *value = input(step, rank, i));
        let (dest, source) = (array(step + 1).as_mut_ptr().cast(), source.as_ptr().cast());
        let from = |rank, count| (0..count).map(move |i| input(step, rank, i));
        let summed =
            |ranks| (0..count).map(move |i| (0..ranks).fold(0, |sum, r| input(step, r, i).wrapping_add(sum)));
        // SAFETY: every member makes the same call, on symmetric arrays that are long enough.
        let mut expected: Vec<u32> = unsafe {
            match call {
                Call::Broadcast { root, to_root } => {
                    team.broadcast(fake, dest, source, count * 4, root % size, to_root);
                    from(root % size, if to_root || rank != root % size { count } else { 0 }).collect()
                }
                Call::Reduce { .. } => {
                    team.reduce(fake, dest, source, count * 4, sum);
                    summed(size).collect()
                }
                Call::Scan { inclusive, .. } => {
                    team.scan(fake, dest, source, count * 4, sum, inclusive);
                    summed(rank + u32::from(inclusive)).collect()
                }
                Call::Fcollect => {
                    team.fcollect(fake, dest, source, each * 4);
                    (0..size).flat_map(|rank| from(rank, each)).collect()
                }
                Call::Collect => {
                    let given = |rank: u32| each * (rank as usize % 3) / 2;
                    let total = (0..size).map(given).sum::<usize>() * 4;
                    team.collect(fake, dest, source, given(rank) * 4, |len| assert_eq!(len, total)).unwrap();
                    (0..size).flat_map(|rank| from(rank, given(rank))).collect()
                }
                Call::Alltoall { dst, sst } => {
                    team.alltoall(
                        fake,
                        dest,
                        source,
                        AlltoallShape { size: 4, count: each, dest: dst * 4, source: sst * 4 },
                    );
                    let element =
                        |i: usize| input(step, (i / each) as u32, (rank as usize * each + i % each) * sst);
                    (0..each * size as usize * dst)
                        .map(|i| if i % dst == 0 { element(i / dst) } else { UNTOUCHED })
                        .collect()
                }
            }
        };
        expected.push(UNTOUCHED);
        assert!(
            array(step + 1)[..expected.len()] == expected,
            "rank {rank}, step {step}: {call:?} of {count}"
        );
    }
}

fn host_maps() -> impl Strategy<Value = Vec<u32>> {
    prop_oneof![
        (1..20usize).prop_map(|pes| vec![0; pes]),
        (2..12u32).prop_map(|pes| (0..pes).collect()),
        prop::collection::vec(0..7u32, 2..18),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn collectives_match_their_definitions(hosts in host_maps(), stride in -2..3i32, calls in calls(), seed: u64) {
        let last = hosts.len() as i32 - 1;
        let members = match stride {
            0 => Members::all(hosts.len() as u32),
            _ => Members::all(hosts.len() as u32).select(if stride < 0 { last } else { 0 }, stride, last / stride.abs() + 1).unwrap(),
        };
        fake::run(&hosts, seed, |fake| {
            let Some(team) = join(fake, &hosts, &members) else { return };
            perform(fake, &team, &calls, 32 << 10);
            team.destroy(fake);
            // SAFETY: the slot is this PE's again.
            assert!(unsafe { slice::from_raw_parts(fake.address(0), size_of::<Slot>()) }.iter().all(|&byte| byte == 0));
        });
    }

    #[test]
    fn floating_point_sums_have_the_same_bits_everywhere(hosts in host_maps(), seed: u64) {
        let sums = Mutex::new(Vec::new());
        fake::run(&hosts, seed, |fake| {
            let team = join(fake, &hosts, &Members::all(hosts.len() as u32)).unwrap();
            let sum = team.reduce_value(fake, 1.1f32.powi(fake.pe as i32 * 7), Kernel::of::<Sum, f32>());
            sums.lock().unwrap().push(sum.to_bits());
        });
        let sums = sums.into_inner().unwrap();
        prop_assert!(sums.iter().all(|&sum| sum == sums[0]));
    }

    #[test]
    fn psync_finds_the_maximum_whatever_it_held_and_is_left_zero(pes in 1..14u32, seed: u64) {
        fake::run(&Vec::from_iter(0..pes), seed, |fake| {
            // SAFETY: the memory is zeroed and symmetric.
            let words = unsafe { &*fake.address(0).cast::<psync::PSync>() };
            words.iter().for_each(|word| word.store(seed, SeqCst));
            for round in 0..3 {
                let values = [fake.pe as u16, !(fake.pe as u16), round];
                // SAFETY: as above.
                let greatest = unsafe { psync::max(fake, &Members::all(pes), fake.pe, words, values) };
                assert_eq!(greatest, [pes as u16 - 1, u16::MAX, round]);
            }
            assert!(words.iter().all(|word| word.load(SeqCst) == 0));
        });
    }
}

#[test]
fn nobody_leaves_a_barrier_early() {
    for hosts in [vec![0; 2], vec![0; 9], vec![0; 70], (0..23).map(|pe| pe % 5).collect()] {
        let (arrived, size) = (AtomicU32::new(0), hosts.len() as u32);
        fake::run(&hosts, 1, |fake| {
            let team = join(fake, &hosts, &Members::all(size)).unwrap();
            for round in 1..30 {
                arrived.fetch_add(1, SeqCst);
                team.sync(fake);
                assert!(arrived.load(SeqCst) >= round * size);
            }
        });
    }
}

#[test]
fn arrays_longer_than_a_segment_arrive_whole() {
    let hosts = [0, 1, 2, 0];
    for call in [
        Call::Broadcast { root: 3, to_root: false },
        Call::Reduce { in_place: false },
        Call::Scan { in_place: true, inclusive: false },
    ] {
        fake::run(&hosts, 1, |fake| {
            perform(fake, &join(fake, &hosts, &Members::all(4)).unwrap(), &[(call, 300_001)], 400_000)
        });
    }
}

#[test]
fn a_team_too_large_for_a_table_of_lengths_still_collects() {
    let hosts: Vec<u32> = (0..19).map(|pe| pe % 5).collect();
    // An odd seed gives no scratch area.
    fake::run(&hosts, 1, |fake| {
        let calls = [(Call::Collect, 7), (Call::Collect, 700)];
        perform(fake, &join(fake, &hosts, &Members::all(19)).unwrap(), &calls, 32 << 10)
    });
}

#[test]
fn lengths_from_a_member_in_another_collective_are_refused() {
    fake::run(&[0, 1], 1, |fake| {
        let team = join(fake, &[0, 1], &Members::all(2)).unwrap();
        if fake.pe == 1 {
            team.reduce_value(fake, [1usize << 20, 0], Kernel::of::<Sum, usize>());
            return;
        }
        // SAFETY: the arrays are symmetric, and `sized` accepts no total.
        let outcome = unsafe { team.collect(fake, fake.address(4096), fake.address(8192), 8, |_| panic!()) };
        assert_eq!(outcome, Err(scoll::Mismatch));
    });
}

#[test]
fn selections_follow_the_split_rules() {
    let parent = Members::from_list(&[1, 2, 4, 8, 9]);
    let selected =
        |start, stride, size| parent.select(start, stride, size).map(|team| team.iter().collect::<Vec<_>>());
    assert_eq!(selected(4, -2, 3), Some(vec![9, 4, 1]));
    assert_eq!(selected(3, 0, 1), Some(vec![8]));
    assert_eq!(
        [selected(0, 0, 2), selected(0, 2, 4), selected(-1, 1, 1), selected(0, 1, 0)],
        [const { None }; 4]
    );
    let reversed = Members::all(9).select(8, -2, 5).unwrap().select(1, 2, 2).unwrap();
    assert_eq!([6, 2, 4, 8].map(|pe| reversed.rank_of(pe)), [Some(0), Some(1), None, None]);
}
