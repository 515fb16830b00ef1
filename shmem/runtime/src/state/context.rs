//! Handles to contexts, and what they stand for.

use scoll::Members;
use spml::{Context, Node};
use sshmem::Caller;

use super::team::Team;
use crate::base::pool::{Entry, Pooled};

/// A handle to a context, as C has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ctx(pub(crate) usize);

pub(crate) struct CtxState {
    pub context: Context,
    pub team: Team,
    pub members: Members,
    /// Counts the contexts that the process has made. The default one has 0.
    pub serial: usize,
    /// Whether its team descends from the shared team, whose atomics need not exclude the world's.
    pub in_shared_domain: bool,
}

/// The PEs of a context's team if they are evenly spaced, and otherwise none. This is `struct ferrite_ranks` of
/// `shmem_inline.h`, and so part of the ABI.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Ranks {
    size: u32,
    start: u32,
    stride: u32,
}

impl Ranks {
    /// The job's number for the PE at `rank`.
    #[inline(always)]
    pub fn at(self, rank: u32) -> Option<u32> {
        (rank < self.size).then(|| self.start.wrapping_add(rank.wrapping_mul(self.stride)))
    }
}

impl Pooled for CtxState {
    type Summary = Ranks;

    fn summary(&self) -> Ranks {
        match self.members {
            Members::Strided { start, stride, size } => Ranks { size, start, stride: stride as u32 },
            Members::Listed(_) => Ranks::default(),
        }
    }
}

impl CtxState {
    pub fn new(node: &Node, team: Team, members: Members, exclusive: bool) -> Self {
        let context = Context::new(node, Caller::Program, exclusive);
        Self { context, team, members, serial: 0, in_shared_domain: false }
    }
}

impl Ctx {
    /// No context.
    pub const INVALID: Self = Self(0);
    /// The context of calls that take none.
    pub const DEFAULT: Self = Self(1);

    #[inline(always)]
    pub(crate) fn entry(self) -> &'static Entry<CtxState> {
        // SAFETY: a handle that is not predefined came from a pool, whose entries are never freed.
        unsafe { &*(self.0 as *const Entry<CtxState>) }
    }
}
