//! Random programs of collectives, on random teams, hosts, models and faults, against the collectives' definitions.
//!
//! A failure prints its seed. `SEED=N` runs that one alone, and `SEEDS=N` runs the first so many.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrand::Rng;
use scoll::kernel::Sum;
use scoll::{AlltoallShape, Kernel, Kind, Members, Model, Over, Scratch, Team, psync};
use simulator::cases::{CASES, Case, Figures};
use simulator::limits::limit;
use simulator::{Job, Process, Sizes};
use spml_net::simulation::{Fabric, Faults, Links, Setup, for_each_seed};
use spml_net::{Batching, Result};

const UNTOUCHED: u32 = 0xdead_beef;
/// The elements in each of a PE's two arrays, and in the tables of an alltoallv.
const ROOM: usize = 12_000;

fn for_seeds(count: u64, test: fn(&mut Rng)) {
    for_each_seed(count, |seed| test(&mut Rng::with_seed(seed)));
}

/// Where a job's PEs are, what its network does, and what decides its plans.
#[derive(Clone)]
struct Cluster {
    setup: Setup,
    model: Model,
    scratch: fn(NonNull<[u8]>) -> Scratch,
    scratch_len: usize,
}

impl Cluster {
    fn random(random: &mut Rng) -> Self {
        let in_order = |random: &mut Rng, hosts, most| {
            (0..random.u32(2..hosts)).flat_map(|host| vec![host; random.usize(most / 4 + 1..=most)]).collect()
        };
        let hosts: Vec<u32> = match random.u8(..5) {
            0 => vec![0; random.usize(1..80)],
            1 => in_order(random, 50, 1),
            2 => in_order(random, 14, 4),
            3 => in_order(random, 4, 20),
            _ => (0..random.u32(2..9)).chain((0..random.u8(..20)).map(|n| u32::from(n) * 7 % 3)).collect(),
        };
        let fabric = random.choice([Fabric::Messages, Fabric::Rdma, Fabric::RdmaWithAtomics]).unwrap();
        let mut time = || Duration::from_micros(random.choice([0, 3, 100]).unwrap());
        let faults =
            Faults { delay: time(), refusal: time(), stall: time(), late_store: time(), ..Faults::default() };
        let setup = Setup {
            faults,
            has_tiny_limits: random.u8(..4) == 0,
            batching: if random.u8(..8) == 0 { Batching::Off } else { Batching::Auto },
            link_timeout: Duration::from_millis(200),
            ..Setup::new(&hosts, fabric, random.u64(..))
        };
        // A small gap brings out the plans for large arrays.
        let gap = random.choice([1, 8, 50, Model::CLUSTER.gap]).unwrap();
        let kind: fn(NonNull<[u8]>) -> Scratch = match random.bool() {
            true => |all| Scratch { own: Some(all), shared: None },
            false => |all| Scratch { own: None, shared: Some(all) },
        };
        Self {
            setup,
            model: Model { latency: gap * random.usize(..20), gap },
            scratch: kind,
            scratch_len: random.choice([4 << 10, 1 << 20]).unwrap(),
        }
    }

    fn all(&self) -> Members {
        Members::all(self.setup.hosts.len() as u32)
    }

    /// Runs `program` on the team of `members`, once for each of so many `teams` that have the slot in turn.
    fn run(
        &self,
        members: &Members,
        teams: u32,
        program: impl AsyncFn(&Process, &Team) + 'static,
    ) -> Result<()> {
        let mut job = Job::new(
            self.setup.clone(),
            Sizes { heap: 12 * ROOM, scratch: self.scratch_len, is_hollow: false },
        );
        let program = Rc::new(program);
        (0..teams).try_for_each(|_| {
            // SAFETY: the team before has been destroyed, and this one is before the run ends.
            let (sides, program) = (unsafe { job.team(members, self.model, self.scratch) }, program.clone());
            job.run(async move |process| {
                if let Some(team) = &sides[process.pe.me as usize] {
                    program(process, team).await;
                    // SAFETY: it is not used again.
                    unsafe { team.destroy(process) }.await;
                }
            })
        })
    }
}

