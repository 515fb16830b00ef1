//! What watches a job. A tool is a module that implements [`Tool`], and a line in [`start`].
//!
//! | Module | Job |
//! |---|---|
//! | `check` | `SHMEM_CHECK`: the checks for mistakes that cost time |
//! | `profile` | `SHMEM_PROFILE`: counting calls, bytes and waiting |

mod check;
mod profile;

use std::sync::Arc;

use crate::base::Error;
use crate::state::{Runtime, Tool};

/// The tools that the settings ask for, in the order in which they hear of each event.
pub fn start(runtime: &Runtime) -> Result<Vec<Arc<dyn Tool>>, Error> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    if runtime.settings.check {
        tools.push(Arc::new(check::Checker::default()));
    }
    if let Some(folder) = &runtime.settings.profile {
        tools.push(profile::Profiler::get(folder, runtime.pe(), runtime.world.members().size())?);
    }
    Ok(tools)
}
