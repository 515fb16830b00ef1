//! The segments of every PE on a host, in one mapping.
//!
//! The host's file is sparse: a header, then each PE's runtime segment and heap at a fixed stride. Statics
//! live in a file for each PE (see [`statics`]), which a neighbour maps at init, or else when it first needs it.
//! How the files get from PE to PE is the launcher's business.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::mapping::{self, HUGE_PAGE, Mapping};
use crate::pages::Pages;
use crate::segment::{Caller, Segment};
use crate::{Error, Span, statics};

/// The alignment of each PE's own heap, and so the largest that an allocation can have on every PE.
pub const MAX_ALIGNMENT: usize = 1 << 30;

/// Gives the files behind the statics of the first one or more of the PEs with these indices.
type FetchStatics = Box<dyn Fn(&[usize]) -> io::Result<Vec<OwnedFd>> + Send + Sync>;

/// The shape of a host's memory, and one PE's place in it.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The PEs that share the memory.
    pub pes: usize,
    /// This PE's index among them.
    pub index: usize,
    /// The bytes in each heap. The first PE's choice holds for all.
    pub heap_len: usize,
    /// The bytes in each runtime segment, which the first PE also chooses.
    pub runtime_len: usize,
}

/// The start of the host's file. A [`statics::Description`] for each PE follows it.
#[repr(C, align(64))]
struct Header {
    /// The lengths of a heap and of a runtime segment, which are read from the file before it is mapped.
    _lengths: [usize; 2],
    failed: AtomicBool,
}

impl Layout {
    fn header_len(&self) -> usize {
        (size_of::<Header>() + self.pes * size_of::<statics::Description>()).next_multiple_of(HUGE_PAGE)
    }

    fn heap_offset(&self) -> usize {
        self.runtime_len.next_multiple_of(HUGE_PAGE)
    }

    /// The stride between PEs and the length of the file, unless they overflow.
    fn extent(&self) -> Option<(usize, usize)> {
        // The spare page keeps a misaligned store at the very end of a heap out of the next PE's flags.
        let stride =
            self.heap_len.checked_add(self.heap_offset() + 4096)?.checked_next_multiple_of(HUGE_PAGE)?;
        let len = stride.checked_mul(self.pes)?.checked_add(self.header_len())?;
        isize::try_from(len).is_ok().then_some((stride, len))
    }

    /// The bytes in the host's file, or the most that there could be.
    pub fn file_len(&self) -> usize {
        self.extent().map_or(usize::MAX, |(_, len)| len)
    }

    /// The bytes of address space that a PE needs to map that file and its neighbours' statics.
    pub fn address_space(&self) -> usize {
        self.file_len().saturating_add(self.alignment() + self.pes * statics::extent().len)
    }

    fn alignment(&self) -> usize {
        self.heap_len.clamp(HUGE_PAGE, MAX_ALIGNMENT).next_power_of_two()
    }

    fn too_large(&self, cause: io::Error) -> Error {
        if cause.raw_os_error() == Some(libc::EMFILE) {
            return Error::System { action: "make the symmetric heap", cause };
        }
        Error::TooLarge { pes: self.pes, heap_len: self.heap_len, cause }
    }
}

/// One PE's view of its own symmetric memory and its neighbours'.
pub struct Memory {
    layout: Layout,
    mapping: Mapping,
    pages: Pages,
    first_pe: usize,
    stride: usize,
    statics: Box<[OnceLock<Mapping>]>,
    /// Where the statics that are not mapped yet can be had, and how often that has been asked.
    fetch: Option<FetchStatics>,
    fetches: AtomicUsize,
}

impl Memory {
    /// Makes the host's file, for its first PE. A neighbour's statics can be reached only once it has its own `Memory`.
    pub fn create(layout: Layout) -> Result<(Self, File), Error> {
        let (_, len) = layout.extent().ok_or_else(|| layout.too_large(io::ErrorKind::OutOfMemory.into()))?;
        let file = mapping::memory_file(c"shmem-heaps", len).map_err(|cause| layout.too_large(cause))?;
        let lengths = [layout.heap_len, layout.runtime_len].map(usize::to_ne_bytes);
        file.write_all_at(lengths.as_flattened(), 0).map_err(Error::during("make the symmetric heap"))?;
        Ok((Self::map(&file, layout)?, file))
    }

    /// Maps the host's file, as its first PE laid it out.
    pub fn open(file: OwnedFd, mut layout: Layout) -> Result<Self, Error> {
        let (file, mut lengths) = (File::from(file), [0usize.to_ne_bytes(); 2]);
        file.read_exact_at(lengths.as_flattened_mut(), 0)
            .map_err(Error::during("read the symmetric heap's file"))?;
        [layout.heap_len, layout.runtime_len] = lengths.map(usize::from_ne_bytes);
        Self::map(&file, layout)
    }