/// Keeps a PE away for a while, which differs from PE to PE and from step to step, and is often none.
fn dawdle(process: &Process, step: usize) {
    let mut random = Rng::with_seed((step as u64) << 32 | u64::from(process.pe.me));
    if random.u8(..4) == 0 {
        process.pe.compute(Duration::from_micros(random.u64(..300)));
    }
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Sync,
    Broadcast { root: u32, to_root: bool },
    Combine { in_place: bool, over: Over },
    Fcollect,
    Collect,
    Alltoall { dst: usize, sst: usize },
    ReduceScatter { in_place: bool },
    Alltoallv,
}

/// A call, and about how many elements each member gives to it.
fn random_call(random: &mut Rng) -> (Call, usize) {
    let over = random.choice([Over::All, Over::All, Over::Through, Over::Before]).unwrap();
    let call = match random.u8(..15) {
        0 => Call::Sync,
        1..4 => Call::Broadcast { root: random.u32(..), to_root: random.bool() },
        4..8 => Call::Combine { in_place: random.bool(), over },
        8 => Call::Fcollect,
        9 => Call::Collect,
        10 | 11 => Call::ReduceScatter { in_place: random.bool() },
        12 => Call::Alltoallv,
        _ => Call::Alltoall { dst: random.usize(1..3), sst: random.usize(1..3) },
    };
    let most = random.choice([4, 300, ROOM]).unwrap();
    (call, random.usize(1..most))
}

fn input(step: usize, rank: u32, i: usize) -> u32 {
    (step as u32 * 7919 + rank * 104_729 + i as u32).wrapping_mul(2_654_435_761)
}

