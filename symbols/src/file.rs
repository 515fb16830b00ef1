//! What an executable or a shared library says of its offsets.

use std::cell::OnceCell;
use std::fs::File;
use std::ops::Range;

use addr2line::Loader;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectSegment, ObjectSymbol, ReadCache, SymbolKind};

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
    pub fn read(path: &str) -> Option<Self> {
        let bytes = ReadCache::new(File::open(path).ok()?);
        let elf = ElfFile64::<Endianness, _>::parse(&bytes).ok()?;
        let start =
            elf.segments().map(|segment| segment.address().wrapping_sub(segment.file_range().0)).min()?;
        let table = if elf.symbol_table().is_some() { elf.symbols() } else { elf.dynamic_symbols() };
        let named =
            table.filter(|it| it.size() > 0 && matches!(it.kind(), SymbolKind::Text | SymbolKind::Data));
        let mut symbols: Vec<(Range<u64>, String)> = named
            .filter_map(|symbol| {
                let first = symbol.address().checked_sub(start)?;
                Some((first..first.checked_add(symbol.size())?, symbol.name().ok()?.into()))
            })
            .collect();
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
