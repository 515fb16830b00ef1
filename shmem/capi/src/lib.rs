//! The C interface: `libshmem`, as thin exports over [`shmem_runtime`].
//!
//! `api.table` lists every function and the call that it makes. The build script writes the exports from it, and
//! each chapter's module includes its own, beside the few conversions that they need. `cargo xtask install` then
//! adds the `pshmem_` names and links the two libraries.
//!
//! | Module | Job |
//! |---|---|
//! | `setup`, `memory`, `teams`, `contexts` | the chapters of the specification on resources |
//! | `rma`, `atomics`, `signals`, `collectives`, `waits`, `ordering`, `locks` | those on communication |
//! | `extensions`, `mailboxes`, `requests`, `scatters` | `shmemx.h` |
//! | `fortran` | what the Fortran interface needs besides the table |
//! | `constants` | those of `shmem.h`, also from the table |
//! | `constructor` | makes the program's statics symmetric as it is loaded |
//! | `inline` | exports the address map to `shmem_inline.h` |
//! | `crash` | names the call in which a PE crashed, and its caller |
//! | `races` | what `oshcc --races` has a program call |
//! | `shims` | `long double`, with the help of `shims.c` |

#![allow(unsafe_op_in_unsafe_fn, reason = "each unsafe function only hands on its C caller's promises")]
#![allow(clippy::too_many_arguments, reason = "the specification chooses them")]

use shmem_runtime::Call;

const _: () = assert!(size_of::<std::ffi::c_long>() == 8, "api.table assumes a 64-bit Linux");

/// Includes the exports of one chapter of `api.table`.
macro_rules! exports {
    ($chapter:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $chapter, ".rs"));
    };
}

mod collectives;
mod constants;
mod constructor;
mod contexts;
mod crash;
mod fortran;
mod inline;
mod mailboxes;
mod ordering;
mod races;
mod requests;
mod rma;
mod scatters;
mod setup;
mod shims;
mod signals;
mod teams;
mod waits;

mod memory {
    use shmem_runtime::heap;

    /// The least alignment that may be asked for. The heap gives more than any type needs.
    const ANY_ALIGNMENT: usize = size_of::<usize>();

    exports!("memory");
}

mod atomics {
    use shmem_runtime::AtomicOp::{Add, And, Or, Swap, Xor};
    use shmem_runtime::Ctx;
    use shmem_runtime::amo::{self, Amo};

    exports!("atomics");
}

mod locks {
    use shmem_runtime::lock;

    exports!("locks");
}

mod extensions {
    use shmem_runtime::heap;

    exports!("extensions");

    fn wtime() -> f64 {
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live value. The call cannot fail for this clock.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
        now.tv_sec as f64 + now.tv_nsec as f64 * 1e-9
    }
}

/// Writes a result where the caller asked for it.
unsafe fn store<T>(call: Call, place: *mut T, value: T) {
    if place.is_null() {
        call.fail("the pointer for its result is NULL");
    }
    place.write(value);
}

/// What a function returns to say whether it `succeeded`.
fn status(succeeded: bool) -> i32 {
    (!succeeded).into()
}
