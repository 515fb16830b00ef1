//! Random sequences of collectives, back to back, on random teams, hosts and models, against their definitions.

mod fake;

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::Ordering::SeqCst;

use fake::Fake;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoll::kernel::Sum;
use scoll::{AlltoallShape, HostMap, Kernel, Kind, Members, Model, Over, Slot, Team, psync};

const UNTOUCHED: u32 = 0xdead_beef;
/// The elements in each of a PE's two arrays.
const ROOM: usize = 24_000;

#[derive(Clone, Copy, Debug)]
enum Call {
    Sync,
    Broadcast { root: u32, to_root: bool },
    Combine { in_place: bool, over: Over },
    Fcollect,
    Collect,
    Alltoall { dst: usize, sst: usize },
}

fn calls() -> impl Strategy<Value = Vec<(Call, usize)>> {
    let over = prop_oneof![2 => Just(Over::All), 1 => Just(Over::Through), 1 => Just(Over::Before)];
    let call = prop_oneof![
        1 => Just(Call::Sync),
        3 => any::<(u32, bool)>().prop_map(|(root, to_root)| Call::Broadcast { root, to_root }),
        4 => (any::<bool>(), over).prop_map(|(in_place, over)| Call::Combine { in_place, over }),
        1 => Just(Call::Fcollect),
        1 => Just(Call::Collect),
        2 => (1..3usize, 1..3usize).prop_map(|(dst, sst)| Call::Alltoall { dst, sst }),
    ];
    prop::collection::vec((call, prop_oneof![1..4usize, 4..300usize, 300..ROOM]), 1..10)
}

/// Where a job's PEs are, and what decides its plans. Small models bring out the plans for large arrays.
#[derive(Clone, Debug)]
struct Setup {
    hosts: Vec<u32>,
    model: Model,
    scratch: usize,
}

fn setups() -> impl Strategy<Value = Setup> {
    let in_order = |sizes: Vec<usize>| (0..).zip(sizes).flat_map(|(host, size)| vec![host; size]).collect();
    let hosts = prop_oneof![
        (1..80usize).prop_map(|pes| vec![0; pes]),
        (2..60u32).prop_map(|pes| (0..pes).collect()),
        prop::collection::vec(0..9u32, 2..30),
        prop::collection::vec(2..5usize, 2..14).prop_map(in_order),
        prop::collection::vec(1..20usize, 2..4).prop_map(in_order),
    ];
    let model = prop_oneof![
        Just(Model::CLUSTER),
        (0..20usize, 1..60usize).prop_map(|(gaps, gap)| Model { latency: gaps * gap, gap })
    ];
    (hosts, model, prop_oneof![Just(0), Just(8 << 10), Just(1 << 20)])
        .prop_map(|(hosts, model, scratch)| Setup { hosts, model, scratch })
}

fn input(step: usize, rank: u32, i: usize) -> u32 {
    (step as u32 * 7919 + rank * 104_729 + i as u32).wrapping_mul(2_654_435_761)
}

fn join(fake: &Fake, setup: &Setup, members: &Members) -> Option<Team> {
    let map = HostMap::new(members, |pe| setup.hosts[pe as usize]);
    let scratch = NonNull::new(fake.address(fake::MEMORY - setup.scratch)).filter(|_| setup.scratch > 0);
    let scratch = scratch.map(|start| NonNull::slice_from_raw_parts(start, setup.scratch));
    let (place, slot) = ((members.clone(), members.rank_of(fake.pe)?), NonNull::new(fake.address(0))?.cast());
    // SAFETY: both ends of each PE's memory are zeroed, and kept for this.
    Some(unsafe { Team::new(place, map, setup.model, slot, scratch) })
}

