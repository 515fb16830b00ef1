//! Bytes and descriptors over a Unix socket.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::io::{Errno, Result};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

/// Sends as much of `bytes` as one call takes, and `file` with the first of them. It never raises SIGPIPE.
pub fn send_some(
    socket: impl AsFd,
    bytes: &[u8],
    file: Option<BorrowedFd>,
    flags: SendFlags,
) -> Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if file.is_some() {
        control.push(SendAncillaryMessage::ScmRights(file.as_slice()));
    }
    rustix::net::sendmsg(socket, &[IoSlice::new(bytes)], &mut control, flags | SendFlags::NOSIGNAL)
}

/// Sends all of `bytes`, and `file` with them.
pub fn send(socket: impl AsFd, mut bytes: &[u8], mut file: Option<BorrowedFd>) -> Result<()> {
    while !bytes.is_empty() {
        match send_some(&socket, bytes, file, SendFlags::empty()) {
            Ok(count) => (bytes, file) = (&bytes[count..], None),
            Err(Errno::INTR) => {}
            // The kernel limits the descriptors that a user has in flight; their receivers are taking them in.
            Err(Errno::TOOMANYREFS) => std::thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Reads once into `buffer`, and returns the count and any descriptor that came along.
pub fn receive(socket: impl AsFd, buffer: &mut [u8], flags: RecvFlags) -> Result<(usize, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = flags | RecvFlags::CMSG_CLOEXEC;
    let count = rustix::net::recvmsg(socket, &mut [IoSliceMut::new(buffer)], &mut control, flags)?.bytes;
    let file = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    Ok((count, file))
}
