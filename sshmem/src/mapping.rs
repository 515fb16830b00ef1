//! Owned mappings and memory files.

use std::ffi::{CStr, c_void};
use std::fs::File;
use std::io;
use std::ptr;

use rustix::fs::MemfdFlags;
use rustix::mm::{self, Advice, MapFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

use crate::Span;

/// Makes a sparse file of `len` bytes that has no name, so that no way of dying leaves it behind.
pub fn memory_file(label: &CStr, len: usize) -> io::Result<File> {
    let file = rustix::fs::memfd_create(label, MemfdFlags::CLOEXEC)?;
    // A program started with a standard stream closed must not print into its own memory.
    let file = File::from(rustix::io::fcntl_dupfd_cloexec(&file, 3)?);
    grow(&file, len)?;
    Ok(file)
}

/// Makes `file` as long as `len`.
pub fn grow(file: &File, len: usize) -> io::Result<()> {
    // Growing a file past this limit raises SIGXFSZ, which would explain nothing.
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| len as u64 > limit) {
        return Err(io::Error::other("the file size limit (ulimit -f) is too low"));
    }
    file.set_len(len as u64)
}

/// Maps `file`, from `offset`, in place of whatever is at `span`.
///
/// # Safety
/// Nothing may rely on the memory at `span`, unless the file holds the same bytes.
pub unsafe fn map_over(span: Span, file: &File, offset: usize, sharing: MapFlags) -> io::Result<()> {
    let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, sharing | MapFlags::FIXED);
    // SAFETY: the caller gives the span up.
    unsafe { mm::mmap(span.start as *mut c_void, span.len, access, flags, file, offset as u64) }?;
    Ok(())
}

/// Says whether core dumps hold `span`. Dumping a sparse file commits every page of it.
pub fn set_dumped(span: Span, dumped: bool) {
    let advice = if dumped { Advice::LinuxDoDump } else { Advice::LinuxDontDump };
    // SAFETY: this advice changes no memory. Failure costs only a core file of another size.
    let _ = unsafe { mm::madvise(span.start as *mut c_void, span.len, advice) };
}

/// A shared mapping of a file, left out of core dumps, that ends when dropped.
pub struct Mapping {
    reserved: Span,
    start: usize,
}

impl Mapping {
    /// Maps `len` bytes of `file`, from `offset`.
    pub fn at(file: &File, offset: usize, len: usize) -> io::Result<Self> {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: the kernel picks unused addresses.
        let start = unsafe { mm::mmap(ptr::null_mut(), len, access, MapFlags::SHARED, file, offset as u64) }?
            as usize;
        set_dumped(Span { start, len }, false);
        Ok(Self { reserved: Span { start, len }, start })
    }

    /// Maps the first `len` bytes of `file` so that the one at `offset` is aligned to `alignment`.
    pub fn aligned(file: &File, len: usize, offset: usize, alignment: usize) -> io::Result<Self> {
        let room = len.checked_add(alignment).ok_or(io::ErrorKind::OutOfMemory)?;
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: the kernel picks unused addresses.
        let base = unsafe { mm::mmap_anonymous(ptr::null_mut(), room, ProtFlags::empty(), flags) }? as usize;
        let start = (base + offset).next_multiple_of(alignment) - offset;
        let mapping = Self { reserved: Span { start: base, len: room }, start };
        // SAFETY: the span lies in the reservation just made.
        unsafe { map_over(Span { start, len }, file, 0, MapFlags::SHARED) }?;
        set_dumped(mapping.reserved, false);
        Ok(mapping)
    }

    /// The address of the file's first byte.
    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the reservation is this mapping's alone, and addresses in it are valid only while it lives.
        let _ = unsafe { mm::munmap(self.reserved.start as *mut c_void, self.reserved.len) };
    }
}

/// Segments start on huge-page boundaries, in the file and in the address space.
pub const HUGE_PAGE: usize = 2 << 20;
