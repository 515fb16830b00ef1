//! Uses all of the safe Rust interface and checks each result; or, given the name of a mistake, makes it.

use std::sync::Mutex;
use std::thread;

use shmem::op::{And, Complex, Max, Min, Or, Prod, Sum, Xor};
use shmem::{Atomic, Cmp, Error, Result, Signal, SignalOp, Strides, TeamConfig, World};

fn main() -> Result<()> {
    if let Some(name) = std::env::args().nth(1) {
        return shmem::run(|world| mistake(world, &name))?;
    }
    // The library starts afresh for each part.
    for part in [memory, addresses, transfers, atomics, waits, teams, collectives, mailboxes, threads] {
        shmem::run(part)??;
    }
    shmem::run(|world| {
        assert_eq!(shmem::run(|_| ()), Err(Error::AlreadyRunning));
        if world.my_pe() == 0 {
            println!("ok");
        }
    })
}

/// The PE before this one in a ring, this one, the one after, and how many there are.
fn ring(world: &World) -> [usize; 4] {
    let (me, n) = (world.my_pe(), world.n_pes());
    [(me + n - 1) % n, me, (me + 1) % n, n]
}

fn memory(world: &World) -> Result<()> {
    let [_, me, right, _] = ring(world);
    world.array::<u8>(1000, 0xff)?.free(world);
    let mut array = world.array::<usize>(200, 0)?;
    assert_eq!(array.on(right).to_vec(), [0; 200]);
    let obstacle = world.value::<usize>(me)?;
    assert_eq!(obstacle.on(right).read(), right);
    assert_eq!(world.heap_usage().used, 1600 + 64);

    array.with_local(world, |mine| mine.fill(me));
    array.resize(world, 202, 7)?;
    assert_eq!(array.slice(198..).on(right).to_vec(), [right, right, 7, 7]);
    assert_eq!(array.resize(world, usize::MAX / 16, 0), Err(Error::OutOfMemory(usize::MAX / 16 * 8)));
    assert_eq!((array.len(), array.at(201).on(right).read()), (202, 7));
    assert!(world.array::<u8>(0, 0)?.is_empty());

    let near = world.team().translate_pe(right, world.shared_team()).is_some();
    // SAFETY: nobody writes the value meanwhile.
    assert_eq!(obstacle.on(right).as_ptr().map(|value| unsafe { value.read() }), near.then_some(right));
    Ok(())
}

fn addresses(world: &World) -> Result<()> {
    let [_, me, right, n] = ring(world);
    for alignment in [1, 4096, 2 << 20] {
        let array = world.aligned_array::<usize>(3, alignment, me)?;
        assert_eq!(array.view().as_ptr().addr() % alignment.max(64), 0);
        assert_eq!(array.on(right).to_vec(), [right; 3]);
    }
    for alignment in [0, 24, 1 << 40] {
        assert_eq!(world.aligned_array::<u8>(1, alignment, 0).err(), Some(Error::Alignment(alignment)));
    }
    let symmetric = world.value::<u8>(0)?.view().as_ptr();
    assert!(world.pe_accessible(right) && !world.pe_accessible(n) && !world.pe_accessible(1 << 32));
    assert!(world.addr_accessible(symmetric, right) && !world.addr_accessible(symmetric, n));
    assert!(!world.addr_accessible(&me, right));
    Ok(())
}

fn transfers(world: &World) -> Result<()> {
    let [left, me, right, _] = ring(world);
    let (mut array, signal) = (world.array::<usize>(8, 0)?, world.value::<Signal>(0)?);
    let context = world.team().create_context()?;
    // No quiet is needed after a write to the local copy, as `--races` must know.
    array.view().local().put(&[7; 8]);
    array.at(0).local().write(8);
    array.view().local().put_strided(&[9; 2], Strides { count: 2, block: 1, dest: 7, source: 1 });
    assert_eq!(array.view().local().to_vec(), [9, 7, 7, 7, 7, 7, 7, 9]);
    array.view().local().put(&[0; 8]);
    world.team().sync();
    array
        .via(&context, right)
        .put_strided(&[me, 1, 99, 2, 3], Strides { count: 2, block: 2, dest: 4, source: 3 });
    array.with_local(world, |mine| assert_eq!(mine, [left, 1, 0, 0, 2, 3, 0, 0]));
    let mut odd = [0; 4];
    array.on(right).get_strided(&mut odd, Strides { count: 4, block: 1, dest: 1, source: 2 });
    assert_eq!(odd, [me, 0, 2, 0]);
    world.barrier();

    let (source, mut fetched) = ([me + 10; 2], [0; 2]);
    context.scope(|scope| {
        scope.put(array.slice(..2), &source, right);
        context.fence();
        scope.put_signal(array.slice(2..4), &source, signal.view(), SignalOp::Add(2), right);
        scope.get(&mut fetched, array.slice(4..6), right);
    });
    assert_eq!(fetched, [2, 3]);
    context.batch(|| array.slice(6..).via(&context, right).put(&source));
    context.quiet_pes(&[right]);
    signal.on(right).signal(SignalOp::Add(3));
    assert_eq!((signal.view().wait_until(Cmp::Ge, 5), signal.view().fetch()), (5, 5));
    let got = left + 10;
    assert_eq!(array.view().local().to_vec(), [got, got, got, got, 2, 3, got, got]);
    context.destroy();
    Ok(())
}

