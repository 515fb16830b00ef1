//! The socket on which agents call, open only until all of them have.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use rustix::net::{AddressFamily, SocketFlags, SocketType};

use crate::invitation::{self, Invitation};
use crate::sys::cipher::{Answer, Cipher, Handshake, Secret};
use crate::sys::{self, Poller, Source};

/// How many callers may be unproven at once, beyond one for each host. After that the oldest is dropped.
const SPARE_CALLERS: usize = 256;

/// Room for all the output that an agent may send while oshrun is stopped. The kernel may grant only 400 KiB.
const RECEIVE_BUFFER: usize = 4 << 20;

pub struct AgentListener {
    listener: TcpListener,
    poller: Poller,
    secret: Secret,
    link_timeout: Duration,
    /// Whether each host is still expected.
    expected: Vec<bool>,
    /// Connections and what they have sent so far, by order of arrival.
    callers: BTreeMap<u32, (TcpStream, Handshake, Vec<u8>)>,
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
        let secret = sys::random()?;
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
            secret: self.secret,
            addresses: invitation::addresses()?.iter().map(ToString::to_string).collect(),
            port: self.listener.local_addr()?.port(),
            network: invitation::network_id(),
            link_timeout_ms: self.link_timeout.as_millis() as u64,
            host: None,
            nodes: Vec::new(),
        })
    }

    /// Takes in a new caller, and challenges it.
    pub fn accept(&mut self) -> Option<()> {
        let accepted = self.listener.accept();
        let is_full = accepted.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::EMFILE));
        if is_full || self.callers.len() >= self.expected.len() + SPARE_CALLERS {
            self.callers.pop_first();
        }
        let (mut stream, _) = accepted.ok()?;
        let (handshake, challenge) =
            Handshake::challenge(&self.secret, stream.local_addr().ok()?.ip()).ok()?;
        stream.set_nonblocking(true).and_then(|()| stream.write_all(&challenge)).ok()?;
        self.arrivals = self.arrivals.wrapping_add(1);
        self.poller.add(&stream, Source::Caller, self.arrivals).ok()?;
        self.callers.insert(self.arrivals, (stream, handshake, Vec::new()));
        Some(())
    }

    /// Listens to a caller, and returns its host and its connection if it has proved to be an agent. No more than
    /// an answer's length is read, and any other caller is then dropped.
    pub fn hear(&mut self, caller: u32) -> Option<(u32, TcpStream, Cipher)> {
        let (stream, handshake, mut heard) = self.callers.remove(&caller)?;
        let outcome = (&stream).take((size_of::<Answer>() - heard.len()) as u64).read_to_end(&mut heard);
        if outcome.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            self.callers.insert(caller, (stream, handshake, heard));
            return None;
        }
        let (host, cipher) = handshake.verify(&heard.try_into().ok()?).ok()?;
        let expected = self.expected.get_mut(host as usize).filter(|expected| **expected)?;
        invitation::watch_connection(&stream, self.link_timeout).ok()?;
        rustix::net::sockopt::set_socket_recv_buffer_size(&stream, RECEIVE_BUFFER).ok()?;
        *expected = false;
        self.poller.remove(&stream);
        Some((host, stream, cipher))
    }
}
