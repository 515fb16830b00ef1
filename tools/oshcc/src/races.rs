//! `--races`: the flags that have a program tell the library of its loads, its stores and its threads.

use std::ffi::OsString;
use std::path::Path;

use crate::{flag, quiet_command};

/// The wrapper's own option.
pub const OPTION: &str = "--races";

/// These keep copies and the library's calls as calls, each with a return address in its own line.
const COMPILE: &[&str] = &["-g", "-DSHMEM_NO_INLINE", "-fno-optimize-sibling-calls"];
const COMPILE_C: &[&str] =
    &["-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset", "-U_FORTIFY_SOURCE"];

/// The compiler is to instrument the program as for ThreadSanitizer, but not to link that in.
pub fn compile_flags(compiler: &[OsString], lib: &Path, is_fortran: bool) -> Vec<OsString> {
    let version = quiet_command(compiler).arg("--version").output();
    let is_gcc =
        version.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("Free Software Foundation"));
    let mut flags = match is_gcc {
        // Its driver has no such option, so only the compiler proper is told.
        true => vec![flag("-specs=", &lib.join("shmem-races/gcc.specs"))],
        false => vec!["-fsanitize=thread".into(), "-fno-sanitize-link-runtime".into()],
    };
    flags.extend(COMPILE.iter().chain(if is_fortran { &[] } else { COMPILE_C }).map(Into::into));
    flags
}

/// A shared library finds the instrumentation in the executable.
pub fn link_flags(lib: &Path, is_shared: bool) -> Vec<OsString> {
    let mut flags = vec![flag("@", &lib.join("shmem-races/wrapped"))];
    if !is_shared {
        // A name from each member that every program needs.
        flags.push("-Wl,-u__tsan_init,-upthread_create,-uompt_start_tool".into());
        flags.extend([flag("-L", &lib.join("shmem-races")), "-linstrumentation".into(), "-ldl".into()]);
    }
    flags
}