fn atomics(world: &World) -> Result<()> {
    let [_, _, right, _] = ring(world);
    let (word, real) = (world.value::<Atomic<i32>>(-1)?, world.value::<Atomic<f64>>(0.5)?);
    let at = word.on(right);
    let held = [at.swap(12), at.compare_swap(0, 1), at.compare_swap(12, 6), at.fetch_add(-1), at.fetch_or(8)];
    assert_eq!(held, [-1, 12, 12, 6, 5]);
    assert_eq!([at.fetch_and(9), at.fetch_xor(3), at.load()], [13, 9, 10]);
    for (update, operand, result) in [(0, 4, 4), (1, 3, 7), (2, 5, 5), (3, 2, 7), (4, 1, 6)] {
        use shmem::Remote as R;
        [R::<Atomic<i32>>::store, R::add, R::and, R::or, R::xor][update](at, operand);
        world.context().quiet();
        assert_eq!(at.load(), result);
    }
    let (mut integer, mut float) = (0, 0.0);
    world.context().scope(|scope| {
        scope.fetch_add(&mut integer, word.view(), 1, right);
        scope.swap(&mut float, real.view(), 2.5, right);
    });
    assert_eq!((integer, float, at.load(), real.on(right).load()), (6, 0.5, 7, 2.5));
    Ok(())
}

fn waits(world: &World) -> Result<()> {
    let [_, _, right, _] = ring(world);
    let flags = world.array::<i16>(3, 0)?;
    let mut negative = flags.view().watch(Cmp::Lt, 0);
    assert_eq!((negative.test_all(), negative.test_any(), negative.test_some()), (false, None, vec![]));
    world.barrier();
    flags.on(right).put(&[-1, 5, -2]);
    flags.view().watch_each(Cmp::Eq, &[-1, 5, -2]).wait_all();
    assert_eq!(negative.wait_some(), [0, 2]);
    assert_ne!(negative.wait_any(), negative.wait_any());
    negative.ignore(1);
    assert!(negative.test_all() && flags.at(1).test(Cmp::Gt, 4) && !flags.at(1).test(Cmp::Le, 4));
    Ok(())
}

fn teams(world: &World) -> Result<()> {
    let [_, me, _, n] = ring(world);
    let reversed = world.team().split_strided(n - 1, -1, n)?.expect("a member");
    assert_eq!((reversed.my_pe(), reversed.translate_pe(0, world.team())), (n - 1 - me, Some(n - 1)));
    let (number, context) = (world.value::<usize>(me)?, reversed.create_private_context()?);
    assert_eq!(number.via(&context, 0).read(), n - 1);
    reversed.destroy();
    assert_eq!(world.team().split_strided(0, 1, 1)?.is_some(), me == 0);
    assert_eq!(world.team().split_strided(0, 1, n + 1).err(), Some(Error::Split));
    let (row, column) = world.team().split_2d(2)?;
    assert_eq!((row.my_pe(), column.my_pe()), (me % 2, me / 2));
    column.sync();
    let [two, three] = [2, 3].map(TeamConfig::with_contexts);
    let configured = world.team().split_2d_with(2, two, three)?;
    assert_eq!(
        [configured.0.config(), configured.1.config(), row.config()],
        [two, three, TeamConfig::default()]
    );
    assert_eq!(world.team().split_strided_with(0, 1, n, three)?.expect("a member").config().contexts, 3);
    assert_eq!(row.reduce_value(me, Min), me / 2 * 2);
    Ok(())
}

