//! Who makes an access, and of what kind it is.

use bytemuck::{Pod, Zeroable};

/// A PE's contexts are told apart by a number below this. Those that share one are quieted together.
pub(crate) const CONTEXTS: usize = 16;

/// The part that an access plays, which decides when it is over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Role(u8);

const WRITES: u8 = 1;
const BY_PROGRAM: u8 = 1 << 1;
const BY_COLLECTIVE: u8 = 1 << 2;
/// It is to the local buffer of a call.
const BUFFER: u8 = 1 << 3;
/// It may last until a quiet.
const PENDING: u8 = 1 << 4;
/// It is over once a later operation, with a fence between them, is known to have arrived.
const UNTIL_FENCED: u8 = 1 << 5;
/// It is over once the flag of its own call is known to have arrived.
const UNTIL_SIGNALLED: u8 = 1 << 6;
/// It waits for the operations before a fence.
const OBEYS_FENCE: u8 = 1 << 7;

impl Role {
    /// The program's own load.
    pub const LOAD: Self = Self(BY_PROGRAM);
    /// The program's own store.
    pub const STORE: Self = Self(BY_PROGRAM | WRITES);
    /// Reading the source of a blocking put.
    pub const SOURCE: Self = Self(BUFFER);
    /// Reading the source of a non-blocking put.
    pub const PENDING_SOURCE: Self = Self(BUFFER | PENDING | UNTIL_FENCED);
    /// The same, if the put has a signal or may itself be a flag.
    pub const SIGNALLED_SOURCE: Self = Self(Self::PENDING_SOURCE.0 | UNTIL_SIGNALLED);
    /// Writing the destination of a blocking get.
    pub const DEST: Self = Self(BUFFER | WRITES);
    /// Writing the result of a non-blocking get or atomic.
    pub const PENDING_DEST: Self = Self(Self::DEST.0 | PENDING);
    /// What a put, a signal or an atomic that does not wait does to its target.
    pub const PUT: Self = Self(WRITES | PENDING | UNTIL_FENCED | OBEYS_FENCE);
    /// The same for the payload of a put with a signal.
    pub const SIGNALLED_PUT: Self = Self(Self::PUT.0 | UNTIL_SIGNALLED);
    /// What a blocking get does to its target.
    pub const GET: Self = Self(0);
    /// What a non-blocking get does.
    pub const PENDING_GET: Self = Self(PENDING);
    /// What a blocking atomic that only reads does.
    pub const FETCH: Self = Self(OBEYS_FENCE);
    /// What a non-blocking one does.
    pub const PENDING_FETCH: Self = Self(PENDING | UNTIL_FENCED | OBEYS_FENCE);
    /// What a blocking atomic that also writes does.
    pub const UPDATE: Self = Self(WRITES | OBEYS_FENCE);
    /// Reading the source of a collective.
    pub const COLLECTIVE_SOURCE: Self = Self(BY_COLLECTIVE);
    /// Writing the dest of a collective.
    pub const COLLECTIVE_DEST: Self = Self(BY_COLLECTIVE | WRITES);

    /// The same for a collective that does not block.
    pub const fn pending(self) -> Self {
        Self(self.0 | PENDING)
    }

    #[inline(always)]
    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    /// Whether it changes memory.
    #[inline(always)]
    pub fn writes(self) -> bool {
        self.has(WRITES)
    }

    /// Whether it is a load or a store.
    #[inline(always)]
    pub fn is_by_program(self) -> bool {
        self.has(BY_PROGRAM)
    }

    /// Whether it is to the local buffer of a call.
    pub fn is_buffer(self) -> bool {
        self.has(BUFFER)
    }

    /// Whether it is to an array of a collective.
    pub fn is_by_collective(self) -> bool {
        self.has(BY_COLLECTIVE)
    }

    #[inline(always)]
    pub(crate) fn is_pending(self) -> bool {
        self.has(PENDING)
    }

    pub(crate) fn ends_when_fenced(self) -> bool {
        self.has(UNTIL_FENCED)
    }

    pub(crate) fn ends_when_signalled(self) -> bool {
        self.has(UNTIL_SIGNALLED)
    }

    pub(crate) fn obeys_fence(self) -> bool {
        self.has(OBEYS_FENCE)
    }

    /// Whether it may set a flag at its target.
    #[inline(always)]
    pub(crate) fn is_release(self) -> bool {
        self.has(WRITES) && self.has(OBEYS_FENCE)
    }
}

/// In what way an access is atomic. Two exclude each other only if theirs are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Atom(u8);

impl Atom {
    /// It is not atomic.
    pub const NONE: Self = Self(0);
    /// It is one of the language's own atomics.
    pub const PROCESSOR: Self = Self(1);
    const SHARED_DOMAIN: u8 = 0x20;

    /// One of the library's, on a word of `width` bytes, through a context of the world's domain or the shared team's.
    pub fn new(width: usize, is_float: bool, in_shared_domain: bool) -> Self {
        Self(
            width as u8
                | if is_float { 0x10 } else { 0 }
                | if in_shared_domain { Self::SHARED_DOMAIN } else { 0 },
        )
    }

    pub(crate) fn differs_only_in_domain(self, other: Self) -> bool {
        self.0 ^ other.0 == Self::SHARED_DOMAIN
    }
}

/// What kind of access it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Kind {
    pub(crate) role: Role,
    pub(crate) atom: Atom,
    pub(crate) context: u8,
    /// The PE of the operation whose buffer it is to, if it is pending.
    pub(crate) target: u8,
}

impl Kind {
    /// An access that is no part of a put, a get or an atomic of the library's.
    #[inline(always)]
    pub const fn local(role: Role, atom: Atom) -> Self {
        Self { role, atom, context: 0, target: 0 }
    }

    /// A part of an operation on the PE `target`. The default `context` is 0.
    #[inline]
    pub fn of_transfer(role: Role, atom: Atom, context: usize, target: u32) -> Self {
        let target = if role.is_buffer() && role.is_pending() { target as u8 } else { 0 };
        Self { role, atom, context: context_number(context), target }
    }
}

#[inline]
pub(crate) fn context_number(context: usize) -> u8 {
    context.checked_sub(1).map_or(0, |made| made % (CONTEXTS - 1) + 1) as u8
}

/// The accesses of one kind that one thread makes from one place in the program. A shadow holds its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Origin {
    pub kind: Kind,
    pub thread: u16,
    pub pe: u16,
}

impl Origin {
    /// Whether the two must be ordered, if they touch the same byte.
    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        let (ours, theirs) = (self.kind, other.kind);
        (ours.role.writes() || theirs.role.writes())
            // Between the loads and stores of one process there is too much synchronization that cannot be seen.
            && !(ours.role.is_by_program() && theirs.role.is_by_program() && self.pe == other.pe)
            && (ours.atom == Atom::NONE || ours.atom != theirs.atom)
    }

    /// Whether this one says all that an `older` one of the same bytes did, even if nothing orders the two.
    #[inline(always)]
    pub fn repeats(self, older: Self) -> bool {
        let (ours, theirs) = (self.kind, older.kind);
        let is_like_atomic = ours.atom != Atom::NONE
            && (ours.atom, ours.context) == (theirs.atom, theirs.context)
            && ours.role.writes();
        self.thread == older.thread && (is_like_atomic || (ours == theirs && !ours.role.writes()))
    }

    /// Whether it does, provided that it comes after that one.
    #[inline(always)]
    pub fn supersedes(self, older: Self) -> bool {
        self.kind.atom == Atom::NONE && (self.kind.role.writes() || !older.kind.role.writes())
    }
}
