//! Reductions and scans.

use std::iter::{empty, once};

use bytemuck::Pod;
use either::Either::{Left, Right};

use super::hosts::Across;
use super::{Team, apart, arguments};
use crate::between::slice;
use crate::host::{Host, Lanes};
use crate::plan::{Combining, Planner};
use crate::slot::OUTBOX_LEN;
use crate::{Kernel, Kind, TeamOps};

/// A call's `dest` and `source`, and their length in bytes.
pub type Arrays = (*mut u8, *const u8, usize);

/// Which members' sources a member's result combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    /// All: a reduction.
    All,
    /// Those before it and its own: an inclusive scan.
    Through,
    /// Those before it: an exclusive scan, which gives zeros to the first.
    Before,
}

impl Over {
    /// How many of `size` sources the member at `index` combines.
    fn count(self, index: u32, size: u32) -> u32 {
        match self {
            Self::All => size,
            Self::Through => index + 1,
            Self::Before => index,
        }
    }
}

impl Team {
    /// Gives each member's `dest` a combination of the sources, `len` bytes each. They may be the same array.
    ///
    /// # Safety
    /// See [`Team`].
    #[inline]
    pub unsafe fn combine<'a>(
        &'a self,
        ops: &'a impl TeamOps,
        arrays: Arrays,
        kernel: Kernel,
        over: Over,
    ) -> impl Future<Output = ()> {
        let kind = if over == Over::All { Kind::Reduce } else { Kind::Scan };
        // SAFETY: the caller vouches for the arrays.
        unsafe { self.combine_as(kind, ops, arrays, kernel, over) }
    }

    /// The combination of every member's `value`, in a call of that `kind`.
    pub async fn reduce_value<T: Pod>(
        &self,
        ops: &impl TeamOps,
        kind: Kind,
        mut value: T,
        kernel: Kernel,
    ) -> T {
        const { assert!(size_of::<T>() <= OUTBOX_LEN) };
        let bytes = (&raw mut value).cast::<u8>();
        // SAFETY: arrays that fit an outbox are touched only by their owner, and so need not be symmetric.
        unsafe { self.combine_as(kind, ops, (bytes, bytes, size_of::<T>()), kernel, Over::All) }.await;
        value
    }

    #[inline(always)]
    unsafe fn combine_as<'a>(
        &'a self,
        kind: Kind,
        ops: &'a impl TeamOps,
        arrays: Arrays,
        kernel: Kernel,
        over: Over,
    ) -> impl Future<Output = ()> {
        let (dest, source, len) = arrays;
        let host = self.begin(ops, kind, arguments(len, kernel.operator as u32 * 4 + over as u32));
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            if let Some(across) = self.across(host) {
                let combine = async move |across: &Across<_>| {
                    across.combine(arrays, kernel, over, len > OUTBOX_LEN).await
                };
                let turns = move |plans: &Planner| len.div_ceil(plans.combine(len).pass_len());
                Right(apart(move || async move { across.with_space_for(turns, combine).await }))
            } else if over == Over::All && host.can_exchange(len) {
                Left(host.exchange((source, len), (0, host.size()), move |from, bytes| match from {
                    0 => ops.copy(dest, bytes, len),
                    _ => ops.apply(kernel, dest, dest, bytes, len),
                }))
            } else {
                Right(apart(move || on_one_host(host, arrays, kernel, over)))
            }
        }
    }
}

async unsafe fn on_one_host(host: Host<'_, impl TeamOps>, arrays: Arrays, kernel: Kernel, over: Over) {
    let (dest, source, len) = arrays;
    // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
    unsafe {
        if len <= OUTBOX_LEN {
            let sweep = host.sweep_up(source, len, kernel).await;
            kernel.fold(host.ops, dest, host.subtotals(sweep, over.count(host.index(), host.size())), len);
        } else if over == Over::All {
            host.together(|| host.reduce(dest, source, len, kernel, None)).await;
        } else {
            host.together(|| host.scan(arrays, kernel, over == Over::Through, None)).await;
        }
    }
}

