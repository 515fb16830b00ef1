//! Opening a neighbour's file through `/proc`, which needs nothing of that neighbour but is not always allowed.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;

/// Where a process keeps a file: its process ID and the descriptor, then the device and inode that identify the file.
/// The default is nowhere.
#[derive(Clone, Copy, Default)]
pub struct Place(pub [u64; 4]);

impl Place {
    /// The place of one of this process's files.
    pub fn of(file: Option<BorrowedFd>) -> Self {
        let place = file.and_then(|file| {
            let status = rustix::fs::fstat(file).ok()?;
            Some(Self([std::process::id().into(), file.as_raw_fd() as u64, status.st_dev, status.st_ino]))
        });
        place.unwrap_or_default()
    }

    /// Whether this process may open the file. That right is transitive: it takes the same view of the process IDs, and
    /// at least the other's privileges.
    pub fn is_reachable(self) -> bool {
        self.open().is_ok()
    }

    /// Opens the file for reading and writing, by way of any thread, since the main one may have exited.
    pub fn open(self) -> io::Result<File> {
        let Self([process, descriptor, device, inode]) = self;
        let open = |thread: io::Result<fs::DirEntry>| {
            let path = thread?.path().join(format!("fd/{descriptor}"));
            // In another PID namespace, or once the descriptor is closed, this may be a file that must not be opened.
            match fs::metadata(&path).map(|found| (found.dev(), found.ino()))? == (device, inode) {
                true => File::options().read(true).write(true).open(path),
                false => Err(io::ErrorKind::NotFound.into()),
            }
        };
        let mut cause = io::Error::other("the program closed their file");
        for outcome in fs::read_dir(format!("/proc/{process}/task"))?.map(open) {
            match outcome {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => cause = error,
                file => return file,
            }
        }
        Err(cause)
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn only_the_very_file_is_opened() {
        let [file, other] = [7, 8].map(|len| crate::mapping::memory_file(c"test", len).unwrap());
        let mut place = Place::of(Some(file.as_fd()));
        assert_eq!(place.open().unwrap().metadata().unwrap().len(), 7);
        place.0[1] = other.as_raw_fd() as u64;
        assert!(place.open().is_err() && !Place::default().is_reachable());
    }
}
