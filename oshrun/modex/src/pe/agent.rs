//! A PE's connection to oshrun's agent.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{ptr, slice};

use rustix::io::FdFlags;
use rustix::mm::{MapFlags, ProtFlags};

use super::singleton::Singleton;
use super::status::{self, Slot};
use super::{Identity, Launcher, Mode, exit_signal};
use crate::protocol::wire::{self, Bytes, Decoder};
use crate::protocol::{
    self, Contact, Hello, Key, MAX_BLOB, MAX_MESSAGE, Reply, Request, Welcome, table, transfer,
};
use crate::{Error, Result};

/// Connects to oshrun's agent, if oshrun started this process.
pub(crate) fn connect() -> Option<Result<Box<dyn Launcher>>> {
    let contact = std::env::var_os(protocol::CONTACT_VARIABLE)?;
    Some(contact.to_string_lossy().parse().and_then(|contact| -> Result<Box<dyn Launcher>> {
        if has_descriptors(&contact) {
            Ok(Box::new(AgentClient::connect(&contact)?))
        } else if slot_is_taken(&contact) {
            // A PE closes its end of the listener once it has connected, so this is a program that a PE started.
            Ok(Box::new(Singleton::new()))
        } else {
            Err(Error(format!(
                "cannot reach oshrun: whatever started this program must leave descriptors {} and {} open \
                 (or unset {} to run the program as a job of its own)",
                contact.listener,
                contact.status_file,
                protocol::CONTACT_VARIABLE
            )))
        }
    }))
}

fn has_descriptors(contact: &Contact) -> bool {
    // SAFETY: the descriptors are only looked at, and a closed one is an error.
    let [listener, status_file] =
        [contact.listener, contact.status_file].map(|fd| unsafe { BorrowedFd::borrow_raw(fd) });
    rustix::fs::fstat(listener).is_ok_and(|stat| stat.st_ino == contact.listener_inode)
        && rustix::fs::fcntl_get_seals(status_file).is_ok()
}

fn slot_is_taken(contact: &Contact) -> bool {
    let mut pid = [0; 4];
    File::open(format!("/proc/{}/fd/{}", contact.agent, contact.status_file))
        .and_then(|status_file| {
            status_file.read_exact_at(&mut pid, u64::from(contact.local) * size_of::<Slot>() as u64)
        })
        .is_ok_and(|()| ![0, std::process::id()].contains(&u32::from_ne_bytes(pid)))
}

fn lost(error: impl Into<io::Error>) -> Error {
    Error(format!("lost the connection to oshrun: {}", error.into()))
}

struct AgentClient {
    identity: Identity,
    run: u32,
    hosts: &'static [u32],
    section_ends: Vec<u32>,
    status_file: File,
    socket: UnixStream,
    /// Held while a request is written, so that threads do not interleave theirs.
    sending: Mutex<()>,
    /// Held from a question about another PE until its answer, which does not say what it answers.
    asking: Mutex<()>,
    inbox: Mutex<Inbox>,
    delivered: Condvar,
}

/// What the agent has said so far.
#[derive(Default)]
struct Inbox {
    /// Taken by the one thread that is reading the socket for all.
    decoder: Option<Decoder>,
    /// The exchange that this PE last published in, if it is an allgatherv.
    gathering: Option<Key>,
    /// The last allgatherv that finished, and the offset of its table.
    gathered: Option<(Key, u64)>,
    fetched: HashMap<(Key, u32), Bytes>,
    barriers_entered: u64,
    barriers_released: u64,
    is_stopped: Option<bool>,
}

impl Inbox {
    fn table(&self, key: Key) -> Option<u64> {
        self.gathered.filter(|gathered| gathered.0 == key).map(|gathered| gathered.1)
    }
}

impl AgentClient {
    fn connect(contact: &Contact) -> Result<Self> {
        // SAFETY: `has_descriptors` found that these are the descriptors that oshrun passed for this purpose.
        let (listener, status_file) =
            unsafe { (OwnedFd::from_raw_fd(contact.listener), File::from_raw_fd(contact.status_file)) };
        rustix::io::fcntl_setfd(&status_file, FdFlags::CLOEXEC).map_err(lost)?;
        let hello =
            Hello { version: protocol::VERSION, local: contact.local, exit_signal: exit_signal::install() };
        let socket = send_hello(&listener, &hello).map_err(lost)?;
        let mut decoder = Decoder::new(MAX_MESSAGE);
        let Welcome { rank, size, run, hosts_offset, host_name, host_key, host_cpus, section_ends } =
            match receive(&socket, &mut decoder)? {
                Reply::Welcome { welcome } => welcome,
                Reply::Refused { reason } => return Err(Error(reason)),
                _ => return Err(lost(io::ErrorKind::InvalidData)),
            };

        let length = hosts_offset as usize + size as usize * size_of::<u32>();
        // SAFETY: the mapping is new and is never unmapped. The agent laid the file out with this PE's slot
        // before the hosts, which it does not write again.
        let (slot, hosts) = unsafe {
            let access = ProtFlags::READ | ProtFlags::WRITE;
            let base = rustix::mm::mmap(ptr::null_mut(), length, access, MapFlags::SHARED, &status_file, 0)
                .map_err(|error| Error(format!("cannot map oshrun's status file: {error}")))?;
            let hosts = base.byte_add(hosts_offset as usize).cast::<u32>();
            (&*base.cast::<Slot>().add(contact.local as usize), slice::from_raw_parts(hosts, size as usize))
        };
        status::attach(slot);

        let neighbours = (0..size).filter(|&other| hosts[other as usize] == hosts[rank as usize]).collect();
        Ok(Self {
            identity: Identity { rank, size, neighbours, host_name, host_key, host_cpus },
            run,
            hosts,
            section_ends,
            status_file,
            socket,
            sending: Mutex::default(),
            asking: Mutex::default(),
            inbox: Mutex::new(Inbox { decoder: Some(decoder), ..Inbox::default() }),
            delivered: Condvar::new(),
        })
    }

    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, request: &Request) -> Result<()> {
        let frame = wire::frame(request);
        let _turn = self.sending.lock();
        transfer::send(&self.socket, &frame, None).map_err(lost)
    }

    /// Waits until `find` sees what it wants, reading replies unless another thread is doing so.
    fn wait_for<T>(&self, find: impl Fn(&Inbox) -> Option<T>) -> Result<T> {
        let mut inbox = self.inbox();
        loop {
            if let Some(found) = find(&inbox) {
                return Ok(found);
            }
            let Some(mut decoder) = inbox.decoder.take() else {
                inbox = self.delivered.wait(inbox).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(inbox);
            let reply = receive(&self.socket, &mut decoder);
            inbox = self.inbox();
            inbox.decoder = Some(decoder);
            self.delivered.notify_all();
            match reply? {
                Reply::Gathered { key, offset } => inbox.gathered = Some((key, offset)),
                Reply::Blob { key, rank, blob } => drop(inbox.fetched.insert((key, rank), blob)),
                Reply::Released => inbox.barriers_released += 1,
                Reply::Stopped { is_stopped } => inbox.is_stopped = Some(is_stopped),
                Reply::Welcome { .. } | Reply::Refused { .. } => {
                    return Err(lost(io::ErrorKind::InvalidData));
                }
            }
        }
    }
}

