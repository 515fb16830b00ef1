//! The state between the outermost init and its finalize.

use std::collections::HashSet;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use modex::Launcher;
use modex::status::{self, Phase};
use scoll::{HostMap, Members};
use settings::Settings;
use spml::{Context, Node};
use sshmem::Caller;

use super::context::{Ctx, CtxState};
use super::events::{Event, Tool};
use super::held_locks::HeldLocks;
use super::team::{ActiveSets, Team, TeamState};
use crate::base::Call;
use crate::base::pool::Pool;
use crate::memory::{Heap, Slots};

static CURRENT: AtomicPtr<Runtime> = AtomicPtr::new(ptr::null_mut());
/// Its default context, one step nearer.
static DEFAULT: AtomicPtr<CtxState> = AtomicPtr::new(ptr::null_mut());

/// Fields are dropped in order, so whatever uses the node comes before it.
pub(crate) struct Runtime {
    pub teams: Pool<TeamState>,
    pub contexts: Pool<CtxState>,
    pub active_sets: ActiveSets,
    pub world: TeamState,
    pub shared: TeamState,
    pub default: CtxState,
    /// The library's own traffic, which no quiet of the program's need wait for.
    pub own: Context,
    /// The same for collectives, in which small puts and their signals share a message.
    pub batched: Context,
    pub node: Node,
    pub heap: Heap,
    pub slots: Slots,
    /// The queued locks that this PE holds or waits for. A queue has one place for a PE, so threads take turns.
    pub queued_locks: Mutex<HashSet<usize>>,
    pub held_locks: HeldLocks,
    pub tools: Vec<Arc<dyn Tool>>,
    pub launcher: &'static dyn Launcher,
    pub settings: Settings,
    /// Counts the outermost inits of this process, from one.
    pub generation: u32,
}

impl Runtime {
    /// The runtime, if the library is initialized.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: it is freed only by the last finalize, which no other call may overlap. Acquire pairs with `install`.
        unsafe { CURRENT.load(Acquire).as_ref() }
    }

    /// The current one's default context.
    ///
    /// # Safety
    /// The address map must be open, which it is only while there is a current one.
    #[inline(always)]
    pub unsafe fn default_context() -> &'static CtxState {
        // SAFETY: the caller's promise.
        unsafe { &*DEFAULT.load(Acquire) }
    }

    /// The runtime, without which `call` is an error.
    #[inline]
    pub fn of(call: Call) -> &'static Self {
        Self::current().unwrap_or_else(|| match status::phase() {
            Phase::Finalized => call.fail("called after shmem_finalize"),
            _ => call.fail("called before shmem_init, or after it failed"),
        })
    }

    /// Sets up the predefined teams and contexts on `node`, whose memory may be `pinned`, with no tool.
    pub fn new(
        node: Node,
        pinned: bool,
        launcher: &'static dyn Launcher,
        settings: Settings,
        generation: u32,
    ) -> Self {
        let (world, slots) = (Members::all(launcher.identity().size), Slots::new(node.memory().runtime()));
        let predefined = |members: Members, slot| {
            let rank = members.rank_of(node.pe()).expect("a PE is in its own teams");
            let host_map = host_map(&node, launcher, &settings, &members);
            TeamState::new(members, rank, host_map, slot, &slots, 0)
        };
        Self {
            teams: Pool::new(!settings.check),
            contexts: Pool::new(!settings.check),
            active_sets: ActiveSets::default(),
            world: predefined(world.clone(), Slots::WORLD),
            shared: predefined(Members::from_list(node.neighbours()), Slots::SHARED),
            default: CtxState::new(&node, Team::WORLD, world, false),
            own: Context::new(&node, Caller::Library, false),
            batched: Context::batched(&node),
            heap: Heap::new(node.memory().heap(), pinned),
            queued_locks: Mutex::default(),
            held_locks: HeldLocks::default(),
            tools: Vec::new(),
            node,
            slots,
            launcher,
            settings,
            generation,
        }
    }

    /// Makes this the current runtime, and opens the address map unless a tool must hear of every call.
    ///
    /// # Safety
    /// No other call may be under way.
    pub unsafe fn install(self: Box<Self>) {
        let runtime = Box::into_raw(self);
        CURRENT.store(runtime, Release);
        // SAFETY: the pointer came from a box, and `uninstall` has the same condition.
        unsafe {
            DEFAULT.store(&raw mut (*runtime).default, Release);
            if (*runtime).tools.is_empty() {
                (*runtime).node.open_short_paths();
            }
        }
    }

    /// Frees the current runtime.
    ///
    /// # Safety
    /// There must be one, and no other call may be under way.
    pub unsafe fn uninstall() {
        // SAFETY: the pointer came from a box, and the caller vouches that nothing else uses it.
        drop(unsafe { Box::from_raw(CURRENT.swap(ptr::null_mut(), Acquire)) });
    }

    /// Tells the tools, if there are any, of an `event` in `call`.
    #[inline(always)]
    pub fn tell<'a>(&self, call: Call, event: impl FnOnce() -> Event<'a>) {
        if !self.tools.is_empty() {
            self.tell_all(call, &event());
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_all(&self, call: Call, event: &Event<'_>) {
        self.tools.iter().for_each(|tool| tool.hear(call, event));
    }

    #[inline]
    pub fn pe(&self) -> u32 {
        self.node.pe()
    }

    /// A number that is equal for two PEs if they share memory.
    pub fn host_of(&self, pe: u32) -> u32 {
        host_of(&self.node, self.launcher, &self.settings, pe)
    }

    /// How `members`, among them this PE, are spread over hosts.
    pub fn host_map(&self, members: &Members) -> HostMap {
        host_map(&self.node, self.launcher, &self.settings, members)
    }
}

fn host_map(node: &Node, launcher: &dyn Launcher, settings: &Settings, members: &Members) -> HostMap {
    match node.network() {
        None => HostMap::one_host(members),
        Some(_) => HostMap::new(members, |pe| host_of(node, launcher, settings, pe)),
    }
}

fn host_of(node: &Node, launcher: &dyn Launcher, settings: &Settings, pe: u32) -> u32 {
    match (node.network(), settings.shm) {
        (None, _) => 0,
        (_, true) => launcher.host_of(pe),
        (_, false) => pe,
    }
}

impl Team {
    /// The team, unless the handle is the invalid one.
    #[inline]
    pub(crate) fn state(self, runtime: &Runtime, call: Call) -> Option<&TeamState> {
        match self {
            Self::WORLD => Some(&runtime.world),
            Self::SHARED => Some(&runtime.shared),
            Self::INVALID => None,
            _ => Some(self.entry().get().unwrap_or_else(|| call.fail("the team has been destroyed"))),
        }
    }
}

impl Ctx {
    /// The context, unless the handle is the invalid one.
    #[inline]
    pub(crate) fn state(self, runtime: &Runtime, call: Call) -> Option<&CtxState> {
        match self {
            Self::DEFAULT => Some(&runtime.default),
            Self::INVALID => None,
            _ => Some(self.entry().get().unwrap_or_else(|| call.fail("the context has been destroyed"))),
        }
    }
}
