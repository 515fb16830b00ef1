//! Mailboxes over the real engines, on a simulated network. `SEED=N` runs one seed, and `SEEDS=N` so many.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use mailbox::{Hosts, Link, Office};
use spml_net::simulation::{Fabric, Faults, Pe, Setup, Simulation, Usage, for_each_seed};
use spml_net::{Channel, Remote};
use sshmem::Span;

const MIB: usize = 1 << 20;

/// What the members of a simulated job share.
struct Job {
    host_of: Vec<u32>,
    areas: Vec<Vec<u8>>,
    /// By wave, how many members have come and what their counts add up to.
    waves: RefCell<Vec<(usize, [u64; 2])>>,
}

impl Job {
    fn area(&self, rank: u32) -> usize {
        self.areas[rank as usize].as_ptr().expose_provenance().next_multiple_of(64)
    }
}

/// A member's link.
struct Wire {
    job: Rc<Job>,
    pe: Pe<'static>,
    channel: Channel,
}

// SAFETY: the job keeps each member's area, which starts as zeros.
unsafe impl Link for Wire {
    fn near(&self, rank: u32) -> *mut u8 {
        assert_eq!(self.job.host_of[rank as usize], self.job.host_of[self.pe.me as usize]);
        std::ptr::with_exposed_provenance_mut(self.job.area(rank))
    }

    fn post(&self, pe: u32, offset: usize, data: &[u8]) {
        self.channel.post(Remote { pe, segment: 0, offset }, data, &mut { self.pe }).unwrap();
    }

    fn dispatch(&self) {
        self.channel.dispatch(&mut { self.pe }).unwrap();
    }

    fn wait(&self, _: Option<u32>, mut done: impl FnMut() -> bool) {
        self.dispatch();
        let began = self.pe.now();
        while !done() {
            let waited = self.pe.now() - began;
            assert!(waited < Duration::from_secs(60), "PE {} hangs", self.pe.me);
            self.pe.compute(Duration::from_micros(20) + waited);
        }
    }

    fn handle(&self, _: u32, handler: impl FnOnce()) {
        handler();
    }
}

struct Member {
    wire: Wire,
    office: Office,
    waves: Cell<usize>,
    drains: Cell<u8>,
    most_bytes: Cell<usize>,
}

impl Member {
    fn open(
        self: &Rc<Self>,
        item_size: usize,
        mut handler: impl FnMut(&Member, &[u8], u32) + 'static,
    ) -> u16 {
        let member = Rc::downgrade(self);
        let handler = move |items: &[u8], from| handler(&member.upgrade().unwrap(), items, from);
        self.office.open(item_size, Box::new(handler)).unwrap().0
    }

    fn queue(&self, mailbox: u16, items: &[u8], rank: u32) {
        self.office.queue(&self.wire, mailbox, items, rank);
        self.most_bytes.update(|most| most.max(self.office.bytes()));
    }

    fn send(&self, mailbox: u16, items: &[u8], rank: u32) {
        self.queue(mailbox, items, rank);
        self.office.keep_pace(&self.wire, rank);
    }

    fn drain(&self) {
        let job = &self.wire.job;
        self.office.drain(&self.wire, |counts| {
            let wave = self.waves.replace(self.waves.get() + 1);
            let mut waves = job.waves.borrow_mut();
            let len = waves.len().max(wave + 1);
            waves.resize(len, Default::default());
            waves[wave] = (waves[wave].0 + 1, [0, 1].map(|index| waves[wave].1[index] + counts[index]));
            drop(waves);
            self.office.serve_until(&self.wire, None, || job.waves.borrow()[wave].0 == job.areas.len());
            job.waves.borrow()[wave].1
        });
        self.drains.update(|drains| drains + 1);
    }
}

fn hosts(setup: &Setup) -> Hosts {
    Hosts::new(setup.hosts.iter().copied())
}

/// Runs `program` on every member. Gives the most memory that an office took, and what each host used.
fn run(setup: Setup, hosts: Hosts, program: impl Fn(&Rc<Member>) + 'static) -> (usize, Vec<Usage>) {
    let areas = setup.hosts.iter().map(|_| vec![0; hosts.area_len() + 64]).collect();
    let job = Rc::new(Job { host_of: setup.hosts.clone(), areas, waves: RefCell::default() });
    let segments = |pe| std::array::from_fn(|_| Span { start: job.area(pe), len: hosts.area_len() });
    // SAFETY: the job, which has the segments, is dropped after the simulation.
    let mut simulation = unsafe { Simulation::new(setup, segments) };
    let (program, most_bytes) = (Rc::new(program), Rc::new(Cell::new(0)));
    for rank in 0..job.areas.len() as u32 {
        let (job, hosts, program, most_bytes) =
            (job.clone(), hosts.clone(), program.clone(), most_bytes.clone());
        let mut channel = simulation.channel(rank);
        channel.batch_everything();
        simulation.spawn(rank, move |pe| {
            // SAFETY: the member is dropped before this thread ends, and handlers have only weak references to it.
            let wire = Wire { job, channel, pe: unsafe { std::mem::transmute::<Pe<'_>, Pe<'static>>(pe) } };
            // SAFETY: the office is given no other link, and the link keeps the job.
            let office = unsafe { Office::new(&wire, hosts, rank) };
            let member =
                Rc::new(Member { wire, office, waves: 0.into(), drains: 0.into(), most_bytes: 0.into() });
            program(&member);
            assert_eq!((member.office.any_unsent(), member.office.any_unhandled()), (None, None));
            most_bytes.update(|most| member.most_bytes.get().max(most));
            member.wire.channel.quiet(None, &mut { pe })
        });
    }
    simulation.run().unwrap();
    (most_bytes.get(), simulation.usage())
}

