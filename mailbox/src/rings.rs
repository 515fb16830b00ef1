//! The symmetric memory that frames pass through, and the credit that bounds it.
//!
//! Each member has a ring for each host, its own too. The senders of a host share that ring: they reserve room in it through
//! an [`Account`] in their leader's area, which takes no message. A sender then writes its frame, and after it the frame's
//! stamp. The receiver takes frames in the order of their places, clears their stamps, and now and then writes to the
//! account how far it has got. So whoever applies the network's writes never has to refuse one or to keep it.
//!
//! An area has the accounts, then every ring's stamps, then every ring's frames.

use std::cell::Cell;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::Link;
use crate::frame::Stamp;
use crate::lanes::ALL_LANES;

/// Frames start at multiples of this, and each such place has a word for a stamp.
const GRANULE: usize = 64;
/// What a member's rings take together, unless that would make them very small.
const ALL_RINGS: usize = 2 << 20;
/// In a credit, it says that the receiver has too much to pass on, and wants nothing more from programs.
const CONGESTED: u64 = 1;

/// One host's use of its ring at one receiver. Both count bytes since the start.
#[repr(C)]
struct Account {
    reserved: AtomicU64,
    /// What the receiver has finished with, and [`CONGESTED`].
    credit: AtomicU64,
}

/// How a team is spread over hosts, and the sizes that follow from that. It is the same on all members.
#[derive(Clone)]
pub struct Hosts {
    /// By rank.
    host_of: Arc<[u32]>,
    /// By host, its first rank.
    leaders: Arc<[u32]>,
    ring_len: usize,
    pub(crate) frame_len: usize,
}

impl Hosts {
    /// The hosts of a team, given a number for each member that it shares only with those on its host.
    pub fn new(members: impl Iterator<Item = u32>) -> Hosts {
        let (mut indices, mut leaders) = (std::collections::HashMap::new(), Vec::new());
        let index = |(rank, host)| {
            *indices.entry(host).or_insert_with(|| {
                leaders.push(rank);
                leaders.len() as u32 - 1
            })
        };
        let host_of: Arc<[u32]> = (0..).zip(members).map(index).collect();
        // Within one host a ring should stay in the cache. Between hosts it must cover a round trip.
        let longest = if leaders.len() == 1 { 256 << 10 } else { 512 << 10 };
        let ring_len = (ALL_RINGS / leaders.len().next_power_of_two()).clamp(1 << 10, longest);
        let frame_len = (ALL_LANES / host_of.len().next_power_of_two()).clamp(256, 16 << 10);
        Hosts { host_of, leaders: leaders.into(), ring_len, frame_len: frame_len.min(ring_len / 4) }
    }

    /// The same with the smallest rings, so that a short test meets their limits.
    pub fn with_tiny_rings(self) -> Hosts {
        Hosts { ring_len: 1 << 10, frame_len: 256, ..self }
    }

    /// The bytes of symmetric memory that each member needs.
    pub fn area_len(&self) -> usize {
        self.frame_at(self.leaders.len(), 0)
    }

    pub(crate) fn members(&self) -> usize {
        self.host_of.len()
    }

    fn stamp_at(&self, ring: usize, place: u64) -> usize {
        let accounts = (self.members() * size_of::<Account>()).next_multiple_of(GRANULE);
        accounts + (ring * self.ring_len + self.wrap(place)) / GRANULE * size_of::<u64>()
    }

    /// A frame that starts near the end of its ring runs on into spare room, and so is always in one piece.
    fn frame_at(&self, ring: usize, place: u64) -> usize {
        self.stamp_at(self.leaders.len(), 0) + ring * (self.ring_len + self.frame_len) + self.wrap(place)
    }

    fn wrap(&self, place: u64) -> usize {
        place as usize & (self.ring_len - 1)
    }
}

/// How far the receiver has got in one ring, and what it last told that host.
#[derive(Clone, Default)]
struct Cursor {
    place: Cell<u64>,
    credit: Cell<u64>,
}

/// One member's side of all the rings: its own, and those that it writes to.
pub struct Rings {
    pub hosts: Hosts,
    pub rank: u32,
    host: usize,
    area: *mut u8,
    accounts: *const Account,
    cursors: Box<[Cursor]>,
}

fn room_for(len: usize) -> u64 {
    len.next_multiple_of(GRANULE) as u64
}

impl Rings {
    /// # Safety
    /// The areas of `link` must outlive the rings, and every link that they are given must have the same ones.
    pub unsafe fn new(link: &impl Link, hosts: Hosts, rank: u32) -> Rings {
        let host = hosts.host_of[rank as usize] as usize;
        let cursors = vec![Cursor::default(); hosts.leaders.len()].into();
        Rings {
            area: link.near(rank),
            accounts: link.near(hosts.leaders[host]).cast(),
            hosts,
            rank,
            host,
            cursors,
        }
    }

