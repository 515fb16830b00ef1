//! Heat spreads over a plate whose edges are held at 0. Each PE owns a band of rows, and sends its first and last
//! row to its neighbours with put-with-signal, so that no step needs a barrier.
//!
//!     cargo xtask run -np 4 examples/heat.rs [STEPS]

use std::f64::consts::PI;

use shmem::op::Max;
use shmem::{Cmp, Signal, SignalOp};

const ROWS: usize = 32;
const COLUMNS: usize = 256;

/// A row, with a cell of edge at each end.
type Row = [f64; COLUMNS + 2];

/// The two borders of a band.
const ABOVE: usize = 0;
const BELOW: usize = 1;

fn main() -> shmem::Result<()> {
    let steps: u64 = std::env::args().nth(1).map_or(200, |text| text.parse().expect("a number of steps"));

    shmem::run(|world| {
        let (me, npes) = (world.my_pe(), world.n_pes());
        let (above, below) = (me.checked_sub(1), (me + 1 < npes).then_some(me + 1));

        // Only the borders are symmetric. A neighbour is at most one step ahead, so two turns of them are enough.
        let borders = world.array::<Row>(4, [0.0; _])?;
        let arrived = world.array::<Signal>(4, 0)?;

        // A product of sines keeps its shape and only fades, which gives an exact answer to check.
        let (dy, dx) = (PI / (ROWS * npes + 1) as f64, PI / (COLUMNS + 1) as f64);
        let shape = |y: usize, x: usize| ((me * ROWS + y) as f64 * dy).sin() * (x as f64 * dx).sin();
        let cells = || (1..=ROWS).flat_map(|y| (1..=COLUMNS).map(move |x| (y, x)));
        let mut now: Vec<Row> = vec![[0.0; _]; ROWS + 2];
        let mut next = now.clone();
        cells().for_each(|(y, x)| now[y][x] = shape(y, x));

        for step in 1..=steps {
            let turn = 2 * (step as usize % 2);
            for (neighbour, row, border) in [(above, 1, turn + BELOW), (below, ROWS, turn + ABOVE)] {
                if let Some(pe) = neighbour {
                    borders.slice(border..=border).on(pe).put_signal(
                        &now[row..=row],
                        arrived.at(border),
                        SignalOp::Set(step),
                    );
                }
            }
            for (neighbour, row, border) in [(above, 0, turn + ABOVE), (below, ROWS + 1, turn + BELOW)] {
                if neighbour.is_some() {
                    arrived.at(border).wait_until(Cmp::Eq, step);
                    borders.slice(border..=border).local().get(&mut now[row..=row]);
                }
            }
            cells().for_each(|(y, x)| {
                next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4.0
            });
            std::mem::swap(&mut now, &mut next);
        }

        let fade = ((dy.cos() + dx.cos()) / 2.0).powf(steps as f64);
        let error = cells().map(|(y, x)| (now[y][x] - fade * shape(y, x)).abs()).fold(0.0, f64::max);
        let error = world.team().reduce_value(error, Max);
        assert!(error < 1e-10, "the largest error is {error:e}");
        if me == 0 {
            println!(
                "heat: {} x {COLUMNS} cells, {steps} steps, largest error {error:.1e}: correct",
                ROWS * npes
            );
        }
        Ok(())
    })?
}
