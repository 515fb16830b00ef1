//! Where the executable lies in memory, and copying its data without touching what the program has not.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::FileExt;
use std::slice;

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
        unsafe extern "C" fn first(object: *mut libc::dl_phdr_info, _: usize, image: *mut c_void) -> c_int {
            // SAFETY: the loader passes a valid description, and `image` is the variable below.
            unsafe {
                let headers = slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
                *image.cast() = Image::from_headers((*object).dlpi_addr as usize, headers);
            }
            1
        }
        let mut image = Self::default();
        // SAFETY: the callback matches its argument. It stops at the first object, which is the executable.
        unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut image).cast()) };
        image
    }

    fn from_headers(bias: usize, headers: &[libc::Elf64_Phdr]) -> Self {
        let page = page_size();
        let span = |header: &libc::Elf64_Phdr| Span {
            start: bias + header.p_vaddr as usize,
            len: header.p_memsz as usize,
        };
        let relro = headers.iter().find(|header| header.p_type == libc::PT_GNU_RELRO).map(span);
        let mut image = Self { read_only: relro.into_iter().collect(), ..Self::default() };
        for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD) {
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
        let has_c_library = headers.iter().all(|header| header.p_type != libc::PT_INTERP);
        Self { fingerprint: hasher.finish(), has_c_library, ..image }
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
        let pagemap = File::open("/proc/self/pagemap").ok();
        for &span in &self.writable {
            let blank = self.blank.iter().find(|blank| blank.end() == span.end());
            let blank = blank.copied().unwrap_or(Span { start: span.end(), len: 0 });
            self.write(file, Span { start: span.start, len: span.len - blank.len })?;
            for_each_touched_page(pagemap.as_ref(), blank, |page| self.write_unless_zero(file, page))?;
        }
        write_at(file, self.relocated, self.extent().len)
    }

    /// Copies one page of the data to `file`, where a hole does as well for a page of zeros.
    pub fn write_unless_zero(&self, file: &File, page: Span) -> io::Result<()> {
        // SAFETY: the page is mapped. Volatile reads cannot become a `memcmp` that a sanitizer intercepts.
        let is_zero = |address| unsafe { (address as *const u64).read_volatile() } == 0;
        if (page.start..page.end()).step_by(8).all(is_zero) { Ok(()) } else { self.write(file, page) }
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

/// Visits the pages of `span` that are in memory or swapped out, or all of them if the kernel will not tell.
pub fn for_each_touched_page(
    pagemap: Option<&File>,
    span: Span,
    mut visit: impl FnMut(Span) -> io::Result<()>,
) -> io::Result<()> {
    const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
    const BATCH: usize = 2048;
    let page = page_size();
    let (first, end) = (span.start / page, span.end() / page);
    for batch in (first..end).step_by(BATCH) {
        let mut entries = [[0; 8]; BATCH];
        let entries = &mut entries[..BATCH.min(end - batch)];
        let known = pagemap
            .is_some_and(|map| map.read_exact_at(entries.as_flattened_mut(), batch as u64 * 8).is_ok());
        for (number, &entry) in (batch..).zip(entries.iter()) {
            if !known || u64::from_ne_bytes(entry) & PRESENT_OR_SWAPPED != 0 {
                visit(Span { start: number * page, len: page })?;
            }
        }
    }
    Ok(())
}
