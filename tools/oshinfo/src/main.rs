//! `oshinfo`: what this installation is, what a job will get on this host, and a test of the cluster.
//!
//! | Module | Job |
//! |---|---|
//! | `host` | the transports, adapters and launchers found here, and the settings |
//! | `limits` | the limits that matter, with advice |
//! | `self_test` | a job that checks and times the operations between its hosts |

mod host;
mod limits;
mod self_test;

use std::io::{self, Write};
use std::process::ExitCode;

use shmem::{SPECIFICATION, VENDOR};

const USAGE: &str = "\
usage: oshinfo [-np N | --version]
       oshrun -H HOST,HOST... oshinfo --self-test

Shows this installation, what a job of N PEs gets on this host, and the settings.
As a job, with --self-test, it checks and times the operations between the hosts.";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let out = &mut io::stdout();
    let mut report = |n_pes| writeln!(out, "{}", version()).and_then(|()| host::report(out, n_pes));
    let printed = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => report(2),
        ["-np" | "-n", count] if let Ok(n_pes @ 1..) = count.parse() => report(n_pes),
        ["--self-test"] => return self_test::run(&version()),
        ["--version" | "-V"] => writeln!(out, "{}", version()),
        ["--help" | "-h"] => writeln!(out, "{USAGE}"),
        _ => {
            eprintln!("oshinfo: cannot make sense of {args:?}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("oshinfo: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn version() -> String {
    format!("{VENDOR} (OpenSHMEM {}.{})", SPECIFICATION.0, SPECIFICATION.1)
}
