//! A context's operations: chooses their routes, and waits where they must.
//!
//! `short` has the operations' short forms, `ordering` has fence and quiet, and `own_bitwise` a way round a library's
//! fault.

mod ordering;
mod own_bitwise;
mod short;

use std::cell::{Cell, UnsafeCell};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release};

use sshmem::Atomic;

use crate::engine::{Action, Engine, Operation, Outstanding, Route, Urgency};
use crate::environment::Environment;
use crate::locked::{Guard, LockedEngine};
use crate::transport::{Counter, SMALL};
use crate::types::{Batching, ByteStrides, Completion, Remote, Result, Wait};
use crate::wire::WorkerId;

/// On RDMA hardware whose atomics are messages, the longest put that shares a message with its signal.
const SIGNALLED: usize = 4096;
/// The same in a channel that batches everything. A native put holds up its signal, and the next put to that PE, for a
/// round trip each, which would leave the link idle between the pieces of a collective. Gets of up to this length are
/// messages there too, which need an endpoint for each host and not for each PE.
const LONGEST_IN_BATCHES: usize = 32 << 10;

/// A stream of operations with a fence and a quiet of its own.
///
/// Local memory may be any memory, registered or not, and must stay valid until the operation's [`Completion`].
/// That is the safety condition of every unsafe method here. No operation may be empty.
pub struct Channel {
    env: Arc<Environment>,
    engine: Arc<LockedEngine>,
    /// Guarded by the engine's lock.
    outstanding: UnsafeCell<Outstanding>,
    /// Whether that has anything, for those who do not hold the lock. Clearing it releases what the completed
    /// operations wrote to another thread whose quiet finds nothing to do.
    has_outstanding: AtomicBool,
    hardware: bool,
    native_atomics: bool,
    batches_everything: bool,
    /// Whether small transfers, and atomics, are records that wait in a batch. Relaxed, since either value is correct.
    batching: [AtomicBool; 2],
}

