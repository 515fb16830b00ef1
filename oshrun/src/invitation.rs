//! How an agent finds its job.
//!
//! The job writes an [`Invitation`] to the agent's standard input, so its secret is on no command line. The agent
//! calls every address in it, and answers the first that proves to be the job.

use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpStream};
use std::os::fd::AsRawFd;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, ptr, thread};

use borsh::{BorshDeserialize, BorshSerialize};
use modex::protocol::wire::{self, MAX_FRAME};
use nix::net::if_::InterfaceFlags;
use rustix::net::sockopt;

use crate::protocol::VERSION;
use crate::sys::cipher::{Answer, Cipher, Secret};
use crate::{Result, reason};

/// The only argument of an agent.
pub const AGENT_FLAG: &str = "--agent";

/// How long an agent tries each address.
const CALL_TIMEOUT: Duration = Duration::from_secs(15);

/// How often an agent calls a job that hangs up on it, as one does that is flooded with other callers.
const ATTEMPTS: usize = 8;

/// What an agent is started with, after the protocol's version.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Invitation {
    pub secret: Secret,
    pub addresses: Vec<String>,
    pub port: u16,
    /// The job's [`network_id`].
    pub network: String,
    /// How long the agent waits for a silent job.
    pub link_timeout_ms: u64,
    /// The agent's host, unless srun gives all agents one invitation: then each looks itself up in `nodes`.
    pub host: Option<u32>,
    pub nodes: Vec<String>,
}

/// Has the kernel give up on a peer whose host has been silent for `timeout`. A peer that is stopped or busy passes
/// for alive as long as its socket has room for what it is sent.
pub fn watch_connection(stream: &TcpStream, timeout: Duration) -> io::Result<()> {
    const TCP_RTO_MAX_MS: c_int = 44;
    // While its own interface is down, a host gives up after 15 probes of any kind, so they must not come too fast.
    let interval = (timeout.as_secs() / 6).clamp(1, 120);
    stream.set_nodelay(true)?;
    sockopt::set_socket_keepalive(stream, true)?;
    sockopt::set_tcp_keepidle(stream, Duration::from_secs(interval))?;
    sockopt::set_tcp_keepintvl(stream, Duration::from_secs(interval))?;
    let longest_retry_ms = 1000 * interval as c_int;
    // Kernels before 6.15 refuse this, and go on doubling the time between retries.
    // SAFETY: the pointer and length are those of an `int`, which is only read.
    unsafe {
        let (value, length) = (ptr::from_ref(&longest_retry_ms).cast(), size_of::<c_int>() as u32);
        libc::setsockopt(stream.as_raw_fd(), libc::IPPROTO_TCP, TCP_RTO_MAX_MS, value, length)
    };
    Ok(sockopt::set_tcp_user_timeout(stream, timeout.as_millis().clamp(1, i32::MAX as u128) as u32)?)
}

/// Equal for two processes exactly when they share a loopback interface.
pub fn network_id() -> String {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    format!("{boot}{}", fs::read_link("/proc/self/ns/net").unwrap_or_default().display())
}

/// The addresses at which other hosts may be able to reach this one.
pub fn addresses() -> io::Result<Vec<IpAddr>> {
    let up = nix::ifaddrs::getifaddrs()?.filter(|interface| interface.flags.contains(InterfaceFlags::IFF_UP));
    let mut found: Vec<IpAddr> = (up.filter_map(|interface| interface.address))
        .filter_map(|it| {
            it.as_sockaddr_in().map(|v4| v4.ip().into()).or(it.as_sockaddr_in6().map(|v6| v6.ip().into()))
        })
        .collect();
    found.retain(|ip| !ip.is_loopback() && !matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local()));
    Ok(found)
}

impl Invitation {
    pub fn to_bytes(&self) -> Vec<u8> {
        [wire::frame(&VERSION), wire::frame(self)].concat()
    }

