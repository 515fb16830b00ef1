//! A PE's connection to oshrun's agent.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{ptr, slice};

use rustix::io::{Errno, FdFlags, retry_on_intr};
use rustix::mm::{MapFlags, ProtFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

use crate::protocol::{self, Contact, Hello, Key, MAX_BLOB, MAX_MESSAGE, Reply, Request, Welcome, table};
use crate::status::{self, Slot};
use crate::wire::{self, Bytes, Decoder};
use crate::{Error, Identity, Launcher, Mode, Result, exit_signal, lone::Lone};

/// Connects to oshrun's agent, if oshrun started this process.
pub(crate) fn connect() -> Option<Result<Box<dyn Launcher>>> {
    let contact = std::env::var_os(protocol::CONTACT_VARIABLE)?;
    Some(contact.to_string_lossy().parse().and_then(|contact| -> Result<Box<dyn Launcher>> {
        if has_door(&contact) {
            Ok(Box::new(Client::connect(&contact)?))
        } else if slot_is_taken(&contact) {
            // A PE closes the door behind it, so this is a program that a PE started.
            Ok(Box::new(Lone::new()))
        } else {
            Err(Error(format!(
                "cannot reach oshrun: whatever started this program must leave descriptors {} and {} open \
                 (or unset {} to run the program as a job of its own)",
                contact.door,
                contact.board,
                protocol::CONTACT_VARIABLE
            )))
        }
    }))
}

fn has_door(contact: &Contact) -> bool {
    // SAFETY: the descriptors are only looked at, and a closed one is an error.
    let [door, board] = [contact.door, contact.board].map(|fd| unsafe { BorrowedFd::borrow_raw(fd) });
    rustix::fs::fstat(door).is_ok_and(|stat| stat.st_ino == contact.door_inode)
        && rustix::fs::fcntl_get_seals(board).is_ok()
}

fn slot_is_taken(contact: &Contact) -> bool {
    let mut pid = [0; 4];
    File::open(format!("/proc/{}/fd/{}", contact.agent, contact.board))
        .and_then(|board| board.read_exact_at(&mut pid, u64::from(contact.local) * size_of::<Slot>() as u64))
        .is_ok_and(|()| ![0, std::process::id()].contains(&u32::from_ne_bytes(pid)))
}

fn lost(error: impl Into<io::Error>) -> Error {
    Error(format!("lost the connection to oshrun: {}", error.into()))
}

struct Client {
    identity: Identity,
    run: u32,
    hosts: &'static [u32],
    board: File,
    socket: UnixStream,
    /// Held while a request is written, so that threads do not interleave theirs.
    sending: Mutex<()>,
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
}

impl Inbox {
    fn table(&self, key: Key) -> Option<u64> {
        self.gathered.filter(|gathered| gathered.0 == key).map(|gathered| gathered.1)
    }
}

impl Client {
    fn connect(contact: &Contact) -> Result<Self> {
        // SAFETY: `has_door` found that these are the descriptors that oshrun passed for this purpose.
        let (door, board) = unsafe { (OwnedFd::from_raw_fd(contact.door), File::from_raw_fd(contact.board)) };
        rustix::io::fcntl_setfd(&board, FdFlags::CLOEXEC).map_err(lost)?;
        let hello =
            Hello { version: protocol::VERSION, local: contact.local, exit_signal: exit_signal::install() };
        let socket = knock(&door, &hello).map_err(lost)?;
        let mut decoder = Decoder::new(MAX_MESSAGE);
        let Welcome { rank, size, run, hosts_offset, host_name, host_key, host_cpus } =
            match receive(&socket, &mut decoder)? {
                Reply::Welcome { welcome } => welcome,
                Reply::Refused { reason } => return Err(Error(reason)),
                _ => return Err(lost(io::ErrorKind::InvalidData)),
            };

        let length = hosts_offset as usize + size as usize * size_of::<u32>();
        // SAFETY: the mapping is new and is never unmapped. The agent laid the board out with this PE's slot
        // before the hosts, which it does not write again.
        let (slot, hosts) = unsafe {
            let access = ProtFlags::READ | ProtFlags::WRITE;
            let base = rustix::mm::mmap(ptr::null_mut(), length, access, MapFlags::SHARED, &board, 0)
                .map_err(|error| Error(format!("cannot map oshrun's status board: {error}")))?;
            let hosts = base.byte_add(hosts_offset as usize).cast::<u32>();
            (&*base.cast::<Slot>().add(contact.local as usize), slice::from_raw_parts(hosts, size as usize))
        };
        status::attach(slot);

        let neighbours = (0..size).filter(|&other| hosts[other as usize] == hosts[rank as usize]).collect();
        Ok(Self {
            identity: Identity { rank, size, neighbours, host_name, host_key, host_cpus },
            run,
            hosts,
            board,
            socket,
            sending: Mutex::default(),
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
        let mut rest = &frame[..];
        while !rest.is_empty() {
            let sent = retry_on_intr(|| rustix::net::send(&self.socket, rest, SendFlags::NOSIGNAL));
            rest = &rest[sent.map_err(lost)?..];
        }
        Ok(())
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
                Reply::Welcome { .. } | Reply::Refused { .. } => {
                    return Err(lost(io::ErrorKind::InvalidData));
                }
            }
        }
    }
}

/// Passes one end of a new connection through the door, and returns the other.
fn knock(door: &OwnedFd, hello: &Hello) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let (packet, passed) = (wire::frame(hello), [theirs.as_fd()]);
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&passed));
    loop {
        match rustix::net::sendmsg(door, &[IoSlice::new(&packet)], &mut control, SendFlags::NOSIGNAL) {
            Ok(_) => return Ok(ours),
            // The kernel limits the descriptors that a user has in flight; the agent is taking them in.
            Err(Errno::TOOMANYREFS | Errno::INTR) => std::thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error.into()),
        }
    }
}

fn receive(mut socket: &UnixStream, decoder: &mut Decoder) -> Result<Reply> {
    let mut buffer = [0; 2048];
    loop {
        if let Some(reply) = decoder.message()? {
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

impl Launcher for Client {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn host_of(&self, rank: u32) -> u32 {
        self.hosts[rank as usize]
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
            return table::blob(rank, |bytes, offset| self.board.read_exact_at(bytes, start + offset))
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
