//! The socket through which PEs pass their connections. `modex::protocol` describes it.

use std::io::{self};
use std::os::fd::OwnedFd;

use modex::protocol::wire::Decoder;
use modex::protocol::{Hello, transfer};
use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType};

use crate::sys::{Poller, Source};

pub struct PeListener {
    inside: OwnedFd,
    /// The end that PEs inherit.
    pub outside: OwnedFd,
}

impl PeListener {
    pub fn new(poller: &Poller) -> io::Result<Self> {
        let (inside, outside) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        poller.add(&inside, Source::PeListener, 0)?;
        Ok(Self { inside, outside })
    }

    /// The next process that has said hello, and its connection. Anything else that comes through is dropped.
    pub fn next(&self) -> Option<(Hello, OwnedFd)> {
        let mut packet = [0; 256];
        let (length, connection) = transfer::receive(&self.inside, &mut packet, RecvFlags::DONTWAIT).ok()?;
        let mut decoder = Decoder::new(packet.len());
        decoder.feed(&packet[..length]);
        Some((decoder.message().ok()??, connection?))
    }
}
