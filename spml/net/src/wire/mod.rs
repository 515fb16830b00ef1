//! The format of messages: a [`Header`], any number of [`Record`]s, and perhaps an *attachment*: the data of one
//! long put or reply, which is sent from where it lies. Integers are little-endian.
//!
//! A record starts with one word, `offset << 20 | segment << 6 | kind`, which names a [`Place`]. An atomic and
//! a put of one word take 16 bytes in all, and a get of one word 8. `batch` writes records, and `reader` reads them.

mod batch;
mod reader;

pub use batch::{Batch, DESTINATION_COST, Destinations};
pub use reader::{Reader, malformed};
use sshmem::Atomic;

use crate::hosts::MAX_HOST_SIZE;
use crate::memory::{Blocks, Place};
use crate::types::MAX_SEGMENTS;

/// The version of messages and of addresses.
pub const VERSION: u8 = 2;
/// The most that a record takes besides its data.
pub const RECORD_OVERHEAD: usize = 24;
/// The longest segment that a record can name.
pub const MAX_SEGMENT_LEN: usize = 1 << (64 - OFFSET_SHIFT);

const SEGMENT_SHIFT: u32 = 6;
const OFFSET_SHIFT: u32 = SEGMENT_SHIFT + (MAX_HOST_SIZE * MAX_SEGMENTS).ilog2();

// The kinds of record, with what follows the first word. Lengths and counts have 4 bytes.
/// 8 bytes of data.
const PUT_WORD: u8 = 0;
/// A length, then the data.
const PUT: u8 = 1;
/// A length, a count and a stride, then the data.
const PUT_STRIDED: u8 = 2;
/// The length of the attachment.
const PUT_ATTACHED: u8 = 3;
/// Nothing: it asks for 8 bytes.
const GET_WORD: u8 = 9;
/// A length.
const GET: u8 = 4;
/// A length, a count and a stride.
const GET_STRIDED: u8 = 5;
/// These three name no place, and have the length of their data where the offset would be.
const REPLY: u8 = 6;
const REPLY_ATTACHED: u8 = 7;
const HELLO: u8 = 8;
/// With these flags and its operation's number: the operand, and for a compare-and-swap the value to compare.
const ATOMIC: u8 = 0x20;
const FETCHING: u8 = 0x10;
const WIDE: u8 = 0x08;

#[inline(always)]
fn pack(kind: u8, place: Place) -> [u8; 8] {
    ((place.offset as u64) << OFFSET_SHIFT | (place.segment as u64) << SEGMENT_SHIFT | u64::from(kind))
        .to_le_bytes()
}

#[inline(always)]
fn unpack(word: u64) -> (u8, Place) {
    let segment = (word >> SEGMENT_SHIFT) as usize % (MAX_HOST_SIZE * MAX_SEGMENTS);
    (word as u8 % (1 << SEGMENT_SHIFT), Place { segment, offset: (word >> OFFSET_SHIFT) as usize })
}

/// One end of a connection: a PE, and which of its workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorkerId {
    pub pe: u32,
    pub worker: u16,
}

impl WorkerId {
    /// The worker of `pe` whose address is published.
    pub fn first(pe: u32) -> WorkerId {
        WorkerId { pe, worker: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub from: WorkerId,
    /// Counts the sender's messages on this connection from 1. They are applied in this order.
    pub number: u64,
    /// How many of the receiver's messages the sender has applied and sent all replies to.
    pub applied: u64,
    /// Whether the sender is waiting to hear that this message was applied.
    pub wants_ack: bool,
}

impl Header {
    pub const LEN: usize = 24;

    fn write(&self, message: &mut [u8]) {
        message[..2].copy_from_slice(&[VERSION, self.wants_ack.into()]);
        message[2..4].copy_from_slice(&self.from.worker.to_le_bytes());
        message[4..8].copy_from_slice(&self.from.pe.to_le_bytes());
        message[8..16].copy_from_slice(&self.number.to_le_bytes());
        message[16..24].copy_from_slice(&self.applied.to_le_bytes());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// The sender's address, first on a connection, so that the receiver can answer without asking the launcher.
    Hello(&'a [u8]),
    Put(Blocks<Place>, &'a [u8]),
    Get(Blocks<Place>),
    Atomic {
        word: Place,
        atomic: Atomic,
        fetching: bool,
    },
    /// The data for the oldest gets and fetching atomics that are still unanswered, one after another.
    Reply(&'a [u8]),
}

/// Appends a field of an address, which [`Reader::field`] reads.
pub fn write_field(out: &mut Vec<u8>, field: &[u8]) {
    out.extend_from_slice(&(field.len() as u32).to_le_bytes());
    out.extend_from_slice(field);
}
