//! The accesses and the synchronization that each call stands for.

use races::{Atom, Clock, Kind, Location, Role};
use spml::{AtomicOp, Completion};
use sshmem::statics;

use super::report;
use super::threads::Watcher;
use super::watched;
use crate::base::Call;
use crate::state::{Action, CtxState, Transfer};

/// `count` runs of `len` bytes, `stride` apart.
#[derive(Clone, Copy)]
pub struct Runs {
    pub len: usize,
    pub count: usize,
    pub stride: isize,
}

impl Runs {
    pub fn one(len: usize) -> Self {
        Self { len, count: 1, stride: 0 }
    }
}

impl Watcher {
    #[inline]
    pub fn check(
        &mut self,
        (call, site): (Call, usize),
        kind: Kind,
        start: Location,
        runs: Runs,
        peers: &[Clock],
    ) {
        let access = self.thread.access([site, call.0.as_ptr().addr()], kind, || report::label(call, site));
        let Runs { len, count, stride } = runs;
        if count == 1 && peers.is_empty() {
            self.thread.check(access, start, len);
        } else if stride == len as isize {
            self.thread.check_range(access, start, len * count, peers);
        } else {
            (0..count as isize)
                .for_each(|i| self.thread.check_range(access, start.shifted(i * stride), len, peers));
        }
    }

    pub fn transfer(&mut self, call: Call, transfer: &Transfer) {
        let Transfer { action, context, pe, remote, local, shape, completion } = *transfer;
        let target = self.job.locate_on(remote.addr(), pe);
        // Another PE has often just written the shadow.
        target.into_iter().for_each(|start| {
            sshmem::prefetch(self.job.detector.shadow_address(start), action != Action::Get)
        });
        let (site, (low, extent)) = ((call, self.sites.find(call)), transfer.extent());
        let is_symmetric = self.job.is_symmetric(low.addr(), extent);
        // A copy onto itself changes nothing, and loops over all PEs often make one.
        let is_idle = (pe, local, shape.local) == (self.job.pe, remote, shape.remote);
        let kind = |role, atom| Kind::of_transfer(role, atom, context.serial, pe);
        // The call is about to refuse any other address.
        if extent > 0 && !is_idle && (is_symmetric || statics::is_constant(low.addr(), extent)) {
            let (at_target, in_buffer) = roles(action, completion, transfer.bytes());
            let runs = |stride| Runs { len: shape.block, count: shape.count, stride };
            if !local.is_null() {
                if completion == Completion::Deferred {
                    watched::add(local.addr(), shape.block);
                }
                let start = self.job.locate(local.addr());
                if completion == Completion::Deferred
                    || shape.count > 1
                    || self.thread.watches(start, shape.block)
                {
                    self.check(site, kind(in_buffer, Atom::NONE), start, runs(shape.local), &[]);
                }
            }
            if let Some(start) = target {
                let atom = match action {
                    Action::Atomic(_) => Atom::new(shape.block, is_on_floats(call), context.in_shared_domain),
                    _ => Atom::NONE,
                };
                self.check(site, kind(at_target, atom), start, runs(shape.remote), &[]);
            }
        }
        if let Action::PutSignal(signal) = action
            && let Some(word) = self.job.locate_on(signal.addr(), pe)
        {
            let len = size_of::<u64>();
            self.check(site, kind(Role::PUT, Atom::new(len, false, false)), word, Runs::one(len), &[]);
        }
        // Within an epoch, a get that is repeated leaves the shadow alone.
        if (action, completion) != (Action::Get, Completion::Blocking) {
            self.thread.issue(context.serial);
        }
    }

    pub fn fetched(&mut self, transfer: &Transfer) {
        if let Some(word) = self.job.locate_on(transfer.remote.addr(), transfer.pe) {
            self.thread.observe(word, transfer.bytes());
        }
        if transfer.completion == Completion::Blocking {
            self.thread.answered(transfer.context.serial, transfer.pe);
        }
    }

    pub fn quiet(&mut self, context: &CtxState, pes: Option<&[i32]>) {
        let Some(pes) = pes else { return self.thread.quiet(context.serial) };
        for &pe in pes.iter().filter(|&&pe| (pe as u32) < context.members.size()) {
            self.thread.quiet_to(context.serial, context.members.at(pe as u32));
        }
    }
}

/// What an operation of `len` bytes does at its target, and to its local memory.
fn roles(action: Action, completion: Completion, len: usize) -> (Role, Role) {
    match (action, completion) {
        (Action::Store, _) => (Role::STORE, Role::SOURCE),
        (Action::Put, Completion::Blocking) => (Role::PUT, Role::SOURCE),
        (Action::Put, _) if len <= size_of::<u64>() => (Role::PUT, Role::SIGNALLED_SOURCE),
        (Action::Put, _) => (Role::PUT, Role::PENDING_SOURCE),
        (Action::PutSignal(_), Completion::Blocking) => (Role::SIGNALLED_PUT, Role::SOURCE),
        (Action::PutSignal(_), _) => (Role::SIGNALLED_PUT, Role::SIGNALLED_SOURCE),
        (Action::Get, Completion::Blocking) => (Role::GET, Role::DEST),
        (Action::Get, _) => (Role::PENDING_GET, Role::PENDING_DEST),
        (Action::Atomic(AtomicOp::Fetch), Completion::Blocking) => (Role::FETCH, Role::DEST),
        (Action::Atomic(AtomicOp::Fetch), _) => (Role::PENDING_FETCH, Role::PENDING_DEST),
        (Action::Atomic(_), Completion::Blocking) => (Role::UPDATE, Role::DEST),
        (Action::Atomic(_), _) => (Role::PUT, Role::PENDING_DEST),
    }
}

/// Only an atomic's name still has its type, and passing that down would lengthen the short paths.
fn is_on_floats(call: Call) -> bool {
    let name = call.0.to_bytes().strip_prefix(b"shmem_").unwrap_or_default();
    let name = name.strip_prefix(b"ctx_").unwrap_or(name);
    name.starts_with(b"float") || name.starts_with(b"double") || name.starts_with(b"real")
}