// SAFETY: the cell is reached only through a guard of the engine.
unsafe impl Sync for Channel {}

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl Channel {
    pub(crate) fn new(env: Arc<Environment>, engine: Arc<LockedEngine>) -> Channel {
        let channel = Channel {
            outstanding: Default::default(),
            has_outstanding: false.into(),
            engine,
            hardware: env.can.hardware,
            native_atomics: env.can.native_atomics,
            batches_everything: false,
            batching: Default::default(),
            env,
        };
        channel.set_batching(false);
        channel
    }

    /// Starts or ends a session in which throughput matters more than latency, so that small operations are
    /// batched even on RDMA hardware.
    pub fn session(&self, batch: bool) {
        self.set_batching(batch);
        if !batch && self.has_outstanding.load(Relaxed) {
            let mut engine = self.engine.lock.lock();
            engine.send_all_batches();
            self.engine.leave(engine);
        }
    }

    /// Starts a session for good, in which atomics are batched too, even if they are otherwise the adapter's. So no
    /// other atomic may touch their words at the same time. Each follows all earlier operations on its PE, with no fence.
    pub fn batch_everything(&mut self) {
        (self.native_atomics, self.batches_everything) = (false, true);
        self.set_batching(true);
    }

    fn set_batching(&self, in_session: bool) {
        let pays = in_session || !self.hardware;
        let is_batched = pays && self.env.config.batching == Batching::Auto;
        self.batching[0].store(is_batched, Relaxed);
        self.batching[1].store(is_batched && !self.native_atomics, Relaxed);
    }

    /// All that the engine's lock guards.
    #[inline(always)]
    fn unlocked<'g>(&'g self, guard: &'g mut Guard<'_>) -> (&'g mut Engine, &'g mut Outstanding) {
        // SAFETY: a channel has guards only of its own engine, and this one is borrowed for as long as the result.
        (guard, unsafe { &mut *self.outstanding.get() })
    }

    /// Brings `has_outstanding` up to date, as must be done before unlocking.
    #[inline]
    fn publish_outstanding(&self, guard: &mut Guard<'_>) {
        self.has_outstanding.store(!self.unlocked(guard).1.is_empty(), Release);
    }

    #[inline]
    fn leave(&self, mut guard: Guard<'_>) {
        self.publish_outstanding(&mut guard);
        self.engine.leave(guard);
    }

    /// Writes blocks of `shape`.
    pub unsafe fn put(
        &self,
        to: Remote,
        source: *const u8,
        shape: ByteStrides,
        completion: Completion,
        wait: &mut dyn Wait,
    ) -> Result<()> {
        let route = self.transfer_route(shape.block);
        let put = Operation::new(to, Action::Put(source, shape), route, self.urgency());
        // SAFETY: the caller's promise.
        unsafe { self.run([put], completion, wait) }
    }

    /// Writes `data` as records of a batch, on any network. So it needs no endpoint but the gateway's, and follows the
    /// channel's earlier posts to that PE with no fence.
    pub fn post(&self, to: Remote, data: &[u8], wait: &mut dyn Wait) -> Result<()> {
        let put = Action::Put(data.as_ptr(), ByteStrides::contiguous(data.len()));
        // SAFETY: the data outlives the call, which is blocking.
        unsafe {
            self.run([Operation::new(to, put, Route::Message, self.urgency())], Completion::Blocking, wait)
        }
    }

    /// Reads blocks of `shape`.
    pub unsafe fn get(
        &self,
        dest: *mut u8,
        from: Remote,
        shape: ByteStrides,
        completion: Completion,
        wait: &mut dyn Wait,
    ) -> Result<()> {
        // One round trip gains nothing from a batch.
        let is_alone = self.hardware && completion == Completion::Blocking && shape.count == 1;
        let route = match () {
            _ if is_alone => Route::Transfer,
            _ if self.batches_everything && shape.block <= LONGEST_IN_BATCHES => Route::Message,
            _ => self.transfer_route(shape.block),
        };
        let is_urgent = completion == Completion::Blocking || shape.block > SIGNALLED;
        let urgency = if is_urgent { Urgency::Now } else { self.urgency() };
        // SAFETY: the caller's promise.
        unsafe {
            self.run([Operation::new(from, Action::Get(dest, shape), route, urgency)], completion, wait)
        }
    }

    /// Starts an atomic. The value that the word had, 4 or 8 bytes, goes to `result` by the next quiet, unless that
    /// is null.
    pub unsafe fn atomic(
        &self,
        at: Remote,
        atomic: Atomic,
        result: *mut u8,
        wait: &mut dyn Wait,
    ) -> Result<()> {
        if !result.is_null() && self.is_own_bitwise(at, atomic) {
            let held = atomic.to_bytes(self.fetch_own_bitwise(at, atomic, wait)?);
            // SAFETY: the caller's promise.
            unsafe { sshmem::copy(result, held.as_ptr(), atomic.width()) };
            return Ok(());
        }
        let operation =
            Operation::new(at, Action::Atomic(atomic, result), self.atomic_route(), self.urgency());
        // SAFETY: the caller's promise.
        unsafe { self.run([operation], Completion::Deferred, wait) }
    }

    /// Does an atomic, and gives the value that the word had.
    pub fn fetch(&self, at: Remote, atomic: Atomic, wait: &mut dyn Wait) -> Result<u64> {
        if self.is_own_bitwise(at, atomic) {
            return self.fetch_own_bitwise(at, atomic, wait);
        }
        let mut result = [0; 8];
        let action = Action::Atomic(atomic, result.as_mut_ptr());
        let fetch = Operation::new(at, action, self.atomic_route(), Urgency::Now);
        // SAFETY: the result outlives the call, which is blocking.
        unsafe { self.run([fetch], Completion::Blocking, wait) }?;
        Ok(atomic.value_of(result))
    }

    /// Writes the bytes of `put`, if there is one, then updates the `signal` at the same PE. Both leave as soon as they can.
    pub unsafe fn put_signal(
        &self,
        put: Option<(Remote, *const u8, usize)>,
        (signal, update): (Remote, Atomic),
        completion: Completion,
        wait: &mut dyn Wait,
    ) -> Result<()> {
        let route = self.atomic_route();
        let signal = Operation::new(signal, Action::Atomic(update, ptr::null_mut()), route, Urgency::Now);
        let Some((to, source, len)) = put else {
            // SAFETY: there is no local memory.
            return unsafe { self.run([signal], completion, wait) };
        };
        let longest = if self.batches_everything { LONGEST_IN_BATCHES } else { SIGNALLED };
        let together = route == Route::Message && (len <= longest || !self.hardware);
        let put = Action::Put(source, ByteStrides::contiguous(len));
        let put =
            Operation::new(to, put, if together { route } else { Route::Transfer }, Urgency::WithSignal);
        // SAFETY: the caller's promise.
        unsafe { self.run([put, signal], completion, wait) }
    }

    /// The route of a put or get whose blocks have `len` bytes.
    #[inline]
    fn transfer_route(&self, len: usize) -> Route {
        if !self.hardware || (len <= SMALL && self.is_batched(false)) {
            Route::Message
        } else {
            Route::Transfer
        }
    }

    #[inline]
    fn atomic_route(&self) -> Route {
        if self.native_atomics { Route::Atomic } else { Route::Message }
    }

    #[inline]
    fn urgency(&self) -> Urgency {
        if self.is_batched(false) { Urgency::Batched } else { Urgency::Now }
    }

    /// Submits `operations`, which are on one PE, with a fence between each two; and waits for their `completion`.
    #[inline(always)]
    unsafe fn run<const N: usize>(
        &self,
        operations: [Operation; N],
        completion: Completion,
        wait: &mut dyn Wait,
    ) -> Result<()> {
        let (first, pe) = (&operations[0], operations[0].at.pe);
        // A collective that signals will wait for signals in turn.
        let will_poll = self.batches_everything && operations[N - 1].urgency == Urgency::Now;
        if will_poll {
            self.engine.expect_poll();
        }
        let mut engine = self.engine.lock.lock();
        engine.check()?;
        for operation in &operations {
            if !engine.prepare(pe, operation.route) {
                engine = self.connect(engine, pe, operation.route)?;
            }
        }
        if engine.congested_by(pe).is_some() {
            engine = self.engine.wait(engine, wait, |engine| engine.congested_by(pe))?;
        }

        let unfinished = Cell::new(0);
        // SAFETY: the count is awaited below, and an engine that has failed counts no more.
        let counter = (completion == Completion::Blocking).then(|| unsafe { Counter::new(&unfinished) });
        for (index, &operation) in operations.iter().enumerate() {
            let (engine, outstanding) = self.unlocked(&mut engine);
            if index > 0 || (self.batches_everything && matches!(operation.action, Action::Atomic(..))) {
                outstanding.fence_pe(pe);
            }
            // SAFETY: the caller's promise, and the wait below.
            unsafe { engine.submit(outstanding, operation, counter) };
        }

        if unfinished.get() > 0 {
            self.publish_outstanding(&mut engine);
            if first.fetches() {
                // Another peer may be waiting for one of these, and the time is spare.
                engine.send_all_batches();
            }
            let contact = engine.contact(pe, first.route);
            engine = self.engine.wait(engine, wait, |_| (unfinished.get() > 0).then_some(contact))?;
        } else if engine.prompt.is_on() {
            // The program may not come back, so the progress thread is not told to stand back.
            engine.poll()?;
            engine.prompt.return_to_program(self.env.job.now());
        } else if engine.wants_poll || self.engine.overdue.load(Relaxed) {
            self.engine.poll_while(&mut engine, |_| true)?;
        }
        self.publish_outstanding(&mut engine);
        self.engine.leave_until(engine, will_poll);
        self.env.check()
    }

    /// Makes first contact for `route` to `pe`.
    #[cold]
    fn connect<'a>(&'a self, engine: Guard<'a>, pe: u32, route: Route) -> Result<Guard<'a>> {
        let contact = engine.contact(pe, route);
        // Asking may block, and peers must be served meanwhile.
        drop(engine);
        self.engine.hand_over();
        let address = self.env.job.address(contact)?;
        let mut engine = self.engine.lock.lock();
        engine.connect(WorkerId::first(contact), &address)?;
        engine.prepare(pe, route);
        Ok(engine)
    }
}
