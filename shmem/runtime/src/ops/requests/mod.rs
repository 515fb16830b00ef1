//! Non-blocking collectives. Each is the future of the blocking one, in its team's `queue`.
//!
//! A wait runs those that it needs itself, and a test those that are brief. Otherwise they are the work of a thread, which
//! the first start makes, and which sleeps whenever they wait for other members.

mod queue;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use queue::{Queue, Task};
use rustc_hash::FxHashMap;

use super::barrier::admit;
use crate::base::{Call, ending, fatal, locked};
use crate::state::{
    Collective, Event, Polled, PolledOps, Poller, Runtime, Step, TeamState, work_in_background,
};

/// The most bytes in the arrays of a collective that is brief.
const BRIEF: usize = 4096;
/// The range of the thread's naps while a collective waits for a plain store, and its sleep when it will be woken.
const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(2);
const SLEEP: Duration = Duration::from_millis(50);
/// After a start the thread looks in again within this time, so that the next brief one need not wake it.
const LINGER: Duration = Duration::from_micros(500);

static BOARD: LazyLock<Mutex<Board>> = LazyLock::new(Mutex::default);
/// Whether the process has ever started a request. It spares other programs the lock, and guards no data.
static IS_USED: AtomicBool = AtomicBool::new(false);

/// A handle to a non-blocking collective, as C has it. None is given out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Request(usize);

#[derive(Default)]
struct Board {
    /// Those that the program has not found complete: the queue of each, its number there, and the call that started it.
    requests: FxHashMap<Request, (Arc<Queue>, u64, Call)>,
    last_handle: usize,
    /// By slot, for the teams whose latest collective was non-blocking.
    queues: FxHashMap<u16, Arc<Queue>>,
    /// Taking it tells it to end.
    thread: Option<JoinHandle<()>>,
    is_lingering: bool,
}

/// Starts a `collective` whose arrays have so many `bytes`, and whose `work` is done on the operations that it is given.
pub(crate) fn start(
    runtime: &'static Runtime,
    call: Call,
    (collective, bytes): (Collective<'static, '_>, usize),
    work: impl FnOnce(PolledOps) -> Step,
) -> Request {
    let team = collective.team;
    admit(call, team);
    runtime.tell(call, || Event::Started(collective.len));
    let ops = || team.ops(runtime, call).waiting(Polled);
    let steps = runtime.tools.iter().filter_map(|tool| tool.precede(ops(), collective));
    let (first, mut step) = (Vec::from_iter(steps), work(ops()));
    for before in first.into_iter().rev() {
        step = Box::pin(async move {
            before.await;
            step.await
        });
    }

    IS_USED.store(true, Relaxed);
    let mut board = locked(&BOARD);
    let queue = board.queues.entry(team.slot).or_insert_with(|| Queue::new(team).into()).clone();
    let number = queue.push(Task { step, call, is_brief: bytes <= BRIEF });
    board.last_handle += 1;
    let request = Request(board.last_handle);
    board.requests.insert(request, (queue.clone(), number, call));
    // Only a send could wait, for room in the network.
    let begins_here = bytes <= BRIEF && team.algorithms.is_on_one_host();
    let sleeper = (!begins_here || !board.is_lingering).then(|| board.thread(call));
    drop(board);
    if begins_here {
        queue.turn().map(|turn| turn.advance(runtime, number, Poller::Tester));
    }
    sleeper.inspect(|thread| wake(runtime, thread));
    request
}

impl Board {
    fn thread(&mut self, call: Call) -> Thread {
        let spawn = || {
            hooks::spawn("shmem-requests", serve)
                .unwrap_or_else(|cause| call.fail(format_args!("cannot start a thread: {cause}")))
        };
        self.thread.get_or_insert_with(spawn).thread().clone()
    }
}

fn wake(runtime: &Runtime, thread: &Thread) {
    thread.unpark();
    runtime.notify_sleepers();
}

