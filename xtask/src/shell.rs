//! Commands, files and the workspace's folders.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's target folder, wherever the user has put it: this program is `TARGET/PROFILE/xtask`.
pub fn target() -> Result<PathBuf> {
    let exe = std::env::current_exe()?;
    Ok(exe.ancestors().nth(2).context("xtask is not in a target folder")?.into())
}

/// Cargo, at the top of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Keeps other xtasks out of the target folder until the result is dropped.
pub fn lock() -> Result<File> {
    let file = File::create(target()?.join("xtask.lock"))?;
    file.lock()?;
    Ok(file)
}

/// Reads a file, naming it in the error.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, unless it already holds these bytes: its age tells builds what is stale.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes.as_ref()) {
        return Ok(());
    }
    replace(path, |new| {
        fs::write(new, bytes)?;
        fs::set_permissions(new, Permissions::from_mode(mode))
    })
}

/// Makes `path` a symbolic link to `original`.
pub fn link(path: &Path, original: impl AsRef<Path>) -> Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == original.as_ref()) {
        return Ok(());
    }
    replace(path, |new| symlink(original, new))
}

/// Replaces a file by renaming, so that running jobs keep the one they have mapped.
fn replace(path: &Path, make: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    let new = path.with_file_name(format!(".xtask-{}", std::process::id()));
    let folder = path.parent().context("a file needs a folder")?;
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o755)
        .create(folder)
        .and_then(|()| make(&new))
        .and_then(|()| fs::rename(&new, path))
        .inspect_err(|_| drop(fs::remove_file(&new)))
        .with_context(|| format!("cannot write {}", path.display()))
}
