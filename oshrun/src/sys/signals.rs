//! Signals as events, and their names.

use std::ffi::c_int;
use std::{io, mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

use super::{Poller, Source};

/// The signals that are meant for the PEs alone. Schedulers warn by them that a job's time is running out.
pub const PASSED_ON: [c_int; 5] = [libc::SIGUSR1, libc::SIGUSR2, libc::SIGALRM, libc::SIGXCPU, libc::SIGURG];

/// Signals that are blocked in every thread, and read from a descriptor instead.
pub struct Signals(SignalFd);

impl Signals {
    /// Catches `SIGCHLD` and `wanted`. Call it before there are other threads.
    pub fn catch(wanted: &[c_int], poller: &Poller) -> io::Result<Self> {
        // SAFETY: the pointers are to a live value or null.
        let under_nohup = unsafe {
            // An ignored SIGCHLD would discard exit statuses.
            libc::signal(SIGCHLD, libc::SIG_DFL);
            let mut hangup: libc::sigaction = mem::zeroed();
            libc::sigaction(SIGHUP, ptr::null(), &mut hangup);
            hangup.sa_sigaction == libc::SIG_IGN
        };
        let wanted = wanted.iter().copied().filter(|&signal| signal != SIGHUP || !under_nohup);
        let caught: SigSet = wanted.chain([SIGCHLD]).flat_map(Signal::try_from).collect();
        // With SIGTTIN blocked, reading the terminal from the background fails instead of stopping us. So does writing
        // beyond `ulimit -f` with SIGXFSZ blocked.
        (caught | Signal::SIGTTIN | Signal::SIGXFSZ).thread_block()?;
        let file = SignalFd::with_flags(&caught, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
        poller.add(&file, Source::Signals, 0)?;
        Ok(Self(file))
    }

    /// The signals that have arrived. Taking all at once keeps one that is repeated from starving those behind it.
    pub fn take(&self) -> Vec<c_int> {
        std::iter::from_fn(|| self.0.read_signal().ok()?).map(|info| info.ssi_signo as c_int).collect()
    }
}

/// Gives a new child, once it has left our group, the signal settings that programs expect. It is async-signal-safe.
pub fn restore() {
    // SAFETY: no handler is installed.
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
    }
    let _ = SigSet::empty().thread_set_mask();
}

/// Sends `signal` to a process, or with a negative `pid` to a group. One that has gone is no error.
pub fn send(pid: i32, signal: c_int) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

/// The signal's name, such as `SIGSEGV`.
pub fn name(signal: c_int) -> String {
    Signal::try_from(signal).map_or_else(|_| format!("signal {signal}"), |signal| signal.to_string())
}
