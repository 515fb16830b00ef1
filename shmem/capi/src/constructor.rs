//! Makes the program's statics symmetric as it is loaded, before it has threads that could write to them.

use std::ffi::c_void;
use std::ptr;

/// The lowest priority number runs first, which matters where `libshmem.a` is among the program's own code.
#[used]
#[unsafe(link_section = ".init_array.00001")]
pub static CONSTRUCTOR: extern "C" fn() = construct;

extern "C" fn construct() {
    if is_in_executable() || came_with_executable() {
        // SAFETY: none of the program's code has run, so it has started no thread.
        unsafe { shmem_runtime::share_statics() }
    }
}

fn is_in_executable() -> bool {
    // SAFETY: `getauxval` has no preconditions.
    hooks::is_in_library(unsafe { libc::getauxval(libc::AT_ENTRY) } as *const c_void)
}

/// Stands in for the C library's `fork`, which cannot be called on a stack that lies in shared statics.
#[unsafe(no_mangle)]
unsafe extern "C" fn fork() -> libc::pid_t {
    shmem_runtime::fork()
}

/// `dlopen` adds a library to the global scope only after its constructors have run, if at all. So a library that
/// finds itself there now was loaded at start-up, not by a host such as Python, whose data we must leave alone.
fn came_with_executable() -> bool {
    // SAFETY: a null name opens the global scope, and the symbol's name is a C string.
    unsafe {
        let found =
            !libc::dlsym(libc::dlopen(ptr::null(), libc::RTLD_LAZY), c"pshmem_init".as_ptr()).is_null();
        // A miss must not be left for the program to find.
        libc::dlerror();
        found
    }
}
