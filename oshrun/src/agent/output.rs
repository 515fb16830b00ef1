//! Reads the PEs' output in whole lines, no faster than the job can write it. Output that goes to files passes
//! through here too, since few programs notice that theirs could not be written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::{self, MaybeUninit};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::epoll::EventFlags;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use crate::protocol::{Plan, Stream, Up, output_cost};
use crate::reason;
use crate::sys::{Poller, Source};

/// A line of up to this length is always kept whole.
const SHORT_LINE: usize = 64 << 10;

/// Longer lines are kept whole while the host's unfinished lines come to less than this.
const BUDGET: usize = 16 << 20;

/// How long an unfinished line is held back from a terminal.
const TERMINAL_DELAY: Duration = Duration::from_millis(200);

/// How long PE 0's unfinished line is held back from a pipe or file, where a script may be awaiting a prompt.
const PROMPT_DELAY: Duration = Duration::from_secs(3);

enum Destination {
    Job,
    File(File, PathBuf),
    /// The file could not be written, which has been reported.
    Nowhere,
}

fn lost(path: &Path, error: impl Into<io::Error>) -> Up {
    Up::Lost(format!("cannot write {}: {}", path.display(), reason(error)))
}

struct Pipe {
    fd: OwnedFd,
    rank: u32,
    stream: Stream,
    destination: Destination,
    unfinished: Vec<u8>,
    /// When the unfinished line is to be shown as it is.
    due: Option<Instant>,
}

pub struct Output {
    /// The pipes have a set of their own, so that one change to `parent` pauses them all.
    set: Poller,
    parent: Poller,
    pipes: Vec<Option<Pipe>>,
    open: usize,
    /// Below zero, this is the output sent beyond the credit.
    credit: i64,
    held: usize,
    due: Option<Instant>,
    terminal: bool,
    /// Whether bytes are passed on as they come, as the user may ask. A job of one PE has no lines to keep apart.
    is_raw: bool,
    merge: bool,
    /// Where the PEs' files go, if they write to files, and the digits of a rank in their names.
    folder: Option<PathBuf>,
    digits: usize,
}

impl Output {
    pub fn new(plan: &Plan, parent: &Poller) -> io::Result<Self> {
        let set = Poller::new()?;
        parent.add(&set, Source::Output, 0)?;
        Ok(Self {
            set,
            parent: parent.clone(),
            pipes: Vec::new(),
            open: 0,
            credit: plan.streams.credit.into(),
            held: 0,
            due: None,
            terminal: plan.streams.terminal,
            is_raw: plan.streams.raw || plan.pes() == 1,
            merge: plan.streams.merge,
            folder: plan.streams.folder.as_deref().map(PathBuf::from),
            digits: (plan.pes() - 1).to_string().len(),
        })
    }

    /// Makes a PE's standard output and standard error.
    pub fn open(&mut self, rank: u32) -> io::Result<[OwnedFd; 2]> {
        let out = self.pipe(rank, Stream::Out)?;
        let err = if self.merge { out.try_clone()? } else { self.pipe(rank, Stream::Err)? };
        Ok([out, err])
    }

    fn destination(&self, rank: u32, stream: Stream) -> io::Result<Destination> {
        let Some(folder) = &self.folder else { return Ok(Destination::Job) };
        let folder = folder.join(format!("rank.{rank:0digits$}", digits = self.digits));
        let path = folder.join(if stream == Stream::Out { "stdout" } else { "stderr" });
        match fs::create_dir_all(folder).and_then(|()| File::create(&path)) {
            Ok(file) => Ok(Destination::File(file, path)),
            Err(error) => Err(io::Error::other(format!("{}: {}", path.display(), reason(error)))),
        }
    }

