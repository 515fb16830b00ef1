//! Passing files among the PEs of a host by way of the first, for launchers that keep none.
//!
//! The PEs meet at abstract sockets, which have no file to leave behind. Anyone can reach such a socket, so each side
//! checks that the other is its own user. Each PE calls twice: to trade its statics for the host's file, and then for
//! the statics that it will not be able to open through `/proc`, since later nobody would be there to ask. A PE that can
//! open the first's can open all that the first can. The first PE holds one connection at a time.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

use super::procfs::Place;

/// The most files in a message. Its bytes are that many numbers: the index of each file's PE, and then `NONE`.
const BATCH: usize = 16;
const NONE: u32 = u32::MAX;

/// Files, each with the index of the PE whose it is.
type Files = Vec<(usize, OwnedFd)>;

fn addresses(name: &str) -> [io::Result<SocketAddr>; 2] {
    ["heap", "statics"].map(|round| SocketAddr::from_abstract_name(format!("ferrite-shmem/{name}/{round}")))
}

/// rustix cannot be asked, since it has no value for the process ID of a peer in another PID namespace.
fn is_own_user(stream: &UnixStream) -> io::Result<bool> {
    Ok(getsockopt(stream, PeerCredentials)?.uid() == rustix::process::geteuid().as_raw())
}

fn send(stream: &UnixStream, files: &[(usize, BorrowedFd)]) -> io::Result<()> {
    let (mut owners, descriptors) =
        ([NONE.to_ne_bytes(); BATCH], files.iter().map(|it| it.1).collect::<Vec<_>>());
    owners.iter_mut().zip(files).for_each(|(owner, file)| *owner = (file.0 as u32).to_ne_bytes());
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(BATCH))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    loop {
        match net::sendmsg(stream, &[IoSlice::new(owners.as_flattened())], &mut control, SendFlags::NOSIGNAL)
        {
            // The kernel limits the descriptors that a user has in flight; their receivers are taking them in.
            Err(Errno::TOOMANYREFS | Errno::INTR) => thread::sleep(Duration::from_millis(1)),
            outcome => return Ok(outcome.map(drop)?),
        }
    }
}

fn receive(stream: &UnixStream) -> io::Result<Files> {
    let mut owners = [[0; 4]; BATCH];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(BATCH))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let (buffer, flags) = (&mut [IoSliceMut::new(owners.as_flattened_mut())], RecvFlags::CMSG_CLOEXEC);
    if retry_on_intr(|| net::recvmsg(stream, buffer, &mut control, flags))?.bytes != size_of::<[u32; BATCH]>()
    {
        return Err(io::Error::other("a neighbour has gone"));
    }
    let mut files = control.drain().flat_map(|message| match message {
        RecvAncillaryMessage::ScmRights(files) => files.collect(),
        _ => Vec::new(),
    });
    let owners = owners.into_iter().map(u32::from_ne_bytes).take_while(|&owner| owner != NONE);
    // The kernel drops the descriptors that a process has no room for.
    owners.map(|owner| Ok((owner as usize, files.next().ok_or(Errno::MFILE)?))).collect()
}

fn serve(
    listener: &UnixListener,
    callers: usize,
    mut each: impl FnMut(&UnixStream) -> io::Result<()>,
) -> io::Result<()> {
    for _ in 0..callers {
        let stream = loop {
            let (stream, _) = listener.accept()?;
            if is_own_user(&stream)? {
                break stream;
            }
        };
        each(&stream)?;
    }
    Ok(())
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
    is_own_user(&stream)?
        .then_some(stream)
        .ok_or_else(|| io::Error::other("another user holds the job's socket"))
}

/// The first PE's part, with `takers` neighbours. Returns those of their statics that it cannot open later.
pub fn give(name: &str, heap: BorrowedFd, statics: Option<BorrowedFd>, takers: usize) -> io::Result<Files> {
    let [first, second] = addresses(name).map(|address| UnixListener::bind_addr(&address?));
    let (mut reachable, mut hidden) = (Files::new(), Files::new());
    serve(&first?, takers, |mut stream| {
        let mut place = [[0; 8]; 4];
        stream.read_exact(place.as_flattened_mut())?;
        let files = receive(stream)?;
        send(stream, &[(0, heap)])?;
        if Place(place.map(u64::from_ne_bytes)).is_reachable() { &mut reachable } else { &mut hidden }
            .extend(files);
        Ok(())
    })?;
    let theirs = hidden.iter().chain(&reachable).map(|(index, file)| (*index, file.as_fd()));
    let all: Vec<_> = theirs.chain(statics.map(|it| (0, it))).collect();
    serve(&second?, takers, |mut stream| {
        let mut wants_all = [0];
        stream.read_exact(&mut wants_all)?;
        let wanted = if wants_all == [0] { &all[..hidden.len()] } else { &all };
        wanted.chunks(BATCH).chain([&[][..]]).try_for_each(|batch| send(stream, batch))
    })?;
    Ok(hidden)
}

/// The first part of any other PE, whose index is `index` and whose statics are at `place`. Returns the host's file.
pub fn take_heap(name: &str, index: usize, statics: Option<BorrowedFd>, place: Place) -> io::Result<OwnedFd> {
    let [address, _] = addresses(name);
    let mut stream = call(&address?)?;
    stream.write_all(place.0.map(u64::to_ne_bytes).as_flattened())?;
    send(&stream, statics.map(|file| (index, file)).as_slice())?;
    Ok(receive(&stream)?.pop().ok_or(io::ErrorKind::InvalidData)?.1)
}

/// Its second part, given the place of the `first` PE's statics. Hands `each` those that cannot be opened later.
pub fn take_statics(
    name: &str,
    first: Place,
    mut each: impl FnMut(usize, OwnedFd) -> io::Result<()>,
) -> io::Result<()> {
    let [_, address] = addresses(name);
    let mut stream = call(&address?)?;
    stream.write_all(&[(!first.is_reachable()).into()])?;
    loop {
        match receive(&stream)? {
            files if files.is_empty() => return Ok(()),
            files => files.into_iter().try_for_each(|(index, file)| each(index, file))?,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn takers_that_come_first_get_the_heap_and_the_statics_that_they_cannot_open() {
        const PES: usize = BATCH + 3;
        let name = &format!("test-{}", std::process::id());
        // A file's length tells which it is, and PE 1 has no statics. Only PE 2 is open to the first, and the first to
        // PE 3.
        let file = |len| crate::mapping::memory_file(c"test", len).unwrap();
        let len = |file: OwnedFd| File::from(file).metadata().unwrap().len() as usize;
        let open = &file(0);
        thread::scope(|scope| {
            for index in 1..PES {
                scope.spawn(move || {
                    let statics = (index > 1).then(|| file(index));
                    let place_if = |is_open: bool| Place::of(is_open.then(|| open.as_fd()));
                    let heap =
                        take_heap(name, index, statics.as_ref().map(AsFd::as_fd), place_if(index == 2));
                    assert_eq!(len(heap.unwrap()), 99);
                    let mut seen = [None; PES];
                    let note = |owner: usize, file| {
                        seen[owner] = Some(len(file));
                        Ok(())
                    };
                    take_statics(name, place_if(index == 3), note).unwrap();
                    let is_sent = |owner| if index == 3 { owner > 2 } else { owner != 1 };
                    assert_eq!(seen, std::array::from_fn(|owner| is_sent(owner).then_some(owner)));
                });
            }
            thread::sleep(Duration::from_millis(10));
            assert_eq!(give(name, file(99).as_fd(), Some(file(0).as_fd()), PES - 1).unwrap().len(), PES - 3);
        });
    }
}
