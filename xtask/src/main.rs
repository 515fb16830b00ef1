//! The project's chores, run as `cargo xtask CHORE`.
//!
//! | Module | Job |
//! |---|---|
//! | [`install`] | builds everything and lays out the installed tree |
//! | [`library`] | links `libshmem.so` and `libshmem.a` |
//! | [`cross`] | tests on an emulated aarch64 |
//! | [`dist`] | packs the tree as a tarball, a Debian package and a wheel |
//! | [`fortran`] | installs `shmem.fh` and the module |
//! | [`headers`] | regenerates the C headers |
//! | [`instrumentation`] | builds what `oshcc --races` adds to a program |
//! | [`psm3`] | runs jobs over Intel's psm3 provider |
//! | [`run`] | compiles one program and launches it |
//! | [`shell`] | commands, files and the workspace's folders |
//! | [`toolchain`] | the tools for this machine, another processor or an old C library |
//! | [`verbs`] | runs jobs over RDMA verbs, in a virtual machine |

mod cross;
mod dist;
mod fortran;
mod headers;
mod install;
mod instrumentation;
mod library;
mod psm3;
mod run;
mod shell;
mod toolchain;
mod verbs;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::shell::{Run, cargo};
use crate::toolchain::Toolchain;

const VERSION: &str = env!("CARGO_PKG_VERSION");

const USAGE: &str = "\
usage: cargo xtask CHORE

  run [OSHRUN OPTIONS] PROGRAM [ARGUMENTS]
                          build everything, compile a .c, .cpp, .f90 or .rs program and launch it
  test [ARGUMENTS]        run every test; the arguments go to `cargo test`
  install [--prefix DIR] [--target TRIPLE]
                          install in DIR (default /usr/local), below $DESTDIR if that is set
  stage                   install in target/install, as `run` and the tests do
  bench [NAME [PREFIX...]]
                          run a benchmark beside other implementations; `bench help` lists them
  simulate [--hosts N] [--each N] [--seed N] [CASE...]
                          time collectives and batches on a simulated cluster; `simulate --help` says more
  dist [--native]         make a tarball, a .deb and a wheel in target/dist, for glibc 2.28 or this machine's
  packages [ARGUMENTS]    test the portable packages, the conda recipe and cargo install; the arguments filter the tests
  verbs [PROGRAM.c...]    run test programs over RDMA verbs, on Soft-RoCE in a virtual machine
  psm3 [ARGUMENTS]        run the network's test programs over Intel's psm3 provider; the arguments filter the tests
  aarch64                 build for aarch64, and run the API tests under qemu-user
  headers                 bring the C headers up to date with shmem/capi/api.table";

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    match chore(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn chore(args: &[OsString]) -> Result<()> {
    let Some((name, rest)) = args.split_first() else { bail!("which chore?\n{USAGE}") };
    match name.to_str() {
        Some("run") => run::run(rest),
        Some("test") => test(rest),
        Some("bench") => bench(rest),
        Some("simulate") => cargo("run --quiet --release --package simulator --").args(rest).run(),
        Some("verbs") => verbs::run(rest),
        Some("psm3") => psm3::run(rest),
        Some("install") => install(rest),
        Some("aarch64") if rest.is_empty() => cross::test_aarch64(),
        Some("stage") if rest.is_empty() => install::stage().map(drop),
        Some("dist") if rest.is_empty() => dist::dist(Toolchain::Portable),
        Some("dist") if rest == ["--native"] => dist::dist(Toolchain::Native),
        Some("packages") => {
            cargo("test -p shmem-tests --test packages --test rust -- --ignored").args(rest).run()
        }
        Some("headers") if rest.is_empty() => headers::write(),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("cannot make sense of {args:?}\n{USAGE}"),
    }
}

fn test(args: &[OsString]) -> Result<()> {
    install::stage()?;
    let names_a_package = args.iter().any(|arg| arg == "-p" || arg == "--package");
    cargo("test --no-fail-fast").args((!names_a_package).then_some("--workspace")).args(args).run()
}

fn bench(args: &[OsString]) -> Result<()> {
    match args.split_first() {
        Some((name, rest)) if name == "kernels" => {
            cargo("bench --package shmem-bench --features kernels --bench kernels --").args(rest).run()
        }
        _ => cargo("run --quiet --package shmem-bench --").arg(install::stage()?).args(args).run(),
    }
}

fn install(args: &[OsString]) -> Result<()> {
    let (mut prefix, mut target, mut args) = (PathBuf::from("/usr/local"), None, args.iter());
    while let Some(arg) = args.next() {
        let arg = arg.to_str().unwrap_or_default();
        let (option, value) = match arg.split_once('=') {
            Some((option, value)) => (option, Some(value.into())),
            None => (arg, args.next().cloned()),
        };
        match (option, value) {
            ("--prefix", Some(folder)) if folder.is_empty() => bail!("--prefix needs a folder"),
            ("--prefix", Some(folder)) => prefix = folder.into(),
            ("--target", Some(triple)) => target = Some(triple.to_string_lossy().into_owned()),
            _ => bail!("usage: cargo xtask install [--prefix DIR] [--target TRIPLE]"),
        }
    }
    install::for_user(
        &std::path::absolute(prefix)?,
        target.as_deref().map_or(Toolchain::Native, Toolchain::Cross),
    )
}