fn collectives(world: &World) -> Result<()> {
    let ([_, me, _, n], all) = (ring(world), world.team());
    let mut source = world.array::<usize>(2 * n, 0)?;
    source.with_local(world, |mine| (0..).zip(mine).for_each(|(i, value)| *value = 100 * me + i));
    let expect = |wanted: Vec<usize>, collective: &dyn Fn(shmem::Sym<[usize]>)| -> Result<()> {
        let mut dest = world.array::<usize>(wanted.len(), 0)?;
        collective(dest.view());
        dest.with_local(world, |mine| assert_eq!(mine, wanted));
        Ok(())
    };
    let first = source.at(0);
    expect(vec![100 * (n - 1)], &|dest| all.broadcast(dest, first, n - 1))?;
    expect(vec![100 * (n - 1)], &|dest| all.reduce(dest, first, Max))?;
    expect(vec![50 * me * (me + 1)], &|dest| all.inclusive_sum(dest, first))?;
    expect(vec![50 * me * (me + 1) - 100 * me], &|dest| all.exclusive_sum(dest, first))?;
    expect((0..n).map(|pe| 100 * pe).collect(), &|dest| all.fcollect(dest, first))?;
    expect((0..n).flat_map(|pe| (0..pe).map(move |i| 100 * pe + i)).collect(), &|dest| {
        assert_eq!(all.collect(dest, source.slice(..me)).len(), dest.len());
    })?;
    expect((0..n).map(|pe| 100 * pe + me).collect(), &|dest| all.alltoall(dest, source.slice(..n)))?;
    expect((0..n).map(|pe| 100 * pe + 2 * me).collect(), &|dest| {
        all.alltoall_strided((dest, 1), (source.view(), 2), 1)
    })?;
    expect(vec![50 * n * (n - 1) + n * me], &|dest| all.reduce_scatter(dest, source.slice(..n), Sum))?;
    let counts = Vec::from_iter((0..n).map(|pe| pe % 2));
    let parts = Vec::from_iter((0..n * (me % 2)).map(|pe| 100 * pe + me / 2));
    assert_eq!(all.alltoallv(&source, &counts), (parts, vec![me % 2; n]));

    expect(vec![100 * (n - 1)], &|dest| all.scope(|it| it.broadcast(dest, first, n - 1).wait()))?;
    expect(vec![100 * (n - 1)], &|dest| all.scope(|it| _ = it.reduce(dest, first, Max)))?;
    expect((0..n).map(|pe| 100 * pe).collect(), &|dest| all.scope(|it| _ = it.fcollect(dest, first)))?;
    expect((0..n).map(|pe| 100 * pe + me).collect(), &|dest| {
        all.scope(|it| {
            let (exchange, sync) = (it.alltoall(dest, source.slice(..n)), it.sync());
            while !sync.test() {}
            assert!(exchange.test() && sync.test());
        })
    })?;

    all.reduce_scatter(source.slice(..1), source.slice(..n), Max);
    assert_eq!(first.local().read(), 100 * (n - 1) + me);

    let (bit, bits) = (1u32 << me, (1 << n) - 1);
    assert_eq!(
        [all.reduce_value(bit, Or), all.reduce_value(bit, Xor), !all.reduce_value(!bit, And)],
        [bits; 3]
    );
    assert_eq!(all.reduce_value(2.0, Prod), 2f64.powi(n as i32));
    assert_eq!(
        all.reduce_value(Complex { re: 1f32, im: -2.0 }, Sum),
        Complex { re: n as f32, im: -2.0 * n as f32 }
    );
    Ok(())
}

