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
/// The shortest rest while the program polls. If that goes to sleep, it calls the thread.
const POLLED_INTERVAL: Duration = Duration::from_micros(400);
/// The longest time between visits if the transport has no way to wake the thread.
const BLIND_INTERVAL: Duration = Duration::from_micros(400);
/// The sleep when there is nothing to do. Some providers do not signal every step of accepting a connection.
pub const DOZE: Duration = Duration::from_millis(50);
/// How long batches may stay open while the program is still adding to them.
const LINGER: Duration = Duration::from_millis(2);
/// On a slow network a half-empty batch costs more than a wait does, so those of a stream stay open for so many round
/// trips, even if the program seems to have paused. It may only have lost its core.
const LINGER_TRIPS: u32 = 8;
const LONGEST_TRIP: Duration = Duration::from_millis(25);
/// A program that has started this many operations between two visits wants throughput, and will poll by itself.
const STREAMING: u64 = 64;

/// The most operations in a row that are cheaper to send one by one than to leave to the progress thread.
const BURST: u32 = 16;
/// What a send takes over TCP, roughly.
const SEND_TIME: Duration = Duration::from_micros(5);

/// How often a wait spins before it reads the clock: some tens of microseconds, with or without a network to poll.
const SPINS: u32 = 2000;
const NETWORK_SPINS: u32 = 100;
/// After traffic more is likely, so a wait spins again for a few round trips over TCP.
const SPIN_TIME: Duration = Duration::from_micros(50);
/// Waking takes tens of microseconds, so a wait yields for much longer than that before it sleeps.
const YIELD_TIME: Duration = Duration::from_millis(2);
const CROWDED_YIELD_TIME: Duration = Duration::from_micros(300);
/// In a crowd, yields take the cores from PEs that have work. So after a wait of this length, the next few sleep at once.
const LONG_WAIT: Duration = Duration::from_micros(1500);
const DROWSY_WAITS: u8 = 4;
/// After two yields in quick succession that take this long, so many pauses sleep instead. One alone is more likely an
/// interrupt or a hypervisor's doing than a rival for the core.
const SLOW_YIELD: Duration = Duration::from_micros(700);
const SLEEPS: u32 = 100;
/// A neighbour's put wakes no one, so a sleeper looks again after a sixteenth of the time that it has waited. From the usual
/// longest nap on, that becomes a 256th, up to the very longest.
const USUAL_NAP: Duration = Duration::from_millis(1);
const LONGEST_NAP: Duration = Duration::from_millis(8);
/// Roughly what waking costs the host. In a crowd, naps lengthen until waking leaves most of it free.
const NAP_PER_PE: Duration = Duration::from_micros(20);
/// The processor time that a loop with no work in it may take for each poll, not counting the network.
pub const BARE_POLL: Duration = Duration::from_nanos(300);

/// How a wait passes a little time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It keeps the core. That is best if the peer is about to answer, but in a crowd only keeps the peer from running.
    Spin,
    /// It offers the core. That suits a crowd, but loses a whole time slice to any work that does not yield in turn.
    Yield,
    /// It sleeps for at most this long, and leaves the network to the progress thread.
    Sleep(Duration),
}

/// The course of one wait: it spins, then yields, then sleeps.
pub struct Patience {
    spins_left: u32,
    /// The PEs for each of the host's processors, rounded up.
    crowding: u32,
    has_network: bool,
    /// Whether what it waits for will end a sleep, so that it need not look for itself.
    pub will_be_woken: bool,
    since: Option<Instant>,
    /// How long it had waited when there was last traffic.
    traffic: Option<Duration>,
}

impl Patience {
    /// A wait that is just beginning.
    #[inline]
    pub fn new(crowding: u32, has_network: bool) -> Patience {
        let spins = if has_network { NETWORK_SPINS } else { SPINS };
        Patience {
            spins_left: if crowding > 1 { 0 } else { spins },
            crowding,
            has_network,
            will_be_woken: false,
            since: None,
            traffic: None,
        }
    }

