//! Runs `programs` in a `job` of threads, over the `fake` transport and over the real `libraries`.

mod fake;
mod job;
mod libraries;
mod programs;

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use proptest::prelude::*;

use crate::Completion::Deferred;
use crate::hosts::Hosts;
use crate::memory::{Blocks, HostMemory, Place};
use crate::transport::SMALL;
use crate::wire::{self, Batch, Header, Reader, WorkerId};
use crate::*;
use fake::{Kind, MAX_ATTACHMENT, MAX_BATCH, MAX_TRANSFER, Switch};
use job::{Cluster, SEGMENT, View, Yield};
use programs::add;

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

fn fake_job(kind: Kind, hosts: &[u64], adjust: impl Fn(&mut Config)) -> (Switch, Vec<job::Pe>) {
    let switch = Switch::default();
    let pes = job::start(hosts, |mut config| {
        adjust(&mut config);
        Opened { config, transport: switch.transport(0, kind) }
    });
    (switch, pes)
}

fn at(pe: u32, offset: usize) -> Remote {
    Remote { pe, segment: 0, offset }
}

fn increment(channel: &Channel, at: Remote) {
    // SAFETY: nothing is fetched.
    unsafe { programs::atomic(channel, at, add(1), null_mut()) }
}

/// A way to wait for operations that must not.
struct Never;

impl Wait for Never {
    fn pause_for(&mut self, pe: u32, _: bool) {
        panic!("it waited for PE {pe}");
    }
}

#[test]
fn every_route_matches_the_model_over_a_transport_that_keeps_no_order() {
    let thresholds = [4, 8, 208, SMALL, MAX_BATCH, MAX_ATTACHMENT & !15, MAX_TRANSFER & !15, 4096, 20_000];
    for (seed, kind) in
        (0..9).zip([Kind::Software, Kind::Hardware, Kind::HardwareAtomics].into_iter().cycle())
    {
        let (switch, batching) = (Switch::default(), if seed < 6 { Batching::Auto } else { Batching::Off });
        let open = |config| Opened {
            config: Config { batching, ..config },
            transport: switch.transport(seed, kind),
        };
        job::run(&job::start(&[0, 1, 0, 1, 2], open), |pe| programs::all(pe, seed * 100, 300, &thresholds));
    }
}

#[test]
fn small_operations_share_messages_unless_batching_is_off() {
    let messages = |batching| {
        let (switch, pes) = fake_job(Kind::Software, &[0, 1], |config| config.batching = batching);
        let channel = pes[0].network.channel(false);
        (0..3000).for_each(|_| increment(&channel, at(1, 0)));
        channel.quiet(None, &mut Yield).unwrap();
        assert_eq!(pes[0].cluster.word(at(1, 0)).load(Relaxed), 3000);
        switch.messages()
    };
    assert!(messages(Batching::Auto) < 1000);
    assert!(messages(Batching::Off) >= 3000);
}

#[test]
fn batches_and_endpoints_are_for_hosts() {
    for kind in [Kind::Software, Kind::Hardware] {
        let (switch, pes) = fake_job(kind, &[0, 1, 1, 1, 1, 1, 1, 1, 1, 2], |_| {});
        let (channel, mut got) = (pes[0].network.channel(false), [[0; 8]; 400]);
        channel.session(true);
        for (index, dest) in (0..).zip(&mut got) {
            increment(&channel, at(1 + index % 8, 0));
            // SAFETY: the destination outlives the quiet.
            unsafe {
                channel.get(
                    dest.as_mut_ptr(),
                    at(1 + index % 8, 0),
                    ByteStrides::contiguous(8),
                    Deferred,
                    &mut Yield,
                )
            }
            .unwrap();
        }
        channel.quiet(None, &mut Yield).unwrap();
        assert!(
            (1..=8).all(|pe| pes[0].cluster.word(at(pe, 0)).load(Relaxed) == 50)
                && got[399] == 50u64.to_ne_bytes()
        );
        assert!(switch.messages() < 200, "{}", switch.messages());
        assert_eq!(
            pes.iter().map(|pe| pe.network.endpoints()).collect::<Vec<_>>(),
            [1, 1, 0, 0, 0, 0, 0, 0, 0, 0]
        );
    }
}

