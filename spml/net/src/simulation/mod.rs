//! The real channels, engines and pacing of a whole job, on one thread and a virtual clock.
//!
//! Each thread of a PE is a coroutine that runs until it waits, and takes no time unless it says so. Everything random comes
//! from the seed, so a run can be replayed exactly. `world` has the clock and the links, and `worker` the transport on them.
//! A thread has one simulation at a time.

mod seeds;
mod worker;
mod world;

use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::task::Wake;
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use sshmem::Span;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::hosts::Hosts;
use crate::locked::LockedEngine;
use crate::pacing::Visits;
use crate::transport::Capabilities;
use crate::{Batching, Channel, Choice, Config, Error, EventCount, Job, MAX_SEGMENTS, Result, Wait};
pub use seeds::for_each_seed;
use world::{Event, World, world};

const STACK: usize = 256 << 10;

/// Every host's link to the switch. A packet keeps the sender's and then the receiver's busy for its length or the gap,
/// whichever takes longer, and arrives one latency after it has left.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's documentation covers them")]
pub struct Links {
    pub latency: Duration,
    pub gap: Duration,
    pub bytes_per_second: f64,
}

impl Links {
    /// InfiniBand of 100 Gb/s.
    pub const INFINIBAND: Links =
        Links { latency: Duration::from_micros(1), gap: Duration::from_nanos(100), bytes_per_second: 12e9 };
}

/// What the network can do without the target's processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fabric {
    /// Nothing: it carries only messages, as TCP does.
    Messages,
    /// Puts and gets.
    Rdma,
    /// Atomics too.
    RdmaWithAtomics,
}

/// The liberties that the network takes, and what goes wrong. By default there is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// Each packet is late by up to this much, so that any may pass any other.
    pub delay: Duration,
    /// One operation in ten is refused for up to this long, and half of all registrations fail.
    pub refusal: Duration,
    /// PEs are stopped, one after another, for up to this long.
    pub stall: Duration,
    /// Each PE has an adapter of its own, which acknowledges a write up to this long before it stores it.
    pub late_store: Duration,
    /// Whether each message comes with one that is not the job's: a copy with another token, or random bytes.
    pub strangers: bool,
    /// The number of an operation that fails, counted from zero over the whole job.
    pub failure: Option<u64>,
}

/// A job and its network.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Each PE's host, numbered from zero.
    pub hosts: Vec<u32>,
    /// The hosts' links.
    pub links: Links,
    /// The kind of network.
    pub fabric: Fabric,
    /// What goes wrong.
    pub faults: Faults,
    /// It also decides whether the transport counts each native operation, as libfabric does, or needs a flush, as UCX does.
    pub seed: u64,
    /// Whether to batch.
    pub batching: Batching,
    /// Whether batches and pieces are tiny, so that a short program meets their limits.
    pub has_tiny_limits: bool,
    /// The data of a longer transfer is timed, but does not arrive.
    pub longest_payload: usize,
    /// How long a silent peer is waited for. A job in which no PE wakes for three times as long has hung.
    pub link_timeout: Duration,
}

impl Setup {
    /// A job on InfiniBand's links in which nothing goes wrong.
    pub fn new(hosts: &[u32], fabric: Fabric, seed: u64) -> Setup {
        Setup {
            hosts: hosts.into(),
            links: Links::INFINIBAND,
            fabric,
            faults: Faults::default(),
            seed,
            batching: Batching::Auto,
            has_tiny_limits: false,
            longest_payload: usize::MAX,
            link_timeout: Duration::from_secs(10),
        }
    }

    fn capabilities(&self) -> Capabilities {
        use crate::transport::{MAX_TRANSFER, TCP_ATTACHMENT, TCP_BATCH};
        let hardware = self.fabric != Fabric::Messages;
        let (max_batch, max_attachment, max_transfer) = match self.has_tiny_limits {
            true => (512, 1500, 3000),
            false => (if hardware { 8000 } else { TCP_BATCH }, TCP_ATTACHMENT, MAX_TRANSFER),
        };
        Capabilities {
            description: "a simulation".into(),
            protocol: "a simulation".into(),
            hardware,
            pins_memory: false,
            native_atomics: self.fabric == Fabric::RdmaWithAtomics,
            miscomputes_own_bitwise: false,
            needs_read_back: !self.faults.late_store.is_zero(),
            max_batch,
            max_attachment: if hardware { 0 } else { max_attachment },
            max_transfer,
        }
    }
}

