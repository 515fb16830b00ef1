//! A PE's connection to oshrun's agent. `hello` makes it.

mod hello;

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::{Condvar, Mutex, PoisonError};
use std::{mem, ptr, slice};

use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags};
use rustix::net::RecvFlags;

use super::singleton::Singleton;
use super::status::{self, Slot};
use super::{FileStore, Identity, Launcher, Mode, locked, say};
use crate::protocol::wire::{self, Bytes, Decoder};
use crate::protocol::{
    self, Contact, Hello, Key, MAX_BLOB, MAX_MESSAGE, Reply, Request, Welcome, table, transfer,
};
use crate::{Error, Result};

/// Connects to oshrun's agent, if oshrun started this process.
pub(crate) fn connect(setup: &str) -> Option<Result<Box<dyn Launcher>>> {
    let contact = std::env::var_os(protocol::CONTACT_VARIABLE)?;
    Some(contact.to_string_lossy().parse().and_then(|contact| join(&contact, setup)))
}

fn join(contact: &Contact, setup: &str) -> Result<Box<dyn Launcher>> {
    let hello = Hello { local: contact.local, setup: setup.into() };
    let (socket, inherited) = hello::send(contact, &hello).map_err(|error| unreachable(contact, error))?;
    let mut reader = Reader { decoder: Decoder::new(MAX_MESSAGE), files: Vec::new() };
    let turned_away = |error: Error| match inherited {
        Some(_) => error,
        None => Error(format!(
            "{error} (a program whose wrapper closed its descriptors must be run by oshrun's user)"
        )),
    };
    match reader.next(&socket).map_err(turned_away)? {
        Reply::Welcome { welcome } => {
            let status_file =
                inherited.or(reader.files.pop().map(File::from)).ok_or_else(|| lost(Errno::MFILE))?;
            Ok(Box::new(AgentClient::new(contact.local, welcome, socket, reader, status_file)?))
        }
        Reply::Nested => Ok(Box::new(Singleton::new())),
        Reply::Refused { reason } => Err(Error(reason)),
        _ => Err(lost(io::ErrorKind::InvalidData)),
    }
}

fn unreachable(contact: &Contact, error: io::Error) -> Error {
    if error.kind() != io::ErrorKind::ConnectionRefused {
        return lost(error);
    }
    Error(format!(
        "cannot reach oshrun: whatever started this program must leave descriptors {} and {} open, or leave it in \
         oshrun's network namespace (or unset {} to run the program as a job of its own)",
        contact.listener,
        contact.status_file,
        protocol::CONTACT_VARIABLE
    ))
}

fn lost(error: impl Into<io::Error>) -> Error {
    Error(format!("lost the connection to oshrun: {}", error.into()))
}

struct AgentClient {
    welcome: Welcome,
    hosts: &'static [u32],
    status_file: File,
    socket: UnixStream,
    /// Held while a request is written, so that threads do not interleave theirs.
    sending: Mutex<()>,
    /// Held from a question about another PE until its answer, which does not say what it answers.
    asking: Mutex<()>,
    /// The same, for files.
    withdrawing: Mutex<()>,
    inbox: Mutex<Inbox>,
    delivered: Condvar,
}

/// Cuts what the agent sends into replies.
struct Reader {
    decoder: Decoder,
    /// What came with a reply that has not been taken yet.
    files: Vec<OwnedFd>,
}

impl Reader {
    fn next(&mut self, socket: &UnixStream) -> Result<Reply> {
        let mut buffer = [0; 2048];
        loop {
            if let Some(reply) = self.decoder.message().map_err(|error| lost(io::Error::other(error)))? {
                return Ok(reply);
            }
            match transfer::receive(socket, &mut buffer, &mut self.files, RecvFlags::empty()).map_err(lost)? {
                0 => return Err(lost(io::ErrorKind::UnexpectedEof)),
                count => self.decoder.feed(&buffer[..count]),
            }
        }
    }
}

