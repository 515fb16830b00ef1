//! The detector's side of each thread.
//!
//! Only a program built with `oshcc --races` shows how its threads synchronize. In any other they would all seem to
//! race, so there a PE counts as one thread.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

use races::{MOST_THREADS, Thread};

use super::job::Job;
use super::report;
use crate::base::call_site::CallSites;
use crate::base::{ending, fatal, locked};

/// A new thread takes over from one that has ended only once the PE has had this many, since it then seems to come
/// after that one.
const FRESH_THREADS: usize = 16;

/// Whether the executable was built with `oshcc --races`. It is set before `main`.
pub static IS_INSTRUMENTED: AtomicBool = AtomicBool::new(false);

/// Whether it has started a thread, perhaps before init. It guards no data.
pub static HAS_SPAWNED: AtomicBool = AtomicBool::new(false);

/// Changes with the job. It guards no data, since a thread that sees it change takes the lock.
static GENERATION: AtomicU32 = AtomicU32::new(0);
static POOL: Mutex<Pool> = Mutex::new(Pool { job: None, idle: Vec::new() });
/// For the threads that have none of their own.
static COMMON: Mutex<Option<Box<Watcher>>> = Mutex::new(None);

struct Pool {
    job: Option<Arc<Job>>,
    #[expect(clippy::vec_box, reason = "they are boxed in use")]
    idle: Vec<Box<Watcher>>,
}

/// What watches one thread. It keeps the job, so a thread may run on through another's finalize.
pub struct Watcher {
    pub job: Arc<Job>,
    pub thread: Thread,
    pub sites: CallSites,
}

impl Watcher {
    fn new(job: &Arc<Job>) -> Box<Self> {
        let thread = Thread::new(job.detector.clone()).unwrap_or_else(|| {
            fatal::fail(format_args!("cannot look for races: the job has more than {MOST_THREADS} threads"))
        });
        Box::new(Self { job: job.clone(), thread, sites: CallSites::default() })
    }

    #[inline(always)]
    fn run(&mut self, step: impl FnOnce(&mut Self)) {
        step(self);
        if self.thread.has_findings() {
            self.report();
        }
    }

    #[cold]
    fn report(&mut self) {
        // SAFETY: the C library gives each thread a valid `errno`, which a load or a store must not seem to change.
        let (errno, before) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
        self.thread.take_findings().into_iter().for_each(|finding| report::tell(&self.job, finding));
        // SAFETY: the pointer is to this thread's own `errno`.
        unsafe { *errno = before };
    }
}

/// It has no destructor, since the thread's last events come after those.
struct Local {
    generation: Cell<u32>,
    /// Taken out while it is in use, so that the detector's own calls of `free`, and signal handlers, pass it by.
    watcher: ManuallyDrop<Cell<Option<Box<Watcher>>>>,
}

thread_local! {
    static LOCAL: Local = const { Local { generation: Cell::new(0), watcher: ManuallyDrop::new(Cell::new(None)) } };
}

impl Local {
    #[cold]
    fn renew(&self) {
        self.generation.set(GENERATION.load(Relaxed));
        drop(self.watcher.take());
        let Pool { job: Some(job), idle } = &mut *locked(&POOL) else { return };
        if IS_INSTRUMENTED.load(Relaxed) {
            let fresh = FRESH_THREADS.min(MOST_THREADS / job.pes as usize / 2);
            let idle = (job.detector.own_threads() >= fresh).then(|| idle.pop()).flatten();
            self.watcher.set(Some(idle.unwrap_or_else(|| Watcher::new(job))));
        }
    }
}

/// Has all threads go over to another job, or none.
pub fn set_job(job: Option<Arc<Job>>) {
    job.iter().filter(|_| HAS_SPAWNED.load(Relaxed)).for_each(|job| job.detector.expect_threads());
    let old = std::mem::replace(&mut *locked(&POOL), Pool { job, idle: Vec::new() });
    drop((old, locked(&COMMON).take()));
    GENERATION.fetch_add(1, Relaxed);
    LOCAL.with(Local::renew);
}

/// Runs `step` with this thread's own watcher, and gives it back if there is none. A thread that has yet to get one
/// does so only if it `may_begin`.
#[inline(always)]
pub fn in_program<F: FnOnce(&mut Watcher)>(may_begin: bool, step: F) -> Option<F> {
    // SAFETY: it has no destructor, and so lasts as long as this thread.
    let local = unsafe { &*LOCAL.with(std::ptr::from_ref) };
    if ending::is_detached() {
        return Some(step);
    }
    if local.generation.get() != GENERATION.load(Relaxed) {
        if !may_begin {
            return Some(step);
        }
        local.renew();
    }
    let Some(mut watcher) = local.watcher.take() else { return Some(step) };
    watcher.run(step);
    std::mem::forget(local.watcher.replace(Some(watcher)));
    None
}

/// Runs `step`, which must not wait for other threads, with this thread's watcher or the common one.
#[inline]
pub fn in_call(job: &Arc<Job>, step: impl FnOnce(&mut Watcher)) {
    if let Some(step) = in_program(true, step) {
        locked(&COMMON).get_or_insert_with(|| Watcher::new(job)).run(step);
    }
}

/// Leaves this thread's watcher for a later thread.
pub fn end() {
    let Some(watcher) = LOCAL.with(|local| local.watcher.take()).filter(|_| !ending::is_detached()) else {
        return;
    };
    let mut pool = locked(&POOL);
    if pool.job.as_ref().is_some_and(|job| Arc::ptr_eq(job, &watcher.job)) {
        pool.idle.push(watcher);
    }
}