/// Items that fit a lane evenly and unevenly, one that needs alignment, one too long for a tiny frame, and messages.
const ITEM_SIZES: [usize; 5] = [8, 12, 128, 700, 0];
const ROUNDS: u8 = 3;

/// What has been sent and handled in the whole job.
#[derive(Default)]
struct Ledger {
    /// By sender, receiver and mailbox, the counts of items sent and handled.
    streams: HashMap<(u32, u32, u16), [u32; 2]>,
    /// By round, the items that have not been handled yet.
    outstanding: [usize; ROUNDS as usize],
}

impl Ledger {
    /// An item has its number in its stream, its round, the hops that it has left and its length; and then its number again.
    fn item(&mut self, stream: (u32, u32, u16), round: u8, hops: u8, len: usize) -> Vec<u8> {
        let [sent, _] = self.streams.entry(stream).or_default();
        let mut item = [&sent.to_le_bytes()[..], &[round, hops], &(len as u16).to_le_bytes()].concat();
        item.resize(len, *sent as u8);
        *sent += 1;
        self.outstanding[usize::from(round)] += 1;
        item
    }

    /// Checks an item, and gives the hops that it has left.
    fn check(&mut self, stream: (u32, u32, u16), round: u8, item: &[u8]) -> u8 {
        let [_, handled] = self.streams.get_mut(&stream).unwrap();
        assert_eq!(item[..4], handled.to_le_bytes(), "an item of {stream:?} is out of order");
        assert_eq!(item[4], round, "an item was handled in another round than its own");
        assert_eq!(item[6..8], (item.len() as u16).to_le_bytes());
        assert!(item[8..].iter().all(|&byte| byte == *handled as u8));
        *handled += 1;
        self.outstanding[usize::from(round)] -= 1;
        item[5]
    }
}

/// Queues one to three items, or a message, through any mailbox to any member, which it gives.
fn queue_at_random(member: &Member, ledger: &RefCell<Ledger>, random: &mut Rng, hops: u8) -> u32 {
    let (mailbox, to) =
        (random.u16(..ITEM_SIZES.len() as u16), random.u32(..member.wire.job.areas.len() as u32));
    let (count, len) = match ITEM_SIZES[usize::from(mailbox)] {
        0 => (1, [random.usize(8..40), random.usize(250..260), random.usize(8..3000)][random.usize(..3)]),
        size => (random.usize(1..=3), size),
    };
    let item = |_| ledger.borrow_mut().item((member.wire.pe.me, to, mailbox), member.drains.get(), hops, len);
    member.queue(mailbox, &Vec::from_iter((0..count).map(item)).concat(), to);
    to
}

fn random_program(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let faults = Faults::random(&mut random, seed.is_multiple_of(5));
    let fabric = [Fabric::Messages, Fabric::Rdma, Fabric::RdmaWithAtomics][seed as usize % 3];
    let host_of: &[u32] = [&[0, 1, 0, 1, 2][..], &[0, 0, 0], &[0, 1, 1, 1], &[0, 1]][random.usize(..4)];
    let setup = Setup { faults, has_tiny_limits: random.bool(), ..Setup::new(host_of, fabric, seed) };
    let hosts = if random.u8(..4) > 0 { hosts(&setup).with_tiny_rings() } else { hosts(&setup) };
    let ledger = Rc::new(RefCell::new(Ledger::default()));
    run(setup, hosts, move |member| {
        let me = member.wire.pe.me;
        let mut random = Rng::with_seed(seed * 100 + u64::from(me));
        for (mailbox, item_size) in (0..).zip(ITEM_SIZES) {
            let (ledger, mut random) = (ledger.clone(), random.fork());
            member.open(item_size, move |member, items, from| {
                let size = if item_size == 0 { items.len() } else { item_size };
                assert!(items.as_ptr().addr().trailing_zeros() >= size.trailing_zeros());
                for item in items.chunks(size) {
                    let hops = ledger.borrow_mut().check((from, me, mailbox), member.drains.get(), item);
                    if hops > 0 {
                        member.wire.pe.compute(Duration::from_micros(random.u64(..30)));
                        queue_at_random(member, &ledger, &mut random, hops - 1);
                    }
                }
            });
        }
        for round in 0..ROUNDS {
            for _ in 0..[0, 1, 60][random.usize(..3)] {
                match random.u8(..20) {
                    0 => _ = member.office.poll(&member.wire),
                    1 => member.wire.pe.compute(Duration::from_micros(random.u64(..2000))),
                    _ => {
                        let hops = random.u8(..4);
                        member
                            .office
                            .keep_pace(&member.wire, queue_at_random(member, &ledger, &mut random, hops));
                    }
                }
            }
            member.drain();
            assert_eq!(ledger.borrow().outstanding[usize::from(round)], 0, "a drain returned early");
        }
    });
}