/// What the agent has said so far.
#[derive(Default)]
struct Inbox {
    /// Taken by the one thread that is reading the socket for all.
    reader: Option<Reader>,
    /// The exchange that this PE last published in, if it is an allgatherv.
    gathering: Option<Key>,
    /// The last allgatherv that finished, and the offset of its table.
    gathered: Option<(Key, u64)>,
    fetched: HashMap<(Key, u32), Bytes>,
    barriers_entered: u64,
    barriers_released: u64,
    is_stopped: Option<bool>,
    files: Option<Vec<OwnedFd>>,
}

impl Inbox {
    fn table(&self, key: Key) -> Option<u64> {
        self.gathered.filter(|gathered| gathered.0 == key).map(|gathered| gathered.1)
    }
}

impl AgentClient {
    fn new(
        local: u32,
        mut welcome: Welcome,
        socket: UnixStream,
        reader: Reader,
        status_file: File,
    ) -> Result<Self> {
        let Welcome { identity: Identity { rank, size, .. }, hosts_offset, network, .. } = welcome;
        let length = hosts_offset as usize + size as usize * size_of::<u32>();
        // SAFETY: the mapping is new and is never unmapped. The agent laid the file out with this PE's slot
        // before the hosts, which it does not write again.
        let (slot, hosts) = unsafe {
            let access = ProtFlags::READ | ProtFlags::WRITE;
            let base = rustix::mm::mmap(ptr::null_mut(), length, access, MapFlags::SHARED, &status_file, 0)
                .map_err(|error| Error(format!("cannot map oshrun's status file: {error}")))?;
            let hosts = base.byte_add(hosts_offset as usize).cast::<u32>();
            (&*base.cast::<Slot>().add(local as usize), slice::from_raw_parts(hosts, size as usize))
        };
        status::attach(slot);

        let identity = &mut welcome.identity;
        identity.neighbours.extend((0..size).filter(|&other| hosts[other as usize] == hosts[rank as usize]));
        identity.is_partitioned = network != 0 && ![0, network].contains(&protocol::network_namespace());
        Ok(Self {
            welcome,
            hosts,
            status_file,
            socket,
            sending: Mutex::default(),
            asking: Mutex::default(),
            withdrawing: Mutex::default(),
            inbox: Mutex::new(Inbox { reader: Some(reader), ..Inbox::default() }),
            delivered: Condvar::new(),
        })
    }

    fn send(&self, request: &Request) -> Result<()> {
        self.send_with(request, &[])
    }

    fn send_with(&self, request: &Request, files: &[BorrowedFd]) -> Result<()> {
        let frame = wire::frame(request);
        let _turn = self.sending.lock();
        transfer::send(&self.socket, &frame, files).map_err(lost)
    }

    /// The files that answer `request`, of which there is at least one.
    fn withdraw(&self, request: &Request) -> io::Result<Vec<OwnedFd>> {
        let _turn = self.withdrawing.lock();
        let files = self.send(request).and_then(|()| self.wait_for(|inbox| inbox.files.take()));
        // The kernel drops the descriptors that a process has no room for.
        Some(files.map_err(io::Error::other)?).filter(|files| !files.is_empty()).ok_or(Errno::MFILE.into())
    }

    /// Waits until `find` sees what it wants, reading replies unless another thread is doing so.
    fn wait_for<T>(&self, find: impl Fn(&mut Inbox) -> Option<T>) -> Result<T> {
        let mut inbox = locked(&self.inbox);
        loop {
            if let Some(found) = find(&mut inbox) {
                return Ok(found);
            }
            let Some(mut reader) = inbox.reader.take() else {
                inbox = self.delivered.wait(inbox).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(inbox);
            let reply = reader.next(&self.socket);
            let files = matches!(reply, Ok(Reply::Files)).then(|| mem::take(&mut reader.files));
            inbox = locked(&self.inbox);
            inbox.reader = Some(reader);
            self.delivered.notify_all();
            match reply? {
                Reply::Gathered { key, offset } => inbox.gathered = Some((key, offset)),
                Reply::Blob { key, rank, blob } => drop(inbox.fetched.insert((key, rank), blob)),
                Reply::Released => inbox.barriers_released += 1,
                Reply::Stopped { is_stopped } => inbox.is_stopped = Some(is_stopped),
                Reply::Files => inbox.files = files,
                Reply::Welcome { .. } | Reply::Refused { .. } | Reply::Nested => {
                    return Err(lost(io::ErrorKind::InvalidData));
                }
            }
        }
    }
}

impl FileStore for AgentClient {
    fn deposit_statics(&self, file: BorrowedFd) -> io::Result<()> {
        self.send_with(&Request::DepositStatics, &[file]).map_err(io::Error::other)
    }

