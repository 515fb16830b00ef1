//! Telling the profile and the trace how much of a thread's time goes to waiting by polling.
//!
//! The time in a poll that fails is waiting. So is the time until the next poll, unless the program works meanwhile:
//! it moves data, makes a collective, or computes for longer than a loop takes to come round.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::base::{Call, thread_time};
use crate::state::{Event, Runtime, Tool};

/// What a loop may take to come round, apart from the time that the tools take.
const TURN: Duration = Duration::from_nanos(200);

/// A longer gap between polls may have been spent off the processor. It was, if the thread used less than half as much.
const LONG_GAP: Duration = Duration::from_micros(200);

/// Interrupts look like work, so a wait goes on through gaps that add up to this fraction of it.
const TOLERATED_FRACTION: u32 = 16;

/// A thread's run of failed polls.
#[derive(Clone, Copy)]
struct Streak {
    call: Call,
    began: Instant,
    /// The time up to which the tools have been told, and how long the telling took.
    told: Instant,
    telling: Duration,
    /// When the current call began.
    entered: Instant,
    /// The gaps that looked like work.
    tolerated: Duration,
}

thread_local! {
    static STREAK: Cell<Option<Streak>> = const { Cell::new(None) };
    /// The last reading of the thread's processor time, which takes a system call, and when it was made.
    static USED: Cell<Option<(Duration, Instant)>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct PollTimer {
    /// Whether any thread has polled, which spares other programs a look at their threads' streaks. It guards no data.
    is_needed: AtomicBool,
}

impl Tool for PollTimer {
    fn hear(&self, call: Call, event: &Event<'_>) {
        match *event {
            Event::Polled { failed_at: Some(_) } if !self.is_needed.load(Relaxed) => {
                self.is_needed.store(true, Relaxed);
                self.hear(call, event);
            }
            _ if !self.is_needed.load(Relaxed) => {}
            Event::Polled { failed_at } => time(call, failed_at),
            Event::Called => enter(|_| true),
            // A transfer may be the loop's own read.
            Event::Transfer(_) => enter(|streak| streak.call == call),
            Event::Collective(_) | Event::Started(_) | Event::Waited(_) => STREAK.set(None),
            _ => {}
        }
    }
}

/// Ends the gap since the last poll, and the streak too unless the call that begins now `may_poll`.
#[inline(never)]
fn enter(may_poll: impl FnOnce(&Streak) -> bool) {
    if let Some(streak) = STREAK.get() {
        STREAK.set(may_poll(&streak).then(|| Streak { entered: Instant::now(), ..streak }));
    }
}

#[inline(never)]
fn time(call: Call, failed_at: Option<Instant>) {
    let streak = STREAK.take();
    if streak.is_none() && failed_at.is_none() {
        return;
    }
    let now = Instant::now();
    let streak = streak.and_then(Streak::continued);
    let Some(since) = streak.map(|streak| streak.told).or(failed_at) else { return };
    let began = streak.map_or(since, |streak| streak.began);
    Runtime::of(call).tell(call, || Event::Polling { more: now - since, so_far: now - began });
    if failed_at.is_some() {
        if USED.get().is_none_or(|(_, read)| now - read > LONG_GAP / 4) {
            USED.set(Some((thread_time(), now)));
        }
        let tolerated = streak.map_or(Duration::ZERO, |streak| streak.tolerated);
        STREAK.set(Some(Streak { call, began, entered: now, told: now, telling: now.elapsed(), tolerated }));
    }
}

impl Streak {
    /// The streak after the gap before the current call, unless the program worked in that.
    fn continued(mut self) -> Option<Self> {
        let gap = self.entered - self.told;
        if gap > LONG_GAP {
            let (used_before, _) = USED.get()?;
            return (thread_time().saturating_sub(used_before) < LONG_GAP / 2).then_some(self);
        }
        // The tools hear of the next call too before it polls, which takes about as long again.
        if gap > TURN + 2 * self.telling {
            self.tolerated += gap;
        }
        (self.tolerated <= (self.told - self.began) / TOLERATED_FRACTION).then_some(self)
    }
}
