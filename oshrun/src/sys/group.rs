//! Children, and their children, that cannot outlive this process.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use super::signals;

/// Runs `child` in a new process that borrows this one's memory, and returns once it has called `exec` or
/// returned. Nothing is copied, so the cost does not grow with this process.
///
/// # Safety
/// `child` must be async-signal-safe, and must fit in `stack`.
pub unsafe fn vfork(stack: &mut Vec<u128>, flags: c_int, mut child: &mut dyn FnMut()) -> io::Result<i32> {
    extern "C" fn enter(child: *mut c_void) -> c_int {
        // SAFETY: this is the argument below, whose owner is suspended until we are done.
        unsafe { (*child.cast::<&mut dyn FnMut()>())() };
        127
    }
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end.cast();
    // SAFETY: the stack and the closure outlive the child's use of them, thanks to `CLONE_VFORK`.
    match unsafe {
        libc::clone(enter, top, libc::CLONE_VM | libc::CLONE_VFORK | flags, (&raw mut child).cast())
    } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(pid),
    }
}

/// Has the kernel kill a process or a group when this is dropped, or when this process dies, even by SIGKILL.
///
/// Each end of a socket pair is set to send SIGKILL in place of SIGIO, so whichever closes first makes the other send it.
pub struct KillOnDrop(#[expect(dead_code, reason = "held until it is dropped")] [UnixStream; 2]);

impl KillOnDrop {
    /// Arms it for the process `pid`, or with a negative `pid` for a group.
    pub fn new(pid: i32) -> io::Result<Self> {
        const F_SETSIG: c_int = 10;
        let ends = <[UnixStream; 2]>::from(UnixStream::pair()?);
        for end in &ends {
            for (command, value) in
                [(libc::F_SETOWN, pid), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)]
            {
                // SAFETY: these commands take an integer.
                if unsafe { libc::fcntl(end.as_raw_fd(), command, value) } == -1 {
                    return Err(io::Error::last_os_error());
                }
            }
        }
        Ok(Self(ends))
    }
}

/// A process group for children to join. The terminal's signals miss it, and it ends with its owner.
pub struct Group {
    id: i32,
    _killer: KillOnDrop,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        // Orphans come to us, so that the group can be seen to be empty.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        // The leader exits at once. With no exit signal, an ordinary `wait` passes it over, and as a zombie it
        // keeps the group in being and its number from reuse.
        // SAFETY: the child makes one system call.
        let id = unsafe {
            vfork(&mut Vec::with_capacity(1024), libc::CLONE_FILES, &mut || _ = libc::setpgid(0, 0))?
        };
        Ok(Self { id, _killer: KillOnDrop::new(-id)? })
    }

    pub fn id(&self) -> i32 {
        self.id
    }

    pub fn signal(&self, signal: c_int) {
        signals::send(-self.id, signal);
    }

    /// If `pid` has moved to a group of its own or of its wrapper's, as under `timeout` and `setsid`, what to signal
    /// to reach it and its children.
    pub fn stray(&self, pid: i32) -> Option<i32> {
        // SAFETY: these calls take no pointers.
        match unsafe { (libc::getpgid(pid), libc::getpgrp()) } {
            (-1, _) => None,
            (group, _) if group == self.id => None,
            (group, ours) => Some(if group == ours || group <= 1 { pid } else { -group }),
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
        // SAFETY: a null status is allowed.
        while unsafe { libc::waitpid(-self.id, std::ptr::null_mut(), libc::__WALL) } > 0 {}
    }
}
