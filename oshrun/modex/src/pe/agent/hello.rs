//! Reaching the agent: through the descriptors that oshrun passed, or by name if a wrapper has closed them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::{UnixDatagram, UnixStream};

use rustix::io::FdFlags;

use crate::protocol::{Contact, Hello, transfer, wire};

/// Gives the agent one end of a new connection. Returns the other end, and the status file if it was inherited.
pub fn send(contact: &Contact, hello: &Hello) -> io::Result<(UnixStream, Option<File>)> {
    let inherited = inherited(contact);
    let (ours, theirs) = UnixStream::pair()?;
    // The listener is closed on the way out, so a program that this PE starts has to call by name.
    if let Some((listener, status_file)) = inherited {
        rustix::io::fcntl_setfd(&status_file, FdFlags::CLOEXEC)?;
        transfer::send(listener, &wire::frame(hello), &[theirs.as_fd()])?;
        return Ok((ours, Some(status_file)));
    }
    let listener = UnixDatagram::unbound()?;
    listener.connect_addr(&Contact::listener_name(contact.name)?)?;
    transfer::send(listener, &wire::frame(&(contact.secret, hello)), &[theirs.as_fd()])?;
    Ok((ours, None))
}

/// The listener and the status file, if both are still open.
fn inherited(contact: &Contact) -> Option<(OwnedFd, File)> {
    // SAFETY: the descriptors are only looked at, and a closed one is an error.
    let [listener, status_file] =
        [contact.listener, contact.status_file].map(|fd| unsafe { BorrowedFd::borrow_raw(fd) });
    let are_open = rustix::fs::fstat(listener).is_ok_and(|stat| stat.st_ino == contact.listener_inode)
        && rustix::fs::fcntl_get_seals(status_file).is_ok();
    // SAFETY: these are the descriptors that oshrun passed for this purpose.
    are_open
        .then(|| unsafe { (OwnedFd::from_raw_fd(contact.listener), File::from_raw_fd(contact.status_file)) })
}
