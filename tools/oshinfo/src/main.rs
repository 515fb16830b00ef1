//! `oshinfo`: what this installation is, what it finds on this host, and its settings.

use std::io::{self, Write};
use std::process::ExitCode;

use shmem_runtime::{SPECIFICATION, VENDOR};

const USAGE: &str = "\
usage: oshinfo [--version]

Shows this installation, the network transports that it finds on this host, and its settings.";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let out = &mut io::stdout();
    let printed = match &args[..] {
        [] => report(out),
        [arg] if arg == "--version" || arg == "-V" => version(out),
        [arg] if arg == "--help" || arg == "-h" => writeln!(out, "{USAGE}"),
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

fn version(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{VENDOR} (OpenSHMEM {}.{})", SPECIFICATION.0, SPECIFICATION.1)
}

fn report(out: &mut impl Write) -> io::Result<()> {
    version(out)?;
    if let Some(prefix) = std::env::current_exe()?.ancestors().nth(2) {
        writeln!(out, "Installed in {}", prefix.display())?;
    }

    writeln!(out, "\nTransports\n  shared memory: between the PEs of one host")?;
    for finding in spml_net::survey() {
        writeln!(out, "  {finding}")?;
    }

    writeln!(out, "\nSettings")?;
    settings::help().lines().try_for_each(|line| writeln!(out, "  {line}"))?;

    let names = settings::TABLE.iter().flat_map(|setting| setting.names);
    let set: Vec<_> = names.filter_map(|name| Some((name, std::env::var_os(name)?))).collect();
    if !set.is_empty() {
        writeln!(out, "\nSet in this environment")?;
    }
    set.iter().try_for_each(|(name, value)| writeln!(out, "  {name}={}", value.display()))
}
