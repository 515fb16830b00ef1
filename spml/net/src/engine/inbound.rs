//! Applying the messages that arrive: only this job's, in the order they were sent, and checking every offset.
//!
//! This runs within the worker's poll, on the library's own buffer. Answers are posted when that has returned.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::fence;

use super::Engine;
use super::connection::{Attachment, ConnectionId, State};
use crate::memory::Strided;
use crate::types::{Error, Result};
use crate::wire::{Address, Header, Reader, Record, malformed};

/// How far ahead the word of an atomic is fetched, in bytes of records: the processor cannot overlap their cache
/// misses by itself. It is a multiple of the usual records' sizes.
const LOOKAHEAD: usize = 16 * 12 * 2;

/// How many windows ahead of its turn a message may come. While one is missing, the sender can send a window of its own,
/// and fewer than 16 in answer to each of a window from here.
pub const WINDOWS_AHEAD: u64 = 17;

impl Engine {
    pub(super) fn receive(&mut self, front: &[u8], back: &[u8]) -> Result<()> {
        let (me, mut records) = (self.me.pe, Reader::of_message(front, back, self.index_bits));
        // Anyone who can reach the port can send something, as can a PE of the job that had the port before.
        let is_ours =
            |header: &Header| header.token == self.env.token && header.from.pe < self.env.config.n_pes;
        let Some(header) = records.header().ok().filter(is_ours) else { return Ok(()) };
        let refused = |why| Error(format!("PE {me} refused a message from PE {}: {why}", header.from.pe));
        let id = self.connection_id(header.from);
        let connection = &mut self.connections[id];
        match u64::from(header.number.wrapping_sub((connection.applied + 1) as u32)) {
            0 => {}
            ahead if ahead < WINDOWS_AHEAD * self.limits.window => {
                connection.early.insert(connection.applied + 1 + ahead, [front, back].concat());
                return Ok(());
            }
            _ => return Err(refused(Error("it is a duplicate, or too many before it are missing".into()))),
        }
        let mut answer = self.apply(id, header, &records).map_err(refused)?;
        while let connection = &mut self.connections[id]
            && let Some(next) = connection.early.remove(&(connection.applied + 1))
        {
            let mut records = Reader::of_message(&next, &[], self.index_bits);
            answer |= self.apply(id, records.header()?, &records).map_err(refused)?;
        }
        if answer {
            self.send(id, false);
        }
        Ok(())
    }

    /// Says whether the sender is waiting for an answer.
    fn apply(&mut self, id: ConnectionId, header: Header, records: &Reader) -> Result<bool> {
        // A copy can live in registers, which the caller's cannot.
        let (mut records, mut answer) = (records.clone(), header.wants_ack);
        while !records.rest.is_empty() {
            match records.record()? {
                Record::Atomic { word, atomic, fetching } => {
                    records.peek(LOOKAHEAD).inspect(|&place| self.memory.prefetch(place));
                    let word = self.memory.locate_word(word, atomic.width())?;
                    if fetching {
                        // SAFETY: the word is aligned and lies in a segment.
                        let mut old = atomic.to_bytes(unsafe { atomic.fetch(word) });
                        self.reply(id, Strided::one(old.as_mut_ptr(), atomic.width()))?;
                        answer = true;
                    } else {
                        // SAFETY: as above.
                        unsafe { atomic.update(word) };
                    }
                }
                Record::Put(to, data) => {
                    let dest = self.memory.locate(to)?;
                    // Whoever sees these bytes must also see those of the records before.
                    fence(Release);
                    // SAFETY: the blocks lie in a segment, and the record has data for all of them.
                    unsafe { dest.scatter(data.as_ptr()) };
                }
                Record::Get(from) => {
                    records.peek(LOOKAHEAD).inspect(|&place| self.memory.prefetch(place));
                    let source = self.memory.locate(from)?;
                    self.reply(id, source)?;
                    // The sender may have read a flag, and a later record may read what the flag guards.
                    fence(Acquire);
                    answer = true;
                }
                Record::Reply(data) => self.connections[id].deliver(data)?,
                Record::Hello(address) => {
                    let connection = &mut self.connections[id];
                    if matches!(connection.state, State::Unknown) {
                        connection.token = Address::parse(address)?.token;
                        connection.state = State::Greeted(address.to_vec());
                    }
                }
            }
        }
        // Only now, so that a batch that left full of replies meanwhile did not claim to have them all.
        let connection = &mut self.connections[id];
        connection.applied += 1;
        connection.acknowledge(header.applied);
        if let Some((_, sent)) = connection.timed.take_if(|(number, _)| *number <= connection.acknowledged) {
            self.round_trip.note(self.env.job.now() - sent);
        }
        Ok(answer)
    }

    /// Answers with `source`. If that is too long to copy, it must lie in a segment.
    #[inline(always)]
    fn reply(&mut self, id: ConnectionId, source: Strided) -> Result<()> {
        let batch = &mut self.connections[id].batch;
        // SAFETY: the blocks are a segment's, or the caller's own.
        if source.bytes() <= self.limits.copied && batch.fit(|batch| unsafe { batch.reply(source) }).is_some()
        {
            return Ok(());
        }
        self.reply_in_new_batch(id, source).ok_or_else(malformed)
    }

    #[inline(never)]
    fn reply_in_new_batch(&mut self, id: ConnectionId, source: Strided) -> Option<()> {
        self.open_batch(id);
        let connection = &mut self.connections[id];
        if source.bytes() <= self.limits.copied {
            // SAFETY: as in `reply`.
            return connection.batch.fit(|batch| unsafe { batch.reply(source) });
        }
        let data = ptr::slice_from_raw_parts(source.first, source.block);
        (source.count == 1 && data.len() <= self.limits.piece).then_some(())?;
        connection.attach(Attachment { data, counter: None }, |batch| batch.reply_attached(data.len()))
    }
}
