//! The pages behind the heap: which have been touched, giving them back, and making them huge.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;
use rustix::param::page_size;

use crate::Span;
use crate::mapping::HUGE_PAGE;

/// Below this many bytes, asking the kernel which pages are touched costs more than it can save.
const WORTH_ASKING: usize = 1 << 20;

/// The pages of a mapped memory file. Spans given to it must lie in the mapping.
pub struct Pages {
    /// Only the file can tell a hole from a page that is swapped out.
    file: ManuallyDrop<File>,
    /// Tells whether the program has closed the descriptor, which may be another file's by now.
    identity: (u64, u64),
    start: usize,
}

impl Pages {
    /// The pages of `file`, whose first byte is mapped at `start`.
    pub(crate) fn new(file: &File, start: usize) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self {
            file: ManuallyDrop::new(file.try_clone()?),
            identity: (metadata.dev(), metadata.ino()),
            start,
        })
    }

    pub(crate) fn file(&self) -> Option<&File> {
        let metadata = self.file.metadata().ok()?;
        ((metadata.dev(), metadata.ino()) == self.identity).then_some(&self.file)
    }

    /// The first address from `from` on that may have been touched.
    fn next_touched(&self, file: &File, from: usize) -> usize {
        match seek(file, SeekFrom::Data((from - self.start) as u64)) {
            Ok(offset) => self.start + offset as usize,
            Err(Errno::NXIO) => usize::MAX,
            Err(_) => from,
        }
    }

    /// Asks for a huge page behind each range in `starts` that is wholly in memory already, and removes those.
    pub fn collapse_full(&self, starts: &mut BTreeSet<usize>) {
        let (file, mut touched) = ((!starts.is_empty()).then(|| self.file()).flatten(), 0);
        starts.retain(|&start| {
            // The last page rules out most ranges, and one system call passes over any number of untouched ones.
            let last = start + HUGE_PAGE - page_size();
            if touched < last {
                touched = file.map_or(last, |file| self.next_touched(file, last));
            }
            let full = touched == last && resident_len(start, HUGE_PAGE) == HUGE_PAGE;
            if full {
                collapse(start);
            }
            !full
        });
    }

    /// The parts of `span` that may hold anything but zeros, in ascending order.
    fn touched(&self, span: Span) -> Vec<Span> {
        let Some(file) = (span.len >= WORTH_ASKING).then(|| self.file()).flatten() else { return vec![span] };
        let (mut runs, mut next) = (Vec::<Span>::new(), span.start);
        while next < span.end() {
            let start = self.next_touched(file, next);
            if start >= span.end() {
                break;
            }
            // Seeking the next hole could scan far beyond the span, and a page in memory is no hole.
            let page = start / page_size() * page_size();
            let room = (span.end() - page).next_multiple_of(page_size()).min(HUGE_PAGE);
            next = span.end().min(page + resident_len(page, room).max(page_size()));
            match runs.last_mut() {
                Some(last) if last.end() == start => last.len = next - last.start,
                _ => runs.push(Span { start, len: next - start }),
            }
        }
        runs
    }

    /// Fills `span` with zeros, leaving untouched pages untouched.
    ///
    /// # Safety
    /// Nothing else may be using the span.
    pub unsafe fn zero(&self, span: Span) {
        // SAFETY: the run lies in the span.
        let zero = |run: Span| unsafe { (run.start as *mut u8).write_bytes(0, run.len) };
        if span.len < WORTH_ASKING { zero(span) } else { self.touched(span).into_iter().for_each(zero) }
    }

    /// Copies `source` to `dest`, which may overlap it from below, leaving untouched pages of both untouched.
    ///
    /// # Safety
    /// Nothing else may be using either.
    pub unsafe fn copy(&self, dest: usize, source: Span) {
        let mut done = 0;
        for run in self.touched(source).into_iter().chain([Span { start: source.end(), len: 0 }]) {
            let offset = run.start - source.start;
            // SAFETY: both ranges lie in the caller's. Going upwards overwrites only what has been copied.
            unsafe {
                self.zero(Span { start: dest + done, len: offset - done });
                std::ptr::copy(run.start as *const u8, (dest + offset) as *mut u8, run.len);
            }
            done = offset + run.len;
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if self.file().is_some() {
            // SAFETY: the file is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) }
        }
    }
}

/// Gives the whole pages within `span`, of a memory file, back to the system.
///
/// # Safety
/// Nothing may rely on what they hold, and no network may have pinned them.
pub unsafe fn release(span: Span) {
    let (start, end) = (span.start.next_multiple_of(page_size()), span.end() / page_size() * page_size());
    // Through the C library, where an MPI in the same program watches for memory that leaves its registration cache.
    // SAFETY: the caller gives the pages up. Failure only leaves them in place.
    unsafe { libc::madvise(start as *mut c_void, end.saturating_sub(start), libc::MADV_REMOVE) };
}