#[test]
fn a_gateway_wakes_the_pe_that_it_writes_to() {
    let (_, pes) = fake_job(Kind::Software, &[0, 1, 1], |_| {});
    let (sleepers, channel) = (pes[2].network.sleepers(), pes[0].network.channel(false));
    let announced = sleepers.announce();
    increment(&channel, at(2, 0));
    assert!(sleepers.sleep(announced, Duration::from_secs(30)));
    assert_eq!((pes[2].cluster.word(at(2, 0)).load(Relaxed), pes[2].network.endpoints()), (1, 0));
}

#[test]
fn the_short_path_takes_over_after_first_contact() {
    for kind in [Kind::Software, Kind::HardwareAtomics] {
        let (_, pes) = fake_job(kind, &[0, 1], |_| {});
        let channel = pes[0].network.channel(false);
        // SAFETY: nothing is fetched.
        let is_short = |pe| unsafe { programs::try_atomic(&channel, at(pe, 0), add(1), null_mut()) };
        assert!(!is_short(1) && !is_short(2) && !is_short(u32::MAX));
        programs::wait_until(|| {
            channel.quiet(None, &mut Yield).unwrap();
            increment(&channel, at(1, 0));
            is_short(1)
        });
    }
}

#[test]
fn signals_and_atomics_do_not_wait_for_a_silent_peer() {
    for kind in [Kind::Software, Kind::Hardware, Kind::HardwareAtomics] {
        let (switch, pes) = fake_job(kind, &[0, 1], |_| {});
        let (channel, data) = (pes[0].network.channel(false), vec![7; SEGMENT / 2]);
        switch.set_unplugged(1, true);
        // SAFETY: the data outlives the quiet, and nothing is fetched.
        unsafe {
            channel
                .put_signal(
                    Some((at(1, 8), data.as_ptr(), data.len())),
                    (at(1, 0), add(1)),
                    Deferred,
                    &mut Never,
                )
                .unwrap();
            channel.fence(&mut Never).unwrap();
            channel.atomic(at(1, 0), add(1), null_mut(), &mut Never).unwrap();
        }
        switch.set_unplugged(1, false);
        programs::wait_until(|| pes[1].cluster.word(at(1, 0)).load(Relaxed) == 2);
        assert_eq!(pes[1].cluster.word(at(1, SEGMENT / 2)).load(Relaxed), 0x0707_0707_0707_0707);
        channel.quiet(None, &mut Yield).unwrap();
    }
}

#[test]
fn a_stream_to_one_pe_does_not_starve_its_neighbour() {
    for (streamed, signalled) in [(1, 2), (2, 1)] {
        let (switch, pes) = fake_job(Kind::Software, &[0, 1, 1], |_| {});
        let (channel, data) = (pes[0].network.channel(false), vec![7; 20 * MAX_ATTACHMENT]);
        // SAFETY: the data outlives the quiet.
        let put = || unsafe {
            channel
                .put(
                    at(streamed, 8),
                    data.as_ptr(),
                    ByteStrides::contiguous(data.len()),
                    Deferred,
                    &mut Yield,
                )
                .unwrap()
        };
        switch.set_unplugged(1, true);
        (0..40).for_each(|_| put());
        increment(&channel, at(signalled, 0));
        (0..5).for_each(|_| put());
        increment(&channel, at(streamed, 0));
        increment(&channel, at(signalled, 0));
        switch.set_unplugged(1, false);
        let count = |pe| pes[0].cluster.word(at(pe, 0)).load(Relaxed);
        programs::wait_until(|| count(streamed) == 1);
        assert_eq!(count(signalled), 2);
        channel.quiet(None, &mut Yield).unwrap();
    }
}

