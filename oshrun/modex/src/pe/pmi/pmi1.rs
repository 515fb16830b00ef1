//! The PMI-1 wire protocol, on the socket that `PMI_FD` names. It is lock-step: a line is asked only once the one
//! before it has been answered.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;

use super::text::{self, MAX_VALUE, field};
use super::{Delivery, Store, mpi, number, variable};
use crate::pe::locked;
use crate::protocol::transfer;
use crate::{Error, Mode, Result};

/// Slurm takes each command, key and all, with one read of 1,024 bytes.
const MAX_PIECE: usize = 768;
const MAX_REPLY: u64 = 1 << 20;
/// How long to wait for a launcher that should be quick: to read our output, or to act on an abort.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Pmi1 {
    socket: Mutex<LineSocket>,
    /// A copy of the socket's descriptor, for an abort, which cannot wait for another thread's barrier.
    fd: OwnedFd,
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
        let fd = socket.try_clone().map_err(|error| Error(format!("cannot copy PMI_FD: {error}")))?;
        let mut socket = LineSocket(BufReader::new(socket.into()));
        socket.ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init")?;
        let maxes = socket.ask("cmd=get_maxes", "maxes")?;
        let longest =
            field(&maxes, "vallen_max").and_then(|max| max.parse().ok()).filter(|&max: &usize| max > 16);
        let piece = (longest.ok_or_else(|| unexpected(&maxes))? - 1).min(MAX_PIECE);
        let named = socket.ask("cmd=get_my_kvsname", "my_kvsname")?;
        let space = field(&named, "kvsname").ok_or_else(|| unexpected(&named))?.to_owned();
        Ok(Self { socket: Mutex::new(socket), fd, rank, size, space, piece })
    }

    fn ask(&self, command: &str, answer: &str) -> Result<String> {
        locked(&self.socket).ask(command, answer)
    }

    fn get_text(&self, key: &str) -> Result<String> {
        let reply = self.ask(&format!("cmd=get kvsname={} key={key}", self.space), "get_result")?;
        let value = field(&reply, "value").filter(|value| !value.is_empty());
        Ok(value.ok_or_else(|| unexpected(&reply))?.into())
    }
}

/// The job has one key space, shared with MPI. The `1` is the version of our keys and values.
fn piece_key(key: &str, rank: u32, index: usize) -> String {
    format!("shmem1-{key}-{rank}-{index}")
}

impl Store for Pmi1 {
    fn place(&self) -> (u32, u32, &[u8]) {
        (self.rank, self.size, self.space.as_bytes())
    }

    fn hosts(&self) -> Option<Vec<u32>> {
        text::hosts(&self.get_text("PMI_process_mapping").ok()?, self.size)
    }

    fn put(&self, key: &str, value: &[u8]) -> Result<()> {
        if value.len() > MAX_VALUE {
            return Err(Error(format!("{} bytes is more than PMI-1's limit of {MAX_VALUE}", value.len())));
        }
        for (index, piece) in text::encode(value, self.piece).iter().enumerate() {
            let key = piece_key(key, self.rank, index);
            self.ask(&format!("cmd=put kvsname={} key={key} value={piece}", self.space), "put_result")?;
        }
        Ok(())
    }

    fn get(&self, key: &str, rank: u32) -> Result<Vec<u8>> {
        let damaged = || Error(format!("the launcher's PMI-1 store damaged the {key} of rank {rank}"));
        let mut text = self.get_text(&piece_key(key, rank, 0))?;
        let length = text::encoded_length(&text).ok_or_else(damaged)?;
        for index in 1..length.div_ceil(self.piece) {
            text += &self.get_text(&piece_key(key, rank, index))?;
        }
        text::decode(&text).ok_or_else(damaged)
    }

    fn exchange(&self, _: Mode) -> Result<Delivery> {
        self.barrier().map(|()| Delivery::OnRequest)
    }

    fn exchange_within(&self, _: &[u32]) -> Result<()> {
        self.barrier()
    }

    fn barrier(&self) -> Result<()> {
        self.ask("cmd=barrier_in", "barrier_out").map(drop)
    }

