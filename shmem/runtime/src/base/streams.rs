//! Writes out what a program has buffered, in any of its languages, while its other threads may be running.

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::ptr;
use std::sync::mpsc;
use std::time::Duration;

/// How long the streams get whose locks may never be given back.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Writes out every stream that can be found. It waits for a slow reader, however long that takes.
pub fn flush() {
    flush_cpp();
    flush_c();
    // A Fortran unit is locked during a statement, which may be reading, or may be what called the library.
    let (done, finished) = mpsc::channel::<()>();
    let _ = hooks::spawn("shmem-flush", move || {
        flush_fortran();
        let _ = io::stdout().flush();
        drop(done);
    });
    let _ = finished.recv_timeout(TIMEOUT);
}

/// `fflush(NULL)` would take every stream's lock, and so wait for a thread that is blocked reading one.
fn flush_c() {
    unsafe extern "C" {
        fn _IO_list_lock();
        fn _IO_list_unlock();
        fn _IO_iter_begin() -> *mut libc::FILE;
        fn _IO_iter_next(stream: *mut libc::FILE) -> *mut libc::FILE;
        fn __fpending(stream: *mut libc::FILE) -> usize;
    }
    // SAFETY: these walk glibc's list of open streams, from which none can be taken while it is locked.
    unsafe {
        _IO_list_lock();
        let mut stream = _IO_iter_begin();
        while !stream.is_null() {
            if __fpending(stream) > 0 {
                libc::fflush(stream);
            }
            stream = _IO_iter_next(stream);
        }
        _IO_list_unlock();
    }
}

/// After `sync_with_stdio(false)`, libstdc++'s `cout`, `clog` and their wide kin have buffers of their own.
fn flush_cpp() {
    type Flush = unsafe extern "C" fn(*mut usize) -> *mut c_void;
    let (narrow, wide) = (c"_ZNSo5flushEv", c"_ZNSt13basic_ostreamIwSt11char_traitsIwEE5flushEv");
    for (stream, method) in
        [(c"_ZSt4cout", narrow), (c"_ZSt4clog", narrow), (c"_ZSt5wcout", wide), (c"_ZSt5wclog", wide)]
    {
        // SAFETY: the names give the types. A stream begins with its table of methods, unless it was never constructed.
        unsafe {
            if let Some(stream) = hooks::symbol::<*mut usize>(stream).filter(|stream| stream.read() != 0) {
                hooks::symbol::<Flush>(method).inspect(|flush| _ = flush(stream));
            }
        }
    }
}

fn flush_fortran() {
    // SAFETY: this is gfortran's `FLUSH`, which takes any unit, or none for all of them.
    unsafe {
        let Some(flush) = hooks::symbol::<unsafe extern "C" fn(*const c_int)>(c"_gfortran_flush_i4") else {
            return;
        };
        // It takes all units in order, so a `READ` of unit 5 would keep it from the usual ones for output.
        (6..100).rev().for_each(|unit| flush(&unit));
        flush(ptr::null());
    }
}
