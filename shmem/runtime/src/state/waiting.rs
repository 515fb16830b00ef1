//! Waiting, and telling the launcher what for, so that a hang can explain itself.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::thread;
use std::time::{Duration, Instant};

use modex::status::{self, Watch};
use spml::net::Network;
use spml::{Backoff, Context, Operations, Stage};

use super::events::Event;
use super::runtime::Runtime;
use crate::base::{Call, call_site, ending};

/// A wait this long may be a hang, and is worth the cost of a backtrace.
pub const SUSPICIOUS: Duration = Duration::from_millis(40);

thread_local! {
    /// Whether a tool is hearing of this thread's wait. The waits of its own traffic are then no news.
    static IS_TELLING: Cell<bool> = const { Cell::new(false) };
    /// Whether this thread is the library's. Exit handlers must not run on it, since the program is still at work.
    static IS_IN_BACKGROUND: Cell<bool> = const { Cell::new(false) };
}

/// Makes this a thread of the library's, whose waits are no news.
pub fn work_in_background() {
    spml::work_in_background();
    IS_TELLING.set(true);
    IS_IN_BACKGROUND.set(true);
}

/// Runs `traffic` in the middle of a wait, which stays what the launcher and the tools hear of.
pub fn unnoticed<T>(traffic: impl FnOnce() -> T) -> T {
    let was_telling = IS_TELLING.replace(true);
    let result = traffic();
    IS_TELLING.set(was_telling);
    result
}

/// One wait. It says nothing until it starts to yield, so short waits pay nothing.
pub struct Waiting<'a> {
    pub backoff: Backoff<'a>,
    runtime: &'a Runtime,
    call: Call,
    noted: Noted,
    /// When it first paused, if there is a tool to hear how long it took.
    began: Option<Instant>,
}

#[derive(PartialEq)]
enum Noted {
    Nothing,
    Call,
    Callers,
}

/// What a wait is for, besides its call.
enum Awaited {
    Unsaid,
    Variable(Watch),
    Pe(u32),
}

impl<'a> Waiting<'a> {
    #[inline]
    pub fn new(runtime: &'a Runtime, call: Call) -> Self {
        Self { backoff: Backoff::new(&runtime.node), runtime, call, noted: Noted::Nothing, began: None }
    }

    /// Lets a little time pass.
    #[inline]
    pub fn pause(&mut self) {
        let stage = self.backoff.pause();
        self.note(stage, || None);
    }

    /// Notes the `stage` that the backoff has reached, and the variable being watched.
    #[inline]
    pub fn note(&mut self, stage: Stage, watch: impl FnOnce() -> Option<Watch>) {
        self.note_awaited(stage, || watch().map_or(Awaited::Unsaid, Awaited::Variable));
    }

    #[inline]
    fn note_awaited(&mut self, stage: Stage, awaited: impl FnOnce() -> Awaited) {
        if !self.runtime.tools.is_empty() {
            self.began.get_or_insert_with(Instant::now);
        }
        if let Stage::Blocked(waited) = stage {
            self.publish(waited, awaited());
        }
    }

    #[cold]
    fn publish(&mut self, waited: Duration, awaited: Awaited) {
        if !IS_IN_BACKGROUND.get() {
            ending::exit_if_told();
        }
        if IS_TELLING.get() {
            return;
        }
        if self.noted == Noted::Nothing {
            status::blocked(
                self.call.0,
                if let Awaited::Variable(watch) = awaited { Some(watch) } else { None },
            );
            self.noted = Noted::Call;
        }
        if self.noted == Noted::Call && waited > SUSPICIOUS {
            status::note_callers(call_site::return_addresses);
            self.noted = Noted::Callers;
        }
        match awaited {
            // Waiting for an answer is no deadlock, and a tool must not start traffic in the middle of some.
            Awaited::Pe(pe) => return status::awaits(Some(pe)),
            Awaited::Variable(watch) => {
                status::holds(watch.holds);
                // SAFETY: the program's own waits hold nothing.
                unsafe { hooks::cancellation_point() };
            }
            Awaited::Unsaid => {}
        }
        self.runtime.slots.notes().blocked_ms.store(waited.as_millis() as u64, Relaxed);
        unnoticed(|| self.runtime.tell(self.call, || Event::Blocked(waited)));
    }

    #[cold]
    fn end(&self) {
        if self.noted != Noted::Nothing {
            status::resumed();
        }
        if let Some(began) = self.began.filter(|_| !IS_TELLING.get()) {
            self.runtime.tell(self.call, || Event::Waited(began.elapsed()));
        }
    }
}

impl spml::net::Wait for Waiting<'_> {
    fn pause_for(&mut self, pe: u32, busy: bool) {
        self.backoff.expect_wakeup(self.runtime.node.network().is_some_and(Network::wakes_sleepers));
        // The libraries' destructors may be about to run.
        while IS_IN_BACKGROUND.get() && ending::is_detached() {
            thread::park();
        }
        let stage = self.backoff.pause_after(busy);
        self.note_awaited(stage, || Awaited::Pe(pe));
    }
}

impl Drop for Waiting<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.noted != Noted::Nothing || self.began.is_some() {
            self.end();
        }
    }
}

impl Runtime {
    /// Waits in `call` until `done`.
    #[inline]
    pub fn wait(&self, call: Call, mut done: impl FnMut() -> bool) {
        if !done() {
            let mut waiting = Waiting::new(self, call);
            while !done() {
                waiting.pause();
            }
        }
    }

    /// Does one of the operations of `context` for `call`, and ends the job if it fails.
    #[inline]
    pub fn operate<T>(
        &self,
        call: Call,
        context: &Context,
        operation: impl FnOnce(Operations) -> spml::Result<T>,
    ) -> T {
        let _whole = context.channel().map(|_| hooks::Uncancellable::begin());
        let outcome = operation(context.on(&self.node, &mut Waiting::new(self, call)));
        call.expect(outcome.inspect_err(|_| self.await_grace(call)))
    }

    /// Gives the launcher time to explain a failure of the network, which usually means that a peer has ended.
    #[cold]
    fn await_grace(&self, call: Call) {
        let mut waiting = Waiting::new(self, call);
        while self.node.network().is_some_and(|network| !network.grace_left().is_zero()) {
            spml::net::Wait::pause_for(&mut waiting, self.pe(), false);
        }
    }

    /// Wakes this PE's threads that sleep on its event count.
    pub fn notify_sleepers(&self) {
        // SeqCst: see `EventCount`.
        fence(SeqCst);
        self.slots.notes().sleepers.notify();
    }

    /// Completes the operations of `context`.
    #[inline]
    pub fn quiet(&self, call: Call, context: &Context) {
        self.operate(call, context, |operations| operations.quiet(None));
    }

    /// Completes the operations of every context but the default one, the library's own too.
    pub fn quiet_others(&self, call: Call) {
        self.contexts.for_each(|state| self.quiet(call, &state.context));
        [&self.own, &self.batched].into_iter().for_each(|context| self.quiet(call, context));
    }
}
