//! Sending at once for a program that starts a few operations and then waits by reading its own memory.
//!
//! Such a program gives no sign that it waits. The progress thread would find each of its batches, but at the price of
//! several context switches, and a thread that takes half its core is made to wait for the scheduler's next tick. So
//! once it has found one, operations leave as they are started, for as long as they are few and far between.

use std::time::{Duration, Instant};

/// The most operations in a row that are cheaper to send one by one than to leave to the progress thread.
pub const BURST: u32 = 16;
/// The program must spend this long between two of them on average, which is about what a send takes over TCP. Time in
/// the library does not count, or slow sends would space out a stream by themselves, and it would never be batched again.
const SPACING: Duration = Duration::from_micros(5);

/// The program's own time, which pays for its sends.
#[derive(Clone, Copy)]
struct Allowance {
    saved: Duration,
    growing_since: Instant,
}

/// It has an allowance while it is on.
#[derive(Default)]
pub struct PromptSending(Option<Allowance>);

impl PromptSending {
    pub fn start(&mut self, now: Instant) {
        self.0 = Some(Allowance { saved: SPACING * BURST, growing_since: now });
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
            let saved = (saved + (now - growing_since)).min(SPACING * BURST).checked_sub(SPACING)?;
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
