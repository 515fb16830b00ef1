//! Latency, message rate and bandwidth from PE 0 to one peer, and the time of the collectives.

use std::hint::black_box;
use std::time::{Duration, Instant};

use shmem::op::{Max, Sum};
use shmem::{Atomic, Cmp, Result, World};

/// How long each figure is measured for.
const TIME: Duration = Duration::from_millis(100);
/// The words in a large transfer, and how many small operations or large ones go between two quiets.
const LARGE: usize = 1 << 17;
const SMALL_BURST: usize = 1 << 14;
const LARGE_BURST: usize = 4;

/// The median of the seconds that `step` takes, with `between` before each, after one try that makes the connection.
fn seconds(mut step: impl FnMut(), between: impl Fn(u32)) -> f64 {
    step();
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < TIME {
        between(times.len() as u32);
        let before = Instant::now();
        step();
        times.push(before.elapsed());
    }
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}

/// Collective. PE 0 gives `show` the name, value and unit of each figure.
pub fn measure(world: &World, peer: usize, show: &dyn Fn(&str, f64, &str)) -> Result<()> {
    let (block, counter) = (world.array::<u64>(LARGE * LARGE_BURST, 0)?, world.value::<Atomic<u64>>(0)?);
    let (phase, context) = (world.value::<u64>(0)?, world.context());
    let time = |step: &mut dyn FnMut()| seconds(step, |_| {});
    if world.my_pe() == 0 {
        let latency = |name, step: &mut dyn FnMut()| show(name, 1e6 * time(step), "us");
        latency("put of 8 bytes and quiet", &mut || {
            block.at(0).on(peer).write(1);
            context.quiet();
        });
        latency("get of 8 bytes", &mut || _ = black_box(block.at(0).on(peer).read()));
        latency("fetch-add", &mut || _ = counter.on(peer).fetch_add(1));

        let rate = |name, operation: &dyn Fn(usize)| {
            let mut burst = || {
                (0..SMALL_BURST).for_each(operation);
                context.quiet();
            };
            show(name, SMALL_BURST as f64 / time(&mut burst) / 1e6, "million a second");
        };
        rate("puts of 8 bytes", &|index| block.at(index).on(peer).write(1));
        rate("atomic adds", &|_| counter.on(peer).add(1));

        let mut local = vec![1; block.len()];
        let bandwidth =
            |name, step: &mut dyn FnMut()| show(name, 8e-6 * block.len() as f64 / time(step), "MB/s");
        let place = |index: usize| block.slice(index * LARGE..(index + 1) * LARGE);
        bandwidth("puts of 1 MiB", &mut || {
            context.scope(|scope| {
                local.chunks(LARGE).zip(0..).for_each(|(part, at)| scope.put(place(at), part, peer))
            })
        });
        bandwidth("gets of 1 MiB", &mut || {
            let parts = local.chunks_mut(LARGE).zip(0..);
            context.scope(|scope| parts.for_each(|(part, at)| scope.get(part, place(at), peer)))
        });

        phase.on(peer).write(1);
        context.quiet();
        // The pauses let the peer's progress thread fall asleep, and are uneven so as not to keep step with it.
        let pause = |count| std::thread::sleep(Duration::from_micros(u64::from(2000 + count * 137 % 1000)));
        show(
            "fetch-add on a PE that computes",
            1e6 * seconds(|| _ = counter.on(peer).fetch_add(1), pause),
            "us",
        );
        phase.on(peer).write(2);
    } else if world.my_pe() == peer {
        phase.view().wait_until(Cmp::Ge, 1);
        // SAFETY: the word is this PE's own, and is not freed until later.
        while unsafe { phase.view().as_ptr().read_volatile() } != 2 {}
    }
    world.barrier();

    let collective = |name, step: &dyn Fn()| {
        let mean = |count: u32| {
            let start = Instant::now();
            (0..count).for_each(|_| step());
            world.team().reduce_value(start.elapsed().as_secs_f64(), Max) / f64::from(count)
        };
        let count = (TIME.as_secs_f64() / mean(10)) as u32;
        show(name, 1e6 * mean(count.max(10)), "us");
    };
    collective("barrier of all PEs", &|| world.barrier());
    collective("sum of 8 bytes over all PEs", &|| _ = world.team().reduce_value(1u64, Sum));
    Ok(())
}
