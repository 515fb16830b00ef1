//! Deciding when the memory of freed blocks goes back to the system.
//!
//! A large block goes back as it is freed. But a program that allocates the same memory again at once would pay for
//! every page each time round. Once it has been seen to, freed blocks are kept, until one has lain unused for a while.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use sshmem::{HUGE_PAGE, Span};

/// Smaller blocks are not worth a system call.
pub const LARGE: usize = HUGE_PAGE;

/// A block that is allocated again within this time counts as reused.
const SOON: Duration = Duration::from_secs(1);

/// Bounds the work of an allocation.
const MOST_REMEMBERED: usize = 64;

#[derive(Default)]
pub struct Reclaimer {
    /// What is still free of the large blocks that were freed lately, oldest first.
    freed: VecDeque<Freed>,
    /// Whether the program is reusing what it frees.
    reusing: bool,
}

#[derive(Clone, Copy)]
struct Freed {
    span: Span,
    at: Instant,
    released: bool,
}

impl Reclaimer {
    /// Whether there is nothing to do for a small block.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.freed.is_empty()
    }

    /// Notes that `span` has been freed, and calls `release` with what is to go back now.
    pub fn freed(&mut self, span: Span, now: Instant, mut release: impl FnMut(Span)) {
        self.expire(now, &mut release);
        if span.len >= LARGE {
            if !self.reusing {
                release(span);
            }
            self.freed.push_back(Freed { span, at: now, released: !self.reusing });
        }
    }

    /// Notes that `span` has been allocated, and calls `release` with what is to go back now.
    pub fn allocated(&mut self, span: Span, now: Instant, mut release: impl FnMut(Span)) {
        let overlaps = |freed: &Freed| freed.span.start < span.end() && span.start < freed.span.end();
        while let Some(index) = self.freed.iter().position(overlaps) {
            let freed = self.freed.remove(index).expect("it was just found");
            self.reusing |= span.len >= LARGE && now - freed.at < SOON;
            for rest in outside(freed.span, span).into_iter().filter(|rest| rest.len > 0) {
                self.freed.insert(index, Freed { span: rest, ..freed });
            }
        }
        self.expire(now, &mut release);
    }

    fn expire(&mut self, now: Instant, release: &mut impl FnMut(Span)) {
        while let Some(&oldest) = self.freed.front()
            && (now - oldest.at >= SOON || self.freed.len() > MOST_REMEMBERED)
        {
            self.freed.pop_front();
            if !oldest.released {
                release(oldest.span);
                self.reusing &= now - oldest.at < SOON;
            }
        }
    }
}

/// The parts of `span` below and above `other`. Either may be empty.
pub fn outside(span: Span, other: Span) -> [Span; 2] {
    let [below, above] = [other.start, other.end()].map(|edge| edge.clamp(span.start, span.end()));
    [Span { start: span.start, len: below - span.start }, Span { start: above, len: span.end() - above }]
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: Span = Span { start: LARGE, len: 4 * LARGE };

    #[test]
    fn a_loop_pays_once_and_its_last_block_goes_back_later() {
        let (mut reclaimer, mut now, mut released) = (Reclaimer::default(), Instant::now(), Vec::new());
        for _ in 0..10 {
            reclaimer.allocated(BLOCK, now, |span| released.push(span));
            now += 5 * SOON;
            reclaimer.freed(BLOCK, now, |span| released.push(span));
        }
        assert_eq!(released, [BLOCK]);

        // What has been allocated again meanwhile must stay.
        let small = Span { start: 2 * LARGE, len: 64 };
        reclaimer.allocated(small, now + SOON, |span| released.push(span));
        released.sort_by_key(|span| span.len);
        assert_eq!(released[..2], outside(BLOCK, small));
        assert!(reclaimer.is_idle() && !reclaimer.reusing);
    }
}
