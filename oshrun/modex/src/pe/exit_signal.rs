//! The signal with which an agent ends a PE, so that what the PE's streams have buffered is not lost.
//!
//! Flushing in the handler would write a buffer twice whenever the signal interrupts stdio itself. A new thread
//! flushes instead, and so waits for the streams' locks. A thread kept ready would cost every job start-up time,
//! and the program its single-threaded `malloc` and stdio.
//!
//! Starting a thread calls `malloc`, which in a single-threaded program has no lock to keep a handler out. So while
//! the program may be inside it, the handler only arranges to be called again. Whatever else goes wrong is a
//! deadlock, in a process that the agent is about to kill.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::{mem, ptr, slice};

use super::streams::{FORTRAN_FLUSH, flush_fortran_units, stdout};

unsafe extern "C" {
    fn flockfile(stream: *mut libc::FILE);
}

/// A program that is in the C library this many times in a row, and never at a `write`, is busy with something
/// other than stdio, so the handler can do the flushing itself.
const MAX_TRIES: u32 = 20;
const RETRY: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 500_000 };

/// Where the C library's code lies.
static C_LIBRARY: OnceLock<Range<usize>> = OnceLock::new();

// These guard no data, so they are relaxed.
static TRIES: AtomicU32 = AtomicU32::new(0);
static FLUSH_HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Takes a real-time signal that the program does not use, and returns its number, or 0 if none is free.
pub(crate) fn install() -> c_int {
    // SAFETY: the callback uses no argument of ours.
    unsafe { libc::dl_iterate_phdr(Some(find_c_library), ptr::null_mut()) };
    // The handler cannot ask the loader.
    LazyLock::force(&FORTRAN_FLUSH);
    // Programs count up from SIGRTMIN, and valgrind keeps the last ones.
    let mut candidates = (libc::SIGRTMIN()..libc::SIGRTMAX() - 4).rev();
    // SAFETY: zeros are a valid `sigaction`, and the pointers are to a live one or null.
    let taken = candidates.find(|&signal| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        if libc::sigaction(signal, ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_DFL {
            return false;
        }
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_RESTART | libc::SA_SIGINFO;
        libc::sigaction(signal, &action, ptr::null_mut()) == 0
    });
    taken.unwrap_or(0)
}

unsafe extern "C" fn find_c_library(object: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
    // SAFETY: the loader describes a loaded object, with that many program headers.
    let (base, headers) = unsafe {
        (
            (*object).dlpi_addr as usize,
            slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()),
        )
    };
    let segments = headers.iter().filter(|header| header.p_type == libc::PT_LOAD);
    let mut ranges = segments.map(|it| base + it.p_vaddr as usize..base + (it.p_vaddr + it.p_memsz) as usize);
    let code = ranges.find(|range| range.contains(&(flockfile as *const () as usize)));
    code.is_some_and(|code| C_LIBRARY.set(code).is_ok()).into()
}

/// The interrupted instruction, the register that holds a system call's result, and the instruction that makes one.
fn registers(_context: &libc::ucontext_t) -> (usize, i64, &'static [u8]) {
    #[cfg(target_arch = "x86_64")]
    let found = {
        let [counter, result] =
            [libc::REG_RIP, libc::REG_RAX].map(|name| _context.uc_mcontext.gregs[name as usize]);
        (counter as usize, result, &[0x0f, 0x05])
    };
    #[cfg(target_arch = "aarch64")]
    let found = (_context.uc_mcontext.pc as usize, _context.uc_mcontext.regs[0] as i64, &[0x01, 0, 0, 0xd4]);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let found = (0, 0, &[]);
    (found.0, found.1, found.2)
}

/// Whether the program was in the C library, other than at a system call that gives it no memory.
fn may_be_in_malloc(context: &libc::ucontext_t) -> bool {
    let (counter, result, call) = registers(context);
    let is_inside =
        |code: &Range<usize>| code.start + call.len() <= counter && counter + call.len() <= code.end;
    if !C_LIBRARY.get().is_some_and(is_inside) {
        return false;
    }
    // SAFETY: these bytes are within the library's code, which can be read.
    let around = unsafe { slice::from_raw_parts((counter - call.len()) as *const u8, 2 * call.len()) };
    // A call that is to be restarted is the next instruction, and one that has returned is the last.
    !(around.ends_with(call) || (around.starts_with(call) && result < 1 << 20))
}

/// Has `signal` sent again shortly. The C library's own timer functions may call `malloc`.
fn retry(signal: c_int) -> bool {
    // SAFETY: zeros are valid for these structures, and the pointers are to live values or null.
    unsafe {
        let (mut event, mut delay): (libc::sigevent, libc::itimerspec) = mem::zeroed();
        (event.sigev_notify, event.sigev_signo, delay.it_value) = (libc::SIGEV_SIGNAL, signal, RETRY);
        let mut timer: c_int = 0;
        libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &raw const event, &raw mut timer) == 0
            && libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const delay, ptr::null::<c_void>()) == 0
    }
}

extern "C" fn on_signal(signal: c_int, _: *const libc::siginfo_t, context: &libc::ucontext_t) {
    if may_be_in_malloc(context) {
        if TRIES.fetch_add(1, Relaxed) >= MAX_TRIES || !retry(signal) {
            flush_and_exit(ptr::null_mut());
        }
        return;
    }
    // SAFETY: the arguments are valid; the module's comment covers calling this from a handler.
    unsafe {
        let mut thread = mem::zeroed();
        if libc::pthread_create(&mut thread, ptr::null(), flush_and_exit, ptr::null_mut()) != 0 {
            flush_and_exit(ptr::null_mut());
        }
        // The program must not run on, unless it holds a lock that the flush needs.
        while !FLUSH_HAS_STARTED.load(Relaxed) {
            libc::poll(ptr::null_mut(), 0, 1);
        }
        libc::poll(ptr::null_mut(), 0, 200);
    }
}

extern "C" fn flush_and_exit(_: *mut c_void) -> *mut c_void {
    FLUSH_HAS_STARTED.store(true, Relaxed);
    // SAFETY: `stdout` is the C library's stream, and null means all streams.
    unsafe {
        flockfile(stdout);
        libc::fflush(stdout);
        libc::fflush(ptr::null_mut());
        flush_fortran_units();
        libc::_exit(1)
    }
}