    fn deposit_heap(&self, file: BorrowedFd) -> io::Result<()> {
        self.send_with(&Request::DepositHeap, &[file]).map_err(io::Error::other)
    }

    fn withdraw_heap(&self) -> io::Result<OwnedFd> {
        Ok(self.withdraw(&Request::WithdrawHeap)?.swap_remove(0))
    }

    fn withdraw_statics(&self, neighbours: &[usize]) -> io::Result<Vec<OwnedFd>> {
        let locals = neighbours.iter().take(transfer::MAX_FILES).map(|&local| local as u32).collect();
        self.withdraw(&Request::WithdrawStatics { locals })
    }
}

impl Launcher for AgentClient {
    fn identity(&self) -> &Identity {
        &self.welcome.identity
    }

    fn host_of(&self, rank: u32) -> u32 {
        self.hosts[rank as usize]
    }

    fn sections(&self) -> u32 {
        self.welcome.section_ends.len() as u32
    }

    fn section_of(&self, rank: u32) -> u32 {
        self.welcome.section_ends.partition_point(|&end| end <= rank) as u32
    }

    fn is_stopped(&self, rank: u32) -> Option<bool> {
        let _turn = self.asking.lock();
        let asked = self.send(&Request::IsStopped { rank });
        asked.and_then(|()| self.wait_for(|inbox| inbox.is_stopped.take())).ok()
    }

    fn file_store(&self) -> Option<&dyn FileStore> {
        self.welcome.keeps_files.then_some(self)
    }

    fn publish(&self, generation: u32, blob: &[u8], mode: Mode) -> Result<()> {
        if blob.len() > MAX_BLOB {
            return Err(Error(format!("an address of {} bytes is over the limit of {MAX_BLOB}", blob.len())));
        }
        let (key, gather) = (protocol::key(self.welcome.run, generation), mode != Mode::Direct);
        let mut inbox = locked(&self.inbox);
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
        let (key, size) = (protocol::key(self.welcome.run, generation), self.identity().size);
        if rank >= size {
            return Err(Error(format!("there is no PE {rank} (the job has {size} PEs)")));
        }
        if locked(&self.inbox).gathering == Some(key) {
            let start = self.wait_for(|inbox| inbox.table(key))?;
            return table::blob(rank, |bytes, offset| self.status_file.read_exact_at(bytes, start + offset))
                .map_err(|error| Error(format!("cannot read the address of PE {rank}: {error}")));
        }
        if !locked(&self.inbox).fetched.contains_key(&(key, rank)) {
            self.send(&Request::Fetch { key, rank })?;
        }
        self.wait_for(|inbox| inbox.fetched.get(&(key, rank)).map(|blob| blob.to_vec()))
    }

    fn blobs_received(&self, generation: u32) -> usize {
        let (key, inbox) = (protocol::key(self.welcome.run, generation), locked(&self.inbox));
        match inbox.table(key) {
            Some(_) => self.identity().size as usize - 1,
            None => {
                inbox.fetched.keys().filter(|&&(of, rank)| of == key && rank != self.identity().rank).count()
            }
        }
    }

    fn barrier(&self) -> Result<()> {
        let mut inbox = locked(&self.inbox);
        inbox.barriers_entered += 1;
        let turn = inbox.barriers_entered;
        drop(inbox);
        self.send(&Request::Barrier)?;
        self.wait_for(|inbox| (inbox.barriers_released >= turn).then_some(()))
    }

    fn abort(&self, status: i32, message: Option<&str>) {
        let sent = self.send(&Request::Abort { status, message: message.map(String::from) });
        message.filter(|_| sent.is_err()).inspect(|line| say(line));
    }
}
