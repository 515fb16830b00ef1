//! Passing memory files among the PEs of a host by way of the first, where the launcher has no [`FileStore`](super::FileStore).
//!
//! The PEs meet at abstract sockets, which have no file to leave behind. Anyone can reach such a socket, so each side
//! checks that the other is its own user. Each PE calls twice, so that the first holds one connection at a time: to
//! leave its statics, and then for the host's file and everyone's statics.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use rustix::io::Errno;
use rustix::net::RecvFlags;

use crate::protocol::transfer::{self, MAX_FILES};

/// A message has a number for each file that it could carry: the index of that file's PE, or this.
const NONE: u32 = u32::MAX;

/// Files, each with the index of the PE whose it is.
type Files = Vec<(usize, OwnedFd)>;

fn address(name: &str, round: u8) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("ferrite-shmem/{name}/{round}"))
}

/// rustix cannot be asked, since it has no value for the process ID of a peer in another PID namespace.
fn is_own_user(stream: &UnixStream) -> bool {
    getsockopt(stream, PeerCredentials).is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}

fn send(stream: &UnixStream, files: &[(usize, BorrowedFd)]) -> io::Result<()> {
    let owners: [_; MAX_FILES] =
        std::array::from_fn(|at| files.get(at).map_or(NONE, |it| it.0 as u32).to_ne_bytes());
    Ok(transfer::send(stream, owners.as_flattened(), &files.iter().map(|it| it.1).collect::<Vec<_>>())?)
}

fn receive(stream: &UnixStream) -> io::Result<Files> {
    let (mut owners, mut files) = ([[0; 4]; MAX_FILES], Vec::new());
    let count = transfer::receive(stream, owners.as_flattened_mut(), &mut files, RecvFlags::empty())?;
    if count != size_of_val(&owners) {
        return Err(io::Error::other("a neighbour has gone"));
    }
    let (owners, mut files) = (owners.into_iter().map(u32::from_ne_bytes), files.into_iter());
    // The kernel drops the descriptors that a process has no room for.
    owners
        .take_while(|&owner| owner != NONE)
        .map(|owner| Ok((owner as usize, files.next().ok_or(Errno::MFILE)?)))
        .collect()
}

/// Calls the first PE, however late it is.
fn call(address: &SocketAddr) -> io::Result<UnixStream> {
    let began = Instant::now();
    let stream = loop {
        match UnixStream::connect_addr(address) {
            Err(e) if matches!(e.kind(), io::ErrorKind::ConnectionRefused | io::ErrorKind::Interrupted) => {
                thread::sleep((began.elapsed() / 8).min(Duration::from_millis(20)));
            }
            outcome => break outcome?,
        }
    };
    is_own_user(&stream)
        .then_some(stream)
        .ok_or_else(|| io::Error::other("another user holds the job's socket"))
}

/// The first PE's part, with `takers` neighbours that pass the same `name`. Returns their statics.
pub fn give(name: &str, heap: BorrowedFd, statics: Option<BorrowedFd>, takers: usize) -> io::Result<Files> {
    let listeners =
        [UnixListener::bind_addr(&address(name, 1)?)?, UnixListener::bind_addr(&address(name, 2)?)?];
    let [first, second] = listeners.each_ref().map(|listener| {
        listener.incoming().filter(|caller| caller.as_ref().map_or(true, is_own_user)).take(takers)
    });
    let mut theirs = Files::new();
    for stream in first {
        theirs.extend(receive(&stream?)?);
    }
    let all: Vec<_> =
        theirs.iter().map(|(index, file)| (*index, file.as_fd())).chain(statics.map(|it| (0, it))).collect();
    for stream in second {
        let stream = stream?;
        send(&stream, &[(0, heap)])?;
        // An empty batch ends them.
        all.chunks(MAX_FILES).chain([&[][..]]).try_for_each(|batch| send(&stream, batch))?;
    }
    Ok(theirs)
}

/// The part of the PE at any other `index`. Returns the host's file, and everyone's statics in batches as they come.
pub fn take(
    name: &str,
    index: usize,
    statics: Option<BorrowedFd>,
) -> io::Result<(OwnedFd, impl Iterator<Item = io::Result<Files>> + use<>)> {
    send(&call(&address(name, 1)?)?, statics.map(|file| (index, file)).as_slice())?;
    let stream = call(&address(name, 2)?)?;
    let (_, heap) = receive(&stream)?.pop().ok_or(io::ErrorKind::InvalidData)?;
    let batches = std::iter::repeat_with(move || receive(&stream));
    Ok((heap, batches.take_while(|batch| !batch.as_ref().is_ok_and(Vec::is_empty))))
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn takers_that_come_first_get_the_heap_and_all_the_statics() {
        const PES: usize = MAX_FILES + 3;
        let name = &format!("test-{}", std::process::id());
        // A file's length tells which it is, and PE 1 has no statics.
        let file = |len| {
            let file = File::from(rustix::fs::memfd_create("test", rustix::fs::MemfdFlags::CLOEXEC).unwrap());
            file.set_len(len as u64).map(|()| file).unwrap()
        };
        let len = |file: OwnedFd| File::from(file).metadata().unwrap().len() as usize;
        thread::scope(|scope| {
            for index in 1..PES {
                scope.spawn(move || {
                    let statics = (index > 1).then(|| file(index));
                    let (heap, batches) = take(name, index, statics.as_ref().map(AsFd::as_fd)).unwrap();
                    let mut seen = [None; PES];
                    batches.flat_map(Result::unwrap).for_each(|(owner, file)| seen[owner] = Some(len(file)));
                    assert_eq!(len(heap), 99);
                    assert_eq!(seen, std::array::from_fn(|owner| (owner != 1).then_some(owner)));
                });
            }
            thread::sleep(Duration::from_millis(10));
            assert_eq!(give(name, file(99).as_fd(), Some(file(0).as_fd()), PES - 1).unwrap().len(), PES - 2);
        });
    }
}
