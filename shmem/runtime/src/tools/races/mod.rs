//! What `SHMEM_RACES` adds: telling the detector, which is the crate `races`, what the program does.
//!
//! | Module | Job |
//! |---|---|
//! | `job` | the detector of this init, and where addresses are for it |
//! | `report` | a race in words |
//! | `threads` | the detector's side of each thread |
//! | `watched` | which addresses are worth a look |
//! | `calls` | the accesses and the synchronization that each call stands for |
//! | `collectives` | the same for collectives |
//! | `program` | the same for what a program built with `oshcc --races` says of itself |

mod calls;
mod collectives;
mod job;
pub mod program;
mod report;
mod threads;
mod watched;

use std::sync::Arc;

use job::Job;
use sshmem::Block;

use crate::base::{Call, Error, ending, fatal, locked};
use crate::state::{Collective, Event, PolledOps, Runtime, Step, Tool};

pub struct RaceFinder(Arc<Job>);

impl RaceFinder {
    /// A collective of all PEs.
    pub fn start(runtime: &Runtime, call: Call) -> Result<Self, Error> {
        let job = Arc::new(Job::new(runtime, call)?);
        watched::add(job.statics.start, job.statics.len);
        threads::set_job(Some(job.clone()));
        Ok(Self(job))
    }

    fn summary(&self) -> Option<String> {
        let races = self.0.detector.races();
        (races > 0).then(|| format!("found {races} race{}", if races == 1 { "" } else { "s" }))
    }
}

impl Drop for RaceFinder {
    fn drop(&mut self) {
        threads::set_job(None);
    }
}

impl Tool for RaceFinder {
    fn hear(&self, call: Call, event: &Event<'_>) {
        let (job, runtime) = (&self.0, Runtime::of(call));
        match *event {
            // A forked child has its parent's thread, but is not that thread.
            _ if ending::is_detached() => {}
            Event::Transfer(ref transfer) => threads::in_call(job, |it| it.transfer(call, transfer)),
            Event::Fetched(ref transfer) => threads::in_call(job, |it| it.fetched(transfer)),
            Event::Observed { address, len } => {
                threads::in_call(job, |it| it.thread.observe(job.locate(address.addr()), len))
            }
            Event::Fence(context) => threads::in_call(job, |it| it.thread.fence(context.serial)),
            Event::Quiet { context, pes } => threads::in_call(job, |it| it.quiet(context, pes)),
            Event::Collective(collective) => collectives::blocking(job, runtime, call, collective),
            Event::Receiving { address, len } => collectives::receiving(job, call, address, len),
            Event::Finished(slot) => collectives::finished(job, slot),
            Event::Locked(lock) => threads::in_call(job, |it| it.thread.acquire_key(job.key_of_lock(lock))),
            Event::Unlocking(lock) => {
                threads::in_call(job, |it| it.thread.release_key(job.key_of_lock(lock)))
            }
            Event::Mailing { route, .. } => threads::in_call(job, |it| it.thread.release_key(route)),
            Event::Handling { route } => threads::in_call(job, |it| it.thread.acquire_key(route)),
            Event::Pointer(pe) => {
                job.note_pointer(runtime, pe);
                watched::add_all();
            }
            Event::Allocated { block: Block { offset, len }, .. } => threads::in_call(job, |it| {
                watched::add(runtime.heap.span.start + offset, len);
                locked(&job.blocks).insert(offset, len, call, it.sites.find(call));
            }),
            Event::Finalizing if let (0, Some(summary)) = (runtime.pe(), self.summary()) => {
                fatal::print(format_args!("shmem: {summary}"));
                ending::fail_at_exit();
            }
            Event::Exiting(status) if let (0, Some(summary)) = (status & 0xff, self.summary()) => {
                fatal::fail(summary)
            }
            _ => {}
        }
    }

    fn precede(&self, ops: PolledOps, collective: Collective<'static, '_>) -> Option<Step> {
        Some(collectives::started(&self.0, ops, collective))
    }
}
