//! The accesses that a word of memory remembers.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

/// The bytes that share a shadow.
pub(crate) const WORD: usize = 8;

/// A byte of the job's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a PE's symmetric memory, however the caller counts its bytes.
    Symmetric {
        /// The PE.
        pe: u32,
        /// The byte.
        offset: usize,
    },
    /// At any other address of this process.
    Private(usize),
}

impl Location {
    /// The byte that is `bytes` further on.
    #[inline(always)]
    pub fn shifted(self, bytes: isize) -> Self {
        match self {
            Self::Symmetric { pe, offset } => {
                Self::Symmetric { pe, offset: offset.wrapping_add_signed(bytes) }
            }
            Self::Private(address) => Self::Private(address.wrapping_add_signed(bytes)),
        }
    }

    /// A number for it that differs between PEs, apart from private addresses.
    #[inline(always)]
    pub fn number(self) -> usize {
        match self {
            Self::Symmetric { pe, offset } => (pe as usize + 1) << 48 | offset,
            Self::Private(address) => address,
        }
    }

    /// The bytes of its word that `len` bytes from here touch, as a mask, and how many those are.
    #[inline(always)]
    pub(crate) fn bytes(self, len: usize) -> (u8, usize) {
        let first = self.number() % WORD;
        let count = len.min(WORD - first);
        ((((1_u32 << count) - 1) << first) as u8, count)
    }
}

/// One access: from the top, its epoch, the number of its origin, whether it has been seen to arrive, and its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u64);

impl Cell {
    pub const EMPTY: Self = Self(0);
    /// No access, but a sign that writes to the word have been pushed out to the table of spilled ones.
    pub const SPILLED: Self = Self(0xff);
    pub const ORIGINS: usize = 1 << 20;
    pub const EPOCHS: u64 = 1 << 35;
    const SEEN: u64 = 1 << 8;

    #[inline(always)]
    pub fn new(epoch: u64, origin: u32, bytes: u8) -> Self {
        Self(epoch << 29 | u64::from(origin) << 9 | u64::from(bytes))
    }

    #[inline(always)]
    pub fn epoch(self) -> u64 {
        self.0 >> 29
    }

    #[inline(always)]
    pub fn origin(self) -> u32 {
        (self.0 >> 9) as u32 % Self::ORIGINS as u32
    }

    #[inline(always)]
    pub fn bytes(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn with_bytes(self, bytes: u8) -> Self {
        Self(self.0 | u64::from(bytes))
    }

    #[inline(always)]
    pub fn is_seen(self) -> bool {
        self.0 & Self::SEEN != 0
    }

    pub fn seen(self) -> Self {
        Self(self.0 | Self::SEEN)
    }

    /// Whether the two differ at most in their bytes.
    #[inline(always)]
    pub fn is_part_of_same(self, other: Self) -> bool {
        (self.0 ^ other.0) >> 8 == 0
    }
}

pub(crate) type Cells = [Cell; 4];

/// The cells of a word. Writing one releases, so that whoever reads it can look up its origin and its clock.
#[repr(C, align(32))]
pub(crate) struct Shadow([AtomicU64; 4]);

impl Shadow {
    #[inline(always)]
    pub fn load(&self) -> Cells {
        self.0.each_ref().map(|cell| Cell(cell.load(Acquire)))
    }

    #[inline(always)]
    pub fn store(&self, index: usize, cell: Cell) {
        self.0[index].store(cell.0, Release);
    }

    /// Stores the cells that differ.
    #[inline(always)]
    pub fn change(&self, before: Cells, after: Cells) {
        (0..after.len())
            .filter(|&index| before[index] != after[index])
            .for_each(|index| self.store(index, after[index]));
    }

    #[inline(always)]
    pub fn exchange(&self, index: usize, old: Cell, new: Cell) -> bool {
        self.0[index].compare_exchange(old.0, new.0, Release, Relaxed).is_ok()
    }
}

pub(crate) const PAGE: usize = 4096;
const FAN_OUT: usize = 1 << 18;

/// A level of a page table. Its entries are made on demand, as zeros.
#[repr(transparent)]
struct Level<T, const N: usize = FAN_OUT>([AtomicPtr<T>; N]);

impl<T, const N: usize> Level<T, N> {
    #[inline(always)]
    fn get(&self, index: usize, create: bool) -> Option<&T> {
        let entry = self.0.get(index)?;
        // SAFETY: an entry is null, or owns its value until the level is dropped.
        unsafe { entry.load(Acquire).as_ref().or_else(|| create.then(|| &*Self::fill(entry))) }
    }

    #[cold]
    fn fill(entry: &AtomicPtr<T>) -> *mut T {
        // SAFETY: `T` is a level or a page, and zeros are valid for both.
        let new = Box::into_raw(unsafe { Box::<T>::new_zeroed().assume_init() });
        let outcome = entry.compare_exchange(ptr::null_mut(), new, AcqRel, Acquire);
        // SAFETY: another thread came first, so nobody has seen this one.
        outcome.inspect_err(|_| drop(unsafe { Box::from_raw(new) })).err().unwrap_or(new)
    }
}

impl<T, const N: usize> Drop for Level<T, N> {
    fn drop(&mut self) {
        for entry in self.0.iter_mut().map(AtomicPtr::get_mut).filter(|entry| !entry.is_null()) {
            // SAFETY: it came from a box.
            drop(unsafe { Box::from_raw(*entry) });
        }
    }
}

/// The shadows of this process's private memory, for the pages that have needed any.
pub(crate) struct PrivateShadows(Level<Level<Level<[Shadow; PAGE / WORD]>>, 1>);

impl PrivateShadows {
    pub fn new() -> Self {
        Self(Level([AtomicPtr::default()]))
    }

    /// The shadows from the word of `address` to the end of its page.
    #[inline(always)]
    pub fn from(&self, address: usize, create: bool) -> Option<&[Shadow]> {
        let page = address / PAGE;
        Some(
            &self.0.get(0, create)?.get(page / FAN_OUT, create)?.get(page % FAN_OUT, create)?
                [address % PAGE / WORD..],
        )
    }
}
