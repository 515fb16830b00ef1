//! Options that name a file.

use std::ffi::OsString;
use std::path::Path;

/// An option whose value follows it directly.
pub fn flag(option: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(option);
    flag.push(path);
    flag
}
