//! Saving what a program has buffered, before its job is ended.

use std::io::{self, Write};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

/// How long streams other than standard output get.
const TIMEOUT: Duration = Duration::from_secs(1);

unsafe extern "C" {
    pub(crate) static stdout: *mut libc::FILE;
    fn fcloseall() -> i32;
}

/// gfortran's `FLUSH`, if the program has that library. Its units have buffers of their own, and null means all units.
pub(crate) static FORTRAN_FLUSH: LazyLock<Option<unsafe extern "C" fn(*const i32)>> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and the symbol has that type. A miss must not be left for the program to find.
    unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"_gfortran_flush_i4".as_ptr());
        libc::dlerror();
        std::mem::transmute(symbol)
    }
});

/// Writes out every Fortran unit, waiting for any that a statement is using.
pub(crate) fn flush_fortran_units() {
    if let Some(flush) = *FORTRAN_FLUSH {
        // SAFETY: the unit may be absent.
        unsafe { flush(std::ptr::null()) }
    }
}

/// Writes out every stream, as `exit` does.
///
/// `fflush(NULL)` would wait for any thread that is blocked reading a stream. `fcloseall` does so only in newer
/// versions of glibc, so it runs on a thread that can be left behind.
pub fn flush_streams() {
    // SAFETY: despite its name, glibc's leaves the streams open, and only stops buffering them.
    let flush_all = || _ = unsafe { fcloseall() };
    let _ = io::stdout().flush();
    // SAFETY: the C library's stdout is always a valid stream.
    unsafe { libc::fflush(stdout) };
    let (done, finished) = mpsc::channel();
    let helper = thread::Builder::new().spawn(move || {
        flush_all();
        flush_fortran_units();
        done.send(())
    });
    match helper {
        Ok(_) => _ = finished.recv_timeout(TIMEOUT),
        Err(_) => flush_all(),
    }
}
