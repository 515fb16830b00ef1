//! Writing records.

use std::{mem, ptr};

use sshmem::{Atomic, AtomicOp};

use super::*;

/// The most that may come before an attachment. Libraries treat it as a header, and limit its size.
const MAX_FRONT: usize = 128;

/// The room that a batch starts with. A PE has one open for each host, and most may never get full.
const FIRST_ROOM: usize = 1024;

/// The room that the destination of a reply uses up, unless that is one word.
pub const DESTINATION_COST: usize = 3 * 8;

/// Where the replies to a message go, in order. For a word there is one entry, its address. For any other length there
/// are three: null, the address and the length.
pub type Destinations = Vec<*mut u8>;

/// A message that is being filled. A new one is closed, and has room for nothing.
///
/// Each method that adds a record gives `None`, and adds nothing, if there is no room for it. A record that asks for a
/// reply uses up room for that too, so that the replies to a message are bounded as it is.
#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    /// How long it may get, which is never more than the capacity; and how much more it may get if it grows.
    limit: usize,
    withheld: usize,
    /// Has capacity for an entry for each 8 bytes of room.
    destinations: Destinations,
    /// Where the latest reply starts and ends.
    reply: (usize, usize),
    /// How many bits a PE's index takes in a repeat.
    index_bits: u32,
    run: Run,
}

/// The last update that was written in full, which later ones may repeat.
#[derive(Default)]
struct Run {
    /// Its first word, without the offset and the PE's index; zero if there has been no update.
    kind_and_segment: u8,
    operand: u64,
    /// A repeat is its offset times the scale, plus the base, plus its index in place.
    scale: i64,
    base: i64,
    /// Whether a repeat has needed 6 bytes. Then all take 6, since the receiver looks ahead by a fixed distance.
    is_far: bool,
}

impl Batch {
    /// A batch for a host whose PEs need `index_bits`.
    pub fn new(index_bits: u32) -> Batch {
        Batch { index_bits, ..Batch::default() }
    }

    /// Starts an empty message of at most `size` bytes, in `buffer`.
    pub fn open(&mut self, mut buffer: Vec<u8>, size: usize) {
        let room = size.min(buffer.capacity().max(FIRST_ROOM));
        buffer.reserve_exact(room);
        buffer.resize(Header::LEN, 0);
        self.destinations.reserve_exact(room / 8);
        (self.bytes, self.limit, self.withheld) = (buffer, room, size - room);
        (self.reply, self.run) = Default::default();
    }

    /// Has `add` add a record, and makes more room for as long as it needs that and the message's size allows.
    #[inline(always)]
    pub fn fit(&mut self, mut add: impl FnMut(&mut Batch) -> Option<()>) -> Option<()> {
        while add(self).is_none() {
            self.grow()?;
        }
        Some(())
    }

    #[cold]
    fn grow(&mut self) -> Option<()> {
        let more = Some(self.withheld.min(self.bytes.capacity())).filter(|&more| more > 0)?;
        (self.limit, self.withheld) = (self.limit + more, self.withheld - more);
        let room = self.limit - self.bytes.len();
        self.bytes.reserve_exact(room);
        self.destinations.reserve_exact(room / 8);
        Some(())
    }

