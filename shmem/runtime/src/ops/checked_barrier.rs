//! A barrier that carries what it is for, on which the safety of the Rust interface rests.
//!
//! It is a reduction that tells every PE whether all have the same purpose, so nobody goes on unless they do.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use bytemuck::{Pod, Zeroable};
use scoll::kernel::Or;
use scoll::{Kernel, Kind, Name};

use crate::base::Call;
use crate::state::{Effect, Event, Runtime};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Purpose {
    name: Name,
    offset: usize,
    len: usize,
    alignment: usize,
}

impl Purpose {
    fn inverted(mut self) -> Self {
        bytemuck::bytes_of_mut(&mut self).iter_mut().for_each(|byte| *byte = !*byte);
        self
    }

    fn describe(self) -> String {
        let Self { name, offset, len, alignment } = self;
        format!("{name} for {len} bytes aligned to {alignment} at byte {offset} of the heap")
    }
}

/// Completes every context's operations, and returns once all PEs have made the same `call` about `len` bytes at
/// `address`, which is in the heap or null, with the same `alignment`. One thread at a time may call it.
pub fn checked_barrier(call: Call, address: *const u8, (len, alignment): (usize, usize)) {
    let runtime = Runtime::of(call);
    modex::status::enter(call.0);
    let offset = runtime.heap.span.offset_of(address as usize, 1).unwrap_or(0);
    let ours = Purpose { name: call.name(), offset, len, alignment };
    // A collective that only some members of a team entered may have left puts under way.
    runtime.quiet_others(call);
    runtime.contexts.for_each(|context| runtime.tell(call, || Event::Quiet { context, pes: None }));
    let _entered = runtime.enter(call, &runtime.world, 0, || Effect::Barrier, || []);
    runtime.prepare_barrier(call);
    // SeqCst: a barrier completes this PE's stores, which a reduction need not.
    fence(SeqCst);

    let merge = |purposes| {
        runtime.world.reduce_value(runtime, call, Kind::Checked, purposes, Kernel::of::<Or, u64>())
    };
    // A bit that differs between any two PEs is set in both results.
    let offered = [ours, ours.inverted()];
    if merge(offered) == offered {
        return;
    }
    let [first, _] = merge(if runtime.pe() == 0 { offered } else { Zeroable::zeroed() });
    if first != ours {
        call.fail(format_args!(
            "collectives differ: this PE called {}, but PE 0 {}",
            ours.describe(),
            first.describe()
        ));
    }
    // Another PE is ending the job.
    runtime.wait(call, || false);
}