/// What a host has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The packets that it has sent: messages, and the requests and replies of native operations.
    pub messages: u64,
    /// Their bytes, with headers.
    pub bytes: u64,
    /// The endpoints that its PEs have made.
    pub endpoints: usize,
    /// The memory of the buffers that its PEs have had messages in.
    pub buffer_bytes: usize,
}

/// What the engines are told about the job.
struct View {
    pe: u32,
    hosts: Rc<[u32]>,
    segments: Rc<[[Span; MAX_SEGMENTS]]>,
}

// SAFETY: a simulation and all that is made from it stay on the thread whose world they refer to.
unsafe impl Send for View {}
// SAFETY: as for `Send`.
unsafe impl Sync for View {}

impl Job for View {
    fn host_of(&self, pe: u32) -> u64 {
        self.hosts[pe as usize].into()
    }

    fn is_neighbour(&self, pe: u32) -> bool {
        self.host_of(pe) == self.host_of(self.pe)
    }

    fn address(&self, pe: u32) -> Result<Vec<u8>> {
        Ok(world(|world| world.pes[pe as usize].address.clone()))
    }

    fn is_stopped(&self, pe: u32) -> Option<bool> {
        Some(world(|world| world.pes[pe as usize].stopped_until > world.now))
    }

    fn segment(&self, pe: u32, segment: u8) -> Result<Span> {
        assert!(self.is_neighbour(pe), "PE {} reached into PE {pe} of another host", self.pe);
        Ok(self.segments[pe as usize][usize::from(segment)])
    }

    fn sleepers(&self, _: u32) -> &EventCount {
        unreachable!("only the wait loop of a real PE sleeps on a futex")
    }

    fn wake(&self, pe: u32) {
        world(|world| world.wake(pe));
    }

    fn now(&self) -> Instant {
        world(|world| world.start + world.now)
    }
}

/// It wakes the PE's progress thread.
impl Wake for View {
    fn wake(self: Arc<Self>) {
        world(|world| world.visit_after(self.pe, Duration::ZERO));
    }
}

/// A PE's means of reaching the others.
#[derive(Clone)]
struct Node {
    env: Arc<Environment>,
    engine: Arc<LockedEngine>,
}

type Thread = Coroutine<(), (), Result<()>>;

/// A job, whose threads are [spawned](Self::spawn) and then [run](Self::run).
pub struct Simulation {
    nodes: Vec<(Node, Visits)>,
    threads: Vec<Option<Thread>>,
}

impl Simulation {
    /// A job whose PEs have these `segments`.
    ///
    /// # Safety
    /// The segments must outlive the simulation.
    pub unsafe fn new(setup: Setup, segments: impl Fn(u32) -> [Span; MAX_SEGMENTS]) -> Simulation {
        let n_pes = setup.hosts.len() as u32;
        let (can, host_of, segments): (_, Rc<[u32]>, Rc<[_]>) =
            (setup.capabilities(), setup.hosts[..].into(), (0..n_pes).map(segments).collect());
        let hosts = Arc::new(Hosts::new(n_pes, |pe| host_of[pe as usize].into()));
        World::begin(setup.clone());
        let node = |pe| {
            let job = Arc::new(View { pe, hosts: host_of.clone(), segments: segments.clone() });
            let config = Config {
                pe,
                n_pes,
                local_pe: hosts.index(pe).into(),
                job_key: 0,
                choice: Choice::Auto,
                ofi_provider: None,
                batching: setup.batching,
                connect_timeout: None,
                link_timeout: setup.link_timeout,
                ofi_force: None,
                fatal: |why| unreachable!("a simulation returns its failure: {why}"),
            };
            let (token, failure) = (world(|world| world.random.u128(..)), OnceLock::new());
            let env = Environment {
                config,
                can: can.clone(),
                job: job.clone(),
                hosts: hosts.clone(),
                token,
                failure,
            };
            let (env, library) = (Arc::new(env), worker::Library { pe, can: can.clone() });
            // SAFETY: the caller's promise.
            let engine = unsafe { Engine::new(&library, env.clone(), 0, &segments[pe as usize]) };
            let engine = engine.expect("a simulated worker always starts");
            world(|world| {
                world.pes[pe as usize].address = engine.address().into();
                world.visit_after(pe, Duration::ZERO);
            });
            let visits = Visits::new(job.now());
            (Node { engine: LockedEngine::new(engine, env.clone(), job.into()), env }, visits)
        };
        Simulation { nodes: (0..n_pes).map(node).collect(), threads: Vec::new() }
    }

    /// Makes a channel of `pe`'s, which its threads may share.
    pub fn channel(&self, pe: u32) -> Channel {
        let Node { env, engine } = self.nodes[pe as usize].0.clone();
        Channel::new(env, engine)
    }