/// Every step uses the same two arrays, which it fills at the last moment and spoils as soon as it has checked them.
async fn perform(fake: &Fake<'_>, team: &Team, calls: &[(Call, usize)]) {
    // SAFETY: the arrays lie in this PE's memory, apart from each other.
    let array = |index: usize| unsafe {
        slice::from_raw_parts_mut(fake.address(4096 + index * ROOM * 4).cast::<u32>(), ROOM)
    };
    let (rank, size, sum) = (team.rank(), team.members().size(), Kernel::of::<Sum, u32>());
    for (step, &(call, count)) in calls.iter().enumerate() {
        let each = count.min(ROOM / 2 / size as usize - 1);
        let source = array(usize::from(matches!(call, Call::Combine { in_place: true, .. })));
        let filled = if matches!(call, Call::Alltoall { .. }) { 2 * each * size as usize } else { count };
        array(1).fill(UNTOUCHED);
        source[..filled].iter_mut().enumerate().for_each(|(i, value)| *value = input(step, rank, i));
        let (dest, source) = (array(1).as_mut_ptr().cast(), source.as_ptr().cast());
        let from = |rank, count| (0..count).map(move |i| input(step, rank, i));
        // SAFETY: every member makes the same call, on symmetric arrays that are long enough.
        let mut expected: Vec<u32> = unsafe {
            match call {
                Call::Sync => {
                    team.sync(fake, Kind::Sync).await;
                    Vec::new()
                }
                Call::Broadcast { root, to_root } => {
                    team.broadcast(fake, (dest, source, count * 4), root % size, to_root).await;
                    from(root % size, if to_root || rank != root % size { count } else { 0 }).collect()
                }
                Call::Combine { over, .. } => {
                    team.combine(fake, (dest, source, count * 4), sum, over).await;
                    let ranks =
                        if over == Over::All { size } else { rank + u32::from(over == Over::Through) };
                    let spread = (input(0, 1, 0)).wrapping_mul(ranks * ranks.saturating_sub(1) / 2);
                    from(0, count).map(|first| first.wrapping_mul(ranks).wrapping_add(spread)).collect()
                }
                Call::Fcollect => {
                    team.fcollect(fake, (dest, source, each * 4)).await;
                    (0..size).flat_map(|rank| from(rank, each)).collect()
                }
                Call::Collect => {
                    let given = |rank: u32| each * (rank as usize % 3) / 2;
                    let total = (0..size).map(given).sum::<usize>() * 4;
                    team.collect(fake, (dest, source, given(rank) * 4), |len| assert_eq!(len, total))
                        .await
                        .unwrap();
                    (0..size).flat_map(|rank| from(rank, given(rank))).collect()
                }
                Call::Alltoall { dst, sst } => {
                    let shape = AlltoallShape { size: 4, count: each, dest: dst * 4, source: sst * 4 };
                    team.alltoall(fake, dest, source, shape).await;
                    let element =
                        |i: usize| input(step, (i / each) as u32, (rank as usize * each + i % each) * sst);
                    (0..each * size as usize * dst)
                        .map(|i| if i % dst == 0 { element(i / dst) } else { UNTOUCHED })
                        .collect()
                }
            }
        };
        expected.push(UNTOUCHED);
        assert!(array(1)[..expected.len()] == expected, "rank {rank}, step {step}: {call:?} of {count}");
        [0, 1].into_iter().for_each(|index| array(index).fill(0));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn collectives_match_their_definitions(setup in setups(), stride in -2..5i32, calls in calls(), seed: u64) {
        let (all, last) = (Members::all(setup.hosts.len() as u32), setup.hosts.len() as i32 - 1);
        let members = match stride {
            0 | 3.. => all,
            _ => all.select(if stride < 0 { last } else { 0 }, stride, last / stride.abs() + 1).unwrap(),
        };
        let has_finished = fake::run(&setup.hosts, seed, async |fake| {
            let Some(team) = join(fake, &setup, &members) else { return };
            perform(fake, &team, &calls).await;
            // SAFETY: the team is not used again, and its slot is then this PE's.
            unsafe {
                team.destroy(fake).await;
                assert!(slice::from_raw_parts(fake.address(0), size_of::<Slot>()).iter().all(|&byte| byte == 0));
            }
        });
        prop_assert!(has_finished);
    }

    #[test]
    fn floating_point_sums_have_the_same_bits_everywhere_and_in_every_run(setup in setups(), count in 1..400usize, seeds: [u64; 2]) {
        let sums = RefCell::new(Vec::new());
        for seed in seeds {
            assert!(fake::run(&setup.hosts, seed, async |fake| {
                let team = join(fake, &setup, &Members::all(setup.hosts.len() as u32)).unwrap();
                let data = fake.address(4096);
                // SAFETY: the array is symmetric, and this PE's outside the call.
                unsafe {
                    slice::from_raw_parts_mut(data.cast(), count).fill((-1.1f32).powi(fake.pe as i32 * 7 % 50));
                    team.combine(fake, (data, data, count * 4), Kernel::of::<Sum, f32>(), Over::All).await;
                    sums.borrow_mut().push(slice::from_raw_parts(data, count * 4).to_vec());
                }
            }));
        }
        prop_assert!(sums.into_inner().windows(2).all(|pair| pair[0] == pair[1]));
    }

    #[test]
    fn nobody_leaves_a_barrier_early(setup in setups(), seed: u64) {
        let (arrived, size) = (Cell::new(0), setup.hosts.len() as u32);
        let has_finished = fake::run(&setup.hosts, seed, async |fake| {
            let team = join(fake, &setup, &Members::all(size)).unwrap();
            for round in 1..6 {
                arrived.set(arrived.get() + 1);
                team.sync(fake, Kind::Sync).await;
                assert!(arrived.get() >= round * size);
            }
        });
        prop_assert!(has_finished);
    }

    #[test]
    fn nobody_gets_past_a_member_in_another_call(setup in setups(), odd: u32, is_reduction: bool, seed: u64) {
        let size = setup.hosts.len() as u32;
        prop_assume!(size > 1);
        fake::run(&setup.hosts, seed, async |fake| {
            let team = join(fake, &setup, &Members::all(size)).unwrap();
            team.sync(fake, Kind::Sync).await;
            let kind = if fake.pe == odd % size { Kind::Free } else { Kind::Sync };
            match is_reduction {
                true => _ = team.reduce_value(fake, kind, 1, Kernel::of::<Sum, u32>()).await,
                false => team.sync(fake, kind).await,
            }
            panic!("PE {} got past", fake.pe);
        });
    }

    #[test]
    fn psync_finds_the_maximum_whatever_it_held_and_is_left_zero(pes in 1..14u32, seed: u64) {
        let has_finished = fake::run(&Vec::from_iter(0..pes), seed, async |fake| {
            // SAFETY: the memory is zeroed and symmetric.
            let words = unsafe { &*fake.address(0).cast::<psync::PSync>() };
            words.iter().for_each(|word| word.store(seed, SeqCst));
            for round in 0..3 {
                let values = [fake.pe as u16, !(fake.pe as u16), round];
                // SAFETY: as above.
                let greatest = unsafe { psync::max(fake, &Members::all(pes), fake.pe, words, values).await };
                assert_eq!(greatest, [pes as u16 - 1, u16::MAX, round]);
            }
            assert!(words.iter().all(|word| word.load(SeqCst) == 0));
        });
        prop_assert!(has_finished);
    }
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
