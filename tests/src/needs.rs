//! Skips a test whose system package is missing: `needs!("gdb")`.
//!
//! Where `CI` is set nothing may be skipped, so the test fails instead.

use std::io::Write;
use std::path::PathBuf;

use crate::{command, run};

/// Returns `present`, having said that the test is skipped for want of `what` if it is false.
#[track_caller]
#[must_use]
pub fn have(what: &str, present: bool) -> bool {
    if !present {
        assert!(std::env::var_os("CI").is_none(), "this test needs {what}, and CI may not skip it");
        let thread = std::thread::current();
        // Unlike `eprintln!`, this is not captured and hidden when the test passes.
        let _ = writeln!(std::io::stderr(), "skipped {}: it needs {what}", thread.name().unwrap_or("a test"));
    }
    present
}

/// [`have`] for a command.
#[track_caller]
#[must_use]
pub fn have_program(name: &str) -> bool {
    have(name, find_program(name).is_some())
}

/// [`have`] for each of `names`: a command, a shared library such as `libucp.so.0`, or `root`.
#[must_use]
pub fn have_all(names: &[&str]) -> bool {
    names.iter().all(|&name| match name {
        // SAFETY: `geteuid` has no preconditions.
        "root" => have(name, unsafe { libc::geteuid() } == 0),
        _ if name.contains(".so") => {
            have(name, run(command("/sbin/ldconfig").arg("-p")).stdout.contains(name))
        }
        _ => have_program(name),
    })
}

/// Returns from the test unless it can [`have_all`] of these.
#[macro_export]
macro_rules! needs {
    ($($name:expr),+) => {
        let true = $crate::have_all(&[$($name),+]) else { return Default::default() };
    };
}

/// Looks for a command on `PATH` and in the administrator's folders.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into(), "/sbin".into()]);
    folders.map(|folder| folder.join(name)).find(|file| file.is_file())
}
