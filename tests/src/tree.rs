//! The installed tree under test, and scratch folders.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::{command, slowly};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the workspace")
}

/// Cargo's target folder: a test is `TARGET/PROFILE/deps/NAME`.
pub fn target() -> PathBuf {
    let exe = std::env::current_exe().expect("the test's own path");
    exe.ancestors().nth(3).expect("the test is in a target folder").into()
}

/// `cargo xtask`, at the top of the checkout.
pub fn xtask() -> Command {
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(root()).env_remove("DESTDIR").arg("xtask");
    cargo
}

/// The installed tree, brought up to date on first use.
pub fn prefix() -> &'static Path {
    static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
        slowly(xtask().arg("stage"));
        target().join("install")
    });
    &PREFIX
}

/// An installed command, such as `oshrun`.
pub fn bin(name: &str) -> PathBuf {
    prefix().join("bin").join(name)
}

/// The example in Rust of this `name`, brought up to date.
pub fn rust_example(name: &str) -> PathBuf {
    // With the whole workspace, cargo picks the features that the tests were built with, and so reuses their libraries.
    slowly(command(env!("CARGO")).current_dir(root()).args(["build", "--workspace", "--example", name]));
    target().join("debug/examples").join(name)
}

/// An empty folder outside the checkout, removed when dropped.
pub fn scratch() -> TempDir {
    tempfile::Builder::new().prefix("ferrite-test-").tempdir().expect("a scratch folder")
}

/// Writes a file in `folder`, and returns its path.
pub fn write(folder: impl AsRef<Path>, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.as_ref().join(name);
    std::fs::write(&path, bytes).map(|()| path).expect("the file can be written")
}

/// The text of a file in `folder`.
#[track_caller]
pub fn read(folder: impl AsRef<Path>, name: &str) -> String {
    std::fs::read_to_string(folder.as_ref().join(name)).expect("the file can be read")
}

/// The same, parsed.
#[track_caller]
pub fn read_json(folder: impl AsRef<Path>, name: &str) -> serde_json::Value {
    serde_json::from_str(&read(folder, name)).expect("the file is JSON")
}
