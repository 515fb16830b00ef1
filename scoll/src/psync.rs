//! The one collective that needs no slot.
//!
//! An active set has only the caller's pSync array, which must be all zeros again on return. That is enough to
//! agree on a slot, after which the set is a [`Team`](crate::Team) like any other.

use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use crate::slot::ROUNDS;
use crate::{Fabric, Members};

/// The words of a pSync array that are used: one for each child in a binomial tree, and one for the parent.
pub type PSync = [AtomicU64; ROUNDS + 1];

/// The fourth lane of every message, which makes it nonzero and tells it from leftover data.
const MARK: u16 = 0xf3a7;

/// Whether a word of a pSync array holds what a member in [`max`] has put there.
pub fn is_message(word: u64) -> bool {
    bytemuck::cast::<_, [u16; 4]>(word)[3] == MARK
}

/// The greatest of all members' `values`, lane by lane. It can be repeated at once with the same `psync`.
///
/// # Safety
/// `psync` must be symmetric.
pub unsafe fn max(
    fabric: &impl Fabric,
    members: &Members,
    rank: u32,
    psync: &PSync,
    values: [u16; 3],
) -> [u16; 3] {
    let send = |[a, b, c]: [u16; 3], word: u32, to: u32| {
        let message = bytemuck::cast([a, b, c, MARK]);
        // SAFETY: no bytes are sent, and the caller vouches for the flag.
        unsafe {
            fabric.put_signal(ptr::null_mut(), ptr::null(), 0, &psync[word as usize], message, members.at(to))
        }
    };
    let receive = |word: u32| {
        let word = &psync[word as usize];
        // Acquire: the sender's reset of its own words comes before anything sent to it next.
        fabric.wait(|| word.load(Acquire) != 0);
        // Relaxed: the sender writes here again only after a later signal from this member.
        let [a, b, c, _]: [u16; 4] = bytemuck::cast(word.swap(0, Relaxed));
        [a, b, c]
    };
    let children = (0..rank.trailing_zeros().min(ROUNDS as u32)).filter(|k| rank + (1 << k) < members.size());
    let mut greatest =
        children.clone().map(receive).fold(values, |a, b| std::array::from_fn(|i| a[i].max(b[i])));
    if rank > 0 {
        send(greatest, rank.trailing_zeros(), rank & (rank - 1));
        greatest = receive(ROUNDS as u32);
    }
    children.rev().for_each(|k| send(greatest, ROUNDS as u32, rank + (1 << k)));
    greatest
}
