//! How large the heap and the runtime segment are.
//!
//! Hosts must arrive at the same heap without talking. So the choice rests only on what they are likely to have in
//! common, and a default that does not fit is halved until it does. Hosts that differ all the same find out at first
//! contact.

use settings::size;
use sshmem::{Allocator, HUGE_PAGE, Layout, Limits};

use super::slots::Slots;
use crate::base::Error;

/// The default heap where registering it commits it all.
pub const PINNED_HEAP: usize = 512 << 20;
/// That on several hosts, whose memories may differ in size.
const CLUSTER_HEAP: usize = 4 << 30;

/// What the sizes depend on.
#[derive(Clone, Copy, Debug)]
pub struct Sizing {
    /// The heap that the user asked for.
    pub requested: Option<usize>,
    /// Whether the network commits all of the memory.
    pub pinned: bool,
    /// Whether the job has one host.
    pub one_host: bool,
    /// The PEs on this host.
    pub local_pes: usize,
    /// The most PEs that share a memory file on any host.
    pub most_in_a_file: usize,
    pub limits: Limits,
}

impl Sizing {
    /// The lengths of the heap and of the runtime segment.
    pub fn choose(self) -> Result<(usize, usize), Error> {
        let default = match self {
            Self { pinned: true, .. } => PINNED_HEAP,
            Self { one_host: true, .. } => self.limits.memory / self.local_pes,
            _ => CLUSTER_HEAP,
        };
        let (heap, small) =
            (Allocator::capacity_for(self.requested.unwrap_or(default)), Slots::segment_len(true));
        let usual = Slots::segment_len(self.pinned);
        if self.fits(heap, usual, |limit| limit - limit / 16) {
            return Ok((heap, usual));
        }
        if self.requested.is_none() {
            // The program needs memory of its own too.
            let mut halves = (0..usize::BITS).map(|k| Allocator::capacity_for(heap >> k));
            let chosen = halves.find(|&heap| heap <= HUGE_PAGE || self.fits(heap, small, |limit| limit / 2));
            return Ok((chosen.expect("halving ends"), small));
        }
        if self.committed(heap, small) > self.limits.memory {
            let (pes, [heap, memory]) = (self.local_pes, [heap, self.limits.memory].map(size::display));
            return Err(Error(format!(
                "the network pins the whole heap, and {pes} × {heap} do not fit the {memory} that the job has on this host; set {} lower",
                settings::heap_variable()
            )));
        }
        Ok((heap, small))
    }

    /// Whether segments of these lengths stay within a `share` of the limits that the program also draws on.
    fn fits(self, heap_len: usize, runtime_len: usize, share: fn(usize) -> usize) -> bool {
        let layout = Layout { pes: self.most_in_a_file, index: 0, heap_len, runtime_len };
        layout.file_len() <= self.limits.file_size
            && layout.address_space() <= share(self.limits.address_space)
            && self.committed(heap_len, runtime_len) <= share(self.limits.memory)
    }

    /// The memory that the host's PEs take at init.
    fn committed(self, heap_len: usize, runtime_len: usize) -> usize {
        if self.pinned { heap_len.saturating_add(runtime_len).saturating_mul(self.local_pes) } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: usize = 1 << 30;
    const LIMITS: Limits = Limits { memory: 256 * GIB, address_space: usize::MAX, file_size: usize::MAX };
    const HOST: Sizing = Sizing {
        requested: None,
        pinned: false,
        one_host: false,
        local_pes: 64,
        most_in_a_file: 64,
        limits: LIMITS,
    };

    fn heap(sizing: Sizing) -> usize {
        sizing.choose().unwrap().0
    }

    #[test]
    fn a_default_that_fits_is_kept() {
        assert_eq!(HOST.choose().unwrap(), (4 * GIB, Slots::segment_len(false)));
        assert_eq!(heap(Sizing { one_host: true, local_pes: 8, ..HOST }), 32 * GIB);
        assert_eq!(
            heap(Sizing { pinned: true, limits: Limits { memory: 40 * GIB, ..LIMITS }, ..HOST }),
            GIB / 2
        );
    }

    #[test]
    fn a_pinned_heap_leaves_the_program_half_of_a_small_control_group() {
        let tight = Sizing { pinned: true, limits: Limits { memory: 32 * GIB, ..LIMITS }, ..HOST };
        assert_eq!(heap(tight), 128 << 20);
        assert_eq!(heap(Sizing { requested: Some(400 << 20), ..tight }), 400 << 20);
        let error = Sizing { requested: Some(GIB), ..tight }.choose().unwrap_err();
        assert!(error.0.contains("64 × 1 GiB do not fit the 32 GiB"), "{error}");
    }

    #[test]
    fn hosts_with_the_same_ulimit_agree_however_many_pes_they_have() {
        let full = Sizing { limits: Limits { address_space: 16 * GIB, ..LIMITS }, ..HOST };
        assert_eq!([heap(full), heap(Sizing { local_pes: 3, ..full })], [64 << 20; 2]);
    }
}