/// How many of the `len` bytes of whole pages at `start`, at most a huge page, come before one that is not in memory.
fn resident_len(start: usize, len: usize) -> usize {
    let mut pages = [0; HUGE_PAGE / 4096];
    // SAFETY: there is a byte for each page of the range. A failure leaves them zero.
    unsafe { libc::mincore(start as *mut c_void, len, pages.as_mut_ptr()) };
    pages.iter().take_while(|&&page| page & 1 == 1).count() * page_size()
}

/// This works even where shared memory gets no huge pages by itself. Kernels before 6.1 refuse, which is harmless.
fn collapse(start: usize) -> bool {
    const MADV_COLLAPSE: i32 = 25;
    // SAFETY: this advice changes no memory.
    unsafe { libc::madvise(start as *mut c_void, HUGE_PAGE, MADV_COLLAPSE) == 0 }
}

/// Commits `span` as huge pages for as long as the kernel gives them, and returns how many bytes it did.
///
/// # Safety
/// The span must be mapped, and start at a multiple of [`HUGE_PAGE`].
pub unsafe fn commit_huge(span: Span) -> usize {
    let commit = |start: &usize| {
        // SAFETY: the caller vouches for the address. A range with no page at all cannot be collapsed.
        unsafe { (*start as *const u8).read_volatile() };
        collapse(*start)
    };
    (0..span.len / HUGE_PAGE).map(|page| span.start + page * HUGE_PAGE).take_while(commit).count() * HUGE_PAGE
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mapping::{Mapping, memory_file};

    const LEN: usize = 8 << 20;

    fn committed(file: &File) -> usize {
        file.metadata().unwrap().blocks() as usize * 512
    }

    #[test]
    fn only_full_ranges_are_made_huge() {
        let file = memory_file(c"test", 8 * HUGE_PAGE).unwrap();
        let mapping = Mapping::aligned(&file, 8 * HUGE_PAGE, 0, HUGE_PAGE).unwrap();
        let at = |range: usize| mapping.start() + range * HUGE_PAGE;
        let page = page_size();
        for (start, end) in [(at(0), at(1) - page), (at(3) + page, at(6) + page)] {
            // SAFETY: the bytes lie in the mapping.
            unsafe { (start as *mut u8).write_bytes(1, end - start) };
        }
        let (before, mut starts) = (committed(&file), (0..8).map(at).collect());
        Pages::new(&file, mapping.start()).unwrap().collapse_full(&mut starts);
        assert_eq!((starts, committed(&file)), ([0, 1, 2, 3, 6, 7].map(at).into(), before));
    }

    #[test]
    fn just_the_huge_pages_that_are_reported_are_mapped() {
        let file = memory_file(c"test", LEN).unwrap();
        let mapping = Mapping::aligned(&file, LEN, 0, HUGE_PAGE).unwrap();
        // SAFETY: the span lies in the mapping, which is aligned.
        let huge = unsafe { commit_huge(Span { start: mapping.start(), len: LEN - 1 }) };
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let entry = maps.split_once(&format!("\n{:x}-", mapping.start())).unwrap().1;
        let kib = entry.split_once("ShmemPmdMapped:").unwrap().1.split_whitespace().next().unwrap();
        assert!(huge < LEN && kib.parse() == Ok(huge >> 10), "{huge} bytes, but {kib} KiB");
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn a_sparse_copy_is_a_copy(
            marks in prop::collection::vec((0..LEN - 20_000, 1..20_000usize), 0..12),
            (source, len) in (0..LEN / 2, 1..LEN / 2),
            below in 0..LEN / 2,
        ) {
            let file = memory_file(c"test", LEN).unwrap();
            let mapping = Mapping::at(&file, 0, LEN).unwrap();
            let (start, dest, mut model) = (mapping.start(), source.saturating_sub(below), vec![0u8; LEN]);
            // SAFETY: every range lies in the mapping, which nothing else uses.
            unsafe {
                for (value, &(offset, len)) in (1..).zip(&marks) {
                    ((start + offset) as *mut u8).write_bytes(value, len);
                    model[offset..offset + len].fill(value);
                }
                let before = committed(&file);
                Pages::new(&file, start).unwrap().copy(start + dest, Span { start: start + source, len });
                model.copy_within(source..source + len, dest);
                prop_assert!(committed(&file) <= 3 * before + 2 * WORTH_ASKING * (marks.len() + 1).min(3));
                prop_assert!(std::slice::from_raw_parts(start as *const u8, LEN) == model);
                release(Span { start, len: LEN });
            }
            prop_assert_eq!(committed(&file), 0);
        }
    }
}
