//! The operations, over shared memory or the network.

use std::sync::atomic::Ordering::{AcqRel, Acquire, SeqCst};
use std::sync::atomic::fence;

use sshmem::{Atomic, AtomicOp, Caller, copy, copy_strided};

use crate::Result;
use crate::address_map::Access;
use crate::net::{ByteStrides, Channel, Completion, Remote, Wait};
use crate::node::{Location, Node};

/// A stream of operations that is ordered and completed apart from others.
pub struct Context {
    channel: Option<Channel>,
    caller: Caller,
}

impl Context {
    /// A new context, for the addresses that `caller` gives. An `exclusive` one is used by one thread at a time.
    pub fn new(node: &Node, caller: Caller, exclusive: bool) -> Self {
        Self { channel: node.network().map(|network| network.channel(exclusive)), caller }
    }

    /// A context of the library's in which all small operations on other hosts wait in batches, atomics too. No other
    /// atomic may touch their words at the same time.
    pub fn batched(node: &Node) -> Self {
        let mut context = Self::new(node, Caller::Library, false);
        context.channel.iter_mut().for_each(Channel::batch_everything);
        context
    }

    /// Its way to other hosts, if the job has any, for the short forms of the operations.
    #[inline(always)]
    pub fn channel(&self) -> Option<&Channel> {
        self.channel.as_ref()
    }

    /// Its operations, which pass the time with `wait` if the network makes them.
    #[inline]
    pub fn on<'a>(&'a self, node: &'a Node, wait: &'a mut dyn Wait) -> Operations<'a> {
        Operations { context: self, node, wait }
    }
}

