//! Questions about the job and about addresses.

use std::ptr;

use sshmem::{Caller, statics};

use crate::base::Call;
use crate::state::{Event, Runtime, Team};

/// Whether the library is between an init and its finalize.
pub fn is_initialized() -> bool {
    Runtime::current().is_some()
}

/// This PE's number.
#[inline]
pub fn my_pe(call: Call) -> i32 {
    Runtime::of(call).pe() as i32
}

/// The number of PEs.
#[inline]
pub fn n_pes(call: Call) -> i32 {
    Runtime::of(call).world.members().size() as i32
}

/// The network that this PE uses, if it needs one, and whether the processor does the job's atomics.
pub fn network(call: Call) -> Option<(String, bool)> {
    Runtime::of(call).node.network().map(|network| (network.describe().into(), network.cpu_atomics()))
}

/// Whether `pe` is a PE of the job.
pub fn pe_accessible(call: Call, pe: i32) -> bool {
    (0..n_pes(call)).contains(&pe)
}

/// Whether `address` can be used in a call to `pe`.
pub fn addr_accessible(call: Call, address: *const u8, pe: i32) -> bool {
    let symmetric =
        Runtime::of(call).node.memory().locate_for(Caller::Program, address as usize, 1).is_some();
    pe_accessible(call, pe) && (symmetric || statics::is_constant(address as usize, 1))
}

/// Where this process sees `address` of the PE numbered `pe` in `team`; null if it cannot.
pub fn pointer(call: Call, team: Team, address: *const u8, pe: i32) -> *mut u8 {
    let runtime = Runtime::of(call);
    let members =
        team.state(runtime, call).map(|team| team.members()).filter(|members| (pe as u32) < members.size());
    let pointer = members.and_then(|members| {
        let pe = members.at(pe as u32);
        let pointer = runtime.node.pointer(sshmem::Caller::Program, address, pe).ok()?;
        pointer.inspect(|_| runtime.tell(call, || Event::Pointer(pe)))
    });
    pointer.unwrap_or(ptr::null_mut())
}

/// Pauses or resumes this PE's profile and trace. Outside init and finalize it does nothing.
pub fn set_recording(call: Call, is_on: bool) {
    if let Some(runtime) = Runtime::current() {
        runtime.tell(call, || Event::Recording(is_on));
    }
}
