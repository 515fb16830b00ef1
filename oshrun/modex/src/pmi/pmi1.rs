//! The PMI-1 wire protocol: one line asked and one answered, on the socket that `PMI_FD` names.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::wire::{self, field};
use super::{Delivery, Store, mpi, number, variable};
use crate::{Error, Mode, Result};

/// Slurm takes each command, key and all, with one read of 1,024 bytes.
const MAX_PIECE: usize = 768;
const MAX_REPLY: u64 = 1 << 20;
/// How long to wait for a launcher that should be quick: to take a command, or to act on an abort.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Pmi1 {
    channel: Mutex<Channel>,
    /// The channel's descriptor, to watch without its lock.
    socket: RawFd,
    rank: u32,
    size: u32,
    /// The name of the job's key space.
    space: String,
    piece: usize,
}

/// A copy of the socket in `PMI_FD`, if it is one. MPI closes the original when it finalizes, and the number
/// may then come to mean one of the program's files.
pub fn inherited_socket() -> Option<OwnedFd> {
    let fd = RawFd::try_from(number("PMI_FD")?).ok()?;
    // SAFETY: `fcntl` takes any number, and the borrow is made only of a descriptor that it found open.
    let original = unsafe { (libc::fcntl(fd, libc::F_GETFD) >= 0).then(|| BorrowedFd::borrow_raw(fd)) }?;
    let copy = File::from(original.try_clone_to_owned().ok()?);
    if !copy.metadata().ok()?.file_type().is_socket() {
        return None;
    }
    // SAFETY: the descriptor is open. A program that this PE runs must not speak in its name.
    unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
    Some(copy.into())
}

impl Pmi1 {
    pub fn open(socket: OwnedFd) -> Result<Self> {
        let (rank, size) = match (number("PMI_RANK"), number("PMI_SIZE")) {
            (Some(rank), Some(size)) if rank < size => (rank, size),
            _ => return Err(Error("the launcher set PMI_FD, but no valid PMI_RANK and PMI_SIZE".into())),
        };
        // Slurm never answers a second greeting, and MPI may have chosen PMI-2 for the socket.
        if mpi::is_linked() && variable("PMI_JOBID").is_some() && variable("SLURM_STEP_ID").is_some() {
            return Err(Error(
                "MPI and SHMEM cannot share the one connection of srun --mpi=pmi2: \
                 use srun --mpi=pmix, or the MPI's own mpiexec"
                    .into(),
            ));
        }
        let fd = socket.as_raw_fd();
        let mut channel = Channel { reader: BufReader::new(socket.into()), in_barrier: false };
        channel.ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init")?;
        let maxes = channel.ask("cmd=get_maxes", "maxes")?;
        let longest =
            field(&maxes, "vallen_max").and_then(|max| max.parse().ok()).filter(|&max: &usize| max > 16);
        let piece = (longest.ok_or_else(|| unexpected(&maxes))? - 1).min(MAX_PIECE);
        let named = channel.ask("cmd=get_my_kvsname", "my_kvsname")?;
        let space = field(&named, "kvsname").ok_or_else(|| unexpected(&named))?.to_owned();
        Ok(Self { channel: Mutex::new(channel), socket: fd, rank, size, space, piece })
    }

    fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_text(&self, key: &str) -> Result<String> {
        let reply = self.channel().ask(&format!("cmd=get kvsname={} key={key}", self.space), "get_result")?;
        field(&reply, "value")
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
            .ok_or_else(|| unexpected(&reply))
    }
}

/// The job has one key space, shared with MPI. The `1` is the version of our keys and values.
fn piece_key(key: &str, rank: u32, index: usize) -> String {
    format!("shmem1-{key}-{rank}-{index}")
}

impl Store for Pmi1 {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn hosts(&self) -> Option<Vec<u32>> {
        wire::hosts(&self.get_text("PMI_process_mapping").ok()?, self.size)
    }

    fn put(&self, key: &str, value: &[u8]) -> Result<()> {
        if value.len() > wire::MAX_VALUE {
            return Err(Error(format!(
                "{} bytes is more than PMI-1's limit of {}",
                value.len(),
                wire::MAX_VALUE
            )));
        }
        for (index, piece) in wire::encode(value, self.piece).iter().enumerate() {
            let key = piece_key(key, self.rank, index);
            self.channel()
                .ask(&format!("cmd=put kvsname={} key={key} value={piece}", self.space), "put_result")?;
        }
        Ok(())
    }

