//! Builds everything and lays out the installed tree.
//!
//! No file in the tree names the prefix, so the tree works wherever it is moved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::{self, SONAME};
use crate::shell::Run;
use crate::toolchain::Toolchain;
use crate::{VERSION, fortran, headers, instrumentation, shell};

/// Each command, and the binary that it is a copy of.
const COMMANDS: &[(&str, &str)] = &[
    ("oshrun", "oshrun"),
    ("oshinfo", "oshinfo"),
    ("oshcc", "oshcc"),
    ("oshc++", "oshcc"),
    ("oshfort", "oshcc"),
];

/// Second names, and what they link to.
const LINKS: &[(&str, &str)] = &[
    ("bin/shmemrun", "oshrun"),
    ("bin/shmemcc", "oshcc"),
    ("bin/oshcxx", "oshc++"),
    ("bin/oshCC", "oshc++"),
    ("bin/shmemc++", "oshc++"),
    ("bin/shmemcxx", "oshc++"),
    ("bin/shmemfort", "oshfort"),
    ("lib/libshmem.so", SONAME),
    ("lib/libsma.so", SONAME),
    ("lib/libsma.a", "libshmem.a"),
];

/// The files of `shmem/capi/share` that describe the library to build systems and shells, and where they go.
const DESCRIPTIONS: &[(&str, &str)] = &[
    ("shmem.pc", "lib/pkgconfig/shmem.pc"),
    ("shmem-fort.pc", "lib/pkgconfig/shmem-fort.pc"),
    ("ShmemConfig.cmake", "lib/cmake/Shmem/ShmemConfig.cmake"),
    ("ShmemConfigVersion.cmake", "lib/cmake/Shmem/ShmemConfigVersion.cmake"),
    ("modulefile", concat!("share/modulefiles/ferrite-openshmem/", env!("CARGO_PKG_VERSION"))),
];

/// Installs in `prefix`, below `$DESTDIR` if that is set.
pub fn for_user(prefix: &Path, toolchain: Toolchain) -> Result<()> {
    match std::env::var_os("DESTDIR").filter(|dir| !dir.is_empty()) {
        Some(destdir) => install(&Path::new(&destdir).join(prefix.strip_prefix("/")?), toolchain),
        None => install(prefix, toolchain),
    }
}

/// Installs all but the manuals in the target folder, for `run` and the tests, and returns that prefix.
pub fn stage() -> Result<PathBuf> {
    let prefix = shell::target()?.join("install");
    let _lock = shell::lock()?;
    programs(&prefix, Toolchain::Native)?;
    Ok(prefix)
}

/// Builds what is stale and brings the tree at `prefix` up to date.
pub fn install(prefix: &Path, toolchain: Toolchain) -> Result<()> {
    let _lock = shell::lock()?;
    programs(prefix, toolchain)?;
    let share = shell::target()?.join("share");
    let _ = fs::remove_dir_all(&share);
    shell::cargo("run --quiet --package manuals").arg(&share).run()?;
    copy_tree(&share, &prefix.join("share"))
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return shell::copy(from, to, 0o644);
    }
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_tree(&from.join(&name), &to.join(&name))
    })
}

/// Installs the commands, the libraries, and what it takes to build against them.
fn programs(prefix: &Path, toolchain: Toolchain) -> Result<()> {
    let mut cargo = shell::cargo("build --release --lib -p shmem-capi -p oshcc -p oshinfo -p oshrun");
    // Naming the binaries spares optimizing `shmemrun`, which here is only a link.
    cargo.args(COMMANDS.iter().flat_map(|(_, binary)| ["--bin", binary]));
    let built = toolchain.aim(&mut cargo)?;
    cargo.run()?;

    for (command, binary) in COMMANDS {
        shell::copy(&built.join(binary), &prefix.join("bin").join(command), 0o755)?;
    }
    library::link(&built, toolchain)?;
    for (library, mode) in [(SONAME, 0o755), ("libshmem.a", 0o644)] {
        shell::copy(&built.join(library), &prefix.join("lib").join(library), mode)?;
    }
    instrumentation::install(prefix, &built, toolchain)?;
    for header in shmem_table::headers::FILES {
        let text = shell::read(&shell::root().join(headers::FOLDER).join(header))?;
        shell::write(&prefix.join("include").join(header), text, 0o644)?;
        shell::write(&prefix.join("include/mpp").join(header), format!("#include \"../{header}\"\n"), 0o644)?;
    }
    fortran::install(prefix, &built, toolchain)?;
    for (file, place) in DESCRIPTIONS {
        let text = shell::read(&shell::root().join("shmem/capi/share").join(file))?;
        let text = text.replace("@VERSION@", VERSION).replace("@SONAME@", SONAME);
        shell::write(&prefix.join(place), text, 0o644)?;
    }
    for (name, original) in LINKS {
        // On a file system that ignores case, `oshCC` is `oshcc`, and must stay so.
        if !name.ends_with("CC") || !fs::symlink_metadata(prefix.join(name)).is_ok_and(|it| it.is_file()) {
            shell::link(&prefix.join(name), original)?;
        }
    }
    Ok(())
}
