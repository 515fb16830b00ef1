//! Makes `libshmem.so` and `libshmem.a` from the archive that cargo builds.
//!
//! Stable Rust has neither aliases nor weak symbols, so binutils add them. They also merge
//! everything into one object whose only global symbols are the API. That object cannot clash with
//! other Rust code in a program, and any call pulls in the constructor with it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use shmem_table::{ADDRESS_MAP, Chapter};

use crate::shell::Run;
use crate::toolchain::Toolchain;

/// The shared library's name. Its number changes only if the ABI breaks.
pub const SONAME: &str = "libshmem.so.1";

/// What is exported besides the API, for the code that our headers and `oshcc --races` add to programs, and for
/// the C library's `fork`, which needs help on a stack that lies in the statics.
const PRIVATE_EXPORTS: [&str; 5] =
    [ADDRESS_MAP, "ferrite_races_load", "ferrite_races_store", "ferrite_races_event", "fork"];

/// Brings [`SONAME`] and `libshmem.a` up to date in `built`, cargo's output folder for `toolchain`.
pub fn link(built: &Path, toolchain: Toolchain) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
    let inputs = modified(&built.join("libshmem_capi.a"))?.max(modified(&std::env::current_exe()?)?);
    // The archive is made last.
    if modified(&built.join("libshmem.a")).is_ok_and(|output| output > inputs) {
        return Ok(());
    }

    let chapters = shmem_table::chapters();
    let names: Vec<_> =
        chapters.iter().flat_map(Chapter::functions).map(|function| function.name()).collect();
    let fortran = shmem_table::fortran::names();
    let list = |file: &str, line: fn(&String) -> String, fortran_line: fn(&String) -> String| {
        fs::write(
            built.join(file),
            names.iter().map(line).chain(fortran.iter().map(fortran_line)).collect::<String>(),
        )
    };
    // Fortran compilers spell a name in three ways.
    let aliases =
        |name: &String| format!("EXTERN({name}_) {name}__ = {name}_; {} = {name}_;\n", name.to_uppercase());
    let spellings = |name: &String| format!("{name}_\n{name}__\n{}\n", name.to_uppercase());
    list("twins.ld", |name| format!("EXTERN({name}) p{name} = {name};\n"), aliases)?;
    list("global.txt", |name| format!("{name}\np{name}\n"), spellings)?;
    list("weak.txt", |name| format!("{name}\n"), spellings)?;

    let tool = |name: &str, args: &str| {
        toolchain.command(&name.to_uppercase(), name, args)?.current_dir(built).run()
    };
    let [needed, kept] =
        ["-u", "-G"].map(|option| PRIVATE_EXPORTS.map(|name| format!("{option} {name}")).join(" "));
    let merge = format!("-r --gc-sections --force-group-allocation {needed}");
    tool("ld", &format!("{merge} -o shmem.o twins.ld libshmem_capi.a"))?;
    // A short path that starts a cache line is fetched in one piece.
    tool("objcopy", "--set-section-alignment .text.shmem_*=64 shmem.o")?;
    tool("objcopy", &format!("--keep-global-symbols=global.txt {kept} -R .llvmbc -R .llvmcmd shmem.o"))?;
    // Exit handlers, fork handlers and threads outlive any dlclose, so the library stays loaded.
    let options = format!("-Wl,-soname,{SONAME},-Bsymbolic,--gc-sections,-z,defs,-z,now,-z,nodelete");
    // The unwinder is linked in, since loading libgcc_s would add a twentieth to the start of every C program.
    tool("cc", &format!("-shared -static-libgcc {options} -o {SONAME} shmem.o -ldl -lpthread -lm"))?;
    tool("objcopy", "--weaken-symbols=weak.txt shmem.o")?;
    tool("ar", "crsD libshmem.a shmem.o")
}