/// The general forms of a context's operations.
///
/// PE numbers must be the job's, and lengths not zero. Remote addresses are checked, but those of atomics must be
/// aligned. Local buffers must be valid until the operation completes. Those are the safety conditions of every unsafe
/// method here.
pub struct Operations<'a> {
    context: &'a Context,
    node: &'a Node,
    wait: &'a mut dyn Wait,
}

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl<'a> Operations<'a> {
    #[inline]
    fn channel(&self) -> &'a Channel {
        self.context.channel().expect("a job with distant PEs has a network")
    }

    #[inline]
    fn locate_word(&self, word: *const u8, atomic: Atomic, pe: u32) -> Result<Location> {
        let writes = atomic.op != AtomicOp::Fetch;
        self.node.locate((self.context.caller, Access::Atomic, writes), (word, atomic.width()), pe)
    }

    /// Where the first of the blocks at `address` is, if all of them are symmetric.
    #[inline(always)]
    fn locate(&self, address: *const u8, shape: ByteStrides, writes: bool, pe: u32) -> Result<Location> {
        let (below, len) = if shape.count == 1 { (0, shape.block) } else { shape.remote_extent() };
        let (purpose, bytes) =
            ((self.context.caller, Access::Plain, writes), (address.wrapping_sub(below), len));
        Ok(match self.node.locate(purpose, bytes, pe)? {
            Location::Near(low) => Location::Near(low.wrapping_add(below)),
            Location::Far(low) => Location::Far(low.shifted(below as isize)),
        })
    }

    /// Writes blocks of `shape` to `dest` on `pe`.
    #[inline]
    pub unsafe fn put(
        self,
        dest: *mut u8,
        source: *const u8,
        shape: ByteStrides,
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        let ByteStrides { block, count, local, remote } = shape;
        // SAFETY: the location is valid for all the blocks, and the caller vouches for the source.
        unsafe {
            match self.locate(dest, shape, true, pe)? {
                Location::Near(dest) => copy_strided((dest, remote), (source, local), block, count),
                Location::Far(to) => self.channel().put(to, source, shape, completion, self.wait)?,
            }
        }
        Ok(())
    }

    /// See [`Channel::post`]. The place must be on another host.
    pub fn post(self, to: Remote, data: &[u8]) -> Result<()> {
        Ok(self.channel().post(to, data, self.wait)?)
    }

    /// Reads blocks of `shape` from `source` on `pe`.
    #[inline]
    pub unsafe fn get(
        self,
        dest: *mut u8,
        source: *const u8,
        shape: ByteStrides,
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        let ByteStrides { block, count, local, remote } = shape;
        // SAFETY: the location is valid for all the blocks, and the caller vouches for the destination.
        unsafe {
            match self.locate(source, shape, false, pe)? {
                Location::Near(source) => copy_strided((dest, local), (source, remote), block, count),
                Location::Far(from) => self.channel().get(dest, from, shape, completion, self.wait)?,
            }
        }
        // What was read may be a flag, and a later read be of what it guards.
        fence(Acquire);
        Ok(())
    }

    /// Updates the word at `dest` on `pe`. What it held goes to `fetched` by the next quiet, unless that is null.
    #[inline]
    pub unsafe fn atomic(self, dest: *mut u8, atomic: Atomic, fetched: *mut u8, pe: u32) -> Result<()> {
        // SAFETY: the location is valid for the word, and the caller vouches for `fetched`.
        unsafe {
            match self.locate_word(dest, atomic, pe)? {
                Location::Near(word) if fetched.is_null() => atomic.update(word),
                Location::Near(word) => {
                    copy(fetched, atomic.to_bytes(atomic.fetch(word)).as_ptr(), atomic.width())
                }
                Location::Far(at) => self.channel().atomic(at, atomic, fetched, self.wait)?,
            }
        }
        Ok(())
    }

    /// Updates the word at `dest` on `pe`, and returns what it held.
    #[inline]
    pub unsafe fn fetch(self, dest: *mut u8, atomic: Atomic, pe: u32) -> Result<u64> {
        Ok(match self.locate_word(dest, atomic, pe)? {
            // SAFETY: the location is valid for the word.
            Location::Near(word) => unsafe { atomic.fetch(word) },
            Location::Far(at) => self.channel().fetch(at, atomic, self.wait)?,
        })
    }

    /// Writes `len` bytes, possibly none, to `dest` on `pe`, and once they are there updates the word `signal`.
    pub unsafe fn put_signal(
        self,
        (dest, source, len): (*mut u8, *const u8, usize),
        (signal, update): (*mut u8, Atomic),
        pe: u32,
        completion: Completion,
    ) -> Result<()> {
        let locate = || self.locate(dest, ByteStrides::contiguous(len), true, pe);
        let (payload, signal) = ((len > 0).then(locate).transpose()?, self.locate_word(signal, update, pe)?);
        // SAFETY: the locations are valid, and the caller vouches for the source.
        unsafe {
            let put = match payload {
                Some(Location::Far(to)) => Some((to, source, len)),
                Some(Location::Near(dest)) => {
                    copy(dest, source, len);
                    // The payload comes before the signal, whichever way that goes.
                    fence(AcqRel);
                    None
                }
                None => None,
            };
            match signal {
                Location::Near(word) => update.update(word),
                Location::Far(at) => self.channel().put_signal(put, (at, update), completion, self.wait)?,
            }
        }
        Ok(())
    }

    /// Says whether small operations may wait to be sent together.
    pub fn session(self, batch: bool) -> Result<()> {
        self.context.channel().inspect(|channel| channel.session(batch));
        Ok(())
    }

    /// Returns once all earlier operations are on their way.
    pub fn dispatch(self) -> Result<()> {
        Ok(self.context.channel().map_or(Ok(()), |channel| channel.dispatch(self.wait))?)
    }

    /// Has earlier writes to each PE arrive before later ones to the same PE.
    #[inline]
    pub fn fence(self) -> Result<()> {
        self.context.channel().map_or(Ok(()), |channel| channel.fence(self.wait))?;
        fence(AcqRel);
        Ok(())
    }

    /// Completes all earlier operations, or only those to `pes`.
    #[inline]
    pub fn quiet(self, pes: Option<&[u32]>) -> Result<()> {
        self.context.channel().map_or(Ok(()), |channel| channel.quiet(pes, self.wait))?;
        // SeqCst: a completed put is visible before any later load.
        fence(SeqCst);
        Ok(())
    }
}
