//! What `exit` does for a PE that has not finalized, however it initialized.
//!
//! Once the program's own handlers and destructors have run, the PE serves its peers until they have all exited or
//! finalized too, and then finalizes. It frees nothing, since other threads may still be running. The job fails instead
//! if the others wait for it, or if its status is not 0 and they run on.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use hooks::{Exit, Uncancellable};
use modex::status::{self, Phase};
use spml::{ByteStrides, Completion};

use super::build;
use crate::base::{Call, ending, fatal, launcher, streams};
use crate::ops::{mailboxes, requests};
use crate::state::Runtime;

const CALL: Call = Call(c"shmem_finalize");

/// How long the others get to exit too after a status other than 0, which in an old program may mean nothing.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// The time between two looks for a deadlock. A PE that is blocked says so more often than this.
const LOOK_INTERVAL: Duration = Duration::from_millis(1200);

/// How long an exit from a signal handler may take, if it has interrupted the library and so may find its locks held.
const SECONDS_FOR_HANDLERS: libc::time_t = 5;

/// See [`finalize_early`]. It guards no data.
static IS_EARLY: AtomicBool = AtomicBool::new(false);

pub fn register() {
    hooks::at_exit(Exit::Begin, begin);
    hooks::at_exit(
        Exit::Disconnect,
        |status| if IS_EARLY.load(Relaxed) { finalize(status) } else { disconnect() },
    );
    hooks::at_exit(Exit::Finalize, |status| {
        finalize(status);
        end_job_unless_finalized(status);
    });
}

/// Has exit finalize before the handlers that were registered before init, as `start_pes` does. They then see every
/// PE's last puts, and cannot be waiting to finalize, since such a program never does.
pub fn finalize_early() {
    IS_EARLY.store(true, Relaxed);
}

fn begin(_status: i32) {
    ending::note_exit();
    if status::slot().is_active() && !ending::is_detached() && hooks::has_interrupted_library() {
        ending::detach();
        hooks::signal_later(libc::SIGKILL, SECONDS_FOR_HANDLERS);
    }
}

fn disconnect() {
    if !status::slot().is_active() {
        launcher().iter().for_each(|launcher| launcher.disconnect());
    }
}

fn finalize(status: i32) {
    let _whole = Uncancellable::begin();
    if let Some(runtime) =
        Runtime::current().filter(|_| status::phase() == Phase::Running && !ending::is_detached())
    {
        status::set_phase(Phase::Finalizing);
        streams::flush();
        let deadline = (status != 0).then(|| fail_unless_dropped(status));
        await_next_pe(runtime, status);
        if status != 0 {
            mailboxes::abandon();
            requests::abandon();
        }
        build::complete(CALL);
        drop(deadline);
        ending::finish(status);
        build::close_network(CALL);
        status::set_phase(Phase::FinalizedAtExit);
    }
    ending::yield_to_failure();
    disconnect();
}

fn end_job_unless_finalized(status: i32) {
    if let Ok(launcher) = launcher()
        && status::slot().is_active()
        && !launcher.notices_early_exits()
    {
        streams::flush();
        launcher.abort(status.max(1), Some(&fatal::line(unfinalized(status))));
    }
}

fn unfinalized(status: i32) -> String {
    format!("exited with status {status} without calling shmem_finalize")
}

/// Ends the job with `status` unless the result is dropped within the grace period.
fn fail_unless_dropped(status: i32) -> mpsc::Sender<()> {
    let (guard, dropped) = mpsc::channel();
    let timer = hooks::spawn("shmem-grace", move || {
        if dropped.recv_timeout(GRACE_PERIOD) == Err(RecvTimeoutError::Timeout) {
            fatal::fail_with(status, unfinalized(status));
        }
    });
    timer.map_or_else(|_| fatal::fail_with(status, unfinalized(status)), |_| guard)
}

/// Waits until the next PE is on its way to finalize. While any PE is not, one therefore stays here, and looks whether the others are waiting for those that have left.
fn await_next_pe(runtime: &Runtime, status: i32) {
    let (notes, next) = (runtime.slots.notes(), (runtime.pe() + 1) % runtime.world.members().size());
    notes.leaving.store(1, Relaxed);
    let (since, mut search) = (Instant::now(), DeadlockSearch::new());
    while read(runtime, &notes.leaving, next) == 0 {
        status::blocked(CALL.0, None);
        ending::exit_if_told();
        thread::sleep((since.elapsed() / 8).min(Duration::from_millis(20)));
        if search.finds_one(runtime, next) {
            fatal::fail(format_args!("{}, leaving PE {next} to wait for ever", unfinalized(status)));
        }
    }
    status::resumed();
}

/// Finds out whether every PE that is not leaving stays in one wait, from how long each says that it has been blocked.
struct DeadlockSearch {
    last_look: Instant,
    /// What the PEs said then. A time stands still once its wait is over.
    times: HashMap<u32, u64>,
    /// How many looks in a row have found them all still waiting. One alone may have met a PE as it woke.
    streak: u32,
}

impl DeadlockSearch {
    fn new() -> Self {
        Self { last_look: Instant::now(), times: HashMap::new(), streak: 0 }
    }

    /// Looks, if it is time to. It asks no further than the first PE that has not been blocked since the last look.
    fn finds_one(&mut self, runtime: &Runtime, first: u32) -> bool {
        if self.last_look.elapsed() < LOOK_INTERVAL {
            return false;
        }
        let (notes, last_look) = (runtime.slots.notes(), mem::replace(&mut self.last_look, Instant::now()));
        let mut all_wait = true;
        for pe in (first..runtime.world.members().size()).chain(0..first) {
            if read(runtime, &notes.leaving, pe) == 0 {
                let time = read(runtime, &notes.blocked_ms, pe);
                let before = self.times.insert(pe, time);
                all_wait &= before.is_some_and(|before| {
                    time > before && u128::from(time) > last_look.elapsed().as_millis()
                });
                if time <= before.unwrap_or(0) {
                    break;
                }
            }
        }
        self.streak = if all_wait { self.streak + 1 } else { 0 };
        self.streak == 2 && read(runtime, &notes.leaving, first) == 0
    }
}

/// One of the notes of `pe`.
fn read(runtime: &Runtime, note: &AtomicU64, pe: u32) -> u64 {
    let mut value = 0;
    // SAFETY: the notes are symmetric, and a blocking get is done with its destination when it returns.
    runtime.operate(CALL, &runtime.own, |own| unsafe {
        own.get(
            (&raw mut value).cast(),
            note.as_ptr().cast(),
            ByteStrides::contiguous(size_of::<u64>()),
            pe,
            Completion::Blocking,
        )
    });
    value
}
