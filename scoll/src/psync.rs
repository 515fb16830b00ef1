//! The one collective that needs no slot.
//!
//! An active set has only the caller's pSync array, which must be all zeros again on return. That is enough to
//! agree on a slot, after which the set is a [`Team`](crate::Team) like any other.
//!
//! Open MPI ignores pSync, so programs that work there may fill it just before the call, or never. Nothing is
//! therefore written to a member's array until that member has arrived, wiped it and said so.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use crate::{Members, TeamOps};

/// Enough doublings for 2^24 PEs.
const ROUNDS: usize = 24;

/// The words of a pSync array that are used: one for each child in a binomial tree, and the two below.
pub type PSync = [AtomicU64; ROUNDS + 2];
const FROM_PARENT: u32 = ROUNDS as u32;
const OPEN: usize = ROUNDS + 1;

/// The fourth element of every message, which makes it nonzero.
const MARK: u16 = 0xf3a7;

/// The greatest of all members' `values`, element by element. It can be repeated at once with the same `psync`.
///
/// # Safety
/// `psync` must be symmetric.
pub async unsafe fn max(
    ops: &impl TeamOps,
    members: &Members,
    rank: u32,
    psync: &PSync,
    values: [u16; 3],
) -> [u16; 3] {
    let send = |[a, b, c]: [u16; 3], word: u32, to: u32| {
        let message = bytemuck::cast([a, b, c, MARK]);
        // SAFETY: no bytes are sent, and the caller vouches for the flag.
        unsafe {
            ops.put_signal(ptr::null_mut(), ptr::null(), 0, &psync[word as usize], message, members.at(to))
        }
    };
    // Acquire: the sender's reset of its own words comes before anything sent to it next.
    let has_come = |word: u32| psync[word as usize].load(Acquire) != 0;
    let take = |word: u32| {
        // Relaxed: the sender writes here again only after a later signal from this member.
        let [a, b, c, _]: [u16; 4] = bytemuck::cast(psync[word as usize].swap(0, Relaxed));
        [a, b, c]
    };
    // The token names the set, since a program may go on to another set with the same array.
    let set = [0, members.size() - 1].map(|rank| members.at(rank));
    let token = BuildHasherDefault::<DefaultHasher>::new().hash_one((set, members.size())) | 1;
    psync.iter().for_each(|word| word.store(0, Relaxed));
    // Release: the wipe comes before any message.
    psync[OPEN].store(token, Release);
    let children = (0..rank.trailing_zeros().min(ROUNDS as u32)).filter(|k| rank + (1 << k) < members.size());
    let mut greatest = values;
    for child in children.clone() {
        ops.wait_for_arrival(members.at(rank + (1 << child)), || has_come(child)).await;
        let theirs = take(child);
        greatest = std::array::from_fn(|i| greatest[i].max(theirs[i]));
    }
    // Relaxed: the children have all seen it, and look again only after the signals below.
    psync[OPEN].store(0, Relaxed);
    if rank > 0 {
        let parent = rank & (rank - 1);
        let is_open = || {
            let mut seen = 0_u64;
            // SAFETY: the caller vouches for the array, and the get is over before its result is read.
            unsafe { ops.get((&raw mut seen).cast(), psync[OPEN].as_ptr().cast(), 8, members.at(parent)) };
            ops.finish_getting();
            seen == token
        };
        ops.wait_for_arrival(members.at(parent), is_open).await;
        // Acquire: the parent's wipe, which the token published, comes before what is sent to it next.
        fence(Acquire);
        send(greatest, rank.trailing_zeros(), parent);
        ops.wait(|| has_come(FROM_PARENT)).await;
        greatest = take(FROM_PARENT);
    }
    children.rev().for_each(|k| send(greatest, FROM_PARENT, rank + (1 << k)));
    ops.finish_sending();
    greatest
}
