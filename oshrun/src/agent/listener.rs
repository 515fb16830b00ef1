//! The sockets through which PEs pass their connections. `modex::protocol` describes them.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixDatagram;

use borsh::BorshDeserialize;
use modex::protocol::wire::Decoder;
use modex::protocol::{Contact, Hello, transfer};
use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType};

use crate::sys::{self, Poller, Source};

pub struct PeListener {
    inside: OwnedFd,
    /// The end that PEs inherit.
    outside: OwnedFd,
    named: OwnedFd,
    name: u64,
    secret: u128,
}

/// A process that wants to be a PE.
pub struct Caller {
    pub hello: Hello,
    pub connection: OwnedFd,
    /// Whether it called the named listener, having inherited nothing.
    pub by_name: bool,
    pub pid: i32,
}

impl Caller {
    /// There is none for a process outside the agent's PID namespace, which could not be ended with the job. Nor is
    /// there for another user who calls by name: job scripts print their variables, and so the secret.
    fn new(hello: Hello, connection: OwnedFd, by_name: bool) -> Option<Self> {
        let peer = getsockopt(&connection, PeerCredentials).ok()?;
        let is_welcome = peer.pid() > 0 && (!by_name || peer.uid() == rustix::process::geteuid().as_raw());
        is_welcome.then_some(Self { hello, connection, by_name, pid: peer.pid() })
    }
}

/// The message and the connection of the next packet, unless it lacks either.
fn packet<M: BorshDeserialize>(socket: &OwnedFd) -> Option<(M, OwnedFd)> {
    let (mut bytes, mut files) = ([0; 1024], Vec::new());
    let length = transfer::receive(socket, &mut bytes, &mut files, RecvFlags::DONTWAIT).ok()?;
    let mut decoder = Decoder::new(bytes.len());
    decoder.feed(&bytes[..length]);
    Some((decoder.message().ok()??, files.pop()?))
}

impl PeListener {
    pub fn new(poller: &Poller) -> io::Result<Self> {
        let (inside, outside) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        let (name, secret) = (u64::from_ne_bytes(sys::random()?), u128::from_ne_bytes(sys::random()?));
        let named = OwnedFd::from(UnixDatagram::bind_addr(&Contact::listener_name(name)?)?);
        [&inside, &named].into_iter().try_for_each(|socket| poller.add(socket, Source::PeListener, 0))?;
        Ok(Self { inside, outside, named, name, secret })
    }

    /// How the host's first PE finds the listeners, and the status file that is open as `status_file`.
    pub fn contact(&self, status_file: RawFd) -> io::Result<Contact> {
        Ok(Contact {
            local: 0,
            listener: self.outside.as_raw_fd(),
            listener_inode: rustix::fs::fstat(&self.outside)?.st_ino,
            status_file,
            name: self.name,
            secret: self.secret,
        })
    }

    /// The next process that has said hello. Anything else that comes is dropped.
    pub fn next(&self) -> Option<Caller> {
        let inherited =
            packet(&self.inside).and_then(|(hello, connection)| Caller::new(hello, connection, false));
        inherited.or_else(|| {
            let ((secret, hello), connection) = packet::<(u128, Hello)>(&self.named)?;
            Caller::new(hello, connection, true).filter(|_| secret == self.secret)
        })
    }
}
