//! What exists between the outermost init and its finalize, and the means that every operation is built from.
//!
//! | Module | Job |
//! |---|---|
//! | `team`, `context` | handles, and what they stand for |
//! | `held_locks` | the locks that this PE holds |
//! | `events` | what tools are told |
//! | `runtime` | all of the state, and finding it |
//! | `symmetric` | checking an address, and saying why it is not symmetric |
//! | `lenient` | mistakes that can be passed over without harm |
//! | `waiting` | waiting, and telling the launcher what for |
//! | `polling` | the same for a program that waits by polling |
//! | `team_ops` | what the collective algorithms run on |
//! | `polled` | the same for a collective that does not block |
//! | `mismatch` | ending a job whose members are in different collectives |

mod context;
mod events;
mod held_locks;
mod lenient;
mod mismatch;
mod polled;
mod polling;
mod runtime;
mod symmetric;
mod team;
mod team_ops;
mod waiting;

pub use context::Ctx;
pub(crate) use context::CtxState;
pub(crate) use events::{Action, Argument, Collective, Effect, Event, Pattern, Tool, Transfer};
pub(crate) use lenient::{Mistake, set_lenient};
pub(crate) use mismatch::Lookout;
pub(crate) use polled::{Polled, PolledOps, Poller, Step};
pub(crate) use polling::Manner;
pub(crate) use runtime::Runtime;
pub use team::{ActiveSet, Team};
pub(crate) use team::{ActiveSets, TeamState};
pub(crate) use team_ops::{SpmlOps, Waits, finish};
pub(crate) use waiting::{Waiting, work_in_background};
