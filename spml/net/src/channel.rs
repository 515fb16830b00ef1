//! The operations of one context: chooses each one's route, cuts it into pieces and keeps fences.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::engine::{Engine, Ledger, LinkId, Ticket};
use crate::lane::{Guard, Lane};
use crate::memory::{self, Blocks};
use crate::network::Shared;
use crate::wire::{Header, RECORD_OVERHEAD, Span};
use crate::{Atomic, Batching, Remote, Result, Strides};

/// On RDMA hardware, the largest block that is worth the target's attention in a batch.
const SMALL: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Message,
    Native,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Put,
    Get,
}

/// A put or get.
#[derive(Clone, Copy)]
struct Transfer {
    direction: Direction,
    local: *mut u8,
    remote: Remote,
    shape: Strides,
    /// Whether the local memory is the caller's again on return.
    blocking: bool,
}

impl Transfer {
    fn put(remote: Remote, source: *const u8, shape: Strides, blocking: bool) -> Transfer {
        Transfer { direction: Direction::Put, local: source.cast_mut(), remote, shape, blocking }
    }

    fn get(local: *mut u8, remote: Remote, shape: Strides, blocking: bool) -> Transfer {
        Transfer { direction: Direction::Get, local, remote, shape, blocking }
    }

    /// The piece that starts `skip` bytes into block `index`: as many whole blocks as fit in `limit` bytes
    /// if they may be `grouped`, and otherwise one block or part of one.
    #[inline]
    fn piece(&self, index: usize, skip: usize, limit: usize, grouped: bool) -> (Blocks, Remote) {
        let Strides { block, count, local, remote } = self.shape;
        let many = grouped && count > 1 && block <= limit;
        let piece = Blocks {
            first: self.local.wrapping_offset(local * index as isize).wrapping_add(skip),
            block: (block - skip).min(limit),
            count: if many { (count - index).min(limit / block) } else { 1 },
            stride: local,
        };
        (piece, self.remote.shifted(remote * index as isize + skip as isize))
    }
}

/// A stream of operations with a fence and a quiet of its own.
///
/// Local memory may be any memory, registered or not. A blocking call is done with it on return, and a
/// non-blocking one (`_nbi`) after the next quiet.
pub struct Channel {
    shared: Arc<Shared>,
    lane: Arc<Lane>,
    /// The index of its ledger in the lane's engine.
    ledger: usize,
    /// Whether the ledger has debts. Written under the lane's lock. Clearing it releases what the completed
    /// operations wrote to another thread whose quiet finds nothing to do.
    owed: AtomicBool,
    /// Whether records may wait in a batch. Relaxed, since either value is correct.
    holding: AtomicBool,
}

impl Channel {
    pub(crate) fn new(shared: Arc<Shared>, lane: Arc<Lane>) -> Channel {
        let ledger = lane.lock_unnoticed().ledgers.insert(Ledger::default());
        let channel = Channel { shared, lane, ledger, owed: false.into(), holding: false.into() };
        channel.hold(false);
        channel
    }

