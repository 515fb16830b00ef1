//! The runtime segment: a pool of slots, one for each team. A team has the same slot on all its members.

use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use scoll::{Mismatch, Scratch, Slot};
use sshmem::Span;

use crate::base::locked;

/// A slot costs nothing until it is used, unless the network pins it or address space is short.
const SLOTS: usize = 65_472;
const FEWER_SLOTS: usize = 4096;

/// The world and the lowest slots of the pool have scratch space, and all teams but the world share some more. It lies
/// before the slots, so no offset depends on the segment's length, which may differ between hosts.
const WORLD_SCRATCH: usize = 4 << 20;
const TEAM_SCRATCH: usize = 256 << 10;
const SHARED_SCRATCH: usize = 4 << 20;
const TEAMS_WITH_SCRATCH: usize = 16;
const SCRATCH_LEN: usize = WORLD_SCRATCH + SHARED_SCRATCH + TEAMS_WITH_SCRATCH * TEAM_SCRATCH;

/// What a PE lets others know of itself. None of it guards any data.
#[repr(C)]
pub struct Notes {
    /// Nonzero once it is on its way to finalize.
    pub leaving: AtomicU64,
    /// How long its latest wait for other PEs had lasted when it last looked.
    pub blocked_ms: AtomicU64,
    /// On a host's first PE: a bit for each kind of mistake that the host has warned of.
    pub warned: AtomicU64,
    /// What its threads sleep on while they wait for the network.
    pub sleepers: spml::net::EventCount,
}

/// What slots are wanted for.
#[derive(Clone, Copy)]
pub enum Need {
    /// A team that may span hosts, and so takes a slot with scratch space while there is one.
    Scratch,
    /// A team on one host, or a table. They leave those slots until last.
    Bytes(usize),
}

impl Need {
    /// That of a team that `may_span_hosts`, or does not.
    pub fn of_team(may_span_hosts: bool) -> Self {
        if may_span_hosts { Self::Scratch } else { Self::Bytes(size_of::<Slot>()) }
    }
}

pub struct Slots {
    segment: Span,
    /// A bit for each slot, set if it is taken.
    taken: Mutex<Vec<u64>>,
}

impl Slots {
    pub const WORLD: u16 = 0;
    pub const SHARED: u16 = 1;
    /// These hold no team, but the checker's wait record and the PE's [`Notes`].
    pub const WAIT_RECORD: u16 = 2;
    const NOTES: u16 = 3;
    /// The rest of the reserved slots hold a PE's part of the profile.
    const REPORT: u16 = 4;
    const RESERVED: u16 = 128;
    const NONE: u16 = u16::MAX;

    pub fn segment_len(small: bool) -> usize {
        size_of::<Slot>() * if small { FEWER_SLOTS } else { SLOTS } + SCRATCH_LEN
    }

    pub fn new(segment: Span) -> Self {
        let mut taken = vec![0; (segment.len - SCRATCH_LEN) / size_of::<Slot>() / 64];
        taken[..usize::from(Self::RESERVED / 64)].fill(u64::MAX);
        Self { segment, taken: Mutex::new(taken) }
    }

    pub fn at(&self, slot: u16) -> NonNull<Slot> {
        NonNull::new((self.segment.start + SCRATCH_LEN + usize::from(slot) * size_of::<Slot>()) as *mut Slot)
            .expect("mapped")
    }

    pub fn notes(&self) -> &Notes {
        // SAFETY: the slot is reserved for this, starts as zeros, and is mapped while the slots are used.
        unsafe { self.at(Self::NOTES).cast().as_ref() }
    }

    pub fn scratch(&self, slot: u16) -> Scratch {
        let memory = |offset: usize, len| {
            let start = NonNull::new((self.segment.start + offset) as *mut u8).expect("mapped");
            NonNull::slice_from_raw_parts(start, len)
        };
        if slot == Self::WORLD {
            return Scratch { own: Some(memory(0, WORLD_SCRATCH)), shared: None };
        }
        let index =
            slot.checked_sub(Self::RESERVED).map(usize::from).filter(|&index| index < TEAMS_WITH_SCRATCH);
        let own =
            index.map(|index| memory(WORLD_SCRATCH + SHARED_SCRATCH + index * TEAM_SCRATCH, TEAM_SCRATCH));
        Scratch { own, shared: Some(memory(WORLD_SCRATCH, SHARED_SCRATCH)) }
    }

    pub fn report_space(&self) -> Span {
        let len = usize::from(Self::RESERVED - Self::REPORT) * size_of::<Slot>();
        Span { start: self.at(Self::REPORT).as_ptr() as usize, len }
    }

    /// Takes the lowest run of `count` free slots from `floor` up, and gives its first.
    fn take(&self, floor: u16, count: usize) -> u16 {
        let (mut taken, mut run) = (locked(&self.taken), usize::from(floor)..usize::from(floor));
        while run.len() < count {
            let Some(words @ [word, ..]) = taken.get(run.end / 64..) else { return Self::NONE };
            let in_the_way = match (word >> (run.end % 64)).trailing_ones() as usize {
                64 => 64 * words.iter().take_while(|&&word| word == u64::MAX).count(),
                fewer => fewer,
            };
            run = if in_the_way == 0 {
                run.start..run.end + 1
            } else {
                run.end + in_the_way..run.end + in_the_way
            };
        }
        run.clone().for_each(|slot| taken[slot / 64] |= 1 << (slot % 64));
        run.start as u16
    }