    /// Makes a pipe for one stream of a PE, and returns the PE's end.
    fn pipe(&mut self, rank: u32, stream: Stream) -> io::Result<OwnedFd> {
        let destination = self.destination(rank, stream)?;
        let (fd, theirs) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&fd, OFlags::NONBLOCK)?;
        self.set.add(&fd, Source::Output, self.pipes.len() as u32)?;
        self.pipes.push(Some(Pipe { fd, rank, stream, destination, unfinished: Vec::new(), due: None }));
        self.open += 1;
        Ok(theirs)
    }

    pub fn is_finished(&self) -> bool {
        self.open == 0
    }

    pub fn is_paused(&self) -> bool {
        self.credit <= 0
    }

    /// When [`show_prompts`](Self::show_prompts) has work.
    pub fn deadline(&self) -> Option<Instant> {
        self.due.filter(|_| !self.is_paused())
    }

    /// Changes how much more may be sent.
    pub fn add_credit(&mut self, bytes: i64) {
        let was_paused = self.is_paused();
        self.credit += bytes;
        if self.is_paused() != was_paused {
            let events = if was_paused { EventFlags::IN } else { EventFlags::empty() };
            self.parent.want(&self.set, Source::Output, 0, events);
        }
    }

    /// Reads once from the pipes that are ready. Returns whether there were any.
    pub fn read(&mut self, outbox: &mut Vec<Up>) -> io::Result<bool> {
        let ready = self.set.wait(Some(Instant::now()))?;
        // Starting somewhere else each time keeps a flood from starving the pipes behind it.
        let (early, late) = ready.split_at(self.credit.unsigned_abs() as usize % ready.len().max(1));
        for &(_, index) in late.iter().chain(early) {
            if !self.is_paused() {
                self.read_pipe(index as usize, outbox);
            }
        }
        Ok(!ready.is_empty())
    }

    fn read_pipe(&mut self, index: usize, outbox: &mut Vec<Up>) {
        let Some(pipe) = &mut self.pipes[index] else { return };
        let mut buffer = [MaybeUninit::uninit(); 64 << 10];
        let bytes = match rustix::io::read(&pipe.fd, &mut buffer) {
            Ok((bytes, _)) if !bytes.is_empty() => bytes,
            Err(Errno::AGAIN) => return,
            _ => return self.close(index, outbox),
        };
        match &mut pipe.destination {
            Destination::Job => {}
            Destination::File(file, path) => {
                if let Err(error) = file.write_all(bytes) {
                    outbox.push(lost(path, error));
                    pipe.destination = Destination::Nowhere;
                }
                return;
            }
            Destination::Nowhere => return,
        }
        let before = pipe.unfinished.len();
        pipe.unfinished.extend_from_slice(bytes);
        self.held += bytes.len();
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| before + at + 1);
        let rest = pipe.unfinished.len() - whole;
        if self.is_raw || (rest > SHORT_LINE && self.held > BUDGET) {
            return self.send(index, whole + rest, outbox);
        }
        let delay =
            if self.terminal { Some(TERMINAL_DELAY) } else { (pipe.rank == 0).then_some(PROMPT_DELAY) };
        let since_start = pipe.due.filter(|_| whole == 0 && self.terminal);
        pipe.due = since_start.or(delay.map(|delay| Instant::now() + delay)).filter(|_| rest > 0);
        self.due = self.due.into_iter().chain(pipe.due).min();
        self.send(index, whole, outbox);
    }

    /// Sends the first `count` bytes that a pipe holds.
    fn send(&mut self, index: usize, count: usize, outbox: &mut Vec<Up>) {
        let Some(pipe) = self.pipes[index].as_mut().filter(|_| count > 0) else { return };
        let rest = pipe.unfinished.split_off(count);
        let bytes = mem::replace(&mut pipe.unfinished, rest);
        let cost = output_cost(&bytes);
        outbox.push(Up::Output { rank: pipe.rank, stream: pipe.stream, bytes: bytes.into() });
        self.held -= count;
        self.add_credit(-i64::from(cost));
    }

    fn close(&mut self, index: usize, outbox: &mut Vec<Up>) {
        let Some(pipe) = &self.pipes[index] else { return };
        self.send(index, pipe.unfinished.len(), outbox);
        // A network file system may report a full disk only now.
        if let Some(Pipe { destination: Destination::File(file, path), .. }) = self.pipes[index].take() {
            outbox.extend(nix::unistd::close(file).err().map(|error| lost(&path, error)));
        }
        self.open -= 1;
    }

    /// Stops waiting for pipes that a stray process holds open.
    pub fn close_all(&mut self, outbox: &mut Vec<Up>) {
        (0..self.pipes.len()).for_each(|index| self.close(index, outbox));
    }

    /// Sends the unfinished lines that have waited long enough, unless the rest may be in the pipe already.
    pub fn show_prompts(&mut self, now: Instant, outbox: &mut Vec<Up>) {
        if self.deadline().is_none_or(|due| now < due) {
            return;
        }
        self.due = None;
        for index in 0..self.pipes.len() {
            let Some(pipe) = &mut self.pipes[index] else { continue };
            if pipe.due.take_if(|due| *due <= now).is_none() {
                self.due = self.due.into_iter().chain(pipe.due).min();
            } else if rustix::io::ioctl_fionread(&pipe.fd) == Ok(0) {
                let count = pipe.unfinished.len();
                self.send(index, count, outbox);
            }
        }
    }
}
