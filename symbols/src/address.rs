//! From an address to a file and an offset, which mean the same in every process.

use std::fmt::{self, Display};
use std::{env, fs};

use serde::{Deserialize, Serialize};

/// A byte of an executable or a shared library.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
        hooks::find_loaded(|file| {
            let own = address.wrapping_sub(file.bias) as u64;
            file.segments(libc::PT_LOAD).find(|it| own.wrapping_sub(it.p_vaddr) < it.p_memsz)?;
            let start = file.segments(libc::PT_LOAD).map(|it| it.p_vaddr.wrapping_sub(it.p_offset)).min()?;
            let path = match &*file.name.to_string_lossy() {
                "" => env::current_exe(),
                name => std::path::absolute(name),
            };
            Some(Self { path: path.ok()?.to_string_lossy().into(), offset: own - start })
        })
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
