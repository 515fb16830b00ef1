//! Starts the library's own threads, so that they suit any program, and keeps the program's from being cancelled.

use std::ffi::{c_int, c_void};
use std::thread::{self, JoinHandle};
use std::{io, mem, ptr};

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

/// A thread like those of [`spawn`], for one that mostly sleeps. It touches none of the C library's variables until
/// its work does, and so is given no arena of `malloc`. Dropping this waits for it.
pub struct BareThread(libc::pthread_t);

impl BareThread {
    /// Starts one, if the system allows another thread.
    pub fn start(work: fn()) -> Option<Self> {
        extern "C" fn run(work: *mut c_void) -> *mut c_void {
            // SAFETY: the argument is the function below.
            unsafe { mem::transmute::<*mut c_void, fn()>(work)() };
            ptr::null_mut()
        }
        let _inherited = BlockedSignals::all();
        // SAFETY: the attributes are initialized before they are used, and `run` takes its argument for what it is.
        unsafe {
            let (mut thread, mut attributes) = mem::zeroed();
            libc::pthread_attr_init(&mut attributes);
            libc::pthread_attr_setstacksize(&mut attributes, STACK / 8 + thread_local_bytes());
            let error = libc::pthread_create(&mut thread, &attributes, run, work as *mut c_void);
            libc::pthread_attr_destroy(&mut attributes);
            (error == 0).then(|| Self(thread))
        }
    }
}

impl Drop for BareThread {
    fn drop(&mut self) {
        // SAFETY: the thread is joinable, and this is its only handle.
        unsafe { libc::pthread_join(self.0, ptr::null_mut()) };
    }
}

fn thread_local_bytes() -> usize {
    let mut total = 0;
    crate::find_loaded(|file| {
        file.segments(libc::PT_TLS).for_each(|data| total += (data.p_memsz + data.p_align) as usize);
        None::<()>
    });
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

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
    fn pthread_testcancel();
}

/// Puts off a `pthread_cancel` of this thread until it is dropped. Most system calls act on one, so whoever makes them
/// under a lock needs this.
pub struct Uncancellable(c_int);

impl Uncancellable {
    /// Begins to put it off.
    #[inline]
    pub fn begin() -> Self {
        const PTHREAD_CANCEL_DISABLE: c_int = 1;
        let mut before = 0;
        // SAFETY: it writes one `int`.
        unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut before) };
        Self(before)
    }
}

impl Drop for Uncancellable {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it writes one `int`, and the state is one that it gave.
        unsafe { pthread_setcancelstate(self.0, &mut 0) };
    }
}

/// Ends this thread if the program has cancelled it.
///
/// # Safety
/// The callers may hold no lock, nor anything else that must be dropped.
pub unsafe fn cancellation_point() {
    // SAFETY: the caller can be abandoned.
    unsafe { pthread_testcancel() }
}
