//! Setup, exit and queries.

use std::ffi::c_char;

use shmem_runtime::{Call, Team, setup};

use crate::constants::{
    SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION, SHMEM_THREAD_MULTIPLE, SHMEM_VENDOR_STRING,
};
use crate::{crash, status, store};

exports!("setup");

/// What follows an init.
fn started((): ()) {
    // Without link-time optimization, the linker takes the constructor from the archive only if something refers to it.
    std::hint::black_box(&crate::constructor::CONSTRUCTOR);
    crash::install();
}

/// Every program gets the highest level, whichever it asks for.
///
/// Few programs look at the result, so a failure is printed too.
unsafe fn init_thread(call: Call, requested: i32, provided: *mut i32) -> i32 {
    let outcome = setup::try_init(call, requested >= SHMEM_THREAD_MULTIPLE);
    match &outcome {
        Ok(()) => {
            crash::install();
            store(call, provided, SHMEM_THREAD_MULTIPLE)
        }
        Err(cause) => call.report(cause),
    }
    status(outcome.is_ok())
}

unsafe fn get_version(call: Call, major: *mut i32, minor: *mut i32) {
    store(call, major, SHMEM_MAJOR_VERSION);
    store(call, minor, SHMEM_MINOR_VERSION);
}

unsafe fn get_name(call: Call, name: *mut c_char) {
    const LEN: usize = SHMEM_VENDOR_STRING.count_bytes() + 1;
    store(call, name.cast(), SHMEM_VENDOR_STRING.as_ptr().cast::<[c_char; LEN]>().read());
}
