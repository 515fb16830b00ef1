//! Moving the executable's writable data into shared memory, so that statics are as fast as the heap.
//!
//! [`share`] copies the data to a memory file and maps that file back in place. A write between the two steps
//! would be lost, so it must run before the program has threads: from an ELF constructor. That is also before
//! the PEs have met, hence one file for each, which is handed to the neighbours at init.

mod fork;
mod image;

use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64};

use rustix::mm::MapFlags;

use crate::mapping;
use crate::{Error, Span};
pub use fork::fork;
use image::Image;

/// The executable's image, once its data is shared; or why it could not be.
static SHARED: OnceLock<io::Result<Image>> = OnceLock::new();

/// The file behind the data, and its inode, which tells whether the program has closed the descriptor.
/// They change only while the process has one thread, so no access needs an ordering.
static DESCRIPTOR: AtomicI32 = AtomicI32::new(-1);
static INODE: AtomicU64 = AtomicU64::new(0);

/// Makes the executable's static variables symmetric. [`failure`] tells if it could not.
///
/// # Safety
/// No other thread may write to the executable's data meanwhile.
pub unsafe fn share() {
    if SHARED.get().is_some() {
        return;
    }
    let image = Image::of_executable();
    // With `libshmem.a` this module's variables are part of the data, so none changes until it has moved.
    let moved = mapping::memory_file(c"shmem-statics", image.file_len()).and_then(|file| {
        image.copy_to(&file)?;
        // SAFETY: the file holds what the data holds, and the caller vouches that nothing changed since.
        unsafe { adopt(&image, file) }
    });
    if moved.is_ok() {
        fork::register_handlers();
    }
    let _ = SHARED.set(moved.map(|()| image));
}

/// Maps `file` in place of the data.
///
/// # Safety
/// The file must be a copy of the data.
unsafe fn adopt(image: &Image, file: File) -> io::Result<()> {
    // SAFETY: the contract is the same.
    unsafe { image.map(&file, MapFlags::SHARED) }?;
    INODE.store(file.metadata()?.ino(), Relaxed);
    DESCRIPTOR.store(file.into_raw_fd(), Relaxed);
    Ok(())
}

/// Why [`share`] left the statics private, if it did.
pub fn failure() -> Option<&'static io::Error> {
    SHARED.get()?.as_ref().err()
}

fn image() -> Option<&'static Image> {
    SHARED.get()?.as_ref().ok()
}

/// The file behind the data, if there is one and the program has not closed it.
pub fn backing_file() -> Option<std::mem::ManuallyDrop<File>> {
    image()?;
    // SAFETY: the file is never dropped here, and only its metadata is read until it is known to be ours.
    let file = std::mem::ManuallyDrop::new(unsafe { File::from_raw_fd(DESCRIPTOR.load(Relaxed)) });
    (file.metadata().ok()?.ino() == INODE.load(Relaxed)).then_some(file)
}

/// From the first symmetric static to the last; empty if there are none. Offsets count from its start.
pub fn extent() -> Span {
    image().map(Image::extent).unwrap_or_default()
}

/// Equal on two PEs if they run the same executable, and so have the same statics; 0 if there are none.
pub fn fingerprint() -> u64 {
    image().map_or(0, |image| image.fingerprint)
}

/// The unbroken run of statics at the start of the [`extent`]. Few executables have more than one.
pub fn first_run() -> Span {
    image().and_then(|image| image.writable.first().copied()).unwrap_or_default()
}

/// The constants that the loader filled in. Peers read a copy, which follows the [`extent`] in the file.
pub fn relocated() -> Span {
    image().map(|image| image.relocated).unwrap_or_default()
}

/// The offset of `len` bytes at `address`, if they are symmetric statics.
pub fn offset_of(address: usize, len: usize) -> Option<usize> {
    let image = image()?;
    image
        .writable
        .iter()
        .find_map(|span| span.offset_of(address, len))
        .map(|_| address - image.extent().start)
}

/// Whether `len` bytes at `address` are constants of the executable. Unless they are also
/// [`relocated`], they read the same on every PE.
pub fn is_constant(address: usize, len: usize) -> bool {
    image().is_some_and(|image| image.read_only.iter().any(|span| span.offset_of(address, len).is_some()))
}

/// What a PE tells its neighbours of its statics. Accesses are relaxed: the barrier that ends init orders them.
#[repr(C)]
pub(crate) struct Description {
    fingerprint: AtomicU64,
    has_file: AtomicBool,
}

impl Description {
    pub(crate) fn announce(&self) {
        self.fingerprint.store(fingerprint(), Relaxed);
        self.has_file.store(backing_file().is_some(), Relaxed);
    }

    /// Fails unless these are statics like ours, whose file was handed over.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.fingerprint.load(Relaxed) != fingerprint() {
            return Err(Error::DifferentStatics);
        }
        self.has_file.load(Relaxed).then_some(()).ok_or(Error::StaticsClosed)
    }
}
