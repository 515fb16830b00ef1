//! Handles to contexts, and what they stand for.

use scoll::Members;
use spml::{Context, Node};
use sshmem::Caller;

use super::team::Team;
use crate::base::pool::Entry;

/// A handle to a context, as C has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ctx(pub(crate) usize);

pub(crate) struct CtxState {
    pub context: Context,
    pub team: Team,
    pub members: Members,
}

impl CtxState {
    pub fn new(node: &Node, team: Team, members: Members, exclusive: bool) -> Self {
        Self { context: Context::new(node, Caller::Program, exclusive), team, members }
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
