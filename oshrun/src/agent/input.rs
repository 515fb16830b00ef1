//! Feeds one PE the input that the job relays.

use std::io;
use std::os::fd::OwnedFd;

use rustix::event::epoll::EventFlags;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use crate::protocol::Up;
use crate::sys::{Poller, Source};

pub struct Input {
    /// Gone once the input has ended, or the PE has closed it.
    pipe: Option<OwnedFd>,
    poller: Poller,
    unwritten: Vec<u8>,
}

impl Input {
    /// The relay, and the end of its pipe that the PE reads.
    pub fn new(poller: &Poller) -> io::Result<(Self, OwnedFd)> {
        let (theirs, pipe) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&pipe, OFlags::NONBLOCK)?;
        poller.add(&pipe, Source::Input, 0)?;
        Ok((Self { pipe: Some(pipe), poller: poller.clone(), unwritten: Vec::new() }, theirs))
    }

    /// Takes the next piece of input, or its end if `bytes` is empty.
    pub fn feed(&mut self, bytes: &[u8], outbox: &mut Vec<Up>) {
        self.unwritten.extend_from_slice(bytes);
        self.write(outbox);
    }

    /// Writes what fits. With nothing to write, the only news there can be is that one end or the other is done.
    pub fn write(&mut self, outbox: &mut Vec<Up>) {
        let Some(pipe) = &self.pipe else { return };
        match rustix::io::write(pipe, &self.unwritten) {
            Ok(count @ 1..) => drop(self.unwritten.drain(..count)),
            Err(Errno::AGAIN) => {}
            _ => return self.pipe = None,
        }
        let events = if self.unwritten.is_empty() { EventFlags::empty() } else { EventFlags::OUT };
        self.poller.want(pipe, Source::Input, 0, events);
        outbox.extend(self.unwritten.is_empty().then_some(Up::WantsInput));
    }
}
