//! `cargo xtask run`: compiles one program and launches it.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cmd};
use crate::{install, shell};

/// Runs oshrun with `args`, the first source file among them replaced by its executable.
pub fn run(args: &[OsString]) -> Result<()> {
    let (at, compiler) =
        (args.iter().enumerate()).find_map(|(at, arg)| Some((at, compiler_of(arg.as_ref())?))).context(
            "name a .c, .cpp, .f90 or .rs program, as in: cargo xtask run -np 4 examples/hello_oshmem.c",
        )?;
    let source = Path::new(&args[at]);
    ensure!(source.is_file(), "there is no file {}", source.display());

    let bin = install::stage()?.join("bin");
    let program =
        if compiler == "cargo" { build_example(source)? } else { compile(&bin.join(compiler), source)? };
    // Becoming oshrun hands it the terminal's signals and makes the job's status ours.
    let error = Command::new(bin.join("oshrun")).args(&args[..at]).arg(program).args(&args[at + 1..]).exec();
    Err(error).context("cannot run oshrun")
}

fn compiler_of(source: &Path) -> Option<&'static str> {
    match source.extension()?.to_str()? {
        "c" => Some("oshcc"),
        "cc" | "cpp" | "cxx" | "C" => Some("oshc++"),
        "f" | "F" | "f90" | "F90" => Some("oshfort"),
        "rs" => Some("cargo"),
        _ => None,
    }
}

/// Compiles `source` into the target folder, and returns the executable.
pub fn compile(wrapper: &Path, source: &Path) -> Result<PathBuf> {
    let folder = shell::target()?.join("run");
    std::fs::create_dir_all(&folder)?;
    let program = folder.join(source.file_stem().unwrap_or_default());
    cmd!("{wrapper} -O2 -g -Wall -pthread -o {program} {source}").run()?;
    Ok(program)
}

fn build_example(source: &Path) -> Result<PathBuf> {
    let examples = shell::root().join("examples").canonicalize()?;
    ensure!(
        source.canonicalize()?.starts_with(&examples),
        "{} is not in examples/: build a Rust program of your own with cargo, and start it with oshrun",
        source.display()
    );
    let name = source.file_stem().unwrap_or_default();
    shell::cargo("build --release --example").arg(name).current_dir(examples).run()?;
    Ok(shell::target()?.join("release/examples").join(name))
}
