//! Writes the man pages and the shell completions, from oshrun's options and the table of settings.
//!
//! `cargo xtask install` runs this with a folder, and installs what it writes there under `share`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, line_break, roman};
use settings::{Setting, TABLE};
use shmem_runtime::VENDOR;

const SEE_ALSO: &str = ".SH SEE ALSO\n.BR oshrun (1),\n.BR oshcc (1),\n.BR oshinfo (1),\n.BR shmem (7)\n";

fn main() -> io::Result<()> {
    let share = PathBuf::from(std::env::args_os().nth(1).ok_or(io::Error::other("usage: manuals FOLDER"))?);
    let create = |folder: &str, name: &str| {
        fs::create_dir_all(share.join(folder))?;
        File::create(share.join(folder).join(name))
    };

    let mut oshrun = create("man/man1", "oshrun.1")?;
    Man::new(oshrun::command()).source(VENDOR).render(&mut oshrun)?;
    oshrun.write_all(SEE_ALSO.as_bytes())?;

    let shmem = format!("{}{}", include_str!("../pages/shmem.7"), environment());
    let pages = [
        ("oshcc", 1, include_str!("../pages/oshcc.1")),
        ("oshinfo", 1, include_str!("../pages/oshinfo.1")),
        ("shmem", 7, &shmem),
    ];
    for (name, section, body) in pages {
        let mut page = create(&format!("man/man{section}"), &format!("{name}.{section}"))?;
        write!(page, ".TH {name} {section} \"\" \"{VENDOR}\"\n{body}{SEE_ALSO}")?;
    }
    for (alias, page) in [
        ("shmemrun", "oshrun"),
        ("shmemcc", "oshcc"),
        ("oshc++", "oshcc"),
        ("oshcxx", "oshcc"),
        ("shmemc++", "oshcc"),
        ("shmemcxx", "oshcc"),
        ("oshfort", "oshcc"),
        ("shmemfort", "oshcc"),
    ] {
        writeln!(create("man/man1", &format!("{alias}.1"))?, ".so man1/{page}.1")?;
    }

    for name in ["oshrun", "shmemrun"] {
        for (shell, folder, file) in [
            (Shell::Bash, "bash-completion/completions", name.to_string()),
            (Shell::Zsh, "zsh/site-functions", format!("_{name}")),
            (Shell::Fish, "fish/vendor_completions.d", format!("{name}.fish")),
        ] {
            clap_complete::generate(shell, &mut oshrun::command(), name, &mut create(folder, &file)?);
        }
    }
    Ok(())
}

/// The entries of the page's ENVIRONMENT section.
fn environment() -> String {
    let mut roff = Roff::new();
    for Setting { names, values, default, help, .. } in TABLE {
        roff.control("TP", []).text([bold(names.join(", "))]);
        roff.text([roman(*help), line_break(), roman(format!("Takes {values}. Default: {default}."))]);
    }
    roff.render()
}

#[test]
fn the_manual_has_the_table_of_settings() {
    let row = |Setting { names, values, default, help, .. }: &Setting| {
        format!("| `{}` | {help} | {values} | {default} |\n", names.join("`, `"))
    };
    let table = format!("|---|---|---|---|\n{}\n", TABLE.iter().map(row).collect::<String>());
    assert!(
        include_str!("../../../docs/settings.md").contains(&table),
        "docs/settings.md must have:\n{table}"
    );
}