    fn get(&self, key: &str, rank: u32) -> Result<Vec<u8>> {
        let damaged = || Error(format!("the launcher's PMI-1 store damaged the {key} of rank {rank}"));
        let mut text = self.get_text(&piece_key(key, rank, 0))?;
        let length = wire::encoded_length(&text).ok_or_else(damaged)?;
        for index in 1..length.div_ceil(self.piece) {
            text += &self.get_text(&piece_key(key, rank, index))?;
        }
        wire::decode(&text).ok_or_else(damaged)
    }

    fn exchange(&self, _: Mode) -> Result<Delivery> {
        self.barrier().map(|()| Delivery::OnRequest)
    }

    fn exchange_within(&self, _: &[u32]) -> Result<()> {
        self.barrier()
    }

    /// Waits without the lock: a peer may be unable to come until our progress thread has fetched its address.
    fn barrier(&self) -> Result<()> {
        let mut channel = self.channel();
        channel.send("cmd=barrier_in")?;
        channel.in_barrier = true;
        while channel.in_barrier {
            if !channel.reader.buffer().is_empty() || is_readable(self.socket, Duration::ZERO) {
                channel.receive()?.map_or(Ok(()), |reply| Err(unexpected(&reply)))?;
            } else {
                drop(channel);
                // The wait is short because another thread may take our answer along with its own.
                is_readable(self.socket, Duration::from_millis(20));
                channel = self.channel();
            }
        }
        Ok(())
    }

    fn abort(&self, status: i32) {
        // Hydra drops the output that it has not read when the abort arrives.
        wait_until(|| [libc::STDOUT_FILENO, libc::STDERR_FILENO].into_iter().all(is_drained_pipe));
        if self.channel().send(&format!("cmd=abort exitcode={status}")).is_ok() {
            // An exit that overtook the abort would be reported as a crash.
            is_readable(self.socket, PATIENCE);
        }
    }

    fn finalize(&self) {
        // The launcher takes one goodbye, and MPI will not do without its own.
        if !mpi::has_started() {
            let _ = self.channel().ask("cmd=finalize", "finalize_ack");
        }
    }
}

struct Channel {
    reader: BufReader<File>,
    /// Whether a `barrier_out` is due.
    in_barrier: bool,
}

impl Channel {
    fn ask(&mut self, command: &str, answer: &str) -> Result<String> {
        self.send(command)?;
        let reply = loop {
            if let Some(reply) = self.receive()? {
                break reply;
            }
        };
        // Hydra leaves `rc` out of some replies.
        let succeeded =
            field(&reply, "cmd") == Some(answer) && field(&reply, "rc").is_none_or(|rc| rc == "0");
        if succeeded { Ok(reply) } else { Err(unexpected(&reply)) }
    }

    fn send(&mut self, command: &str) -> Result<()> {
        let socket = self.reader.get_ref().as_raw_fd();
        if self.in_barrier {
            // Slurm would take two commands that it reads together for one.
            wait_until(|| queued(socket, libc::TIOCOUTQ) == 0);
        }
        let line = format!("{command}\n");
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            // SAFETY: the pointer and length are those of `rest`. The flag spares the program a SIGPIPE.
            let sent = unsafe { libc::send(socket, rest.as_ptr().cast(), rest.len(), libc::MSG_NOSIGNAL) };
            match usize::try_from(sent).map_err(|_| io::Error::last_os_error()) {
                Ok(sent) => rest = &rest[sent..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(_) => return Err(closed()),
            }
        }
        Ok(())
    }

    /// The next reply, or `None` if it was the end of the barrier.
    fn receive(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        self.reader.by_ref().take(MAX_REPLY).read_until(b'\n', &mut line).map_err(|_| closed())?;
        let reply = String::from_utf8_lossy(&line);
        if !reply.ends_with('\n') {
            return Err(if line.len() as u64 == MAX_REPLY { unexpected(&reply) } else { closed() });
        }
        if self.in_barrier && field(&reply, "cmd") == Some("barrier_out") {
            self.in_barrier = false;
            return if field(&reply, "rc").is_none_or(|rc| rc == "0") {
                Ok(None)
            } else {
                Err(unexpected(&reply))
            };
        }
        Ok(Some(reply.into_owned()))
    }
}

