//! `oshcc`, `oshc++` and `oshfort`: the system's compiler, with the flags that find this installation.
//!
//! One program is installed under every name. It finds the headers and the library from its own
//! place in the tree, so the tree can be moved.

mod fortran;
mod races;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

/// Options that stop the compiler before it links.
const NO_LINK: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"];

/// The wrapper's own option: link `libshmem.a` instead of `libshmem.so`.
const STATIC: &str = "-static-libshmem";

/// The compiler's options that make a program with no shared library at all.
const WHOLLY_STATIC: &[&str] = &["-static", "--static", "-static-pie", "--static-pie"];

/// What an option such as `--showme:link` asks to see instead of compiling. It is empty for the whole command.
fn shown(arg: &OsString) -> Option<String> {
    let arg = arg.to_str()?;
    match arg.strip_prefix("--").or(arg.strip_prefix('-'))? {
        "show" | "showme" => Some(String::new()),
        option => option.strip_prefix("showme:").map(Into::into),
    }
}

fn fail(name: &str, why: impl Display) -> ! {
    eprintln!("{name}: {why}");
    std::process::exit(1)
}

fn main() -> ExitCode {
    let exe = std::env::current_exe();
    let exe = exe.unwrap_or_else(|why| fail("oshcc", format!("cannot find where it is installed: {why}")));
    let prefix = exe.ancestors().nth(2).unwrap_or(Path::new("/"));
    let (name, variable, default) = match exe.file_name().and_then(OsStr::to_str) {
        // Second names are links, except in a wheel.
        Some("oshc++" | "oshcxx" | "oshCC" | "shmemc++" | "shmemcxx") => ("oshc++", "OSHCC_CXX", "c++"),
        Some("oshfort" | "shmemfort") => ("oshfort", "OSHCC_FC", "gfortran"),
        _ => ("oshcc", "OSHCC_CC", "cc"),
    };

    let mut args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let show = args.iter().find_map(shown);
    let statically = args.iter().any(|arg| arg == STATIC || WHOLLY_STATIC.iter().any(|option| arg == option));
    let for_races = args.iter().any(|arg| arg == races::OPTION);
    if for_races && statically {
        fail(name, format!("{} needs the shared library, and cannot link statically", races::OPTION));
    }
    args.retain(|arg| arg != STATIC && arg != races::OPTION && shown(arg).is_none());

    let (include, lib) = (prefix.join("include"), prefix.join("lib"));
    // Open MPI's wrappers give `-pthread`, and programs rely on the POSIX names that it declares under `-std=c99`.
    let mut compile = vec!["-pthread".into(), flag("-I", &include)];
    let mut line = compiler(variable, default);
    let is_gfortran =
        name == "oshfort" && line.iter().any(|word| word.to_string_lossy().contains("gfortran"));
    if is_gfortran {
        compile.extend(fortran::GFORTRAN.iter().map(Into::into));
    }
    let module = (name == "oshfort").then(|| fortran::module::folder(&line, prefix));
    let mut link = link_flags(&lib, statically);
    link.extend((name == "oshfort" && statically).then(|| fortran::GFORTRAN_THREADS.into()));
    if for_races {
        compile.extend(races::compile_flags(&line, &lib, name == "oshfort"));
        link.splice(..0, races::link_flags(&lib, args.iter().any(|arg| arg == "-shared")));
    }
    // A bare `--showme` shows everything.
    let linking = links(&args) || (show.is_some() && args.is_empty());
    // Our folder comes first, because Open MPI keeps a shmem.h of its own beside mpi.h.
    line.extend(compile.iter().cloned().chain(without_oshmem(args)));
    // This folder comes last, since a program may have a module called `shmem` of its own.
    for flags in [&mut line, &mut compile] {
        flags.extend(module.as_ref().map(|folder| flag("-I", folder)));
    }
    if is_gfortran && show.is_none() {
        fortran::undeclared::find(&line).inspect(|mistake| fail(name, mistake));
    }
    if linking {
        line.extend(link.clone());
    }

    match show.as_deref() {
        Some("") => print(&line),
        Some("compile") => print(&compile),
        Some("link") => print(&link),
        Some("incdirs") => print(&[include.into()]),
        Some("libdirs") => print(&[lib.into()]),
        Some("libs") => print(&["shmem", "m"].map(Into::into)),
        Some("version") => print(&["Ferrite", "OpenSHMEM", env!("CARGO_PKG_VERSION")].map(Into::into)),
        Some(_) => fail(name, "--showme: takes compile, link, incdirs, libdirs, libs or version"),
        None => {
            let error = Command::new(&line[0]).args(&line[1..]).exec();
            eprintln!("{name}: cannot run {}: {error}; {variable} chooses the compiler", line[0].display());
            ExitCode::from(127)
        }
    }
}

/// The compiler's command, which may be several words, as in `ccache gcc`.
fn compiler(variable: &str, default: &str) -> Vec<OsString> {
    let chosen = std::env::var_os(variable).unwrap_or_default();
    if Path::new(&chosen).is_file() {
        return vec![chosen];
    }
    let words: Vec<OsString> = chosen.to_string_lossy().split_whitespace().map(Into::into).collect();
    if words.is_empty() { vec![default.into()] } else { words }
}

/// An option whose value follows it directly.
fn flag(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}

/// A command that leaves the wrapper's input to the real compilation.
fn quiet_command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    command
}

/// Whether the compiler will link. With no input, as in `oshcc -v`, a library would count as one.
fn links(args: &[OsString]) -> bool {
    let is_input = |arg: &OsString| arg == "-" || !arg.as_encoded_bytes().starts_with(b"-");
    let is_library = |arg: &OsString| arg.as_encoded_bytes().starts_with(b"-l");
    args.iter().any(|arg| is_input(arg) || is_library(arg))
        && !args.iter().any(|arg| NO_LINK.iter().any(|stop| arg == stop))
}

/// Leaves out Open MPI's library, which a Makefile names to get a SHMEM. Ours comes at the end of the line.
fn without_oshmem(args: Vec<OsString>) -> Vec<OsString> {
    let mut kept = Vec::<OsString>::new();
    for arg in args {
        if arg != "-loshmem" && kept.pop_if(|last| last == "-l" && arg == "oshmem").is_none() {
            kept.push(arg);
        }
    }
    kept
}

fn link_flags(lib: &Path, statically: bool) -> Vec<OsString> {
    let mut flags = vec![flag("-L", lib), "-pthread".into()];
    if statically {
        flags.extend(["-l:libshmem.a", "-ldl"].map(Into::into));
    } else {
        // `-Wl,` would split the folder's name at a comma.
        match lib.as_os_str().as_encoded_bytes().contains(&b',') {
            true => flags.extend(["-Xlinker".into(), flag("-rpath=", lib)]),
            false => flags.push(flag("-Wl,-rpath,", lib)),
        }
        flags.push("-lshmem".into());
    }
    flags.push("-lm".into());
    flags
}

/// Prints words as a shell would read them back.
fn print(words: &[OsString]) -> ExitCode {
    let quote = |word: &OsString| {
        let word = word.to_string_lossy();
        let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_+=/.,:@%".contains(c));
        if plain { word.into_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    match writeln!(std::io::stdout(), "{}", words.iter().map(quote).collect::<Vec<_>>().join(" ")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
