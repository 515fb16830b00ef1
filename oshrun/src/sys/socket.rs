//! Messages over a stream socket, without ever blocking.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use borsh::{BorshDeserialize, BorshSerialize};
use modex::protocol::transfer;
use modex::protocol::wire::{self, BadFrame, Bytes, Decoder};
use rustix::event::epoll::EventFlags;
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags};

use super::cipher::Cipher;
use super::{Poller, Source};
use crate::reason;

/// Why no more messages will come.
#[derive(Debug, thiserror::Error)]
pub enum Disconnect {
    #[error("the connection closed")]
    Closed,
    #[error("{}", reason(*.0))]
    Broken(Errno),
    #[error(transparent)]
    Garbled(#[from] BadFrame),
}

pub struct MessageSocket {
    socket: OwnedFd,
    poller: Poller,
    name: (Source, u32),
    decoder: Decoder,
    cipher: Option<Box<Cipher>>,
    /// Files that came with messages, and have not been taken.
    files: Vec<OwnedFd>,
    /// Frames that the socket had no room for, each with its files, and how much of the first it did take.
    unsent: VecDeque<(Bytes, Vec<Rc<OwnedFd>>)>,
    sent: usize,
    wants_room: bool,
    /// Why a write failed. The kernel reports that once, so it is kept for the reading side.
    broken: Option<Errno>,
}

impl MessageSocket {
    /// A socket that `poller` reports as `name`, and that takes frames of up to `limit` bytes.
    pub fn new(socket: OwnedFd, poller: &Poller, name: (Source, u32), limit: usize) -> io::Result<Self> {
        poller.add(&socket, name.0, name.1)?;
        let (poller, decoder, unsent) = (poller.clone(), Decoder::new(limit), VecDeque::new());
        Ok(Self {
            socket,
            poller,
            name,
            decoder,
            cipher: None,
            files: Vec::new(),
            unsent,
            sent: 0,
            wants_room: false,
            broken: None,
        })
    }

    /// Has all that the socket carries go through `cipher`.
    pub fn encrypted(self, cipher: Cipher) -> Self {
        Self { cipher: Some(Box::new(cipher)), ..self }
    }

    pub fn send(&mut self, message: &impl BorshSerialize) {
        self.send_frame(wire::frame(message).into());
    }

    /// Sends a frame that other sockets may share.
    pub fn send_frame(&mut self, frame: Bytes) {
        self.push(frame, Vec::new());
    }

    /// Sends a message with descriptors, over a Unix socket.
    pub fn send_with(&mut self, message: &impl BorshSerialize, files: Vec<Rc<OwnedFd>>) {
        self.push(wire::frame(message).into(), files);
    }

    /// The oldest descriptor that came with a message.
    pub fn take_file(&mut self) -> Option<OwnedFd> {
        (!self.files.is_empty()).then(|| self.files.remove(0))
    }

    fn push(&mut self, frame: Bytes, files: Vec<Rc<OwnedFd>>) {
        self.unsent.push_back((frame, files));
        if !self.wants_room {
            self.flush();
        }
    }

    fn flush(&mut self) {
        while let Some((frame, files)) = self.unsent.front() {
            let files: Vec<_> = files.iter().filter(|_| self.sent == 0).map(AsFd::as_fd).collect();
            let outcome = match &mut self.cipher {
                Some(cipher) => cipher.send_some(&self.socket, &frame[self.sent..]),
                None => transfer::send_some(&self.socket, &frame[self.sent..], &files, SendFlags::DONTWAIT),
            };
            match outcome {
                Ok(count) if self.sent + count < frame.len() => self.sent += count,
                Ok(_) => (_, self.sent) = (self.unsent.pop_front(), 0),
                // Too many descriptors are in flight only until their receivers have run.
                Err(Errno::AGAIN | Errno::TOOMANYREFS) => break,
                Err(error) => {
                    self.broken.get_or_insert(error);
                    self.unsent.clear();
                    self.sent = 0;
                }
            }
        }
        if self.wants_room == self.unsent.is_empty() {
            self.wants_room = !self.wants_room;
            let events = if self.wants_room { EventFlags::IN | EventFlags::OUT } else { EventFlags::IN };
            self.poller.want(&self.socket, self.name.0, self.name.1, events);
        }
    }

    /// Does what the socket is ready for, and returns the next message if one has come. A closed connection is
    /// an error, once every message before it has been returned.
    pub fn receive<M: BorshDeserialize>(&mut self) -> Result<Option<M>, Disconnect> {
        self.flush();
        let mut buffer = [0; 16 << 10];
        loop {
            if let Some(message) = self.decoder.message()? {
                return Ok(Some(message));
            }
            match transfer::receive(&self.socket, &mut buffer, &mut self.files, RecvFlags::DONTWAIT) {
                Ok(0) => return Err(self.broken.map_or(Disconnect::Closed, Disconnect::Broken)),
                Ok(count) => match &mut self.cipher {
                    Some(cipher) => cipher.receive(&buffer[..count], &mut self.decoder)?,
                    None => self.decoder.feed(&buffer[..count]),
                },
                Err(Errno::AGAIN) => return Ok(None),
                Err(error) => return Err(Disconnect::Broken(error)),
            }
        }
    }
}
