//! The space in which a team's data lands, and the borrowing of more by a team that has little.

use std::ptr::NonNull;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Over;
use super::hosts::Across;
use crate::kernel::And;
use crate::plan::Planner;
use crate::{HostMap, Kernel, Model, TeamOps};

/// Symmetric memory for a team's collectives between hosts, aligned to 16 bytes.
#[derive(Clone, Copy, Debug)]
pub struct Scratch {
    /// What is the team's alone, and need not be zeroed. Without any it has a little in its slot.
    pub own: Option<NonNull<[u8]>>,
    /// What teams take turns with when their own is too small. It must be zeroed before the first does.
    pub shared: Option<NonNull<[u8]>>,
}

/// Shared scratch space begins with a lock, in so many bytes.
const LOCK_LEN: usize = 64;

/// Scratch space, and the plans that fit it.
pub struct Space {
    start: *mut u8,
    pub plans: Planner,
}

impl Space {
    /// The space of a team whose slot has the memory `in_slot`, and that which it may borrow.
    pub fn new(scratch: Scratch, in_slot: *mut [u8], model: Model, map: &HostMap) -> (Self, Option<Self>) {
        let space = |memory: *mut [u8], skipped: usize| Self {
            start: memory.cast::<u8>().wrapping_add(skipped),
            plans: Planner::new(
                model,
                map,
                (memory.len() - skipped) / 2 / Kernel::MAX_SIZE * Kernel::MAX_SIZE,
            ),
        };
        let own = space(scratch.own.map_or(in_slot, NonNull::as_ptr), 0);
        (own, scratch.shared.map(|memory| space(memory.as_ptr(), LOCK_LEN)))
    }

    /// The half for the turn of that number.
    pub fn half(&self, turn: u64) -> *mut u8 {
        self.start.wrapping_add(turn as usize % 2 * self.plans.scratch)
    }
}

impl<F: TeamOps> Across<'_, F> {
    /// Runs `work` in borrowed space if it would take more `turns` in the team's own than borrowing does.
    ///
    /// The space is taken only when all members have entered the call, so nobody who has it waits for the program. If
    /// another thread has it on any member, all try again. Going on without it would change the order of a sum.
    pub async fn with_space_for<T>(
        &self,
        turns: impl FnOnce(&Planner) -> usize,
        work: impl AsyncFnOnce(&Across<F>) -> T,
    ) -> T {
        let Some(space) = self.hosts.shared.as_ref().filter(|_| turns(&self.space.plans) > 2) else {
            return work(self).await;
        };
        // SAFETY: the lock lies just before the space, and is used only in this way.
        let is_taken = unsafe { AtomicBool::from_ptr(space.start.sub(LOCK_LEN).cast()) };
        for failures in 0.. {
            // The more often teams have kept each other out, the less of the time each holds the space.
            for _ in 0..=failures {
                self.barrier().await;
            }
            // Acquire and Release: one team's use of the space comes before the next one's.
            let has_it = is_taken.compare_exchange(false, true, Acquire, Relaxed).is_ok();
            let mut all_have_it = u8::from(has_it);
            let vote = &raw mut all_have_it;
            // SAFETY: one byte is touched only by its owner, and so need not be symmetric.
            unsafe { self.combine((vote, vote, 1), Kernel::of::<And, u8>(), Over::All, false) }.await;
            if all_have_it == 1 {
                break;
            } else if has_it {
                is_taken.store(false, Release);
            }
        }
        let result = work(&Across { space, host: self.host, ..*self }).await;
        // Neighbours may still be reading this member's results.
        self.host.barrier().await;
        is_taken.store(false, Release);
        result
    }
}
