//! Signals as events, and their names.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;
use std::{mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU};

use super::{Poller, Source};

/// Signals that are blocked in every thread, and read from a descriptor instead.
pub struct Signals(File);

fn set(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: zeros are the empty set, and the pointer is to a live one.
    unsafe {
        let mut set = mem::zeroed();
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

impl Signals {
    /// Catches `SIGCHLD` and `wanted`. Call it before there are other threads.
    pub fn catch(wanted: &[c_int], poller: &Poller) -> io::Result<Self> {
        // SAFETY: the pointers are to live values or null, and a new descriptor is ours to own.
        let file = unsafe {
            let mut hangup: libc::sigaction = mem::zeroed();
            libc::sigaction(SIGHUP, ptr::null(), &mut hangup);
            let under_nohup = hangup.sa_sigaction == libc::SIG_IGN;
            let caught = || wanted.iter().copied().filter(|&signal| signal != SIGHUP || !under_nohup);
            // With SIGTTIN blocked, reading the terminal from the background fails instead of stopping us.
            libc::sigprocmask(libc::SIG_BLOCK, &set(caught().chain([SIGCHLD, SIGTTIN])), ptr::null_mut());
            // An ignored SIGCHLD would discard exit statuses.
            libc::signal(SIGCHLD, libc::SIG_DFL);
            match libc::signalfd(-1, &set(caught().chain([SIGCHLD])), libc::SFD_CLOEXEC | libc::SFD_NONBLOCK)
            {
                -1 => return Err(io::Error::last_os_error()),
                fd => File::from_raw_fd(fd),
            }
        };
        poller.add(&file, Source::Signals, 0)?;
        Ok(Self(file))
    }

    /// A signal that has arrived.
    pub fn next(&self) -> Option<c_int> {
        let mut info = [0; size_of::<libc::signalfd_siginfo>()];
        (&self.0).read_exact(&mut info).ok()?;
        info.first_chunk().map(|number| c_int::from_ne_bytes(*number))
    }
}

/// Gives a new child, once it has left our group, the signal settings that programs expect. It is async-signal-safe.
pub fn restore() {
    // SAFETY: the pointers are to a live value or null.
    unsafe {
        // Ignoring a signal discards it if it is pending. What the terminal sent while the child was still in our
        // group was meant for us, and a child that stopped before its `exec` would hold us for ever.
        for signal in [SIGINT, SIGQUIT, SIGTSTP, SIGPIPE] {
            libc::signal(signal, libc::SIG_IGN);
            libc::signal(signal, libc::SIG_DFL);
        }
        // Children are never the terminal's foreground, and touching it must not stop them all in silence.
        libc::signal(SIGTTIN, libc::SIG_IGN);
        libc::signal(SIGTTOU, libc::SIG_IGN);
        libc::sigprocmask(libc::SIG_SETMASK, &set([]), ptr::null_mut());
    }
}

/// Sends `signal` to a process, or with a negative `pid` to a group. One that has gone is no error.
pub fn send(pid: i32, signal: c_int) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

/// The signal's name, such as `SIGSEGV`.
pub fn name(signal: c_int) -> String {
    macro_rules! names {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name).into(),)*
                _ => format!("signal {signal}"),
            }
        };
    }
    names! {
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE
        SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGIO SIGPWR SIGSYS
    }
}
