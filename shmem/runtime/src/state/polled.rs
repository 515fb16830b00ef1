//! The waits of a non-blocking collective, which depend on who is polling it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::task::{Context, Poll, Waker};

use super::team_ops::{Blocking, ON_EVENT_COUNT, SpmlOps, Waits, finish};

/// A non-blocking collective, or what a tool does before one.
pub type Step = Pin<Box<dyn Future<Output = ()>>>;

/// What such a step runs on.
pub type PolledOps = SpmlOps<'static, Polled>;

pub struct Polled;

/// Who polls.
#[derive(Clone, Copy, PartialEq)]
pub enum Poller {
    /// The program, which has other work.
    Tester,
    /// The program, which has none. So the step blocks as a blocking call would.
    Waiter,
    /// A thread that will next sleep on the PE's event count.
    Sleeper,
}

thread_local! {
    static POLLER: Cell<Poller> = const { Cell::new(Poller::Tester) };
    /// Whether the last wait that was pending is for a plain store, which wakes nobody.
    static AWAITS_STORE: Cell<bool> = const { Cell::new(false) };
}

impl Poller {
    /// Takes `step` as far as it can go.
    pub fn poll(self, step: &mut Step) -> Poll<()> {
        POLLER.set(self);
        AWAITS_STORE.set(false);
        step.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Whether a [sleeper](Self::Sleeper) will be woken when the step that it has just left pending can go on.
    pub fn will_be_woken() -> bool {
        !AWAITS_STORE.get()
    }
}

/// Is pending until `done`, or else has a [waiter](Poller::Waiter) `block`.
async fn until<F: FnMut() -> bool>(mut done: F, mut pending: impl FnMut(), block: impl FnOnce(F)) {
    let is_done = poll_fn(|_| match done() {
        false if POLLER.get() != Poller::Waiter => {
            pending();
            Poll::Pending
        }
        is_done => Poll::Ready(is_done),
    });
    if !is_done.await {
        block(done);
    }
}

impl Waits for Polled {
    fn wait(ops: &SpmlOps<Self>, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        until(done, || AWAITS_STORE.set(true), |done| finish(Blocking::wait(&ops.waiting(Blocking), done)))
    }

    fn wait_for_signals(ops: &SpmlOps<Self>, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        until(done, || {}, |done| finish(Blocking::wait_for_signals(&ops.waiting(Blocking), done)))
    }

    async fn sleep_on(ops: &SpmlOps<'_, Self>, word: &AtomicU32, sleepers: &AtomicU32, value: u32) {
        let mut is_counted = false;
        let done = || {
            if POLLER.get() == Poller::Sleeper && !std::mem::replace(&mut is_counted, true) {
                sleepers.fetch_add(ON_EVENT_COUNT, SeqCst);
            }
            // SeqCst: either the word's writer sees this sleeper, or this sees the new value.
            word.load(SeqCst) == value
        };
        until(done, || {}, |_| finish(Blocking::sleep_on(&ops.waiting(Blocking), word, sleepers, value)))
            .await;
        if is_counted {
            // Relaxed: a count that is too high costs only a system call.
            sleepers.fetch_sub(ON_EVENT_COUNT, Relaxed);
            // The word's writer may have yet to look at the count, and what comes next may be for the sleeper to do.
            if POLLER.get() == Poller::Tester {
                ops.runtime.notify_sleepers();
            }
        }
    }
}
