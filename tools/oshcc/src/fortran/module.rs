//! A `.mod` file suits only the compiler that wrote it. The tree has one if its builder had a Fortran compiler; for
//! any other, the module's source is compiled once into the user's cache.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use crate::quiet_command;

/// The folder in which `compiler` is to look for the module.
pub fn folder(compiler: &[OsString], prefix: &Path) -> PathBuf {
    let (installed, source) = (prefix.join("lib/shmem-fortran"), prefix.join("include/shmem.f90"));
    // A compiler that cannot be run is reported when it is asked to compile.
    let Ok(version) = quiet_command(compiler).arg("--version").output() else { return installed };
    if !version.stdout.is_empty() && fs::read(installed.join("compiler")).is_ok_and(|it| it == version.stdout)
    {
        return installed;
    }
    cached(compiler, (&version.stdout, &version.stderr), &source).unwrap_or_else(|why| {
        eprintln!(
            "oshfort: warning: `use shmem` may not work, since {} was not compiled: {why}",
            source.display()
        );
        installed
    })
}

fn cached(compiler: &[OsString], version: (&[u8], &[u8]), source: &Path) -> io::Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let cache =
        cache.or_else(|| Some(env::home_dir()?.join(".cache"))).ok_or(io::Error::other("HOME is not set"))?;
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((compiler, version, fs::read(source)?));
    let folder = cache.join(format!("ferrite-openshmem/{key:016x}"));
    if folder.join("shmem.mod").exists() {
        return Ok(folder);
    }
    // The compilers of a parallel make each work apart, and rename a whole file into place.
    let work = folder.join(process::id().to_string());
    fs::create_dir_all(&work).map_err(|why| {
        io::Error::other(format!("cannot make {}: {why}; XDG_CACHE_HOME chooses the place", folder.display()))
    })?;
    let built = compile(compiler, source, &work)
        .and_then(|()| fs::rename(work.join("shmem.mod"), folder.join("shmem.mod")));
    fs::remove_dir_all(work)?;
    built.inspect_err(|_| drop(fs::remove_dir(&folder))).map(|()| folder)
}

/// Compilers agree on no option for the module's place, but all write it where they run.
fn compile(compiler: &[OsString], source: &Path, work: &Path) -> io::Result<()> {
    let anchor = |word: &OsString| match word.as_encoded_bytes().contains(&b'/') && Path::new(word).exists() {
        true => std::path::absolute(word).map(Into::into),
        false => Ok(word.clone()),
    };
    let compiler: Vec<OsString> = compiler.iter().map(anchor).collect::<io::Result<_>>()?;
    let status = quiet_command(&compiler).arg("-c").arg(source).current_dir(work).output()?.status;
    status.success().then_some(()).ok_or(io::Error::other(format!("the compiler failed ({status})")))
}
