//! The detector of one init, and where addresses are for it.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use races::{Detector, Layout, Location, MOST_PES, Stamp};
use scoll::kernel::Max;
use scoll::{Kernel, Kind};
use settings::{RACES, size};
use sshmem::{Segment, Span, statics};

use crate::base::{Call, Error};
use crate::state::Runtime;

/// The detector counts a PE's symmetric bytes through its statics and then its heap.
pub struct Job {
    pub detector: Arc<Detector>,
    pub pe: u32,
    pub pes: u32,
    pub statics: Span,
    /// The number of the heap's first byte.
    pub heap_offset: usize,
    heap: Span,
    /// From the first PE's heap to the end of the last one's, as this process maps them.
    heaps: Span,
    stride: usize,
    /// By PE, where this process maps its statics, once the program may know. They guard no data.
    aliases: Box<[AtomicUsize]>,
    /// The PEs from this one on have no alias.
    aliases_end: AtomicUsize,
    pub blocks: Mutex<Blocks>,
    /// By slot, what the members had come after when they started the latest non-blocking collective to have had its turn.
    pub starts: Mutex<BTreeMap<u16, Vec<Stamp>>>,
}

impl Job {
    /// A collective of all PEs.
    pub fn new(runtime: &Runtime, call: Call) -> Result<Self, Error> {
        let (pe, pes, memory) = (runtime.pe(), runtime.world.members().size(), runtime.node.memory());
        let refuse = |why: String| Error(format!("cannot look for races ({}): {why}", RACES.name()));
        if runtime.node.network().is_some() {
            return Err(refuse("all PEs must be on one host, and share memory there".into()));
        } else if pes > MOST_PES {
            return Err(refuse(format!("the job has {pes} PEs, and the limit is {MOST_PES}")));
        }
        let (statics, heap) = (statics::extent(), memory.heap());
        let heap_offset = runtime.world.reduce_value(
            runtime,
            call,
            Kind::Reduce,
            statics.len as u64,
            Kernel::of::<Max, u64>(),
        );
        let layout = Layout { pes, symmetric_len: heap_offset as usize + heap.len };
        let mapping = memory.map_more(layout.shared_len()).map_err(|cause| {
            let (len, variable) = (size::display(layout.shared_len()), settings::heap_variable());
            refuse(format!("cannot map {len} of address space: {cause}; set {variable} lower"))
        })?;
        let start = NonNull::new(mapping.start() as *mut u8).expect("it is mapped");
        let heap_of = |pe: u32| memory.base(Segment::Heap, pe as usize).expect("heaps are always mapped");
        Ok(Self {
            // SAFETY: the file is new at each init, and nothing else uses what lies beyond its heaps.
            detector: Arc::new(unsafe { Detector::new(layout, pe, start, mapping) }),
            pe,
            pes,
            statics,
            heap_offset: heap_offset as usize,
            heap,
            heaps: Span { start: heap_of(0), len: heap_of(pes - 1) + heap.len - heap_of(0) },
            stride: if pes > 1 { heap_of(1) - heap_of(0) } else { heap.len },
            aliases: (0..pes).map(|_| AtomicUsize::new(0)).collect(),
            aliases_end: AtomicUsize::new(0),
            blocks: Mutex::default(),
            starts: Mutex::default(),
        })
    }

    /// Whether `len` bytes at `address` are all this PE's symmetric memory.
    #[inline(always)]
    pub fn is_symmetric(&self, address: usize, len: usize) -> bool {
        self.heap.offset_of(address, len).is_some() || self.statics.offset_of(address, len).is_some()
    }

    /// The byte of `pe` that a symmetric `address` names.
    #[inline(always)]
    pub fn locate_on(&self, address: usize, pe: u32) -> Option<Location> {
        let in_heap = self.heap.offset_of(address, 1).map(|offset| self.heap_offset + offset);
        Some(Location::Symmetric { pe, offset: in_heap.or_else(|| self.statics.offset_of(address, 1))? })
    }

    /// The byte that this process has at `address`, which may have come from `shmem_ptr`.
    #[inline(always)]
    pub fn locate(&self, address: usize) -> Location {
        self.locate_on(address, self.pe).unwrap_or_else(|| {
            if let Some(offset) =
                self.heaps.offset_of(address, 1).filter(|it| it % self.stride < self.heap.len)
            {
                let pe = (offset / self.stride) as u32;
                return Location::Symmetric { pe, offset: self.heap_offset + offset % self.stride };
            }
            for (pe, alias) in (0..).zip(&self.aliases[..self.aliases_end.load(Relaxed)]) {
                let span = Span { start: alias.load(Relaxed), len: self.statics.len };
                if let Some(offset) = span.offset_of(address, 1).filter(|_| span.start != 0) {
                    return Location::Symmetric { pe, offset };
                }
            }
            Location::Private(address)
        })
    }

    /// Notes that the program may now load from and store to the statics of `pe`.
    pub fn note_pointer(&self, runtime: &Runtime, pe: u32) {
        if let Ok(start) = runtime.node.memory().base(Segment::Statics, pe as usize) {
            self.aliases[pe as usize].store(start, Relaxed);
            self.aliases_end.fetch_max(pe as usize + 1, Relaxed);
        }
    }

    /// The key of one of the library's locks, which is the same on every PE.
    pub fn key_of_lock(&self, lock: usize) -> usize {
        !self.locate_on(lock, 0).map_or(0, Location::number)
    }

    /// The key of a mutex or the like, which in symmetric memory PEs can share.
    pub fn key_of(&self, address: usize) -> usize {
        match self.locate(address) {
            Location::Private(_) => address ^ (self.pe as usize + 1).rotate_right(10),
            symmetric => symmetric.number(),
        }
    }
}

/// A block of the heap, and the call that allocated it.
#[derive(Clone, Copy)]
pub struct Allocation {
    pub offset: usize,
    pub len: usize,
    pub call: Call,
    pub site: usize,
}

/// The last block to have been in each part of the heap.
#[derive(Default)]
pub struct Blocks(BTreeMap<usize, Allocation>);

impl Blocks {
    pub fn insert(&mut self, offset: usize, len: usize, call: Call, site: usize) {
        self.0.extract_if(offset..offset + len, |_, _| true).for_each(drop);
        self.0.insert(offset, Allocation { offset, len, call, site });
    }

    pub fn at(&self, offset: usize) -> Option<Allocation> {
        self.0.range(..=offset).next_back().map(|(_, &block)| block).filter(|it| offset < it.offset + it.len)
    }
}