impl<F: TeamOps> Across<'_, F> {
    /// Only a `dest` that is `symmetric` can take results straight from peers.
    pub(super) async unsafe fn combine(
        &self,
        (dest, source, len): Arrays,
        kernel: Kernel,
        over: Over,
        symmetric: bool,
    ) {
        let plans = &self.space.plans;
        let is_interleaved = over != Over::All && !self.hosts.map.is_in_order;
        // SAFETY: each pass lies within the caller's arrays, and fits the scratch space as planned.
        unsafe {
            let Some(plan) =
                (if is_interleaved { plans.interleaved_scan(len) } else { Some(plans.combine(len)) })
            else {
                let all = self.gather_aside(source, |rank| rank as usize * len).await;
                let ranks = 0..over.count(self.rank, self.members.size()) as usize;
                return kernel.fold(self.host.ops, dest, ranks.map(|rank| all.add(rank * len)), len);
            };
            for offset in (0..len).step_by(plan.pass_len()) {
                let pass = (dest.add(offset), source.add(offset), plan.pass_len().min(len - offset));
                if is_interleaved || plans.most == 1 {
                    self.pass_among_members(&plan, pass, kernel, over, symmetric).await;
                } else if len <= OUTBOX_LEN {
                    self.small_pass(&plan, pass, kernel, over).await;
                } else {
                    self.large_pass(&plan, pass, kernel, over).await;
                }
            }
        }
    }

    /// A pass in which every member is a peer.
    async unsafe fn pass_among_members(
        &self,
        plan: &Combining,
        arrays: Arrays,
        kernel: Kernel,
        over: Over,
        symmetric: bool,
    ) {
        let ((dest, source, len), scratch) = (arrays, self.turn());
        let out = if over == Over::All && symmetric { dest } else { scratch };
        // SAFETY: peers write to `dest` only once this member has sent them its source.
        unsafe {
            self.among_all(async |peers| {
                peers.combine(plan, (out, source, len), scratch, kernel, over != Over::All).await
            })
            .await;
            match (over, self.rank) {
                (Over::Through, 0) => self.host.ops.copy(dest, source, len),
                (Over::Through, _) => self.host.ops.apply(kernel, dest, out, source, len),
                (Over::Before, 0) => kernel.fold(self.host.ops, dest, empty(), len),
                _ if out != dest => self.host.ops.copy(dest, out, len),
                _ => {}
            }
        }
    }

    /// A pass in which each host's sources meet in its outboxes.
    async unsafe fn small_pass(
        &self,
        plan: &Combining,
        (dest, source, len): Arrays,
        kernel: Kernel,
        over: Over,
    ) {
        let (host, scratch) = (&self.host, self.turn());
        // SAFETY: the outboxes and the leader's scratch space stay as they are until after the next turn's first barrier.
        unsafe {
            let sweep = host.sweep_up(source, len, kernel).await;
            self.in_lanes(1, async |leaders| {
                kernel.fold(host.ops, scratch, host.subtotals(sweep, host.size()), len);
                leaders.combine(plan, (scratch, scratch, len), scratch, kernel, over != Over::All).await
            })
            .await;
            host.barrier().await;
            let from_hosts = once(host.at(0, scratch)).filter(|_| over == Over::All || self.hosts.index > 0);
            let neighbours = if over == Over::All { 0 } else { over.count(host.index(), host.size()) };
            kernel.fold(host.ops, dest, from_hosts.chain(host.subtotals(sweep, neighbours)), len);
        }
    }

    /// A pass in which each host's members share the work on its sources, and lanes carry the total.
    async unsafe fn large_pass(&self, plan: &Combining, arrays: Arrays, kernel: Kernel, over: Over) {
        let ((dest, source, len), host, scratch) = (arrays, &self.host, self.turn());
        let lanes = Lanes {
            address: scratch,
            each: len.div_ceil(plan.lanes as usize).next_multiple_of(Kernel::MAX_SIZE),
        };
        // SAFETY: each lane fits its member's scratch space, and each step is between the barriers it needs.
        unsafe {
            host.together(|| host.reduce(dest, source, len, kernel, Some(lanes))).await;
            self.in_lanes(plan.lanes, async |peers| {
                let own = (scratch, scratch.cast_const(), slice(host.index(), lanes.each, len).len());
                peers.combine(plan, own, scratch, kernel, over != Over::All).await
            })
            .await;
            if over != Over::All {
                let carry = (self.hosts.index > 0).then_some(lanes);
                return host.together(|| host.scan(arrays, kernel, over == Over::Through, carry)).await;
            }
            host.barrier().await;
            for offset in (0..len).step_by(lanes.each) {
                host.ops.copy(dest.add(offset), host.in_lanes(lanes, offset), lanes.each.min(len - offset));
            }
        }
    }
}
