//! Builds what `oshcc --races` adds to a program, from `races/instrumentation`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::shell::{self, Run};
use crate::toolchain::Toolchain;

const SOURCES: [&str; 5] = ["accesses", "threads", "guards", "gomp", "ompt"];

/// Brings `lib/shmem-races` up to date in `prefix`. `built` is cargo's output folder for `toolchain`.
pub fn install(prefix: &Path, built: &Path, toolchain: Toolchain) -> Result<()> {
    let (sources, work) = (shell::root().join("races/instrumentation"), built.join("instrumentation"));
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let inputs =
        fs::read_dir(&sources)?.flatten().map(|entry| entry.path()).chain([std::env::current_exe()?]);
    // The list of functions is made last.
    if inputs.map(|input| modified(&input)).max().flatten() >= modified(&work.join("wrapped")) {
        build(&sources, &work, toolchain)?;
    }
    for (folder, file) in [(&work, "libinstrumentation.a"), (&work, "wrapped"), (&sources, "gcc.specs")] {
        shell::copy(&folder.join(file), &prefix.join("lib/shmem-races").join(file), 0o644)?;
    }
    Ok(())
}

fn build(sources: &Path, work: &Path, toolchain: Toolchain) -> Result<()> {
    fs::create_dir_all(work)?;
    let objects = SOURCES.map(|name| format!("{name}.o"));
    // Exceptions pass through `pthread_once`.
    let options = "-c -O2 -fPIC -fno-plt -fexceptions -Wall -Wextra -Werror";
    let files = SOURCES.map(|name| sources.join(name).with_extension("c"));
    toolchain.command("CC", "cc", options)?.args(files).current_dir(work).run()?;
    toolchain.command("AR", "ar", "crsD libinstrumentation.a")?.args(&objects).current_dir(work).run()?;
    let symbols = toolchain.command("NM", "nm", "--defined-only")?.args(&objects).current_dir(work).read()?;
    let wrapped = symbols.split_whitespace().filter_map(|symbol| symbol.strip_prefix("__wrap_"));
    let options: String =
        wrapped.filter(|name| !name.contains('.')).map(|name| format!("-Wl,--wrap={name}\n")).collect();
    Ok(fs::write(work.join("wrapped"), options)?)
}
