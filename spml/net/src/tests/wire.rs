//! Records, and what a target does with those that are wrong.

use std::ptr::null_mut;

use fastrand::Rng;
use sshmem::Atomic;

use super::job::*;
use crate::memory::HostAddress;
use crate::simulation::{Fabric, Setup};
use crate::wire::{Batch, Header, Reader, Record, WorkerId};
use crate::{ByteStrides, Completion, Remote};

#[test]
fn updates_come_back_as_they_were_written_however_they_are_packed() {
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let (index_bits, offset_bits) = (random.u32(..=12), random.u32(3..=44));
        let mut batch = Batch::new(index_bits);
        batch.open(Vec::new(), 1 << 20);
        let (mut atomic, mut segment) = (add(1), 0);
        let mut update = || {
            if random.u8(..20) == 0 {
                (atomic, segment) = (Atomic { wide: random.bool(), ..add(random.u64(..2)) }, random.u8(..2));
            }
            let offset = random.usize(..1 << offset_bits) / atomic.width() * atomic.width();
            let word = HostAddress::new(random.u16(..1 << index_bits), segment, offset);
            batch.fit(|batch| batch.atomic(word, atomic, null_mut())).unwrap();
            Record::Atomic { word, atomic, fetching: false }
        };
        let written = [(); 200].map(|()| update());
        let header = Header { token: 5, from: WorkerId::first(3), wants_ack: true, number: 2, applied: 1 };
        let message = batch.seal(header);
        let mut reader = Reader::of_message(&message, &[], index_bits);
        assert_eq!(reader.header(), Ok(header));
        assert!(written.into_iter().all(|record| reader.record() == Ok(record)) && reader.rest.is_empty());
        assert!(index_bits + offset_bits > 45 || message.len() < 200 * 8, "{} bytes", message.len());
    }
}

#[test]
fn reading_any_bytes_fails_or_advances() {
    let mut random = Rng::with_seed(1);
    for _ in 0..5000 {
        let bytes: Vec<_> = (0..random.u8(..64)).map(|_| [0, random.u8(..)][random.usize(..2)]).collect();
        let mut reader = Reader::new(&bytes);
        while let before = reader.rest.len()
            && reader.record().is_ok()
        {
            assert!(reader.rest.len() + 4 <= before);
        }
    }
}

#[test]
fn the_target_refuses_an_atomic_outside_its_memory_or_out_of_line() {
    let refusal = |at: Remote| {
        let mut job = TestJob::new(Setup::new(&[0, 1], Fabric::Messages, 0));
        job.run(0, move |pe, channel, _| channel.fetch(at, add(1), pe).map(drop)).unwrap_err().0
    };
    let outside = "PE 1 refused a message from PE 0: an access at offset 1048576 of segment 0 is outside symmetric memory";
    assert_eq!(refusal(at(1, SEGMENT)), outside);
    assert!(refusal(Remote { segment: 3, ..at(1, 0) }).contains("outside symmetric memory"));
    assert!(refusal(at(1, 4)).contains("not aligned"));
}

#[test]
fn blocks_are_taken_exactly_when_all_of_them_are_inside() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let offset = [0, SEGMENT - 100][random.usize(..2)] + random.usize(..120);
        let (block, count) = (random.usize(1..=20), random.usize(1..=8));
        let remote = [random.isize(-30..30), random.isize(..) >> 4][random.usize(..2)];
        let mut starts = (0..count).map(|index| offset as i128 + index as i128 * remote as i128);
        let inside = starts.all(|start| start >= 0 && start + block as i128 <= SEGMENT as i128);
        let shape = ByteStrides { block, count, local: 0, remote };
        let outcome = TestJob::new(Setup::new(&[0, 1], Fabric::Messages, 0)).run(0, move |pe, channel, _| {
            // SAFETY: the source has a block, and the put is done with it on return.
            unsafe { channel.put(at(1, offset), [0; 20].as_ptr(), shape, Completion::Blocking, pe) }?;
            channel.quiet(None, pe)
        });
        assert_eq!(outcome.is_ok(), inside, "{shape:?} at {offset}");
    }
}
