//! Bringing every PE's counts to PE 0, through the runtime segment: the heap may be full, and the folder may not
//! be shared between hosts.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use scoll::TeamOps;

use super::report::{Counts, Report, Routine};
use super::{Counters, Profiler};
use crate::base::Call;
use crate::state::Runtime;

impl Profiler {
    fn counts(&self, runtime: &Runtime) -> Counts {
        let read = |counter: &AtomicU64| counter.load(Relaxed);
        let routine = |(call, r): &(Call, Counters)| {
            (
                call.to_string(),
                Routine { calls: read(&r.calls), bytes: read(&r.bytes), waiting_ns: read(&r.waiting_ns) },
            )
        };
        Counts {
            host: runtime.launcher.identity().host_name.clone(),
            elapsed_ns: self.began.elapsed().as_nanos() as u64,
            routines: self.routines.iter().map(routine).collect(),
            traffic: self.traffic.iter().map(read).collect(),
            sizes: self.sizes.iter().map(read).collect(),
        }
    }

    /// Has PE 0 write the job's profile. A collective of all PEs.
    pub fn finish(&self, runtime: &Runtime, call: Call) {
        let (ops, world, space) =
            (runtime.team_ops(call), &runtime.world.algorithms, runtime.slots.report_space());
        let text = serde_json::to_vec(&self.counts(runtime)).expect("numbers and strings can be written");
        let record = [&text.len().to_ne_bytes()[..], &text].concat();
        assert!(record.len() <= space.len, "there is room for every routine");
        // SAFETY: the record fits the space, which is this PE's to write.
        unsafe { (space.start as *mut u8).copy_from_nonoverlapping(record.as_ptr(), record.len()) };
        world.sync(&ops);
        if runtime.pe() == 0 {
            let read = |offset: usize, len: usize, pe| {
                let mut bytes = vec![0; len.min(space.len - offset)];
                // SAFETY: the range lies within the symmetric space.
                unsafe { ops.get(bytes.as_mut_ptr(), (space.start + offset) as *const u8, bytes.len(), pe) };
                bytes
            };
            let mut report =
                Report::new(self.pes_per_cell, runtime.heap.span.len, self.heap_peak.load(Relaxed));
            for pe in world.members().iter() {
                let len: usize = bytemuck::pod_read_unaligned(&read(0, size_of::<usize>(), pe));
                let counts = serde_json::from_slice(&read(size_of::<usize>(), len, pe));
                report.add(counts.unwrap_or_else(|cause| {
                    call.fail(format_args!("PE {pe}'s profile is damaged: {cause}"))
                }));
            }
            report.publish(&self.folder, call);
        }
        world.sync(&ops);
    }
}