    /// Starts a thread of `pe`'s.
    pub fn spawn(&mut self, pe: u32, program: impl FnOnce(Pe<'_>) -> Result<()> + 'static) {
        let (node, thread) = (self.nodes[pe as usize].0.clone(), world(|world| world.add_thread(pe)));
        let stack = DefaultStack::new(STACK).expect("there is room for a stack");
        let body = move |yielder: &Yielder<(), ()>, ()| program(Pe { me: pe, thread, node: &node, yielder });
        self.threads.push(Some(Coroutine::with_stack(stack, body)));
    }

    /// Runs until all threads have returned. The first failure ends the job, and so does a hang.
    pub fn run(&mut self) -> Result<()> {
        let mut running = self.threads.iter().flatten().count();
        while running > 0 {
            match world(World::next_event)? {
                Event::Resume(thread) => {
                    let coroutine =
                        self.threads[thread].as_mut().expect("a thread that is due has not ended");
                    if let CoroutineResult::Return(result) = coroutine.resume(()) {
                        (self.threads[thread], running) = (None, running - 1);
                        world(World::end_thread);
                        result?;
                    }
                }
                Event::Visit(pe, _) => {
                    let (node, visits) = &mut self.nodes[pe as usize];
                    let (rest, wakeup) = node.engine.visit(visits)?;
                    world(|world| {
                        world.visit_after(pe, rest);
                        world.pes[pe as usize].is_listening = wakeup.is_some();
                    });
                }
                Event::Network(effect) => world(effect),
            }
        }
        Ok(())
    }

    /// The time since the start.
    pub fn now(&self) -> Duration {
        world(|world| world.now)
    }

    /// Stops `pe` for `time` from now, as a debugger would.
    pub fn stop(&self, pe: u32, time: Duration) {
        world(|world| world.pes[pe as usize].stopped_until = world.now + time);
    }

    /// Loses all packets to and from `host` from now on, and tells nobody.
    pub fn cut(&self, host: u32) {
        world(|world| world.hosts[host as usize].is_cut = true);
    }

    /// By host.
    pub fn usage(&self) -> Vec<Usage> {
        let mut usage: Vec<_> = world(|world| world.hosts.iter().map(|host| host.usage).collect());
        for (pe, (node, _)) in self.nodes.iter().enumerate() {
            let (host, bytes) = world(|world| (world.setup.hosts[pe], world.pes[pe].buffers.spare_bytes()));
            usage[host as usize].buffer_bytes += bytes;
            usage[host as usize].endpoints += node.engine.lock.lock().endpoints();
        }
        usage
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        for thread in self.threads.iter_mut().flatten().filter(|thread| thread.started()) {
            // SAFETY: nothing runs again that could point into its stack. What lies there leaks, as a killed PE's would.
            unsafe { thread.force_reset() };
        }
    }
}

/// What a simulated thread can do. It is also the [`Wait`] of its channels' operations.
#[derive(Clone, Copy)]
pub struct Pe<'a> {
    /// Its PE.
    pub me: u32,
    thread: usize,
    node: &'a Node,
    yielder: &'a Yielder<(), ()>,
}

impl Pe<'_> {
    /// The time since the start.
    pub fn now(&self) -> Duration {
        world(|world| world.now)
    }

    /// Lets `time` pass with no call to the library.
    pub fn compute(&self, time: Duration) {
        world(|world| world.schedule(time, Event::Resume(self.thread)));
        self.yielder.suspend(());
    }

    /// Sleeps until the network has something for this PE or has written to it, or another [wakes](Self::wake) it. Any of
    /// those since the last sleep will do.
    pub fn sleep(&self) {
        if world(|world| world.fall_asleep(self.thread)) {
            self.yielder.suspend(());
        }
    }

    /// Ends the sleep of `pe`'s threads, as a store to its memory ends a real wait.
    pub fn wake(&self, pe: u32) {
        world(|world| world.wake(pe));
    }

    /// Drives the network until `done`, as the library's waits do.
    pub fn wait_until(&self, mut done: impl FnMut() -> bool) -> Result<()> {
        while !done() {
            if !self.node.engine.progress(true)? && !done() {
                self.sleep();
            }
        }
        self.node.engine.end_wait();
        Ok(())
    }

    /// The failure that this PE has heard of, if any.
    pub fn failure(&self) -> Option<Error> {
        self.node.env.check().err()
    }
}

impl Wait for Pe<'_> {
    fn pause_for(&mut self, _: u32, busy: bool) {
        if self.failure().is_some() {
            self.compute(Duration::from_millis(100));
        } else if !busy {
            self.sleep();
        }
    }
}
