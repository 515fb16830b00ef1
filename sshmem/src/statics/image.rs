//! Where the executable lies in memory, and copying its data without touching what the program has not.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::FileExt;
use std::slice;

use hooks::Loaded;
use rustix::mm::MapFlags;
use rustix::param::page_size;

use crate::{Span, mapping};

/// The loaded segments of the executable.
#[derive(Default)]
pub struct Image {
    /// The whole pages that stay writable after relocation, in ascending order.
    pub writable: Vec<Span>,
    /// Code and constants.
    pub read_only: Vec<Span>,
    /// The pages of constants that the loader filled in (RELRO).
    pub relocated: Span,
    /// The pages of `writable` that come from no file (`.bss`), and so are zero until touched.
    blank: Vec<Span>,
    /// A hash of the executable's layout and notes, among which is the linker's build ID.
    pub fingerprint: u64,
    /// Whether the C library is linked in, so that its variables are among the data.
    pub has_c_library: bool,
}

fn between(start: usize, end: usize) -> Option<Span> {
    (start < end).then(|| Span { start, len: end - start })
}

impl Image {
    pub fn of_executable() -> Self {
        hooks::find_loaded(|executable| Some(Self::of(executable))).unwrap_or_default()
    }

    fn of(file @ Loaded { bias, headers, .. }: Loaded) -> Self {
        let page = page_size();
        let span = |header: &libc::Elf64_Phdr| Span {
            start: bias + header.p_vaddr as usize,
            len: header.p_memsz as usize,
        };
        let relro = file.segments(libc::PT_GNU_RELRO).next().map(span);
        let mut image = Self { read_only: relro.into_iter().collect(), ..Self::default() };
        for header in file.segments(libc::PT_LOAD) {
            let segment = span(header);
            if header.p_flags & libc::PF_W == 0 {
                image.read_only.push(segment);
                continue;
            }
            let protected = relro.filter(|relro| segment.offset_of(relro.start, 0).is_some());
            let start = protected.map_or(segment.start, Span::end) / page * page;
            let filled = protected.and_then(|relro| between(relro.start / page * page, start));
            image.relocated = filled.unwrap_or(image.relocated);
            let end = segment.end().next_multiple_of(page);
            image.writable.extend(between(start, end));
            let loaded = (segment.start + header.p_filesz as usize).next_multiple_of(page);
            image.blank.extend(between(loaded.max(start), end));
        }
        let mut hasher = DefaultHasher::new();
        for header in headers {
            (header.p_vaddr, header.p_filesz, header.p_memsz).hash(&mut hasher);
            let Span { start, len } = span(header);
            if header.p_type == libc::PT_NOTE
                && image.read_only.iter().any(|it| it.offset_of(start, len).is_some())
            {
                // SAFETY: the notes lie in a loaded segment that nothing writes to.
                hasher.write(unsafe { slice::from_raw_parts(start as *const u8, len) });
            }
        }
        Self { fingerprint: hasher.finish(), has_c_library: file.is_static(), ..image }
    }

    /// From the first writable page to the last.
    pub fn extent(&self) -> Span {
        let ends = self.writable.first().zip(self.writable.last());
        ends.and_then(|(first, last)| between(first.start, last.end())).unwrap_or_default()
    }

    /// The bytes in a file that holds the data, and after it a copy of the relocated constants.
    pub fn file_len(&self) -> usize {
        self.extent().len + self.relocated.len
    }

    /// Maps `file` in place of the data.
    ///
    /// # Safety
    /// The file must be a copy of the data.
    pub unsafe fn map(&self, file: &File, sharing: MapFlags) -> io::Result<()> {
        // SAFETY: the file holds the same bytes.
        let map = |span: &Span| unsafe {
            mapping::map_over(*span, file, span.start - self.extent().start, sharing)
        };
        self.writable.iter().try_for_each(map)
    }

    /// Copies the private data and the relocated constants to `file`, leaving holes where `.bss` is untouched.
    pub fn copy_to(&self, file: &File) -> io::Result<()> {
        for &span in &self.writable {
            let blank = self.blank.iter().find(|blank| blank.end() == span.end());
            self.write(file, Span { start: span.start, len: span.len - blank.map_or(0, |blank| blank.len) })?;
        }
        self.write_touched(file, &self.blank, pagemap())?;
        write_at(file, self.relocated, self.extent().len)
    }

    /// Copies to `file` the pages of `spans` that are in memory or swapped out, or all of them if no `pagemap` tells.
    /// A hole does as well for a page of zeros.
    pub fn write_touched(&self, file: &File, spans: &[Span], pagemap: Option<File>) -> io::Result<()> {
        const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
        const BATCH: usize = 2048;
        // SAFETY: the pages are mapped. Volatile reads cannot become a `memcmp` that a sanitizer intercepts.
        let is_zero = |address| unsafe { (address as *const u64).read_volatile() } == 0;
        let len = page_size();
        for (first, end) in spans.iter().map(|span| (span.start / len, span.end() / len)) {
            for batch in (first..end).step_by(BATCH) {
                let mut entries = [[0; 8]; BATCH];
                let entries = &mut entries[..BATCH.min(end - batch)];
                let read =
                    |map: &File| map.read_exact_at(entries.as_flattened_mut(), batch as u64 * 8).is_ok();
                let known = pagemap.as_ref().is_some_and(read);
                for (start, &entry) in (batch * len..).step_by(len).zip(entries.iter()) {
                    let is_touched = !known || u64::from_ne_bytes(entry) & PRESENT_OR_SWAPPED != 0;
                    if is_touched && !(start..start + len).step_by(8).all(is_zero) {
                        self.write(file, Span { start, len })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Copies part of the data to its place in `file`.
    pub fn write(&self, file: &File, span: Span) -> io::Result<()> {
        write_at(file, span, span.start - self.extent().start)
    }
}

/// The system call is made directly: AddressSanitizer would object if libc's `pwrite` read the red zones between
/// variables.
fn write_at(file: &File, span: Span, offset: usize) -> io::Result<()> {
    let mut done = 0;
    while done < span.len {
        // SAFETY: the span is mapped, and only the kernel reads through the slice.
        let bytes = unsafe { slice::from_raw_parts((span.start + done) as *const u8, span.len - done) };
        done += rustix::io::retry_on_intr(|| rustix::io::pwrite(file, bytes, (offset + done) as u64))?;
    }
    Ok(())
}

/// What tells which pages this process has touched.
pub fn pagemap() -> Option<File> {
    File::open("/proc/self/pagemap").ok()
}
