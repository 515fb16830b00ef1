//! What the collective algorithms run on.

use std::future::ready;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};
use std::time::{Duration, Instant};

use scoll::kernel::Max;
use scoll::{AlltoallShape, Kernel, Kind, Mismatch, TeamOps};
use spml::Completion::{self, Deferred};
use spml::net::EventCount;
use spml::{Atomic, AtomicOp, Backoff, ByteStrides, Operations, Stage, address_map};
use sshmem::Caller;

use super::mismatch::{Lookout, require_arrival};
use super::runtime::Runtime;
use super::team::TeamState;
use super::waiting::{Waiting, unnoticed};
use crate::base::Call;
use crate::memory::Need;

/// What a thread adds to a word's count of sleepers if it sleeps on its PE's [`EventCount`] instead.
pub const ON_EVENT_COUNT: u32 = 1 << 16;

/// The runtime, for the length of one collective, which waits in the manner `W`.
pub struct SpmlOps<'a, W = Blocking> {
    pub runtime: &'a Runtime,
    pub call: Call,
    /// The team whose members a long wait looks at.
    team: Option<&'a TeamState>,
    pub waits: W,
}

/// A manner of waiting for other members. Its functions are those of [`TeamOps`].
pub trait Waits: Sized {
    fn wait(ops: &SpmlOps<Self>, done: impl FnMut() -> bool) -> impl Future<Output = ()>;

    fn wait_for_signals(ops: &SpmlOps<Self>, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        Self::wait(ops, done)
    }

    fn sleep_on(
        ops: &SpmlOps<Self>,
        word: &AtomicU32,
        _: &AtomicU32,
        value: u32,
    ) -> impl Future<Output = ()> {
        // Acquire: the word publishes what its writers did before.
        Self::wait(ops, move || word.load(Acquire) == value)
    }
}

/// The manner of a call that blocks: a wait is over before it returns its future.
pub struct Blocking;

impl Waits for Blocking {
    #[inline(always)]
    fn wait(ops: &SpmlOps, mut done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        if !done() {
            ops.keep_waiting(move |backoff| (!done()).then(|| backoff.pause()));
        }
        ready(())
    }

    fn wait_for_signals(ops: &SpmlOps, mut done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        if !done() {
            ops.keep_waiting(move |backoff| {
                backoff.expect_wakeup(true);
                (!done()).then(|| backoff.pause())
            });
        }
        ready(())
    }

    #[inline(always)]
    fn sleep_on(
        ops: &SpmlOps,
        word: &AtomicU32,
        sleepers: &AtomicU32,
        value: u32,
    ) -> impl Future<Output = ()> {
        // Acquire: the word publishes what its writers did before.
        let other = move || Some(word.load(Acquire)).filter(|&seen| seen != value);
        if other().is_some() {
            ops.keep_waiting(move |backoff| other().map(|seen| backoff.pause_on(word, seen, sleepers)));
        }
        ready(())
    }
}

impl Runtime {
    /// The means to reach the library's own memory on other PEs, outside any team's collective.
    #[inline]
    pub fn team_ops(&self, call: Call) -> SpmlOps<'_> {
        SpmlOps { runtime: self, call, team: None, waits: Blocking }
    }
}

impl TeamState {
    /// What one of this team's collectives runs on.
    #[inline]
    pub fn ops<'a>(&'a self, runtime: &'a Runtime, call: Call) -> SpmlOps<'a> {
        SpmlOps { team: Some(self), ..runtime.team_ops(call) }
    }

    /// Waits for every member to make a call of the same `kind`.
    #[inline(always)]
    pub fn sync(&self, runtime: &Runtime, call: Call, kind: Kind) {
        finish(self.algorithms.sync(&self.ops(runtime, call), kind));
    }

    /// Finds slots that are free on every member that has a `need`, in calls of that `kind`, and gives the first.
    pub fn agree_on_slots(
        &self,
        runtime: &Runtime,
        call: Call,
        kind: Kind,
        need: Option<Need>,
    ) -> Result<Option<u16>, Mismatch> {
        let max = |offer| self.reduce_value(runtime, call, kind, offer, Kernel::of::<Max, u16>());
        runtime.slots.agree(self.slot.into(), need, max)
    }

    /// The combination of every member's `value`, in a call of that `kind`.
    pub fn reduce_value<T: bytemuck::Pod>(
        &self,
        runtime: &Runtime,
        call: Call,
        kind: Kind,
        value: T,
        kernel: Kernel,
    ) -> T {
        finish(self.algorithms.reduce_value(&self.ops(runtime, call), kind, value, kernel))
    }
}

/// Runs a collective on [`SpmlOps`] to its end.
#[inline(always)]
pub fn finish<T>(collective: impl Future<Output = T>) -> T {
    scoll::run(collective, || unreachable!("a blocking call is never pending"))
}

