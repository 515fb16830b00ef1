//! Applying the messages that arrive: in the order they were sent, and checking every offset.

use super::{Engine, LinkId};
use crate::wire::{self, RECORD_OVERHEAD, Reader, Record, malformed};
use crate::{Error, Result};

/// How many records ahead of the one being applied are being fetched.
const LOOKAHEAD: usize = 12;

impl Engine {
    pub(super) fn receive(&mut self, message: &[u8]) -> Result<()> {
        let me = self.me.pe;
        let header = Reader(message)
            .header()
            .map_err(|why| Error(format!("PE {me} cannot understand a peer: {why}")))?;
        let id = self.link_id(header.from);
        if header.number != self.links[id].applied + 1 {
            self.links[id].early.insert(header.number, message.to_vec());
            return Ok(());
        }
        let refused = |why| Error(format!("PE {me} refused a message from PE {}: {why}", header.from.pe));
        let mut answer = self.apply(id, message).map_err(refused)?;
        while let link = &mut self.links[id]
            && let Some(next) = link.early.remove(&(link.applied + 1))
        {
            answer |= self.apply(id, &next).map_err(refused)?;
        }
        if answer {
            self.send(id, false);
        }
        Ok(())
    }

    /// Says whether the sender is waiting for an answer.
    fn apply(&mut self, id: LinkId, message: &[u8]) -> Result<bool> {
        let mut records = Reader(message);
        let header = records.header()?;
        let mut answer = header.wants_ack;
        let mut ahead = Reader(records.0);
        (0..LOOKAHEAD).for_each(|_| self.prefetch(&mut ahead));
        while !records.0.is_empty() {
            self.prefetch(&mut ahead);
            match records.record()? {
                // SAFETY: the blocks lie in a region, and the record has data for all of them.
                Record::Put(span, data) => unsafe { self.memory.locate(span)?.scatter(data) },
                Record::Atomic { word, atomic, fetching } => {
                    let old = self.memory.update(word, atomic)?;
                    if fetching {
                        self.reply(id, word.block)?.extend_from_slice(&atomic.image(old)[..word.block]);
                        answer = true;
                    }
                }
                Record::Get(span) => {
                    let source = self.memory.locate(span)?;
                    // SAFETY: the blocks lie in a region.
                    unsafe { source.gather(self.reply(id, source.bytes())?) };
                    answer = true;
                }
                Record::Reply(data) => {
                    let dest = self.links[id].awaited.pop_front();
                    let dest = dest.filter(|dest| dest.bytes() == data.len()).ok_or_else(malformed)?;
                    self.awaited_bytes -= data.len() + RECORD_OVERHEAD;
                    self.links[id].awaited_bytes -= data.len() + RECORD_OVERHEAD;
                    // SAFETY: the promise made when the reply was asked for; the lengths agree.
                    unsafe { dest.scatter(data) };
                }
                Record::Hello(card) if self.links[id].endpoint.is_none() => self.connect(id, card),
                Record::Hello(_) => {}
            }
        }
        // Only now, so that a batch that left full of replies meanwhile did not claim to have them all.
        self.links[id].applied = header.number;
        self.links[id].acknowledged = header.applied.min(self.links[id].sent);
        Ok(answer)
    }

    /// Starts to fetch the word of the next record, if it is an atomic: the processor cannot overlap their
    /// cache misses by itself.
    #[inline]
    fn prefetch(&self, records: &mut Reader) {
        if !records.0.is_empty() {
            match records.record() {
                Ok(Record::Atomic { word, .. }) => self.memory.prefetch(word),
                Ok(_) => {}
                Err(_) => records.0 = &[],
            }
        }
    }

    fn reply(&mut self, id: LinkId, len: usize) -> Result<&mut Vec<u8>> {
        if len > self.max_message {
            return Err(malformed());
        }
        let batch = self.batch(id, len);
        wire::begin_reply(batch, len);
        Ok(batch)
    }
}
