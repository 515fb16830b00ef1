//! The state between the outermost init and its finalize.

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use modex::Launcher;
use modex::status::{self, Phase};
use scoll::{Members, Spread};
use spml::{Context, Node};
use sshmem::{Allocator, Layout, Memory};

use crate::active_set::ActiveSets;
use crate::check::Checker;
use crate::ctx::CtxState;
use crate::handle::Pool;
use crate::heap::Heap;
use crate::profile::Profiler;
use crate::rendezvous::Rendezvous;
use crate::settings::{Settings, size};
use crate::slots::Slots;
use crate::team::TeamState;
use crate::{Call, Error, Team, add_procs};

/// The heap where registering it commits it all, and on several hosts, whose memories may differ in size.
const PINNED_HEAP: usize = 512 << 20;
const CLUSTER_HEAP: usize = 4 << 30;

static CURRENT: AtomicPtr<Runtime> = AtomicPtr::new(ptr::null_mut());

/// The connection to the launcher, made on first use. It lasts until exit, since PMI cannot connect twice.
pub fn launcher() -> Result<&'static dyn Launcher, Error> {
    static LAUNCHER: OnceLock<modex::Result<Box<dyn Launcher>>> = OnceLock::new();
    LAUNCHER.get_or_init(modex::connect).as_deref().map_err(Error::new)
}

/// Fields are dropped in order, so whatever uses the node comes before it.
pub struct Runtime {
    pub teams: Pool<TeamState>,
    pub contexts: Pool<CtxState>,
    pub active_sets: ActiveSets,
    pub world: TeamState,
    pub shared: TeamState,
    pub default: CtxState,
    /// The library's own traffic, which no quiet of the program's need wait for.
    pub own: Context,
    pub node: Node,
    pub heap: Heap,
    pub slots: Slots,
    pub locks: crate::lock::Held,
    pub rendezvous: Rendezvous,
    pub checker: Option<Checker>,
    pub profiler: Option<&'static Profiler>,
    pub launcher: &'static dyn Launcher,
    pub settings: Settings,
    generation: u32,
}

impl Runtime {
    /// The runtime, if the library is initialized.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: it is freed only by the last finalize, which no other call may overlap. Acquire pairs with `start`.
        unsafe { CURRENT.load(Acquire).as_ref() }
    }

    /// The runtime, without which `call` is an error.
    #[inline]
    pub fn of(call: Call) -> &'static Self {
        Self::current().unwrap_or_else(|| match status::phase() {
            Phase::Finalized => call.fail("called after shmem_finalize"),
            _ => call.fail("called before shmem_init"),
        })
    }

    /// Sets everything up, for the `generation`-th time in this process.
    pub fn start(call: Call, settings: Settings, generation: u32) -> Result<(), Error> {
        let launcher = launcher()?;
        let (pe, n_pes) = (launcher.identity().rank, launcher.identity().size);
        let (node, slots) = connect(launcher, &settings, generation)?;
        let (world, shared) = (Members::all(n_pes), Members::from_list(node.neighbours()));
        let predefined = |members: Members, slot| {
            let rank = members.rank_of(pe).expect("a PE is in its own teams");
            let spread = spread(&node, launcher, &settings, &members);
            TeamState::new(members, rank, spread, slot, &slots, 0)
        };
        let mut runtime = Box::new(Self {
            teams: Pool::new(!settings.check),
            contexts: Pool::new(!settings.check),
            active_sets: ActiveSets::default(),
            world: predefined(world.clone(), Slots::WORLD),
            shared: predefined(shared, Slots::SHARED),
            default: CtxState::new(&node, Team::WORLD, world, false).map_err(Error::new)?,
            own: Context::new(&node, false).map_err(Error::new)?,
            heap: Heap::new(node.memory().heap()),
            checker: settings.check.then(Checker::default),
            profiler: None,
            rendezvous: Rendezvous::default(),
            locks: Default::default(),
            node,
            slots,
            launcher,
            settings,
            generation,
        });
        // Neighbours' statics can be reached once they have all got here.
        runtime.shared.algorithms.sync(&runtime.fabric(call));
        // A profile starts only now, or it would mostly show the order in which the PEs were launched.
        runtime.profiler =
            runtime.settings.profile.as_deref().map(|folder| Profiler::get(folder, pe, n_pes)).transpose()?;
        if runtime.checker.is_none() && runtime.profiler.is_none() {
            // SAFETY: no other call may overlap the first init or the last finalize.
            unsafe { runtime.node.open_window() };
        }
        let heap = size::display(runtime.node.memory().heap().len);
        tracing::debug!(
            pes = n_pes,
            neighbours = runtime.node.neighbours().len(),
            "initialized with a heap of {heap}"
        );
        CURRENT.store(Box::into_raw(runtime), Release);
        Ok(())
    }

    /// Completes all traffic, waits for every PE, and frees everything.
    ///
    /// # Safety
    /// No other call may be under way.
    pub unsafe fn stop(call: Call) {
        let runtime = Self::of(call);
        runtime.announce_leaving();
        runtime.contexts.for_each(|context| context.quiet(call));
        crate::collectives::barrier_all(call);
        if let Some(profiler) = runtime.profiler {
            profiler.finish(runtime, call);
        }
        let (mut blobs, mut endpoints) = (0, 0);
        if let Some(network) = runtime.node.network() {
            call.expect(runtime.own.quiet(None));
            (blobs, endpoints) = (runtime.launcher.blobs_received(runtime.generation), network.endpoints());
            let barrier = || runtime.launcher.barrier().map_err(|cause| spml::net::Error(cause.0));
            network.shutdown(&barrier).unwrap_or_else(|cause| call.fail(cause));
        }
        tracing::debug!(blobs, endpoints, "finalized");
        // SAFETY: the pointer came from a box, and the caller vouches that nothing else uses it.
        drop(unsafe { Box::from_raw(CURRENT.swap(ptr::null_mut(), Acquire)) });
    }

    #[inline]
    pub fn pe(&self) -> u32 {
        self.node.pe()
    }

    /// How `members`, among them this PE, are spread over hosts.
    pub fn spread(&self, members: &Members) -> Spread {
        spread(&self.node, self.launcher, &self.settings, members)
    }

    /// Ends the job unless `len` bytes at `address`, if there are any, are the program's symmetric memory.
    #[inline]
    pub fn require_symmetric(&self, call: Call, address: *const u8, len: usize) {
        if len > 0 && !spml::window::covers(address, len) {
            self.examine(call, address, len);
        }
    }

    #[cold]
    fn examine(&self, call: Call, address: *const u8, len: usize) {
        if self.node.memory().locate(address as usize, len).is_none() {
            call.expect(Err(spml::Error::NotSymmetric { address: address as usize, len }))
        }
        if let Some(checker) = &self.checker {
            checker.access(self, call, address, len, self.pe());
        }
    }
}

