//! From an address to a file and an offset, which mean the same in every process.

use std::ffi::{CStr, c_int, c_void};
use std::fmt::{self, Display};
use std::{env, fs, slice};

/// A byte of an executable or a shared library.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileAddress {
    /// The file.
    pub path: String,
    /// How far the byte is from where the file is loaded.
    pub offset: u64,
}

impl Display for FileAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{:#x}", self.path.rsplit('/').next().unwrap_or(&self.path), self.offset)
    }
}

impl FileAddress {
    /// That of an address in this process.
    pub fn of(address: usize) -> Option<Self> {
        type Search = (u64, Option<FileAddress>);
        unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
            // SAFETY: the loader passes a valid description, and `search` is the variable below.
            let (object, (address, found)) = unsafe { (&*object, &mut *search.cast::<Search>()) };
            // SAFETY: the description counts its headers, and names its file by a C string.
            let (headers, name) = unsafe {
                (
                    slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()),
                    CStr::from_ptr(object.dlpi_name),
                )
            };
            let (loaded, own) = (
                headers.iter().filter(|it| it.p_type == libc::PT_LOAD),
                address.wrapping_sub(object.dlpi_addr),
            );
            if !loaded.clone().any(|segment| own.wrapping_sub(segment.p_vaddr) < segment.p_memsz) {
                return 0;
            }
            let start =
                loaded.map(|segment| segment.p_vaddr.wrapping_sub(segment.p_offset)).min().unwrap_or(0);
            // The loader gives the executable no name.
            let path = match name.is_empty() {
                true => env::current_exe(),
                false => std::path::absolute(&*name.to_string_lossy()),
            };
            *found = path
                .ok()
                .map(|path| FileAddress { path: path.to_string_lossy().into(), offset: own - start });
            1
        }
        let mut search: Search = (address as u64, None);
        // SAFETY: the callback matches its argument.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.1
    }
}

/// The files that another process has loaded, each with its address, in ascending order.
pub struct LoadedFiles(Vec<(u64, String)>);

impl LoadedFiles {
    /// Those of the process `pid`; none if it cannot be looked into.
    pub fn of(pid: i32) -> Self {
        let maps = fs::read(format!("/proc/{pid}/maps")).unwrap_or_default();
        let file = |line: &str| {
            let path = &line[line.find('/')?..];
            let is_start = line.split(' ').nth(2)?.bytes().all(|digit| digit == b'0');
            let address = u64::from_str_radix(line.split('-').next()?, 16).ok()?;
            (is_start && !path.ends_with(" (deleted)") && !path.starts_with("/dev/"))
                .then(|| (address, path.into()))
        };
        Self(String::from_utf8_lossy(&maps).lines().filter_map(file).collect())
    }

    /// Where in the files `address` would be. Statics that have been moved to shared memory are no longer mapped from
    /// their file, so this goes by where each file starts.
    pub fn locate(&self, address: u64) -> Option<FileAddress> {
        let (start, path) = self.0.iter().rfind(|(start, _)| *start <= address)?;
        Some(FileAddress { path: path.clone(), offset: address - start })
    }
}