    /// Releases the slots that have `len` bytes.
    pub fn release(&self, first: u16, len: usize) {
        let mut taken = locked(&self.taken);
        for slot in (first..Self::NONE).take(len.div_ceil(size_of::<Slot>())) {
            taken[usize::from(slot / 64)] &= !(1 << (slot % 64));
        }
    }

    /// Zeroes a run of `len` bytes, and releases it.
    ///
    /// # Safety
    /// It must be one that was agreed on, and that nobody uses any more.
    pub unsafe fn wipe(&self, first: u16, len: usize) {
        // SAFETY: the caller has the run to itself.
        unsafe { self.at(first).cast::<u8>().write_bytes(0, len) };
        self.release(first, len);
    }

    /// Finds slots that are free on all the PEs that have a `need`, takes them there, and gives the first.
    /// `max` is a collective over at least those PEs, and `seed` tells it from those of other threads.
    ///
    /// Each takes its lowest free slots. If they differ, all try again from the highest. No lock is held
    /// meanwhile, so threads can make different teams at once. Such threads could chase each other up the whole
    /// pool, so further tries skip ahead by a distance that depends on the seed.
    pub fn agree(
        &self,
        seed: usize,
        need: Option<Need>,
        mut max: impl FnMut([u16; 2]) -> [u16; 2],
    ) -> Result<Option<u16>, Mismatch> {
        let (lowest, len) = match need {
            Some(Need::Bytes(len)) => (Self::RESERVED + TEAMS_WITH_SCRATCH as u16, len),
            _ => (0, size_of::<Slot>()),
        };
        // A skip may have passed the last free slot, so a second search makes none.
        for step in [seed + 1, 0] {
            let (mut floor, mut scatter) = (if step > 0 { lowest } else { 0 }, 0_usize);
            loop {
                let own = need.map(|_| self.take(floor, len.div_ceil(size_of::<Slot>())));
                let [highest, inverted_lowest] = max(own.map_or([0, 0], |own| [own, !own]));
                // The answer came from peers, and is about to become an address.
                if own.is_some_and(|own| !(!inverted_lowest..=highest).contains(&own)) {
                    return Err(Mismatch);
                }
                if highest != Self::NONE && highest == !inverted_lowest {
                    return Ok(Some(highest));
                }
                own.inspect(|&own| self.release(own, len));
                if highest == Self::NONE {
                    break;
                }
                floor = highest.saturating_add((scatter >> 58) as u16);
                scatter = scatter.wrapping_add(step).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_this_pe_did_not_offer_is_refused() {
        let slots = Slots::new(Span { start: 0, len: Slots::segment_len(true) });
        for slot in [Slots::WORLD, 60_000] {
            assert_eq!(slots.agree(0, Some(Need::Scratch), |_| [slot, !slot]), Err(Mismatch));
        }
    }

    #[test]
    fn teams_on_one_host_leave_the_scratch_space_until_last() {
        let slots = Slots::new(Span { start: 4096, len: Slots::segment_len(true) });
        let has_scratch = |spans| {
            Some(slots.scratch(slots.agree(0, Some(Need::of_team(spans)), |own| own).unwrap()?).own.is_some())
        };
        assert_eq!([false, false, true].map(has_scratch), [Some(false), Some(false), Some(true)]);
        let rest = Vec::from_iter(std::iter::from_fn(|| has_scratch(false)));
        assert!(rest.is_sorted() && rest.len() == FEWER_SLOTS - usize::from(Slots::RESERVED) - 3);
    }

    /// Two PEs make a team from each of two parents at once, and their threads always arrive in opposite orders.
    #[test]
    fn racing_splits_settle_quickly() {
        use std::sync::mpsc::channel;

        let pes = [(); 2].map(|()| Slots::new(Span { start: 0, len: Slots::segment_len(true) }));
        std::thread::scope(|scope| {
            let start = |pe: usize, parent| {
                let ((offer, offered), (answer, answered)) = (channel(), channel());
                let slots = &pes[pe];
                let max = move |own| offer.send(own).map(|()| answered.recv().unwrap()).unwrap();
                let thread = scope.spawn(move || slots.agree(parent, Some(Need::Scratch), max));
                (offered.recv().ok(), offered, answer, thread)
            };
            // Each thread has taken its slot before the next one moves.
            let mut threads = [start(0, 200), start(0, 201), start(1, 201), start(1, 200)];
            for _ in 0..8 {
                let offers = threads.each_ref().map(|thread| thread.0);
                for (index, (offer, offered, answer, _)) in threads.iter_mut().enumerate() {
                    if let Some((own, other)) = offers[index].zip(offers[3 - index]) {
                        answer.send([own[0].max(other[0]), own[1].max(other[1])]).unwrap();
                        *offer = offered.recv().ok();
                    }
                }
            }
            let [a, b, other_b, other_a] = threads.map(|(_, _, answer, thread)| {
                drop(answer);
                thread.join().unwrap().unwrap().unwrap()
            });
            assert!(a == other_a && b == other_b && a != b);
        });
    }
}
