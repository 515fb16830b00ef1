//! Names, files and lines for the addresses of a running program, from the files that it has loaded.
//!
//! | Module | Job |
//! |---|---|
//! | `address` | from an address, of this process or another, to a file and an offset |
//! | `file` | what one such file says of its offsets |

mod address;
mod file;

use std::collections::HashMap;
use std::fmt::{self, Display};

pub use address::{FileAddress, LoadedFiles};
use file::Object;

/// How the names of functions begin that are the library's or a language's own.
const LIBRARY_NAMES: &[&str] = &[
    "shmem_",
    "pshmem_",
    "shmemx_",
    "ferrite_",
    "shmem::",
    "modex::",
    "spml::",
    "spml_",
    "scoll::",
    "sshmem::",
    "races::",
    "backtrace::",
    "core::",
    "std::",
    "alloc::",
    "__gnu_cxx::",
];

/// The folders of their Rust sources, for debug information that gives functions no full names.
const LIBRARY_FOLDERS: &[&str] = &["/rustc/", "shmem/src/", "shmem/runtime/src/", "spml/src/", "scoll/src/"];

/// A point in a program's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The function, demangled.
    pub function: String,
    /// The file's path and the line, where there is debug information.
    pub line: Option<(String, u32)>,
}

impl Frame {
    fn is_library(&self) -> bool {
        let is_ours = |path: &str| LIBRARY_NAMES.iter().any(|start| path.starts_with(start));
        let is_our_file = |file: &str| match file.rsplit('/').next() {
            Some("shmem.h" | "shmem_inline.h") => true,
            _ => file.ends_with(".rs") && LIBRARY_FOLDERS.iter().any(|folder| file.contains(folder)),
        };
        self.function.trim_start_matches('<').split(" as ").any(is_ours)
            || self.line.as_ref().is_some_and(|(file, _)| is_our_file(file))
    }
}

/// As in `exchange at halo.c:41`.
impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function)?;
        let Some((file, line)) = &self.line else { return Ok(()) };
        write!(f, " at {}:{line}", file.rsplit('/').next().unwrap_or(file))
    }
}

/// The files that have been read so far, by path.
#[derive(Default)]
pub struct Symbols(HashMap<String, Object>);

impl Symbols {
    fn object(&mut self, address: &FileAddress) -> &Object {
        self.0.entry(address.path.clone()).or_insert_with(|| Object::read(&address.path).unwrap_or_default())
    }

    /// The static variable at `address`, as in `counts + 16 bytes`.
    pub fn variable(&mut self, address: &FileAddress) -> Option<String> {
        let (name, offset) = self.object(address).symbol(address.offset)?;
        Some(if offset == 0 { name } else { format!("{name} + {offset} bytes") })
    }

    /// Whether the call that returns to `address` was made by the library, rather than by the program.
    pub fn is_library(&mut self, address: &FileAddress) -> bool {
        if address.path.rsplit('/').next().is_some_and(|file| file.starts_with("libshmem.so")) {
            return true;
        }
        // Lines cost much more than symbols, and matter only where the program's code may be inlined in the library's.
        let (object, call) = (self.object(address), address.offset.saturating_sub(1));
        object.symbol(call).is_some_and(|(function, _)| Frame { function, line: None }.is_library())
            && object.frames(call).iter().all(Frame::is_library)
    }

    /// Where the call was made that returns to `address`. Inlined functions of the library are passed over.
    pub fn caller(&mut self, address: &FileAddress) -> Option<Frame> {
        // A return address can lie just past the end of the function that made the call.
        let frames = self.object(address).frames(address.offset.saturating_sub(1));
        frames.iter().find(|frame| !frame.is_library()).or(frames.last()).cloned()
    }

    /// The same in words, which for a stripped file give the offset.
    pub fn describe(&mut self, address: &FileAddress) -> String {
        self.caller(address).map_or_else(|| address.to_string(), |frame| frame.to_string())
    }
}
