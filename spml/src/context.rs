//! The operations, over shared memory or the network.

use std::sync::atomic::Ordering::{AcqRel, SeqCst};
use std::sync::atomic::fence;

use crate::net::{Channel, Remote};
use crate::node::Route;
use crate::window::Access;
use crate::{Atomic, Node, Result, Strides, direct};

/// When an operation is done with its local buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// On return.
    Blocking,
    /// At the next quiet.
    Deferred,
}

/// A stream of operations that is ordered and completed apart from others.
///
/// PE numbers must be the job's, and lengths not zero. Remote addresses are checked. Local buffers must be valid
/// until the operation completes, which is the safety condition of every unsafe method here.
pub struct Context {
    channel: Option<Channel>,
}

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl Context {
    /// A new context. An `exclusive` one is used by one thread at a time.
    pub fn new(node: &Node, exclusive: bool) -> Result<Self> {
        Ok(Self { channel: node.network().map(|network| network.channel(exclusive)).transpose()? })
    }

    #[inline]
    fn channel(&self) -> &Channel {
        self.channel.as_ref().expect("a job with distant PEs has a network")
    }

    /// Writes `len` bytes to `dest` on `pe`.
    #[inline]
    pub unsafe fn put(
        &self,
        node: &Node,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        // SAFETY: the route is valid for `len` bytes, and the caller vouches for the source.
        unsafe {
            match (node.route(Access::Plain, dest, len, pe)?, completion) {
                (Route::Near(dest), _) => direct::copy(dest, source, len),
                (Route::Far(to), Completion::Blocking) => self.channel().put(to, source, len)?,
                (Route::Far(to), Completion::Deferred) => self.channel().put_nbi(to, source, len)?,
            }
        }
        Ok(())
    }

    /// Reads `len` bytes from `source` on `pe`.
    #[inline]
    pub unsafe fn get(
        &self,
        node: &Node,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        // SAFETY: the route is valid for `len` bytes, and the caller vouches for the destination.
        unsafe {
            match (node.route_to_read(source, len, pe)?, completion) {
                (Route::Near(source), _) => direct::copy(dest, source, len),
                (Route::Far(from), Completion::Blocking) => self.channel().get(dest, from, len)?,
                (Route::Far(from), Completion::Deferred) => self.channel().get_nbi(dest, from, len)?,
            }
        }
        Ok(())
    }

    /// Writes evenly spaced blocks to `dest` on `pe`.
    pub unsafe fn put_strided(
        &self,
        node: &Node,
        dest: *mut u8,
        source: *const u8,
        strides: Strides,
        pe: u32,
    ) -> Result<()> {
        let (below, len) = direct::remote_extent(strides);
        // SAFETY: the route is valid for all the blocks, and the caller vouches for the source.
        unsafe {
            match node.route(Access::Plain, dest.wrapping_sub(below), len, pe)? {
                Route::Near(low) => direct::copy_strided(
                    (low.add(below), strides.remote),
                    (source, strides.local),
                    strides.block,
                    strides.count,
                ),
                Route::Far(low) => self.channel().put_strided(
                    Remote { offset: low.offset + below, ..low },
                    source,
                    strides,
                )?,
            }
        }
        Ok(())
    }

    /// Reads evenly spaced blocks from `source` on `pe`.
    pub unsafe fn get_strided(
        &self,
        node: &Node,
        dest: *mut u8,
        source: *const u8,
        strides: Strides,
        pe: u32,
    ) -> Result<()> {
        let (below, len) = direct::remote_extent(strides);
        // SAFETY: the route is valid for all the blocks, and the caller vouches for the destination.
        unsafe {
            match node.route_to_read(source.wrapping_sub(below), len, pe)? {
                Route::Near(low) => direct::copy_strided(
                    (dest, strides.local),
                    (low.add(below), strides.remote),
                    strides.block,
                    strides.count,
                ),
                Route::Far(low) => {
                    self.channel().get_strided(dest, Remote { offset: low.offset + below, ..low }, strides)?
                }
            }
        }
        Ok(())
    }

    /// Updates the word at `dest` on `pe`, which must be aligned.
    #[inline]
    pub unsafe fn atomic(&self, node: &Node, dest: *mut u8, atomic: Atomic, pe: u32) -> Result<()> {
        match node.route(Access::Atomic, dest, direct::width(atomic), pe)? {
            // SAFETY: the route is valid for the word.
            Route::Near(word) => unsafe { direct::update(word, atomic) },
            Route::Far(to) if overtakable(node, pe) => _ = self.channel().fetch(to, atomic)?,
            Route::Far(to) => self.channel().atomic(to, atomic)?,
        }
        Ok(())
    }

    /// Updates the word at `dest` on `pe`, which must be aligned, and returns what it held.
    #[inline]
    pub unsafe fn fetch(&self, node: &Node, dest: *mut u8, atomic: Atomic, pe: u32) -> Result<u64> {
        Ok(match node.route(Access::Atomic, dest, direct::width(atomic), pe)? {
            // SAFETY: the route is valid for the word.
            Route::Near(word) => unsafe { direct::fetch(word, atomic) },
            Route::Far(to) => self.channel().fetch(to, atomic)?,
        })
    }

    /// Like [`fetch`](Self::fetch), with the result in `fetched` by the next quiet.
    pub unsafe fn fetch_deferred(
        &self,
        node: &Node,
        fetched: *mut u8,
        dest: *mut u8,
        atomic: Atomic,
        pe: u32,
    ) -> Result<()> {
        // SAFETY: the caller vouches for a word at `fetched`.
        unsafe {
            match node.route(Access::Atomic, dest, direct::width(atomic), pe)? {
                Route::Far(to) if !overtakable(node, pe) => self.channel().fetch_nbi(fetched, to, atomic)?,
                _ if atomic.wide => {
                    fetched.cast::<u64>().write_unaligned(self.fetch(node, dest, atomic, pe)?)
                }
                _ => fetched.cast::<u32>().write_unaligned(self.fetch(node, dest, atomic, pe)? as u32),
            }
        }
        Ok(())
    }

    /// Writes `len` bytes, possibly none, to `dest` on `pe`, and once they are there updates the word `signal`.
    pub unsafe fn put_signal(
        &self,
        node: &Node,
        (dest, source, len): (*mut u8, *const u8, usize),
        (signal, update): (*mut u8, Atomic),
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        let payload = if len == 0 { (signal, direct::width(update)) } else { (dest, len) };
        // SAFETY: the routes are valid, and the caller vouches for the source.
        unsafe {
            match (
                node.route(Access::Plain, payload.0, payload.1, pe)?,
                node.route(Access::Atomic, signal, direct::width(update), pe)?,
            ) {
                (Route::Far(to), Route::Far(signal)) => {
                    let source = if len == 0 { std::ptr::dangling() } else { source };
                    Ok(self.channel().put_signal(
                        to,
                        source,
                        len,
                        signal,
                        update,
                        completion == Completion::Blocking,
                    )?)
                }
                (payload, _) => {
                    if let (Route::Near(dest), 1..) = (payload, len) {
                        direct::copy(dest, source, len);
                    }
                    // The payload comes before the signal, whichever way that goes.
                    fence(AcqRel);
                    self.atomic(node, signal, update, pe)
                }
            }
        }
    }

    /// Has earlier writes to each PE arrive before later ones to the same PE.
    #[inline]
    pub fn fence(&self) -> Result<()> {
        fence(AcqRel);
        Ok(self.channel.as_ref().map_or(Ok(()), Channel::fence)?)
    }

    /// Completes all earlier operations, or only those to `pes`.
    #[inline]
    pub fn quiet(&self, pes: Option<&[u32]>) -> Result<()> {
        // SeqCst: a completed put is visible before any later load.
        fence(SeqCst);
        match (&self.channel, pes) {
            (Some(channel), None) => channel.quiet()?,
            (Some(channel), Some(pes)) => channel.quiet_pes(pes)?,
            (None, _) => {}
        }
        Ok(())
    }

    /// Says whether small operations may wait to be sent together.
    pub fn set_batching(&self, batch: bool) -> Result<()> {
        Ok(self.channel.as_ref().map_or(Ok(()), |channel| channel.session(batch))?)
    }
}

/// Whether a later put to `pe` would be a plain store, which no fence of the network's could hold back.
/// A network atomic to such a PE is therefore completed on the spot.
#[inline]
fn overtakable(node: &Node, pe: u32) -> bool {
    node.neighbour_index(pe).is_some()
}
