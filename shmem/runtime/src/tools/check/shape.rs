//! A team's members, in a form that can be sent and compared.

use std::fmt::{self, Display};

use bytemuck::{Pod, Zeroable};
use scoll::{Members, Name};

use crate::base::Call;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    start: u32,
    /// Zero if the members are not evenly spaced.
    stride: i32,
    size: u32,
}

impl Shape {
    pub fn of(members: &Members) -> Self {
        let stride = if let Members::Strided { stride, .. } = *members { stride } else { 0 };
        Self { start: members.at(0), stride, size: members.size() }
    }

    /// Whether `pe` is known to be a member.
    pub fn includes(self, pe: u32) -> bool {
        let Self { start, stride, size } = self;
        stride != 0 && Members::Strided { start, stride, size }.rank_of(pe).is_some()
    }

    /// Ends the job because `pe` made `call` on a team of this shape, and a member made its call on another team.
    pub fn differs(self, call: Call, pe: u32, (member, their_call, theirs): (u32, Name, Self)) -> ! {
        let theirs = if theirs == self { "another team of the same PEs".into() } else { theirs.to_string() };
        call.fail(format_args!(
            "collectives differ in their team: PE {pe} called {call} on {self}, but PE {member} called {their_call} on {theirs}"
        ))
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the team of {} PEs from PE {}", self.size, self.start)?;
        if self.stride == 0 { Ok(()) } else { write!(f, " with stride {}", self.stride) }
    }
}