    /// Says whether to spin without so much as reading the clock. If not, [`step`](Self::step) says what to do.
    #[inline]
    pub fn spins(&mut self) -> bool {
        self.spins_left.checked_sub(1).map(|left| self.spins_left = left).is_some()
    }

    /// The next pause, and how long it is since the first spins. `busy` says that there has just been traffic.
    #[inline]
    pub fn step(&mut self, now: Instant, busy: bool, rivals: &mut Rivals) -> (Pause, Duration) {
        let waited = now - *self.since.get_or_insert(now);
        if busy {
            self.traffic = Some(waited);
        }
        let silence = waited - self.traffic.unwrap_or_default();
        let (spin_time, yield_time) =
            if self.crowding > 1 { (Duration::ZERO, CROWDED_YIELD_TIME) } else { (SPIN_TIME, YIELD_TIME) };
        let pause = if busy || (self.traffic.is_some() && silence < spin_time) {
            Pause::Spin
        } else if silence < yield_time && rivals.sleeps_left == 0 && !rivals.is_drowsy() {
            Pause::Yield
        } else {
            rivals.sleeps_left = rivals.sleeps_left.saturating_sub(1);
            let longest = (waited / 256).clamp(USUAL_NAP, LONGEST_NAP).max(NAP_PER_PE * self.crowding);
            let shortest = if self.has_network { SPIN_TIME } else { Duration::ZERO };
            Pause::Sleep(if self.will_be_woken { DOZE } else { (waited / 16).clamp(shortest, longest) })
        };
        (pause, waited)
    }

    /// Whether it has paused, among PEs that outnumber their processors and have a network.
    #[inline]
    pub fn has_stepped_in_crowd(&self) -> bool {
        self.has_network && self.crowding > 1 && self.since.is_some()
    }

    /// Says that such a wait is over.
    pub fn end(&self, now: Instant, rivals: &mut Rivals) {
        let is_long = self.since.is_some_and(|since| now - since > LONG_WAIT);
        rivals.drowsy_waits = if is_long { DROWSY_WAITS } else { rivals.drowsy_waits.saturating_sub(1) };
    }

    /// Notes that traffic has ended a sleep, and says whether to take the network back from the progress thread.
    pub fn woken(&mut self, now: Instant) -> bool {
        if self.crowding == 1 {
            self.traffic = self.since.map(|since| now - since);
        }
        self.crowding == 1
    }
}

/// What a thread has learnt about other work on its core.
#[derive(Clone, Copy)]
pub struct Rivals {
    /// How many more times a wait is to sleep where it would yield.
    sleeps_left: u32,
    drowsy_waits: u8,
    slow_yield_ended: Option<Instant>,
    polls_began: Option<Instant>,
}

impl Rivals {
    /// Nothing.
    pub const UNKNOWN: Rivals =
        Rivals { sleeps_left: 0, drowsy_waits: 0, slow_yield_ended: None, polls_began: None };
    /// For a thread of the library's, whose rival is the program. It would not get the core back for a time slice.
    pub const CERTAIN: Rivals = Rivals { sleeps_left: u32::MAX, ..Self::UNKNOWN };
    /// A program that waits by polling has [`has_only_polled`](Self::has_only_polled) asked once in so many failures.
    pub const POLLS: u32 = 32;

    /// Whether recent waits in a crowd have been long, so that this one is to sleep at once.
    pub fn is_drowsy(&self) -> bool {
        self.drowsy_waits > 0
    }

    /// Notes a yield, in a wait that traffic could have woken from a sleep instead.
    pub fn yielded(&mut self, began: Instant, ended: Instant) {
        if ended - began > SLOW_YIELD
            && self.slow_yield_ended.replace(ended).is_some_and(|last| began - last < SLOW_YIELD)
        {
            self.sleeps_left = SLEEPS;
        }
    }

