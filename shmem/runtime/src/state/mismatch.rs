//! Ending a job whose members are in different collectives.
//!
//! Such members never get past each other, so only a wait that has lasted long need look for them.

use std::time::Duration;

use scoll::{Calls, Kind};
use spml::Stage;

use super::runtime::Runtime;
use super::team::TeamState;
use super::waiting::unnoticed;
use crate::base::Call;

/// A wait gives its call's name well before it first looks, so that those who have waited about as long find it.
const NAMING: Duration = Duration::from_millis(10);
const FIRST_LOOK: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

/// Watches one wait in a collective of a team.
pub struct Lookout<'a> {
    team: Option<&'a TeamState>,
    /// How long the wait will have lasted when there is next something to do.
    due: Duration,
}

impl<'a> Lookout<'a> {
    #[inline]
    pub fn new(team: Option<&'a TeamState>) -> Self {
        Self { team, due: NAMING }
    }

    /// Notes the `stage` that the wait in `call` has reached.
    #[inline]
    pub fn note(&mut self, runtime: &Runtime, call: Call, stage: Stage) {
        if let Stage::Blocked(waited) = stage
            && waited >= self.due
            && let Some(team) = self.team
        {
            self.due = look(runtime, call, team, waited);
        }
    }
}

/// Does what is due after a wait of this length, and says when to come again.
#[cold]
fn look(runtime: &Runtime, call: Call, team: &TeamState, waited: Duration) -> Duration {
    team.algorithms.name_call(call.name());
    if waited < FIRST_LOOK {
        return FIRST_LOOK;
    }
    let (me, ours) = (runtime.pe(), calls(runtime, call, team, runtime.pe()));
    for pe in team.algorithms.witnesses() {
        let finalize =
            (!std::ptr::eq(team, &runtime.world)).then(|| finalize_of(runtime, call, pe)).flatten();
        let theirs = calls(runtime, call, team, pe);
        if let Some((our_call, their_call)) = ours.difference(&theirs) {
            let arguments =
                if our_call.is_like(their_call) { " with another size, root or operation" } else { "" };
            call.fail(format_args!(
                "collectives differ: PE {me} called {}, but PE {pe} called {}{arguments}",
                ours.describe(our_call),
                theirs.describe(their_call)
            ));
        }
        // A PE that was finalizing before it was seen to be behind will never come.
        if let Some(finalize) = finalize.filter(|_| theirs.is_before(ours.named(), &ours)) {
            fail_for_absence(runtime, call, pe, finalize);
        }
    }
    waited + BETWEEN_LOOKS
}

/// Ends the job if `pe`, which is known not to have made `call` in so long a wait, never will.
pub fn require_arrival(runtime: &Runtime, call: Call, pe: u32, waited: Duration) {
    if let Some(finalize) = (waited >= FIRST_LOOK).then(|| finalize_of(runtime, call, pe)).flatten() {
        fail_for_absence(runtime, call, pe, finalize);
    }
}

fn calls(runtime: &Runtime, call: Call, team: &TeamState, pe: u32) -> Calls {
    // SAFETY: the calls are in the team's slot.
    unnoticed(|| unsafe { runtime.team_ops(call).read(team.algorithms.calls(), pe) })
}

/// The name of the finalize that `pe` is waiting in. The checker has more to say of such a PE, so it is left to that.
fn finalize_of(runtime: &Runtime, call: Call, pe: u32) -> Option<String> {
    let theirs = (!runtime.settings.check).then(|| calls(runtime, call, &runtime.world, pe))?;
    theirs.named().is(Kind::Finalize).then(|| theirs.describe(theirs.named()))
}

fn fail_for_absence(runtime: &Runtime, call: Call, pe: u32, instead: String) -> ! {
    call.fail(format_args!(
        "collectives differ: PE {} called {call}, but PE {pe} called {instead} instead",
        runtime.pe()
    ))
}
