//! The format of messages: a [`Header`], then any number of [`Record`]s. Integers are little-endian.
//!
//! A record starts with one word: `offset << 16 | detail << 8 | segment << 4 | kind`.

use crate::{Atomic, AtomicOp, Error, Remote, Result, Strides};

/// The version of messages and of blobs.
pub const VERSION: u8 = 1;
/// The most that a record takes besides its data.
pub const RECORD_OVERHEAD: usize = 24;

const HELLO: u8 = 0;
const PUT: u8 = 1;
const GET: u8 = 2;
const ATOMIC: u8 = 3;
const REPLY: u8 = 4;

// The detail of a put or get.
const STRIDED: u8 = 1;
// The detail of an atomic: these flags and its index in `OPS`.
const WIDE: u8 = 0x10;
const FETCHING: u8 = 0x20;
const OPS: [AtomicOp; 7] = {
    use AtomicOp::*;
    [Fetch, Swap, CompareSwap, Add, And, Or, Xor]
};

/// One end of a link: a PE, and which of its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Station {
    pub pe: u32,
    pub lane: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub from: Station,
    /// Counts the sender's messages on this link from 1. They are applied in this order.
    pub number: u64,
    /// How many of the receiver's messages the sender has applied and sent all replies to.
    pub applied: u64,
    /// Whether the sender is waiting to hear that this message was applied.
    pub wants_ack: bool,
}

impl Header {
    pub const LEN: usize = 24;

    pub fn write(&self, message: &mut [u8]) {
        message[..2].copy_from_slice(&[VERSION, self.wants_ack.into()]);
        message[2..4].copy_from_slice(&self.from.lane.to_le_bytes());
        message[4..8].copy_from_slice(&self.from.pe.to_le_bytes());
        message[8..16].copy_from_slice(&self.number.to_le_bytes());
        message[16..24].copy_from_slice(&self.applied.to_le_bytes());
    }
}

/// Bytes of a region that a put or get names: `count` blocks, `stride` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub segment: u8,
    pub offset: usize,
    pub block: usize,
    pub count: usize,
    pub stride: isize,
}

impl Span {
    pub fn new(at: Remote, shape: Strides) -> Span {
        let Strides { block, count, remote: stride, .. } = shape;
        Span { segment: at.segment, offset: at.offset, block, count, stride }
    }

    pub fn word(at: Remote, atomic: Atomic) -> Span {
        Span::new(at, Strides::contiguous(atomic.width()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// The sender's card, first on a link, so that the receiver can answer without asking the launcher.
    Hello(&'a [u8]),
    Put(Span, &'a [u8]),
    Get(Span),
    Atomic {
        word: Span,
        atomic: Atomic,
        fetching: bool,
    },
    /// The data for the oldest get or fetching atomic that is still unanswered.
    Reply(&'a [u8]),
}

#[inline]
fn write_head(out: &mut Vec<u8>, kind: u8, segment: u8, detail: u8, offset: usize) {
    let head = (offset as u64) << 16 | u64::from(detail) << 8 | u64::from(segment << 4 | kind);
    out.extend_from_slice(&head.to_le_bytes());
}

#[inline]
fn write_span(out: &mut Vec<u8>, kind: u8, span: Span) {
    let strided = span.count != 1;
    write_head(out, kind, span.segment, if strided { STRIDED } else { 0 }, span.offset);
    out.extend_from_slice(&(span.block as u32).to_le_bytes());
    if strided {
        out.extend_from_slice(&(span.count as u32).to_le_bytes());
        out.extend_from_slice(&(span.stride as i64).to_le_bytes());
    }
}

pub fn write_hello(out: &mut Vec<u8>, card: &[u8]) {
    write_head(out, HELLO, 0, 0, card.len());
    out.extend_from_slice(card);
}

/// Starts a put. The caller appends the blocks.
#[inline]
pub fn begin_put(out: &mut Vec<u8>, span: Span) {
    write_span(out, PUT, span);
}

pub fn write_get(out: &mut Vec<u8>, span: Span) {
    write_span(out, GET, span);
}

#[inline]
pub fn write_atomic(out: &mut Vec<u8>, at: Remote, atomic: Atomic, fetching: bool) {
    let flags = if atomic.wide { WIDE } else { 0 } | if fetching { FETCHING } else { 0 };
    write_head(out, ATOMIC, at.segment, atomic.op as u8 | flags, at.offset);
    out.extend_from_slice(&atomic.operand.to_le_bytes());
    if atomic.op == AtomicOp::CompareSwap {
        out.extend_from_slice(&atomic.compare.to_le_bytes());
    }
}

/// Starts a reply. The caller appends `len` bytes.
pub fn begin_reply(out: &mut Vec<u8>, len: usize) {
    write_head(out, REPLY, 0, 0, len);
}

/// Appends a field of a card, which [`Reader::field`] reads.
pub fn write_field(out: &mut Vec<u8>, field: &[u8]) {
    out.extend_from_slice(&(field.len() as u32).to_le_bytes());
    out.extend_from_slice(field);
}

/// What is left of a message or a card.
pub struct Reader<'a>(pub &'a [u8]);

#[cold]
pub fn malformed() -> Error {
    Error("it sent malformed data".into())
}

impl<'a> Reader<'a> {
    #[inline]
    fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(malformed)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*first)
    }

    #[inline]
    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn field(&mut self) -> Result<&'a [u8]> {
        let len = self.length()?;
        self.bytes(len)
    }

    pub fn version(&mut self) -> Result<()> {
        match self.array()? {
            [VERSION] => Ok(()),
            [other] => {
                Err(Error(format!("it speaks version {other} of the network protocol, not {VERSION}")))
            }
        }
    }

    pub fn header(&mut self) -> Result<Header> {
        self.version()?;
        let wants_ack = self.array()? != [0];
        let lane = u16::from_le_bytes(self.array()?);
        let pe = u32::from_le_bytes(self.array()?);
        Ok(Header { from: Station { pe, lane }, number: self.u64()?, applied: self.u64()?, wants_ack })
    }

    #[inline(always)]
    pub fn record(&mut self) -> Result<Record<'a>> {
        let head = self.u64()?;
        let (kind, detail, offset) = (head as u8 & 0xf, (head >> 8) as u8, (head >> 16) as usize);
        let mut span = Span { segment: head as u8 >> 4, offset, block: 0, count: 1, stride: 0 };
        match kind {
            HELLO => self.bytes(offset).map(Record::Hello),
            REPLY => self.bytes(offset).map(Record::Reply),
            PUT | GET => {
                span.block = self.length()?;
                if detail == STRIDED {
                    (span.count, span.stride) = (self.length()?, self.u64()? as isize);
                }
                Ok(if kind == GET {
                    Record::Get(span)
                } else {
                    Record::Put(span, self.bytes(span.block * span.count)?)
                })
            }
            ATOMIC => {
                let op = *OPS.get(usize::from(detail & 0xf)).ok_or_else(malformed)?;
                let operand = self.u64()?;
                let compare = if op == AtomicOp::CompareSwap { self.u64()? } else { 0 };
                let atomic = Atomic { op, wide: detail & WIDE != 0, operand, compare };
                span.block = atomic.width();
                Ok(Record::Atomic { word: span, atomic, fetching: detail & FETCHING != 0 })
            }
            _ => Err(malformed()),
        }
    }
}
