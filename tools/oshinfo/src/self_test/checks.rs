//! Each check is collective, and gives the number of wrong values that this PE saw.

use shmem::op::{Max, Sum};
use shmem::{Atomic, Cmp, Result, Signal, SignalOp, Sym, World};

type Words<'a> = Sym<'a, [u64]>;
type Check = fn(&World) -> Result<usize>;

pub const ALL: [(&str, Check); 7] = [
    ("puts", puts),
    ("gets", gets),
    ("atomics", atomics),
    ("signals", signals),
    ("fence", fence),
    ("locks", locks),
    ("collectives", collectives),
];

/// In words, on both sides of the sizes at which transports change their protocols.
const LENGTHS: [usize; 7] = [1, 3, 33, 511, 2049, 8191, LONGEST];
const LONGEST: usize = 1 << 17;
const ROUNDS: u64 = 20;

/// This PE's target and the PE whose target it is, at the distances 1, 2, 4 and so on. However the PEs are mapped,
/// those reach both neighbours and other hosts.
fn shifts(world: &World) -> impl Iterator<Item = (usize, usize)> + use<> {
    let (me, n) = (world.my_pe(), world.n_pes());
    (0..=(n - 1).ilog2()).map(move |power| ((me + (1 << power)) % n, (me + n - (1 << power)) % n))
}

/// Words that differ with `pe`, with `round`, and with their place.
fn pattern(pe: usize, round: u64, len: usize) -> Vec<u64> {
    let seed = (pe as u64) << 40 | round << 20;
    (1..=len as u64).map(|index| (seed + index).wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect()
}

fn differences(seen: &[u64], expected: &[u64]) -> usize {
    seen.iter().zip(expected).filter(|(seen, expected)| seen != expected).count()
}

fn local_differences(place: Words<'_>, expected: &[u64]) -> usize {
    differences(&place.local().to_vec(), expected)
}

fn puts(world: &World) -> Result<usize> {
    let (block, mut wrong) = (world.array::<u64>(LONGEST, 0)?, 0);
    for (to, from) in shifts(world) {
        for (len, round) in LENGTHS.into_iter().zip(0..) {
            block.slice(..len).on(to).put(&pattern(world.my_pe(), round, len));
            world.barrier();
            wrong += local_differences(block.slice(..len), &pattern(from, round, len));
            world.barrier();
        }
    }
    block.free(world);
    Ok(wrong)
}

fn gets(world: &World) -> Result<usize> {
    let (block, mut wrong) = (world.array::<u64>(LONGEST, 0)?, 0);
    block.view().local().put(&pattern(world.my_pe(), 0, LONGEST));
    world.barrier();
    for (to, _) in shifts(world) {
        wrong += LENGTHS
            .map(|len| differences(&block.slice(..len).on(to).to_vec(), &pattern(to, 0, len)))
            .iter()
            .sum::<usize>();
    }
    block.free(world);
    Ok(wrong)
}

/// A word is updated by its own PE, by neighbours and by other hosts at once, which goes wrong if the adapter's atomics
/// meet the processor's.
fn atomics(world: &World) -> Result<usize> {
    let (me, last) = (world.my_pe(), world.n_pes() - 1);
    let (wide, narrow) = (world.array::<Atomic<u64>>(2, 0)?, world.array::<Atomic<u32>>(2, 0)?);
    let (tickets, sum, bits, word) = (wide.at(0), narrow.at(0), wide.at(1), narrow.at(1));
    let drawn: u64 = (0..ROUNDS).map(|_| tickets.on(last).fetch_add(1)).sum();
    let total = ROUNDS * world.n_pes() as u64;
    let mut wrong = usize::from(world.team().reduce_value(drawn, Sum) != total * (total - 1) / 2);

    let (mut expected_sum, mut expected_bits) = (0, 0);
    for (to, from) in shifts(world).chain([(me, me)]) {
        (0..ROUNDS).for_each(|_| sum.on(to).add(3));
        bits.on(to).xor(pattern(me, 0, 1)[0]);
        (expected_sum, expected_bits) =
            (expected_sum + 3 * ROUNDS as u32, expected_bits ^ pattern(from, 0, 1)[0]);
    }
    world.barrier();
    wrong +=
        usize::from(sum.local().load() != expected_sum) + usize::from(bits.local().load() != expected_bits);

    for (to, _) in shifts(world).chain([(me, me)]) {
        let held = [
            word.on(to).swap(0b1100),
            word.on(to).fetch_or(0b0110),
            word.on(to).fetch_and(0b0111),
            word.on(to).fetch_xor(0b0011),
            word.on(to).compare_swap(0b1111, 9),
            word.on(to).compare_swap(0b0101, 0),
        ];
        wrong += usize::from(held != [0, 0b1100, 0b1110, 0b0110, 0b0101, 0b0101]);
        world.barrier();
    }
    wide.free(world);
    narrow.free(world);
    Ok(wrong)
}

/// `send` writes a block and then a round's number to a PE. Whoever has `waited` for the number must find the block.
fn handovers(
    world: &World,
    send: impl Fn(Words<'_>, &[u64], u64, usize),
    waited: impl Fn(u64),
) -> Result<usize> {
    let (block, mut wrong, mut round) = (world.array::<u64>(LONGEST, 0)?, 0, 0);
    for (to, from) in shifts(world) {
        for len in LENGTHS.repeat(3) {
            round += 1;
            let expected = pattern(from, round, len);
            send(block.slice(..len), &pattern(world.my_pe(), round, len), round, to);
            waited(round);
            // The last word is the likeliest to be late.
            wrong += usize::from(block.at(len - 1).local().read() != expected[len - 1]);
            wrong += local_differences(block.slice(..len - 1), &expected);
            world.barrier();
        }
    }
    block.free(world);
    Ok(wrong)
}

fn signals(world: &World) -> Result<usize> {
    let signal = world.value::<Signal>(0)?;
    let send = |place: Words<'_>, words: &[u64], round, to| {
        let op = if round % 2 == 0 { SignalOp::Set(round) } else { SignalOp::Add(1) };
        place.on(to).put_signal(words, signal.view(), op);
    };
    let wrong = handovers(world, send, |round| _ = signal.view().wait_until(Cmp::Eq, round));
    signal.free(world);
    wrong
}

fn fence(world: &World) -> Result<usize> {
    let flag = world.value::<u64>(0)?;
    let send = |place: Words<'_>, words: &[u64], round, to| {
        place.on(to).put(words);
        world.context().fence();
        flag.on(to).write(round);
    };
    let wrong = handovers(world, send, |round| _ = flag.view().wait_until(Cmp::Eq, round));
    flag.free(world);
    wrong
}

