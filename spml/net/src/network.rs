//! Start-up, first contact and shutdown.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::engine::Engine;
use crate::lane::Lane;
use crate::memory::Memory;
use crate::progress::{self, Bell};
use crate::transport::{self, Capabilities, Transport, signals};
use crate::wire::{Reader, VERSION};
use crate::{Channel, Config, Directory, Error, Region, Result};

/// The most lanes that a PE has besides its first.
const EXTRA_LANES: usize = 7;
/// Short, because what a waiter waits for may come through shared memory, which wakes nobody.
const SHORT_SLEEP: Duration = Duration::from_micros(200);
/// How long shutdown waits for endpoints to close. By then no data depends on them.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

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
    /// Whether [`start`](Self::start) will commit and pin every page of the regions.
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

    /// What all PEs of a job must have in common. Their devices and library versions may differ.
    pub fn protocol(&self) -> String {
        self.transport.capabilities().protocol.clone()
    }

    /// Registers `regions` and starts serving peers.
    ///
    /// # Safety
    /// The regions must stay readable and writable until the network is shut down or dropped.
    pub unsafe fn start(self, regions: [Region; 3], directory: Directory) -> Result<Network> {
        let Opened { config, transport } = self;
        let _signals = signals::Preserved::those_in_use();
        // SAFETY: the caller's promise.
        let (worker, memory) = unsafe { (transport.worker(&regions)?, Memory::new(regions)) };
        let blob = [&[VERSION], worker.card()].concat();
        let (can, bell) = (transport.capabilities().clone(), Arc::new(Bell::new()?));
        let engine = Engine::new(worker, &can, &config, 0, memory);
        let first = Arc::new(Lane::new(engine, bell.clone())?);
        let shared =
            Arc::new(Shared { config, can, memory, blob, directory, bell, first, extra: Default::default() });
        let running = Running { _thread: progress::Thread::start(shared.clone())?, transport };
        Ok(Network {
            shared,
            running: Mutex::new(Some(running)),
            starter: thread::current().id(),
            turn: 0.into(),
        })
    }
}

/// What the network, its channels and its progress thread all use.
pub struct Shared {
    pub config: Config,
    pub can: Capabilities,
    pub memory: Memory,
    pub bell: Arc<Bell>,
    blob: Vec<u8>,
    directory: Directory,
    /// The lane that peers reach.
    first: Arc<Lane>,
    /// Lanes that only start operations, filled from the front.
    extra: [OnceLock<Arc<Lane>>; EXTRA_LANES],
}

impl Shared {
    pub fn lanes(&self) -> impl Iterator<Item = &Arc<Lane>> {
        std::iter::once(&self.first).chain(self.extra.iter().map_while(OnceLock::get))
    }

    /// The card of `pe`. This may block.
    pub fn card(&self, pe: u32) -> Result<Vec<u8>> {
        let blob = if pe == self.config.pe { self.blob.clone() } else { (self.directory)(pe)? };
        let mut card = Reader(&blob);
        card.version().map_err(|why| Error(format!("PE {} cannot reach PE {pe}: {why}", self.config.pe)))?;
        Ok(card.0.to_vec())
    }
}

struct Running {
    _thread: progress::Thread,
    transport: Box<dyn Transport>,
}

/// A running transport.
pub struct Network {
    shared: Arc<Shared>,
    running: Mutex<Option<Running>>,
    starter: ThreadId,
    /// Counts the threads that have asked for a lane of their own.
    turn: AtomicUsize,
}

impl Network {
    /// What a peer needs in order to reach this PE.
    pub fn blob(&self) -> Vec<u8> {
        self.shared.blob.clone()
    }

    /// How many endpoints have been made.
    pub fn endpoints(&self) -> usize {
        self.shared.lanes().map(|lane| lane.lock_unnoticed().endpoints()).sum()
    }

    /// Makes a channel. `exclusive` says that one thread at a time will use it.
    ///
    /// On RDMA hardware, each further thread that makes exclusive channels gets a worker for them, so that
    /// threads do not contend. Over a software transport that would only multiply sockets and shrink batches.
    pub fn channel(&self, exclusive: bool) -> Result<Channel> {
        let own_lane = exclusive && self.shared.can.hardware && thread::current().id() != self.starter;
        let lane = own_lane.then(|| self.lane_of_this_thread()).flatten();
        Ok(Channel::new(self.shared.clone(), lane.unwrap_or_else(|| self.shared.first.clone())))
    }

    /// `None` if the hardware has no more workers to give, which costs only speed.
    fn lane_of_this_thread(&self) -> Option<Arc<Lane>> {
        thread_local!(static TURN: OnceLock<usize> = const { OnceLock::new() });
        let shared = &self.shared;
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        // Relaxed: the lock is held.
        let turn = TURN.with(|turn| *turn.get_or_init(|| self.turn.fetch_add(1, Relaxed)));
        let index = (turn % EXTRA_LANES).min(shared.lanes().count() - 1);
        if let Some(lane) = shared.extra[index].get() {
            return Some(lane.clone());
        }
        let _signals = signals::Preserved::those_in_use();
        // SAFETY: there are no regions.
        let worker = unsafe { running.as_ref()?.transport.worker(&[]) }.ok()?;
        let engine = Engine::new(worker, &shared.can, &shared.config, index as u16 + 1, shared.memory);
        let lane = Arc::new(Lane::new(engine, shared.bell.clone()).ok()?);
        Some(shared.extra[index].get_or_init(|| lane).clone())
    }

    /// Sends pending batches and serves peers; says whether anything happened. Every wait loop should call it.
    /// A failure goes to [`Config::fatal`].
    pub fn progress(&self) -> bool {
        let progress =
            |lane: &Arc<Lane>| lane.progress().unwrap_or_else(|why| (self.shared.config.fatal)(&why));
        self.shared.lanes().map(progress).fold(false, |any, happened| any | happened)
    }

    /// Sleeps for `at_most`, or until there is traffic if the transport can tell. Just after traffic it returns
    /// at once, since more is likely and waking is slow.
    pub fn idle(&self, at_most: Duration) {
        let lane = &self.shared.first;
        if !lane.patience.should_spin() {
            let mut engine = lane.lock();
            engine.send_all_batches();
            lane.rest(engine, at_most);
        }
    }

    /// What a waiter does in place of yielding its core: that, or whatever has been working better.
    pub fn give_way(&self) {
        let patience = &self.shared.first.patience;
        match patience.should_spin() {
            true => {}
            false if patience.should_sleep() => self.idle(SHORT_SLEEP),
            false => patience.yield_now(),
        }
    }

    /// Closes the network, together with every other PE, once all operations that matter are complete.
    /// `barrier` must span the job without using the network.
    pub fn shutdown(&self, barrier: &dyn Fn() -> Result<()>) -> Result<()> {
        let lanes = || self.shared.lanes();
        for lane in lanes() {
            let mut engine = lane.lock();
            engine.send_all_batches();
            lane.wait(engine, Engine::is_idle)?.expect_departures();
        }
        // Nobody closes while a peer may still need an answer, and nobody stops answering while a peer is
        // closing. The progress thread does the answering.
        barrier()?;
        let since = Instant::now();
        lanes().for_each(|lane| lane.lock().hang_up());
        for lane in lanes() {
            drop(lane.wait(lane.lock(), |engine| engine.is_idle() || since.elapsed() > CLOSE_TIMEOUT)?);
        }
        barrier()?;
        self.stop();
        Ok(())
    }

    fn stop(&self) {
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(running);
        self.shared.lanes().for_each(|lane| lane.lock_unnoticed().stop());
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.stop();
    }
}
