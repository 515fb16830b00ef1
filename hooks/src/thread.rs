//! Starts the library's own threads, so that they suit any program.

use std::ffi::{c_int, c_void};
use std::thread::{self, JoinHandle};
use std::{io, mem, ptr, slice};

/// The stack that a thread has for its calls.
const STACK: usize = 2 << 20;

/// Starts a thread that takes none of the program's signals.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let _inherited = BlockedSignals::all();
    // The C library takes the program's thread-local data out of each thread's stack.
    thread::Builder::new().name(name.into()).stack_size(STACK + thread_local_bytes()).spawn(work)
}

fn thread_local_bytes() -> usize {
    unsafe extern "C" fn add(object: *mut libc::dl_phdr_info, _: usize, total: *mut c_void) -> c_int {
        // SAFETY: the loader describes an object that has so many headers, and `total` is the variable below.
        unsafe {
            let headers = slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            for header in headers.iter().filter(|header| header.p_type == libc::PT_TLS) {
                *total.cast::<usize>() += (header.p_memsz + header.p_align) as usize;
            }
        }
        0
    }
    let mut total = 0usize;
    // SAFETY: the callback takes its last argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut total).cast()) };
    total
}

/// Blocks all signals in this thread until it is dropped, and for good in threads started meanwhile.
pub struct BlockedSignals(libc::sigset_t);

impl BlockedSignals {
    /// Blocks them.
    pub fn all() -> BlockedSignals {
        // SAFETY: a signal set is plain data, and both are valid for writing.
        unsafe {
            let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
            BlockedSignals(before)
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: the set came from `pthread_sigmask`.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
    }
}
