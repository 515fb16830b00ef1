//! The virtual clock, the links, and who is waiting for what.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::worker::Notice;
use super::{Fabric, Setup, Usage};
use crate::transport::Buffers;
use crate::{Error, Result};

thread_local! {
    static WORLD: RefCell<Option<World>> = const { RefCell::new(None) };
}

/// Gives `work` this thread's world. It must not call an engine.
pub fn world<T>(work: impl FnOnce(&mut World) -> T) -> T {
    WORLD.with_borrow_mut(|world| work(world.as_mut().expect("this thread has a simulation")))
}

pub type Effect = Box<dyn FnOnce(&mut World)>;

pub enum Event {
    /// The thread of this number goes on.
    Resume(usize),
    /// A PE's progress thread comes, unless a visit with a later number has been scheduled meanwhile.
    Visit(u32, u64),
    Network(Effect),
}

#[derive(Default)]
pub struct Host {
    /// When its link is next free, in each direction.
    outward: Duration,
    inward: Duration,
    pub is_cut: bool,
    pub usage: Usage,
}

#[derive(Default)]
pub struct Process {
    pub address: Vec<u8>,
    pub buffers: Buffers,
    /// What its worker's next poll will find.
    pub notices: VecDeque<Notice>,
    /// The writes that its adapter has acknowledged and not yet stored.
    pub unstored: Vec<Box<dyn FnOnce()>>,
    pub stopped_until: Duration,
    /// Whether a notice wakes its progress thread.
    pub is_listening: bool,
    visit: u64,
    threads: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sleep {
    Awake,
    /// Its next sleep ends at once.
    Woken,
    Asleep,
}

pub struct World {
    pub setup: Setup,
    pub random: Rng,
    pub start: Instant,
    pub now: Duration,
    /// By time in nanoseconds, and then in the order of scheduling.
    events: BTreeMap<(u64, u64), Event>,
    scheduled: u64,
    pub hosts: Vec<Host>,
    pub pes: Vec<Process>,
    /// Each thread's PE and state; how many have neither ended nor fallen asleep; and when one last ran.
    threads: Vec<(u32, Sleep)>,
    awake: usize,
    last_run: Duration,
    /// How many operations the workers have been given.
    pub operations: u64,
}

impl World {
    /// Replaces this thread's world.
    pub fn begin(setup: Setup) {
        let mut world = World {
            random: Rng::with_seed(setup.seed),
            start: Instant::now(),
            now: Duration::ZERO,
            events: BTreeMap::new(),
            scheduled: 0,
            hosts: (0..=*setup.hosts.iter().max().expect("a job has a PE"))
                .map(|_| Host::default())
                .collect(),
            pes: setup.hosts.iter().map(|_| Process::default()).collect(),
            threads: Vec::new(),
            awake: 0,
            last_run: Duration::ZERO,
            operations: 0,
            setup,
        };
        if !world.setup.faults.stall.is_zero() {
            world.stall();
        }
        WORLD.set(Some(world));
    }

    /// Stops some PE for a while, and then another.
    fn stall(&mut self) {
        let (pe, time) = (self.random.usize(..self.pes.len()), self.up_to(self.setup.faults.stall));
        self.pes[pe].stopped_until = self.pes[pe].stopped_until.max(self.now + time);
        let pause = self.up_to(100 * (self.setup.links.latency + self.setup.faults.delay));
        self.after(time + pause, World::stall);
    }

    pub fn up_to(&mut self, limit: Duration) -> Duration {
        Duration::from_nanos(self.random.u64(..=limit.as_nanos() as u64))
    }

    pub fn schedule(&mut self, wait: Duration, event: Event) {
        self.scheduled += 1;
        self.events.insert(((self.now + wait).as_nanos() as u64, self.scheduled), event);
    }

    pub fn after(&mut self, wait: Duration, effect: impl FnOnce(&mut World) + 'static) {
        self.schedule(wait, Event::Network(Box::new(effect)));
    }

    pub fn visit_after(&mut self, pe: u32, wait: Duration) {
        let process = &mut self.pes[pe as usize];
        (process.visit, process.is_listening) = (process.visit + 1, false);
        let event = Event::Visit(pe, process.visit);
        self.schedule(wait, event);
    }