fn closed() -> Error {
    Error(if mpi::has_started() {
        "the launcher's PMI-1 connection is closed. MPI_Finalize closes it, so call shmem_finalize first"
            .into()
    } else {
        "the launcher closed its PMI-1 connection".into()
    })
}

fn unexpected(reply: &str) -> Error {
    let start: String = reply.trim_end().chars().take(200).collect();
    Error(format!("the launcher's PMI-1 server answered {start:?}"))
}

fn is_readable(fd: RawFd, limit: Duration) -> bool {
    let mut watch = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
    // SAFETY: the array is the one entry `watch`.
    unsafe { libc::poll(&mut watch, 1, limit.as_millis() as i32) > 0 }
}

/// Whether the reader of `fd` has taken everything. Files and terminals have no such reader.
fn is_drained_pipe(fd: RawFd) -> bool {
    let is_pipe =
        std::fs::metadata(format!("/proc/self/fd/{fd}")).is_ok_and(|file| file.file_type().is_fifo());
    !is_pipe || queued(fd, libc::FIONREAD) == 0
}

/// The length of one of the kernel's queues for `fd`, or 0 if it has none.
fn queued(fd: RawFd, queue: libc::Ioctl) -> libc::c_int {
    let mut bytes = 0;
    // SAFETY: `FIONREAD` and `TIOCOUTQ` each write one `int`.
    unsafe { libc::ioctl(fd, queue, &raw mut bytes) };
    bytes
}

fn wait_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::net::UnixStream;
    use std::thread;

    use super::*;

    /// A client whose launcher expects each command to start as `script` says, and gives the reply beside it.
    fn scripted(script: &'static [(&str, &str)]) -> Pmi1 {
        let (ours, mut theirs) = UnixStream::pair().unwrap();
        thread::spawn(move || {
            for (command, reply) in script {
                let mut buffer = [0; 1024];
                let length = theirs.read(&mut buffer).unwrap();
                let line = str::from_utf8(&buffer[..length]).unwrap();
                assert!(line.starts_with(command) && line.lines().count() == 1, "{line}");
                theirs.write_all(reply.as_bytes()).unwrap();
            }
        });
        let socket = ours.as_raw_fd();
        let channel = Channel { reader: BufReader::new(OwnedFd::from(ours).into()), in_barrier: false };
        Pmi1 { channel: Mutex::new(channel), socket, rank: 0, size: 2, space: "job".into(), piece: 20 }
    }

    #[test]
    fn a_get_is_served_while_another_thread_waits_in_the_barrier() {
        let client = scripted(&[
            ("cmd=barrier_in", ""),
            ("cmd=get ", "cmd=barrier_out\ncmd=get_result rc=0 value=1:2a\n"),
        ]);
        thread::scope(|scope| {
            scope.spawn(|| client.barrier().unwrap());
            while !client.channel().in_barrier {
                thread::yield_now();
            }
            assert_eq!(client.get("blob0", 1).unwrap(), [42]);
        });
    }

    #[test]
    fn refusals_cut_values_and_a_closed_socket_are_errors() {
        let client = scripted(&[
            ("cmd=put ", "cmd=put_result rc=-1 msg=full\n"),
            ("cmd=get ", "cmd=get_result rc=0 value=2:2a\n"),
        ]);
        assert!(client.put("blob0", b"x").unwrap_err().0.contains("msg=full"));
        assert!(client.get("blob0", 1).unwrap_err().0.contains("damaged"));
        assert!(client.barrier().unwrap_err().0.contains("closed"));
    }

    #[test]
    fn hosts_are_found_by_name_when_the_launcher_has_no_map() {
        let client = scripted(&[
            ("cmd=get kvsname=job key=PMI_process_mapping", "cmd=get_result rc=-1\n"),
            ("cmd=put kvsname=job key=shmem1-host-0-0", "cmd=put_result rc=0\n"),
            ("cmd=barrier_in", "cmd=barrier_out\n"),
            ("cmd=get kvsname=job key=shmem1-host-0-0", "cmd=get_result rc=0 value=1:61\n"),
            ("cmd=get kvsname=job key=shmem1-host-1-0", "cmd=get_result rc=0 value=1:62\n"),
            ("cmd=get kvsname=job key=shmem1-host-2-0", "cmd=get_result rc=0 value=1:61\n"),
        ]);
        let client = Pmi1 { size: 3, piece: MAX_PIECE, ..client };
        assert_eq!(crate::pmi::survey::hosts(&client).unwrap(), [0, 1, 0]);
    }
}
