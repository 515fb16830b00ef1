//! Which parts of the heap are in use. The record lies outside it, so a stray put cannot corrupt it and all of the
//! heap is the user's. The same calls give the same offsets on every PE, which makes the heap symmetric.

use std::collections::{BTreeMap, BTreeSet};

/// Blocks are whole cache lines, so two of them never slow each other down.
const GRAIN: usize = 64;

/// An allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Where it starts in the heap.
    pub offset: usize,
    /// The bytes that were asked for.
    pub len: usize,
}

/// A best-fit allocator of offsets. Each operation takes time logarithmic in the number of blocks.
#[derive(Clone, Debug, Default)]
pub struct Allocator {
    capacity: usize,
    /// Everything from here up is free. Leaving that range out of the maps makes the common case short.
    top: usize,
    used: usize,
    blocks: BTreeMap<usize, usize>,
    holes: BTreeMap<usize, usize>,
    holes_by_len: BTreeSet<(usize, usize)>,
    /// The newest block, and the start of the free range that it lies in. The fields above learn of it only at the
    /// next change, so a temporary buffer that is freed first never costs them anything.
    newest: Option<(Block, usize)>,
}

impl Allocator {
    /// The size of a heap that can hold one block of `len` bytes.
    pub fn capacity_for(len: usize) -> usize {
        len.checked_next_multiple_of(GRAIN).unwrap_or(usize::MAX)
    }

    /// An allocator for an empty heap of `capacity` bytes.
    pub fn new(capacity: usize) -> Self {
        Self { capacity: capacity / GRAIN * GRAIN, ..Self::default() }
    }

    /// The bytes that blocks take up.
    pub fn used(&self) -> usize {
        self.used + self.newest.map_or(0, |(block, _)| block.len.next_multiple_of(GRAIN))
    }

    /// The largest block that could be allocated now.
    pub fn largest_free(&mut self) -> usize {
        self.record_newest();
        self.holes_by_len.last().map_or(0, |&(len, _)| len).max(self.capacity - self.top)
    }

    /// The block that holds the byte at `offset`, or whose padding does.
    pub fn block_at(&self, offset: usize) -> Option<Block> {
        let holds = |block: &Block| offset.wrapping_sub(block.offset) < block.len.next_multiple_of(GRAIN);
        self.newest.map(|(block, _)| block).filter(holds).or_else(|| {
            let (&offset, &len) = self.blocks.range(..=offset).next_back()?;
            Some(Block { offset, len }).filter(holds)
        })
    }

    /// Finds room for `len` bytes, not zero, at a multiple of `alignment`, a power of two.
    pub fn allocate(&mut self, len: usize, alignment: usize) -> Option<usize> {
        self.record_newest();
        let size = len.checked_next_multiple_of(GRAIN)?;
        let padded = size.checked_add(alignment.saturating_sub(GRAIN))?;
        let fit = |&(room, start): &(usize, usize)| {
            let offset = start.checked_next_multiple_of(alignment)?;
            (offset.checked_add(size)? <= start + room).then_some((start, offset))
        };
        // A hole of the padded size always fits. The smaller ones take a search, so they come last.
        let (start, offset) = (self.holes_by_len.range((padded, 0)..).next().and_then(fit))
            .or_else(|| fit(&(self.capacity - self.top, self.top)))
            .or_else(|| self.holes_by_len.range((size, 0)..).find_map(fit))?;
        self.newest = Some((Block { offset, len }, start));
        Some(offset)
    }

    /// Frees the block that starts at `offset`, if there is one.
    pub fn free(&mut self, offset: usize) -> Option<Block> {
        if let Some((block, _)) = self.newest.take_if(|(block, _)| block.offset == offset) {
            return Some(block);
        }
        self.record_newest();
        let len = self.blocks.remove(&offset)?;
        self.vacate(offset, len.next_multiple_of(GRAIN));
        Some(Block { offset, len })
    }

    /// Gives `block` a new length, not zero, and returns its offset. The block stays put if it can; otherwise
    /// its new place may overlap the old one, from below. If there is no room, nothing changes.
    pub fn resize(&mut self, block: Block, len: usize) -> Option<usize> {
        let size = len.checked_next_multiple_of(GRAIN)?;
        self.free(block.offset)?;
        let (start, room) = match self.holes.range(..=block.offset).next_back() {
            Some((&start, &room)) if block.offset < self.top => (start, room),
            _ => (self.top, self.capacity - self.top),
        };
        let fits = size <= start + room - block.offset;
        if !fits && let Some(offset) = self.allocate(len, GRAIN) {
            return Some(offset);
        }
        let kept = if fits { len } else { block.len };
        self.occupy(start, block.offset, kept.next_multiple_of(GRAIN));
        self.blocks.insert(block.offset, kept);
        fits.then_some(block.offset)
    }

