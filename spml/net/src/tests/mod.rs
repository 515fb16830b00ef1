//! Runs `programs` in a `job` of threads, over the `fake` transport and over the real `libraries`.

mod fake;
mod job;
mod libraries;
mod programs;

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use proptest::prelude::*;

use crate::engine::Engine;
use crate::memory::Memory;
use crate::wire::{self, Header, Reader, Span, Station};
use crate::*;
use fake::Fabric;
use job::SEGMENT;

/// A small seeded generator (xorshift).
pub struct Random(u64);

impl Random {
    fn new(seed: u64) -> Random {
        Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() >> 16) as usize % limit
    }
}

fn fake_job(n_pes: u32, adjust: impl Fn(&mut Config)) -> (Fabric, Vec<job::Pe>) {
    let fabric = Fabric::default();
    let pes = job::start(n_pes, |mut config| {
        adjust(&mut config);
        Opened { config, transport: fabric.transport(0, false, false) }
    });
    (fabric, pes)
}

fn at(pe: u32, offset: usize) -> Remote {
    Remote { pe, segment: 0, offset }
}

#[test]
fn order_holds_over_a_transport_that_keeps_none() {
    let kinds = [(false, false), (true, false), (true, true)];
    for (seed, (hardware, native_atomics)) in (0..6).zip(kinds.into_iter().cycle()) {
        let (fabric, batching) = (Fabric::default(), if seed < 3 { Batching::Auto } else { Batching::Off });
        let pes = job::start(3, |config| Opened {
            config: Config { batching, ..config },
            transport: fabric.transport(seed, hardware, native_atomics),
        });
        job::run(&pes, |pe| programs::all(pe, seed * 10, 400));
    }
}

#[test]
fn small_operations_share_messages_unless_batching_is_off() {
    let messages = |batching| {
        let (fabric, pes) = fake_job(2, |config| config.batching = batching);
        let channel = pes[0].network.channel(false).unwrap();
        (0..3000).for_each(|_| channel.atomic(at(1, 0), programs::add(1)).unwrap());
        channel.quiet().unwrap();
        assert_eq!(pes[1].word(at(1, 0)).load(Relaxed), 3000);
        fabric.messages()
    };
    assert!(messages(Batching::Auto) < 1000);
    assert!(messages(Batching::Off) >= 3000);
}

#[test]
fn only_peers_that_are_used_get_endpoints() {
    let (_, pes) = fake_job(4, |_| {});
    pes[0].network.channel(false).unwrap().fetch(at(2, 0), programs::add(1)).unwrap();
    assert_eq!(pes.iter().map(|pe| pe.network.endpoints()).collect::<Vec<_>>(), [1, 0, 1, 0]);
}

#[test]
fn a_peer_that_never_answers_is_given_up() {
    let (fabric, pes) = fake_job(3, |config| config.connect_timeout = Duration::from_millis(50));
    fabric.unplug(2);
    let why = pes[1].network.channel(false).unwrap().fetch(at(2, 0), programs::add(1)).unwrap_err();
    assert_eq!(why.0, "PE 1 cannot reach PE 2: no answer in 0.05 s (SHMEM_CONNECT_TIMEOUT)");
}

#[test]
fn the_target_refuses_what_is_outside_its_memory() {
    let refusal = |place: Remote, version| {
        let (fabric, pes) = fake_job(2, |_| {});
        let mut message = vec![0; Header::LEN];
        Header { from: Station { pe: 0, lane: 0 }, number: 1, applied: 0, wants_ack: false }
            .write(&mut message);
        wire::write_atomic(&mut message, place, programs::add(1), false);
        message[0] = version;
        fabric.deliver(1, &message);
        pes[1].network.channel(false).unwrap().fetch(at(0, 0), programs::add(0)).unwrap_err().0
    };
    let outside = "PE 1 refused a message from PE 0: an access of 8 bytes at offset 1048576 of segment 0 is outside symmetric memory";
    assert_eq!(refusal(at(1, SEGMENT), wire::VERSION), outside);
    assert!(refusal(Remote { segment: 3, ..at(1, 0) }, wire::VERSION).contains("outside symmetric memory"));
    assert!(refusal(at(1, 4), wire::VERSION).contains("not aligned"));
    assert!(refusal(at(1, 0), 9).contains("version 9 of the network protocol"));
}

#[test]
fn answering_peers_leaves_room_for_operations_of_its_own() {
    let fabric = Fabric::default();
    let transport = fabric.transport(0, false, false);
    let mut bytes = [0u8; 400];
    let regions = [Region { base: bytes.as_mut_ptr(), len: bytes.len() }; 3];
    // SAFETY: the bytes outlive both.
    let (worker, memory) = unsafe { (transport.worker(&regions).unwrap(), Memory::new(regions)) };
    let card = worker.card().to_vec();
    let mut engine = Engine::new(worker, transport.capabilities(), &job::config(0, 2), 0, memory);
    // The worker stands in for the peer too, and must not hear itself.
    fabric.unplug(0);
    let link = engine.greet(1, &card).unwrap();

    let mut message = vec![0; Header::LEN];
    Header { from: Station { pe: 1, lane: 0 }, number: 1, applied: 0, wants_ack: false }.write(&mut message);
    (0..20).for_each(|_| wire::write_get(&mut message, Span::new(at(0, 0), Strides::contiguous(400))));
    fabric.deliver(0, &message);
    engine.poll().unwrap();
    assert!(engine.has_room(link));
}

#[test]
fn an_unknown_forced_mode_is_named() {
    for word in ["fast", "max_msg_size=8", "max_msg_size=x"] {
        let why =
            open(Config { ofi_force: Some(format!("mr_local,{word}")), ..job::config(0, 1) }).err().unwrap();
        assert!(why.0.starts_with(&format!("SHMEM_OFI_FORCE: \"{word}\" is not one of")), "{why}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2000,
        ..Default::default()
    })]

    #[test]
    fn a_span_is_found_exactly_when_all_its_blocks_are_inside(
        offset in 0..120usize,
        block in 1..20usize,
        count in 1..8usize,
        stride in prop_oneof![-30..30isize, any::<isize>()],
    ) {
        // SAFETY: nothing is read or written.
        let memory = unsafe { Memory::new([Region { base: std::ptr::null_mut(), len: 100 }; 3]) };
        let mut starts = (0..count).map(|index| offset as i128 + index as i128 * stride as i128);
        let inside = starts.all(|start| start >= 0 && start + block as i128 <= 100);
        prop_assert_eq!(memory.locate(Span { segment: 0, offset, block, count, stride }).is_ok(), inside);
    }

    #[test]
    fn reading_any_bytes_fails_or_advances(bytes in prop::collection::vec(prop_oneof![0..6u8, any::<u8>()], 0..64)) {
        let mut reader = Reader(&bytes);
        prop_assert!(reader.record().is_err() || reader.0.len() + 8 <= bytes.len());
    }
}
