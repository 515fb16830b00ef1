//! Starts a host's PEs, each at a cost that does not grow with their number.

use std::ffi::{CString, c_char};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::{fs, io, ptr};

use modex::protocol::{CONTACT_VARIABLE, Contact};
use rustix::io::DupFlags;
use rustix::process::{Resource, Rlimit, Signal};
use rustix::thread::CpuSet;

use super::binding::Cpus;
use super::command::{Command, LOCAL_RANK, RANK};
use crate::sys::{self, signals};

/// What all PEs of a host are started with.
pub struct Spawner {
    contact: Contact,
    group: i32,
    file_limit: Rlimit,
    /// Low descriptors that hold the next PE's standard streams.
    staged: [OwnedFd; 3],
    null: OwnedFd,
    /// A number above every descriptor that a PE inherits, if the kernel can leave the rest uncopied.
    floor: Option<RawFd>,
    stack: Vec<u128>,
}

fn pointers<'a>(strings: impl IntoIterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.into_iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// Closes every descriptor from `first` up, in a table of the caller's own to which only the others are copied.
fn keep_below(first: RawFd) -> bool {
    // SAFETY: the call takes no pointers, and callers have no use for what it closes.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, libc::CLOSE_RANGE_UNSHARE) == 0 }
}

/// A number above every open descriptor, if [`keep_below`] works here.
fn descriptor_floor() -> Option<RawFd> {
    // SAFETY: no descriptor has so high a number.
    let is_supported = unsafe { libc::syscall(libc::SYS_close_range, RawFd::MAX, u32::MAX, 0) == 0 };
    let open = fs::read_dir("/proc/self/fd").ok().filter(|_| is_supported)?;
    open.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).max().map(|fd: RawFd| fd + 1)
}

impl Spawner {
    /// Prepares to start `pes` PEs, with `file_limit` as their limit on open files.
    pub fn new(pes: usize, contact: Contact, group: i32, file_limit: Rlimit) -> io::Result<Self> {
        let null = OwnedFd::from(fs::File::open("/dev/null")?);
        let staged = [null.try_clone()?, null.try_clone()?, null.try_clone()?];
        let is_large = pes > 32;
        let floor = is_large.then(descriptor_floor).flatten();
        if is_large {
            // Each growth of a descriptor table that threads share takes milliseconds, so grow it once, now.
            let highest = file_limit.maximum.map_or(RawFd::MAX, |limit| limit as RawFd - 1);
            let _ = rustix::io::fcntl_dupfd_cloexec(&null, (4 * pes as RawFd + 32).min(highest));
        }
        Ok(Self { contact, group, file_limit, staged, null, floor, stack: Vec::new() })
    }

    /// Starts one PE and returns its process id. With no `input` it reads nothing.
    pub fn spawn(
        &mut self,
        command: &Command,
        (rank, local): (u32, u32),
        input: Option<BorrowedFd>,
        [out, err]: [OwnedFd; 2],
        cpus: Option<&Cpus>,
    ) -> io::Result<i32> {
        let numbers = RANK.map(|name| (name, rank)).into_iter().chain(LOCAL_RANK.map(|name| (name, local)));
        let contact = format!("{CONTACT_VARIABLE}={}", Contact { local, ..self.contact });
        let own = numbers.map(|(name, number)| format!("{name}={number}")).chain([contact]);
        let own = own.map(CString::new).collect::<Result<Vec<_>, _>>()?;
        let (arguments, variables) =
            (pointers(&command.arguments), pointers(command.variables.iter().chain(&own)));
        // To run a script that has no `#!`, `execvpe` copies the arguments' pointers to the stack.
        self.stack.reserve(4096 + arguments.len());
        let mask = cpus.map(|cpus| {
            let mut mask = CpuSet::new();
            cpus.iter().for_each(|&cpu| mask.set(cpu));
            mask
        });
        for (stream, staged) in
            [input.unwrap_or(self.null.as_fd()), out.as_fd(), err.as_fd()].iter().zip(&mut self.staged)
        {
            rustix::io::dup3(stream, staged, DupFlags::CLOEXEC)?;
        }

        let (agent, mut failure) = (std::process::id(), None);
        let mut child = || {
            // SAFETY: the descriptors are open, and the strings and their null-terminated lists outlive the call.
            unsafe {
                let is_ready = self.floor.is_none_or(keep_below)
                    && libc::setpgid(0, self.group) == 0
                    && command.wdir.as_ref().is_none_or(|wdir| libc::chdir(wdir.as_ptr()) == 0)
                    && (0..).zip(&self.staged).all(|(to, from)| libc::dup2(from.as_raw_fd(), to) == to)
                    && [self.contact.listener, self.contact.status_file]
                        .iter()
                        .all(|&fd| libc::fcntl(fd, libc::F_SETFD, 0) == 0);
                // This covers a PE that leaves the group, and an agent that died before the PE had joined it.
                let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
                if is_ready && libc::getppid() as u32 == agent {
                    let _ = mask.as_ref().map(|mask| rustix::thread::sched_setaffinity(None, mask));
                    let _ = rustix::process::setrlimit(Resource::Nofile, self.file_limit);
                    signals::restore();
                    libc::execvpe(command.program.as_ptr(), arguments.as_ptr(), variables.as_ptr());
                }
            }
            failure = Some(io::Error::last_os_error());
        };
        let flags = libc::SIGCHLD | self.floor.map_or(0, |_| libc::CLONE_FILES);
        // SAFETY: the child only makes system calls.
        let pid = unsafe { sys::vfork(&mut self.stack, flags, &mut child)? };
        failure.map_or(Ok(pid), Err)
    }
}
