//! The result of an allgatherv: `size + 1` little-endian 32-bit offsets from the start of the table, and then the
//! blobs, of which each lies between its rank's offset and the next.

use std::io;

/// The length of a table of `size` blobs with `bytes` between them.
pub fn length(size: usize, bytes: usize) -> usize {
    4 * (size + 1) + bytes
}

/// The table of `blobs`, whose [`length`] must fit in 32 bits.
pub fn build<'a>(blobs: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut table = vec![0; length(blobs.len(), 0)];
    for (rank, blob) in blobs.chain([&[][..]]).enumerate() {
        let offset = table.len() as u32;
        table[4 * rank..][..4].copy_from_slice(&offset.to_le_bytes());
        table.extend_from_slice(blob);
    }
    table
}

/// The blob of `rank`, from a table whose bytes at an offset `read` supplies.
pub fn blob(rank: u32, read: impl Fn(&mut [u8], u64) -> io::Result<()>) -> io::Result<Vec<u8>> {
    let mut bounds = [[0; 4]; 2];
    read(bounds.as_flattened_mut(), 4 * u64::from(rank))?;
    let [start, end] = bounds.map(u32::from_le_bytes);
    let mut blob = vec![0; end.checked_sub(start).ok_or(io::ErrorKind::InvalidData)? as usize];
    read(&mut blob, start.into())?;
    Ok(blob)
}
