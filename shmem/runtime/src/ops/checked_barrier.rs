//! A barrier that carries what it is for, on which the safety of the Rust interface rests.
//!
//! Each PE posts its purpose, passes an ordinary barrier, and compares its purpose with the next PE's. If the PEs
//! disagree, or some are in an ordinary barrier, one of them sees a difference and ends the job. Nobody goes on
//! meanwhile, because a second barrier follows on a team that nothing else uses.

use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use scoll::TeamOps;

use crate::base::{Call, Name};
use crate::memory::Slots;
use crate::state::{Effect, Event, Runtime, TeamState};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Purpose {
    /// Counts all the world's collectives, so that a PE which has passed an ordinary barrier and come here differs.
    serial: usize,
    name: Name,
    offset: usize,
    len: usize,
    alignment: usize,
}

/// Completes every context's operations, and returns once all PEs have made the same `call` about `len` bytes at
/// `address`, which is in the heap or null, with the same `alignment`. One thread at a time may call it.
pub fn checked_barrier(call: Call, address: *const u8, (len, alignment): (usize, usize)) {
    let runtime = Runtime::of(call);
    let (world, ops) = (runtime.world.members(), runtime.team_ops(call));
    modex::status::enter(call.0);
    let record = runtime.slots.at(Slots::PURPOSE).as_ptr().cast::<Purpose>();
    let offset = runtime.heap.span.offset_of(address as usize, 1).unwrap_or(0);
    let serial = runtime.world.entered.load(Relaxed) + 1;
    let ours = Purpose { serial, name: Name::of(call), offset, len, alignment };
    // SAFETY: the record is this PE's to write, and its reader finished before the last checked barrier did.
    unsafe { record.write(ours) };
    // A collective that only some members of a team entered may have left puts under way.
    runtime.quiet_others(call);
    runtime.contexts.for_each(|context| runtime.tell(call, || Event::Quiet { context, pes: None }));
    let _entered = runtime.enter(call, &runtime.world, 0, || Effect::Barrier, || []);
    runtime.barrier(call);

    let next = (runtime.pe() + 1) % world.size();
    // SAFETY: the record is symmetric.
    let theirs = unsafe { ops.read(record, next) };
    if theirs.serial != ours.serial {
        call.fail(format_args!("all PEs must make this call together, but PE {next} made another"));
    } else if theirs != ours {
        let describe = |p: Purpose| {
            format!(
                "{} for {} bytes aligned to {} at byte {} of the heap",
                p.name.text(),
                p.len,
                p.alignment,
                p.offset
            )
        };
        call.fail(format_args!(
            "collectives differ: this PE called {}, but PE {next} {}",
            describe(ours),
            describe(theirs)
        ));
    }
    let team = || {
        TeamState::new(
            world.clone(),
            runtime.pe(),
            runtime.host_map(world),
            Slots::CHECKED_BARRIER,
            &runtime.slots,
            0,
        )
    };
    runtime.checked_world.get_or_init(team).algorithms.sync(&ops);
}
