//! `cargo xtask dist`: a tarball, a Debian package and a wheel of the installed tree.

use std::env::consts::ARCH;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cmd};
use crate::toolchain::{self, OLDEST_GLIBC, Toolchain};
use crate::{VERSION, install, shell};

const PACKAGE: &str = "ferrite-openshmem";
const SUMMARY: &str = "OpenSHMEM 1.6 library, compiler wrappers and launcher";

/// Open MPI's packages own `/usr/bin/oshrun`. CMake finds a folder of `/opt` named like this one.
const DEB_PREFIX: &str = "opt/shmem-ferrite";

/// Writes the three files into `target/dist`, or `target/dist/native` if they are not portable, and prints their names.
pub fn dist(toolchain: Toolchain) -> Result<()> {
    let dist =
        shell::target()?.join(if let Toolchain::Portable = toolchain { "dist" } else { "dist/native" });
    let work = dist.join(format!("work-{}", std::process::id()));
    let result = pack(&work, toolchain).and_then(|files| {
        files.iter().try_for_each(|file| {
            fs::rename(work.join(file), dist.join(file))?;
            println!("{}", dist.join(file).display());
            Ok(())
        })
    });
    let _ = fs::remove_dir_all(&work);
    result
}

/// Makes the files in `work`, and returns their names.
fn pack(work: &Path, toolchain: Toolchain) -> Result<[String; 3]> {
    let is_portable = matches!(toolchain, Toolchain::Portable);
    if is_portable {
        toolchain::fetch_portable()?;
    }
    let name = format!("{PACKAGE}-{VERSION}-{ARCH}-linux");
    let tree = work.join(&name);
    install::install(&tree, toolchain)?;
    let glibc @ [major, minor] = glibc_needed(&tree)?;
    ensure!(!is_portable || glibc <= OLDEST_GLIBC, "the portable build needs glibc {major}.{minor}");

    let tarball = format!("{name}.tar.gz");
    tar(&work.join(&tarball), work, &name)?;
    let wheel = wheel(work, &tree, glibc)?;
    Ok([tarball, deb(work, &tree, glibc)?, wheel])
}

/// The newest version of glibc whose symbols the commands and shared libraries of `tree` use.
fn glibc_needed(tree: &Path) -> Result<[u32; 2]> {
    let mut readelf = cmd!("readelf --version-info --wide");
    for entry in fs::read_dir(tree.join("bin"))?.chain(fs::read_dir(tree.join("lib"))?) {
        readelf.args(Some(entry?.path()).filter(|path| path.is_file()));
    }
    newest_glibc(&readelf.read()?).context("packages need glibc")
}

fn newest_glibc(listing: &str) -> Option<[u32; 2]> {
    let version = |word: &str| {
        let mut numbers = word.strip_prefix("GLIBC_")?.split('.').map(str::parse);
        Some([numbers.next()?.ok()?, numbers.next()?.ok()?])
    };
    listing.split_whitespace().filter_map(version).max()
}

fn wheel(work: &Path, tree: &Path, glibc: [u32; 2]) -> Result<String> {
    // Programs linked with libshmem.a need that of the build, whatever the shared library does.
    let [major, minor] = glibc.max(OLDEST_GLIBC);
    let (script, platform) = (include_str!("wheel.py"), format!("manylinux_{major}_{minor}_{ARCH}"));
    let mut python = cmd!("python3 -c {script} {tree} {PACKAGE} {VERSION} {platform} {SUMMARY}");
    Ok(python.current_dir(work).read()?.trim_end().into())
}

/// Uses up `tree`. A .deb is an `ar` archive of two tarballs, so making one needs no Debian tools.
fn deb(work: &Path, tree: &Path, [major, minor]: [u32; 2]) -> Result<String> {
    let data = work.join("data");
    fs::create_dir_all(data.join(DEB_PREFIX))?;
    fs::rename(tree, data.join(DEB_PREFIX))?;
    for command in ["oshrun", "oshcc", "oshc++", "oshfort", "oshinfo"] {
        let link = data.join(format!("usr/bin/{command}.ferrite"));
        shell::link(&link, format!("../../{DEB_PREFIX}/bin/{command}"))?;
    }
    for file in ["lib/pkgconfig/shmem.pc", "lib/pkgconfig/shmem-fort.pc"] {
        let pc = shell::read(&data.join(DEB_PREFIX).join(file))?;
        let pc = pc.replace("${pcfiledir}/../..", &format!("/{DEB_PREFIX}"));
        shell::write(&data.join("usr").join(file), pc, 0o644)?;
    }

    let architecture = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64el",
        other => other,
    };
    let control = format!(
        "\
Package: {PACKAGE}
Version: {VERSION}
Architecture: {architecture}
Maintainer: Ferrite OpenSHMEM
Section: devel
Priority: optional
Depends: libc6 (>= {major}.{minor}), libgcc-s1, libfabric1
Recommends: gcc | c-compiler
Suggests: gfortran, libucx0
Description: {SUMMARY}
 Installs in /{DEB_PREFIX}, beside any other implementation.
"
    );
    shell::write(&work.join("control/control"), control, 0o644)?;
    shell::write(&work.join("debian-binary"), "2.0\n", 0o644)?;
    tar(&work.join("control.tar.gz"), &work.join("control"), ".")?;
    tar(&work.join("data.tar.gz"), &data, ".")?;

    let file = format!("{PACKAGE}_{VERSION}_{architecture}.deb");
    cmd!("ar crSD {file} debian-binary control.tar.gz data.tar.gz").current_dir(work).run()?;
    Ok(file)
}

fn tar(file: &Path, folder: &Path, member: &str) -> Result<()> {
    let neutral = ["--owner=0", "--group=0", "--mode=u+rw,go=rX", "--sort=name", "--format=gnu"];
    cmd!("tar {neutral...} -czf {file} -C {folder} {member}").run()
}

#[test]
fn versions_compare_as_numbers() {
    let listing = "Name: GLIBC_2.3.4 Name: GLIBC_2.28 Name: GLIBC_2.9 Name: GLIBC_PRIVATE Name: GCC_4.2.0";
    assert_eq!(newest_glibc(listing), Some([2, 28]));
}
