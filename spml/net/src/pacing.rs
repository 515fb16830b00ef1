//! Pacing: when to poll, send, spin and sleep.
//!
//! Nothing here reads a clock, sleeps or touches the network. Each state machine is told the time and what was seen, and
//! says what to do and for how long. The progress thread and the wait loop only carry that out, and so does the simulator.

use std::mem;
use std::time::{Duration, Instant};

use crate::transport::Wakeup;

/// The range of the time between the progress thread's visits.
pub const SHORTEST_INTERVAL: Duration = Duration::from_micros(40);
const LONGEST_INTERVAL: Duration = Duration::from_millis(2);
/// Until visits are this far apart, traffic may not wake the thread.
const LISTENING_INTERVAL: Duration = Duration::from_micros(100);
/// The longest time between visits if the transport has no way to wake the thread.
const BLIND_INTERVAL: Duration = Duration::from_micros(400);
/// The sleep when there is nothing to do. Some providers do not signal every step of accepting a connection.
pub const DOZE: Duration = Duration::from_millis(50);
/// How long batches may stay open while the program is still adding to them.
const LINGER: Duration = Duration::from_millis(2);
/// A program that has started this many operations between two visits wants throughput, and will poll by itself.
const STREAMING: u64 = 64;

/// The most operations in a row that are cheaper to send one by one than to leave to the progress thread.
const BURST: u32 = 16;
/// What a send takes over TCP, roughly.
const SEND_TIME: Duration = Duration::from_micros(5);

/// When the progress thread visits an engine.
///
/// The thread shares the core of a bound PE, so it never spins, and each visit interrupts the program. A visit that finds
/// work makes the next ones come soon, since the program may well be spinning on its own memory for the result. After
/// each that finds none, the interval grows. Visits must not come too soon either: Linux lets the thread interrupt the
/// program only once that has run for as long as the thread last did, and otherwise makes it wait for the next tick.
///
/// A visit calls [`begin`](Self::begin), and goes down this list of methods until one gives the time to rest.
pub struct Visits {
    interval: Duration,
    /// The engine's count of operations at the last visit, and how far it had moved since the visit before.
    operations: u64,
    new_operations: u64,
    /// How many operations there have been since a visit found no new one.
    burst: u64,
    /// When all batches were last sent.
    sent: Instant,
    is_dozing: bool,
}

impl Visits {
    pub fn new(now: Instant) -> Visits {
        let interval = SHORTEST_INTERVAL;
        Visits { interval, operations: 0, new_operations: 0, burst: 0, sent: now, is_dozing: false }
    }

    /// Says whether open batches have waited long enough. `was_called` means that the program cut a doze short.
    pub fn begin(&mut self, now: Instant, was_called: bool) -> bool {
        self.interval = match mem::take(&mut self.is_dozing) && was_called {
            true => SHORTEST_INTERVAL,
            false => (self.interval * 5 / 4).min(LONGEST_INTERVAL),
        };
        let is_overdue = now - self.sent >= LINGER;
        if is_overdue {
            self.sent = now;
        }
        is_overdue
    }

    /// The rest if the program is polling, and the thread therefore leaves the engine alone.
    pub fn stand_back(&self) -> Duration {
        self.interval
    }

    /// Given the engine's count of `operations`, says whether the program has stopped adding to its batches.
    pub fn has_program_paused(&mut self, operations: u64) -> bool {
        self.new_operations = operations.abs_diff(mem::replace(&mut self.operations, operations));
        self.burst += self.new_operations;
        self.new_operations == 0
    }

    /// Says whether the program has paused after only a few operations, which calls for [`PromptSending`].
    pub fn has_burst_ended(&mut self) -> bool {
        self.new_operations == 0 && mem::take(&mut self.burst) <= BURST.into()
    }

    /// The rest after a visit that `sent` batches, or in whose poll something `happened`. If there is none, the thread is to
    /// ask the transport for a wake-up.
    pub fn after_poll(&mut self, sent: bool, happened: bool, program_sleeps: bool) -> Option<Duration> {
        if (happened || sent) && self.new_operations < STREAMING {
            self.interval = SHORTEST_INTERVAL;
        }
        if happened {
            return Some(Duration::ZERO);
        }
        (self.interval < LISTENING_INTERVAL && !program_sleeps).then_some(self.interval)
    }

    /// The longest rest, given the transport's `wakeup`. A [`DOZE`] must be cut short by a program that leaves work.
    pub fn listen(&mut self, wakeup: Wakeup, is_idle: bool, sends_promptly: bool) -> Duration {
        self.is_dozing =
            matches!(wakeup, Wakeup::On(_)) && is_idle && (self.new_operations == 0 || sends_promptly);
        match wakeup {
            Wakeup::On(_) if self.is_dozing => DOZE,
            Wakeup::On(_) => self.interval,
            Wakeup::Now => SHORTEST_INTERVAL,
            Wakeup::Never => self.interval.min(BLIND_INTERVAL),
        }
    }
}

