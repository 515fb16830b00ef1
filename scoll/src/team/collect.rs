//! The collectives that concatenate.

use std::sync::atomic::Ordering::Relaxed;

use super::{Hosts, Team};
use crate::kernel::{Or, Sum};
use crate::{Kernel, Mismatch, TeamOps};

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl Team {
    /// Concatenates the members' sources, `len` bytes each, in every `dest`.
    pub unsafe fn fcollect(&self, ops: &impl TeamOps, dest: *mut u8, source: *const u8, len: usize) {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let place = |rank, bytes: *const u8| ops.copy(dest.add(rank as usize * len), bytes, len);
            let Some(hosts) = &self.hosts else {
                if host.can_exchange(len) {
                    return host.exchange(source, len, place);
                }
                return host.read_each(|from| place(from, host.at(from, source)));
            };
            host.barrier();
            self.gather(ops, hosts, dest, source, |rank| rank as usize * len);
        }
    }

    /// Concatenates the sources between hosts, once this host's members have all arrived. `start` gives the
    /// offset in `dest` of each rank's part, and of the end.
    unsafe fn gather(
        &self,
        ops: &impl TeamOps,
        hosts: &Hosts,
        dest: *mut u8,
        source: *const u8,
        start: impl Fn(u32) -> usize,
    ) {
        let own = start(self.rank)..start(self.rank + 1);
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            ops.copy(self.host(ops).at(0, dest).add(own.start), source, own.len());
            self.lead(ops, hosts, |leaders| leaders.bruck_allgather(dest, &start, &hosts.host_map.hosts));
            self.follow(ops, dest, start(self.members.size()));
        }
    }

    /// Every member's `len`, unless the team has no room for them.
    fn lens(&self, ops: &impl TeamOps, len: usize) -> Option<Vec<usize>> {
        let room =
            self.scratch().map_or(self.slot().staging.as_slice(), |scratch| scratch.staging.as_slice());
        let (table, size) = (room.cast::<usize>(), self.members.size() as usize);
        let bytes = Some(size * size_of::<usize>()).filter(|&bytes| bytes <= room.len())?;
        // SAFETY: the table fits, and peers use the space only during the reduction.
        unsafe {
            table.write_bytes(0, size);
            table.add(self.rank as usize).write(len);
            self.reduce(ops, table.cast(), table.cast(), bytes, Kernel::of::<Or, usize>());
            // Volatile: what is checked must be what is used, even if a peer in another collective writes here.
            Some((0..size).map(|rank| table.add(rank).read_volatile()).collect())
        }
    }

    /// Concatenates the members' sources in every `dest`, where each member has its own `len`.
    ///
    /// `sized` is told the total before `dest` is written, and may refuse by not returning. The lengths come from
    /// peers, but only `len` bytes of `source` are read, and only that total of `dest` is written.
    pub unsafe fn collect(
        &self,
        ops: &impl TeamOps,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        sized: impl FnOnce(usize),
    ) -> Result<(), Mismatch> {
        let host = self.host(ops);
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            let Some(hosts) = &self.hosts else {
                // Relaxed: the barriers order these.
                self.slot().contribution.store(len as u64, Relaxed);
                host.together(|| {
                    let (mut offset, mut total) = (0, 0usize);
                    for from in 0..host.size() {
                        if from == self.rank {
                            offset = total;
                        }
                        total = total.saturating_add(host.slot_of(from).contribution.load(Relaxed) as usize);
                    }
                    sized(total);
                    // Each member copies its own part, since one that gives nothing need not know the source.
                    host.staggered()
                        .filter(|_| len > 0)
                        .for_each(|to| ops.copy(host.at(to, dest).add(offset), source, len));
                });
                return Ok(());
            };
            if let Some(lens) = self.lens(ops, len) {
                if lens[self.rank as usize] != len {
                    return Err(Mismatch);
                }
                let mut starts = vec![0_usize];
                lens.iter().for_each(|&len| starts.push(starts[starts.len() - 1].saturating_add(len)));
                let total = starts[starts.len() - 1];
                sized(total);
                if total > 0 {
                    self.gather(ops, hosts, dest, source, |rank| starts[rank as usize]);
                }
                return Ok(());
            }
            // No leader knows every length. Each lays out its host's part among zeros, and those are merged.
            let sum = Kernel::of::<Sum, usize>();
            let offset = self.staged(len, |staging, len| self.scan(ops, staging, staging, len, sum, false));
            let total = self.reduce_value(ops, len, sum);
            sized(total.max(offset.saturating_add(len)));
            if total == 0 {
                return Ok(());
            }
            if host.is_leader() {
                dest.write_bytes(0, total);
            }
            host.barrier();
            ops.copy(host.at(0, dest).add(offset), source, len);
            self.merge(ops, hosts, dest, dest, total, Kernel::of::<Or, u8>());
        }
        Ok(())
    }
}
