//! Reading messages and addresses, which may hold anything.

use sshmem::{Atomic, AtomicOp};

use super::*;
use crate::types::{Error, Result};

/// What is left of a message or an address.
pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// The attachment, if the library delivered it apart. Otherwise it ends the rest.
    attachment: &'a [u8],
}

#[cold]
pub fn malformed() -> Error {
    Error("it sent malformed data".into())
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader { rest: bytes, attachment: &[] }
    }

    /// Reads a message that came in two parts, of which either may be empty.
    pub fn of_parts(front: &'a [u8], back: &'a [u8]) -> Self {
        if front.is_empty() { Reader::new(back) } else { Reader { rest: front, attachment: back } }
    }

    #[inline(always)]
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(malformed)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or_else(malformed)?;
        self.rest = rest;
        Ok(*first)
    }

    #[inline(always)]
    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    #[inline(always)]
    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn field(&mut self) -> Result<&'a [u8]> {
        let len = self.length()?;
        self.bytes(len)
    }

    #[inline(always)]
    fn attachment(&mut self, len: usize) -> Result<&'a [u8]> {
        let attachment = match std::mem::take(&mut self.attachment) {
            [] => self.rest.split_off(self.rest.len().saturating_sub(len)..),
            apart => Some(apart),
        };
        attachment.filter(|attachment| attachment.len() == len).ok_or_else(malformed)
    }

    pub fn version(&mut self) -> Result<()> {
        match self.array()? {
            [VERSION] => Ok(()),
            [other] => {
                Err(Error(format!("it speaks version {other} of the network protocol, not {VERSION}")))
            }
        }
    }

    #[inline]
    pub fn header(&mut self) -> Result<Header> {
        self.version()?;
        let wants_ack = self.array()? != [0];
        let worker = u16::from_le_bytes(self.array()?);
        let pe = u32::from_le_bytes(self.array()?);
        Ok(Header { from: WorkerId { pe, worker }, number: self.u64()?, applied: self.u64()?, wants_ack })
    }

    /// The place that a record `distance` bytes ahead names. It is nonsense unless one does start there.
    #[inline(always)]
    pub fn peek(&self, distance: usize) -> Option<Place> {
        Some(unpack(u64::from_le_bytes(*self.rest.get(distance..)?.first_chunk()?)).1)
    }

    #[inline(always)]
    fn strided(&mut self, first: Place) -> Result<Blocks<Place>> {
        Ok(Blocks { first, block: self.length()?, count: self.length()?, stride: self.u64()? as isize })
    }

    #[inline(always)]
    pub fn record(&mut self) -> Result<Record<'a>> {
        let (kind, place) = unpack(self.u64()?);
        Ok(match kind {
            ATOMIC.. => {
                let op = *AtomicOp::ALL.get(usize::from(kind % WIDE)).ok_or_else(malformed)?;
                let operand = self.u64()?;
                let compare = if op == AtomicOp::CompareSwap { self.u64()? } else { 0 };
                let atomic = Atomic { op, wide: kind & WIDE != 0, operand, compare };
                Record::Atomic { word: place, atomic, fetching: kind & FETCHING != 0 }
            }
            PUT_WORD => Record::Put(Blocks::one(place, 8), self.bytes(8)?),
            PUT | PUT_ATTACHED => {
                let len = self.length()?;
                let data = if kind == PUT { self.bytes(len) } else { self.attachment(len) };
                Record::Put(Blocks::one(place, len), data?)
            }
            PUT_STRIDED => {
                let blocks = self.strided(place)?;
                Record::Put(blocks, self.bytes(blocks.bytes())?)
            }
            GET_WORD => Record::Get(Blocks::one(place, 8)),
            GET => Record::Get(Blocks::one(place, self.length()?)),
            GET_STRIDED => Record::Get(self.strided(place)?),
            REPLY => Record::Reply(self.bytes(place.offset)?),
            REPLY_ATTACHED => Record::Reply(self.attachment(place.offset)?),
            HELLO => Record::Hello(self.bytes(place.offset)?),
            _ => return Err(malformed()),
        })
    }
}
