//! The general path: which way an address on a PE is reached, or why it cannot be.

use std::sync::Arc;

use sshmem::{Caller, Memory, Segment, statics};

use crate::address_map::{self, Access, Entries, Policy};
use crate::net::{Network, Remote};
use crate::{Error, Result};

/// Says why the statics of a PE on another host may not be named, in a job of several programs.
pub type StaticsCheck = Box<dyn Fn(u32) -> Result<()> + Send + Sync>;

/// One PE's means of reaching every PE. A process has one at a time.
pub struct Node {
    // Dropped first, since the network has the memory registered.
    network: Option<Network>,
    memory: Arc<Memory>,
    pe: u32,
    neighbours: Vec<u32>,
    /// By PE, its index among the neighbours plus one, or zero.
    indices: Vec<u32>,
    entries: Entries,
    statics_check: Option<StaticsCheck>,
    pub(crate) crowding: u32,
}

/// Where some bytes of a PE are.
pub(crate) enum Location {
    Near(*mut u8),
    Far(Remote),
}

impl Node {
    /// The node of `pe`, one of `n_pes`. Its `neighbours`, in ascending order, share `memory`; `network` must reach all
    /// other PEs. `crowding` is the number of PEs for each of the host's processors, rounded up.
    pub fn new(
        (pe, n_pes): (u32, u32),
        neighbours: Vec<u32>,
        memory: Arc<Memory>,
        (network, statics_check): (Option<Network>, Option<StaticsCheck>),
        crowding: u32,
    ) -> Self {
        let entries =
            Entries::new(neighbours[0]..neighbours[neighbours.len() - 1] + 1, |segment| match segment {
                Segment::Heap => memory.heap(),
                Segment::Statics => statics::first_run(),
                Segment::Runtime => memory.runtime(),
                Segment::Relocated => statics::relocated(),
            });
        let mut indices = vec![0; n_pes as usize];
        neighbours.iter().zip(1..).for_each(|(&neighbour, place)| indices[neighbour as usize] = place);
        Self { network, memory, pe, neighbours, indices, entries, statics_check, crowding }
    }

    /// Lets calls take the short paths, until the node is dropped.
    ///
    /// # Safety
    /// No other thread may use the [`address_map`] during this call, or while the node is dropped.
    pub unsafe fn open_short_paths(&self) {
        let policy = Policy {
            has_network: self.network.is_some(),
            cpu_atomics: self.cpu_atomics(),
            common_statics: self.statics_check.is_none(),
        };
        // SAFETY: the caller keeps other threads from the map, now and when the node drops its entries.
        unsafe { self.entries.open((self.pe, self.indices.len() as u32), policy) };
    }

    /// The symmetric memory.
    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The network, if the job uses one.
    #[inline]
    pub fn network(&self) -> Option<&Network> {
        self.network.as_ref()
    }

    /// The PEs that share memory with this one, itself included.
    pub fn neighbours(&self) -> &[u32] {
        &self.neighbours
    }

    /// This PE's number.
    #[inline]
    pub fn pe(&self) -> u32 {
        self.pe
    }

    /// Whether every atomic is known to run on a processor. If not, the processor's and the adapter's must never meet
    /// on one word, so all go through the network.
    #[inline]
    fn cpu_atomics(&self) -> bool {
        self.network.as_ref().is_none_or(Network::cpu_atomics)
    }

    /// Where this process sees the byte at `address` of `pe`; nowhere if that is not a neighbour.
    #[inline]
    pub fn pointer(&self, caller: Caller, address: *const u8, pe: u32) -> Result<Option<*mut u8>> {
        let found = match caller {
            Caller::Program => address_map::find(Access::Plain, address, 1, pe),
            Caller::Library => address_map::find_any(address, pe),
        };
        found.map_or_else(|| self.pointer_generally(caller, address, pe), |pointer| Ok(Some(pointer)))
    }

    #[cold]
    fn pointer_generally(&self, caller: Caller, address: *const u8, pe: u32) -> Result<Option<*mut u8>> {
        Ok(match self.locate((caller, Access::Plain, false), (address, 1), pe)? {
            Location::Near(pointer) => Some(pointer),
            Location::Far(_) => None,
        })
    }

    /// Where `pe` has the `len` bytes at `address`. This is where the general path asks whether it is a neighbour.
    #[inline(always)]
    pub(crate) fn locate(
        &self,
        (caller, access, writes): (Caller, Access, bool),
        (at, len): (*const u8, usize),
        pe: u32,
    ) -> Result<Location> {
        let address = at as usize;
        let found = match writes {
            _ if let Some(offset) = self.memory.heap().offset_of(address, len) => {
                Some((Segment::Heap, offset))
            }
            true => self.memory.locate_for(caller, address, len),
            false => self.memory.locate_to_read(caller, address, len),
        };
        let (segment, offset) = match found {
            Some(found) => found,
            // Most `const` statics are in no segment, but read the same here as on any PE.
            None if !writes && statics::is_constant(address, len) => {
                return Ok(Location::Near(at.cast_mut()));
            }
            None => return Err(Error::NotSymmetric { address, len }),
        };
        match self.indices[pe as usize].checked_sub(1) {
            Some(index) if access == Access::Plain || self.cpu_atomics() => {
                let base =
                    self.memory.base(segment, index as usize).map_err(|cause| Error::Memory { pe, cause })?;
                self.entries.remember(segment, pe, base);
                Ok(Location::Near((base + offset) as *mut u8))
            }
            _ => {
                if let (Segment::Statics | Segment::Relocated, Some(check)) = (segment, &self.statics_check) {
                    check(pe)?;
                }
                Ok(Location::Far(Remote { pe, segment: segment as u8, offset }))
            }
        }
    }
}
