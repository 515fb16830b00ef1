//! `shmem.fh` cannot declare the library's functions, because the specification has programs do that. One that a
//! program forgets is implicitly a real, and gives nonsense. gfortran's dump of its symbols shows where that happens.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::quiet_command;

/// What is wrong with the sources that gfortran's command `line` names, if anything.
pub fn find(line: &[OsString]) -> Option<String> {
    let is_source = |file: &&Path| {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        file.is_file() && ["f", "for", "ftn", "fpp", "f90", "f95", "f03", "f08"].contains(&&*extension)
    };
    let sources = line.iter().map(Path::new).filter(is_source).filter_map(|file| fs::read(file).ok());
    let text = String::from_utf8_lossy(&sources.flatten().collect::<Vec<_>>()).to_lowercase();
    let mut functions = shmem_table::fortran::functions();
    // Most files of a large program name none, and are spared the second reading.
    functions.retain(|(name, _)| name.starts_with("shmem") && text.contains(name));
    if functions.is_empty() {
        return None;
    }
    let dump = quiet_command(line).args(["-fsyntax-only", "-fdump-fortran-original"]).output().ok()?.stdout;
    String::from_utf8_lossy(&dump).split("|| symbol: '").find_map(|entry| {
        let (name, rest) = entry.split_once('\'')?;
        let (_, kind) = functions.iter().find(|(function, _)| function == name)?;
        let (spelling, dumped) = match *kind {
            "integer(c_int)" | "integer(c_int32_t)" => ("integer", "(INTEGER 4)"),
            "integer(c_int64_t)" | "type(c_ptr)" => ("integer(8)", "(INTEGER 8)"),
            "real(c_float)" => ("real", "(REAL 4)"),
            "real(c_double)" => ("real(8)", "(REAL 8)"),
            _ => ("logical", "(LOGICAL 4)"),
        };
        let about: String = rest.lines().take(3).collect();
        (["EXTERNAL", "FUNCTION", "IMPLICIT-TYPE"].iter().all(|it| about.contains(it))
            && !about.contains(dumped))
        .then(|| format!("the function {name} has no declared type; add `{spelling} {name}`, or `use shmem`"))
    })
}
