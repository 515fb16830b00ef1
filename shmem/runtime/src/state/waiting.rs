//! Waiting, and telling the launcher what for, so that a hang can explain itself.

use std::time::{Duration, Instant};

use modex::status::{self, Watch};
use spml::{Backoff, Stage};

use super::events::Event;
use super::runtime::Runtime;
use crate::base::Call;

/// A wait this long may be a hang, and is worth the cost of a backtrace.
const SUSPICIOUS: Duration = Duration::from_millis(40);

/// One wait. It says nothing until it starts to yield, so short waits pay nothing.
pub struct Waiting<'a> {
    pub backoff: Backoff<'a>,
    runtime: &'a Runtime,
    call: Call,
    noted: Noted,
    _stopwatch: Option<Stopwatch<'a>>,
}

#[derive(PartialEq)]
enum Noted {
    Nothing,
    Call,
    Callers,
}

impl<'a> Waiting<'a> {
    #[inline]
    pub fn new(runtime: &'a Runtime, call: Call) -> Self {
        Self {
            backoff: Backoff::new(&runtime.node),
            runtime,
            call,
            noted: Noted::Nothing,
            _stopwatch: runtime.stopwatch(call),
        }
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
        if let Stage::Blocked(waited) = stage {
            self.publish(waited, watch());
        }
    }

    #[cold]
    fn publish(&mut self, waited: Duration, watch: Option<Watch>) {
        if self.noted == Noted::Nothing {
            status::blocked(self.call.0, watch);
            self.noted = Noted::Call;
        } else if let Some(watch) = watch {
            status::holds(watch.holds);
        }
        if self.noted == Noted::Call && waited > SUSPICIOUS {
            status::note_callers();
            self.noted = Noted::Callers;
        }
        self.runtime.tell(self.call, || Event::Blocked(waited));
    }
}

impl Drop for Waiting<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.noted != Noted::Nothing {
            status::resumed();
        }
    }
}

/// Tells the tools of the time until it is dropped, as a wait.
pub struct Stopwatch<'a> {
    runtime: &'a Runtime,
    call: Call,
    began: Instant,
}

impl Drop for Stopwatch<'_> {
    #[cold]
    fn drop(&mut self) {
        self.runtime.tell(self.call, || Event::Waited(self.began.elapsed()));
    }
}

impl Runtime {
    /// Times a wait of `call`, if there is a tool to hear of it.
    #[inline]
    pub fn stopwatch(&self, call: Call) -> Option<Stopwatch<'_>> {
        (!self.tools.is_empty()).then(|| Stopwatch { runtime: self, call, began: Instant::now() })
    }

    /// Like [`stopwatch`](Self::stopwatch), for an operation that has something to wait for only over a network.
    #[inline]
    pub fn network_stopwatch(&self, call: Call) -> Option<Stopwatch<'_>> {
        self.node.network().and_then(|_| self.stopwatch(call))
    }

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
}
