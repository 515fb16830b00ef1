//! Setup, exit and queries.

use std::ffi::c_char;

use shmem_runtime::{Call, SPECIFICATION, Team, setup};

use crate::store;

/// The level that every program gets, whichever it asks for.
const THREAD_MULTIPLE: i32 = 3;

const VENDOR_STRING: [u8; 18] = *b"Ferrite OpenSHMEM\0";

exports!("setup");

/// A failure ends the job rather than returning: few programs look at the result, and the other PEs would wait.
unsafe fn init_thread(call: Call, requested: i32, provided: *mut i32) -> i32 {
    setup::init(call, requested >= THREAD_MULTIPLE);
    store(call, provided, THREAD_MULTIPLE);
    0
}

unsafe fn get_version(call: Call, major: *mut i32, minor: *mut i32) {
    store(call, major, SPECIFICATION.0);
    store(call, minor, SPECIFICATION.1);
}

unsafe fn get_name(call: Call, name: *mut c_char) {
    store(call, name.cast(), VENDOR_STRING);
}
