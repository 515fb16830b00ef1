//! The buffers that sends fill. A mailbox has a fixed amount of them, however many members the team has.

use std::cell::{Cell, RefCell};
use std::{ptr, slice};

/// What the lanes of one mailbox take together.
pub const ALL_LANES: usize = 2 << 20;

/// The room that is left for one receiver. Both pointers are null while the lane is closed. This is `struct ferrite_lane` of
/// `shmemx.h`, and so part of the ABI.
#[repr(C)]
struct Lane {
    next: Cell<*mut u8>,
    end: Cell<*mut u8>,
}

/// All that a send of one item needs. This is `struct ferrite_mailbox` of `shmemx.h`, and so part of the ABI. The default
/// one takes nothing.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ShortPath {
    item_size: usize,
    members: usize,
    lanes: *const Lane,
}

impl ShortPath {
    /// Copies `item` to the lane for `rank`, if it is one item and there is room. Says whether it did.
    ///
    /// # Safety
    /// The mailbox must be open, and no other thread be using its office.
    #[inline(always)]
    pub unsafe fn try_send(self, item: &[u8], rank: usize) -> bool {
        if item.is_empty() || item.len() != self.item_size || rank >= self.members {
            return false;
        }
        // SAFETY: an open mailbox has a lane for each member, whose room is a whole number of items.
        unsafe {
            let lane = &*self.lanes.add(rank);
            let next = lane.next.get();
            if next == lane.end.get() {
                return false;
            }
            next.copy_from_nonoverlapping(item.as_ptr(), item.len());
            lane.next.set(next.add(item.len()));
        }
        true
    }
}

pub struct Lanes {
    pub item_size: usize,
    /// The bytes in a full lane. It is zero if one item is too long for a frame.
    pub capacity: usize,
    by_rank: Box<[Lane]>,
    /// The ranks whose lanes are open, in the order of their buffers.
    open: RefCell<Vec<u32>>,
    /// Only its spare capacity is used, so that pages are not touched before they are needed.
    buffers: RefCell<Vec<u8>>,
}

impl Lanes {
    pub fn new(item_size: usize, members: usize, frame_len: usize) -> Lanes {
        Lanes {
            item_size,
            capacity: frame_len - frame_len % item_size.max(1),
            // SAFETY: a lane of zeros is a closed one.
            by_rank: unsafe { Box::new_zeroed_slice(members).assume_init() },
            open: RefCell::default(),
            buffers: Vec::with_capacity(ALL_LANES.min(members * frame_len)).into(),
        }
    }

    pub fn short_path(&self) -> ShortPath {
        ShortPath { item_size: self.item_size, members: self.by_rank.len(), lanes: self.by_rank.as_ptr() }
    }

    /// Makes room for `len` bytes, at most the capacity, in the lane for `rank`, and says how much there then is. Lanes that
    /// are in the way go to `ship`.
    pub fn make_room(&self, rank: u32, len: usize, ship: impl Fn(u32, &[u8])) -> usize {
        let lane = &self.by_rank[rank as usize];
        let room = || lane.end.get().addr() - lane.next.get().addr();
        if lane.end.get().is_null() {
            if (self.open.borrow().len() + 1) * self.capacity > self.buffers.borrow().capacity() {
                self.close_all(ship);
            }
            let mut open = self.open.borrow_mut();
            lane.next.set(self.buffers.borrow_mut().as_mut_ptr().wrapping_add(open.len() * self.capacity));
            lane.end.set(lane.next.get().wrapping_add(self.capacity));
            open.push(rank);
        } else if room() < len {
            self.empty(rank, ship);
        }
        room()
    }

    /// Adds `bytes` to the lane for `rank`, which must have room for them.
    pub fn append(&self, rank: u32, bytes: &[u8]) {
        let Lane { next, end } = &self.by_rank[rank as usize];
        assert!(bytes.len() <= end.get().addr() - next.get().addr());
        // SAFETY: the room lies in this lane's own buffer, to which nobody else has a reference.
        unsafe { next.get().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        next.set(next.get().wrapping_add(bytes.len()));
    }

    /// Gives what the lane for `rank` holds, if anything, to `ship`.
    pub fn empty(&self, rank: u32, ship: impl Fn(u32, &[u8])) {
        let Lane { next, end } = &self.by_rank[rank as usize];
        let start = end.get().wrapping_sub(self.capacity);
        if !end.get().is_null() && next.get() != start {
            // SAFETY: sends have filled the buffer that far, and shipping makes no send.
            ship(rank, unsafe { slice::from_raw_parts(start, next.get().addr() - start.addr()) });
            next.set(start);
        }
    }

    /// Empties every lane, and takes back its buffer.
    pub fn close_all(&self, ship: impl Fn(u32, &[u8])) {
        for rank in self.open.borrow_mut().drain(..) {
            self.empty(rank, &ship);
            let Lane { next, end } = &self.by_rank[rank as usize];
            [next, end].into_iter().for_each(|pointer| pointer.set(ptr::null_mut()));
        }
    }

    /// A rank whose lane holds something.
    pub fn any_filled(&self) -> Option<u32> {
        self.open.borrow().iter().copied().find(|&rank| {
            let Lane { next, end } = &self.by_rank[rank as usize];
            next.get() != end.get().wrapping_sub(self.capacity)
        })
    }

    /// The most memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.by_rank)
            + size_of::<u32>() * self.open.borrow().capacity()
            + self.buffers.borrow().capacity()
    }
}
