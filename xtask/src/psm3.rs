//! `cargo xtask psm3`: jobs over Intel's psm3 provider, on a machine with none of its hardware.
//!
//! Intel's wheel of its MPI runtime has a libfabric with that provider, which can run between the processes of one host.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::shell::{Run, cmd};
use crate::{install, shell};

const WHEEL: &str =
    "impi-rt==2021.14.1 --hash=sha256:f5bebb449b93d1a6735ceb29aa7d0ab2bf43d8f2d1180d4c42e73e0d3669dbae";
const IN_WHEEL: &str = "impi_rt-2021.14.1.data/data/lib/libfabric";

/// Runs those ignored tests of `tests/tests/network.rs` that `args` select.
pub fn run(args: &[OsString]) -> Result<()> {
    install::stage()?;
    unpack(&shell::target()?.join("psm3"))?;
    shell::cargo("test -p shmem-tests --test network -- --ignored --nocapture --test-threads=1")
        .args(args)
        .run()
}

/// Puts that libfabric in `folder`, once. Nothing is installed.
fn unpack(folder: &Path) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let downloads = folder.with_extension("downloads");
    let _ = fs::remove_dir_all(&downloads);
    let list = downloads.join("requirements.txt");
    shell::write(&list, WHEEL, 0o644)?;
    cmd!("python3 -m pip download --quiet --only-binary=:all: --no-deps -r {list} -d {downloads}").run()?;
    let mut files = fs::read_dir(&downloads)?.flatten().map(|entry| entry.path());
    let wheel =
        files.find(|file| file.extension().is_some_and(|end| end == "whl")).context("pip left no wheel")?;
    cmd!("python3 -m zipfile --extract {wheel} {downloads}").run()?;
    fs::rename(downloads.join(IN_WHEEL), folder)?;
    Ok(fs::remove_dir_all(downloads)?)
}
