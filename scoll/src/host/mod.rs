//! The steps within a host, where every member's memory is a load or a store away.
//!
//! Functions here take symmetric addresses, valid for the lengths given, on every member.

mod barrier;
mod exchange;
mod share;
mod sweep;

pub use share::Lanes;

use crate::slot::{Counter, Slot};
use crate::{Members, TeamOps};

/// What one member remembers about its host.
pub struct Neighbours {
    /// The team's PEs on this host, in rank order.
    pub pes: Members,
    /// This member's place among them.
    pub index: u32,
    barriers: Counter,
    /// The sums of this member's signatures in the even barriers, and in the odd ones.
    sums: [Counter; 2],
    exchanges: Counter,
    /// The last exchange that every member is known to have finished.
    finished: Counter,
}

impl Neighbours {
    pub fn new(pes: Members, index: u32) -> Self {
        Self {
            pes,
            index,
            barriers: Counter::default(),
            sums: Default::default(),
            exchanges: Counter::default(),
            finished: Counter::default(),
        }
    }
}

/// A member's host, for the length of one collective.
pub struct Host<'a, F> {
    pub ops: &'a F,
    pub slot: &'a Slot,
    pub neighbours: &'a Neighbours,
    /// That of the call.
    pub signature: u32,
}

impl<F> Clone for Host<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Host<'_, F> {}

impl<'a, F: TeamOps> Host<'a, F> {
    #[inline]
    pub fn size(&self) -> u32 {
        self.neighbours.pes.size()
    }

    #[inline]
    pub fn index(&self) -> u32 {
        self.neighbours.index
    }

    /// The copy of `address` that belongs to the member at `index`.
    #[inline]
    pub fn at(&self, index: u32, address: *const u8) -> *mut u8 {
        self.ops.near(address, self.neighbours.pes.at(index))
    }

    #[inline]
    pub fn slot_of(&self, index: u32) -> &'a Slot {
        // SAFETY: every member has the team's slot at the same symmetric address.
        unsafe { &*self.at(index, std::ptr::from_ref(self.slot).cast()).cast() }
    }

    /// Every index, starting with this member's own, so that the members do not all crowd the same one.
    pub fn staggered(&self) -> impl Iterator<Item = u32> + use<F> {
        (self.index()..self.size()).chain(0..self.index())
    }

    /// Runs `work` once every member has arrived, and returns once every member has done its own.
    #[inline]
    pub async fn together(self, work: impl FnOnce()) {
        self.barrier().await;
        work();
        self.barrier().await;
    }
}