    /// Given the times of one poll, says whether the last ones left no time for work between them, so that the thread may
    /// as well yield. A PE that seems to have a core to itself may share it with the progress thread, or with the PEs of
    /// another container. But to yield to those between pieces of work would cost the program most of its share.
    pub fn has_only_polled(&self, began: Instant, ended: Instant) -> bool {
        self.polls_began.is_some_and(|since| began - since < Self::POLLS * (2 * (ended - began) + BARE_POLL))
    }

    /// Says that the next lot of polls begins.
    pub fn begin_polls(&mut self, now: Instant) {
        self.polls_began = Some(now);
    }
}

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
    is_paused: bool,
    /// When all batches were last sent, and how long those of a stream stay open from then on.
    sent: Instant,
    hold: Duration,
    is_dozing: bool,
}

impl Visits {
    pub fn new(now: Instant) -> Visits {
        Visits {
            interval: SHORTEST_INTERVAL,
            operations: 0,
            new_operations: 0,
            burst: 0,
            is_paused: false,
            sent: now,
            hold: Duration::ZERO,
            is_dozing: false,
        }
    }

    /// Says whether open batches have waited long enough. `was_called` means that the program cut a doze short.
    pub fn begin(&mut self, now: Instant, was_called: bool) -> bool {
        if self.is_dozing {
            self.sent = now;
        }
        self.interval = match mem::take(&mut self.is_dozing) && was_called {
            true => self.shortest_interval(),
            false => (self.interval * 5 / 4).min(LONGEST_INTERVAL),
        };
        let is_overdue = now - self.sent >= LINGER.max(self.hold);
        if is_overdue {
            self.sent = now;
        }
        is_overdue
    }

    /// Coming back within an eighth of a round trip would gain little, and cut short what the program is about to send.
    fn shortest_interval(&self) -> Duration {
        (self.hold / LINGER_TRIPS / 8).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)
    }

    /// The rest if the program is at work on the engine, or `is_polling`, and the thread therefore leaves that alone.
    pub fn stand_back(&self, is_polling: bool) -> Duration {
        if is_polling { self.interval.max(POLLED_INTERVAL) } else { self.interval }
    }

    /// Given the engine's count of `operations`, says whether the program has stopped adding to its batches.
    pub fn has_program_paused(&mut self, now: Instant, operations: u64, round_trip: RoundTrip) -> bool {
        self.hold = round_trip.0.unwrap_or_default() * LINGER_TRIPS;
        self.new_operations = operations.abs_diff(mem::replace(&mut self.operations, operations));
        self.burst += self.new_operations;
        self.is_paused =
            self.new_operations == 0 && (self.burst <= BURST.into() || now - self.sent >= self.hold);
        self.is_paused
    }

    /// Says whether the program has paused after only a few operations, which calls for [`PromptSending`].
    pub fn has_burst_ended(&mut self) -> bool {
        self.is_paused && mem::take(&mut self.burst) <= BURST.into()
    }

    /// The rest after a visit that `sent` batches, or in whose poll something `happened`. If there is none, the thread is to
    /// ask the transport for a wake-up.
    pub fn after_poll(&mut self, sent: bool, happened: bool, program_sleeps: bool) -> Option<Duration> {
        if (happened || sent) && self.new_operations < STREAMING && !program_sleeps {
            self.interval = self.shortest_interval();
        }
        if happened {
            return Some(Duration::ZERO);
        }
        (self.interval < LISTENING_INTERVAL && !program_sleeps).then_some(self.interval)
    }

    /// The longest rest, given the transport's `wakeup`. A [`DOZE`] must be cut short by a program that leaves work.
    /// That costs a system call, so it is only for a program that `opens_no_batch`, or has been starting nothing.
    pub fn listen(&mut self, wakeup: Wakeup, is_idle: bool, opens_no_batch: bool) -> Duration {
        self.is_dozing =
            matches!(wakeup, Wakeup::On(_)) && is_idle && (self.new_operations == 0 || opens_no_batch);
        match wakeup {
            Wakeup::On(_) if self.is_dozing => DOZE,
            Wakeup::On(_) => self.interval,
            Wakeup::Now => SHORTEST_INTERVAL,
            Wakeup::Never => self.interval.min(BLIND_INTERVAL),
        }
    }
}

