//! Passing the host's memory file from its first PE to the others.
//!
//! Most launchers pass no descriptors, so the PEs meet at an abstract socket, which has no file to leave
//! behind. Anyone can reach such a socket, so each side checks that the other is its own user.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::retry_on_intr;
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

/// What is said about the file.
pub type Note = [usize; 2];

fn address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("ferrite-shmem/{name}"))
}

fn is_own_user(stream: &UnixStream) -> io::Result<bool> {
    Ok(net::sockopt::socket_peercred(stream)?.uid == rustix::process::geteuid())
}

/// Gives `file`, and a `note` about it, to `takers` processes that call [`take`] with the same name.
pub fn give(name: &str, file: &File, note: Note, takers: usize) -> io::Result<()> {
    if takers == 0 {
        return Ok(());
    }
    let listener = UnixListener::bind_addr(&address(name)?)?;
    let (files, note) = ([file.as_fd()], note.map(usize::to_ne_bytes));
    let mut given = 0;
    while given < takers {
        let (stream, _) = listener.accept()?;
        if !is_own_user(&stream)? {
            continue;
        }
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&files));
        retry_on_intr(|| {
            net::sendmsg(&stream, &[IoSlice::new(note.as_flattened())], &mut control, SendFlags::NOSIGNAL)
        })?;
        given += 1;
    }
    Ok(())
}

/// Receives the file and the note that a neighbour gives under `name`, however late that neighbour is.
pub fn take(name: &str) -> io::Result<(File, Note)> {
    let stream = connect(&address(name)?)?;
    if !is_own_user(&stream)? {
        return Err(io::Error::other("another user holds the job's socket"));
    }
    let mut note = Note::default().map(usize::to_ne_bytes);
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
    retry_on_intr(|| {
        net::recvmsg(&stream, &mut [IoSliceMut::new(note.as_flattened_mut())], &mut control, flags)
    })?;
    let file = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    let file = file.ok_or_else(|| io::Error::other("the host's first PE sent no memory"))?;
    Ok((file.into(), note.map(usize::from_ne_bytes)))
}

fn connect(address: &SocketAddr) -> io::Result<UnixStream> {
    let began = Instant::now();
    loop {
        match UnixStream::connect_addr(address) {
            Err(e) if matches!(e.kind(), io::ErrorKind::ConnectionRefused | io::ErrorKind::Interrupted) => {
                thread::sleep((began.elapsed() / 8).min(Duration::from_millis(20)));
            }
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn takers_that_come_first_get_the_same_file() {
        let name = format!("test-{}", std::process::id());
        let file = crate::mapping::memory_file(c"test", 3).unwrap();
        thread::scope(|scope| {
            for index in 0..3 {
                let name = &name;
                scope.spawn(move || {
                    let (file, [_, note]) = take(name).unwrap();
                    file.write_all_at(&[note as u8 + index], index.into()).unwrap();
                });
            }
            thread::sleep(Duration::from_millis(10));
            give(&name, &file, [0, 7], 3).unwrap();
        });
        let mut bytes = [0; 3];
        file.read_exact_at(&mut bytes, 0).unwrap();
        assert_eq!(bytes, [7, 8, 9]);
    }
}
