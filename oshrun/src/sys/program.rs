//! Finding programs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::fs::Access;

/// Finds `name` as a shell would, and failing that in `folder`.
pub fn find_program(name: &OsStr, path: Option<&OsString>, folder: &Path) -> io::Result<PathBuf> {
    let searched = path.filter(|_| !name.as_bytes().contains(&b'/')).into_iter().flat_map(env::split_paths);
    let mut failure = io::Error::from_raw_os_error(libc::ENOENT);
    for candidate in searched.chain([PathBuf::new()]).map(|entry| folder.join(entry).join(name)) {
        match rustix::fs::access(&candidate, Access::EXEC_OK) {
            Ok(()) if !candidate.is_dir() => return Ok(candidate),
            Ok(()) => failure = io::Error::from_raw_os_error(libc::EISDIR),
            Err(error) if candidate.exists() => failure = error.into(),
            Err(_) => {}
        }
    }
    Err(failure)
}
