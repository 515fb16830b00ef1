//! What a team's mailboxes run on, for the length of one call.

use std::cell::Cell;
use std::future::ready;

use mailbox::{Link, Office};
use modex::status;
use scoll::TeamOps;
use spml::net::Remote;
use spml::{Context, Stage};
use sshmem::Segment;

use crate::base::Call;
use crate::state::{Event, Lookout, Runtime, SpmlOps, TeamState, Waiting, Waits};

thread_local! {
    /// Whether this thread is in a handler.
    pub static IS_HANDLING: Cell<bool> = const { Cell::new(false) };
}

pub struct TeamLink<'a> {
    pub runtime: &'a Runtime,
    pub call: Call,
    pub team: &'a TeamState,
    pub context: &'a Context,
    /// Where the area begins.
    pub first_slot: u16,
}

impl TeamLink<'_> {
    /// What tells the items between two members from others, for the race detector.
    pub fn route(&self, from: u32, to: u32) -> usize {
        usize::from(self.team.slot) << 48 ^ (from as usize) << 24 ^ to as usize
    }

    fn area(&self) -> *mut u8 {
        self.runtime.slots.at(self.first_slot).as_ptr().cast()
    }
}

// SAFETY: the area is a run of slots that the members have agreed on, and free slots hold zeros.
unsafe impl Link for TeamLink<'_> {
    fn near(&self, rank: u32) -> *mut u8 {
        self.runtime.team_ops(self.call).near(self.area(), self.team.members().at(rank))
    }

    fn post(&self, rank: u32, offset: usize, data: &[u8]) {
        let offset = self.area().addr() - self.runtime.node.memory().runtime().start + offset;
        let to = Remote { pe: self.team.members().at(rank), segment: Segment::Runtime as u8, offset };
        self.runtime.operate(self.call, self.context, |context| context.post(to, data));
    }

    fn dispatch(&self) {
        self.runtime.operate(self.call, self.context, |context| context.dispatch());
    }

    fn wait(&self, behind: Option<u32>, mut done: impl FnMut() -> bool) {
        let mut waiting = Waiting::new(self.runtime, self.call);
        let mut lookout = Lookout::new(behind.is_none().then_some(self.team));
        while !done() {
            let stage = waiting.backoff.pause();
            waiting.note(stage, || None);
            lookout.note(self.runtime, self.call, stage);
            if let (Stage::Blocked(_), Some(rank)) = (stage, behind) {
                status::awaits_handlers(self.team.members().at(rank));
            }
        }
    }

    fn handle(&self, from: u32, handler: impl FnOnce()) {
        self.runtime
            .tell(self.call, || Event::Handling { route: self.route(from, self.team.algorithms.rank()) });
        IS_HANDLING.set(true);
        handler();
        IS_HANDLING.set(false);
    }
}

/// What a drain's collectives run on: the usual `ops`, but with waits that run handlers, since the member that is
/// awaited may itself be waiting in a send.
pub struct Serving<'a>(pub &'a Office, pub &'a TeamLink<'a>);

impl Waits for Serving<'_> {
    fn wait(ops: &SpmlOps<Self>, mut done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        if !done() {
            ops.waits.0.serve_until(ops.waits.1, None, done);
        }
        ready(())
    }
}
