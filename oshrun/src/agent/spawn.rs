//! Starts a host's PEs, each at a cost that does not grow with their number.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString, c_char};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io, ptr};

use modex::protocol::{CONTACT_VARIABLE, Contact};
use rustix::fs::Access;
use rustix::io::DupFlags;
use rustix::process::{Resource, Rlimit, Signal};
use rustix::thread::CpuSet;

use super::binding::Cpus;
use crate::protocol::Plan;
use crate::sys::{self, signals};

/// Variables of an enclosing launcher or job, which would mislead the PEs.
const WITHHELD: [&str; 3] = ["PMI_", "PMIX_", "OSHRUN_"];

/// What all PEs of a host are started with.
pub struct Spawner {
    program: CString,
    arguments: Vec<CString>,
    variables: Vec<CString>,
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

/// Finds `name` as a shell would, and failing that in `folder`.
pub fn find_program(name: &OsStr, path: Option<&OsString>, folder: &Path) -> io::Result<PathBuf> {
    let searched = path.filter(|_| !name.as_bytes().contains(&b'/')).into_iter().flat_map(env::split_paths);
    let mut failure = io::Error::from_raw_os_error(libc::ENOENT);
    for candidate in searched.chain([PathBuf::new()]).map(|entry| folder.join(entry).join(name)) {
        match rustix::fs::access(&candidate, Access::EXEC_OK) {
            Ok(()) if !candidate.is_dir() => return Ok(candidate),
            Ok(()) => failure = io::Error::from_raw_os_error(libc::EISDIR),
            Err(error) if candidate.exists() => failure = error.into(),
            Err(_) => {}
        }
    }
    Err(failure)
}

fn c_string(parts: &[&OsStr]) -> io::Result<CString> {
    Ok(CString::new(parts.iter().flat_map(|part| part.as_bytes()).copied().collect::<Vec<_>>())?)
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
    /// Prepares to start `pes` PEs in the current folder, with `file_limit` as their limit on open files.
    pub fn new(
        plan: &Plan,
        pes: usize,
        contact: Contact,
        group: i32,
        file_limit: Rlimit,
    ) -> io::Result<Self> {
        let mut variables: BTreeMap<_, _> = env::vars_os().collect();
        variables
            .retain(|name, _| !WITHHELD.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())));
        variables
            .extend(plan.variables.iter().map(|(name, value)| (name.to_os_string(), value.to_os_string())));
        variables.insert("OSHRUN_NPES".into(), plan.ranks.counts.iter().sum::<u32>().to_string().into());
        let here = env::current_dir().unwrap_or_else(|_| ".".into());
        let (name, path) = (&plan.command[0], variables.get(OsStr::new("PATH")));
        let program = find_program(name, path, &here)
            .or_else(|error| find_program(name, None, Path::new(&*plan.folder)).map_err(|_| error))?;
        if plan.wdir.is_some() || plan.relay_input {
            variables.insert("PWD".into(), here.into());
        }

        let null = OwnedFd::from(fs::File::open("/dev/null")?);
        let staged = [null.try_clone()?, null.try_clone()?, null.try_clone()?];
        let is_large = pes > 32;
        let floor = is_large.then(descriptor_floor).flatten();
        if is_large {
            // Each growth of a descriptor table that threads share takes milliseconds, so grow it once, now.
            let _ = rustix::io::fcntl_dupfd_cloexec(&null, 3 * pes as RawFd + 32);
        }
        Ok(Self {
            program: c_string(&[program.as_ref()])?,
            arguments: plan.command.iter().map(|word| c_string(&[word])).collect::<Result<_, _>>()?,
            variables: (variables.iter().map(|(name, value)| c_string(&[name, "=".as_ref(), value])))
                .collect::<Result<_, _>>()?,
            contact,
            group,
            file_limit,
            staged,
            null,
            floor,
            // To run a script that has no `#!`, `execvpe` copies the arguments' pointers to the stack.
            stack: Vec::with_capacity(4096 + plan.command.len()),
        })
    }

    /// Starts one PE and returns its process id. With no `input` it reads nothing.
    pub fn spawn(
        &mut self,
        (rank, local): (u32, u32),
        input: Option<BorrowedFd>,
        [out, err]: [OwnedFd; 2],
        cpus: Option<&Cpus>,
    ) -> io::Result<i32> {
        let own = [
            CString::new(format!("{CONTACT_VARIABLE}={}", Contact { local, ..self.contact }))?,
            CString::new(format!("OSHRUN_PE={rank}"))?,
            CString::new(format!("OSHRUN_LOCAL_PE={local}"))?,
        ];
        let (arguments, variables) = (pointers(&self.arguments), pointers(self.variables.iter().chain(&own)));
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

        let mut failure = None;
        let mut child = || {
            // SAFETY: the descriptors are open, and the strings and their null-terminated lists outlive the call.
            unsafe {
                let is_ready = self.floor.is_none_or(keep_below)
                    && libc::setpgid(0, self.group) == 0
                    && (0..).zip(&self.staged).all(|(to, from)| libc::dup2(from.as_raw_fd(), to) == to)
                    && [self.contact.listener, self.contact.status_file]
                        .iter()
                        .all(|&fd| libc::fcntl(fd, libc::F_SETFD, 0) == 0);
                // This covers a PE that leaves the group, and an agent that died before the PE had joined it.
                let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
                if is_ready && libc::getppid() as u32 == self.contact.agent {
                    let _ = mask.as_ref().map(|mask| rustix::thread::sched_setaffinity(None, mask));
                    let _ = rustix::process::setrlimit(Resource::Nofile, self.file_limit);
                    signals::restore();
                    libc::execvpe(self.program.as_ptr(), arguments.as_ptr(), variables.as_ptr());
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