    fn record_newest(&mut self) {
        if let Some((Block { offset, len }, start)) = self.newest.take() {
            self.occupy(start, offset, len.next_multiple_of(GRAIN));
            self.blocks.insert(offset, len);
        }
    }

    /// Takes `size` bytes at `offset` out of the free range that begins at `start`.
    fn occupy(&mut self, start: usize, offset: usize, size: usize) {
        match self.remove_hole(start) {
            Some(room) => self.add_hole(offset + size, start + room - (offset + size)),
            None => self.top = offset + size,
        }
        self.add_hole(start, offset - start);
        self.used += size;
    }

    fn vacate(&mut self, offset: usize, size: usize) {
        self.used -= size;
        let mut start = offset;
        if let Some((&before, &room)) = self.holes.range(..offset).next_back()
            && before + room == offset
        {
            self.remove_hole(before);
            start = before;
        }
        let end = offset + size;
        if end == self.top {
            self.top = start;
        } else {
            let after = self.remove_hole(end).unwrap_or(0);
            self.add_hole(start, end + after - start);
        }
    }

    fn add_hole(&mut self, start: usize, len: usize) {
        if len > 0 {
            self.holes.insert(start, len);
            self.holes_by_len.insert((len, start));
        }
    }

    fn remove_hole(&mut self, start: usize) -> Option<usize> {
        let len = self.holes.remove(&start)?;
        self.holes_by_len.remove(&(len, start));
        Some(len)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CAPACITY: usize = 16 << 10;

    /// The free ranges that a list of blocks leaves, as (start, end). Fails if two blocks overlap.
    fn gaps(blocks: &[Block]) -> Vec<(usize, usize)> {
        let mut sorted = blocks.to_vec();
        sorted.sort_by_key(|block| block.offset);
        sorted.push(Block { offset: CAPACITY, len: 0 });
        let mut end = 0;
        let gap_before = |block: Block| {
            assert!(end <= block.offset, "{block:?} overlaps the one before");
            (std::mem::replace(&mut end, block.offset + block.len.next_multiple_of(GRAIN)), block.offset)
        };
        sorted.into_iter().map(gap_before).collect()
    }

    fn has_room(blocks: &[Block], len: usize, alignment: usize) -> bool {
        gaps(blocks).iter().any(|&(start, end)| start.next_multiple_of(alignment) + len <= end)
    }

    proptest! {
        #[test]
        fn agrees_with_a_list_of_blocks(steps in prop::collection::vec((0..4, 1..4000usize, 3..13usize), 1..120)) {
            let mut heap = Allocator::new(CAPACITY);
            let mut blocks: Vec<Block> = Vec::new();
            for (action, len, shift) in steps {
                if action < 2 || blocks.is_empty() {
                    let offset = heap.allocate(len, 1 << shift);
                    prop_assert_eq!(offset.is_some(), has_room(&blocks, len, 1 << shift));
                    prop_assert_eq!(offset.unwrap_or(0) % (1 << shift), 0);
                    blocks.extend(offset.map(|offset| Block { offset, len }));
                } else if action == 2 {
                    let block = blocks.swap_remove(len % blocks.len());
                    prop_assert_eq!(heap.free(block.offset), Some(block));
                    prop_assert_eq!(heap.free(block.offset), None);
                } else {
                    let block = blocks.swap_remove(shift % blocks.len());
                    let offset = heap.resize(block, len);
                    prop_assert_eq!(offset.is_some(), has_room(&blocks, len, GRAIN));
                    prop_assert!(offset.is_none_or(|new| new <= block.offset || new >= block.offset + block.len));
                    prop_assert!(len > block.len || offset == Some(block.offset));
                    blocks.push(offset.map_or(block, |offset| Block { offset, len }));
                }
                let free: Vec<usize> = gaps(&blocks).iter().map(|(start, end)| end - start).collect();
                prop_assert_eq!(heap.used(), CAPACITY - free.iter().sum::<usize>());
                prop_assert_eq!(Some(&heap.clone().largest_free()), free.iter().max());
                for block in &blocks {
                    prop_assert_eq!(heap.block_at(block.offset + block.len - 1), Some(*block));
                }
            }
        }
    }

    #[test]
    fn one_block_can_take_the_whole_heap_and_no_more() {
        let mut heap = Allocator::new(Allocator::capacity_for(3_250_586));
        assert_eq!(heap.allocate(usize::MAX, 8), None);
        assert_eq!(heap.allocate(3_250_586, 8), Some(0));
        assert_eq!(heap.allocate(1, 8), None);
    }
}