#[test]
fn under_faults_each_item_is_handled_once_and_in_order_and_in_its_own_drain() {
    for_each_seed(60, random_program);
}

#[test]
fn a_receiver_that_is_away_holds_back_its_senders_and_theirs() {
    let setup = Setup::new(&[0, 1, 2], Fabric::Messages, 0);
    let (most_bytes, _) = run(setup.clone(), hosts(&setup), |member| {
        let arrived = Rc::new(Cell::new(0));
        let count = arrived.clone();
        let mailbox = member.open(1024, move |member, items, _| match member.wire.pe.me {
            1 => member.queue(0, items, 2),
            _ => count.update(|bytes| bytes + items.len()),
        });
        match member.wire.pe.me {
            0 => (0..32 << 10).for_each(|_| member.send(mailbox, &[7; 1024], 1)),
            2 => member.wire.pe.compute(Duration::from_secs(5)),
            _ => {}
        }
        member.drain();
        assert_eq!(arrived.get(), if member.wire.pe.me == 2 { 32 * MIB } else { 0 });
    });
    assert!(most_bytes < 4 * MIB, "{most_bytes}");
}

/// Has each of the `askers` send every member `count` numbers, which handlers send back.
fn ask(setup: Setup, askers: fn(u32) -> bool, count: u64) -> (usize, Vec<Usage>) {
    let members = setup.hosts.len();
    run(setup.clone(), hosts(&setup), move |member| {
        let (answered, asks) = (Rc::new(RefCell::new(HashMap::new())), askers(member.wire.pe.me));
        let next = answered.clone();
        let replies = member.open(8, move |_, items, from| {
            let mut next = next.borrow_mut();
            let next: &mut u64 = next.entry(from).or_default();
            for item in items.as_chunks().0 {
                assert_eq!(u64::from_le_bytes(*item), std::mem::replace(next, *next + 1));
            }
        });
        let questions = member.open(8, move |member, items, from| member.queue(replies, items, from));
        for first in (0..if asks { count } else { 0 }).step_by(10) {
            let items: Vec<_> = (first..first + 10).flat_map(u64::to_le_bytes).collect();
            (0..members as u32).for_each(|rank| member.send(questions, &items, rank));
        }
        member.drain();
        assert_eq!(
            answered.borrow().values().filter(|&&seen| seen == count).count(),
            if asks { members } else { 0 }
        );
    })
}

#[test]
fn an_item_takes_little_more_than_its_size_on_the_wire_and_a_member_one_endpoint_for_each_host() {
    for fabric in [Fabric::Messages, Fabric::Rdma] {
        let host_of: Vec<_> = (0..16).map(|pe| pe / 4).collect();
        let (_, usage) = ask(Setup::new(&host_of, fabric, 0), |_| true, 1000);
        let payload = 4 * 12 * 1000 * 8 * 2;
        assert!(
            usage.iter().all(|host| host.bytes < payload * 21 / 20 && host.endpoints == 4 * 3),
            "{usage:?}"
        );
    }
}

fn buffers_stay_small(hosts: u32) {
    let host_of: Vec<_> = (0..hosts * 64).map(|pe| pe / 64).collect();
    let (most_bytes, usage) = ask(Setup::new(&host_of, Fabric::Rdma, 0), |pe| pe % 4097 == 0, 70);
    // The engines' buffers are known only for a whole host, so one member is charged with them all.
    let in_engines = usage.iter().map(|host| host.buffer_bytes).max().unwrap();
    println!("{most_bytes} bytes in an office, and {in_engines} in a host's engines");
    assert!(most_bytes + in_engines < 16 * MIB);
}

#[test]
fn buffers_stay_small_on_512_pes() {
    buffers_stay_small(8);
}

#[test]
#[ignore = "it takes gigabytes"]
fn buffers_stay_small_on_8192_pes() {
    buffers_stay_small(128);
}
