//! Making the runtime, and taking it down.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use modex::Launcher;
use settings::{Settings, size};
use spml::Node;
use sshmem::{Layout, Limits};

use super::add_procs::{self, Peers};
use super::{agreement, handover};
use crate::base::{Call, Error, SETUP, descriptors, launcher};
use crate::memory::Sizing;
use crate::ops::{collectives, mailboxes, requests};
use crate::state::{Event, Runtime};
use crate::tools;

/// Sets everything up, for the `generation`-th time in this process.
pub fn start(call: Call, settings: Settings, generation: u32) -> Result<(), Error> {
    let launcher = launcher()?;
    let (neighbour, theirs) = &launcher.identity().first_setup;
    agreement::check(&SETUP, *neighbour, theirs)?;
    let (node, peers) = connect(launcher, &settings, generation)?;
    let pinned = peers.as_ref().is_some_and(|peers| peers.pins_memory);
    let mut runtime = Box::new(Runtime::new(node, pinned, launcher, settings, generation));
    // Neighbours' statics can be reached once they have all got here.
    runtime.shared.sync(&runtime, call, scoll::Kind::Sync);
    if let Some((peers, network)) = peers.zip(runtime.node.network()) {
        peers.publish(&runtime.settings, network)?;
    }
    // Tools start only now, or a profile would mostly show the order in which the PEs were launched.
    runtime.tools = tools::start(&runtime, call)?;
    tracing::debug!(
        pes = launcher.identity().size,
        neighbours = runtime.node.neighbours().len(),
        "initialized with a heap of {}",
        size::display(runtime.heap.span.len)
    );
    // SAFETY: no other call may overlap the first init.
    unsafe { runtime.install() };
    Ok(())
}

/// Completes all traffic, and waits for every PE to have done so.
pub fn complete(call: Call) {
    let runtime = Runtime::of(call);
    runtime.slots.notes().leaving.store(1, Relaxed);
    requests::finalize(runtime, call);
    runtime.contexts.for_each(|state| runtime.quiet(call, &state.context));
    mailboxes::finalize(runtime, call, || collectives::last_barrier(call));
    runtime.tell(call, || Event::Finalizing);
    if runtime.node.network().is_some() {
        // Answering a PE for the first time takes its address, which PMI-1 cannot fetch during the launcher's barrier.
        // After this second barrier all have had their answers, and it uses no connection that the first did not.
        runtime.quiet_others(call);
        runtime.world.sync(runtime, call, scoll::Kind::Finalize);
        runtime.quiet_others(call);
    }
}

/// Closes the network together with the other PEs, once they have all [completed](complete).
pub fn close_network(call: Call) {
    let (runtime, mut blobs, mut endpoints) = (Runtime::of(call), 0, 0);
    if let Some(network) = runtime.node.network() {
        (blobs, endpoints) = (runtime.launcher.blobs_received(runtime.generation), network.endpoints());
        let barrier = || runtime.launcher.barrier().map_err(|cause| spml::net::Error(cause.0));
        network.shutdown(&barrier).unwrap_or_else(|cause| call.fail(cause));
    }
    tracing::debug!(blobs, endpoints, "finalized");
}

/// Makes this PE's memory, and the means to reach everyone else's.
fn connect(
    launcher: &'static dyn Launcher,
    settings: &Settings,
    generation: u32,
) -> Result<(Node, Option<Arc<Peers>>), Error> {
    let identity = launcher.identity();
    let neighbours = if settings.shm { identity.neighbours.clone() } else { vec![identity.rank] };
    let distant = neighbours.len() < identity.size as usize;
    if distant {
        modex::can_load_libraries()
            .map_err(|why| Error(format!("the job needs a network library, but {why}")))?;
    }
    // UCX aborts if it runs out this early.
    if distant && descriptors::are_short() {
        return Err(Error::new("cannot open a network transport"));
    }
    let transport = distant.then(|| add_procs::open(launcher, settings)).transpose()?;
    let pinned = transport.as_ref().is_some_and(|transport| transport.pins_memory());

    let index = neighbours.binary_search(&identity.rank).expect("a PE is among its neighbours");
    let (heap_len, runtime_len) = match index {
        0 => sizing(launcher, settings, pinned).choose()?,
        // The first PE's choice holds, so the others need not work it out.
        _ => (0, 0),
    };
    let layout = Layout { pes: neighbours.len(), index, heap_len, runtime_len };
    let explain = |cause| match cause {
        sshmem::Error::TooLarge { .. } => Error(format!("{cause}; {}", remedy())),
        _ => Error::new(cause),
    };
    let memory = handover::join(launcher, generation, layout).map_err(explain)?;

    if pinned {
        // Pinned pages cannot be made huge later, and an adapter can keep the translations of only so many.
        // SAFETY: the heap is mapped and aligned.
        let huge = unsafe { sshmem::commit_huge(memory.heap()) };
        tracing::debug!("{} of the heap have huge pages", size::display(huge));
    }

    let memory = Arc::new(memory);
    let start = |transport| {
        Peers::start(launcher, (settings, generation), transport, (memory.clone(), neighbours.clone()))
    };
    let (peers, network) = transport.map(start).transpose()?.unzip();
    let crowding = (identity.neighbours.len() as u32).div_ceil(identity.host_cpus.max(1));
    let statics_check = peers.as_ref().and_then(Peers::statics_check);
    Ok((
        Node::new((identity.rank, identity.size), neighbours, memory, (network, statics_check), crowding),
        peers,
    ))
}

fn sizing(launcher: &dyn Launcher, settings: &Settings, pinned: bool) -> Sizing {
    let (identity, mut counts) = (launcher.identity(), HashMap::<u32, usize>::new());
    if settings.shm {
        (0..identity.size).for_each(|pe| *counts.entry(launcher.host_of(pe)).or_default() += 1);
    }
    Sizing {
        requested: settings.heap_len,
        pinned,
        one_host: identity.neighbours.len() == identity.size as usize,
        local_pes: identity.neighbours.len(),
        most_in_a_file: counts.into_values().max().unwrap_or(1),
        limits: Limits::here(),
    }
}

/// What to do about heaps that cannot be mapped.
fn remedy() -> String {
    let lower = format!("set {} lower", settings::heap_variable());
    match Limits::here().address_space {
        usize::MAX => lower,
        limit => format!("{lower}, or raise `ulimit -v` from {}", size::display(limit)),
    }
}