    fn map(file: &File, layout: Layout) -> Result<Self, Error> {
        let (stride, len) =
            layout.extent().ok_or_else(|| layout.too_large(io::ErrorKind::OutOfMemory.into()))?;
        let own_heap = layout.header_len() + layout.index * stride + layout.heap_offset();
        let mapping = Mapping::aligned(file, len, own_heap, layout.alignment())
            .map_err(|cause| layout.too_large(cause))?;
        let first_pe = mapping.start() + layout.header_len();
        let statics = (0..layout.pes).map(|_| OnceLock::new()).collect();
        let pages =
            Pages::new(file, mapping.start()).map_err(Error::during("keep the symmetric heap's file"))?;
        let memory =
            Self { layout, mapping, pages, first_pe, stride, statics, fetch: None, fetches: 0.into() };
        memory.description(layout.index).announce();
        Ok(memory)
    }

    /// Has `fetch` asked for the statics that have not been [adopted](Self::adopt_statics) when they are first needed.
    pub fn fetching(self, fetch: FetchStatics) -> Self {
        Self { fetch: Some(fetch), ..self }
    }

    /// This PE's heap.
    #[inline]
    pub fn heap(&self) -> Span {
        Span {
            start: self.runtime_of(self.layout.index) + self.layout.heap_offset(),
            len: self.layout.heap_len,
        }
    }

    /// The pages behind the heaps.
    #[inline]
    pub fn pages(&self) -> &Pages {
        &self.pages
    }

    /// This PE's runtime segment.
    #[inline]
    pub fn runtime(&self) -> Span {
        Span { start: self.runtime_of(self.layout.index), len: self.layout.runtime_len }
    }

    #[inline]
    fn runtime_of(&self, index: usize) -> usize {
        self.first_pe + index * self.stride
    }

    /// The segment and offset of `len` bytes at `address`, if they lie in any writable segment.
    #[inline]
    pub fn locate(&self, address: usize, len: usize) -> Option<(Segment, usize)> {
        self.locate_for(Caller::Library, address, len)
    }

    /// The segment and offset of `len` bytes at `address`, if they lie in a segment that `caller` may write to.
    #[inline]
    pub fn locate_for(&self, caller: Caller, address: usize, len: usize) -> Option<(Segment, usize)> {
        self.search(|segment| segment.is_open_to(caller) && segment.is_writable(), address, len)
    }

    /// The segment and offset of `len` bytes at `address`, if they lie in a segment that `caller` may read.
    ///
    /// The executable's other constants are in none, but read the same on every PE: see [`statics::is_constant`].
    #[inline]
    pub fn locate_to_read(&self, caller: Caller, address: usize, len: usize) -> Option<(Segment, usize)> {
        self.search(|segment| segment.is_open_to(caller), address, len)
    }

    #[inline(always)]
    fn search(
        &self,
        wanted: impl Fn(Segment) -> bool,
        address: usize,
        len: usize,
    ) -> Option<(Segment, usize)> {
        let offset_in = |segment| match segment {
            Segment::Heap => self.heap().offset_of(address, len),
            Segment::Statics => statics::offset_of(address, len),
            Segment::Runtime => self.runtime().offset_of(address, len),
            Segment::Relocated => statics::relocated().offset_of(address, len),
        };
        Segment::ALL
            .into_iter()
            .filter(|&segment| wanted(segment))
            .find_map(|segment| Some((segment, offset_in(segment)?)))
    }

    /// This PE's copy of `segment` as one unbroken mapping: what a network registers.
    pub fn region(&self, segment: Segment) -> Result<Span, Error> {
        let (offset, len) = match segment {
            Segment::Heap => return Ok(self.heap()),
            Segment::Runtime => return Ok(self.runtime()),
            Segment::Statics => (0, statics::extent().len),
            Segment::Relocated => (statics::extent().len, statics::relocated().len),
        };
        // The executable's own mapping may have gaps, so this is a second one of the same file.
        Ok(if len == 0 {
            Span::default()
        } else {
            Span { start: self.statics_of(self.layout.index)? + offset, len }
        })
    }

    /// Where this process sees a segment of the PE at `index` on this host.
    #[inline]
    pub fn base(&self, segment: Segment, index: usize) -> Result<usize, Error> {
        assert!(index < self.layout.pes);
        match segment {
            Segment::Heap => Ok(self.runtime_of(index) + self.layout.heap_offset()),
            Segment::Runtime => Ok(self.runtime_of(index)),
            Segment::Statics if index == self.layout.index => Ok(statics::extent().start),
            Segment::Statics => self.statics_of(index),
            Segment::Relocated => Ok(self.statics_of(index)? + statics::extent().len),
        }
    }

