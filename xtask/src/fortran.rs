//! Installs `shmem.fh` and the Fortran module.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::shell::{self, Run};
use crate::toolchain::Toolchain;

/// Brings them up to date in `prefix`. `built` is cargo's output folder for `toolchain`.
///
/// The module is also compiled, if there is a compiler for that. `oshfort` and CMake can do without.
pub fn install(prefix: &Path, built: &Path, toolchain: Toolchain) -> Result<()> {
    for place in ["include/shmem.fh", "include/mpp/shmem.fh"] {
        shell::write(&prefix.join(place), shmem_table::fortran::header(), 0o644)?;
    }
    let source = std::path::absolute(prefix.join("include/shmem.f90"))?;
    shell::write(&source, shmem_table::fortran::module(), 0o644)?;

    let compile = || {
        toolchain.command("FC", "gfortran", "-fsyntax-only")?.arg(&source).current_dir(built).run()?;
        let version = toolchain.command("FC", "gfortran", "--version")?.read()?;
        anyhow::Ok((fs::read(built.join("shmem.mod"))?, version))
    };
    let folder = prefix.join("lib/shmem-fortran");
    // `oshfort` uses this shmem.mod only for a compiler that prints the same version.
    match compile() {
        Ok((module, version)) => {
            shell::write(&folder.join("shmem.mod"), module, 0o644)?;
            shell::write(&folder.join("compiler"), version, 0o644)
        }
        Err(why) => {
            eprintln!("xtask: the Fortran module is installed as source only: {why:#}");
            let _ = fs::remove_file(folder.join("shmem.mod"));
            shell::write(&folder.join("compiler"), "", 0o644)
        }
    }
}
