//! What an executable or a shared library says of its offsets.

use std::cell::OnceCell;
use std::fs::File;
use std::ops::Range;

use addr2line::Loader;
use elf::ElfStream;
use elf::abi::{PT_LOAD, STT_FUNC, STT_OBJECT};
use elf::endian::AnyEndian;

use crate::Frame;

/// One that cannot be read says nothing.
#[derive(Default)]
pub struct Object {
    path: String,
    /// The address, by the file's own reckoning, from which offsets count.
    start: u64,
    /// In ascending order.
    symbols: Vec<(Range<u64>, String)>,
    debug_information: OnceCell<Option<Loader>>,
}

impl Object {
    pub fn read(path: &str) -> Self {
        Self::try_read(path).unwrap_or_default()
    }

    fn try_read(path: &str) -> Option<Self> {
        let mut elf = ElfStream::<AnyEndian, _>::open_stream(File::open(path).ok()?).ok()?;
        let loaded = elf.segments().iter().filter(|segment| segment.p_type == PT_LOAD);
        let start = loaded.map(|segment| segment.p_vaddr.wrapping_sub(segment.p_offset)).min()?;
        let is_stripped = elf.symbol_table().ok()?.is_none();
        let tables = if is_stripped { elf.dynamic_symbol_table() } else { elf.symbol_table() };
        let symbols = tables.ok()?.into_iter().flat_map(|(symbols, names)| {
            let named = symbols
                .iter()
                .filter(|it| it.st_size > 0 && matches!(it.st_symtype(), STT_FUNC | STT_OBJECT));
            named.filter_map(move |symbol| {
                let first = symbol.st_value.checked_sub(start)?;
                Some((
                    first..first.checked_add(symbol.st_size)?,
                    names.get(symbol.st_name as usize).ok()?.into(),
                ))
            })
        });
        let mut symbols: Vec<(Range<u64>, String)> = symbols.collect();
        symbols.sort_by_key(|(range, _)| range.start);
        Some(Self { path: path.into(), start, symbols, debug_information: OnceCell::new() })
    }

    /// The symbol that covers `offset`, and how far into it that is.
    pub fn symbol(&self, offset: u64) -> Option<(String, u64)> {
        let (range, name) =
            self.symbols[..self.symbols.partition_point(|(range, _)| range.start <= offset)].last()?;
        range.contains(&offset).then(|| (demangle(name), offset - range.start))
    }

    /// The functions that the instruction at `offset` is in, from the innermost inlined one outwards.
    pub fn frames(&self, offset: u64) -> Vec<Frame> {
        let symbol = || self.symbol(offset).map(|(name, _)| name);
        let loader = self.debug_information.get_or_init(|| Loader::new(&self.path).ok());
        let mut found = loader.as_ref().and_then(|loader| loader.find_frames(self.start + offset).ok());
        let mut frames = Vec::new();
        while let Some(frame) = found.as_mut().and_then(|frames| frames.next().ok()?) {
            let name = frame.function.and_then(|name| Some(demangle(&name.raw_name().ok()?)));
            let line = frame.location.and_then(|at| Some((at.file?.into(), at.line?)));
            frames.extend(name.or_else(symbol).map(|function| Frame { function, line }));
        }
        if frames.is_empty() {
            frames.extend(symbol().map(|function| Frame { function, line: None }));
        }
        frames
    }
}

fn demangle(name: &str) -> String {
    if let Ok(name) = rustc_demangle::try_demangle(name) {
        return format!("{name:#}");
    }
    // Compilers tell statics and clones apart by suffixes such as `.0` and `.constprop.0`.
    let name = name.split(['.', '@']).find(|part| !part.is_empty()).unwrap_or(name);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle(&options).ok()).unwrap_or_else(|| name.into())
}