    pub fn is_open(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// If it asks for replies, takes their destinations, and leaves the empty list that `spare` gives.
    pub fn take_destinations(&mut self, spare: impl FnOnce() -> Destinations) -> Option<Destinations> {
        (self.limit, self.withheld) = (0, 0);
        (!self.destinations.is_empty()).then(|| mem::replace(&mut self.destinations, spare()))
    }

    /// Closes the batch, and gives the message.
    pub fn seal(&mut self, header: Header) -> Vec<u8> {
        header.write(&mut self.bytes);
        (self.limit, self.withheld) = (0, 0);
        mem::take(&mut self.bytes)
    }

    /// Adds `fields` and then `len` bytes for the caller to fill, and gives where those start. The record uses up
    /// `extra` room besides.
    #[inline(always)]
    fn push<const N: usize>(&mut self, fields: [&[u8]; N], len: usize, extra: usize) -> Option<*mut u8> {
        let start = self.bytes.len();
        let end = start + fields.iter().map(|field| field.len()).sum::<usize>() + len;
        if end + extra > self.limit {
            return None;
        }
        self.limit -= extra;
        // SAFETY: the end is within the capacity. The bytes that the caller fills are not read before.
        unsafe {
            let mut next = self.bytes.as_mut_ptr().add(start);
            self.bytes.set_len(end);
            for field in fields {
                next.copy_from_nonoverlapping(field.as_ptr(), field.len());
                next = next.add(field.len());
            }
            Some(next)
        }
    }

    /// Adds the start of a put or get, of the first or the second of `kinds`.
    #[inline(always)]
    fn push_blocks(
        &mut self,
        kinds: [u8; 2],
        at: Strided<HostAddress>,
        len: usize,
        extra: usize,
    ) -> Option<*mut u8> {
        let block = &(at.block as u32).to_le_bytes();
        if at.count == 1 {
            return self.push([&pack(kinds[0], at.first), block], len, extra);
        }
        let (count, stride) = (&(at.count as u32).to_le_bytes(), &(at.stride as i64).to_le_bytes());
        self.push([&pack(kinds[1], at.first), block, count, stride], len, extra)
    }

    /// Adds a record whose data is the attachment, and leaves room only for a signal after it.
    fn push_attached<const N: usize>(&mut self, fields: [&[u8]; N]) -> Option<()> {
        let limit = self.bytes.len() + 2 * RECORD_OVERHEAD;
        (self.limit, self.withheld) = (limit <= self.limit.min(MAX_FRONT)).then_some((limit, 0))?;
        self.push(fields, 0, 0).map(drop)
    }

    /// Notes where the reply to the record just added goes, for which that record has used up room.
    #[inline(always)]
    fn expect(&mut self, dest: Strided) {
        for index in 0..dest.count {
            let first = dest.first.wrapping_offset(dest.stride * index as isize);
            let entries = [ptr::null_mut(), first, ptr::without_provenance_mut(dest.block)];
            let entries = if dest.block == 8 { &entries[1..2] } else { &entries };
            // SAFETY: each entry has used up room, and there is capacity for as many as there was room.
            unsafe {
                let len = self.destinations.len();
                self.destinations
                    .as_mut_ptr()
                    .add(len)
                    .copy_from_nonoverlapping(entries.as_ptr(), entries.len());
                self.destinations.set_len(len + entries.len());
            }
        }
    }

    /// # Safety
    /// `source` must be readable, and have the blocks that `to` has.
    #[inline(always)]
    pub unsafe fn put(&mut self, to: Strided<HostAddress>, source: Strided) -> Option<()> {
        // SAFETY: the record has room for the blocks, and the caller vouches for them.
        unsafe {
            if (to.block, to.count) == (8, 1) {
                let word = source.first.cast::<[u8; 8]>().read();
                return self.push([&pack(PUT_WORD, to.first), &word], 0, 0).map(drop);
            }
            source.gather(self.push_blocks([PUT, PUT_STRIDED], to, to.bytes(), 0)?);
            Some(())
        }
    }

    pub fn put_attached(&mut self, to: HostAddress, len: usize) -> Option<()> {
        self.push_attached([&pack(PUT_ATTACHED, to), &(len as u32).to_le_bytes()])
    }

    /// Asks for `from`, to go to `dest`. The reply counts as `reply_cost` bytes.
    #[inline(always)]
    pub fn get(&mut self, from: Strided<HostAddress>, dest: Strided, reply_cost: usize) -> Option<()> {
        match (from.block, from.count) {
            // The reply and its destination take 8 bytes each, so the record's own 8 bound them too.
            (8, 1) => self.push([&pack(GET_WORD, from.first)], 0, 0),
            _ => self.push_blocks([GET, GET_STRIDED], from, 0, reply_cost + dest.count * DESTINATION_COST),
        }?;
        self.expect(dest);
        Some(())
    }

    /// The old value goes to `result`, unless that is null.
    #[inline(always)]
    pub fn atomic(&mut self, word: HostAddress, atomic: Atomic, result: *mut u8) -> Option<()> {
        let class = if result.is_null() { UPDATE } else { FETCH };
        let extra = if result.is_null() || atomic.wide { 0 } else { DESTINATION_COST };
        let kind = class | if atomic.wide { WIDE } else { 0 } | (atomic.op as u8) << OPERATION_SHIFT;
        let kind_and_segment = kind | ((word.segment % MAX_SEGMENTS) as u8) << SEGMENT_SHIFT;
        let can_repeat = class == UPDATE && atomic.op != AtomicOp::CompareSwap;
        if can_repeat
            && self.run.kind_and_segment == kind_and_segment
            && self.run.operand == atomic.operand
            && let Some(outcome) = self.repeat(word)
        {
            return outcome;
        }
        let (head, operand) = (&pack(kind, word), &atomic.operand.to_le_bytes());
        match atomic.op {
            AtomicOp::CompareSwap => self.push([head, operand, &atomic.compare.to_le_bytes()], 0, extra),
            _ => self.push([head, operand], 0, extra),
        }?;
        if class == UPDATE {
            let scale = (8 / atomic.width() as i64) << self.index_bits;
            let base = i64::from(REPEAT) - word.offset as i64 * scale;
            self.run = Run { kind_and_segment, operand: atomic.operand, scale, base, is_far: false };
        }
        if !result.is_null() {
            self.expect(Strided::one(result, atomic.width()));
        }
        Some(())
    }

    /// Tries to add a repeat for `word`, which is aligned, unless it is too far from the run's first.
    #[inline(always)]
    fn repeat(&mut self, word: HostAddress) -> Option<Option<()>> {
        let index = (word.segment / MAX_SEGMENTS) as i64;
        let number = word.offset as i64 * self.run.scale + self.run.base + (index << INDEX_SHIFT);
        if i64::from(number as i32) == number && !self.run.is_far {
            return Some(self.push([&(number as i32).to_le_bytes()], 0, 0).map(drop));
        }
        self.run.is_far = true;
        let far = (number << 16 >> 16 == number).then(|| (number | i64::from(FAR)).to_le_bytes())?;
        Some(self.push([&far[..6]], 0, 0).map(drop))
    }

    /// Adds `source` to the reply that is the last record, or starts one.
    ///
    /// # Safety
    /// `source` must be readable.
    #[inline(always)]
    pub unsafe fn reply(&mut self, source: Strided) -> Option<()> {
        let end = self.bytes.len();
        let (start, data) = match self.reply {
            (start, last) if last == end && start > 0 => (start, self.push([], source.bytes(), 0)?),
            _ => (end, self.push([&[0; 8]], source.bytes(), 0)?),
        };
        // SAFETY: the record has room for the blocks, and the caller vouches for them.
        unsafe { source.gather(data) };
        self.reply = (start, self.bytes.len());
        let head = sized(REPLY, self.bytes.len() - start - 8);
        self.bytes[start..start + 8].copy_from_slice(&head);
        Some(())
    }

    pub fn reply_attached(&mut self, len: usize) -> Option<()> {
        self.push_attached([&sized(REPLY_ATTACHED, len)])
    }

    pub fn hello(&mut self, address: &[u8]) -> Option<()> {
        self.push([&sized(HELLO, address.len()), address], 0, 0).map(drop)
    }
}

#[inline(always)]
fn sized(kind: u8, len: usize) -> [u8; 8] {
    pack(kind, HostAddress { segment: 0, offset: len })
}