/// The shortest time in which a peer has acknowledged a message.
#[derive(Clone, Copy, Default)]
pub struct RoundTrip(Option<Duration>);

impl RoundTrip {
    /// Whether to time another. Once one has been fast enough to decide nothing, the clock is left alone.
    #[inline]
    pub fn wants_sample(self) -> bool {
        self.0.is_none_or(|time| time * LINGER_TRIPS > LINGER)
    }

    pub fn note(&mut self, time: Duration) {
        let time = if time * LINGER_TRIPS > LINGER { time } else { Duration::ZERO };
        self.0 = Some(time.min(self.0.unwrap_or(LONGEST_TRIP)));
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
        visits.has_program_paused(visits.sent, operations, RoundTrip::default());
        visits.after_poll(false, happened, false).unwrap_or_else(|| visits.listen(wakeup, true, false))
    }

    #[test]
    fn a_wait_spins_yields_and_then_sleeps_for_ever_longer() {
        let (start, mut rivals) = (Instant::now(), Rivals::UNKNOWN);
        let (mut alone, mut crowded) = (Patience::new(1, true), Patience::new(2, true));
        assert!(alone.spins() && !crowded.spins());
        let mut at = |micros, busy| alone.step(start + Duration::from_micros(micros), busy, &mut rivals).0;
        let early = [at(0, false), at(1000, true), at(1040, false), at(2900, false)];
        assert_eq!(early, [Pause::Yield, Pause::Spin, Pause::Spin, Pause::Yield]);
        let naps = [3200, 100_000, 512_000, 60_000_000].map(|micros| at(micros, false));
        assert_eq!(naps, [200, 1000, 2000, 8000].map(|micros| Pause::Sleep(Duration::from_micros(micros))));
    }

    #[test]
    fn in_a_crowd_a_long_wait_has_the_next_few_sleep_at_once() {
        let (start, mut rivals) = (Instant::now(), Rivals::UNKNOWN);
        let yields = [5000, 10, 10, 10, 10, 10].map(|micros| {
            let mut wait = Patience::new(2, true);
            let (first, _) = wait.step(start, false, &mut rivals);
            wait.end(start + Duration::from_micros(micros), &mut rivals);
            first == Pause::Yield
        });
        assert_eq!(yields, [true, false, false, false, false, true]);
    }

    #[test]
    fn two_slow_yields_in_a_row_turn_the_next_into_sleeps() {
        let (start, mut rivals) = (Instant::now(), Rivals::UNKNOWN);
        let mut sleeps_after = |began, ended| {
            rivals.yielded(start + Duration::from_millis(began), start + Duration::from_millis(ended));
            (0..1000)
                .filter(|_| Patience::new(1, true).step(start, false, &mut rivals).0 != Pause::Yield)
                .count() as u32
        };
        assert_eq!([sleeps_after(0, 1), sleeps_after(5, 6), sleeps_after(6, 7)], [0, 0, SLEEPS]);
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
    fn on_a_slow_network_a_stream_is_held_and_a_burst_is_not() {
        let (start, mut slow) = (Instant::now(), RoundTrip::default());
        [50, 10, 20].into_iter().for_each(|ms| slow.note(Duration::from_millis(ms)));
        for (operations, first_send) in [(1, 2), (1000, 80)] {
            let mut visits = Visits::new(start);
            let sends = |&ms: &u64| {
                let now = start + Duration::from_millis(ms);
                visits.begin(now, false) | visits.has_program_paused(now, operations, slow)
            };
            assert_eq!((1..).find(sends), Some(first_send));
        }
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