/// Passes one end of a new connection to the listener, and returns the other.
fn send_hello(listener: &OwnedFd, hello: &Hello) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    transfer::send(listener, &wire::frame(hello), Some(theirs.as_fd()))?;
    Ok(ours)
}

fn receive(mut socket: &UnixStream, decoder: &mut Decoder) -> Result<Reply> {
    let mut buffer = [0; 2048];
    loop {
        if let Some(reply) = decoder.message().map_err(|error| lost(io::Error::other(error)))? {
            return Ok(reply);
        }
        match socket.read(&mut buffer) {
            Ok(0) => return Err(lost(io::ErrorKind::UnexpectedEof)),
            Ok(count) => decoder.feed(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(lost(error)),
        }
    }
}

impl Launcher for AgentClient {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn host_of(&self, rank: u32) -> u32 {
        self.hosts[rank as usize]
    }

    fn sections(&self) -> u32 {
        self.section_ends.len() as u32
    }

    fn section_of(&self, rank: u32) -> u32 {
        self.section_ends.partition_point(|&end| end <= rank) as u32
    }

    fn is_stopped(&self, rank: u32) -> bool {
        let _turn = self.asking.lock();
        self.inbox().is_stopped = None;
        let asked = self.send(&Request::IsStopped { rank });
        asked.and_then(|()| self.wait_for(|inbox| inbox.is_stopped)).unwrap_or(false)
    }

    fn publish(&self, generation: u32, blob: &[u8], mode: Mode) -> Result<()> {
        if blob.len() > MAX_BLOB {
            return Err(Error(format!("an address of {} bytes is over the limit of {MAX_BLOB}", blob.len())));
        }
        let (key, gather) = (protocol::key(self.run, generation), mode != Mode::Direct);
        let mut inbox = self.inbox();
        inbox.gathering = gather.then_some(key);
        inbox.fetched.clear();
        drop(inbox);
        self.send(&Request::Publish { key, blob: blob.into(), gather })?;
        if mode == Mode::Full {
            self.wait_for(|inbox| inbox.table(key))?;
        }
        Ok(())
    }

    fn fetch(&self, generation: u32, rank: u32) -> Result<Vec<u8>> {
        if rank >= self.identity.size {
            return Err(Error(format!("there is no PE {rank} (the job has {} PEs)", self.identity.size)));
        }
        let key = protocol::key(self.run, generation);
        if self.inbox().gathering == Some(key) {
            let start = self.wait_for(|inbox| inbox.table(key))?;
            return table::blob(rank, |bytes, offset| self.status_file.read_exact_at(bytes, start + offset))
                .map_err(|error| Error(format!("cannot read the address of PE {rank}: {error}")));
        }
        if !self.inbox().fetched.contains_key(&(key, rank)) {
            self.send(&Request::Fetch { key, rank })?;
        }
        self.wait_for(|inbox| inbox.fetched.get(&(key, rank)).map(|blob| blob.to_vec()))
    }

    fn blobs_received(&self, generation: u32) -> usize {
        let (key, inbox) = (protocol::key(self.run, generation), self.inbox());
        match inbox.table(key) {
            Some(_) => self.identity.size as usize - 1,
            None => {
                inbox.fetched.keys().filter(|&&(of, rank)| of == key && rank != self.identity.rank).count()
            }
        }
    }

    fn barrier(&self) -> Result<()> {
        let mut inbox = self.inbox();
        inbox.barriers_entered += 1;
        let turn = inbox.barriers_entered;
        drop(inbox);
        self.send(&Request::Barrier)?;
        self.wait_for(|inbox| (inbox.barriers_released >= turn).then_some(()))
    }

    fn abort(&self, status: i32, message: Option<&str>) {
        let sent = self.send(&Request::Abort { status, message: message.map(String::from) });
        if let (Err(_), Some(message)) = (sent, message) {
            let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
        }
    }
}