/// Sending at once, for a program that starts a few operations and then waits by reading its own memory.
///
/// Such a program gives no sign that it waits. The progress thread would find each of its batches, but at the price of
/// several context switches. So once it has found one, operations leave as they are started, for as long as the program
/// spends a [`SEND_TIME`] between two of them on average. Time in the library does not count, or slow sends would space out
/// a stream by themselves, and it would never be batched again.
#[derive(Default)]
pub struct PromptSending(Option<Allowance>);

/// The program's own time, which pays for its sends.
#[derive(Clone, Copy)]
struct Allowance {
    saved: Duration,
    growing_since: Instant,
}

impl PromptSending {
    pub fn start(&mut self, now: Instant) {
        self.0 = Some(Allowance { saved: SEND_TIME * BURST, growing_since: now });
    }

    #[inline]
    pub fn stop(&mut self) {
        self.0 = None;
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Says whether an operation is to leave at once. One too many turns it off.
    #[inline]
    pub fn admits(&mut self, clock: impl FnOnce() -> Instant) -> bool {
        self.0 = self.0.and_then(|Allowance { saved, growing_since }| {
            let now = clock();
            let saved = (saved + (now - growing_since)).min(SEND_TIME * BURST).checked_sub(SEND_TIME)?;
            Some(Allowance { saved, growing_since: now })
        });
        self.is_on()
    }

    /// Says that the operation has left, and that the time from `now` on is the program's own.
    pub fn return_to_program(&mut self, now: Instant) {
        if let Some(allowance) = &mut self.0 {
            allowance.growing_since = now;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rest after a visit that finds the count of `operations`, and has a poll in which something `happened`.
    fn visit(visits: &mut Visits, operations: u64, happened: bool, wakeup: Wakeup) -> Duration {
        visits.begin(visits.sent, false);
        visits.has_program_paused(operations);
        visits.after_poll(false, happened, false).unwrap_or_else(|| visits.listen(wakeup, true, false))
    }

    #[test]
    fn an_idle_thread_dozes_only_if_traffic_can_wake_it() {
        for (wakeup, longest) in [(Wakeup::On(0), DOZE), (Wakeup::Never, BLIND_INTERVAL)] {
            let mut visits = Visits::new(Instant::now());
            let rests = [(); 30].map(|()| visit(&mut visits, 0, false, wakeup));
            assert!(rests.is_sorted() && rests[0] < LISTENING_INTERVAL && rests[29] == longest, "{rests:?}");
        }
    }

    #[test]
    fn work_brings_visits_closer_unless_the_program_streams() {
        for (step, is_soon) in [(1, true), (STREAMING, false)] {
            let mut visits = Visits::new(Instant::now());
            (1..30).for_each(|count| _ = visit(&mut visits, count * step, false, Wakeup::On(0)));
            assert_eq!(visit(&mut visits, 30 * step, true, Wakeup::On(0)), Duration::ZERO);
            assert_eq!(visit(&mut visits, 31 * step, false, Wakeup::On(0)) < LISTENING_INTERVAL, is_soon);
        }
    }

    #[test]
    fn batches_are_overdue_once_in_each_linger() {
        let start = Instant::now();
        let mut visits = Visits::new(start);
        assert_eq!((1..=40).filter(|&tenths| visits.begin(start + LINGER / 10 * tenths, false)).count(), 4);
    }

    #[test]
    fn bursts_leave_at_once_and_a_stream_is_batched() {
        let (mut prompt, start) = (PromptSending::default(), Instant::now());
        let admitted = |prompt: &mut PromptSending, count, ms| {
            (0..count).filter(|_| prompt.admits(|| start + Duration::from_millis(ms))).count() as u32
        };
        assert_eq!(admitted(&mut prompt, 1, 0), 0);
        prompt.start(start);
        assert!((1..10).all(|ms| admitted(&mut prompt, BURST, ms) == BURST));
        assert_eq!(admitted(&mut prompt, 1000, 100), BURST);
        assert_eq!(admitted(&mut prompt, 1, 200), 0);
    }

    #[test]
    fn a_stream_is_batched_however_slow_its_sends() {
        for send in [1, 10, 1000].map(Duration::from_micros) {
            let (mut prompt, mut now) = (PromptSending::default(), Instant::now());
            prompt.start(now);
            let sent = (0..1000).filter(|_| {
                let is_admitted = prompt.admits(|| now);
                now += send;
                prompt.return_to_program(now);
                is_admitted
            });
            assert_eq!(sent.count() as u32, BURST);
        }
    }
}
