//! The socket through which PEs pass their connections. `modex::protocol` describes it.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use modex::protocol::Hello;
use modex::wire::Decoder;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SocketFlags, SocketType,
};

use crate::sys::{Poller, Source};

pub struct Door {
    inside: OwnedFd,
    /// The end that PEs inherit.
    pub outside: OwnedFd,
}

impl Door {
    pub fn new(poller: &Poller) -> io::Result<Self> {
        let (inside, outside) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        poller.add(&inside, Source::Door, 0)?;
        Ok(Self { inside, outside })
    }

    /// The next process that has knocked, and its connection. Anything else that comes through is dropped.
    pub fn next(&self) -> Option<(Hello, OwnedFd)> {
        let mut packet = [0; 256];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        let length =
            rustix::net::recvmsg(&self.inside, &mut [IoSliceMut::new(&mut packet)], &mut control, flags)
                .ok()?
                .bytes;
        let Some(RecvAncillaryMessage::ScmRights(mut passed)) = control.drain().next() else { return None };
        let mut decoder = Decoder::new(packet.len());
        decoder.feed(&packet[..length]);
        Some((decoder.message().ok()??, passed.next()?))
    }
}
