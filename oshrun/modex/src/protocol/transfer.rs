//! Bytes and descriptors over a Unix socket.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::io::{Errno, Result, retry_on_intr};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

/// The most descriptors that go with one message.
pub const MAX_FILES: usize = 32;

/// Sends as much of `bytes` as one call takes, and `files` with the first of them. It never raises SIGPIPE.
pub fn send_some(socket: impl AsFd, bytes: &[u8], files: &[BorrowedFd], flags: SendFlags) -> Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() && !control.push(SendAncillaryMessage::ScmRights(files)) {
        return Err(Errno::MSGSIZE);
    }
    rustix::net::sendmsg(socket, &[IoSlice::new(bytes)], &mut control, flags | SendFlags::NOSIGNAL)
}

/// Sends all of `bytes`, and `files` with them.
pub fn send(socket: impl AsFd, mut bytes: &[u8], mut files: &[BorrowedFd]) -> Result<()> {
    while !bytes.is_empty() {
        match send_some(&socket, bytes, files, SendFlags::empty()) {
            Ok(count) => (bytes, files) = (&bytes[count..], &[]),
            Err(Errno::INTR) => {}
            // The kernel limits the descriptors that a user has in flight; their receivers are taking them in.
            Err(Errno::TOOMANYREFS) => std::thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Reads once into `buffer`, and adds to `files` those that came along, as far as this process has room for them.
pub fn receive(
    socket: impl AsFd,
    buffer: &mut [u8],
    files: &mut Vec<OwnedFd>,
    flags: RecvFlags,
) -> Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = flags | RecvFlags::CMSG_CLOEXEC;
    let mut parts = [IoSliceMut::new(buffer)];
    let count = retry_on_intr(|| rustix::net::recvmsg(&socket, &mut parts, &mut control, flags))?.bytes;
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            files.extend(passed);
        }
    }
    Ok(count)
}
