//! The general path: any operation, and the queues of those that must wait for room or for a fence.
//!
//! Submitting never waits. An operation that cannot start joins its PE's queue, and so do the later ones of its
//! context, and each poll starts what it can. That is how a signal follows its data with nobody waiting.

use std::collections::VecDeque;
use std::mem;

use super::{Engine, Operation, Outstanding, Route, Routes};
use crate::transport::{Counter, REQUESTS};

/// The most steps that may be pending, in all and for one PE, before the program must wait.
const MAX_PENDING: usize = 1024;
const MAX_PENDING_FOR_PE: usize = 48;

/// A program that only starts operations still polls after so many.
const POLL_INTERVAL: u64 = 64;

/// A point in the traffic to a PE: the number of a message, and an epoch of native operations. Zero is before all.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    message: u64,
    epoch: u64,
}

/// A step holds one count of its counter until it has been taken.
pub struct Step(Task, Option<Counter>);

enum Task {
    Start(Operation),
    /// Completes all that has been started on these routes, which is up to this point once it is known.
    Complete(Routes, Option<Sequence>),
}

impl Engine {
    /// Starts `operation`, whose route is [prepared](Self::prepare), as soon as it can be. A `counter` stays above
    /// zero until it has started and is done with its local memory.
    ///
    /// # Safety
    /// The local memory must stay valid until then, or with no counter until the context's next quiet.
    #[inline]
    pub unsafe fn submit(
        &mut self,
        context: &mut Outstanding,
        mut operation: Operation,
        counter: Option<Counter>,
    ) {
        let (pe, route) = (operation.at.pe, operation.route);
        let obstacle = context.obstacle(pe, route);
        let mut pending = context.has_pending(pe) && self.pending.contains_key(&pe);
        if obstacle != Routes::NONE {
            let until = (!pending).then(|| self.demand(pe, obstacle));
            if until.is_none_or(|until| self.awaited_for(pe, until).is_some()) {
                self.enqueue(pe, Task::Complete(obstacle, until), None);
                pending = true;
            }
        }
        // SAFETY: the caller's promise.
        if pending || unsafe { self.start(&mut operation, counter) }.is_none() {
            self.enqueue(pe, Task::Start(operation), counter);
            (pending, self.wants_poll) = (true, true);
        }
        // One that is awaited until it is complete leaves nothing for a fence or a quiet.
        if pending || counter.is_none() || !operation.fetches() {
            context.record(&self.peers, pe, route, pending);
        }
        self.operations += 1;
        self.wants_poll |= self.operations.is_multiple_of(POLL_INTERVAL);
    }

    /// # Safety
    /// As for [`submit`](Self::submit).
    unsafe fn start(&mut self, operation: &mut Operation, counter: Option<Counter>) -> Option<()> {
        // SAFETY: the contract is the same.
        unsafe {
            match operation.route {
                Route::Message => self.start_message(operation, counter),
                Route::Transfer | Route::Atomic => self.start_native(operation, counter),
            }
        }
    }

    fn enqueue(&mut self, pe: u32, task: Task, counter: Option<Counter>) {
        counter.inspect(|counter| counter.add(1));
        let steps = self.pending.entry(pe).or_insert_with(|| {
            self.turns.push_back(pe);
            VecDeque::new()
        });
        steps.push_back(Step(task, counter));
        self.pending_steps += 1;
    }

    #[inline]
    pub fn has_pending(&self) -> bool {
        self.pending_steps > 0
    }

    /// The PEs that have pending steps.
    pub fn with_pending(&self) -> impl Iterator<Item = u32> {
        self.turns.iter().copied()
    }

    /// If too much is under way for another operation on `pe` to be submitted, a PE that holds some of it up.
    #[inline]
    pub fn congested_by(&self, pe: u32) -> Option<u32> {
        match self.pending_steps {
            _ if self.is_short_of_requests() => Some(pe),
            ..MAX_PENDING_FOR_PE => None,
            MAX_PENDING.. => self.holding_up(*self.turns.front()?),
            _ => (self.pending.get(&pe)?.len() >= MAX_PENDING_FOR_PE).then(|| self.holding_up(pe))?,
        }
    }