impl<'a, W> SpmlOps<'a, W> {
    /// The same, waiting in another manner.
    pub fn waiting<Other>(&self, waits: Other) -> SpmlOps<'a, Other> {
        SpmlOps { runtime: self.runtime, call: self.call, team: self.team, waits }
    }

    /// Reads `len` bytes from `source` on `pe`.
    ///
    /// # Safety
    /// `dest` must be writable and `source` symmetric, for `len` bytes.
    pub unsafe fn read_bytes(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the caller vouches for both arrays, and the get is over on return.
        self.runtime.operate(self.call, &self.runtime.own, |own| unsafe {
            own.get(dest, source, ByteStrides::contiguous(len), pe, Completion::Blocking)
        });
    }

    /// Reads one value from `source` on `pe`.
    ///
    /// # Safety
    /// `source` must be symmetric.
    pub unsafe fn read<T: bytemuck::Pod>(&self, source: *const T, pe: u32) -> T {
        let mut value = T::zeroed();
        // SAFETY: the caller vouches for the source, and any bytes are a `T`.
        unsafe { self.read_bytes((&raw mut value).cast(), source.cast(), size_of::<T>(), pe) };
        value
    }

    /// Where this process sees `address` of `pe`, if that is a neighbour.
    #[inline(never)]
    fn pointer(&self, address: *const u8, pe: u32) -> Option<*mut u8> {
        self.call.expect(self.runtime.node.pointer(Caller::Library, address, pe))
    }

    /// Waits for as long as `pause` finds that it must.
    #[inline(never)]
    fn keep_waiting(&self, mut pause: impl FnMut(&mut Backoff) -> Option<Stage>) {
        let (mut waiting, mut lookout) = (Waiting::new(self.runtime, self.call), Lookout::new(self.team));
        while let Some(stage) = pause(&mut waiting.backoff) {
            waiting.note(stage, || None);
            lookout.note(self.runtime, self.call, stage);
        }
    }

    /// Signals are messages on every network, so a small put and its signal share one, and a processor adds to the flag.
    fn send(&self, operation: impl FnOnce(Operations) -> spml::Result<()>) {
        self.runtime.operate(self.call, &self.runtime.batched, operation);
    }

    /// An adapter's put is done with its source only after a round trip, so those overlap. Each is complete before its
    /// signal starts, and therefore once all operations have started.
    fn completion(&self) -> Completion {
        if self.runtime.node.network().is_some_and(|network| network.is_rdma()) {
            Deferred
        } else {
            Completion::Blocking
        }
    }

    /// Wakes the threads of the neighbour `pe` that sleep on its [`EventCount`].
    fn notify(&self, pe: u32) {
        // SeqCst: see `EventCount`.
        fence(SeqCst);
        let theirs = self.pointer(ptr::from_ref(&self.runtime.slots.notes().sleepers).cast(), pe);
        // SAFETY: every PE has its notes at that address.
        theirs.inspect(|sleepers| unsafe { &*sleepers.cast::<EventCount>() }.notify());
    }

    #[cold]
    fn wake_sleepers(&self, word: &AtomicU32, count: u32) {
        if !count.is_multiple_of(ON_EVENT_COUNT) {
            spml::wake(word);
        }
        if count >= ON_EVENT_COUNT {
            self.runtime.node.neighbours().iter().for_each(|&pe| self.notify(pe));
        }
    }
}

impl<W: Waits> TeamOps for SpmlOps<'_, W> {
    #[inline(always)]
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        address_map::find_any(address, pe)
            .unwrap_or_else(|| self.pointer(address, pe).expect("the PE is a neighbour"))
    }

    #[inline]
    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the caller vouches for both ranges.
        unsafe { sshmem::copy(dest, source, len) }
    }

    unsafe fn put(&self, to: *mut u8, from: *const u8, shape: AlltoallShape, pe: u32) {
        let AlltoallShape { size, count, dest, source } = shape;
        let shape = match shape.is_contiguous() {
            true => ByteStrides::contiguous(size * count),
            false => ByteStrides { block: size, count, local: source as isize, remote: dest as isize },
        };
        // SAFETY: the caller keeps the source until `finish_sending`, which completes the put.
        self.send(|batched| unsafe { batched.put(to, from, shape, pe, self.completion()) });
    }

    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    ) {
        if let Some(flag) = self.pointer(flag.as_ptr().cast(), pe) {
            // SAFETY: the caller vouches for the arrays and the flag, of which these are a neighbour's copies.
            return unsafe {
                if len > 0 {
                    self.copy(self.near(dest, pe), source, len);
                }
                AtomicU64::from_ptr(flag.cast()).fetch_add(amount, Release);
                self.notify(pe);
            };
        }
        let signal =
            (flag.as_ptr().cast(), Atomic { op: AtomicOp::Add, wide: true, operand: amount, compare: 0 });
        // SAFETY: the caller keeps the source until `finish_sending`, which completes the put.
        self.send(|batched| unsafe {
            batched.put_signal((dest, source, len), signal, pe, self.completion())
        });
    }

    fn finish_sending(&self) {
        if self.completion() == Deferred {
            self.send(|batched| batched.dispatch());
        }
    }

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the caller keeps `dest` until `finish_getting`, which completes the get.
        self.send(|batched| unsafe { batched.get(dest, source, ByteStrides::contiguous(len), pe, Deferred) });
    }

    fn finish_getting(&self) {
        self.send(|batched| batched.quiet(None));
    }

    #[inline(always)]
    fn wait(&self, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        W::wait(self, done)
    }

    fn wait_for_signals(&self, done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        W::wait_for_signals(self, done)
    }

    #[inline(always)]
    fn sleep_on(&self, word: &AtomicU32, sleepers: &AtomicU32, value: u32) -> impl Future<Output = ()> {
        W::sleep_on(self, word, sleepers, value)
    }

    #[inline]
    fn wake(&self, word: &AtomicU32, sleepers: &AtomicU32) {
        // SeqCst: either this sees a sleeper, or that sees the word's new value.
        if let count @ 1.. = sleepers.load(SeqCst) {
            self.wake_sleepers(word, count);
        }
    }

    /// Each look may interrupt that PE, so they come ever more rarely.
    fn wait_for_arrival(&self, pe: u32, mut done: impl FnMut() -> bool) -> impl Future<Output = ()> {
        let (began, mut next_look) = (Instant::now(), Duration::ZERO);
        self.wait(move || {
            let waited = began.elapsed();
            if waited < next_look {
                return false;
            }
            next_look = waited + (waited / 8).min(Duration::from_millis(20));
            require_arrival(self.runtime, self.call, pe, waited);
            unnoticed(&mut done)
        })
    }
}
