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

/// Cargo with these words, at the top of the checkout.
pub fn cargo(words: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root()).args(words.split(' '));
    cargo
}

/// The command that a line spells. Each `{variable}` in it is one word, and each `{list...}` several.
macro_rules! cmd {
    ($line:literal) => {{
        let shell = xshell::Shell::new()?;
        std::process::Command::from(xshell::cmd!(shell, $line))
    }};
}
pub(crate) use cmd;

/// Commands that must succeed.
pub trait Run {
    /// Runs it, and returns what it printed.
    fn read(&mut self) -> Result<String>;

    /// Runs it with this program's streams.
    fn run(&mut self) -> Result<()>;
}

impl Run for Command {
    fn read(&mut self) -> Result<String> {
        let name = self.get_program().display().to_string();
        let output = self.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {name}"))?;
        ensure!(output.status.success(), "{name} failed ({})", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }

    fn run(&mut self) -> Result<()> {
        self.stdin(Stdio::inherit()).stdout(Stdio::inherit()).read().map(drop)
    }
}

/// Keeps other xtasks out of the target folder until the result is dropped.
pub fn lock() -> Result<File> {
    let file = File::create(target()?.join("xtask.lock"))?;
    file.lock()?;
    Ok(file)
}

/// Reads a text file, naming it in the error.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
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

/// Copies a file, as [`write`] would write it.
pub fn copy(from: &Path, to: &Path, mode: u32) -> Result<()> {
    write(to, fs::read(from).with_context(|| format!("cannot read {}", from.display()))?, mode)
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
