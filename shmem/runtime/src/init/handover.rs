//! Joining the neighbours' memory, with the launcher's help where it offers any.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

use modex::{FileStore, Launcher};
use sshmem::{Keeper, Layout, Memory};

struct LauncherStore(&'static dyn FileStore);

impl Keeper for LauncherStore {
    fn deposit_statics(&self, file: BorrowedFd) -> io::Result<()> {
        self.0.deposit_statics(file)
    }

    fn deposit_heap(&self, file: BorrowedFd) -> io::Result<()> {
        self.0.deposit_heap(file)
    }

    fn withdraw_heap(&self) -> io::Result<OwnedFd> {
        self.0.withdraw_heap()
    }

    fn withdraw_statics(&self, indices: &[usize]) -> io::Result<Vec<OwnedFd>> {
        self.0.withdraw_statics(indices)
    }
}

/// Joins the memory of this PE's `generation`th init.
pub fn join(
    launcher: &'static dyn Launcher,
    generation: u32,
    layout: Layout,
) -> Result<Memory, sshmem::Error> {
    let identity = launcher.identity();
    match launcher.file_store() {
        Some(store) if layout.pes > 1 => Memory::join_through(Box::new(LauncherStore(store)), layout),
        None if layout.pes > 1 && identity.is_partitioned => Err(sshmem::Error::System {
            action: "share memory on this host",
            cause: io::Error::other(
                "its PEs are in different network namespaces. Keep them in one, or start them with oshrun, under a \
                 `ulimit -Hn` of over four for each",
            ),
        }),
        _ => Memory::join(&format!("{}/{generation}", identity.host_key), layout),
    }
}
