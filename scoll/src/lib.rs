//! Collective algorithms, written once over [`TeamOps`] so that they know no transport, clock or thread.
//!
//! Each collective is an `async fn` of [`Team`], and works on two levels. Within a host the members read and write
//! each other's memory directly. Between hosts the first member of each (its *leader*) speaks for it. A large array is
//! cut into *lanes*, and the n-th members of all hosts carry the n-th lane.
//!
//! | Module | Job |
//! |---|---|
//! | `team` | each collective, as steps within and between hosts |
//! | `plan` | the model of the network, and every choice that is made from it |
//! | `host` | the steps within a host: a barrier, and copies and reductions shared among the members |
//! | `between` | the steps between hosts, one algorithm a file |
//! | `calls` | what keeps different collectives from matching, and finds out which they are |
//! | `slot` | the symmetric flags and outboxes of one team |
//! | `members` | which PEs a team has, and how they are spread over hosts |
//! | [`psync`] | the one collective that needs no slot, by which an active set gets one |
//! | [`lock`] | the two lock algorithms, over a trait of their own |
//! | [`kernel`] | vectorized element-wise operations for reductions |
//! | `model` | the flags and outboxes under loom, whose atomics the crate's unit tests are built with |

mod between;
mod calls;
mod host;
pub mod kernel;
pub mod lock;
mod members;
#[cfg(test)]
mod model;
mod plan;
#[cfg(not(test))]
pub mod psync;
mod slot;
mod team;

use std::pin::pin;
#[cfg(not(test))]
use std::sync::atomic;
use std::task::{Context, Poll, Waker};

use atomic::{AtomicU32, AtomicU64};
#[cfg(test)]
use loom::sync::atomic;

pub use calls::{Call, Calls, Kind, Name};
pub use kernel::Kernel;
pub use members::{HostMap, Members};
pub use plan::Model;
pub use slot::Slot;
pub use team::{AlltoallShape, Over, Scratch, Team};

/// What the other members gave makes no sense, so some must be in another collective.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch;

/// Polls a `collective` until it is done, and calls `pause` between two polls.
#[inline(always)]
pub fn run<T>(collective: impl Future<Output = T>, mut pause: impl FnMut()) -> T {
    let mut collective = pin!(collective);
    loop {
        match collective.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return result,
            Poll::Pending => pause(),
        }
    }
}

/// What collectives need from the layer below. Remote memory is named by its local, symmetric address.
///
/// Only the methods that return a future wait for another member, and those futures are awaited at once. So an
/// implementation may either be pending or block. The others may wait for the network.
pub trait TeamOps {
    /// Where this process sees the copy of `address` that belongs to `pe`, a member on the same host.
    fn near(&self, address: *const u8, pe: u32) -> *mut u8;

    /// Copies `len` bytes that this process can address. The ranges may overlap.
    ///
    /// # Safety
    /// Both ranges must be valid.
    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize);

    /// Combines `len` bytes of two arrays that this process can address.
    ///
    /// # Safety
    /// As for [`Kernel::apply`].
    #[inline]
    unsafe fn apply(&self, kernel: Kernel, out: *mut u8, a: *const u8, b: *const u8, len: usize) {
        // SAFETY: the caller vouches for the arrays.
        unsafe { kernel.apply(out, a, b, len) }
    }

    /// Starts to send the `count` elements of `shape` to `pe`, on another host. A signal to that PE must follow.
    ///
    /// # Safety
    /// `dest` must be symmetric, and `source` stay as it is until [`finish_sending`](Self::finish_sending).
    unsafe fn put(&self, dest: *mut u8, source: *const u8, shape: AlltoallShape, pe: u32);

    /// Starts to send `len` bytes, possibly none, to `pe`, on any host. Once they and all earlier puts and signals to
    /// that PE have arrived, `amount` is added to its `flag`.
    ///
    /// # Safety
    /// As for [`put`](Self::put), and `flag` must be symmetric.
    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    );

    /// Returns once all that was sent will arrive with no more help from this PE, and its sources are free again.
    fn finish_sending(&self);

    /// Starts to read `len` bytes at `source` of `pe`, on any host. They need not be symmetric: that ends the job.
    ///
    /// # Safety
    /// `dest` must be writable until [`finish_getting`](Self::finish_getting).
    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32);

    /// Returns once all gets are complete.
    fn finish_getting(&self);

    /// Waits until `done`, which looks at this host's memory.
    fn wait(&self, done: impl FnMut() -> bool) -> impl Future<Output = ()>;

    /// The same if `done` looks only at flags of [`put_signal`](Self::put_signal), which can therefore wake the waiter.
    fn wait_for_signals(&self, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        self.wait(done)
    }

    /// Waits until `word` holds `value`, and acquires it. Whoever makes it so calls [`wake`](Self::wake).
    fn sleep_on(&self, word: &AtomicU32, sleepers: &AtomicU32, value: u32) -> impl Future<Output = ()>;

    /// Wakes those who sleep on `word`, just changed by a sequentially consistent operation.
    fn wake(&self, word: &AtomicU32, sleepers: &AtomicU32);

    /// Waits until `done`, which cannot be before `pe` has made the call, and which may itself wait for a get.
    fn wait_for_arrival(&self, _pe: u32, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        self.wait(done)
    }
}
