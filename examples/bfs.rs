//! A breadth-first search of a random graph. Vertex `v` belongs to PE `v % npes`, and each edge that the search follows is
//! one item in a mailbox.
//!
//!     cargo xtask run -np 4 examples/bfs.rs [VERTICES]

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::num::NonZero;

use shmem::op::Sum;

const DEGREE: usize = 4;

/// Where the edges of `vertex` lead, in a graph of so many `vertices`.
fn neighbours(vertex: usize, vertices: usize) -> impl Iterator<Item = usize> {
    (1..=DEGREE).map(move |edge| {
        let x = (vertex * DEGREE + edge).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((x ^ x >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16) % vertices
    })
}

/// Each vertex's level, as one PE finds it alone.
fn search_alone(vertices: usize) -> Vec<Option<u32>> {
    let (mut levels, mut queue) = (vec![None; vertices], VecDeque::from([(0, 0)]));
    while let Some((vertex, level)) = queue.pop_front() {
        if levels[vertex].is_none() {
            levels[vertex] = Some(level);
            queue.extend(neighbours(vertex, vertices).map(|next| (next, level + 1)));
        }
    }
    levels
}

fn main() -> shmem::Result<()> {
    let parse = |text: String| text.parse::<NonZero<usize>>().expect("a number of vertices").get();
    let vertices = std::env::args().nth(1).map_or(200_000, parse);

    shmem::run(|world| {
        let (me, npes, team) = (world.my_pe(), world.n_pes(), world.team());
        let mut levels = vec![None; vertices.div_ceil(npes)];
        // The handler and the loop both use these two.
        let (level, frontier) = (Cell::new(0), RefCell::new(Vec::new()));

        team.mailboxes(|mail| {
            let visits = mail.create(|arrived: &[usize], _from| {
                for &vertex in arrived {
                    if levels[vertex / npes].is_none() {
                        levels[vertex / npes] = Some(level.get());
                        frontier.borrow_mut().push(vertex);
                    }
                }
            })?;
            if me == 0 {
                visits.send(0, 0);
            }
            loop {
                mail.drain();
                let reached = frontier.take();
                if team.reduce_value(reached.len(), Sum) == 0 {
                    return Ok::<_, shmem::Error>(());
                }
                level.set(level.get() + 1);
                for vertex in reached.into_iter().flat_map(|vertex| neighbours(vertex, vertices)) {
                    visits.send(vertex, vertex % npes);
                }
            }
        })?;

        let expected = search_alone(vertices);
        assert!((me..vertices).step_by(npes).all(|vertex| levels[vertex / npes] == expected[vertex]));
        let reached = team.reduce_value(levels.iter().flatten().count(), Sum);
        if me == 0 {
            println!("bfs: {reached} of {vertices} vertices in {} levels: correct", level.get());
        }
        Ok(())
    })?
}
