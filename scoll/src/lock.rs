//! Fair locks, each in one symmetric word that starts as zero and has two halves.
//!
//! On one host a lock is a ticket lock in PE 0's word, which changes hands in one cache-line transfer. Across a
//! network, polling a remote word would flood it, so a lock is an MCS queue in which each PE watches its own word.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

use crate::atomic::AtomicU32;

/// One lock's word, from one PE.
pub trait Word {
    /// This PE's number.
    fn pe(&self) -> u32;

    /// The halves of PE 0's copy, for a ticket lock.
    fn tickets(&self) -> &[AtomicU32; 2];

    /// Sets the first half of one PE's copy, the same PE for all, to `new`, if it holds what is `expected` or nothing
    /// is. Returns what it held. This acquires and releases.
    fn replace_tail(&self, expected: Option<u32>, new: u32) -> u32;

    /// Adds `bits` to the second half of the copy on `pe`. This releases.
    fn tell(&self, pe: u32, bits: u32);

    /// The second half of this PE's copy. This acquires, since a grant follows the last holder's writes.
    fn told(&self) -> u32;

    /// Zeroes that half. Nobody writes to it again until this PE next calls [`Word::replace_tail`].
    fn forget(&self);

    /// Waits until `done`.
    fn wait(&self, done: impl FnMut() -> bool);
}

/// A way to keep a lock in a word.
pub trait Algorithm {
    /// Waits for the lock.
    fn acquire(word: &impl Word);

    /// Takes the lock if it is free, and says whether it did.
    fn try_acquire(word: &impl Word) -> bool;

    /// Releases the lock, which this PE must hold.
    fn release(word: &impl Word);
}

/// The halves are the next ticket and the one being served. Serving a ticket releases what the holder wrote, and
/// seeing it served acquires that. Tickets themselves carry no data, so they are relaxed.
pub struct Ticket;

impl Algorithm for Ticket {
    #[inline]
    fn acquire(word: &impl Word) {
        let [next, serving] = word.tickets();
        let ticket = next.fetch_add(1, Relaxed);
        // Each move of the queue starts the wait afresh, or the whole queue would end up asleep.
        while let Some(seen) = Some(serving.load(Acquire)).filter(|&seen| seen != ticket) {
            word.wait(|| serving.load(Relaxed) != seen);
        }
    }

    #[inline]
    fn try_acquire(word: &impl Word) -> bool {
        let [next, serving] = word.tickets();
        let ticket = serving.load(Acquire);
        next.compare_exchange(ticket, ticket.wrapping_add(1), Relaxed, Relaxed).is_ok()
    }

    #[inline]
    fn release(word: &impl Word) {
        // SeqCst: this is also the quiet of the holder's stores, as a barrier's count is.
        word.tickets()[1].fetch_add(1, SeqCst);
    }
}

/// The tail is the last PE in the queue plus one, or zero. A PE's second half says in its lowest bit whether the
/// lock has been granted to it, and above that holds its successor plus one. A PE has one place in the queue, so its
/// threads must take turns.
pub struct Queue;

const GRANTED: u32 = 1;

impl Algorithm for Queue {
    fn acquire(word: &impl Word) {
        let place = word.pe() + 1;
        if let Some(last) = word.replace_tail(None, place).checked_sub(1) {
            word.tell(last, place << 1);
            word.wait(|| word.told() & GRANTED != 0);
        }
    }

    fn try_acquire(word: &impl Word) -> bool {
        word.replace_tail(Some(0), word.pe() + 1) == 0
    }

    fn release(word: &impl Word) {
        let (place, successor) = (word.pe() + 1, || word.told() >> 1);
        if successor() != 0 || word.replace_tail(Some(place), 0) != place {
            word.wait(|| successor() != 0);
            word.tell(successor() - 1, GRANTED);
        }
        word.forget();
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;
    use std::sync::atomic::Ordering::{AcqRel, Release};

    use loom::cell::Cell;

    use super::*;

    struct Pe(u32, Rc<[[AtomicU32; 2]; 3]>);

    impl Word for Pe {
        fn pe(&self) -> u32 {
            self.0
        }

        fn tickets(&self) -> &[AtomicU32; 2] {
            &self.1[0]
        }

        fn told(&self) -> u32 {
            self.1[self.0 as usize][1].load(Acquire)
        }

        fn forget(&self) {
            self.1[self.0 as usize][1].store(0, Relaxed);
        }

        fn replace_tail(&self, expected: Option<u32>, new: u32) -> u32 {
            let tail = &self.1[0][0];
            match expected {
                Some(old) => tail.compare_exchange(old, new, AcqRel, Acquire).unwrap_or_else(|held| held),
                None => tail.swap(new, AcqRel),
            }
        }

        fn tell(&self, pe: u32, bits: u32) {
            self.1[pe as usize][1].fetch_add(bits, Release);
        }

        fn wait(&self, done: impl FnMut() -> bool) {
            crate::model::wait(done);
        }
    }

    /// Loom reports any two updates of the counter that the lock leaves unordered.
    fn excludes<A: Algorithm>() {
        for (pes, rounds, preemptions) in [(2, 2, 3), (3, 1, 2)] {
            let mut model = loom::model::Builder::new();
            (model.preemption_bound, model.max_branches) = (Some(preemptions), 100_000);
            model.check(move || {
                let (words, counter) = (Rc::default(), Rc::new(Cell::new(0)));
                let start = |pe| {
                    let (word, counter) = (Pe(pe, Rc::clone(&words)), counter.clone());
                    loom::thread::spawn(move || {
                        for round in 0..rounds {
                            if round != pe || !A::try_acquire(&word) {
                                A::acquire(&word);
                            }
                            counter.set(counter.get() + 1);
                            A::release(&word);
                        }
                    })
                };
                (0..pes).map(start).collect::<Vec<_>>().into_iter().for_each(|pe| pe.join().unwrap());
                assert_eq!(counter.get(), pes * rounds);
            });
        }
    }

    #[test]
    fn the_ticket_lock_excludes_and_publishes() {
        excludes::<Ticket>();
    }

    #[test]
    fn the_queue_excludes_and_publishes() {
        excludes::<Queue>();
    }
}