    #[inline]
    pub(super) fn is_short_of_requests(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.free_requests() < REQUESTS / 4)
    }

    /// The PE that the pending steps for `pe` are waiting for, if there are any.
    pub fn holding_up(&self, pe: u32) -> Option<u32> {
        Some(match self.pending.get(&pe)?.front()? {
            Step(Task::Start(operation), _) => self.contact(pe, operation.route),
            Step(Task::Complete(routes, _), _) if routes.has_native() => pe,
            Step(Task::Complete(..), _) => self.contact(pe, Route::Message),
        })
    }

    /// Takes every step that can be taken, and says whether there were any. PEs compete for room, so those that have
    /// had some go to the back.
    pub(super) fn resume_all(&mut self) -> bool {
        let (mut pending, before) = (mem::take(&mut self.pending), self.pending_steps);
        let (mut turns, mut served) = (mem::take(&mut self.turns), Vec::new());
        turns.retain(|&pe| {
            let steps = pending.get_mut(&pe).expect("a PE that has a turn has steps");
            let waiting = steps.len();
            self.resume(pe, steps);
            match steps.len() {
                0 => drop(pending.remove(&pe)),
                left if left < waiting => served.push(pe),
                _ => return true,
            }
            false
        });
        turns.extend(served);
        (self.pending, self.turns) = (pending, turns);
        debug_assert_eq!(self.pending_steps, self.pending.values().map(VecDeque::len).sum());
        self.pending_steps < before
    }

    fn resume(&mut self, pe: u32, steps: &mut VecDeque<Step>) {
        while let Some(Step(task, counter)) = steps.front_mut() {
            let taken = match task {
                // SAFETY: the promise made to `submit`.
                Task::Start(operation) => unsafe { self.start(operation, *counter) }.is_some(),
                Task::Complete(routes, until) => {
                    let until = *until.get_or_insert_with(|| self.demand(pe, *routes));
                    self.awaited_for(pe, until).is_none()
                }
            };
            if !taken {
                return;
            }
            counter.inspect(|counter| counter.add(-1));
            steps.pop_front();
            self.pending_steps -= 1;
        }
    }

    /// Keeps `counter` above zero until the steps that are now pending for `pe` have been taken.
    pub fn count_pending(&mut self, pe: u32, counter: Counter) {
        if self.has_pending() && self.pending.contains_key(&pe) {
            self.enqueue(pe, Task::Complete(Routes::NONE, None), Some(counter));
        }
    }

    /// Whether a [demand](Self::demand) would be acted on at once.
    pub fn can_demand(&mut self) -> bool {
        self.worker_with_room().is_some()
    }

    /// Asks to hear when all that has been started on `routes` to `pe` has taken effect, and gives that point.
    pub fn demand(&mut self, pe: u32, routes: Routes) -> Sequence {
        let (peer, mut until) = (&self.peers[pe as usize], Sequence::default());
        let connection = peer.connection as usize;
        if let Some(native) = peer.native.as_ref().filter(|_| routes.has_native()) {
            until.epoch = native.epoch();
            self.complete_epoch(pe, until.epoch);
        }
        if routes.contains(Route::Message) {
            until.message = self.request_ack(connection);
        }
        until
    }

    /// The PE that has yet to answer for the traffic to `pe` up to a point that was demanded, if any has.
    pub fn awaited_for(&mut self, pe: u32, until: Sequence) -> Option<u32> {
        if until.epoch > 0 && !self.complete_epoch(pe, until.epoch) {
            return Some(pe);
        }
        let connection = self.connections.get(self.peers[pe as usize].connection as usize)?;
        (connection.acknowledged < until.message).then_some(connection.peer.pe)
    }
}
