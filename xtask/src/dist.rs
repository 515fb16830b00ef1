//! `cargo xtask dist`: a tarball and a Debian package of the installed tree.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{VERSION, install, shell};

const PACKAGE: &str = "ferrite-openshmem";

/// Open MPI's packages own `/usr/bin/oshrun`. CMake finds a folder of `/opt` named like this one.
const DEB_PREFIX: &str = "opt/shmem-ferrite";

/// Writes both files into `target/dist`, and prints their names.
pub fn dist() -> Result<()> {
    let dist = shell::target()?.join("dist");
    let work = dist.join(format!("work-{}", std::process::id()));
    let result = tarball(&work, &dist).and_then(|()| deb(&work, &dist));
    let _ = fs::remove_dir_all(&work);
    result
}

fn tarball(work: &Path, dist: &Path) -> Result<()> {
    let name = format!("{PACKAGE}-{VERSION}-{}-linux", std::env::consts::ARCH);
    install::install(&work.join(&name), None)?;
    let file = format!("{name}.tar.gz");
    tar(&work.join(&file), work, &name)?;
    publish(work, dist, &file)
}

/// A .deb is an `ar` archive of two tarballs, so making one needs no Debian tools.
fn deb(work: &Path, dist: &Path) -> Result<()> {
    let data = work.join("data");
    install::install(&data.join(DEB_PREFIX), None)?;
    for command in ["oshrun", "oshcc", "oshc++", "oshinfo"] {
        let link = data.join(format!("usr/bin/{command}.ferrite"));
        shell::link(&link, format!("../../{DEB_PREFIX}/bin/{command}"))?;
    }
    let pc = String::from_utf8(shell::read(&data.join(DEB_PREFIX).join("lib/pkgconfig/shmem.pc"))?)?;
    let pc = pc.replace("${pcfiledir}/../..", &format!("/{DEB_PREFIX}"));
    shell::write(&data.join("usr/lib/pkgconfig/shmem.pc"), pc, 0o644)?;

    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64el",
        other => other,
    };
    let libc = shell::output(Command::new("getconf").arg("GNU_LIBC_VERSION"))?;
    let libc = libc.split_whitespace().nth(1).context("a Debian package needs glibc")?;
    let control = format!(
        "\
Package: {PACKAGE}
Version: {VERSION}
Architecture: {architecture}
Maintainer: Ferrite OpenSHMEM
Section: devel
Priority: optional
Depends: libc6 (>= {libc}), libgcc-s1
Recommends: gcc | c-compiler
Suggests: libucx0, libfabric1
Description: OpenSHMEM 1.6 library, compiler wrappers and launcher
 Installs in /{DEB_PREFIX}, beside any other implementation.
"
    );
    shell::write(&work.join("control/control"), control, 0o644)?;
    shell::write(&work.join("debian-binary"), "2.0\n", 0o644)?;
    tar(&work.join("control.tar.gz"), &work.join("control"), ".")?;
    tar(&work.join("data.tar.gz"), &data, ".")?;

    let file = format!("{PACKAGE}_{VERSION}_{architecture}.deb");
    let members = ["debian-binary", "control.tar.gz", "data.tar.gz"];
    shell::run(Command::new("ar").current_dir(work).args(["crSD", &file]).args(members))?;
    publish(work, dist, &file)
}

fn tar(file: &Path, folder: &Path, member: &str) -> Result<()> {
    let neutral = ["--owner=0", "--group=0", "--mode=u+rw,go=rX", "--sort=name", "--format=gnu"];
    shell::run(Command::new("tar").args(neutral).arg("-czf").arg(file).arg("-C").arg(folder).arg(member))
}

fn publish(work: &Path, dist: &Path, file: &str) -> Result<()> {
    fs::rename(work.join(file), dist.join(file))?;
    println!("{}", dist.join(file).display());
    Ok(())
}
