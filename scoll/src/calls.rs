//! What keeps different collectives from matching, and finds out which they are.
//!
//! Every flag that a collective raises carries its call's [signature](Call::signature), and satisfies only a wait with
//! the same one. So members that disagree never get past each other, and finding out why costs nothing until one of
//! them has waited for long. That one then compares its [`Calls`] with those of other members.

use std::fmt::{self, Display};

use bytemuck::{Pod, Zeroable};

/// What a collective is for. Calls match only if they are of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the descriptions below say it")]
pub enum Kind {
    Sync,
    Allocate,
    Reallocate,
    Free,
    Split,
    Destroy,
    Finalize,
    Checked,
    Drain,
    Mailbox,
    Broadcast,
    Collect,
    Fcollect,
    Alltoall,
    Reduce,
    Scan,
    ReduceScatter,
    Alltoallv,
}

/// By kind.
const DESCRIPTIONS: [&str; Kind::Alltoallv as usize + 1] = [
    "a barrier",
    "an allocation",
    "a reallocation",
    "a free",
    "a team split",
    "a team's destruction",
    "a finalize",
    "a barrier of the Rust interface",
    "a drain of mailboxes",
    "a mailbox's creation or destruction",
    "a broadcast",
    "a collect",
    "an fcollect",
    "an all-to-all",
    "a reduction",
    "a scan",
    "a reduce-scatter",
    "an alltoallv",
];

/// A product with this has all the bits of the other factor mixed into its highest ones.
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

/// One call on a team: from the top, 32 bits of its number, 24 of a hash of its arguments and 8 of its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Call(pub(crate) u64);

impl Call {
    /// The call after this one. Its hash covers this one too, so that a call in which a member waited for nobody, as the root
    /// of a short broadcast does, is still checked by the next.
    #[inline]
    pub(crate) fn next(self, kind: Kind, arguments: usize) -> Self {
        let hash = (arguments as u64).wrapping_mul(MIX).wrapping_add(self.0).wrapping_mul(MIX) >> 40;
        Self((self.0 | u64::from(u32::MAX)).wrapping_add(1) | hash << 8 | kind as u64)
    }

    #[inline]
    pub(crate) fn number(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// A hash of the call. It is odd, so that no two counts of it give the same sum.
    #[inline]
    pub(crate) fn signature(self) -> u32 {
        (self.0.wrapping_mul(MIX) >> 32) as u32 | 1
    }

    /// Whether it is of that `kind`.
    pub fn is(self, kind: Kind) -> bool {
        self.0 as u8 == kind as u8
    }

    /// Whether `other` differs from it in its arguments at most.
    pub fn is_like(self, other: Self) -> bool {
        self.0 as u8 == other.0 as u8
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(DESCRIPTIONS.get(usize::from(self.0 as u8)).unwrap_or(&"a collective"))
    }
}

/// The name of a routine, in a form that can be sent.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Name([u8; 48]);

impl Name {
    /// As much of `text` as fits.
    pub fn new(text: &[u8]) -> Self {
        Self(std::array::from_fn(|i| text.get(i).copied().unwrap_or(0)))
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(String::from_utf8_lossy(&self.0).trim_end_matches('\0'))
    }
}

/// A member's latest calls on a team. Only that member writes them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Calls {
    /// By number, round and round. No member gets this far ahead of another.
    pub(crate) recent: [Call; 8],
    /// Tells the team from others that have had its slot.
    pub(crate) team: u64,
    /// The last call in which the member waited long enough to give its name.
    pub(crate) named: Call,
    pub(crate) name: Name,
}

impl Calls {
    /// The earliest call in which these differ from `theirs`, and their call in its place.
    pub fn difference(&self, theirs: &Self) -> Option<(Call, Call)> {
        let pairs = self.recent.into_iter().zip(theirs.recent).filter(|_| self.team == theirs.team);
        pairs.filter(|(a, b)| a.number() == b.number() && a != b).min_by_key(|(a, _)| a.number())
    }

    /// Whether the member has yet to make the `call` that another, whose calls are `others`, has made.
    pub fn is_before(&self, call: Call, others: &Self) -> bool {
        let in_its_place = self.recent[call.number() as usize % self.recent.len()];
        self.team == others.team && (call.number().wrapping_sub(in_its_place.number()) as i32) > 0
    }

    /// The last call in which the member gave its name.
    pub fn named(&self) -> Call {
        self.named
    }

    /// The name of `call` if the member has given it, and otherwise its kind.
    pub fn describe(&self, call: Call) -> String {
        if call == self.named { self.name.to_string() } else { call.to_string() }
    }
}
