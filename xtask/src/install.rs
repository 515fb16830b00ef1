//! Builds everything and lays out the installed tree.
//!
//! No file in the tree names the prefix, so the tree works wherever it is moved.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::{self, SONAME};
use crate::{VERSION, headers, shell};

/// The packages that the tree is made from.
const PACKAGES: &[&str] = &["shmem-capi", "oshcc", "oshrun"];

/// Each command, and the binary that it is a copy of.
const COMMANDS: &[(&str, &str)] = &[("oshrun", "oshrun"), ("oshcc", "oshcc"), ("oshc++", "oshcc")];

/// Second names, and what they link to.
const LINKS: &[(&str, &str)] = &[
    ("bin/shmemrun", "oshrun"),
    ("bin/shmemcc", "oshcc"),
    ("bin/oshcxx", "oshc++"),
    ("lib/libshmem.so", SONAME),
    ("lib/libsma.so", SONAME),
    ("lib/libsma.a", "libshmem.a"),
];

/// The files of `shmem/capi/share` that describe the library to build systems, and where they go.
const DESCRIPTIONS: &[(&str, &str)] = &[
    ("shmem.pc", "lib/pkgconfig"),
    ("ShmemConfig.cmake", "lib/cmake/Shmem"),
    ("ShmemConfigVersion.cmake", "lib/cmake/Shmem"),
];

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
    let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
    shell::run(shell::cargo().args(["build", "--release"]).args(packages))?;
    let built = shell::target()?.join("release");

    for (command, binary) in COMMANDS {
        shell::write(&prefix.join("bin").join(command), shell::read(&built.join(binary))?, 0o755)?;
    }
    library::link(&built)?;
    for (library, mode) in [(SONAME, 0o755), ("libshmem.a", 0o644)] {
        shell::write(&prefix.join("lib").join(library), shell::read(&built.join(library))?, mode)?;
    }
    for header in shmem_table::headers::FILES {
        let text = shell::read(&shell::root().join(headers::FOLDER).join(header))?;
        shell::write(&prefix.join("include").join(header), text, 0o644)?;
        shell::write(&prefix.join("include/mpp").join(header), format!("#include \"../{header}\"\n"), 0o644)?;
    }
    for (file, folder) in DESCRIPTIONS {
        let text = String::from_utf8(shell::read(&shell::root().join("shmem/capi/share").join(file))?)?;
        let text = text.replace("@VERSION@", VERSION).replace("@SONAME@", SONAME);
        shell::write(&prefix.join(folder).join(file), text, 0o644)?;
    }
    for (name, original) in LINKS {
        shell::link(&prefix.join(name), original)?;
    }
    Ok(())
}