fn mailboxes(world: &World) -> Result<()> {
    let [left, me, right, n] = ring(world);
    let table: Vec<_> = (0..100).map(|index| index * n + me).collect();
    let wanted: Vec<_> = (0..5000).map(|slot| (slot % n, slot % 100)).collect();
    let mut answers = vec![0; wanted.len()];
    world.team().mailboxes(|mail| {
        let replies = mail.create(|replies: &[[usize; 2]], _from| {
            replies.iter().for_each(|&[slot, value]| answers[slot] = value);
        })?;
        let table = &table;
        let questions = mail.create(move |questions: &[[usize; 2]], from| {
            questions.iter().for_each(|&[slot, index]| replies.send([slot, table[index]], from));
        })?;
        for (slot, &(pe, index)) in wanted.iter().enumerate() {
            questions.send([slot, index], pe);
        }
        Ok::<_, shmem::Error>(())
    })?;
    assert!(answers.iter().zip(wanted).all(|(&answer, (pe, index))| answer == index * n + pe));

    let (mut hops, mut messages) = (0, Vec::new());
    world.team().mailboxes(|mail| {
        let hops = &mut hops;
        let relay = mail.create_recursive(move |relay, tokens: &[u8], _from| {
            *hops += tokens.len();
            tokens.iter().filter_map(|token| token.checked_sub(1)).for_each(|token| relay.send(token, right));
        })?;
        relay.send_slice(&[9, 4], right);
        mail.drain();
        assert_eq!(mail.poll(), 0);
        let letters =
            mail.create_for_messages(|message: &[u64], from| messages.push((from, message.to_vec())))?;
        letters.send_slice(&[1, 2], right);
        letters.send_slice(&[], right);
        letters.send(3, right);
        Ok::<_, shmem::Error>(())
    })?;
    assert_eq!((hops, messages), (15, vec![(left, vec![1, 2]), (left, vec![]), (left, vec![3])]));

    /// A handler that is dropped with its team's last mailbox, and makes another.
    struct Parting<'a>(&'a World, &'a std::cell::Cell<u8>);
    impl Drop for Parting<'_> {
        fn drop(&mut self) {
            let count = |items: &[u8], _| self.1.set(items[0]);
            self.0.team().mailboxes(|mail| mail.create(count).unwrap().send(7, self.0.my_pe()));
        }
    }
    let received = std::cell::Cell::new(0);
    let parting = Parting(world, &received);
    world
        .team()
        .mailboxes(|mail| mail.create(move |_: &[u8], _| _ = std::hint::black_box(&parting)).map(drop))?;
    assert_eq!(received.get(), 7);
    Ok(())
}

fn threads(world: &World) -> Result<()> {
    let (lock, total) = (world.lock()?, world.value::<usize>(0)?);
    let teams = [world.team().split_2d(1)?.1, world.team().split_2d(1)?.1];
    let (serialized, count) =
        (Mutex::new(world.team().create_serialized_context()?), world.value::<Atomic<u32>>(0)?);
    thread::scope(|scope| {
        for team in teams {
            let (lock, total, serialized, count) = (&lock, &total, &serialized, &count);
            scope.spawn(move || {
                for _ in 0..10 {
                    lock.with(|| total.on(0).write(total.on(0).read() + 1));
                    count.via(&serialized.lock().unwrap(), 0).add(1);
                    assert_eq!(team.reduce_value(1, Sum), team.n_pes());
                }
            });
        }
    });
    serialized.into_inner().unwrap().destroy();
    world.barrier();
    assert_eq!([total.on(0).read(), count.on(0).load() as usize], [20 * world.n_pes(); 2]);
    if world.my_pe() == 0 {
        assert_eq!(lock.try_with(|| lock.try_with(|| ())), Some(None));
    }
    lock.free(world);
    Ok(())
}

fn mistake(world: &World, name: &str) -> Result<()> {
    let me = world.my_pe();
    let (mut a, mut b) = (world.array::<u8>(4, 0)?, world.array::<u8>(4, 0)?);
    match name {
        "panic" => assert!(me == 0, "only PE 0 may be here"),
        "caught panic in a phase" => {
            let phase = || a.with_local(world, |_| assert!(me == 0, "in the phase"));
            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(phase)));
        }
        "different arrays" => [&mut a, &mut b][me % 2].with_local(world, |_| println!("lent")),
        "phase against barrier" if me == 1 => world.barrier(),
        "phase against barrier" => a.with_local(world, |_| println!("lent")),
        "different lengths" => _ = world.array::<u8>(me + 1, 0)?,
        "different alignments" if me == 1 => _ = world.aligned_array::<u8>(16, 1, 0)?,
        "different alignments" => _ = world.aligned_array::<u128>(1, 1, 0)?,
        "early end" if me == 1 => return Ok(()),
        "early end" => _ = a.at(0).wait_until(Cmp::Eq, 1),
        "local write races" => [a.at(0).local(), a.at(0).on(0)][me].write(1),
        "no such PE" => a.at(0).on(world.n_pes()).write(1),
        "index" => a.at(4).on(0).write(1),
        "length" => a.on(0).put(&[1; 5]),
        "strides" => a.on(0).put_strided(&[1; 4], Strides { count: 3, block: 1, dest: 2, source: 1 }),
        "overlap" => world.team().reduce(a.slice(1..), a.slice(..3), Sum),
        "collect" => _ = world.team().collect(&a, &b),
        "collect against a reduction" if me == 1 => {
            _ = world.team().reduce_value(Complex { re: 1e-300, im: 0.0 }, Sum)
        }
        "collect against a reduction" => _ = world.team().collect(&a, b.slice(..1)),
        "exit" => world.exit(7),
        _ => unreachable!(),
    }
    world.barrier();
    Ok(())
}
