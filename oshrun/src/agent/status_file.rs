//! The memory file that a host's PEs share with their agent. `modex::protocol` describes it.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::{io, ptr, slice};

use modex::status::Slot;
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags};

pub struct StatusFile {
    file: File,
    /// The status of each local PE.
    pub slots: &'static [Slot],
    /// Where the latest table lies.
    table: Range<u64>,
}

impl StatusFile {
    /// A file for `pes` local PEs, in a job whose ranks are on `hosts`.
    pub fn new(pes: usize, hosts: &[u32]) -> io::Result<Self> {
        let file =
            File::from(rustix::fs::memfd_create("oshrun", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        let hosts: Vec<u8> = hosts.iter().flat_map(|host| host.to_ne_bytes()).collect();
        let start = pes * size_of::<Slot>();
        file.write_all_at(&hosts, start as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK)?;
        let end = start + hosts.len();
        // SAFETY: the mapping is new, is never unmapped, and is of a file that cannot shrink. Any bytes are a valid
        // `Slot`, which is all atomics, so the PEs may write to it at any time.
        let slots = unsafe {
            let access = ProtFlags::READ | ProtFlags::WRITE;
            let base = rustix::mm::mmap(ptr::null_mut(), end, access, MapFlags::SHARED, &file, 0)?;
            slice::from_raw_parts(base.cast(), pes)
        };
        Ok(Self { file, slots, table: end as u64..end as u64 })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn hosts_offset(&self) -> u64 {
        size_of_val(self.slots) as u64
    }

    /// Adds the table of an allgatherv and returns its offset. Every PE has published in it, and so is done with
    /// the one before, which is freed.
    pub fn share(&mut self, table: &[u8]) -> io::Result<u64> {
        let Range { start, end } = self.table;
        let free = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        let _ = rustix::fs::fallocate(&self.file, free, start, end - start);
        self.file.write_all_at(table, end)?;
        self.table = end..end + table.len() as u64;
        Ok(end)
    }
}
