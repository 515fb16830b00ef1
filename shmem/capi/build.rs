//! Writes the constants and each chapter's exports from `api.table`, and compiles the little that must be C.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for chapter in shmem_table::chapters() {
        std::fs::write(
            out.join(chapter.module).with_extension("rs"),
            shmem_table::exports::source(&chapter) + &shmem_table::fortran::source(&chapter),
        )?;
    }
    std::fs::write(out.join("constants.rs"), shmem_table::exports::constants())?;
    std::fs::write(out.join("names.rs"), shmem_table::exports::names(shmem_table::fortran::names()))?;
    println!("cargo::rerun-if-changed=src/shims.c");
    println!("cargo::rerun-if-changed=include/shmem.h");
    cc::Build::new().file("src/shims.c").include("include").warnings_into_errors(true).compile("shims");
    Ok(())
}
