//! The project's chores, run as `cargo xtask CHORE`.
//!
//! | Module | Job |
//! |---|---|
//! | [`install`] | builds everything and lays out the installed tree |
//! | [`library`] | links `libshmem.so` and `libshmem.a` |
//! | [`dist`] | packs the tree as a tarball and a Debian package |
//! | [`headers`] | regenerates the C headers |
//! | [`run`] | compiles one program and launches it |
//! | [`shell`] | commands, files and the workspace's folders |
//! | [`verbs`] | runs jobs over RDMA verbs, in a virtual machine |

mod dist;
mod headers;
mod install;
mod library;
mod run;
mod shell;
mod verbs;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const USAGE: &str = "\
usage: cargo xtask CHORE

  run [OSHRUN OPTIONS] PROGRAM [ARGUMENTS]
                          build everything, compile a .c, .cpp or .rs program and launch it
  test [ARGUMENTS]        run every test; the arguments go to `cargo test`
  install [--prefix DIR]  install in DIR (default /usr/local), below $DESTDIR if that is set
  stage                   install in target/install, as `run` and the tests do
  bench [NAME [PREFIX...]]
                          run a benchmark beside other implementations; `bench help` lists them
  dist                    make a tarball and a .deb, in target/dist
  verbs [PROGRAM.c...]    run test programs over RDMA verbs, on Soft-RoCE in a virtual machine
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
        Some("verbs") => verbs::run(rest),
        Some("install") => install::for_user(&prefix(rest)?),
        Some("stage") if rest.is_empty() => install::stage().map(drop),
        Some("dist") if rest.is_empty() => dist::dist(),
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
    let scope = (!names_a_package).then_some("--workspace");
    shell::run(shell::cargo().args(["test", "--no-fail-fast"]).args(scope).args(args))
}

fn bench(args: &[OsString]) -> Result<()> {
    let mut cargo = shell::cargo();
    match args.split_first() {
        Some((name, rest)) if name == "kernels" => cargo
            .args(["bench", "--package", "shmem-bench", "--features", "kernels", "--bench", "kernels", "--"])
            .args(rest),
        _ => {
            cargo.args(["run", "--quiet", "--package", "shmem-bench", "--"]).arg(install::stage()?).args(args)
        }
    };
    shell::run(&mut cargo)
}

fn prefix(args: &[OsString]) -> Result<PathBuf> {
    let joined = args.first().and_then(|arg| arg.to_str()?.strip_prefix("--prefix="));
    let prefix: PathBuf = match (args, joined) {
        ([], _) => "/usr/local".into(),
        ([flag, dir], _) if flag == "--prefix" => dir.into(),
        ([_], Some(dir)) => dir.into(),
        _ => bail!("usage: cargo xtask install [--prefix DIR]"),
    };
    if prefix.as_os_str().is_empty() {
        bail!("--prefix needs a folder");
    }
    Ok(std::path::absolute(prefix)?)
}
