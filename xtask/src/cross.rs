//! `cargo xtask aarch64`: the API tests on another processor, under qemu-user.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::toolchain::Toolchain;
use crate::{install, shell};

/// Installs for aarch64 in the target folder, and runs each API test there at 3 PEs, under this machine's oshrun.
pub fn test_aarch64() -> Result<()> {
    const TOOLCHAIN: Toolchain = Toolchain::Cross("aarch64-unknown-linux-gnu");
    let (oshrun, prefix) = (install::stage()?.join("bin/oshrun"), shell::target()?.join("aarch64"));
    install::install(&prefix, TOOLCHAIN)?;
    let mut failed = Vec::new();
    for entry in std::fs::read_dir(shell::root().join("tests/c/api"))? {
        let source = entry?.path();
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        if source.extension().is_none_or(|extension| extension != "c") {
            continue;
        }
        let program = prefix.join(&*name);
        compile(TOOLCHAIN.command("CC", "cc")?, &prefix, &source, &program)?;
        let mut job = Command::new(&oshrun);
        // The emulator keeps a record for every page that is mapped, so the default heap would cost it dearly.
        job.args(["-np", "3", "--timeout", "300", "-x", "SHMEM_SYMMETRIC_SIZE=256M"]);
        job.args(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]).arg(program);
        print!("{name}: ");
        std::io::Write::flush(&mut std::io::stdout())?;
        if shell::run(job.args((name == "global_exit").then_some("0"))).is_err() {
            failed.push(name.into_owned());
        }
    }
    ensure!(failed.is_empty(), "these failed on aarch64: {}", failed.join(", "));
    println!("\nevery program passed");
    Ok(())
}

fn compile(mut compiler: Command, prefix: &Path, source: &Path, program: &Path) -> Result<()> {
    let [include, lib] = ["include", "lib"].map(|folder| prefix.join(folder));
    compiler
        .args(["-Wall", "-Wextra", "-Werror", "-pthread", "-o"])
        .args([program, source])
        .arg("-I")
        .arg(include);
    shell::run(
        compiler.arg("-L").arg(&lib).args(["-lshmem", "-lm", "-Xlinker", "-rpath", "-Xlinker"]).arg(lib),
    )
}
