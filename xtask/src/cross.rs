//! `cargo xtask aarch64`: the API tests on another processor, under qemu-user.

use anyhow::{Result, ensure};

use crate::shell::{Run, cmd};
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
        let mut compiler = TOOLCHAIN.command("CC", "cc", "-Wall -Wextra -Werror -pthread -o")?;
        compiler.args([&program, &source]).current_dir(&prefix);
        compiler.args(["-Iinclude", "-Llib", "-lshmem", "-lm", "-Wl,-rpath,$ORIGIN/lib"]).run()?;
        // The emulator keeps a record for every page that is mapped, so the default heap would cost it dearly.
        let mut job = cmd!("{oshrun} -np 3 --timeout 300 -x SHMEM_SYMMETRIC_SIZE=256M");
        job.args(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]).arg(program);
        print!("{name}: ");
        std::io::Write::flush(&mut std::io::stdout())?;
        if job.args((name == "global_exit").then_some("0")).run().is_err() {
            failed.push(name.into_owned());
        }
    }
    ensure!(failed.is_empty(), "these failed on aarch64: {}", failed.join(", "));
    println!("\nevery program passed");
    Ok(())
}
