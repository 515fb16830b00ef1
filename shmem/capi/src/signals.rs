//! Signaling.

use shmem_runtime::Completion::{self, Blocking, Deferred};
use shmem_runtime::rma::{self, Signal, bytes};
use shmem_runtime::{Call, Ctx, p2p};

use crate::constants::{SHMEM_SIGNAL_ADD, SHMEM_SIGNAL_SET};
use crate::waits::comparison;

exports!("signals");

#[inline]
fn update(call: Call, address: *mut u64, value: u64, op: i32) -> Signal {
    if op != SHMEM_SIGNAL_SET && op != SHMEM_SIGNAL_ADD {
        bad_operation(call, op);
    }
    Signal { address, add: op == SHMEM_SIGNAL_ADD, value }
}

#[cold]
#[inline(never)]
fn bad_operation(call: Call, op: i32) -> ! {
    call.fail(format_args!("the signal operation {op} is neither SHMEM_SIGNAL_SET nor SHMEM_SIGNAL_ADD"))
}

#[inline(always)]
unsafe fn put_signal<T>(
    call: Call,
    ctx: Ctx,
    dest: *mut T,
    source: *const T,
    count: usize,
    address: *mut u64,
    value: u64,
    op: i32,
    pe: i32,
    when: Completion,
) {
    let payload = (dest.cast(), source.cast(), bytes::<T>(count));
    rma::put_signal(call, ctx, payload, update(call, address, value, op), pe, when);
}
