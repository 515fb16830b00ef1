//! What watches a job. A tool is a module that implements [`Tool`], and a line in [`start`].
//!
//! | Module | Job |
//! |---|---|
//! | `check` | `SHMEM_CHECK`: the checks for mistakes that cost time |
//! | `profile` | `SHMEM_PROFILE`: counting calls, bytes and waiting |
//! | `races` | `SHMEM_RACES`: finding data races |
//! | `trace` | `SHMEM_TRACE`: a timeline of waits and collectives |
//! | `polls` | telling those two how long a loop of polls has waited |
//! | `output` | what tools do at finalize |

mod check;
mod output;
mod polls;
mod profile;
pub mod races;
mod trace;

use std::sync::Arc;

use crate::base::{Call, Error};
use crate::state::{Runtime, Tool};

/// The tools that the settings ask for, in the order in which they hear of each event.
pub fn start(runtime: &Runtime, call: Call) -> Result<Vec<Arc<dyn Tool>>, Error> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    if let Some(folder) = &runtime.settings.profile {
        tools.push(profile::Profiler::get(folder, runtime)?);
    }
    if let Some(folder) = &runtime.settings.trace {
        tools.push(trace::Tracer::get(folder, runtime, call)?);
    }
    if !tools.is_empty() {
        tools.push(Arc::new(polls::PollTimer::default()));
    }
    // These two meet the other members as a collective begins, and the detector needs them to agree.
    if runtime.settings.check {
        tools.push(Arc::new(check::Checker::default()));
    }
    if runtime.settings.races {
        tools.push(Arc::new(races::RaceFinder::start(runtime, call)?));
    }
    Ok(tools)
}
