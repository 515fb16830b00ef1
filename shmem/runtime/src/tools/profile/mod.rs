//! What `SHMEM_PROFILE` adds: counting calls, bytes and waiting, and reporting them at finalize.
//!
//! | Module | Job |
//! |---|---|
//! | `tally` | what one thread counts |
//! | `report` | the sums, as a table, as `profile.json` and as a page |

mod report;
mod tally;

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use report::{Counts, Report};
use tally::Tally;

use super::output::{self, Folder};
use crate::base::{Call, Error, locked};
use crate::state::{Collective, Event, Runtime, Tool};

/// One PE's counts. They last for the process, so a program that initializes again adds to its profile.
pub struct Profiler {
    folder: Folder,
    /// The time that was profiled before the last pause, and when the profile resumed, if it has.
    elapsed: Mutex<(Duration, Option<Instant>)>,
    /// Whether the program has paused it. It guards no data.
    is_paused: AtomicBool,
    pe: u32,
    n_pes: u32,
    has_network: bool,
    /// It guards no data.
    heap_peak: AtomicUsize,
}

/// A tally that one thread at a time holds, and so can count in with no atomics.
struct Shared(RefCell<Tally>);

// SAFETY: a tally is used only during its holder's calls, and by the last finalize, which no other call may overlap.
unsafe impl Sync for Shared {}

static TALLIES: Mutex<Vec<&'static Shared>> = Mutex::new(Vec::new());
/// Those whose threads have ended.
static IDLE: Mutex<Vec<&'static Shared>> = Mutex::new(Vec::new());

struct Held(Cell<Option<&'static Shared>>);

impl Drop for Held {
    fn drop(&mut self) {
        locked(&IDLE).extend(self.0.take());
    }
}

thread_local! {
    static HELD: Held = const { Held(Cell::new(None)) };
}

impl Profiler {
    /// This process's profiler.
    pub fn get(folder: &Path, runtime: &Runtime) -> Result<Arc<Self>, Error> {
        static PROFILER: OnceLock<Arc<Profiler>> = OnceLock::new();
        let (pe, n_pes, has_network) =
            (runtime.pe(), runtime.world.members().size(), runtime.node.network().is_some());
        let folder = Folder::prepare(folder, "a profile", pe)?;
        let (elapsed, is_paused, heap_peak) = Default::default();
        let profiler = PROFILER
            .get_or_init(|| Arc::new(Self { folder, elapsed, is_paused, pe, n_pes, has_network, heap_peak }));
        profiler.set_recording(true);
        Ok(profiler.clone())
    }

    /// Resumes or pauses, and returns the time that has been profiled.
    fn set_recording(&self, is_on: bool) -> Duration {
        let (elapsed, resumed) = &mut *locked(&self.elapsed);
        *elapsed += resumed.map_or(Duration::ZERO, |since| since.elapsed());
        *resumed = is_on.then(Instant::now);
        self.is_paused.store(!is_on, Relaxed);
        *elapsed
    }

    #[inline(always)]
    fn count(&self, count: impl FnOnce(&mut Tally)) {
        if self.is_paused.load(Relaxed) {
            return;
        }
        let held = HELD.try_with(|held| held.0.get()).ok().flatten();
        let shared = held.unwrap_or_else(|| self.take_tally());
        // It is in use if this call comes from a signal handler.
        if let Ok(mut tally) = shared.0.try_borrow_mut() {
            count(&mut tally);
        }
        // A thread whose variables have been destroyed, as in an exit handler, holds one for a call.
        if held.is_none() && HELD.try_with(|held| held.0.set(Some(shared))).is_err() {
            locked(&IDLE).push(shared);
        }
    }

    #[cold]
    fn take_tally(&self) -> &'static Shared {
        locked(&IDLE).pop().unwrap_or_else(|| {
            let shared = &*Box::leak(Box::new(Shared(RefCell::new(Tally::new(
                self.pe,
                self.n_pes,
                self.has_network,
            )))));
            locked(&TALLIES).push(shared);
            shared
        })
    }

    /// Has PE 0 write the job's profile. A collective of all PEs.
    #[cold]
    fn finish(&self, runtime: &Runtime, call: Call) {
        let host = runtime.launcher.identity().host_name.clone();
        let elapsed = self.set_recording(!self.is_paused.load(Relaxed));
        let mut counts = Counts::new(host, elapsed.as_nanos() as u64, self.n_pes);
        locked(&TALLIES).iter().for_each(|shared| counts.add(&shared.0.borrow()));
        let heap = (runtime.heap.span.len, self.heap_peak.load(Relaxed));
        let mut report = Report::new(self.n_pes, heap, self.has_network);
        output::gather(runtime, call, &counts, |counts| report.add(counts));
        if self.pe == 0 {
            report.publish(&self.folder, call);
        }
    }
}

impl Tool for Profiler {
    fn hear(&self, call: Call, event: &Event<'_>) {
        match *event {
            Event::Transfer(ref transfer) => self.count(|tally| tally.transfer(call, transfer)),
            _ => self.hear_of_others(call, event),
        }
    }
}

impl Profiler {
    /// Apart, so that a transfer does not pay for the registers that these need.
    #[inline(never)]
    fn hear_of_others(&self, call: Call, event: &Event<'_>) {
        match *event {
            Event::Called => self.count(|tally| tally.call(call, 0)),
            Event::Mailing { pe, len, .. } => self.count(|tally| tally.mail(call, pe, len)),
            Event::Quiet { .. } => self.count(|tally| tally.quiet(call)),
            Event::Collective(Collective { len, .. }) | Event::Started(len) => {
                self.count(|tally| tally.collective(call, len))
            }
            Event::Waited(time) => self.count(|tally| tally.wait(call, time)),
            Event::Polling { more, .. } => self.count(|tally| tally.poll(call, more)),
            Event::Recording(is_on) => _ = self.set_recording(is_on),
            Event::Allocated { used, .. } => _ = self.heap_peak.fetch_max(used, Relaxed),
            Event::Finalizing => self.finish(Runtime::of(call), call),
            _ => {}
        }
    }
}
