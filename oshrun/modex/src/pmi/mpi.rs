//! Looks for an MPI library in this process, without depending on any MPI's binary interface.

use std::ffi::c_int;

/// Whether the program is linked with MPI.
pub fn is_linked() -> bool {
    initialized().is_some()
}

/// Whether `MPI_Init` has been called. This stays true after `MPI_Finalize`.
pub fn has_started() -> bool {
    initialized() == Some(true)
}

fn initialized() -> Option<bool> {
    // SAFETY: the name is a C string, and `RTLD_DEFAULT` needs no handle.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"PMPI_Initialized".as_ptr()) };
    if address.is_null() {
        return None;
    }
    let mut flag = 0;
    // SAFETY: the MPI standard gives this signature, and allows the call at any time from any thread.
    unsafe {
        std::mem::transmute::<*mut libc::c_void, extern "C" fn(*mut c_int) -> c_int>(address)(&mut flag)
    };
    Some(flag != 0)
}
