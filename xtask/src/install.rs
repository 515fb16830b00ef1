//! Builds everything and lays out the installed tree.
//!
//! No file in the tree names the prefix, so the tree works wherever it is moved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::{self, SONAME};
use crate::toolchain::Toolchain;
use crate::{VERSION, fortran, headers, instrumentation, shell};

/// The packages that the tree is made from.
const PACKAGES: &[&str] = &["shmem-capi", "oshcc", "oshinfo", "oshrun"];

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
    shell::run(shell::cargo().args(["run", "--quiet", "--package", "manuals"]).arg(&share))?;
    copy_tree(&share, &prefix.join("share"))
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return shell::write(to, shell::read(from)?, 0o644);
    }
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_tree(&from.join(&name), &to.join(&name))
    })
}

/// Installs the commands, the libraries, and what it takes to build against them.
fn programs(prefix: &Path, toolchain: Toolchain) -> Result<()> {
    let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
    // Naming the binaries spares optimizing `shmemrun`, which here is only a link.
    let binaries = COMMANDS.iter().flat_map(|(_, binary)| ["--bin", binary]);
    let mut cargo = shell::cargo();
    cargo.args(["build", "--release", "--lib"]).args(packages).args(binaries);
    let built = toolchain.aim(&mut cargo)?;
    shell::run(&mut cargo)?;

    for (command, binary) in COMMANDS {
        shell::write(&prefix.join("bin").join(command), shell::read(&built.join(binary))?, 0o755)?;
    }
    library::link(&built, toolchain)?;
    for (library, mode) in [(SONAME, 0o755), ("libshmem.a", 0o644)] {
        shell::write(&prefix.join("lib").join(library), shell::read(&built.join(library))?, mode)?;
    }
    instrumentation::install(prefix, &built, toolchain)?;
    for header in shmem_table::headers::FILES {
        let text = shell::read(&shell::root().join(headers::FOLDER).join(header))?;
        shell::write(&prefix.join("include").join(header), text, 0o644)?;
        shell::write(&prefix.join("include/mpp").join(header), format!("#include \"../{header}\"\n"), 0o644)?;
    }
    fortran::install(prefix, &built, toolchain)?;
    for (file, place) in DESCRIPTIONS {
        let text = String::from_utf8(shell::read(&shell::root().join("shmem/capi/share").join(file))?)?;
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