    fn statics_of(&self, index: usize) -> Result<usize, Error> {
        self.description(index).check()?;
        if self.statics[index].get().is_none() {
            self.fetch_statics(index).map_err(Error::during("map its static variables"))?;
        }
        self.statics[index].get().map(Mapping::start).ok_or(Error::StaticsClosed)
    }

    /// Maps the statics of `index`. A PE that keeps coming here gets ever more of the others near it too, or a host
    /// whose PEs all talk to each other would make as many requests of its one agent as it has pairs.
    #[cold]
    fn fetch_statics(&self, index: usize) -> io::Result<()> {
        let _whole = hooks::Uncancellable::begin();
        if index == self.layout.index {
            let own =
                statics::backing_file().ok_or_else(|| io::Error::other("the program closed their file"))?;
            return self.adopt_statics(index, own.as_fd().try_clone_to_owned()?);
        }
        let Some(fetch) = &self.fetch else { return Ok(()) };
        // Relaxed: the count is only a guess at what will be wanted.
        let block = 1 << self.fetches.fetch_add(1, Ordering::Relaxed).saturating_sub(1).min(5);
        let near = (index / block * block..self.layout.pes).take(block).filter(|&other| {
            other != index && self.statics[other].get().is_none() && self.description(other).check().is_ok()
        });
        let wanted: Vec<usize> = [index].into_iter().chain(near).collect();
        let files = fetch(&wanted)?;
        wanted.into_iter().zip(files).try_for_each(|(index, file)| self.adopt_statics(index, file))
    }

    /// Maps `file` as the statics of the PE at `index`.
    pub fn adopt_statics(&self, index: usize, file: OwnedFd) -> io::Result<()> {
        let file = File::from(file);
        let mapping = Mapping::at(&file, 0, file.metadata()?.len() as usize)?;
        self.statics[index].get_or_init(|| mapping);
        Ok(())
    }

    fn description(&self, index: usize) -> &statics::Description {
        let table = (self.mapping.start() + size_of::<Header>()) as *const statics::Description;
        // SAFETY: the header has an entry for every PE, made of atomics for which zero is valid.
        unsafe { &*table.add(index) }
    }

    /// Maps `len` sparse bytes beyond the heaps, which all the neighbours share. They must all ask for the same length.
    pub fn map_more(&self, len: usize) -> io::Result<Mapping> {
        let file = self.pages.file().ok_or_else(|| io::Error::other("the program closed the heap's file"))?;
        mapping::grow(file, self.layout.file_len() + len)?;
        Mapping::at(file, self.layout.file_len(), len)
    }

    /// Whether this is the first PE on the host to fail, and so the one to say why.
    pub fn claim_failure(&self) -> bool {
        // SAFETY: the mapping starts with the header, for which zero is valid.
        let header = unsafe { &*(self.mapping.start() as *const Header) };
        // Relaxed: the flag guards no data.
        !header.failed.swap(true, Ordering::Relaxed)
    }

    /// Has core dumps hold the first `len` bytes of this PE's heap.
    pub fn dump_heap_up_to(&self, len: usize) {
        mapping::set_dumped(Span { start: self.heap().start, len }, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: Layout = Layout { pes: 2, index: 0, heap_len: 5 << 20, runtime_len: 4096 };

    #[test]
    fn neighbours_see_each_others_heaps_at_the_first_pes_size() {
        let (first, file) = Memory::create(LAYOUT).unwrap();
        let second =
            Memory::open(file.into(), Layout { index: 1, heap_len: 1, runtime_len: 1 << 30, ..LAYOUT })
                .unwrap();
        assert_eq!(second.heap().len, 5 << 20);
        assert_eq!(second.heap().start % (8 << 20), 0);
        let last = second.heap().end() - 1;
        assert_eq!(second.locate(last, 2), None);
        let (segment, offset) = second.locate(last, 1).unwrap();
        // SAFETY: both addresses are the last byte of the second heap.
        unsafe {
            (last as *mut u8).write_volatile(42);
            assert_eq!(((first.base(segment, 1).unwrap() + offset) as *const u8).read_volatile(), 42);
        }
        let flags = second.runtime().start;
        assert_eq!(second.locate(flags, 8), Some((Segment::Runtime, 0)));
        assert_eq!(second.locate_for(Caller::Program, flags, 8), None);
        assert!(second.claim_failure() && !first.claim_failure());
    }

    #[test]
    fn impossible_sizes_are_errors() {
        for heap_len in [1 << 60, 1 << 62, usize::MAX] {
            let outcome = Memory::create(Layout { heap_len, ..LAYOUT });
            assert!(matches!(outcome, Err(Error::TooLarge { .. })));
        }
    }
}
