//! The accesses and the synchronization that a collective stands for.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use races::{Atom, Clock, Kind, Role, Stamp};

use super::calls::Runs;
use super::job::Job;
use super::threads::{self, Watcher};
use crate::base::{Call, locked};
use crate::state::{
    Collective, Effect, Pattern, PolledOps, Runtime, SpmlOps, Step, TeamState, Waits, finish,
};

/// The arrays of a team's non-blocking collectives are pending as those of a context's operations are.
fn context_of(slot: u16) -> usize {
    usize::MAX - usize::from(slot)
}

/// Meets the other members in the team's collective of that `number`, to learn what each came after and how many bytes it gives.
async fn meet(
    job: &Job,
    ops: &SpmlOps<'_, impl Waits>,
    (team, number): (&TeamState, usize),
    (stamp, len): (Stamp, usize),
) -> (Vec<Stamp>, Vec<usize>) {
    // A member can be at most one collective ahead.
    let place = 2 * usize::from(team.slot) + number % 2;
    job.detector.arrive(place, stamp, len);
    team.algorithms.sync(ops, scoll::Kind::Sync).await;
    team.members().iter().map(|pe| job.detector.arrival(place, pe)).unzip()
}

impl Watcher {
    /// Checks the arrays of a collective, to which all members give `total` bytes. `kind` gives that of a read or a write,
    /// and the dest must be ready for the `peers`.
    fn check_arrays(
        &mut self,
        call: Call,
        (Collective { team, len, effect, .. }, total): (Collective, usize),
        kind: impl Fn(Role) -> Kind,
        peers: &[Clock],
    ) {
        let Effect::Exchange { dest, source, pattern } = effect else { return };
        let (size, whole) = (team.members().size() as usize, Some(Runs::one(len)));
        let (read, written) = match pattern {
            Pattern::Collect => (whole, Some(Runs::one(total))),
            Pattern::Broadcast { root, to_root } if root == team.algorithms.rank() => {
                (whole, whole.filter(|_| to_root && dest != source))
            }
            Pattern::Broadcast { .. } => (None, whole),
            Pattern::Reduce | Pattern::Scan => (whole, whole),
            Pattern::ReduceScatter => (whole, Some(Runs::one(len / size))),
            Pattern::Alltoallv => (whole, None),
            Pattern::Alltoall(shape) => {
                let runs = |stride| {
                    Some(Runs { len: shape.size, count: shape.count * size, stride: stride as isize })
                };
                (runs(shape.source), runs(shape.dest))
            }
        };
        let site = (call, self.sites.find(call));
        let arrays =
            [(Role::COLLECTIVE_SOURCE, source, read, &[][..]), (Role::COLLECTIVE_DEST, dest, written, peers)];
        for (role, array, runs, peers) in arrays {
            // The length of a collect's dest has not been checked yet.
            let fits =
                |runs: &Runs| runs.len * runs.count > 0 && self.job.is_symmetric(array.addr(), runs.len);
            if let Some(runs) = runs.filter(fits) {
                self.check(site, kind(role), self.job.locate(array.addr()), runs, peers);
            }
        }
    }
}

pub fn blocking(job: &Arc<Job>, runtime: &Runtime, call: Call, collective: Collective) {
    let (Collective { team, len, effect, .. }, mut stamp) = (collective, Stamp::default());
    threads::in_call(job, |it| {
        if let Effect::Barrier = effect {
            it.thread.quiet(runtime.default.serial);
        }
        stamp = it.thread.release();
    });
    let (stamps, lens) =
        finish(meet(job, &team.ops(runtime, call), (team, team.entered.load(Relaxed)), (stamp, len)));
    let Effect::Exchange { dest, source, pattern } = effect else {
        return threads::in_call(job, |it| it.thread.acquire(stamps));
    };
    let rank = team.algorithms.rank() as usize;
    let givers = match pattern {
        Pattern::Collect | Pattern::Alltoallv => &stamps[..],
        _ if len == 0 => return,
        Pattern::Broadcast { root, .. } if root as usize == rank => &[],
        Pattern::Broadcast { root, .. } => &stamps[root as usize..][..1],
        Pattern::Scan => &stamps[..rank],
        _ => &stamps,
    };
    // The specification wants a dest ready everywhere. A source need be ready only where it is, and so need a dest that is the
    // source too, or that is an extension's.
    let is_in_place = dest == source && matches!(pattern, Pattern::Reduce | Pattern::Scan);
    let is_local = is_in_place || matches!(pattern, Pattern::ReduceScatter | Pattern::Alltoallv);
    threads::in_call(job, |it| {
        let peers: Vec<_> =
            givers.iter().filter(|_| !is_local).map(|&stamp| it.thread.clock_at(stamp)).collect();
        it.check_arrays(call, (collective, lens.iter().sum()), |role| Kind::local(role, Atom::NONE), &peers);
        it.thread.acquire(givers.iter().copied());
    });
}

pub fn receiving(job: &Arc<Job>, call: Call, address: *const u8, len: usize) {
    threads::in_call(job, |it| {
        let (site, start) = ((call, it.sites.find(call)), job.locate(address.addr()));
        if len > 0 && it.thread.watches(start, len) {
            it.check(site, Kind::local(Role::COLLECTIVE_DEST, Atom::NONE), start, Runs::one(len), &[]);
        }
    });
}

pub fn started(job: &Arc<Job>, ops: PolledOps, collective: Collective<'static, '_>) -> Step {
    let (Collective { team, len, .. }, mut stamp) = (collective, Stamp::default());
    threads::in_call(job, |it| {
        let kind = |role: Role| Kind::of_transfer(role.pending(), Atom::NONE, context_of(team.slot), job.pe);
        it.check_arrays(ops.call, (collective, len * team.members().size() as usize), kind, &[]);
        it.thread.issue(context_of(team.slot));
        stamp = it.thread.release();
    });
    let (job, number) = (job.clone(), team.entered.load(Relaxed));
    Box::pin(async move {
        let (stamps, _) = meet(&job, &ops, (team, number), (stamp, len)).await;
        locked(&job.starts).insert(team.slot, stamps);
    })
}

pub fn finished(job: &Arc<Job>, slot: u16) {
    let stamps = locked(&job.starts).get(&slot).cloned().unwrap_or_default();
    threads::in_call(job, |it| {
        it.thread.quiet(context_of(slot));
        it.thread.acquire(stamps);
    });
}
