//! The general path: which way an address on a PE is reached, or why it cannot be.

use sshmem::{Memory, Segment, statics};

use crate::net::{Network, Remote};
use crate::window::{self, Access};
use crate::{Error, Result};

/// A running network, and the job's atomics policy.
pub struct Link {
    /// The transport.
    pub network: Network,
    /// Whether every remote atomic is known to run as a processor atomic. If not, the two kinds must never meet
    /// on one word, so all go through the network.
    pub cpu_atomics: bool,
}

/// One PE's means of reaching every PE. A process has one at a time.
pub struct Node {
    // Dropped first, since the network has the memory registered.
    link: Option<Link>,
    memory: Memory,
    pe: u32,
    neighbours: Vec<u32>,
    pub(crate) crowding: u32,
}

/// The way to some bytes of a PE.
pub(crate) enum Route {
    Near(*mut u8),
    Far(Remote),
}

impl Node {
    /// The node of `pe`. Its `neighbours`, in ascending order, share `memory`; `link` must reach all other PEs.
    /// `crowding` is the number of PEs for each of the host's processors, rounded up.
    pub fn new(pe: u32, neighbours: Vec<u32>, memory: Memory, link: Option<Link>, crowding: u32) -> Self {
        Self { link, memory, pe, neighbours, crowding }
    }

    /// Lets calls take the short path, until the node is dropped.
    ///
    /// # Safety
    /// No other thread may use the [`window`] during this call, or while the node is dropped.
    pub unsafe fn open_window(&self) {
        let spans = [self.memory.heap(), statics::first_run(), self.memory.runtime()];
        // SAFETY: the caller's promise.
        unsafe { window::open(&self.neighbours, spans, self.cpu_atomics(), self.link.is_none()) };
    }

    /// The symmetric memory.
    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The network, if the job uses one.
    #[inline]
    pub fn network(&self) -> Option<&Network> {
        self.link.as_ref().map(|link| &link.network)
    }

    /// The PEs that share memory with this one, itself included.
    pub fn neighbours(&self) -> &[u32] {
        &self.neighbours
    }

    fn cpu_atomics(&self) -> bool {
        self.link.as_ref().is_none_or(|link| link.cpu_atomics)
    }

    #[inline]
    pub(crate) fn neighbour_index(&self, pe: u32) -> Option<usize> {
        self.neighbours.binary_search(&pe).ok()
    }

    /// Where this process sees the byte at `address` of `pe`; nowhere if that is not a neighbour.
    #[inline]
    pub fn pointer(&self, address: *const u8, pe: u32) -> Result<Option<*mut u8>> {
        match window::find_any(address, pe) {
            None => self.pointer_by_route(address, pe),
            found => Ok(found),
        }
    }

    #[cold]
    fn pointer_by_route(&self, address: *const u8, pe: u32) -> Result<Option<*mut u8>> {
        Ok(match self.route_to_read(address, 1, pe)? {
            Route::Near(pointer) => Some(pointer),
            Route::Far(_) => None,
        })
    }

    #[inline]
    pub(crate) fn route(&self, access: Access, address: *const u8, len: usize, pe: u32) -> Result<Route> {
        let address = address as usize;
        let (segment, offset) =
            self.memory.locate(address, len).ok_or(Error::NotSymmetric { address, len })?;
        match self.neighbour_index(pe) {
            Some(index) if access == Access::Plain || self.cpu_atomics() => {
                Ok(Route::Near((self.base(segment, index, pe)? + offset) as *mut u8))
            }
            _ => Ok(Route::Far(Remote { pe, segment: segment as u8, offset })),
        }
    }

    /// Like `route`. A `const` static is in no segment, but reads the same here as on any PE.
    #[inline]
    pub(crate) fn route_to_read(&self, address: *const u8, len: usize, pe: u32) -> Result<Route> {
        match self.route(Access::Plain, address, len, pe) {
            Err(Error::NotSymmetric { .. }) if statics::is_constant(address as usize, len) => {
                Ok(Route::Near(address.cast_mut()))
            }
            route => route,
        }
    }

    fn base(&self, segment: Segment, index: usize, pe: u32) -> Result<usize> {
        let base = self.memory.base(segment, index).map_err(|cause| Error::Neighbour { pe, cause })?;
        window::remember(segment, pe, base);
        Ok(base)
    }

    /// This PE's number.
    #[inline]
    pub fn pe(&self) -> u32 {
        self.pe
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // SAFETY: the promise made to `open_window`.
        unsafe { window::close() };
    }
}
