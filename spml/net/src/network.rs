//! Start-up and shutdown, and the calls by which a waiting program drives the network.

use std::cell::Cell;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use sshmem::Span;

use crate::channel::Channel;
use crate::engine::Engine;
use crate::environment::Environment;
use crate::hosts::Hosts;
use crate::locked::LockedEngine;
use crate::progress;
use crate::transport::{self, Transport, signals};
use crate::types::{Config, Error, Job, MAX_SEGMENTS, Result};
use crate::wake::{Alarm, EventCount};
use crate::wire::{MAX_SEGMENT_LEN, Token};

/// The most workers that a PE has besides its first.
const EXTRA_WORKERS: usize = 7;
/// How long shutdown waits for endpoints to close. By then no data depends on them.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

thread_local! {
    /// Which of the extra workers this thread's exclusive channels use.
    static OWN_WORKER: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Loads and opens the library that `config` asks for.
pub fn open(config: Config) -> Result<Opened> {
    Ok(Opened { transport: transport::open(&config)?, config })
}

/// A transport with no memory registered yet.
pub struct Opened {
    pub(crate) config: Config,
    pub(crate) transport: Box<dyn Transport>,
}

impl Opened {
    /// Whether [`start`](Self::start) will commit and pin every page of the segments.
    pub fn pins_memory(&self) -> bool {
        self.transport.capabilities().pins_memory
    }

    /// Whether every remote atomic runs on the target's CPU, so that CPU atomics may meet it on a word.
    pub fn cpu_atomics(&self) -> bool {
        !self.transport.capabilities().native_atomics
    }

    /// The library, its version and what it runs over.
    pub fn describe(&self) -> String {
        self.transport.capabilities().description.clone()
    }

    /// What the user should know if this host has an RDMA adapter that will go unused.
    pub fn warning(&self) -> Option<String> {
        transport::warning(&self.config, &*self.transport)
    }

    /// What all PEs of a job must have in common. Their devices and library versions may differ.
    pub fn protocol(&self) -> String {
        self.transport.capabilities().protocol.clone()
    }

    /// Registers this PE's segments and starts serving peers. Its [address](Network::address) must not be published
    /// before the segments of all this host's PEs can be reached.
    ///
    /// # Safety
    /// The job's segments must stay readable and writable until the network is shut down or dropped.
    pub unsafe fn start(self, job: Arc<dyn Job>) -> Result<Network> {
        let Opened { config, transport } = self;
        let segments = (0..MAX_SEGMENTS as u8).map(|segment| job.segment(config.pe, segment));
        let segments = segments.collect::<Result<Vec<Span>>>()?;
        if let Some(span) = segments.iter().find(|span| span.len > MAX_SEGMENT_LEN) {
            let (len, limit) = (span.len >> 30, MAX_SEGMENT_LEN >> 30);
            return Err(Error(format!(
                "{len} GiB of symmetric memory is over the network's limit of {limit} GiB"
            )));
        }
        let hosts = Arc::new(Hosts::new(config.n_pes, |pe| job.host_of(pe)));
        let (can, token) = (transport.capabilities().clone(), Token::from_le_bytes(transport::random()?));
        let env = Arc::new(Environment { config, can, job, hosts, token, failure: OnceLock::new() });

        let _signals = signals::Preserved::those_in_use();
        let exposed = if env.can.hardware { &segments[..] } else { &[] };
        // SAFETY: the caller's promise.
        let engine = unsafe { Engine::new(&*transport, env.clone(), 0, exposed) }?;
        let address = engine.address().to_vec();
        let alarm = Arc::new(Alarm::new().map_err(progress::cannot_start)?);
        let first = LockedEngine::new(engine, env.clone(), alarm.clone().into());
        let engines = Arc::new(Engines { first, extra: Default::default() });
        let shared = engines.clone();
        let nth = move |index| shared.iter().nth(index).cloned();
        let thread = progress::Thread::start(nth, alarm.clone(), env.config.fatal)?;
        let running = Mutex::new(Some(Running { _thread: thread, transport, alarm, threads: Vec::new() }));
        Ok(Network { env, engines, address, running, starter: thread::current().id() })
    }
}

struct Engines {
    /// The one that peers reach.
    first: Arc<LockedEngine>,
    /// Those that only start operations, filled from the front.
    extra: [OnceLock<Arc<LockedEngine>>; EXTRA_WORKERS],
}

impl Engines {
    fn iter(&self) -> impl Iterator<Item = &Arc<LockedEngine>> {
        std::iter::once(&self.first).chain(self.extra.iter().map_while(OnceLock::get))
    }
}

struct Running {
    _thread: progress::Thread,
    transport: Box<dyn Transport>,
    alarm: Arc<Alarm>,
    /// The threads that have asked for a worker of their own, in turn.
    threads: Vec<ThreadId>,
}

/// A running transport.
pub struct Network {
    env: Arc<Environment>,
    engines: Arc<Engines>,
    address: Vec<u8>,
    running: Mutex<Option<Running>>,
    starter: ThreadId,
}

impl Network {
    /// What a peer needs in order to reach this PE.
    pub fn address(&self) -> &[u8] {
        &self.address
    }

    /// See [`Opened::cpu_atomics`].
    #[inline]
    pub fn cpu_atomics(&self) -> bool {
        !self.env.can.native_atomics
    }

    /// See [`Opened::describe`].
    pub fn describe(&self) -> &str {
        &self.env.can.description
    }

    /// How many endpoints have been made.
    pub fn endpoints(&self) -> usize {
        self.engines.iter().map(|engine| engine.lock.lock().endpoints()).sum()
    }

    /// Makes a channel. `exclusive` says that one thread at a time will use it.
    ///
    /// On RDMA hardware, each further thread that makes exclusive channels gets a worker for them, so that
    /// threads do not contend. Over a software transport that would only multiply sockets and shrink batches.
    pub fn channel(&self, exclusive: bool) -> Channel {
        let wants_own = exclusive && self.env.can.hardware && thread::current().id() != self.starter;
        let engine = wants_own.then(|| self.engine_of_this_thread()).flatten();
        Channel::new(self.env.clone(), engine.unwrap_or_else(|| self.engines.first.clone()))
    }

    /// `None` if the hardware has no more workers to give, which costs only speed.
    fn engine_of_this_thread(&self) -> Option<Arc<LockedEngine>> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let Running { transport, alarm, threads, .. } = running.as_mut()?;
        let me = thread::current().id();
        let turn = threads.iter().position(|&thread| thread == me).unwrap_or_else(|| {
            threads.push(me);
            threads.len() - 1
        });
        let index = (turn % EXTRA_WORKERS).min(self.engines.iter().count() - 1);
        OWN_WORKER.set(Some(index));
        if let Some(engine) = self.engines.extra[index].get() {
            return Some(engine.clone());
        }
        let _signals = signals::Preserved::those_in_use();
        // SAFETY: there are no segments.
        let engine = unsafe { Engine::new(&**transport, self.env.clone(), index as u16 + 1, &[]) }.ok()?;
        let locked = LockedEngine::new(engine, self.env.clone(), alarm.clone().into());
        Some(self.engines.extra[index].get_or_init(|| locked).clone())
    }

    /// Serves peers, and says whether anything happened. A caller that `is_waiting` has all batches sent, and one that
    /// is only testing has that once it starts no operations between its tests. A failure goes to [`Config::fatal`].
    ///
    /// It polls the first worker, and those that the caller was given or has the bias of. Polling another thread's would
    /// take the bias from it.
    pub fn progress(&self, is_waiting: bool) -> bool {
        let _whole = hooks::Uncancellable::begin();
        let progress = |engine: &LockedEngine| {
            engine.progress(is_waiting).unwrap_or_else(|why| (self.env.config.fatal)(&why))
        };
        let extra = self.engines.iter().skip(1).enumerate();
        let mine = extra.filter(|(index, engine)| {
            OWN_WORKER.get() == Some(*index) || engine.lock.lock_by_bias().is_some()
        });
        mine.fold(progress(&self.engines.first), |happened, (_, engine)| happened | progress(engine))
    }

    /// Says that a wait which called [`progress`](Self::progress) is over.
    #[inline]
    pub fn end_wait(&self) {
        self.engines.iter().for_each(|engine| engine.end_wait());
    }

    /// Whether nothing is under way, and the progress thread will take what comes.
    pub fn is_dozing(&self) -> bool {
        self.engines.iter().all(|engine| engine.is_dozing())
    }

    /// Says that this thread is about to sleep, so that the progress thread must take the traffic.
    pub fn hand_over(&self) {
        self.engines.iter().for_each(|engine| engine.hand_over());
    }

    /// What a waiting thread sleeps on. It is notified when a message has come for this PE, by whichever PE takes it.
    pub fn sleepers(&self) -> &EventCount {
        self.env.job.sleepers(self.env.config.pe)
    }

    /// Whether long puts and gets take the native route.
    pub fn is_rdma(&self) -> bool {
        self.env.can.hardware
    }

    /// Whether all traffic is messages, and so wakes the [sleepers](Self::sleepers). Native operations do not.
    pub fn wakes_sleepers(&self) -> bool {
        !self.env.can.hardware
    }

    /// How much longer to wait before reporting the failure that a channel has returned.
    pub fn grace_left(&self) -> Duration {
        self.env.grace_left()
    }

    /// Closes the network, together with every other PE, once all operations that matter are complete.
    /// `barrier` must span the job without using the network.
    pub fn shutdown(&self, barrier: &dyn Fn() -> Result<()>) -> Result<()> {
        self.drive_each(Duration::MAX, |engine| !engine.send_all_batches() && engine.is_idle())
            .inspect(|()| self.engines.iter().for_each(|engine| engine.lock.lock().is_closing = true))
            .and_then(|()| self.env.check())
            .inspect_err(|_| thread::sleep(self.grace_left()))?;
        // Nobody closes while a peer may still need an answer, and nobody stops answering while a peer is
        // closing. The progress thread does the answering.
        barrier()?;
        self.drive_each(CLOSE_TIMEOUT, Engine::hang_up)?;
        barrier()?;
        self.stop();
        Ok(())
    }

    /// Polls each engine until it is `done` or the time is up, and then hands over.
    fn drive_each(&self, at_most: Duration, done: impl Fn(&mut Engine) -> bool) -> Result<()> {
        let since = Instant::now();
        for locked in self.engines.iter() {
            while !done(&mut locked.lock.lock()) && since.elapsed() < at_most {
                if !locked.poll(&mut locked.lock.lock())? {
                    thread::sleep(since.elapsed().min(Duration::from_millis(4)) / 4);
                }
            }
        }
        self.hand_over();
        Ok(())
    }

    fn stop(&self) {
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(running);
        self.engines.iter().for_each(|engine| engine.lock.lock().stop());
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.stop();
    }
}
