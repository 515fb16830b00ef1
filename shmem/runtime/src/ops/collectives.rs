//! Collectives, on teams and on active sets. Lengths are in bytes.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

pub use scoll::Over;
use scoll::{AlltoallShape, Kernel, Kind};
use sshmem::statics;

use super::requests::{self, Request};
use crate::base::{Call, ending};
use crate::state::{
    ActiveSet, Argument, Collective, Effect, Mistake, Pattern, Runtime, Team, TeamState, finish,
};

/// Who takes part in a collective.
#[derive(Clone, Copy, Debug)]
pub enum Group {
    /// A team.
    Team(Team),
    /// An active set.
    Set(ActiveSet),
    /// A team, on which a sync, broadcast, fcollect, all-to-all or reduction is only started. Its request goes here.
    Started(Team, *mut Request),
}

/// Does the `work` of a collective on `ops`, or starts it. The collective has a length, an effect and arguments, and its
/// arrays so many bytes. Without any, it has nothing to do unless it is a sync.
macro_rules! perform {
    ($group:ident, $runtime:ident, $call:ident, $team:ident: ($len:expr, $effect:expr, $arguments:expr), $bytes:expr,
        |$ops:ident| $work:expr) => {{
        let (bytes, effect) = ($bytes, $effect);
        let has_work = bytes > 0 || matches!(effect(), Effect::Sync | Effect::Barrier);
        if let Group::Started(handle, request) = $group {
            let $team = handle.state($runtime, $call).expect("the team is valid");
            let collective = Collective { team: $team, len: $len, effect: effect(), arguments: &$arguments };
            *request = requests::start($runtime, $call, (collective, bytes), move |$ops| {
                Box::pin(async move {
                    if has_work {
                        $work.await
                    }
                })
            });
        } else {
            let _entered = $runtime.enter($call, $team, $len, effect, || $arguments);
            if has_work {
                let $ops = $team.ops($runtime, $call);
                finish($work);
            }
        }
    }};
}

impl Runtime {
    /// Ends the job unless `dest` and `source`, of the given lengths, are fit for a collective.
    #[inline]
    pub(super) fn require_arrays(&self, call: Call, dest: (*mut u8, usize), source: (*const u8, usize)) {
        self.require_symmetric(call, dest.0, dest.1);
        if !spml::address_map::covers(source.0, source.1)
            && !statics::is_constant(source.0 as usize, source.1)
        {
            self.require_symmetric(call, source.0, source.1);
        }
    }
}