    /// Writes `len` bytes.
    ///
    /// # Safety
    /// `source` must be readable.
    pub unsafe fn put(&self, to: Remote, source: *const u8, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::put(to, source, Strides::contiguous(len), true)) }
    }

    /// Starts to write `len` bytes.
    ///
    /// # Safety
    /// `source` must stay readable until the next quiet.
    pub unsafe fn put_nbi(&self, to: Remote, source: *const u8, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::put(to, source, Strides::contiguous(len), false)) }
    }

    /// Writes equally spaced blocks.
    ///
    /// # Safety
    /// The local blocks must be readable.
    pub unsafe fn put_strided(&self, to: Remote, source: *const u8, shape: Strides) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::put(to, source, shape, true)) }
    }

    /// Reads `len` bytes.
    ///
    /// # Safety
    /// `dest` must be writable.
    pub unsafe fn get(&self, dest: *mut u8, from: Remote, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::get(dest, from, Strides::contiguous(len), true)) }
    }

    /// Starts to read `len` bytes.
    ///
    /// # Safety
    /// `dest` must stay writable until the next quiet.
    pub unsafe fn get_nbi(&self, dest: *mut u8, from: Remote, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::get(dest, from, Strides::contiguous(len), false)) }
    }

    /// Reads equally spaced blocks.
    ///
    /// # Safety
    /// The local blocks must be writable.
    pub unsafe fn get_strided(&self, dest: *mut u8, from: Remote, shape: Strides) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Transfer::get(dest, from, shape, true)) }
    }

    /// Starts an atomic operation whose result is not wanted.
    pub fn atomic(&self, to: Remote, atomic: Atomic) -> Result<()> {
        // SAFETY: there is no result to write.
        unsafe { self.fetch_nbi(ptr::null_mut(), to, atomic) }
    }

    /// Does an atomic operation and gives the value that the word had.
    pub fn fetch(&self, to: Remote, atomic: Atomic) -> Result<u64> {
        if self.is_local(to.pe) {
            // The caller may be spinning on a word that a peer is about to change.
            self.lane.progress()?;
            return self.shared.memory.update(Span::word(to, atomic), atomic);
        }
        let mut result = [0; 8];
        let (mut engine, link) = self.begin(to.pe, self.atomic_route())?;
        // SAFETY: the result outlives the wait, and an engine that has failed writes nothing more.
        let ticket = unsafe { self.start_atomic(&mut engine, link, to, atomic, result.as_mut_ptr()) };
        engine.send_batch(link);
        drop(self.lane.reach(engine, link, ticket)?);
        Ok(atomic.value(result))
    }

    /// Starts an atomic operation that writes the value the word had, 4 or 8 bytes, to `dest`.
    ///
    /// # Safety
    /// `dest` must be null, or stay writable until the next quiet.
    #[inline]
    pub unsafe fn fetch_nbi(&self, dest: *mut u8, to: Remote, atomic: Atomic) -> Result<()> {
        if self.is_local(to.pe) {
            let old = self.shared.memory.update(Span::word(to, atomic), atomic)?;
            if !dest.is_null() {
                // SAFETY: the caller's promise.
                unsafe { memory::copy(atomic.image(old).as_ptr(), dest, atomic.width()) };
            }
            return Ok(());
        }
        let (mut engine, link) = self.begin(to.pe, self.atomic_route())?;
        // SAFETY: the caller's promise.
        let ticket = unsafe { self.start_atomic(&mut engine, link, to, atomic, dest) };
        self.end(&mut engine, link, ticket);
        Ok(())
    }

    /// Writes `len` bytes, then updates `signal` at the same PE. Both leave at once.
    ///
    /// # Safety
    /// `source` must be readable, and unless the call is `blocking`, stay so until the next quiet.
    pub unsafe fn put_signal(
        &self,
        to: Remote,
        source: *const u8,
        len: usize,
        signal: Remote,
        atomic: Atomic,
        blocking: bool,
    ) -> Result<()> {
        let payload = Transfer::put(to, source, Strides::contiguous(len), blocking);
        if self.is_local(signal.pe) {
            // SAFETY: the caller's promise.
            return unsafe { self.transfer(payload) }.and_then(|()| self.atomic(signal, atomic));
        }
        let route = self.atomic_route();
        let (mut engine, link) = self.begin(signal.pe, route)?;
        let mut written = Ticket::default();
        if len > 0 {
            let together = route == Route::Message && len <= self.shared.can.bulk;
            if !together {
                engine = self.keep_fence(engine, link, Route::Native)?;
            }
            // SAFETY: the caller's promise.
            (engine, written) =
                unsafe { self.start(engine, link, payload, if together { route } else { Route::Native }) }?;
            if !together {
                engine = self.lane.complete(engine, link, written)?;
            }
        }
        // SAFETY: there is no result to write.
        let signalled = unsafe { self.start_atomic(&mut engine, link, signal, atomic, ptr::null_mut()) };
        self.end(&mut engine, link, written.join(signalled));
        engine.send_batch(link);
        Ok(())
    }

    /// Keeps later operations on each PE from overtaking earlier ones. It never waits itself.
    pub fn fence(&self) -> Result<()> {
        if self.owed.load(Acquire) {
            self.lane.lock().ledgers[self.ledger].fence();
        }
        Ok(())
    }

    /// Waits until all operations are complete.
    pub fn quiet(&self) -> Result<()> {
        self.settle(|engine| engine.ledgers[self.ledger].all_owed())
    }

    /// Waits until all operations on `pes` are complete.
    pub fn quiet_pes(&self, pes: &[u32]) -> Result<()> {
        self.settle(|engine| {
            pes.iter().filter_map(|&pe| engine.ledgers[self.ledger].owed(engine.link_to(pe)?)).collect()
        })
    }

    /// Starts or ends a session in which throughput matters more than latency, so that small operations are
    /// batched even on RDMA hardware.
    pub fn session(&self, batch: bool) -> Result<()> {
        self.hold(batch);
        if !batch && self.owed.load(Acquire) {
            self.lane.lock().send_all_batches();
        }
        Ok(())
    }

    fn hold(&self, in_session: bool) {
        let pays = in_session || !self.shared.can.hardware;
        self.holding.store(pays && self.shared.config.batching == Batching::Auto, Relaxed);
    }

    /// Whether `pe` is this PE and the CPU may serve it. If the NIC must do its atomics, its puts take the
    /// same way, so that fences hold between the two.
    #[inline]
    fn is_local(&self, pe: u32) -> bool {
        pe == self.shared.config.pe && !self.shared.can.native_atomics
    }

    #[inline]
    fn atomic_route(&self) -> Route {
        if self.shared.can.native_atomics { Route::Native } else { Route::Message }
    }

    #[inline]
    fn route(&self, transfer: &Transfer) -> Route {
        let can = &self.shared.can;
        let round_trip =
            transfer.blocking && transfer.direction == Direction::Get && transfer.shape.count == 1;
        let limit = match can.hardware {
            false => can.bulk,
            true if self.holding.load(Relaxed) && !round_trip => SMALL,
            true => 0,
        };
        if transfer.shape.block <= limit { Route::Message } else { Route::Native }
    }

    /// Locks the engine once an operation may start on `route` to `pe`.
    #[inline(always)]
    fn begin(&self, pe: u32, route: Route) -> Result<(Guard<'_>, LinkId)> {
        let engine = self.lane.lock();
        match engine.link_to(pe) {
            Some(link) if engine.has_room(link) && self.obstacle(&engine, link, route).is_none() => {
                Ok((engine, link))
            }
            _ => self.begin_slowly(engine, pe, route),
        }
    }

    #[cold]
    fn begin_slowly<'a>(
        &'a self,
        mut engine: Guard<'a>,
        pe: u32,
        route: Route,
    ) -> Result<(Guard<'a>, LinkId)> {
        engine.check()?;
        let link = match engine.link_to(pe) {
            Some(link) => link,
            None => {
                // The directory may block, and peers must be served meanwhile.
                drop(engine);
                let card = self.shared.card(pe)?;
                engine = self.lane.lock();
                engine.greet(pe, &card)?
            }
        };
        Ok((self.lane.make_room(self.keep_fence(engine, link, route)?, link)?, link))
    }

    /// The fenced operations that one on `route` could overtake. Messages keep their order by themselves.
    #[inline(always)]
    fn obstacle(&self, engine: &Engine, link: LinkId, route: Route) -> Option<Ticket> {
        let fenced = engine.ledgers[self.ledger].fenced(link);
        let messages = if route == Route::Message { 0 } else { fenced.messages };
        (messages > 0 || fenced.native > 0).then_some(Ticket { messages, ..fenced })
    }

    fn keep_fence<'a>(&'a self, mut engine: Guard<'a>, link: LinkId, route: Route) -> Result<Guard<'a>> {
        if let Some(fenced) = self.obstacle(&engine, link, route) {
            engine = self.lane.complete(engine, link, fenced)?;
            engine.ledgers[self.ledger].pass(link, fenced);
        }
        Ok(engine)
    }

    /// Leaves `ticket` for a fence or quiet to wait for.
    #[inline(always)]
    fn end(&self, engine: &mut Engine, link: LinkId, ticket: Ticket) {
        engine.ledgers[self.ledger].record(link, ticket);
        self.owed.store(true, Relaxed);
        if !self.holding.load(Relaxed) {
            engine.send_batch(link);
        }
    }

    /// # Safety
    /// `result` must be null, or stay writable until the ticket is complete.
    #[inline(always)]
    unsafe fn start_atomic(
        &self,
        engine: &mut Engine,
        link: LinkId,
        at: Remote,
        atomic: Atomic,
        result: *mut u8,
    ) -> Ticket {
        // SAFETY: the caller's promise.
        unsafe {
            match self.atomic_route() {
                Route::Message => engine.batch_atomic(link, at, atomic, result),
                Route::Native => engine.native_atomic(link, at, atomic, result),
            }
        }
    }

    /// # Safety
    /// The local memory must be valid, and unless the transfer is blocking, stay so until the next quiet.
    #[inline(always)]
    unsafe fn transfer(&self, transfer: Transfer) -> Result<()> {
        if transfer.shape.bytes() == 0 {
            return Ok(());
        }
        if self.is_local(transfer.remote.pe) {
            // SAFETY: the caller's promise.
            return unsafe { self.transfer_locally(transfer) };
        }
        let route = self.route(&transfer);
        let (engine, link) = self.begin(transfer.remote.pe, route)?;
        // SAFETY: the caller's promise, and the waits below.
        let (mut engine, ticket) = unsafe { self.start(engine, link, transfer, route) }?;
        if transfer.blocking && transfer.direction == Direction::Get {
            engine.send_batch(link);
            return self.lane.reach(engine, link, ticket).map(drop);
        }
        self.end(&mut engine, link, ticket);
        if transfer.blocking && route == Route::Native && !self.is_copied(&transfer) {
            return self.lane.reach(engine, link, ticket).map(drop);
        }
        Ok(())
    }

    /// Whether a native put goes from a copy of its source, so that the caller need not wait for it.
    fn is_copied(&self, transfer: &Transfer) -> bool {
        transfer.blocking && transfer.shape.block <= self.shared.can.max_message
    }

    /// Starts all the pieces of a transfer that is not empty.
    ///
    /// # Safety
    /// The local memory must stay valid until the ticket is reached, unless a put is copied or batched.
    #[inline(always)]
    unsafe fn start<'a>(
        &'a self,
        mut engine: Guard<'a>,
        link: LinkId,
        transfer: Transfer,
        route: Route,
    ) -> Result<(Guard<'a>, Ticket)> {
        let limit = match route {
            Route::Message => self.shared.can.max_message - Header::LEN - RECORD_OVERHEAD,
            Route::Native => self.shared.can.max_transfer,
        };
        // Pieces of whole words, so that no word of an aligned array is seen half-written.
        let limit = limit & !7;
        let (mut index, mut skip) = (0, 0);
        loop {
            let (local, remote) = transfer.piece(index, skip, limit, route == Route::Message);
            let span =
                Span::new(remote, Strides { block: local.block, count: local.count, ..transfer.shape });
            // SAFETY: the caller's promise.
            let ticket = unsafe {
                match (route, transfer.direction) {
                    (Route::Message, Direction::Put) => engine.batch_put(link, span, local),
                    (Route::Message, Direction::Get) => engine.batch_get(link, local, span),
                    (Route::Native, Direction::Put) => {
                        engine.native_put(link, remote, local.first, local.block, self.is_copied(&transfer))
                    }
                    (Route::Native, Direction::Get) => {
                        engine.native_get(link, local.first, remote, local.block)
                    }
                }
            };
            skip += local.block;
            if skip == transfer.shape.block {
                (index, skip) = (index + local.count, 0);
            }
            if index == transfer.shape.count {
                return Ok((engine, ticket));
            }
            engine = self.lane.make_room(engine, link)?;
        }
    }

    /// # Safety
    /// The local memory must be valid.
    unsafe fn transfer_locally(&self, transfer: Transfer) -> Result<()> {
        let symmetric = self.shared.memory.locate(Span::new(transfer.remote, transfer.shape))?;
        let local = Blocks { first: transfer.local, stride: transfer.shape.local, ..symmetric };
        let (from, to) =
            if transfer.direction == Direction::Put { (local, symmetric) } else { (symmetric, local) };
        for index in 0..from.count {
            // SAFETY: one side lies in a region, and the caller answers for the other.
            unsafe { memory::copy(from.nth(index), to.nth(index), from.block) };
        }
        Ok(())
    }

    fn settle(&self, debts: impl FnOnce(&Engine) -> Vec<(LinkId, Ticket)>) -> Result<()> {
        if !self.owed.load(Acquire) {
            return Ok(());
        }
        let mut engine = self.lane.lock();
        let debts = debts(&engine);
        // Ask every peer before waiting for any, so that the round trips overlap.
        for &(link, ticket) in &debts {
            engine = self.lane.make_room(engine, link)?;
            engine.demand(link, ticket);
        }
        for (link, ticket) in debts {
            engine = self.lane.complete(engine, link, ticket)?;
            engine.ledgers[self.ledger].settle(link, ticket);
        }
        self.owed.store(!engine.ledgers[self.ledger].is_empty(), Release);
        Ok(())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.lane.lock_unnoticed().ledgers.remove(self.ledger);
    }
}
