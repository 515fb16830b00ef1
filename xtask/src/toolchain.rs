//! Which compiler and binutils a build uses: this machine's, another processor's, or those of an old C library.

use std::env::consts::ARCH;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, Run, cmd};

/// The version of glibc that portable builds are linked against: that of RHEL 8.
pub const OLDEST_GLIBC: [u32; 2] = [2, 28];

/// What a tree is built for.
#[derive(Clone, Copy)]
pub enum Toolchain<'a> {
    /// This machine.
    Native,
    /// A Rust target, such as `aarch64-unknown-linux-gnu`.
    Cross(&'a str),
    /// Any machine with this processor and at least [`OLDEST_GLIBC`]. It needs [`fetch_portable`] first.
    Portable,
}

impl Toolchain<'_> {
    /// The words that run the GNU tool called `name`. `variable` may name another, except in a portable build.
    fn tool(self, variable: &str, name: &str) -> Result<Vec<String>> {
        let gnu_name = if name == "cc" { "gcc" } else { name };
        let default = match self {
            Self::Native => name.into(),
            Self::Cross(target) => format!("{}-{gnu_name}", target.replace("-unknown", "")),
            Self::Portable => {
                let tool = portable_tools()?.join(format!("bin/{ARCH}-conda-linux-gnu-{gnu_name}"));
                return Ok(vec![tool.display().to_string()]);
            }
        };
        let chosen = std::env::var(variable).ok().filter(|words| !words.trim().is_empty());
        Ok(chosen.unwrap_or(default).split_whitespace().map(Into::into).collect())
    }

    /// A command that runs that tool, with the words of `args`.
    pub fn command(self, variable: &str, name: &str, args: &str) -> Result<Command> {
        let words = self.tool(variable, name)?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(args.split_whitespace());
        Ok(command)
    }

    /// Has `cargo` build with this toolchain, and returns the folder that a release build will fill.
    pub fn aim(self, cargo: &mut Command) -> Result<PathBuf> {
        let (target, mut folder) = match self {
            Self::Native => return Ok(shell::target()?.join("release")),
            Self::Cross(target) => (target.into(), shell::target()?),
            Self::Portable => (format!("{ARCH}-unknown-linux-gnu"), shell::target()?.join("portable")),
        };
        if let Self::Portable = self {
            cargo.arg("--target-dir").arg(&folder).env("CC", self.tool("CC", "cc")?.concat());
        }
        let linker = format!("CARGO_TARGET_{}_LINKER", target.to_uppercase().replace('-', "_"));
        cargo.args(["--target", &target]).env(&linker, self.tool(&linker, "cc")?.join(" "));
        folder.extend([&target, "release"]);
        Ok(folder)
    }
}

fn portable_tools() -> Result<PathBuf> {
    Ok(shell::target()?.join("portable/tools"))
}

/// Gets conda-forge's gcc, gfortran and old C library into the target folder, unless they are there.
pub fn fetch_portable() -> Result<()> {
    let _lock = shell::lock()?;
    let (tools, [major, minor]) = (portable_tools()?, OLDEST_GLIBC);
    if tools.join("complete").exists() {
        return Ok(());
    }
    let platform = if ARCH == "x86_64" { "linux-64".into() } else { format!("linux-{ARCH}") };
    let compilers = ["gcc", "gfortran"].map(|name| format!("{name}_impl_{platform}=12.4.0"));
    let mut create = cmd!("micromamba create --yes --quiet --override-channels --channel conda-forge");
    create.arg("--prefix").arg(&tools).args(compilers).arg(format!("sysroot_{platform}={major}.{minor}"));
    create.read().context(
        "portable packages need micromamba, to get an old C library; `dist --native` uses this machine's",
    )?;
    // This file only adds the tools' own folder to the run-time path of all that they link.
    let specs = Toolchain::Portable.command("CC", "cc", "-print-file-name=specs")?.read()?;
    fs::remove_file(specs.trim_end()).context("cannot remove the specs of conda-forge's gcc")?;
    shell::write(&tools.join("complete"), "", 0o644)
}