    /// Moves the clock to the next event, and gives it.
    pub fn next_event(&mut self) -> Result<Event> {
        loop {
            let ((time, _), event) =
                self.events.pop_first().expect("progress threads always have a visit due");
            self.now = Duration::from_nanos(time);
            let pe = match event {
                Event::Resume(thread) => self.threads[thread].0,
                Event::Visit(pe, number) if number == self.pes[pe as usize].visit => pe,
                Event::Visit(..) => continue,
                Event::Network(_) => return Ok(event),
            };
            let stopped_until = self.pes[pe as usize].stopped_until;
            if stopped_until > self.now {
                // A stop that the setup's stalls cannot explain is the test's own, and no hang.
                if stopped_until - self.now > self.setup.faults.stall {
                    self.last_run = self.last_run.max(stopped_until);
                }
                self.schedule(stopped_until - self.now, event);
                continue;
            }
            if self.awake > 0 {
                self.last_run = self.last_run.max(self.now);
            } else if self.now > self.last_run + 3 * (self.setup.link_timeout + self.setup.faults.stall) {
                let asleep = self.threads.iter().filter(|thread| thread.1 == Sleep::Asleep);
                let pes: Vec<_> = asleep.map(|thread| thread.0).take(8).collect();
                return Err(Error(format!(
                    "the job has hung since {:?}, with PEs {pes:?} waiting",
                    self.last_run
                )));
            }
            return Ok(event);
        }
    }

    pub fn add_thread(&mut self, pe: u32) -> usize {
        let thread = self.threads.len();
        self.threads.push((pe, Sleep::Awake));
        self.pes[pe as usize].threads.push(thread);
        self.awake += 1;
        self.schedule(Duration::ZERO, Event::Resume(thread));
        thread
    }

    pub fn end_thread(&mut self) {
        self.awake -= 1;
    }

    /// Says whether the thread is to be suspended.
    pub fn fall_asleep(&mut self, thread: usize) -> bool {
        let state = &mut self.threads[thread].1;
        *state = if *state == Sleep::Woken { Sleep::Awake } else { Sleep::Asleep };
        self.awake -= usize::from(*state == Sleep::Asleep);
        *state == Sleep::Asleep
    }

    pub fn wake(&mut self, pe: u32) {
        for index in 0..self.pes[pe as usize].threads.len() {
            let thread = self.pes[pe as usize].threads[index];
            if mem::replace(&mut self.threads[thread].1, Sleep::Woken) == Sleep::Asleep {
                (self.threads[thread].1, self.awake) = (Sleep::Awake, self.awake + 1);
                self.schedule(Duration::ZERO, Event::Resume(thread));
            }
        }
    }

    /// Gives the worker of `pe` something to find.
    pub fn notify(&mut self, pe: u32, notice: Notice) {
        self.pes[pe as usize].notices.push_back(notice);
        self.wake(pe);
        if self.pes[pe as usize].is_listening {
            self.visit_after(pe, Duration::ZERO);
        }
    }

    /// Has the adapter of `pe` store the writes that it holds, as it does before anything that comes after them.
    pub fn store(&mut self, pe: u32) {
        if !self.pes[pe as usize].unstored.is_empty() {
            self.pes[pe as usize].unstored.drain(..).for_each(|write| write());
            self.wake(pe);
        }
    }

    /// Sends a packet with `len` bytes between PEs. `leave` is called when it has left, and gives what its arrival does.
    pub fn transmit(
        &mut self,
        (from, to): (u32, u32),
        len: usize,
        leave: impl FnOnce(&mut World) -> Effect + 'static,
    ) {
        let (links, [from, to]) =
            (self.setup.links, [from, to].map(|pe| self.setup.hosts[pe as usize] as usize));
        let len = len + if self.setup.fabric == Fabric::Messages { 82 } else { 46 };
        let cost = Duration::from_secs_f64(len as f64 / links.bytes_per_second).max(links.gap);
        let host = &mut self.hosts[from];
        host.outward = host.outward.max(self.now) + cost;
        (host.usage.messages, host.usage.bytes) = (host.usage.messages + 1, host.usage.bytes + len as u64);
        let wait = host.outward - self.now;
        self.after(wait, move |world| {
            let arrive = leave(world);
            if !world.hosts[from].is_cut && !world.hosts[to].is_cut {
                let inward = &mut world.hosts[to].inward;
                *inward = (world.now + links.latency).max(*inward + cost);
                let wait = *inward - world.now + world.up_to(links.latency / 100 + world.setup.faults.delay);
                world.schedule(wait, Event::Network(arrive));
            }
        });
    }
}
