//! Noticing a thread that waits by polling: by testing a variable or a lock, or by reading the same values over and over.
//!
//! A poll that fails does a little of what a wait does: it drives the network, and now and then yields the processor.
//! It never sleeps, since the program may have work to get on with. A thread that does little else is reported to the
//! launcher as waiting.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use modex::status::{self, Watch};
use spml::BARE_POLL;

use super::events::Event;
use super::runtime::Runtime;
use super::waiting::SUSPICIOUS;
use crate::base::{Call, call_site, ending, thread_time};

/// A thread that polls quickly reads the clock once in so many polls. One whose polls are slower reads it each time.
const POLLS_PER_LOOK: u32 = 64;
const SLOW_LOOK: Duration = Duration::from_millis(1);

/// The processor time that a loop with no work in it may take for each variable that a test looks at.
const VARIABLE: Duration = Duration::from_nanos(10);
/// What it may take for each poll if a tool hears of the poll.
const WATCHED_POLL: Duration = Duration::from_micros(2);
/// The same if the thread yields or sleeps between polls.
const SWITCHING_POLL: Duration = Duration::from_micros(50);

/// How a program polls, which decides what each poll may cost.
#[derive(Clone, Copy)]
pub struct Manner {
    /// One failure in so many drives the network.
    period: u32,
    /// The most reads that a loop may make before it comes back to the first, and still be taken for a wait.
    longest_lap: u32,
    /// How many variables one poll looks at.
    variables: usize,
}

impl Manner {
    /// By a call that exists for polling. A loop may scan a signal for each of many PEs.
    pub const TEST: Self = Self { period: 1, longest_lap: 4096, variables: 1 };
    /// By gets or atomics, which are seldom polls, and cost a hundredth of what driving the network does.
    pub const READ: Self = Self { period: 32, longest_lap: 32, variables: 1 };
}

struct Poller {
    failures: Cell<u32>,
    /// The count of failures at which to read the clock next, and when that was last done.
    next_look: Cell<u32>,
    last_look: Cell<Option<Instant>>,
    window: Cell<Option<Window>>,
    laps: Laps,
}

thread_local! {
    static POLLER: Poller = const {
        Poller {
            failures: Cell::new(0),
            next_look: Cell::new(1),
            last_look: Cell::new(None),
            window: Cell::new(None),
            laps: Laps::new(),
        }
    };
}

/// This thread's poller. A closure that did all the work would not be inlined.
#[inline(always)]
fn poller() -> &'static Poller {
    // SAFETY: it has no destructor, so it lasts as long as its thread, which a reference to its cells cannot leave.
    unsafe { &*POLLER.with(std::ptr::from_ref) }
}

/// The start of a stretch of time, at whose end a thread is judged by the processor time that it used for each poll.
#[derive(Clone, Copy)]
struct Window {
    began: Instant,
    used: Duration,
    failures: u32,
}

impl Runtime {
    /// Notes a test that has succeeded.
    #[inline(always)]
    pub fn poll_succeeded(&self, call: Call) {
        status::end_polling();
        self.tell(call, || Event::Polled { failed_at: None });
    }

    /// Notes a test of so many `variables` that has failed. `watch` says what it was looking for.
    #[inline(never)]
    pub fn poll_failed(&self, call: Call, variables: usize, watch: impl FnOnce() -> Option<Watch>) {
        self.pause(poller(), call, Manner { variables, ..Manner::TEST }, watch);
    }

    /// Notes that `call` has read `value` at `address` of `pe`. That is a failed poll if the thread is going round a
    /// loop of reads in which no value has changed.
    #[inline(always)]
    pub fn note_read(&self, call: Call, manner: Manner, (address, pe): (*const u8, u32), value: u64) {
        let (poller, address, holds) = (poller(), address.addr(), value.into());
        match poller.laps.read(address as u64 ^ u64::from(pe) << 44, value, manner) {
            true => self.pause(poller, call, manner, || {
                Some(Watch { address, comparison: "!=", wanted: holds, holds })
            }),
            false => self.poll_succeeded(call),
        }
    }

    #[inline(always)]
    fn pause(&self, poller: &Poller, call: Call, manner: Manner, watch: impl FnOnce() -> Option<Watch>) {
        let failed_at = (!self.tools.is_empty()).then(Instant::now);
        let failures = poller.failures.get().wrapping_add(1);
        poller.failures.set(failures);
        if failures.is_multiple_of(manner.period) {
            self.node.after_failed_poll(failures);
        }
        if failures == poller.next_look.get() {
            self.look(poller, call, manner.variables, watch());
        }
        self.tell(call, || Event::Polled { failed_at });
    }

