//! What code that may be running in a signal handler needs. None of it allocates memory.

use std::ffi::{c_int, c_void};
use std::mem::{self, MaybeUninit};
use std::ptr;

/// Has `signal` sent to the process in so many `seconds`, and says whether it will be.
pub fn signal_later(signal: c_int, seconds: libc::time_t) -> bool {
    // SAFETY: zeros are valid for these structures, and the pointers are to live values or null. The C library's own
    // timer functions may call `malloc`.
    unsafe {
        let (mut event, mut delay): (libc::sigevent, libc::itimerspec) = mem::zeroed();
        (event.sigev_notify, event.sigev_signo, delay.it_value.tv_sec) =
            (libc::SIGEV_SIGNAL, signal, seconds);
        let mut timer: c_int = 0;
        libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &raw const event, &raw mut timer) == 0
            && libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const delay, ptr::null::<c_void>()) == 0
    }
}

/// Whether this thread is in a signal handler that interrupted the library. Where the library is linked into the
/// program, all of the program counts as the library.
pub fn has_interrupted_library() -> bool {
    #[derive(Default)]
    #[repr(C)]
    struct Search {
        is_beyond_handler: bool,
        has_found_library: bool,
    }
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            visit: extern "C" fn(*mut c_void, &mut Search) -> c_int,
            search: &mut Search,
        ) -> c_int;
        fn _Unwind_FindEnclosingFunction(address: *const u8) -> *const u8;
        fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: &mut c_int) -> *const c_void;
    }
    extern "C" fn visit(frame: *mut c_void, search: &mut Search) -> c_int {
        let mut was_interrupted = 0;
        // SAFETY: the unwinder passed this frame, which lives until we return.
        let address = unsafe { _Unwind_GetIPInfo(frame, &mut was_interrupted) };
        search.is_beyond_handler |= was_interrupted != 0;
        search.has_found_library = search.is_beyond_handler && is_in_library(address);
        search.has_found_library.into()
    }
    let mut search = Search::default();
    // SAFETY: the first call takes any address, and the second only hands `search` back to `visit`.
    unsafe {
        // The unwinder aborts if it has no tables, as in the first constructors of a wholly static program.
        if !_Unwind_FindEnclosingFunction((signal_later as *const u8).wrapping_add(1)).is_null() {
            _Unwind_Backtrace(visit, &mut search);
        }
    }
    search.has_found_library
}

/// Whether `address` lies in the same loaded file as the library's code.
pub fn is_in_library(address: *const c_void) -> bool {
    let file_at = |address: *const c_void| {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` takes any address, and fills `info` if it succeeds.
        unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
    };
    file_at(address) == file_at(signal_later as *const c_void)
}