impl Group {
    #[inline]
    pub(super) fn run(self, call: Call, collective: impl FnOnce(&'static Runtime, &TeamState)) {
        let runtime = Runtime::of(call);
        match self {
            Self::Set(set) => set.with_team(runtime, call, |team| collective(runtime, team)),
            Self::Team(team) | Self::Started(team, _) => match team.state(runtime, call) {
                Some(team) => collective(runtime, team),
                None => call.tolerate(Mistake::NotAMember, "the team is SHMEM_TEAM_INVALID"),
            },
        }
    }
}

/// The arguments that all members of a collective on arrays must agree on.
fn arrays(dest: *const u8, source: *const u8, len: usize) -> [(&'static str, Argument); 3] {
    let address = |address| Argument::Address(if len == 0 { std::ptr::null() } else { address });
    [("size in bytes", len.into()), ("dest", address(dest)), ("source", address(source))]
}

/// Quiets the default context and waits for all PEs.
pub fn barrier_all(call: Call) {
    barrier_of_all(call, Kind::Sync);
}

/// The barrier of the outermost finalize, which matches no other.
pub(crate) fn last_barrier(call: Call) {
    barrier_of_all(call, Kind::Finalize);
}

#[inline(always)]
fn barrier_of_all(call: Call, kind: Kind) {
    if ending::is_detached() {
        return;
    }
    let runtime = Runtime::of(call);
    let _entered = runtime.enter(call, &runtime.world, 0, || Effect::Barrier, || []);
    runtime.barrier(call, kind);
}

/// Quiets the default context and waits for the group.
pub fn barrier(call: Call, group: Group) {
    if !ending::is_detached() {
        Runtime::of(call).complete(call);
        // SeqCst: the barrier publishes stores only to its members, and a quiet must complete them all.
        fence(SeqCst);
        meet(call, group, Effect::Barrier);
    }
}

/// Waits for the group.
pub fn sync(call: Call, group: Group) {
    if !ending::is_detached() {
        meet(call, group, Effect::Sync);
    }
}

#[inline]
fn meet(call: Call, group: Group, effect: Effect) {
    group.run(call, |runtime, team| {
        // SAFETY: whoever names a place for a request has made sure of it.
        unsafe { perform!(group, runtime, call, team: (0, || effect, []), 0, |ops| team.algorithms.sync(&ops, Kind::Sync)) }
    });
}

/// Copies `source` on the member numbered `root` to every `dest`; for an active set, to all but the root's.
pub unsafe fn broadcast(call: Call, group: Group, dest: *mut u8, source: *const u8, len: usize, root: i32) {
    group.run(call, |runtime, team| {
        let size = team.members().size();
        if root as u32 >= size {
            call.fail(format_args!(
                "there is no PE {root} to be the root (the team or active set has {size} PEs)"
            ));
        }
        let to_root = !matches!(group, Group::Set(_));
        runtime.require_arrays(call, (dest, len), (source, len));
        let effect =
            || Effect::Exchange { dest, source, pattern: Pattern::Broadcast { root: root as u32, to_root } };
        let arguments = || {
            let [len, dest, source] = arrays(dest, source, len);
            [("root", root.into()), len, dest, source]
        };
        // SAFETY: the arrays were seen to be symmetric.
        unsafe {
            perform!(group, runtime, call, team: (len, effect, arguments()), len, |ops| {
                team.algorithms.broadcast(&ops, (dest, source, len), root as u32, to_root)
            })
        }
    });
}

/// Concatenates the members' sources, whose lengths may differ, in every `dest`. Returns the total length.
pub unsafe fn collect(call: Call, group: Group, dest: *mut u8, source: *const u8, len: usize) -> usize {
    // SAFETY: the contract is the same.
    unsafe { collect_within(call, group, (dest, usize::MAX), source, len) }
}

/// Like [`collect`], into a `dest` that is known to have only so much `room`.
pub unsafe fn collect_within(
    call: Call,
    group: Group,
    (dest, room): (*mut u8, usize),
    source: *const u8,
    len: usize,
) -> usize {
    let mut total = 0;
    group.run(call, |runtime, team| {
        runtime.require_arrays(call, (dest, 0), (source, len));
        let effect = || Effect::Exchange { dest, source, pattern: Pattern::Collect };
        let _entered = runtime.enter(call, team, len, effect, || [("dest", Argument::Address(dest))]);
        let sized = |len| {
            if len > room {
                call.fail(format_args!("the PEs give {len} bytes, but dest has room for {room}"));
            }
            runtime.require_symmetric(call, dest, len);
            total = len;
        };
        // SAFETY: the source was seen to be symmetric, and `sized` sees to `dest`.
        call.agreed(unsafe {
            finish(team.algorithms.collect(&team.ops(runtime, call), (dest, source, len), sized))
        })
    });
    total
}

/// Concatenates the members' sources, `len` bytes each, in every `dest`.
pub unsafe fn fcollect(call: Call, group: Group, dest: *mut u8, source: *const u8, len: usize) {
    group.run(call, |runtime, team| {
        let all = len.saturating_mul(team.members().size() as usize);
        runtime.require_arrays(call, (dest, all), (source, len));
        let effect = || Effect::Exchange { dest, source, pattern: Pattern::Collect };
        // SAFETY: the arrays were seen to be symmetric.
        unsafe {
            perform!(group, runtime, call, team: (len, effect, arrays(dest, source, len)), all, |ops| {
                team.algorithms.fcollect(&ops, (dest, source, len))
            })
        }
    });
}

/// Trades `count` elements of `size` bytes between each pair of members. Elements are `dst` and `sst` apart.
pub unsafe fn alltoall(
    call: Call,
    group: Group,
    dest: *mut u8,
    source: *const u8,
    (dst, sst): (isize, isize),
    count: usize,
    size: usize,
) {
    group.run(call, |runtime, team| {
        if dst < 1 || sst < 1 {
            call.fail(format_args!("strides must be at least 1, but dst is {dst} and sst is {sst}"));
        }
        let [dest_step, source_step] = [dst, sst].map(|stride| (stride as usize).saturating_mul(size));
        let last = count.saturating_mul(team.members().size() as usize).checked_sub(1);
        let span = |step: usize| last.map_or(0, |last| last.saturating_mul(step).saturating_add(size));
        runtime.require_arrays(call, (dest, span(dest_step)), (source, span(source_step)));
        let shape = AlltoallShape { size, count, dest: dest_step, source: source_step };
        let effect = || Effect::Exchange { dest, source, pattern: Pattern::Alltoall(shape) };
        let all = count * size * team.members().size() as usize;
        let arguments = || {
            let [len, dest, source] = arrays(dest, source, count * size);
            [len, dest, source, ("dst", (dst as usize).into()), ("sst", (sst as usize).into())]
        };
        // SAFETY: the arrays were seen to be symmetric.
        unsafe {
            perform!(group, runtime, call, team: (all, effect, arguments()), all, |ops| {
                team.algorithms.alltoall(&ops, dest, source, shape)
            })
        }
    });
}

/// Combines the members' sources of `count` elements.
pub unsafe fn reduce(
    call: Call,
    group: Group,
    dest: *mut u8,
    source: *const u8,
    count: usize,
    kernel: Kernel,
    over: Over,
) {
    group.run(call, |runtime, team| {
        let len = count.saturating_mul(kernel.size);
        runtime.require_arrays(call, (dest, len), (source, len));
        let pattern = if over == Over::All { Pattern::Reduce } else { Pattern::Scan };
        let effect = || Effect::Exchange { dest, source, pattern };
        // SAFETY: the arrays were seen to be symmetric.
        unsafe {
            perform!(group, runtime, call, team: (len, effect, arrays(dest, source, len)), len, |ops| {
                team.algorithms.combine(&ops, (dest, source, len), kernel, over)
            })
        }
    });
}

/// Gives `dest` on member i the combination of the i-th blocks of all sources. A block has `count` elements.
pub unsafe fn reduce_scatter(
    call: Call,
    team: Team,
    dest: *mut u8,
    source: *const u8,
    count: usize,
    kernel: Kernel,
) {
    Group::Team(team).run(call, |runtime, team| {
        let len = count.saturating_mul(kernel.size);
        let all = len.saturating_mul(team.members().size() as usize);
        runtime.require_arrays(call, (dest, len), (source, all));
        if dest.cast_const() != source {
            require_apart(call, (dest, len), (source, all));
        }
        let effect = || Effect::Exchange { dest, source, pattern: Pattern::ReduceScatter };
        let _entered = runtime.enter(call, team, all, effect, || arrays(dest, source, len));
        if len > 0 {
            // SAFETY: the arrays were seen to be symmetric.
            unsafe {
                finish(team.algorithms.reduce_scatter(&team.ops(runtime, call), (dest, source, len), kernel))
            };
        }
    });
}

/// Ends the job if `dest` and `source`, of the given lengths, overlap.
pub(super) fn require_apart(call: Call, dest: (*mut u8, usize), source: (*const u8, usize)) {
    let end = dest.0.addr().saturating_add(dest.1).min(source.0.addr().saturating_add(source.1));
    if end > dest.0.addr().max(source.0.addr()) {
        call.fail("dest and source overlap");
    }
}

/// The combination of every member's `value`, which need not be symmetric.
pub fn reduce_value<T: bytemuck::Pod>(call: Call, team: Team, mut value: T, kernel: Kernel) -> T {
    Group::Team(team).run(call, |runtime, team| {
        let _entered = runtime.enter(
            call,
            team,
            size_of::<T>(),
            || Effect::Sync,
            || [("size in bytes", size_of::<T>().into())],
        );
        value = team.reduce_value(runtime, call, Kind::Reduce, value, kernel);
    });
    value
}