    /// Tells the launcher that the thread is waiting, if a window has ended in which it did nothing but poll.
    #[cold]
    fn look(&self, poller: &Poller, call: Call, variables: usize, watch: Option<Watch>) {
        ending::exit_if_told();
        let (now, failures) = (Instant::now(), poller.failures.get());
        let is_quick = poller.last_look.replace(Some(now)).is_some_and(|last| now - last < SLOW_LOOK);
        poller.next_look.set(failures.wrapping_add(if is_quick { POLLS_PER_LOOK } else { 1 }));
        if poller.window.get().is_some_and(|window| now - window.began < SUSPICIOUS) {
            return;
        }
        let used = thread_time();
        let Some(window) = poller.window.replace(Some(Window { began: now, used, failures })) else { return };
        let (len, used) = (now - window.began, used.saturating_sub(window.used));
        let allowed = self.time_of_an_idle_poll(used < len / 10) + VARIABLE.mul_f64(variables as f64);
        if used / failures.wrapping_sub(window.failures) < allowed {
            let blocked_ms = &self.slots.notes().blocked_ms;
            let before = if status::slot().is_waiting() { blocked_ms.load(Relaxed) } else { 0 };
            blocked_ms.store(before + len.as_millis() as u64, Relaxed);
            status::polling(call.0, watch, len, call_site::return_addresses);
        }
    }

    fn time_of_an_idle_poll(&self, mostly_sleeps: bool) -> Duration {
        if mostly_sleeps || self.node.is_crowded() {
            return SWITCHING_POLL;
        }
        // Networks differ a hundredfold in what it costs to drive them.
        let driving = self.node.network().map_or(Duration::ZERO, |network| {
            let before = thread_time();
            network.progress(false);
            thread_time() - before
        });
        3 * driving + if self.tools.is_empty() { BARE_POLL } else { WATCHED_POLL }
    }
}

/// Finds a loop in a thread's reads, by Brent's method: one place is the anchor, each read of it ends a lap, and a lap
/// that grows too long moves the anchor and allows the next to be twice as long.
struct Laps {
    anchor: Cell<u64>,
    reads: Cell<u32>,
    most_reads: Cell<u32>,
    /// A checksum of the places and values that this lap has read so far, and that of the last whole lap.
    sum: Cell<u64>,
    last_sum: Cell<u64>,
    is_repeating: Cell<bool>,
}

impl Laps {
    const fn new() -> Self {
        Self {
            anchor: Cell::new(0),
            reads: Cell::new(0),
            most_reads: Cell::new(1),
            sum: Cell::new(0),
            last_sum: Cell::new(0),
            is_repeating: Cell::new(false),
        }
    }

    /// Notes a read, and says whether the last two laps were the same.
    #[inline(always)]
    fn read(&self, place: u64, value: u64, manner: Manner) -> bool {
        let mixed = |sum: u64| sum.rotate_left(7).wrapping_add(value.rotate_left(32) ^ place);
        let (sum, reads) = (mixed(self.sum.get()), self.reads.get() + 1);
        if place == self.anchor.get() {
            self.is_repeating.set(self.last_sum.replace(sum) == sum);
        } else if reads < self.most_reads.get() {
            self.sum.set(sum);
            self.reads.set(reads);
            return self.is_repeating.get();
        } else {
            self.anchor.set(place);
            self.last_sum.set(mixed(0));
            self.is_repeating.set(false);
        }
        self.most_reads.set((2 * reads).min(manner.longest_lap));
        self.sum.set(0);
        self.reads.set(0);
        self.is_repeating.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of these reads, each a place and a value, are failed polls.
    fn failures(laps: &Laps, manner: Manner, reads: impl IntoIterator<Item = (u64, u64)>) -> usize {
        reads.into_iter().filter(|&(place, value)| laps.read(8 + 8 * place, value, manner)).count()
    }

    #[test]
    fn a_loop_on_one_word_fails_from_its_second_read_until_the_word_changes() {
        let laps = Laps::new();
        assert_eq!(failures(&laps, Manner::READ, [(0, 5); 100]), 99);
        assert_eq!(failures(&laps, Manner::READ, [(0, 6)]), 0);
        assert_eq!(failures(&laps, Manner::READ, [(1, 6); 100]), 98);
    }

    #[test]
    fn a_scan_of_many_signals_is_a_wait_unless_one_of_them_keeps_changing() {
        let scan = |value: fn(u64) -> u64| (0..100_000).map(move |i| (i % 1000, value(i)));
        assert!(failures(&Laps::new(), Manner::TEST, scan(|_| 0)) > 95_000);
        assert_eq!(failures(&Laps::new(), Manner::TEST, scan(|i| if i % 1000 == 77 { i } else { 0 })), 0);
    }

    #[test]
    fn gets_that_sweep_a_table_are_no_polls() {
        assert_eq!(failures(&Laps::new(), Manner::READ, (0..10_000).map(|i| (i % 100, 0))), 0);
    }
}
