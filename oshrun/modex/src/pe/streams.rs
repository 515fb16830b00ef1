//! Saving what a program has buffered, before its job is ended.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// How long streams other than standard output get.
const TIMEOUT: Duration = Duration::from_secs(1);

unsafe extern "C" {
    pub(crate) static stdout: *mut libc::FILE;
    fn fcloseall() -> i32;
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
        done.send(())
    });
    match helper {
        Ok(_) => _ = finished.recv_timeout(TIMEOUT),
        Err(_) => flush_all(),
    }
}