    pub fn read(mut input: impl Read) -> Result<Self> {
        fn next<M: BorshDeserialize>(input: &mut impl Read, limit: usize) -> Option<M> {
            let length = u32::deserialize_reader(input).ok().filter(|&length| length as usize <= limit)?;
            M::deserialize_reader(&mut input.take(length.into())).ok()
        }
        let missing = "the agent got no invitation: whatever starts it must pass standard input on";
        match next::<u32>(&mut input, 4).ok_or(missing)? {
            VERSION => Ok(next(&mut input, MAX_FRAME).ok_or(missing)?),
            theirs => {
                Err(format!("the oshrun there speaks protocol {VERSION}, not {theirs}: install one version")
                    .into())
            }
        }
    }

    /// Connects to the job, and returns the link once both ends have proved themselves.
    pub fn accept(&self) -> Result<(TcpStream, Cipher)> {
        let node = std::env::var("SLURMD_NODENAME").unwrap_or_default();
        let host =
            self.host.or_else(|| (0..).zip(&self.nodes).find(|(_, name)| **name == node).map(|it| it.0));
        let host = host.ok_or_else(|| format!("the node {node:?} is not one of the job's"))?;

        let addresses: Vec<IpAddr> = if self.network == network_id() {
            vec![Ipv4Addr::LOCALHOST.into()]
        } else {
            // An address that both hosts have, such as that of a container bridge, leads back here.
            let ours = addresses()?;
            let theirs = self.addresses.iter().filter_map(|address| address.parse().ok());
            theirs.filter(|address| !ours.contains(address)).collect()
        };
        for _ in 0..ATTEMPTS {
            let (mut stream, cipher, answer) = self.call_all(&addresses, host)?;
            // The job speaks as soon as it has admitted an agent.
            if stream.write_all(&answer).and_then(|()| stream.peek(&mut [0])).is_ok_and(|count| count > 0) {
                watch_connection(&stream, Duration::from_millis(self.link_timeout_ms))?;
                return Ok((stream, cipher));
            }
        }
        Err("oshrun did not admit the agent".into())
    }

    /// Calls all of `addresses` at once, and returns the first connection that leads to the job.
    fn call_all(&self, addresses: &[IpAddr], host: u32) -> Result<(TcpStream, Cipher, Answer)> {
        let (results, outcomes) = mpsc::channel();
        for &address in addresses {
            let (results, secret, address) = (results.clone(), self.secret, (address, self.port).into());
            thread::Builder::new().spawn(move || {
                let outcome = call(&secret, host, address);
                let _ = results.send(outcome.map_err(|error| format!("{address}: {}", reason(error))));
            })?;
        }
        drop(results);
        let mut failures = Vec::new();
        for outcome in outcomes {
            match outcome {
                Ok(link) => return Ok(link),
                Err(failure) => failures.push(failure),
            }
        }
        let why = if failures.is_empty() { "its host has no address".into() } else { failures.join("; ") };
        Err(format!("the agent cannot connect back to oshrun ({why})").into())
    }
}

fn call(secret: &Secret, host: u32, address: SocketAddr) -> io::Result<(TcpStream, Cipher, Answer)> {
    let (mut stream, mut challenge) = (TcpStream::connect_timeout(&address, CALL_TIMEOUT)?, [0; _]);
    stream.set_read_timeout(Some(CALL_TIMEOUT))?;
    let heard = stream.read_exact(&mut challenge).ok();
    let answered = heard.and_then(|()| Cipher::answer(secret, address.ip(), &challenge, host).ok());
    let (cipher, answer) = answered.ok_or_else(|| io::Error::other("the job did not answer there"))?;
    Ok((stream, cipher, answer))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn an_invitation_is_read_whole_or_not_at_all(nodes: Vec<String>, host: Option<u32>, cut: prop::sample::Index) {
            let (secret, addresses) = ([7; 32], vec!["::1".into()]);
            let invitation = Invitation { secret, addresses, port: 9, network: "n".into(), link_timeout_ms: 1, host, nodes };
            let mut bytes = invitation.to_bytes();
            prop_assert_eq!(Invitation::read(&bytes[..]).unwrap(), invitation);
            prop_assert!(Invitation::read(&bytes[..cut.index(bytes.len())]).is_err());
            bytes[4] += 1;
            prop_assert!(Invitation::read(&bytes[..]).unwrap_err().to_string().contains("install one version"));
        }
    }
}
