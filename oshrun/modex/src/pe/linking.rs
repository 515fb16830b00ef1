//! Whether this program can load libraries.

use crate::{Error, Result};

/// Fails in a program that has the C library linked in. `dlopen` would give the library that it loads a second C
/// library, which knows nothing of this one's threads, and soon crashes.
pub fn can_load_libraries() -> Result<()> {
    // SAFETY: the kernel says where the executable's program headers are mapped, and how many there are.
    let headers = unsafe {
        let start = libc::getauxval(libc::AT_PHDR) as *const libc::Elf64_Phdr;
        std::slice::from_raw_parts(start, libc::getauxval(libc::AT_PHNUM) as usize)
    };
    let why =
        "a program linked with -static or -static-pie cannot load one: link it with -static-libshmem instead";
    headers
        .iter()
        .any(|header| header.p_type == libc::PT_INTERP)
        .then_some(())
        .ok_or_else(|| Error(why.into()))
}