    fn abort(&self, status: i32) -> bool {
        // Hydra drops the output that it has not read when the abort arrives.
        let (start, streams) = (Instant::now(), [rustix::stdio::stdout(), rustix::stdio::stderr()]);
        while !streams.into_iter().all(is_drained_pipe) && start.elapsed() < TIMEOUT {
            std::thread::sleep(Duration::from_millis(1));
        }
        let is_sent = send(&self.fd, &format!("cmd=abort exitcode={status}")).is_ok();
        if is_sent {
            // An exit that overtook the abort would be reported as a crash.
            is_readable(&self.fd, TIMEOUT);
        }
        is_sent
    }

    fn finalize(&self) {
        // The launcher takes one goodbye, and MPI will not do without its own.
        if !mpi::has_started() {
            let _ = self.ask("cmd=finalize", "finalize_ack");
        }
    }
}

struct LineSocket(BufReader<File>);

impl LineSocket {
    fn ask(&mut self, command: &str, answer: &str) -> Result<String> {
        send(self.0.get_ref(), command)?;
        let mut line = Vec::new();
        self.0.by_ref().take(MAX_REPLY).read_until(b'\n', &mut line).map_err(|_| closed())?;
        let reply = String::from_utf8_lossy(&line);
        if !reply.ends_with('\n') {
            return Err(if line.len() as u64 == MAX_REPLY { unexpected(&reply) } else { closed() });
        }
        // Hydra leaves `rc` out of some replies.
        let succeeded =
            field(&reply, "cmd") == Some(answer) && field(&reply, "rc").is_none_or(|rc| rc == "0");
        if succeeded { Ok(reply.into_owned()) } else { Err(unexpected(&reply)) }
    }
}

fn send(socket: impl AsFd, command: &str) -> Result<()> {
    transfer::send(socket, format!("{command}\n").as_bytes(), &[]).map_err(|_| closed())
}

fn closed() -> Error {
    let after_mpi =
        "the launcher's PMI-1 connection is closed. MPI_Finalize closes it, so call shmem_finalize first";
    Error(if mpi::has_started() { after_mpi } else { "the launcher closed its PMI-1 connection" }.into())
}

fn unexpected(reply: &str) -> Error {
    let start: String = reply.trim_end().chars().take(200).collect();
    Error(format!("the launcher's PMI-1 server answered {start:?}"))
}

fn is_readable(fd: impl AsFd, limit: Duration) -> bool {
    let limit = Timespec::try_from(limit).ok();
    rustix::event::poll(&mut [PollFd::new(&fd, PollFlags::IN)], limit.as_ref()) == Ok(1)
}

/// Whether the reader of `fd` has taken everything. Files and terminals have no such reader.
fn is_drained_pipe(fd: BorrowedFd) -> bool {
    let is_pipe = rustix::fs::fstat(fd).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_fifo());
    !is_pipe || rustix::io::ioctl_fionread(fd).unwrap_or(0) == 0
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
                assert!(!is_readable(&theirs, Duration::from_millis(30)), "{line} had no answer yet");
                theirs.write_all(reply.as_bytes()).unwrap();
            }
        });
        let fd = ours.try_clone().unwrap().into();
        let socket = LineSocket(BufReader::new(OwnedFd::from(ours).into()));
        Pmi1 { socket: Mutex::new(socket), fd, rank: 0, size: 2, space: "job".into(), piece: 20 }
    }

    #[test]
    fn a_get_waits_for_the_answer_to_another_threads_barrier() {
        let client = scripted(&[
            ("cmd=barrier_in", "cmd=barrier_out\n"),
            ("cmd=get ", "cmd=get_result rc=0 value=1:2a\n"),
        ]);
        thread::scope(|scope| {
            let barrier = scope.spawn(|| client.barrier().unwrap());
            while client.socket.try_lock().is_ok() && !barrier.is_finished() {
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
        assert_eq!(crate::pe::pmi::neighbours::hosts(&client).unwrap(), [0, 1, 0]);
    }
}
