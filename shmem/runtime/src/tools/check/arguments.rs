//! Finding collectives whose call or arguments differ between the members of a team.

use bytemuck::{Pod, Zeroable};
use scoll::kernel::Or;
use scoll::{Kernel, Kind, Name};
use sshmem::Segment;

use crate::state::{Argument, Runtime, SpmlOps, TeamState, Waits};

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

/// Ends the job unless the team's first member is making the same call with the same `arguments`.
pub async fn compare(ops: &SpmlOps<'_, impl Waits>, team: &TeamState, arguments: &[(&str, Argument)]) {
    let (runtime, call) = (ops.runtime, ops.call);
    let codes = std::array::from_fn(|i| arguments.get(i).map_or(0, |(_, argument)| argument.encode(runtime)));
    let own = Signature { name: call.name(), arguments: codes };
    let offered = if team.algorithms.rank() == 0 { own } else { Signature::zeroed() };
    let first = team.algorithms.reduce_value(ops, Kind::Reduce, offered, Kernel::of::<Or, u8>()).await;
    let (pe, first_pe) = (runtime.pe(), team.members().at(0));

    if first.name != own.name {
        call.fail(format_args!(
            "collectives differ: PE {pe} called {call}, but PE {first_pe} called {}",
            first.name
        ));
    }
    for (&(what, argument), (ours, theirs)) in arguments.iter().zip(codes.into_iter().zip(first.arguments)) {
        if ours != theirs {
            let (ours, theirs) = (argument.describe(ours), argument.describe(theirs));
            call.fail(format_args!(
                "collectives differ: the {what} is {ours} on PE {pe}, but {theirs} on PE {first_pe}"
            ));
        }
    }
}
