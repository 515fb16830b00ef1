//! The buffers that messages arrive in.

use std::ffi::c_void;

use libfabric_sys::*;
use sshmem::Span;

use super::{AGAIN, check};
use crate::types::Result;

/// The memory that the buffers share, unless there are many senders; and the range of their number.
const SPACE: usize = 512 << 10;
const FEWEST: usize = 4;
const MOST: usize = 64;

pub struct Receives {
    size: usize,
    bytes: Vec<u8>,
    pub descriptor: *mut c_void,
    /// The provider's scratch space for each. A completion names its entry.
    contexts: Vec<fi_context2>,
    /// Those that the provider does not have.
    unposted: Vec<usize>,
}

impl Receives {
    /// Buffers for messages of up to `size` bytes. Each of the `senders` holds one while it is part of the way through a
    /// message, and the rxm layer piles up in memory of its own what finds none.
    pub fn new(size: usize, senders: usize) -> Receives {
        let (size, count) = (size.next_multiple_of(64), (SPACE / size).max(2 * senders).clamp(FEWEST, MOST));
        let (bytes, contexts) = (vec![0; size * count], vec![fi_context2::default(); count]);
        Receives { size, bytes, descriptor: std::ptr::null_mut(), contexts, unposted: (0..count).collect() }
    }

    pub fn span(&mut self) -> Span {
        Span { start: self.bytes.as_mut_ptr() as usize, len: self.bytes.len() }
    }

    /// Gives `ep` the buffers that it does not have.
    ///
    /// # Safety
    /// The endpoint must be open, and be closed before this is dropped.
    #[inline]
    pub unsafe fn post(&mut self, library: &Library, ep: *mut fid_ep) -> Result<()> {
        while let Some(&index) = self.unposted.last() {
            let buffer = self.bytes.as_mut_ptr().wrapping_add(index * self.size).cast();
            let context = self.contexts.as_mut_ptr().wrapping_add(index).cast();
            // SAFETY: the buffer and the context outlive the endpoint, and are not in use.
            match unsafe {
                call!(ep, msg.recv(ep, buffer, self.size, self.descriptor, FI_ADDR_UNSPEC, context))
            } {
                AGAIN => break,
                code => check(library, "fi_recv", code)?,
            }
            self.unposted.pop();
        }
        Ok(())
    }

    /// The first `len` bytes of the buffer whose `context` a completion has named, if it is one's.
    pub fn take(&mut self, context: *mut c_void, len: usize) -> Option<&[u8]> {
        let index = context.addr().wrapping_sub(self.contexts.as_ptr().addr()) / size_of::<fi_context2>();
        (index < self.contexts.len()).then(|| self.unposted.push(index))?;
        // SAFETY: the provider is done with this buffer. It may be writing the others, so they are not borrowed.
        Some(unsafe {
            std::slice::from_raw_parts(self.bytes.as_ptr().add(index * self.size), len.min(self.size))
        })
    }
}
