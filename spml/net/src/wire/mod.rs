//! The format of messages: a [`Header`], any number of [`Record`]s, and perhaps an *attachment*: the data of one
//! long put or reply, which is sent from where it lies. Integers are little-endian.
//!
//! A record starts with one word, `offset << 20 | segment << 6 | kind`, which names a [`HostAddress`]. An atomic and a put of
//! one word take 16 bytes in all, and a get of one word 8. An update that differs from the message's last full one only in
//! its PE and offset is a [`REPEAT`], of 4 or 6 bytes. `batch` writes records, and `reader` reads them.

mod batch;
mod reader;

pub use batch::{Batch, DESTINATION_COST, Destinations};
pub use reader::{Reader, malformed};
use sshmem::Atomic;

use crate::hosts::MAX_HOST_SIZE;
use crate::memory::{HostAddress, Strided};
use crate::types::{Error, MAX_SEGMENTS, Result};

/// The version of messages and of addresses. Only addresses carry it.
pub const VERSION: u8 = 3;
/// The most that a record takes besides its data.
pub const RECORD_OVERHEAD: usize = 24;
/// The longest segment that a record can name.
pub const MAX_SEGMENT_LEN: usize = 1 << (64 - OFFSET_SHIFT);

const SEGMENT_SHIFT: u32 = 6;
const OFFSET_SHIFT: u32 = SEGMENT_SHIFT + (MAX_HOST_SIZE * MAX_SEGMENTS).ilog2();

// The lowest two bits of a record give its class.
const CLASS: u8 = 3;
/// An atomic that fetches nothing, and one that fetches. The kind also has [`WIDE`] and the operation's number. Then comes
/// the operand, and for a compare-and-swap the value to compare.
const UPDATE: u8 = 1;
const FETCH: u8 = 2;
const WIDE: u8 = 4;
const OPERATION_SHIFT: u32 = 3;
/// The last update again, on another word of that segment of any PE. The whole record is a signed number. From the lowest
/// bit up it has the class, [`FAR`] if it takes 6 bytes and not 4, the PE's index, and the distance in words from the
/// update's offset.
const REPEAT: u8 = 3;
const FAR: u8 = 4;
const INDEX_SHIFT: u32 = 3;

// The other kinds of record, with what follows the first word. Lengths and counts have 4 bytes.
/// 8 bytes of data.
const PUT_WORD: u8 = 0;
/// A length, then the data.
const PUT: u8 = 1 << 2;
/// A length, a count and a stride, then the data.
const PUT_STRIDED: u8 = 2 << 2;
/// The length of the attachment.
const PUT_ATTACHED: u8 = 3 << 2;
/// Nothing: it asks for 8 bytes.
const GET_WORD: u8 = 4 << 2;
/// A length.
const GET: u8 = 5 << 2;
/// A length, a count and a stride.
const GET_STRIDED: u8 = 6 << 2;
/// These three name no place, and have the length of their data where the offset would be.
const REPLY: u8 = 7 << 2;
const REPLY_ATTACHED: u8 = 8 << 2;
const HELLO: u8 = 9 << 2;

#[inline(always)]
fn pack(kind: u8, place: HostAddress) -> [u8; 8] {
    ((place.offset as u64) << OFFSET_SHIFT | (place.segment as u64) << SEGMENT_SHIFT | u64::from(kind))
        .to_le_bytes()
}

#[inline(always)]
fn unpack(word: u64) -> (u8, HostAddress) {
    let segment = (word >> SEGMENT_SHIFT) as usize % (MAX_HOST_SIZE * MAX_SEGMENTS);
    (word as u8 % (1 << SEGMENT_SHIFT), HostAddress { segment, offset: (word >> OFFSET_SHIFT) as usize })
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

/// A PE's secret. It is random, and only the PEs of its job get to know it, as part of its address.
pub type Token = u128;

/// Its counts are the lowest 32 bits of the real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The receiver's.
    pub token: Token,
    pub from: WorkerId,
    /// Whether the sender is waiting to hear that this message was applied.
    pub wants_ack: bool,
    /// Counts the sender's messages on this connection from 1. They are applied in this order.
    pub number: u32,
    /// How many of the receiver's messages the sender has applied and sent all replies to.
    pub applied: u32,
}

impl Header {
    pub const LEN: usize = 32;

    fn write(&self, message: &mut [u8]) {
        message[..16].copy_from_slice(&self.token.to_le_bytes());
        message[16..20].copy_from_slice(&self.from.pe.to_le_bytes());
        message[20..22].copy_from_slice(&self.from.worker.to_le_bytes());
        message[22..24].copy_from_slice(&u16::from(self.wants_ack).to_le_bytes());
        message[24..28].copy_from_slice(&self.number.to_le_bytes());
        message[28..32].copy_from_slice(&self.applied.to_le_bytes());
    }
}

/// All that it takes to reach a worker.
pub struct Address<'a> {
    pub token: Token,
    /// A segment that must be read from before writes to this PE are known to be in its memory, if that is needed.
    pub read_back: Option<u8>,
    /// What the library needs.
    pub worker: &'a [u8],
}

impl<'a> Address<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        [&[VERSION, self.read_back.unwrap_or(u8::MAX)][..], &self.token.to_le_bytes(), self.worker].concat()
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Address<'a>> {
        let mut fields = Reader::new(bytes);
        let [version, read_back] = fields.array()?;
        if version != VERSION {
            return Err(Error(format!("it speaks version {version} of the network protocol, not {VERSION}")));
        }
        let (token, read_back) =
            (Token::from_le_bytes(fields.array()?), (read_back != u8::MAX).then_some(read_back));
        Ok(Address { token, read_back, worker: fields.rest })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// The sender's address, first on a connection, so that the receiver can answer without asking the launcher.
    Hello(&'a [u8]),
    Put(Strided<HostAddress>, &'a [u8]),
    Get(Strided<HostAddress>),
    Atomic {
        word: HostAddress,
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