fn locks(world: &World) -> Result<usize> {
    let (lock, count) = (world.lock()?, world.value::<usize>(0)?);
    (0..2).for_each(|_| lock.with(|| count.on(0).write(count.on(0).read() + 1)));
    world.barrier();
    let wrong = world.my_pe() == 0 && count.on(0).read() != 2 * world.n_pes();
    lock.free(world);
    count.free(world);
    Ok(wrong.into())
}

fn collectives(world: &World) -> Result<usize> {
    let (team, me, n) = (world.team(), world.my_pe(), world.n_pes());
    let (source, dest) = (world.array::<u64>(LONGEST.max(n), 0)?, world.array::<u64>(LONGEST.max(n), 0)?);
    let mut wrong = 0;
    let mut check = |given: Vec<u64>, expected: Vec<u64>, collective: &dyn Fn(Words<'_>, Words<'_>)| {
        source.slice(..given.len()).local().put(&given);
        world.barrier();
        collective(dest.slice(..expected.len()), source.slice(..given.len()));
        wrong += local_differences(dest.slice(..expected.len()), &expected);
        world.barrier();
    };
    let words =
        |len: usize, word: &dyn Fn(usize) -> usize| (0..len).map(|index| word(index) as u64).collect();
    for len in LENGTHS {
        check(pattern(me, 0, len), pattern(n - 1, 0, len), &|dest, source| {
            team.broadcast(dest, source, n - 1)
        });
        let (given, sums) =
            (words(len, &|index| me + index), words(len, &|index| n * (n - 1) / 2 + n * index));
        check(given, sums, &|dest, source| team.reduce(dest, source, Sum));
    }
    check(words(1, &|_| me + 7), words(n, &|pe| pe + 7), &|dest, source| team.fcollect(dest, source));
    check(words(n, &|to| me * n + to), words(n, &|from| from * n + me), &|dest, source| {
        team.alltoall(dest, source)
    });
    wrong += usize::from(team.reduce_value(me, Max) != n - 1);
    [source, dest].into_iter().for_each(|block| block.free(world));
    Ok(wrong)
}
