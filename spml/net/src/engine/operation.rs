//! What an operation is, and how it is cut into pieces.

use std::ops::BitOr;

use sshmem::Atomic;

use crate::memory::Strided;
use crate::types::{ByteStrides, Remote};

/// How an operation travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// As a record in a message. Messages keep their order.
    Message = 1,
    /// As the library's own put or get. Native operations keep no order.
    Transfer = 2,
    /// As the library's own atomic. It is a route apart, since neighbours may need it and never need the other.
    Atomic = 4,
}

/// A set of routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Routes(u8);

impl Routes {
    pub const NONE: Routes = Routes(0);

    #[inline(always)]
    pub fn contains(self, route: Route) -> bool {
        self.0 & route as u8 != 0
    }

    #[inline]
    pub fn has_native(self) -> bool {
        self.contains(Route::Transfer) || self.contains(Route::Atomic)
    }

    /// Those whose operations a later one on `route` could overtake.
    #[inline]
    pub fn overtaken_by(self, route: Route) -> Routes {
        if route == Route::Message { Routes(self.0 & !(Route::Message as u8)) } else { self }
    }
}

impl From<Route> for Routes {
    fn from(route: Route) -> Routes {
        Routes(route as u8)
    }
}

impl BitOr for Routes {
    type Output = Routes;

    fn bitor(self, other: Routes) -> Routes {
        Routes(self.0 | other.0)
    }
}

/// When the batch that has an operation's last record leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// When it is full, or someone waits.
    Batched,
    /// With the signal that is the next operation.
    WithSignal,
    Now,
}

#[derive(Clone, Copy)]
pub enum Action {
    Put(*const u8, ByteStrides),
    Get(*mut u8, ByteStrides),
    /// The old value goes to the pointer, unless that is null.
    Atomic(Atomic, *mut u8),
}

/// An operation that is not empty, and how much of it has been started.
#[derive(Clone, Copy)]
pub struct Operation {
    pub at: Remote,
    pub action: Action,
    pub route: Route,
    pub urgency: Urgency,
    /// Whether its local memory could not be registered, so that it goes in pieces which the library copies.
    pub is_staged: bool,
    /// The blocks that have been started, and the bytes of the next one.
    started: (usize, usize),
}

impl Operation {
    #[inline]
    pub fn new(at: Remote, action: Action, route: Route, urgency: Urgency) -> Operation {
        Operation { at, action, route, urgency, is_staged: false, started: (0, 0) }
    }

    /// Whether it brings data back.
    #[inline]
    pub fn fetches(&self) -> bool {
        match self.action {
            Action::Put(..) => false,
            Action::Get(..) => true,
            Action::Atomic(_, result) => !result.is_null(),
        }
    }

    /// Has `start` start the remaining pieces of a put or get, given each one's local and remote blocks, until it
    /// cannot. A piece is as many whole blocks as fit in `group` bytes, or else up to `limit` bytes of one.
    #[inline]
    pub fn start_pieces(
        &mut self,
        (local, shape): (*mut u8, ByteStrides),
        (group, limit): (usize, usize),
        mut start: impl FnMut(Strided, Strided<Remote>) -> Option<()>,
    ) -> Option<()> {
        while let (index, skip) = self.started
            && index < shape.count
        {
            let grouped = shape.count > 1 && shape.block <= group;
            let piece = Strided {
                first: local.wrapping_offset(shape.local * index as isize).wrapping_add(skip),
                block: (shape.block - skip).min(limit),
                count: if grouped { (shape.count - index).min(group / shape.block) } else { 1 },
                stride: shape.local,
            };
            let remote = self.at.shifted(shape.remote * index as isize + skip as isize);
            start(piece, Strided { stride: shape.remote, ..piece.at(remote) })?;
            let end = skip + piece.block;
            self.started = if end == shape.block { (index + piece.count, 0) } else { (index, end) };
        }
        Some(())
    }
}
