//! A fetching and, or or xor on this PE's own memory, as a loop of compare-and-swaps, for a library that
//! [would get it wrong](crate::transport::Capabilities::miscomputes_own_bitwise).

use sshmem::{Atomic, AtomicOp};

use super::Channel;
use crate::types::{Remote, Result, Wait};

impl Channel {
    /// Whether `atomic`, which fetches, needs the loop.
    #[inline(always)]
    pub(super) fn is_own_bitwise(&self, at: Remote, atomic: Atomic) -> bool {
        matches!(atomic.op, AtomicOp::And | AtomicOp::Or | AtomicOp::Xor)
            && at.pe == self.env.config.pe
            && self.env.can.miscomputes_own_bitwise
    }

    #[cold]
    pub(super) fn fetch_own_bitwise(&self, at: Remote, atomic: Atomic, wait: &mut dyn Wait) -> Result<u64> {
        let mut compare = 0;
        loop {
            let operand = match atomic.op {
                AtomicOp::And => compare & atomic.operand,
                AtomicOp::Or => compare | atomic.operand,
                _ => compare ^ atomic.operand,
            };
            match self.fetch(at, Atomic { op: AtomicOp::CompareSwap, operand, compare, ..atomic }, wait)? {
                held if held == compare => return Ok(held),
                held => compare = held,
            }
        }
    }
}
