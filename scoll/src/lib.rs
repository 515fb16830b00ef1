//! Collective algorithms, written once over [`TeamOps`] so that they know no transport.
//!
//! A [`Team`] works on two levels. Within a host its members read and write each other's memory directly.
//! Between hosts, each host's first member (its leader) runs a logarithmic or bandwidth-optimal algorithm.
//!
//! | Module | Job |
//! |---|---|
//! | `team` | each collective, as steps within and between hosts |
//! | `host` | the steps within a host: a barrier, and copies and reductions shared among the members |
//! | `between` | the steps between hosts, one algorithm a file |
//! | `slot` | the symmetric flags and mailboxes of one team |
//! | `members` | which PEs a team has, and how they are spread over hosts |
//! | [`psync`] | the one collective that needs no slot, by which an active set gets one |
//! | [`lock`] | the two lock algorithms, over a trait of their own |
//! | [`kernel`] | vectorized element-wise operations for reductions |
//! | `model` | the flags and mailboxes under loom, whose atomics the crate's unit tests are built with |

mod between;
mod host;
pub mod kernel;
pub mod lock;
mod members;
#[cfg(test)]
mod model;
#[cfg(not(test))]
pub mod psync;
mod slot;
mod team;

#[cfg(not(test))]
use std::sync::atomic;

use atomic::{AtomicU32, AtomicU64};
#[cfg(test)]
use loom::sync::atomic;

pub use kernel::Kernel;
pub use members::{HostMap, Members};
pub use slot::{Scratch, Slot};
pub use team::{AlltoallShape, Team};

/// What the other members gave makes no sense, so some must be in another collective.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch;

/// What collectives need from the layer below. Remote memory is named by its local, symmetric address.
///
/// Puts may be delivered late and in any order, except as [`fence`](Self::fence) says.
pub trait TeamOps {
    /// Where this process sees the copy of `address` that belongs to `pe`, a member on the same host.
    fn near(&self, address: *const u8, pe: u32) -> *mut u8;

    /// Copies `len` bytes that this process can address. The ranges may overlap.
    ///
    /// # Safety
    /// Both ranges must be valid.
    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize);

    /// Sends `len` bytes to `dest` on `pe`. The source is free again on return.
    ///
    /// # Safety
    /// `source` must be readable and `dest` symmetric, for `len` bytes.
    unsafe fn put(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32);

    /// Like [`put`](Self::put), then adds `amount` to `flag` on `pe` once these bytes have arrived.
    ///
    /// # Safety
    /// As for `put`, and `flag` must be symmetric.
    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    );

    /// Sends elements of `shape` to each PE of `parts`, from its source to its destination, and adds one to `flag`
    /// there once they have arrived. The sources are free again on return. A network can do better than this default,
    /// by having the parts for one host share a message.
    ///
    /// # Safety
    /// As for [`put_signal`](Self::put_signal), and nothing else may update the flag meanwhile.
    unsafe fn send_to_each(
        &self,
        parts: impl Iterator<Item = (u32, *mut u8, *const u8)> + Clone,
        shape: AlltoallShape,
        flag: &AtomicU64,
    ) {
        for (pe, dest, source) in parts {
            // SAFETY: the contract is the same.
            unsafe {
                shape.for_each_run(0, 0, |to, from, len| self.put(dest.add(to), source.add(from), len, pe));
                self.fence();
                self.put_signal(dest, source, 0, flag, 1, pe);
            }
        }
    }

    /// Reads `len` bytes from `source` on `pe`.
    ///
    /// # Safety
    /// `dest` must be writable and `source` symmetric, for `len` bytes.
    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32);

    /// Reads one value from `source` on `pe`.
    ///
    /// # Safety
    /// `source` must be symmetric.
    unsafe fn read<T: bytemuck::Pod>(&self, source: *const T, pe: u32) -> T {
        let mut value = T::zeroed();
        // SAFETY: the caller vouches for the source, and any bytes are a `T`.
        unsafe { self.get((&raw mut value).cast(), source.cast(), size_of::<T>(), pe) };
        value
    }

    /// Has earlier puts and signals to each PE arrive before later ones to the same PE.
    fn fence(&self);

    /// Waits until `done`.
    fn wait(&self, done: impl FnMut() -> bool);

    /// Waits until `done` holds for the value of `word`. Whoever makes it hold calls [`wake`](Self::wake).
    fn sleep_on(&self, word: &AtomicU32, sleepers: &AtomicU32, done: impl Fn(u32) -> bool);

    /// Wakes those who sleep on `word`, just changed by a sequentially consistent operation.
    fn wake(&self, word: &AtomicU32, sleepers: &AtomicU32);
}