    pub fn count(&self) -> usize {
        self.cursors.len()
    }

    fn account(&self, rank: u32) -> &Account {
        assert!((rank as usize) < self.hosts.members());
        // SAFETY: an area begins with an account for each member, which is only ever used atomically.
        unsafe { &*self.accounts.add(rank as usize) }
    }

    /// Where `len` bytes would end in the ring at `rank` if they began at `place`, unless there is no room for them.
    fn end_of(&self, rank: u32, place: u64, len: usize) -> Option<u64> {
        // Acquire: the receiver has finished with the room that it gives back.
        let freed = self.account(rank).credit.load(Acquire) & !CONGESTED;
        Some(place + room_for(len)).filter(|&end| end <= freed + self.hosts.ring_len as u64)
    }

    pub fn has_room(&self, rank: u32, len: usize) -> bool {
        self.end_of(rank, self.account(rank).reserved.load(Relaxed), len).is_some()
    }

    pub fn is_congested(&self, rank: u32) -> bool {
        self.account(rank).credit.load(Relaxed) & CONGESTED != 0
    }

    /// Writes a frame for `rank`, if there is room, and says whether there was.
    pub fn try_write(&self, link: &impl Link, rank: u32, stamp: Stamp, frame: &[u8]) -> bool {
        assert!(frame.len() <= self.hosts.frame_len);
        // Relaxed: a reservation guards nothing but itself.
        let reserve = |place| self.end_of(rank, place, frame.len());
        let Ok(place) = self.account(rank).reserved.fetch_update(Relaxed, Relaxed, reserve) else {
            return false;
        };
        let offset = self.hosts.frame_at(self.host, place);
        match self.near(link, rank) {
            // SAFETY: the room lies in that member's area, and has been reserved for this frame alone.
            Some(area) => unsafe { area.add(offset).copy_from_nonoverlapping(frame.as_ptr(), frame.len()) },
            None => link.post(rank, offset, frame),
        }
        self.store(link, rank, self.hosts.stamp_at(self.host, place), stamp.to_word());
        true
    }

    fn near(&self, link: &impl Link, rank: u32) -> Option<*mut u8> {
        (self.hosts.host_of[rank as usize] as usize == self.host).then(|| link.near(rank))
    }

    /// Writes a stamp or a credit, which publishes all that this member has done before.
    fn store(&self, link: &impl Link, rank: u32, offset: usize, word: u64) {
        match self.near(link, rank) {
            // SAFETY: the word is an aligned one of that member's area.
            Some(area) => unsafe { AtomicU64::from_ptr(area.add(offset).cast()) }.store(word, Release),
            None => link.post(rank, offset, &word.to_ne_bytes()),
        }
    }

    fn next_stamp(&self, ring: usize) -> &AtomicU64 {
        let offset = self.hosts.stamp_at(ring, self.cursors[ring].place.get());
        // SAFETY: stamps are aligned words of this member's area.
        unsafe { AtomicU64::from_ptr(self.area.add(offset).cast()) }
    }

    /// The stamp of the next frame in `ring`, if that has come.
    #[inline]
    pub fn peek(&self, ring: usize) -> Option<Stamp> {
        // Acquire: the frame was written before its stamp.
        Stamp::from_word(self.next_stamp(ring).load(Acquire))
    }

    /// Has `read` read the next frame in `ring`, whose `stamp` has been seen, and passes on to the one after.
    pub fn take(&self, ring: usize, stamp: Stamp, read: impl FnOnce(&[u8])) {
        let (place, len) = (&self.cursors[ring].place, usize::from(stamp.len));
        assert!(len <= self.hosts.frame_len, "a stamp has been overwritten");
        // SAFETY: the frame lies in this member's area, and nobody writes there until its room has been given back.
        read(unsafe { slice::from_raw_parts(self.area.add(self.hosts.frame_at(ring, place.get())), len) });
        // Relaxed: the credit publishes this.
        self.next_stamp(ring).store(0, Relaxed);
        place.set(place.get() + room_for(len));
    }

    /// Gives back the room in `ring` if that is a quarter of it, which leaves enough for any frame; or if its senders
    /// are being held back and need not be.
    #[inline]
    pub fn give_credit(&self, link: &impl Link, ring: usize, is_congested: bool) {
        let Cursor { place, credit } = &self.cursors[ring];
        let is_due = place.get() - (credit.get() & !CONGESTED) >= self.hosts.ring_len as u64 / 4;
        if is_due || (credit.get() & CONGESTED != 0 && !is_congested) {
            credit.set(place.get() | u64::from(is_congested));
            let offset = self.rank as usize * size_of::<Account>() + std::mem::offset_of!(Account, credit);
            self.store(link, self.hosts.leaders[ring], offset, credit.get());
        }
    }
}
