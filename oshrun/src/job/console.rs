//! oshrun's own standard streams. Threads do whatever can block, so that a stalled reader or a silent keyboard
//! never keeps the job from noticing a signal or a failure.

use std::io::{self, IsTerminal};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use modex::protocol::wire::Bytes;
use rustix::event::{EventfdFlags, PollFd, PollFlags};
use rustix::io::Errno;

use crate::options::Options;
use crate::protocol::{Stream, output_cost};
use crate::sys::{Poller, Source};

/// The host that a piece of output came from, and what the piece counted against its credit.
type Receipt = Option<(u32, u32)>;

pub enum Event {
    /// A piece of output has been dealt with.
    Written(Receipt, io::Result<()>),
    /// Input has been read, or has ended if it is empty.
    Read(Bytes),
}

/// The way from a thread back to the event loop.
#[derive(Clone)]
struct EventSender(Sender<Event>, Arc<OwnedFd>);

impl EventSender {
    fn send(&self, event: Event) {
        let _ = self.0.send(event);
        let _ = rustix::io::write(&self.1, &1u64.to_ne_bytes());
    }
}

/// A file that output goes to.
#[derive(Default)]
struct Sink {
    writer: Option<Sender<(Stream, Bytes, Receipt)>>,
    /// The PE whose line has been left unfinished.
    open_line: Option<u32>,
}

pub struct Console<'a> {
    options: &'a Options,
    /// One sink if both streams lead to the same file, so that their lines stay whole there.
    sinks: Vec<Sink>,
    unwritten: usize,
    sender: EventSender,
    events: Receiver<Event>,
    reader: Option<Sender<()>>,
}

fn descriptor(stream: Stream) -> BorrowedFd<'static> {
    match stream {
        Stream::Out => rustix::stdio::stdout(),
        Stream::Err => rustix::stdio::stderr(),
    }
}

/// Waits for a descriptor that someone else has made non-blocking.
fn wait_for(fd: BorrowedFd, what: PollFlags) {
    let _ = rustix::event::poll(&mut [PollFd::new(&fd, what)], None);
}

fn write_all(stream: Stream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(descriptor(stream), bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(Errno::AGAIN | Errno::INTR) => wait_for(descriptor(stream), PollFlags::OUT),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn read(buffer: &mut [u8]) -> usize {
    loop {
        match rustix::io::read(rustix::stdio::stdin(), &mut *buffer) {
            Err(Errno::AGAIN | Errno::INTR) => wait_for(rustix::stdio::stdin(), PollFlags::IN),
            // The job is in the background, and may be brought back.
            Err(Errno::IO) if io::stdin().is_terminal() => thread::sleep(Duration::from_millis(200)),
            outcome => return outcome.unwrap_or(0),
        }
    }
}

impl<'a> Console<'a> {
    pub fn new(options: &'a Options, poller: &Poller) -> io::Result<Self> {
        let wake = rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        poller.add(&wake, Source::Console, 0)?;
        let identity = |stream| rustix::fs::fstat(descriptor(stream)).map(|file| (file.st_dev, file.st_ino));
        let mut sinks = vec![Sink::default()];
        sinks.extend((identity(Stream::Out)? != identity(Stream::Err)?).then(Sink::default));
        let (queue, events) = mpsc::channel();
        let sender = EventSender(queue, Arc::new(wake));
        Ok(Self { options, sinks, unwritten: 0, sender, events, reader: None })
    }

    /// Whether all output has been written.
    pub fn is_idle(&self) -> bool {
        self.unwritten == 0
    }

    /// What the threads have done since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        let _ = rustix::io::read(&self.sender.1, &mut [0; 8]);
        let events: Vec<_> = self.events.try_iter().collect();
        self.unwritten -= events.iter().filter(|event| matches!(event, Event::Written(..))).count();
        events
    }

    /// Reads the next piece of input.
    pub fn read_input(&mut self) -> io::Result<()> {
        if self.reader.is_none() {
            let ((reader, requests), sender) = (mpsc::channel(), self.sender.clone());
            thread::Builder::new().spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                for () in requests {
                    let count = read(&mut buffer);
                    sender.send(Event::Read(buffer[..count].into()));
                }
            })?;
            self.reader = Some(reader);
        }
        self.reader.iter().for_each(|reader| _ = reader.send(()));
        Ok(())
    }

    /// Writes a PE's output. Where another PE has left a line unfinished, that line is ended first.
    pub fn print(&mut self, host: u32, rank: u32, stream: Stream, mut bytes: Bytes) {
        let receipt = Some((host, output_cost(&bytes)));
        let open_line = (!bytes.ends_with(b"\n")).then_some(rank);
        let before = std::mem::replace(&mut self.sink(stream).open_line, open_line);
        let Options { timestamp_output, tag_output, raw_output, .. } = *self.options;
        let time =
            timestamp_output.then(|| format!("[{}] ", humantime::format_rfc3339_millis(SystemTime::now())));
        let prefix: String = time.into_iter().chain(tag_output.then(|| format!("[{rank}] "))).collect();
        let interrupts = before.is_some_and(|other| other != rank) && !(raw_output && prefix.is_empty());
        if !prefix.is_empty() || interrupts {
            let mut text = if interrupts { vec![b'\n'] } else { Vec::new() };
            for (index, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
                if index > 0 || before != Some(rank) {
                    text.extend_from_slice(prefix.as_bytes());
                }
                text.extend_from_slice(line);
            }
            bytes = text.into();
        }
        self.write(stream, bytes, receipt);
    }

    /// Writes a line that is not a PE's output to standard error.
    pub fn say(&mut self, line: &str) {
        let start = if self.sink(Stream::Err).open_line.take().is_some() { "\n" } else { "" };
        self.write(Stream::Err, format!("{start}{line}\n").into_bytes().into(), None);
    }

    fn sink(&mut self, stream: Stream) -> &mut Sink {
        let index = (stream as usize).min(self.sinks.len() - 1);
        &mut self.sinks[index]
    }

    fn write(&mut self, stream: Stream, bytes: Bytes, receipt: Receipt) {
        self.unwritten += 1;
        let sender = self.sender.clone();
        let sink = self.sink(stream);
        if sink.writer.is_none() {
            let ((writer, pieces), sender) = (mpsc::channel::<(Stream, Bytes, Receipt)>(), sender.clone());
            let started = thread::Builder::new().spawn(move || {
                for (stream, bytes, receipt) in pieces {
                    sender.send(Event::Written(receipt, write_all(stream, &bytes)));
                }
            });
            sink.writer = started.is_ok().then_some(writer);
        }
        match &sink.writer {
            Some(writer) => _ = writer.send((stream, bytes, receipt)),
            None => sender.send(Event::Written(receipt, write_all(stream, &bytes))),
        }
    }
}
