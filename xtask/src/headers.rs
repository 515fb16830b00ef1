//! `cargo xtask headers`: brings the committed headers up to date with `api.table`.

use anyhow::Result;
use shmem_table::headers::{FILES, refresh};

use crate::shell;

/// Where the headers are, from the top of the checkout.
pub const FOLDER: &str = "shmem/capi/include";

/// Rewrites the generated parts of each header.
pub fn write() -> Result<()> {
    FILES.iter().try_for_each(|name| {
        let path = shell::root().join(FOLDER).join(name);
        shell::write(&path, refresh(&shell::read(&path)?), 0o644)
    })
}

#[test]
fn the_header_has_this_version() {
    let number =
        crate::VERSION.split('.').fold(0, |number, part| number * 100 + part.parse::<u32>().unwrap());
    let header = std::fs::read_to_string(shell::root().join(FOLDER).join("shmem.h")).unwrap();
    assert!(header.contains(&format!("#define FERRITE_SHMEM_VERSION {number}\n")));
}

#[test]
fn the_committed_headers_match_the_table() {
    for name in FILES {
        let header = std::fs::read_to_string(shell::root().join(FOLDER).join(name)).unwrap();
        assert!(header.contains("Generated from api.table"), "{name} has lost its markers");
        assert!(refresh(&header) == header, "{name} has drifted from api.table: run `cargo xtask headers`");
    }
}