/// Does what the program leaves undone.
fn serve() {
    work_in_background();
    let runtime = Runtime::current().expect("a finalize ends this thread first");
    let (sleepers, network, mut last_handle) = (&runtime.slots.notes().sleepers, runtime.node.network(), 0);
    while !ending::is_detached() {
        let mut board = locked(&BOARD);
        if board.thread.is_none() {
            return;
        }
        board.is_lingering = std::mem::replace(&mut last_handle, board.last_handle) != board.last_handle;
        let mut nap = if board.is_lingering { LINGER } else { SLEEP };
        let needs_help = |queue: &&Arc<Queue>| queue.is_busy() && !queue.is_awaited.load(Relaxed);
        let busy = Vec::from_iter(board.queues.values().filter(needs_help).cloned());
        // Under the lock, so that any later start notifies.
        let announced = (!busy.is_empty()).then(|| sleepers.announce());
        drop(board);
        let Some(announced) = announced else {
            network.inspect(|network| network.end_wait());
            if nap == LINGER {
                thread::park_timeout(nap)
            } else {
                thread::park()
            }
            continue;
        };
        for queue in busy {
            let last = queue.last();
            match queue.turn().map(|turn| turn.advance(runtime, last, Poller::Sleeper)) {
                Some(Some(_)) if Poller::will_be_woken() => {}
                Some(Some(waited)) => nap = nap.min((waited / 16).clamp(SHORTEST_NAP, LONGEST_NAP)),
                Some(None) => runtime.notify_sleepers(),
                // The program is polling, and may stop at any time.
                None => nap = nap.min(LINGER),
            }
        }
        network.inspect(|network| network.hand_over());
        sleepers.sleep(announced, nap);
    }
}

/// Returns when the tasks of `queue` up to that `number` have finished.
fn finish(runtime: &Runtime, call: Call, queue: &Queue, number: u64) {
    let mut turn = None;
    runtime.wait(call, || {
        turn = queue.turn();
        turn.is_some() || queue.has_finished(number)
    });
    if let Some(turn) = turn {
        queue.is_awaited.store(true, Relaxed);
        turn.advance(runtime, number, Poller::Waiter);
        let mut board = locked(&BOARD);
        queue.is_awaited.store(false, Relaxed);
        if queue.is_busy() {
            wake(runtime, &board.thread(call));
        }
    }
    runtime.tell(call, || Event::Finished(queue.slot));
}

impl Request {
    /// What a request becomes when it is found complete.
    pub const INVALID: Self = Self(0);

    fn look_up(self, call: Call) -> (&'static Runtime, Arc<Queue>, u64) {
        let runtime = Runtime::of(call);
        fatal::require_peers(call);
        runtime.tell(call, || Event::Called);
        let entry = locked(&BOARD).requests.get(&self).cloned();
        let (queue, number, _) =
            entry.unwrap_or_else(|| call.fail("the request was never started, or was found complete before"));
        (runtime, queue, number)
    }

    /// Says whether the collective is over, and if so the handle is used up.
    pub fn test(self, call: Call) -> bool {
        let (runtime, queue, number) = self.look_up(call);
        queue.turn().map(|turn| turn.advance(runtime, number, Poller::Tester));
        let is_over = queue.has_finished(number);
        if is_over {
            locked(&BOARD).requests.remove(&self);
            runtime.tell(call, || Event::Finished(queue.slot));
            runtime.poll_succeeded(call);
        } else {
            runtime.poll_failed(call, 1, || None);
        }
        is_over
    }

    /// Returns when the collective is over, and uses the handle up.
    pub fn wait(self, call: Call) {
        let (runtime, queue, number) = self.look_up(call);
        super::mailboxes::refuse_in_handler(call);
        finish(runtime, call, &queue, number);
        locked(&BOARD).requests.remove(&self);
    }
}

/// Whether a non-blocking collective of `team` is under way.
pub(crate) fn is_busy(team: &TeamState) -> bool {
    IS_USED.load(Relaxed) && locked(&BOARD).queues.get(&team.slot).is_some_and(|queue| queue.is_busy())
}

/// Returns when all of them have finished, as must be before a blocking one.
#[inline]
pub(crate) fn finish_all(runtime: &Runtime, call: Call, team: &TeamState) {
    #[cold]
    fn finish_any(runtime: &Runtime, call: Call, slot: u16) {
        let queue = locked(&BOARD).queues.get(&slot).cloned();
        if let Some(queue) = queue {
            finish(runtime, call, &queue, queue.last());
            locked(&BOARD).queues.remove(&slot);
        }
    }
    if IS_USED.load(Relaxed) {
        finish_any(runtime, call, team.slot);
    }
}

/// Forgets the handles, for a program that exits with a failure of its own to report.
pub(crate) fn abandon() {
    locked(&BOARD).requests.clear();
}

/// Ends the thread. A request that is left ends the job.
pub(crate) fn finalize(runtime: &Runtime, call: Call) {
    let mut board = locked(&BOARD);
    if let Some((_, &(_, _, started_by))) = board.requests.iter().min_by_key(|(request, _)| request.0) {
        drop(board);
        call.fail(format_args!("a request of {started_by} is outstanding; wait for it first"));
    }
    let thread = board.thread.take();
    board.is_lingering = false;
    board.queues.retain(|_, queue| queue.is_busy());
    drop(board);
    if let Some(thread) = thread {
        wake(runtime, thread.thread());
        // A panic has been reported already.
        let _ = thread.join();
    }
}