/// Every step uses the same two arrays, which it fills at the last moment and spoils as soon as it has checked them.
async fn perform(process: &Process<'_>, team: &Team, step: usize, (call, count): (Call, usize)) {
    // SAFETY: the arrays lie apart in this PE's heap.
    let array = |index: usize| unsafe {
        slice::from_raw_parts_mut(process.heap().cast::<u32>().add(index * ROOM), ROOM)
    };
    let (rank, size, sum) = (team.rank(), team.members().size(), Kernel::of::<Sum, u32>());
    let each = count.min(ROOM / 2 / size as usize - 1);
    let source = array(usize::from(matches!(
        call,
        Call::Combine { in_place: true, .. } | Call::ReduceScatter { in_place: true }
    )));
    let filled = match call {
        Call::Alltoall { .. } | Call::Alltoallv => 2 * each * size as usize,
        Call::ReduceScatter { .. } => each * size as usize,
        _ => count,
    };
    dawdle(process, step);
    array(1).fill(UNTOUCHED);
    source[..filled].iter_mut().enumerate().for_each(|(i, value)| *value = input(step, rank, i));
    let (dest, source) = (array(1).as_mut_ptr().cast(), source.as_ptr().cast());
    let from = |rank, count| (0..count).map(move |i| input(step, rank, i));
    // SAFETY: every member makes the same call, on symmetric arrays that are long enough.
    let mut expected: Vec<u32> = unsafe {
        match call {
            Call::Sync => {
                team.sync(process, Kind::Sync).await;
                Vec::new()
            }
            Call::Broadcast { root, to_root } => {
                team.broadcast(process, (dest, source, count * 4), root % size, to_root).await;
                from(root % size, if to_root || rank != root % size { count } else { 0 }).collect()
            }
            Call::Combine { over, .. } => {
                team.combine(process, (dest, source, count * 4), sum, over).await;
                let ranks = if over == Over::All { size } else { rank + u32::from(over == Over::Through) };
                let spread = input(0, 1, 0).wrapping_mul(ranks * ranks.saturating_sub(1) / 2);
                from(0, count).map(|first| first.wrapping_mul(ranks).wrapping_add(spread)).collect()
            }
            Call::Fcollect => {
                team.fcollect(process, (dest, source, each * 4)).await;
                (0..size).flat_map(|rank| from(rank, each)).collect()
            }
            Call::Collect => {
                let given = |rank: u32| each * (rank as usize % 3) / 2;
                let total = (0..size).map(given).sum::<usize>() * 4;
                let sized = |len| assert_eq!(len, total);
                team.collect(process, (dest, source, given(rank) * 4), sized).await.unwrap();
                (0..size).flat_map(|rank| from(rank, given(rank))).collect()
            }
            Call::ReduceScatter { .. } => {
                team.reduce_scatter(process, (dest, source, each * 4), sum).await;
                array(1)[each] = UNTOUCHED;
                let all = |i| (0..size).map(|from| input(step, from, i)).fold(0, u32::wrapping_add);
                (rank as usize * each..).take(each).map(all).collect()
            }
            Call::Alltoallv => {
                let part = |from: u32, to: u32| each * ((from + 2 * to) as usize % 3) / 2;
                let (lens, tables) =
                    (Vec::from_iter((0..size).map(|to| 4 * part(rank, to))), array(2).as_mut_ptr().cast());
                for has_room in [rank != step as u32 % size, true] {
                    assert_eq!(array(1)[0], UNTOUCHED);
                    team.alltoallv(process, (0, &lens, |offset| source.add(offset)), tables, |_| {
                        has_room.then_some(dest)
                    })
                    .await;
                }
                let start = |from| (0..rank).map(|to| part(from, to)).sum::<usize>();
                (0..size)
                    .flat_map(|from| {
                        (start(from)..).take(part(from, rank)).map(move |i| input(step, from, i))
                    })
                    .collect()
            }
            Call::Alltoall { dst, sst } => {
                team.alltoall(
                    process,
                    dest,
                    source,
                    AlltoallShape { size: 4, count: each, dest: dst * 4, source: sst * 4 },
                )
                .await;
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

#[test]
fn collectives_match_their_definitions() {
    for_seeds(200, |random| {
        let cluster = Cluster::random(random);
        let (last, stride) =
            (cluster.setup.hosts.len() as i32 - 1, random.choice([-2_i32, -1, 1, 1, 1, 2]).unwrap());
        let members =
            cluster.all().select(if stride < 0 { last } else { 0 }, stride, last / stride.abs() + 1).unwrap();
        let calls = Vec::from_iter((0..random.u8(1..8)).map(|_| random_call(random)));
        let program = async move |process: &Process, team: &Team| {
            for (step, &call) in calls.iter().enumerate() {
                perform(process, team, step, call).await;
            }
        };
        cluster.run(&members, random.u32(1..3), program).unwrap();
    });
}

#[test]
fn floating_point_sums_have_the_same_bits_everywhere_and_on_any_network() {
    for_seeds(60, |random| {
        let (mut cluster, count, sums) =
            (Cluster::random(random), random.usize(1..2000), Rc::new(RefCell::new(Vec::new())));
        for _ in 0..2 {
            cluster.setup = Setup { hosts: cluster.setup.hosts, ..Cluster::random(random).setup };
            let sums = sums.clone();
            let program = async move |process: &Process, team: &Team| {
                let data = process.heap();
                // SAFETY: the array is symmetric, and this PE's outside the call.
                unsafe {
                    slice::from_raw_parts_mut(data.cast(), count)
                        .fill((-1.1f32).powi(team.rank() as i32 * 7 % 50));
                    team.combine(process, (data, data, count * 4), Kernel::of::<Sum, f32>(), Over::All).await;
                    sums.borrow_mut().push(slice::from_raw_parts(data, count * 4).to_vec());
                }
            };
            cluster.run(&cluster.all(), 1, program).unwrap();
        }
        assert!(sums.borrow().windows(2).all(|pair| pair[0] == pair[1]));
    });
}

#[test]
fn nobody_leaves_a_barrier_early() {
    for_seeds(60, |random| {
        let (cluster, arrived) = (Cluster::random(random), Cell::new(0));
        let program = async move |process: &Process, team: &Team| {
            for round in 1..6 {
                dawdle(process, round);
                arrived.update(|count| count + 1);
                team.sync(process, Kind::Sync).await;
                assert!(arrived.get() >= round * team.members().size() as usize);
            }
        };
        cluster.run(&cluster.all(), 1, program).unwrap();
    });
}

#[test]
fn nobody_gets_past_a_member_in_another_call() {
    for_seeds(40, |random| {
        let mut cluster = Cluster::random(random);
        cluster.setup.hosts.push(0);
        (cluster.setup.faults.stall, cluster.setup.link_timeout) =
            (Duration::ZERO, Duration::from_millis(10));
        let (odd_one, is_reduction) = (random.u32(..cluster.all().size()), random.bool());
        let program = async move |process: &Process, team: &Team| {
            let kind = if team.rank() == odd_one { Kind::Free } else { Kind::Sync };
            match is_reduction {
                true => _ = team.reduce_value(process, kind, 1, Kernel::of::<Sum, u32>()).await,
                false => team.sync(process, kind).await,
            }
            panic!("rank {} got past", team.rank());
        };
        assert!(cluster.run(&cluster.all(), 1, program).unwrap_err().0.contains("hung"));
    });
}

#[test]
fn two_roots_that_both_run_ahead_do_not_get_past_the_next_barrier() {
    let mut cluster = Cluster::random(&mut Rng::with_seed(0));
    cluster.setup = Setup { link_timeout: Duration::from_millis(10), ..Setup::new(&[0, 1], Fabric::Rdma, 0) };
    let program = async |process: &Process, team: &Team| {
        // SAFETY: the word is in the heap.
        unsafe { team.broadcast(process, (process.heap(), process.heap(), 8), team.rank(), true) }.await;
        team.sync(process, Kind::Sync).await;
        panic!("rank {} got past", team.rank());
    };
    assert!(cluster.run(&cluster.all(), 1, program).unwrap_err().0.contains("hung"));
}

#[test]
fn psync_finds_the_maximum_whatever_it_held_and_is_left_zero() {
    for_seeds(40, |random| {
        let (cluster, junk) = (Cluster::random(random), random.u64(..));
        let program = async move |process: &Process, team: &Team| {
            // SAFETY: the heap is symmetric and aligned.
            let (words, rank) = (unsafe { &*process.heap().cast::<psync::PSync>() }, team.rank());
            words.iter().for_each(|word| word.store(junk, Relaxed));
            for round in 0..3 {
                dawdle(process, round.into());
                // SAFETY: the words are in the heap.
                let greatest = unsafe {
                    psync::max(process, team.members(), rank, words, [rank as u16, !(rank as u16), round])
                };
                assert_eq!(greatest.await, [team.members().size() as u16 - 1, u16::MAX, round]);
            }
            assert!(words.iter().all(|word| word.load(Relaxed) == 0));
        };
        cluster.run(&cluster.all(), 1, program).unwrap();
    });
}

fn measure(case: Case, fabric: Fabric, seed: u64) -> Figures {
    case.measure(Setup::new(&Vec::from_iter((0..22).map(|pe| pe / 2)), fabric, seed)).unwrap()
}

/// The clock is virtual, so this is no test of the machine's speed.
#[test]
fn every_case_is_right_and_within_twice_the_limit() {
    for (case, fabric) in CASES.into_iter().flat_map(|case| [(case, Fabric::Messages), (case, Fabric::Rdma)])
    {
        let figures = measure(case, fabric, 0);
        let ratio = figures.time.as_secs_f64() / limit(&case, Links::INFINIBAND, 11, 2);
        assert!(
            figures.is_checked && ratio < 2.0,
            "{} takes {ratio} times the limit on {fabric:?}",
            case.name
        );
    }
}

#[test]
fn a_seed_replays_exactly_and_another_gives_other_times() {
    let small = CASES.into_iter().filter(|case| case.words <= 1);
    let [first, again, other] =
        [0, 0, 2].map(|seed| Vec::from_iter(small.clone().map(|case| measure(case, Fabric::Rdma, seed))));
    assert!(first == again && first != other);
}

#[test]
fn a_team_waits_for_shared_scratch_space_that_another_has() {
    thread_local!(static LOCK: Cell<*mut u8> = const { Cell::new(std::ptr::null_mut()) });
    const BUSY: Duration = Duration::from_micros(2000);
    let sizes = Sizes { heap: 8 * ROOM, scratch: 64 << 10, is_hollow: false };
    let mut job = Job::new(Setup::new(&[0, 0, 1, 2], Fabric::Rdma, 0), sizes);
    let scratch = |memory: NonNull<[u8]>| {
        LOCK.set(memory.as_ptr().cast());
        Scratch { own: None, shared: Some(memory) }
    };
    // SAFETY: it is the job's only team. The last PE's space begins with its lock, which nothing else uses yet.
    let sides = unsafe {
        let sides = job.team(&Members::all(4), Model::CLUSTER, scratch);
        LOCK.get().write(1);
        sides
    };
    job.simulation.spawn(3, |pe| {
        pe.compute(BUSY);
        // SAFETY: the lock is this thread's to release, and no other runs meanwhile.
        unsafe { LOCK.get().write(0) };
        Ok(())
    });
    job.run(async move |process| {
        let reduction = (Call::Combine { in_place: false, over: Over::All }, 5000);
        perform(process, sides[process.pe.me as usize].as_ref().unwrap(), 0, reduction).await;
        assert!(process.pe.now() > BUSY);
    })
    .unwrap();
}
