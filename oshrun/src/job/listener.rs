//! The socket on which agents call, open only until all of them have.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use modex::protocol::wire::Bytes;
use rustix::net::{AddressFamily, SocketFlags, SocketType};

use crate::handshake::{self, Greeting, Invitation, Role};
use crate::sys::{self, Poller, Source};

/// How many callers may be unproven at once, beyond one for each host. After that the oldest is dropped.
const SPARE_CALLERS: usize = 256;

/// Room for all the output that an agent may send while oshrun is stopped. The kernel may grant only 400 KiB.
const RECEIVE_BUFFER: usize = 4 << 20;

pub struct AgentListener {
    listener: TcpListener,
    poller: Poller,
    secret: Bytes,
    link_timeout: Duration,
    /// Whether each host is still expected.
    expected: Vec<bool>,
    /// Connections and what they have sent so far, by order of arrival.
    callers: BTreeMap<u32, (TcpStream, Vec<u8>)>,
    arrivals: u32,
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let family = if address.is_ipv6() { AddressFamily::INET6 } else { AddressFamily::INET };
    let socket = rustix::net::socket_with(
        family,
        SocketType::STREAM,
        SocketFlags::CLOEXEC | SocketFlags::NONBLOCK,
        None,
    )?;
    if address.is_ipv6() {
        rustix::net::sockopt::set_ipv6_v6only(&socket, false)?;
    }
    rustix::net::sockopt::set_socket_recv_buffer_size(&socket, RECEIVE_BUFFER)?;
    rustix::net::bind(&socket, &address)?;
    rustix::net::listen(&socket, i32::MAX)?;
    Ok(socket.into())
}

impl AgentListener {
    /// Listens for the hosts that are `expected`.
    pub fn open(expected: Vec<bool>, link_timeout: Duration, poller: &Poller) -> io::Result<Self> {
        let listener = listen((Ipv6Addr::UNSPECIFIED, 0).into())
            .or_else(|_| listen((Ipv4Addr::UNSPECIFIED, 0).into()))?;
        poller.add(&listener, Source::AgentListener, 0)?;
        let secret = sys::random::<32>()?.into();
        Ok(Self {
            listener,
            poller: poller.clone(),
            secret,
            link_timeout,
            expected,
            callers: BTreeMap::new(),
            arrivals: 0,
        })
    }

    /// An invitation that has yet to say which host it is for.
    pub fn invitation(&self) -> io::Result<Invitation> {
        Ok(Invitation {
            secret: self.secret.clone(),
            addresses: handshake::addresses()?.iter().map(ToString::to_string).collect(),
            port: self.listener.local_addr()?.port(),
            network: handshake::network_id(),
            link_timeout_ms: self.link_timeout.as_millis() as u64,
            host: None,
            nodes: Vec::new(),
        })
    }

    /// Takes in a new caller, and returns its index.
    pub fn accept(&mut self) -> Option<u32> {
        let accepted = self.listener.accept();
        let is_full = accepted.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::EMFILE));
        if is_full || self.callers.len() >= self.expected.len() + SPARE_CALLERS {
            self.callers.pop_first();
        }
        let (stream, _) = accepted.ok()?;
        self.arrivals = self.arrivals.wrapping_add(1);
        stream
            .set_nonblocking(true)
            .and_then(|()| self.poller.add(&stream, Source::Caller, self.arrivals))
            .ok()?;
        self.callers.insert(self.arrivals, (stream, Vec::new()));
        Some(self.arrivals)
    }

    /// Listens to a caller, and returns its host and its connection if it has proved to be an agent. Any other
    /// caller is dropped without a word.
    pub fn hear(&mut self, caller: u32) -> Option<(u32, TcpStream)> {
        let (mut stream, mut heard) = self.callers.remove(&caller)?;
        let missing = (size_of::<Greeting>() - heard.len()) as u64;
        if (&stream)
            .take(missing)
            .read_to_end(&mut heard)
            .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
        {
            self.callers.insert(caller, (stream, heard));
            return None;
        }
        let dialled = stream.local_addr().ok()?.ip();
        let host = handshake::verify(&self.secret, Role::Agent, &heard.try_into().ok()?, dialled)?;
        let expected = self.expected.get_mut(host as usize).filter(|expected| **expected)?;
        handshake::watch_connection(&stream, self.link_timeout).ok()?;
        stream.write_all(&handshake::greeting(&self.secret, Role::Job, host, dialled)).ok()?;
        *expected = false;
        self.poller.remove(&stream);
        Some((host, stream))
    }
}
