//! Builds everything and lays out the installed tree.
//!
//! No file in the tree names the prefix, so the tree works wherever it is moved.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::shell;

/// The packages that the tree is made from.
const PACKAGES: &[&str] = &["oshcc"];

/// Each command, and the binary that it is a copy of.
const COMMANDS: &[(&str, &str)] = &[("oshcc", "oshcc"), ("oshc++", "oshcc")];

/// Second names, and what they link to.
const LINKS: &[(&str, &str)] =
    &[("bin/shmemrun", "oshrun"), ("bin/shmemcc", "oshcc"), ("bin/oshcxx", "oshc++")];

/// Installs in `prefix`, below `$DESTDIR` if that is set.
pub fn for_user(prefix: &Path) -> Result<()> {
    match std::env::var_os("DESTDIR").filter(|dir| !dir.is_empty()) {
        Some(destdir) => install(&Path::new(&destdir).join(prefix.strip_prefix("/")?)),
        None => install(prefix),
    }
}

/// Installs in the target folder, for `run` and the tests, and returns that prefix.
pub fn stage() -> Result<PathBuf> {
    let prefix = shell::target()?.join("install");
    install(&prefix)?;
    Ok(prefix)
}

/// Builds what is stale and brings the tree at `prefix` up to date.
pub fn install(prefix: &Path) -> Result<()> {
    let _lock = shell::lock()?;
    let oshrun = shell::root().join("oshrun/Cargo.toml").exists().then_some("oshrun");
    let packages = PACKAGES.iter().copied().chain(oshrun).flat_map(|package| ["--package", package]);
    shell::run(shell::cargo().args(["build", "--release"]).args(packages))?;
    let built = shell::target()?.join("release");

    for (command, binary) in COMMANDS.iter().copied().chain(oshrun.zip(oshrun)) {
        shell::write(&prefix.join("bin").join(command), shell::read(&built.join(binary))?, 0o755)?;
    }
    for (name, original) in LINKS {
        shell::link(&prefix.join(name), original)?;
    }
    Ok(())
}
