//! Sending at once for a program that starts a few operations and then waits by reading its own memory.
//!
//! Such a program gives no sign that it waits. The progress thread would find each of its batches, but at the price of
//! several context switches, and a thread that takes half its core is made to wait for the scheduler's next tick. So
//! once it has found one, operations leave as they are started, for as long as they are few and far between.

use std::time::{Duration, Instant};

/// The most operations in a row that are cheaper to send one by one than to leave to the progress thread.
pub const BURST: u32 = 16;
/// They must be this far apart on average, which is about twice what a send takes over TCP.
const SPACING: Duration = Duration::from_micros(10);

/// While it is on, the time up to which the allowance has been used.
#[derive(Default)]
pub struct PromptSending(Option<Instant>);

impl PromptSending {
    pub fn start(&mut self, now: Instant) {
        self.0 = Some(now);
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
        self.0 = self.0.and_then(|used| {
            let now = clock();
            Some(used.max(now) + SPACING).filter(|&used| used <= now + SPACING * BURST)
        });
        self.is_on()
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
}
