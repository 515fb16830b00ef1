//! Reading messages and addresses, which may hold anything.

use sshmem::{Atomic, AtomicOp};

use super::*;

/// What is left of a message or an address.
#[derive(Clone)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// The attachment, if the library delivered it apart. Otherwise it ends the rest.
    attachment: &'a [u8],
    /// How many bits a PE's index takes in a repeat.
    index_bits: u32,
    /// The last update that was given in full.
    update: Option<(HostAddress, Atomic)>,
}

#[cold]
pub fn malformed() -> Error {
    Error("it sent malformed data".into())
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader::of_message(bytes, &[], 0)
    }

    /// Reads a message that came in two parts, of which either may be empty, to a host whose PEs need `index_bits`.
    pub fn of_message(front: &'a [u8], back: &'a [u8], index_bits: u32) -> Self {
        let (rest, attachment) = if front.is_empty() { (back, front) } else { (front, back) };
        Reader { rest, attachment, index_bits, update: None }
    }

    #[inline(always)]
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(malformed)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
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

    #[inline]
    pub fn header(&mut self) -> Result<Header> {
        Ok(Header {
            token: Token::from_le_bytes(self.array()?),
            from: WorkerId {
                pe: u32::from_le_bytes(self.array()?),
                worker: u16::from_le_bytes(self.array()?),
            },
            wants_ack: self.array()? != [0; 2],
            number: u32::from_le_bytes(self.array()?),
            applied: u32::from_le_bytes(self.array()?),
        })
    }

    /// The place that a record `distance` bytes ahead names. It is nonsense unless one does start there.
    #[inline(always)]
    pub fn peek(&self, distance: usize) -> Option<HostAddress> {
        let word = u64::from_le_bytes(*self.rest.get(distance..)?.first_chunk()?);
        match word as u8 & (CLASS | FAR) {
            REPEAT => self.repeated(i64::from(word as i32)).map(|(place, _)| place),
            far if far == REPEAT | FAR => self.repeated((word << 16) as i64 >> 16).map(|(place, _)| place),
            _ => Some(unpack(word).1),
        }
    }

    /// What the repeat that is this `number` stands for.
    #[inline(always)]
    fn repeated(&self, number: i64) -> Option<(HostAddress, Atomic)> {
        let ((first, atomic), number) = (self.update?, number >> INDEX_SHIFT);
        let (index, words) = (number as usize & ((1 << self.index_bits) - 1), number >> self.index_bits);
        let offset = first.offset.wrapping_add_signed(words as isize * atomic.width() as isize);
        Some((HostAddress { segment: index * MAX_SEGMENTS + first.segment % MAX_SEGMENTS, offset }, atomic))
    }

    #[inline(always)]
    fn strided(&mut self, first: HostAddress) -> Result<Strided<HostAddress>> {
        Ok(Strided { first, block: self.length()?, count: self.length()?, stride: self.u64()? as isize })
    }

    #[inline(always)]
    pub fn record(&mut self) -> Result<Record<'a>> {
        if let Some(first) = self.rest.first().filter(|&first| first & CLASS == REPEAT) {
            let number = match first & FAR {
                0 => i32::from_le_bytes(self.array()?).into(),
                _ => self
                    .array()
                    .map(|[a, b, c, d, e, f]| i64::from_le_bytes([0, 0, a, b, c, d, e, f]) >> 16)?,
            };
            let (word, atomic) = self.repeated(number).ok_or_else(malformed)?;
            return Ok(Record::Atomic { word, atomic, fetching: false });
        }
        let (kind, place) = unpack(self.u64()?);
        Ok(match kind {
            _ if kind & CLASS != 0 => {
                let op = *AtomicOp::ALL.get(usize::from(kind >> OPERATION_SHIFT)).ok_or_else(malformed)?;
                let operand = self.u64()?;
                let compare = if op == AtomicOp::CompareSwap { self.u64()? } else { 0 };
                let atomic = Atomic { op, wide: kind & WIDE != 0, operand, compare };
                if kind & CLASS == UPDATE {
                    self.update = Some((place, atomic));
                }
                Record::Atomic { word: place, atomic, fetching: kind & CLASS == FETCH }
            }
            PUT_WORD => Record::Put(Strided::one(place, 8), self.bytes(8)?),
            PUT | PUT_ATTACHED => {
                let len = self.length()?;
                let data = if kind == PUT { self.bytes(len) } else { self.attachment(len) };
                Record::Put(Strided::one(place, len), data?)
            }
            PUT_STRIDED => {
                let blocks = self.strided(place)?;
                Record::Put(blocks, self.bytes(blocks.bytes())?)
            }
            GET_WORD => Record::Get(Strided::one(place, 8)),
            GET => Record::Get(Strided::one(place, self.length()?)),
            GET_STRIDED => Record::Get(self.strided(place)?),
            REPLY => Record::Reply(self.bytes(place.offset)?),
            REPLY_ATTACHED => Record::Reply(self.attachment(place.offset)?),
            HELLO => Record::Hello(self.bytes(place.offset)?),
            _ => return Err(malformed()),
        })
    }
}