fn spread(node: &Node, launcher: &dyn Launcher, settings: &Settings, members: &Members) -> Spread {
    match (node.network(), settings.shm) {
        (None, _) => Spread::one_host(members),
        (_, true) => Spread::new(members, |pe| launcher.host_of(pe)),
        (_, false) => Spread::new(members, |pe| pe),
    }
}

/// Makes this PE's memory, and the means to reach everyone else's.
fn connect(
    launcher: &'static dyn Launcher,
    settings: &Settings,
    generation: u32,
) -> Result<(Node, Slots), Error> {
    let identity = launcher.identity();
    let neighbours = if settings.shm { identity.neighbours.clone() } else { vec![identity.rank] };
    let distant = neighbours.len() < identity.size as usize;
    let transport = distant.then(|| add_procs::open(launcher, settings)).transpose()?;
    let pinned = transport.as_ref().is_some_and(|transport| transport.pins_memory());

    let index = neighbours.binary_search(&identity.rank).expect("a PE is among its neighbours");
    let heap_len = match settings.heap_len {
        Some(len) => Allocator::capacity_for(len),
        None if pinned => PINNED_HEAP,
        None if identity.neighbours.len() < identity.size as usize => CLUSTER_HEAP,
        // The first PE's choice holds, so the others need not work it out.
        None if index > 0 => 0,
        None => Allocator::capacity_for(sshmem::host_capacity() / identity.neighbours.len()),
    };
    let layout = Layout { pes: neighbours.len(), index, heap_len, runtime_len: Slots::segment_len(pinned) };
    let variable = settings.heap_variable;
    let memory =
        Memory::join(&format!("{}/{generation}", identity.host_key), layout).map_err(
            |cause| match cause {
                sshmem::Error::TooLarge { .. } => Error(format!("{cause}; set {variable} lower")),
                _ => Error::new(cause),
            },
        )?;
    if settings.heap_len.is_some() && memory.heap().len != heap_len {
        let (first, theirs) = (neighbours[0], memory.heap().len);
        return Err(Error(format!(
            "{variable} must be the same on all PEs, but is {heap_len} here and {theirs} on PE {first}"
        )));
    }

    // SAFETY: the node drops the link before the memory.
    let link = transport
        .map(|transport| unsafe { add_procs::add_procs(launcher, settings, generation, transport, &memory) });
    let (link, slots) = (link.transpose()?, Slots::new(memory.runtime()));
    let crowding = (identity.neighbours.len() as u32).div_ceil(identity.host_cpus.max(1));
    Ok((Node::new(identity.rank, neighbours, memory, link, crowding), slots))
}
