//! Finding collectives whose call or arguments differ between the members of a team.

use bytemuck::{Pod, Zeroable};
use scoll::Kernel;
use scoll::kernel::Or;
use sshmem::Segment;

use super::Checker;
use crate::Call;
use crate::error::Name;
use crate::runtime::Runtime;
use crate::team::TeamState;

/// An argument that must be the same on all members.
#[derive(Clone, Copy)]
pub enum Argument {
    Number(i64),
    /// Compared by segment and offset, since addresses differ between PEs.
    Address(*const u8),
}

impl From<i32> for Argument {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<usize> for Argument {
    fn from(number: usize) -> Self {
        Self::Number(number as i64)
    }
}

impl Argument {
    /// Heap offsets count up from one, and those of statics down from minus one.
    fn encode(self, runtime: &Runtime) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Address(address) => match runtime.node.memory().locate(address as usize, 1) {
                Some((Segment::Heap, offset)) => offset as i64 + 1,
                Some((_, offset)) => -(offset as i64) - 1,
                None => 0,
            },
        }
    }

    /// Describes an encoded argument of this kind.
    fn describe(self, code: i64) -> String {
        match (self, code) {
            (Self::Number(_), _) => code.to_string(),
            (_, 1..) => format!("byte {} of the heap", code - 1),
            (_, ..0) => format!("byte {} of the statics", -code - 1),
            (_, 0) => "outside symmetric memory".into(),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Signature {
    name: Name,
    arguments: [i64; 5],
}

impl Checker {
    /// Ends the job unless the team's first member is making the same call with the same `arguments`.
    #[cold]
    pub fn collective(
        &self,
        runtime: &Runtime,
        call: Call,
        team: &TeamState,
        arguments: &[(&str, Argument)],
    ) {
        let codes =
            std::array::from_fn(|i| arguments.get(i).map_or(0, |(_, argument)| argument.encode(runtime)));
        let own = Signature { name: Name::of(call), arguments: codes };
        let offered = if team.algorithms.rank() == 0 { own } else { Signature::zeroed() };
        let first =
            runtime.watched(call, team.members(), runtime.slots.at(team.slot).as_ptr() as usize, |fabric| {
                team.algorithms.reduce_value(fabric, offered, Kernel::of::<Or, u8>())
            });
        let (pe, first_pe) = (runtime.pe(), team.members().at(0));

        if first.name != own.name {
            call.fail(format_args!(
                "collectives differ: PE {pe} called {call}, but PE {first_pe} called {}",
                first.name.text()
            ));
        }
        for (&(what, argument), (ours, theirs)) in
            arguments.iter().zip(codes.into_iter().zip(first.arguments))
        {
            if ours != theirs {
                let (ours, theirs) = (argument.describe(ours), argument.describe(theirs));
                call.fail(format_args!(
                    "collectives differ: the {what} is {ours} on PE {pe}, but {theirs} on PE {first_pe}"
                ));
            }
        }
    }
}