#[test]
fn a_peer_that_never_answers_is_given_up_unless_it_is_stopped() {
    for kind in [Kind::Software, Kind::HardwareAtomics] {
        let (switch, pes) =
            fake_job(kind, &[0, 1, 2], |config| config.link_timeout = Duration::from_millis(50));
        let (cluster, since) = (&pes[0].cluster, Instant::now());
        switch.set_unplugged(2, true);
        cluster.stopped.store(true, Relaxed);
        let why = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(300));
                cluster.stopped.store(false, Relaxed);
            });
            (
                pes[1].network.channel(false).fetch(at(2, 0), add(1), &mut Yield).unwrap_err().0,
                since.elapsed(),
            )
        });
        assert_eq!(why.0, "PE 1 cannot reach PE 2: no answer in 0.05 s (SHMEM_LINK_TIMEOUT)");
        assert!(why.1 > Duration::from_millis(300));
    }
}

#[test]
fn the_target_refuses_what_is_outside_its_memory() {
    let refusal = |place: Place, version| {
        let (switch, pes) = fake_job(Kind::Software, &[0, 1], |_| {});
        let mut batch = Batch::default();
        batch.open(Vec::new(), MAX_BATCH);
        batch.atomic(place, add(1), null_mut()).unwrap();
        let mut message =
            batch.seal(Header { from: WorkerId::first(0), number: 1, applied: 0, wants_ack: false });
        message[0] = version;
        switch.deliver(1, &message, &[]);
        pes[1].network.channel(false).fetch(at(0, 0), add(0), &mut Yield).unwrap_err().0
    };
    let outside = "PE 1 refused a message from PE 0: an access at offset 1048576 of segment 0 is outside symmetric memory";
    assert_eq!(refusal(Place::new(0, 0, SEGMENT), wire::VERSION), outside);
    assert!(refusal(Place::new(0, 3, 0), wire::VERSION).contains("outside symmetric memory"));
    assert!(refusal(Place::new(1, 0, 0), wire::VERSION).contains("outside symmetric memory"));
    assert!(refusal(Place::new(0, 0, 4), wire::VERSION).contains("not aligned"));
    assert!(refusal(Place::new(0, 0, 0), 9).contains("version 9 of the network protocol"));
}

#[test]
fn an_unknown_forced_mode_is_named() {
    for word in ["fast", "max_msg_size=8", "max_msg_size=x"] {
        let why =
            open(Config { ofi_force: Some(format!("mr_local,{word}")), ..job::config(0, 1) }).err().unwrap();
        assert!(why.0.starts_with(&format!("SHMEM_OFI_FORCE: \"{word}\" is not one of")), "{why}");
    }
}

#[test]
fn blocks_are_found_exactly_when_all_of_them_are_inside() {
    let hosts = Arc::new(Hosts::new(0, 1, |_| 0));
    let (mut memory, mut random) =
        (HostMemory::new(Arc::new(View(Cluster::new(&[0]), 0)), hosts), Random::new(1));
    for _ in 0..5000 {
        let offset = [0, SEGMENT - 100][random.below(2)] + random.below(120);
        let (block, count) = (1 + random.below(20), 1 + random.below(8));
        let stride = [random.below(60) as isize - 30, random.next() as isize][random.below(2)];
        let mut starts = (0..count).map(|index| offset as i128 + index as i128 * stride as i128);
        let inside = starts.all(|start| start >= 0 && start + block as i128 <= SEGMENT as i128);
        let blocks = Blocks { first: Place::new(0, 0, offset), block, count, stride };
        assert_eq!(memory.locate(blocks).is_ok(), inside, "{blocks:?}");
        if random.below(4) == 0 {
            memory.notify();
        }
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
    fn reading_any_bytes_fails_or_advances(bytes in prop::collection::vec(prop_oneof![0..9u8, any::<u8>()], 0..64)) {
        let mut reader = Reader::new(&bytes);
        prop_assert!(reader.record().is_err() || reader.rest.len() + 8 <= bytes.len());
    }
}
