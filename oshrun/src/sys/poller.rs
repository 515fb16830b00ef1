//! Waits for any of many descriptors.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::Instant;

use rustix::buffer::spare_capacity;
use rustix::event::Timespec;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::io::Errno;

/// The kinds of thing that a loop waits for. Where there are several of a kind, an index tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Signals,
    /// The threads that read and write the user's terminal.
    Console,
    /// The socket on which agents call.
    AgentListener,
    /// A connection that has not yet proved itself.
    Caller,
    /// The connection between the job and an agent.
    Agent,
    /// What ssh or srun prints.
    LaunchCommand,
    /// The sockets through which PEs connect.
    PeListener,
    /// A PE's connection.
    Pe,
    /// The PEs' output.
    Output,
    /// The input of the PE that reads it.
    Input,
}

impl Source {
    const ALL: [Self; 10] = {
        use Source::*;
        [Signals, Console, AgentListener, Caller, Agent, LaunchCommand, PeListener, Pe, Output, Input]
    };
}

/// A shared, level-triggered epoll set. Closing a descriptor takes it out, but a child that has not finished its
/// `exec` can delay that, so handlers take spurious events in their stride.
#[derive(Clone)]
pub struct Poller(Rc<OwnedFd>);

fn data(source: Source, index: u32) -> EventData {
    EventData::new_u64((source as u64) << 32 | u64::from(index))
}

impl Poller {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Rc::new(epoll::create(CreateFlags::CLOEXEC)?)))
    }

    /// Reports `fd` whenever it can be read.
    pub fn add(&self, fd: impl AsFd, source: Source, index: u32) -> io::Result<()> {
        Ok(epoll::add(self, fd, data(source, index), EventFlags::IN)?)
    }

    /// Changes what `fd` is reported for.
    pub fn want(&self, fd: impl AsFd, source: Source, index: u32, events: EventFlags) {
        // This fails only for a descriptor that was never added.
        let _ = epoll::modify(self, fd, data(source, index), events);
    }

    pub fn remove(&self, fd: impl AsFd) {
        let _ = epoll::delete(self, fd);
    }

    /// What is ready, after waiting until something is or the deadline has passed.
    pub fn wait(&self, deadline: Option<Instant>) -> io::Result<Vec<(Source, u32)>> {
        let timeout = deadline.and_then(|at| Timespec::try_from(at - Instant::now()).ok());
        let mut events = Vec::with_capacity(256);
        match epoll::wait(self, spare_capacity(&mut events), timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let decode = |data: u64| (Source::ALL[(data >> 32) as usize], data as u32);
        Ok(events.into_iter().map(|event| decode({ event.data }.u64())).collect())
    }
}

impl AsFd for Poller {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
