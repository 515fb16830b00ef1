//! Opening a neighbour's file through `/proc`, which needs nothing of that neighbour but is not always allowed.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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
        self.path_in(format!("/proc/{}", self.0[0]).as_ref()).is_ok()
    }

    /// Opens the file for reading and writing.
    pub fn open(self) -> io::Result<File> {
        let open_in = |folder: &Path| File::options().read(true).write(true).open(self.path_in(folder)?);
        let process = PathBuf::from(format!("/proc/{}", self.0[0]));
        // Once the main thread has exited, only the others show the descriptors.
        open_in(&process).or_else(|cause| {
            let mut threads = fs::read_dir(process.join("task"))?.flatten();
            threads.find_map(|thread| open_in(&thread.path()).ok()).ok_or(cause)
        })
    }

    /// The file's path below the `folder` of a process or a thread. In another PID namespace, or once the descriptor is
    /// closed, that may lead to a file that must not be opened.
    fn path_in(self, folder: &Path) -> io::Result<PathBuf> {
        let Self([_, descriptor, device, inode]) = self;
        let path = folder.join(format!("fd/{descriptor}"));
        match fs::metadata(&path) {
            Ok(found) if (found.dev(), found.ino()) == (device, inode) => Ok(path),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Err(io::Error::other("the program closed their file")),
        }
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
