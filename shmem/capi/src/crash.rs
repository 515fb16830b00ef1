//! Naming the call in which a PE crashed, and its caller.
//!
//! Calls leave no trace as they run, so a signal handler works it out from the stack. It does nothing unsafe in a
//! handler until it has found a call, and set a timer that ends the process should the rest get stuck.

use std::ffi::{c_int, c_void};
use std::{mem, ptr};

use libc::{SIGABRT, SIGBUS, SIGSEGV};
use shmem_runtime::Call;
use symbols::{FileAddress, Symbols};

/// Reading a large program's debug information can take seconds.
const SECONDS_ALLOWED: libc::time_t = 5;

/// Takes those of the signals of a crash that nothing else handles, such as the program or a sanitizer.
pub fn install() {
    for signal in [SIGSEGV, SIGBUS, SIGABRT] {
        // SAFETY: zeros are a valid `sigaction`, and the pointers are to a live one or null.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            if libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
            {
                action.sa_sigaction = on_crash as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_NODEFER | libc::SA_RESETHAND;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}

extern "C" fn on_crash(signal: c_int, info: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: this is always sound. A handler of the program's may have called this one, and so not been reset.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    let is_fault = info.si_code > 0;
    if (is_fault || signal == SIGABRT)
        && let Some((call, return_address)) = find_call()
        && hooks::signal_later(signal, SECONDS_ALLOWED)
    {
        // SAFETY: a fault has an address.
        let address = || unsafe { info.si_addr() };
        let what = match signal {
            SIGABRT => "aborted".into(),
            SIGBUS => format!("bus error at the address {:p}; has the host run out of memory?", address()),
            _ => {
                format!("cannot use the address {:p}; is a local buffer NULL, freed or too short?", address())
            }
        };
        call.report_crash(format_args!("{what} (called from {})", describe(return_address)));
    }
    // A fault happens again on return, so that a core dump shows the program as it was.
    if !is_fault {
        // SAFETY: this is always sound.
        unsafe { libc::raise(signal) };
    }
}

/// The innermost call of the library on this thread's stack, and where it returns to.
fn find_call() -> Option<(Call, usize)> {
    let (mut inside, mut found) = (None, None);
    shmem_runtime::walk_stack(|frame| {
        let address = frame.ip() as usize;
        found = inside.or_else(|| name_of(called_before(address)?)).map(|name| (Call(name), address));
        inside = name_of(frame.symbol_address() as usize);
        found.is_none()
    });
    found
}

/// The function that the instruction before `return_address` calls. One that ended in a jump, as most do, has left
/// no frame of its own.
fn called_before(return_address: usize) -> Option<usize> {
    let relative =
        |end: usize| Some(end.wrapping_add_signed(i32::from_ne_bytes(peek(end.checked_sub(4)?)?) as isize));
    let through_table = |end| peek(relative(end)?).map(usize::from_ne_bytes);
    match peek(return_address.checked_sub(6).filter(|_| cfg!(target_arch = "x86_64"))?)? {
        [0xff, 0x15] => through_table(return_address),
        [_, 0xe8] => {
            let target = relative(return_address)?;
            // A PLT stub is a jump through the table, perhaps after `endbr64` and with a `bnd` prefix.
            match peek::<7>(target)? {
                [0xff, 0x25, ..] => through_table(target + 6),
                [0xf3, 0x0f, 0x1e, 0xfa, 0xff, 0x25, _] => through_table(target + 10),
                [0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25] => through_table(target + 11),
                _ => Some(target),
            }
        }
        _ => None,
    }
}

/// The bytes at `address`, if they can be read.
fn peek<const N: usize>(address: usize) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    let [to, from] =
        [bytes.as_mut_ptr().cast(), address as _].map(|iov_base| libc::iovec { iov_base, iov_len: N });
    // SAFETY: there is room for the bytes, and the kernel checks their source.
    (unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) } == N as isize).then_some(bytes)
}

/// The function that a return address lies in, with its file and line if the program has debug information.
fn describe(return_address: usize) -> String {
    let place = FileAddress::of(return_address);
    place.map_or_else(|| format!("{return_address:#x}"), |place| Symbols::default().describe(&place))
}

exports!("names");
