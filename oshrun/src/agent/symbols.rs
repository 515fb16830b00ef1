//! Names for addresses in a running PE, from the symbol tables of the files that it has mapped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::Range;

use elf::ElfStream;
use elf::abi::{PT_LOAD, STT_FUNC, STT_OBJECT};
use elf::endian::AnyEndian;

/// How the names of the library's own functions begin, where it is linked into the program.
const LIBRARY: &[&str] = &[
    "shmem_", "pshmem_", "shmemx_", "shmem::", "modex::", "spml::", "spml_", "scoll::", "sshmem::", "core::",
    "std::", "alloc::",
];

/// What one file says about its addresses, counted from where it is loaded.
#[derive(Default)]
struct SymbolTable {
    length: u64,
    symbols: Vec<(Range<u64>, String)>,
}

impl SymbolTable {
    fn read(path: &str) -> Option<Self> {
        let file = File::open(path).ok()?;
        let mut elf = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
        let loaded = || elf.segments().iter().filter(|segment| segment.p_type == PT_LOAD);
        let start = loaded().map(|segment| segment.p_vaddr.wrapping_sub(segment.p_offset)).min()?;
        let end = loaded().map(|segment| segment.p_vaddr.saturating_add(segment.p_memsz)).max()?;
        let is_stripped = elf.symbol_table().ok()?.is_none();
        let tables = if is_stripped { elf.dynamic_symbol_table() } else { elf.symbol_table() };
        let symbols = tables.ok()?.into_iter().flat_map(|(symbols, names)| {
            let named = symbols.iter().filter(|symbol| matches!(symbol.st_symtype(), STT_FUNC | STT_OBJECT));
            named.filter_map(move |symbol| {
                let first = symbol.st_value.checked_sub(start)?;
                Some((
                    first..first.checked_add(symbol.st_size)?,
                    names.get(symbol.st_name as usize).ok()?.into(),
                ))
            })
        });
        Some(Self { length: end.checked_sub(start)?, symbols: symbols.collect() })
    }
}

fn demangle(name: &str) -> String {
    if let Ok(name) = rustc_demangle::try_demangle(name) {
        return format!("{name:#}");
    }
    // Compilers tell statics and clones apart by suffixes such as `.0` and `.constprop.0`.
    let name = name.split(['.', '@']).next().unwrap_or(name);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle(&options).ok()).unwrap_or_else(|| name.into())
}

/// The tables that have been read so far, by path: a host's PEs share them.
#[derive(Default)]
pub struct Symbols(HashMap<String, SymbolTable>);

/// The files that a process has loaded, each with its address, in ascending order.
pub struct LoadedFiles(Vec<(u64, String)>);

impl LoadedFiles {
    pub fn of(pid: i32) -> Self {
        let maps = fs::read(format!("/proc/{pid}/maps")).unwrap_or_default();
        let file = |line: &str| {
            let path = &line[line.find('/')?..];
            let is_start = line.split(' ').nth(2)?.bytes().all(|digit| digit == b'0');
            let address = u64::from_str_radix(line.split('-').next()?, 16).ok()?;
            (is_start && !path.ends_with(" (deleted)") && !path.starts_with("/dev/"))
                .then(|| (address, path.into()))
        };
        Self(String::from_utf8_lossy(&maps).lines().filter_map(file).collect())
    }

    /// The file that `address` would be in, and how far into it. Statics that have been moved to shared memory
    /// are no longer mapped from their file, so this goes by where each file starts.
    fn locate(&self, address: u64) -> Option<(&str, u64)> {
        self.0.iter().rfind(|(start, _)| *start <= address).map(|(start, path)| (&**path, address - start))
    }
}

impl Symbols {
    /// The symbol that covers `address`, and how far into it that is.
    fn find(&mut self, files: &LoadedFiles, address: u64) -> Option<(String, u64)> {
        let (path, offset) = files.locate(address)?;
        let table = self.0.entry(path.into()).or_insert_with(|| SymbolTable::read(path).unwrap_or_default());
        let (range, name) =
            table.symbols.iter().find(|(range, _)| offset < table.length && range.contains(&offset))?;
        Some((demangle(name), offset - range.start))
    }

    /// The static variable at `address`.
    pub fn variable(&mut self, files: &LoadedFiles, address: u64) -> Option<String> {
        let (name, offset) = self.find(files, address)?;
        Some(if offset == 0 { name } else { format!("{name} + {offset} bytes") })
    }

    /// The innermost of `callers` that is the user's own.
    pub fn caller(&mut self, files: &LoadedFiles, callers: &[u64]) -> Option<String> {
        let is_libshmem =
            |path: &str| path.rsplit('/').next().is_some_and(|file| file.starts_with("libshmem.so"));
        // A return address can lie just past the end of the function that made the call.
        for address in callers.iter().map(|address| address.saturating_sub(1)) {
            if !is_libshmem(files.locate(address)?.0) {
                let (name, _) = self.find(files, address)?;
                let is_ours = |path: &str| LIBRARY.iter().any(|start| path.starts_with(start));
                if !name.trim_start_matches('<').split(" as ").any(is_ours) {
                    return Some(name);
                }
            }
        }
        None
    }
}
