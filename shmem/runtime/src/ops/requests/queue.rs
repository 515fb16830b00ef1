//! The non-blocking collectives of one team, which run in the order of their calls.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use spml::Stage;

use crate::base::{Call, locked};
use crate::state::{Lookout, Poller, Runtime, Step, TeamState};

pub struct Task {
    pub step: Step,
    pub call: Call,
    /// Whether it has so little to copy and send that a test can do that.
    pub is_brief: bool,
}

// SAFETY: a step points to the runtime, and to arrays that the program has given up until it is over.
unsafe impl Send for Task {}

/// The task whose turn it is.
struct Running {
    task: Task,
    /// When it was first pending.
    since: Option<Instant>,
    lookout: Lookout<'static>,
}

pub struct Queue {
    /// It is used only while a task is unfinished, and is not destroyed before.
    team: &'static TeamState,
    pub slot: u16,
    /// Only the thread whose turn it is to use the team counts these.
    started: AtomicU64,
    /// Counting one releases what it wrote.
    finished: AtomicU64,
    /// Whether the program is running the tasks itself. It is read and cleared under the lock that starts take.
    pub is_awaited: AtomicBool,
    queued: Mutex<VecDeque<Task>>,
    /// Whoever polls holds this, perhaps while the network is slow. So a start never takes it.
    running: Mutex<Option<Running>>,
}

/// The right to poll a queue's tasks.
pub struct Turn<'a>(&'a Queue, MutexGuard<'a, Option<Running>>);

impl Queue {
    pub fn new(team: &'static TeamState) -> Self {
        let (started, finished, is_awaited, queued, running) = Default::default();
        Self { team, slot: team.slot, started, finished, is_awaited, queued, running }
    }

    /// Gives the task's number.
    pub fn push(&self, task: Task) -> u64 {
        locked(&self.queued).push_back(task);
        self.started.fetch_add(1, Relaxed) + 1
    }

    /// The number of the last task.
    pub fn last(&self) -> u64 {
        self.started.load(Relaxed)
    }

    pub fn has_finished(&self, number: u64) -> bool {
        self.finished.load(Acquire) >= number
    }

    pub fn is_busy(&self) -> bool {
        !self.has_finished(self.last())
    }

    /// There is none while another thread polls.
    pub fn turn(&self) -> Option<Turn<'_>> {
        Some(Turn(self, self.running.try_lock().ok()?))
    }
}

impl Turn<'_> {
    /// Polls the tasks up to that `number`. If one is left pending, gives how long it has been so.
    pub fn advance(self, runtime: &Runtime, number: u64, poller: Poller) -> Option<Duration> {
        let Self(queue, mut running) = self;
        while !queue.has_finished(number) {
            if running.is_none() {
                let task = locked(&queue.queued).pop_front()?;
                *running = Some(Running { task, since: None, lookout: Lookout::new(Some(queue.team)) });
            }
            let Running { task, since, lookout } =
                running.as_mut().filter(|it| it.task.is_brief || poller != Poller::Tester)?;
            if poller.poll(&mut task.step).is_pending() {
                let waited = since.get_or_insert_with(Instant::now).elapsed();
                lookout.note(runtime, task.call, Stage::Blocked(waited));
                return Some(waited);
            }
            *running = None;
            queue.finished.fetch_add(1, Release);
        }
        None
    }
}
