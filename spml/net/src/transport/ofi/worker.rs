//! A libfabric endpoint, in a domain of its own. Its address is its name, then each segment's base and key.

use std::collections::VecDeque;
use std::mem::{self, MaybeUninit};

use libfabric_sys::*;
use sshmem::{Atomic, AtomicOp, Span};

use super::call::{Call, Entries, Function};
use super::domain::{Object, Queues, opcode};
use super::memory::Registrar;
use super::receives::Receives;
use super::{AGAIN, EAGER, Ofi, check, longest_message};
use crate::transport::{
    Attempt, Buffers, Counter, Endpoint, Events, Handle, Operands, REQUESTS, RemoteSegment, Request,
    Requests, SMALL, Status, Unregistrable, Wakeup, Worker,
};
use crate::types::{Error, Result};
use crate::wire::{Reader, write_field};

/// How many completions are read at a time.
const COMPLETIONS: usize = 256;
/// What a provider says when it is busy, and when it cannot connect because a link is down.
const TRANSIENT: [isize; 3] = [AGAIN, -libc::ENETUNREACH as isize, -libc::EHOSTUNREACH as isize];

/// The fields from `endpoint` on are in the order of closing.
pub struct OfiWorker {
    library: &'static Library,
    address: Vec<u8>,
    entries: Entries,
    inject_size: usize,
    is_hardware: bool,
    /// The operations that the provider has refused, and whether it has accepted any of those lately.
    refused: VecDeque<*mut Request<Call>>,
    has_relented: bool,
    failures: Vec<(Option<Handle>, Error)>,
    buffers: Buffers,

    endpoint: Object<fid_ep>,
    requests: Requests<Call>,
    registrar: Registrar,
    queues: Queues,
    receives: Receives,
}

impl OfiWorker {
    /// # Safety
    /// The segments must outlive the worker.
    pub unsafe fn new(ofi: &Ofi, segments: &[Span], buffers: Buffers) -> Result<OfiWorker> {
        let (info, can) = (&ofi.info, &ofi.capabilities);
        let cannot_start = |why| Error(format!("cannot start {} ({why})", can.description));
        let queues = Queues::open(info).map_err(cannot_start)?;
        let endpoint = queues.endpoint(info).map_err(cannot_start)?;
        let mut worker = OfiWorker {
            library: info.library,
            address: Vec::new(),
            // SAFETY: it has just been opened.
            entries: unsafe { Entries::of(endpoint.0) },
            // SAFETY: libfabric fills in every part of an entry.
            inject_size: unsafe { (*info.get().0.tx_attr).inject_size },
            is_hardware: can.hardware,
            refused: VecDeque::new(),
            has_relented: false,
            failures: Vec::new(),
            requests: Requests::new(buffers.clone()),
            buffers,
            registrar: Registrar::new(ofi, &queues.domain, &endpoint),
            endpoint,
            queues,
            receives: Receives::new(longest_message(can), ofi.peers),
        };
        write_field(&mut worker.address, &worker.queues.name(&worker.endpoint).map_err(cannot_start)?);
        for segment in segments {
            let base = if info.needs(FI_MR_VIRT_ADDR) { segment.start as u64 } else { 0 };
            let key = if segment.len == 0 { 0 } else { worker.registrar.expose(*segment)? };
            worker.address.extend([base, key].into_iter().flat_map(u64::to_le_bytes));
        }
        let descriptor = worker.registrar.adopt(worker.requests.span())?;
        // SAFETY: the provider has no request yet.
        worker.requests.all().for_each(|request| unsafe { Call::prepare(request, descriptor) });
        worker.receives.descriptor = worker.registrar.adopt(worker.receives.span())?;
        worker.registrar.make_staging()?;
        worker.post_receives().map_err(cannot_start)?;
        Ok(worker)
    }

    #[inline]
    fn post_receives(&mut self) -> Result<()> {
        // SAFETY: the endpoint is open, and is closed first.
        unsafe { self.receives.post(self.library, self.endpoint.0) }
    }

    /// Starts the operation that `request` describes, or keeps it for another try, or notes its failure.
    #[inline(always)]
    unsafe fn start(&mut self, request: *mut Request<Call>, function: Function) {
        // SAFETY: the request names memory that is valid until it finishes.
        unsafe {
            let code = Call::issue(request, function, &self.entries);
            if code != 0 {
                self.not_started(request, function, code);
            }
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn not_started(&mut self, request: *mut Request<Call>, function: Function, code: isize) {
        // SAFETY: the provider has not taken the request.
        let call = unsafe { &mut (*request).own };
        call.function = function;
        match TRANSIENT.contains(&code) {
            true => self.refused.push_back(request),
            false => self
                .failures
                .push((Some(call.peer(function)), super::failure(self.library, function.name(), code))),
        }
    }

    /// Starts a message, write or read of `len` bytes at `local`.
    #[inline(always)]
    unsafe fn start_transfer(
        &mut self,
        request: *mut Request<Call>,
        function: Function,
        local: *const u8,
        len: usize,
    ) {
        // SAFETY: the request has been taken, and is not yet the provider's.
        unsafe {
            (*request).own.local[0] = iovec { iov_base: local.cast_mut().cast(), iov_len: len };
            if self.registrar.needs_descriptors() && local != Request::data(request) {
                (*request).own.function = function;
                return self.restart(request);
            }
            self.start(request, function)
        }
    }

    /// Starts an operation that was refused or that needs a lease, and takes the lease if it has none.
    #[inline(never)]
    unsafe fn restart(&mut self, request: *mut Request<Call>) {
        // SAFETY: the provider does not have the request. The lease is kept until the completion.
        unsafe {
            let (data, call) = (Request::data(request), &mut (*request).own);
            let (function, iovec { iov_base, iov_len }) = (call.function, call.local[0]);
            let is_atomic = matches!(function, Function::Update | Function::Fetch);
            if self.registrar.needs_descriptors()
                && !is_atomic
                && call.lease.is_none()
                && iov_base != data.cast()
            {
                match self.registrar.lease(iov_base.cast(), iov_len, function == Function::Read) {
                    Some(lease) => call.hold(lease),
                    None => return self.refused.push_back(request),
                }
            }
            self.start(request, function)
        }
    }

    /// Tries the refused operations until one is refused again. That one goes to the back, so that a peer which is
    /// slow to connect holds up no other. Says whether any was accepted.
    #[cold]
    fn retry(&mut self) -> bool {
        let mut any = false;
        while let Some(request) = self.refused.pop_front() {
            // SAFETY: the provider has refused the request, whose memory is valid until it finishes.
            unsafe { self.restart(request) };
            if self.refused.back() == Some(&request) {
                break;
            }
            any = true;
        }
        self.has_relented |= any;
        any
    }

    /// Starts a write or read between `len` bytes at `local` and at an address of a segment.
    #[inline(always)]
    unsafe fn start_rma(
        &mut self,
        function: Function,
        (request, local): (*mut Request<Call>, *const u8),
        len: usize,
        at: (u64, &RemoteSegment),
    ) {
        // SAFETY: the request has been taken, and is not yet the provider's.
        unsafe {
            (*request).own.aim(len, at);
            self.start_transfer(request, function, local, len)
        }
    }

    /// The same for memory that needs no lease. The caller deals with a refusal.
    #[inline(always)]
    unsafe fn issue_rma(
        &self,
        function: Function,
        (request, local): (*mut Request<Call>, *const u8),
        len: usize,
        at: (u64, &RemoteSegment),
    ) -> Status {
        // SAFETY: the request has been taken, and is not yet the provider's.
        unsafe {
            (*request).own.aim(len, at);
            (*request).own.local[0] = iovec { iov_base: local.cast_mut().cast(), iov_len: len };
            Call::issue(request, function, &self.entries)
        }
    }

    /// Starts a write or read that only its segment's counter counts.
    #[inline(always)]
    unsafe fn start_nbi(
        &mut self,
        function: Function,
        local: *mut u8,
        len: usize,
        at: (u64, &RemoteSegment),
    ) -> Status {
        // SAFETY: the operation was promised a free request, and memory that stays valid until it has finished.
        unsafe {
            if self.registrar.needs_descriptors() {
                return match function {
                    Function::Read => self.start_registered::<true>(local, len, at.0, at.1),
                    _ => self.start_registered::<false>(local, len, at.0, at.1),
                };
            }
            let request = self.requests.take_native(at.1, None);
            self.issue_rma(function, (request, local), len, at)
        }
    }

    /// The same for a provider that needs descriptors. It has its caller's arguments, so that calling it is a jump.
    #[inline(never)]
    unsafe fn start_registered<const READS: bool>(
        &mut self,
        local: *mut u8,
        len: usize,
        address: u64,
        at: &RemoteSegment,
    ) -> Status {
        let function = if READS { Function::Read } else { Function::Write };
        // SAFETY: the caller was promised all that this needs.
        unsafe { self.start_through_request(function, (local, len), (address, at), None) };
        0
    }

    /// Starts a write or read of a length that can be staged. A small one goes by way of its request, which is registered.
    #[inline]
    unsafe fn start_through_request(
        &mut self,
        function: Function,
        (local, len): (*mut u8, usize),
        at: (u64, &RemoteSegment),
        by: Option<Counter>,
    ) {
        // SAFETY: the operation was promised a free request, which has room for a small one's data.
        unsafe {
            let request = self.requests.take_native(at.1, by);
            let data = if len <= SMALL { Request::data(request) } else { local };
            match function {
                _ if len > SMALL => {}
                Function::Read => Request::deliver_to(request, local, len),
                _ => sshmem::copy(data, local, len),
            }
            self.start_rma(function, (request, data), len, at);
        }
    }

    #[inline(never)]
    unsafe fn write_copy(&mut self, source: *const u8, len: usize, to: (u64, &RemoteSegment)) {
        // SAFETY: the operation was promised a free request, which keeps the copy until it has finished.
        unsafe {
            let copy = self.requests.take_with_copy(Some(to.1.unfinished.get()), source, len);
            self.start_rma(Function::Write, copy, len, to)
        }
    }

    /// Takes a request for an atomic, whose operand it writes.
    #[inline(always)]
    unsafe fn take_atomic(
        &mut self,
        (address, at): (u64, &RemoteSegment),
        (op, wide, operand): (AtomicOp, bool, [u8; 8]),
        by: Option<Counter>,
    ) -> *mut Request<Call> {
        // SAFETY: the caller has been promised a free request.
        unsafe {
            let request = self.requests.take_native(at, by);
            (*Request::data(request).cast::<Operands>()).operand = operand;
            let Call { atomic, word, .. } = &mut (*request).own;
            (atomic.addr, atomic.op, atomic.datatype) =
                (at.handle, opcode(op), if wide { FI_UINT64 } else { FI_UINT32 });
            (word.addr, word.key) = (address, at.key);
            request
        }
    }

    #[inline(never)]
    fn end_lease(&mut self, request: *mut Request<Call>) {
        // SAFETY: the provider is done with the request.
        let call = unsafe { &mut (*request).own };
        call.descriptors[0] = call.data_descriptor;
        call.lease.take().into_iter().for_each(|lease| self.registrar.release(lease));
    }

    #[inline]
    fn complete(&mut self, entries: &[fi_cq_msg_entry], events: &mut dyn Events) {
        // A stranger's write can complete here too, with a context that is none of ours.
        let pool = self.requests.span();
        let is_request =
            |entry: &&fi_cq_msg_entry| entry.op_context.addr().wrapping_sub(pool.start) < pool.len;
        if self.registrar.needs_descriptors() {
            entries.iter().filter(is_request).for_each(|entry| self.end_lease(entry.op_context.cast()));
        }
        for entry in entries {
            if is_request(&entry) {
                // SAFETY: the provider is done with the request.
                unsafe { self.requests.finish(entry.op_context.cast()) };
            } else if let Some(message) = self.receives.take(entry.op_context, entry.len) {
                events.received(message, &[]);
            }
        }
    }

    #[cold]
    fn read_failure(&mut self) {
        let (queue, mut failure) = (self.queues.completions.0, Padded::<fi_cq_err_entry>::default());
        // SAFETY: the queue is open, and there is room for any version of the entry.
        if unsafe { call!(queue, ops.readerr(queue, failure.as_mut_ptr(), 0)) } > 0 {
            let context = failure.0.op_context;
            let request =
                self.requests.span().offset_of(context.addr(), 1).map(|_| context.cast::<Request<Call>>());
            // A stranger can make a receive fail, and over TCP can cause failures that name no operation. So those are dropped.
            // If one has cost the job a message, its sender misses the acknowledgement.
            let is_receive = self.receives.take(context, 0).is_some();
            let is_inbound = failure.0.flags & u64::from(FI_RECV | FI_REMOTE_WRITE | FI_REMOTE_READ) != 0;
            if request.is_none() && (is_receive || is_inbound || !self.is_hardware) {
                return;
            }
            let why = super::failure(self.library, "libfabric", -(failure.0.err.abs().max(1) as isize));
            let function =
                if failure.0.flags & u64::from(FI_ATOMIC) != 0 { Function::Update } else { Function::Write };
            // SAFETY: the provider is done with the request.
            let peer = request.map(|request| unsafe { (*request).own.peer(function) });
            self.failures.push((peer, why));
        }
    }

    fn read_completions(&mut self, events: &mut dyn Events) -> Result<bool> {
        // Left until now, so that the answer to a message does not wait for it.
        self.post_receives()?;
        let (queue, mut entries) =
            (self.queues.completions.0, [MaybeUninit::<fi_cq_msg_entry>::uninit(); COMPLETIONS]);
        // SAFETY: the queue is open and has entries of this format.
        match unsafe { call!(queue, ops.read(queue, entries.as_mut_ptr().cast(), COMPLETIONS)) } {
            0 | AGAIN => return Ok(false),
            code if code == -(FI_EAVAIL as isize) => self.read_failure(),
            count => {
                check(self.library, "fi_cq_read", count)?;
                // SAFETY: the provider has written so many.
                self.complete(unsafe { entries[..count as usize].assume_init_ref() }, events);
            }
        }
        Ok(true)
    }
}

/// The trait's conditions are all that these need.
impl Worker for OfiWorker {
    fn address(&self) -> &[u8] {
        &self.address
    }

    fn connect(&mut self, address: &[u8]) -> Result<Endpoint> {
        let mut fields = Reader::new(address);
        let mut endpoint = Endpoint { handle: self.queues.insert(fields.field()?)?, ..Endpoint::default() };
        for key in endpoint.keys.iter_mut().take(fields.rest.len() / 16) {
            *key = (fields.u64()?, fields.u64()?);
        }
        Ok(endpoint)
    }

    fn free_requests(&self) -> usize {
        self.requests.free()
    }

    fn is_idle(&self) -> bool {
        self.requests.free() == REQUESTS
    }

    unsafe fn send(&mut self, to: Handle, front: Vec<u8>, back: *const [u8], by: Option<Counter>) {
        let (ep, len) = (self.endpoint.0, front.len());
        // SAFETY: see above. An injected message is copied before the call returns.
        unsafe {
            if back.is_empty()
                && len <= self.inject_size
                && call!(ep, msg.inject(ep, front.as_ptr().cast(), len, to)) == 0
            {
                return self.buffers.give_back(front);
            }
            let request = self.requests.take(by);
            // A provider that needs descriptors is given no second part.
            (*request).own.local[1] = iovec { iov_base: back.cast_mut().cast(), iov_len: back.len() };
            (*request).own.transfer.addr = to;
            self.start_transfer(request, Function::Send, Request::keep(request, front), len)
        }
    }

    #[inline(always)]
    unsafe fn inject(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: see above. A word's copy lies in its request, which is registered.
        unsafe {
            if len != 8 {
                self.write_copy(source, len, (address, to));
                return 0;
            }
            let (request, copy) = self.requests.take_with_copy(Some(to.unfinished.get()), source, 8);
            self.issue_rma(Function::Write, (request, copy), 8, (address, to))
        }
    }

    unsafe fn transfer(
        &mut self,
        is_put: bool,
        (local, len): (*mut u8, usize),
        at: (u64, &RemoteSegment),
        by: Counter,
    ) -> Result<(), Unregistrable> {
        let function = if is_put { Function::Write } else { Function::Read };
        // SAFETY: see above.
        unsafe {
            if !is_put && len <= EAGER {
                self.start_through_request(function, (local, len), at, Some(by));
                return Ok(());
            }
            let needs_lease = self.registrar.needs_descriptors() && len > EAGER;
            let lease = needs_lease.then(|| self.registrar.lease(local, len, !is_put).ok_or(Unregistrable));
            let (lease, request) = (lease.transpose()?, self.requests.take_native(at.1, Some(by)));
            lease.into_iter().for_each(|lease| (*request).own.hold(lease));
            self.start_rma(function, (request, local), len, at);
        }
        Ok(())
    }

    unsafe fn put_nbi(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: see above.
        unsafe { self.start_nbi(Function::Write, source.cast_mut(), len, (address, to)) }
    }

    unsafe fn get_nbi(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment) -> Status {
        // SAFETY: see above.
        unsafe { self.start_nbi(Function::Read, dest, len, (address, from)) }
    }

    fn follow_up(&mut self, attempt: Attempt, status: Status) -> Result<()> {
        let function = match attempt {
            Attempt::Put | Attempt::Injection => Function::Write,
            Attempt::Get => Function::Read,
            Attempt::Update => Function::Update,
        };
        // SAFETY: the provider has just refused that request.
        unsafe { self.not_started(self.requests.last_taken(), function, status) };
        Ok(())
    }

    #[inline(always)]
    unsafe fn update(
        &mut self,
        op: AtomicOp,
        operand: [u8; 8],
        wide: bool,
        address: u64,
        at: &RemoteSegment,
    ) -> Status {
        // SAFETY: see above.
        unsafe {
            let request = self.take_atomic((address, at), (op, wide, operand), None);
            Call::issue(request, Function::Update, &self.entries)
        }
    }

    unsafe fn fetch(
        &mut self,
        atomic: Atomic,
        result: *mut u8,
        address: u64,
        at: &RemoteSegment,
        by: Option<Counter>,
    ) {
        // SAFETY: see above.
        unsafe {
            let request = self.take_atomic(
                (address, at),
                (atomic.op, atomic.wide, atomic.to_bytes(atomic.operand)),
                by,
            );
            (*Request::data(request).cast::<Operands>()).compare = atomic.to_bytes(atomic.compare);
            if !result.is_null() {
                Request::deliver_to(request, result, atomic.width());
            }
            self.start(request, Function::Fetch)
        }
    }

    fn poll(&mut self, events: &mut dyn Events) -> bool {
        let happened = self.read_completions(events).unwrap_or_else(|why| {
            self.failures.push((None, why));
            false
        });
        let accepted = !self.refused.is_empty() && self.retry();
        while let Some((peer, why)) = self.failures.pop() {
            events.failed(peer, why);
        }
        happened || accepted
    }

    fn take_refusing(&mut self) -> Option<Handle> {
        // SAFETY: the provider does not have these requests.
        let peers =
            self.refused.iter().map(|&request| unsafe { (*request).own.peer((*request).own.function) });
        peers.min().filter(|_| !mem::take(&mut self.has_relented))
    }

    fn arm(&mut self) -> Wakeup {
        if self.post_receives().is_ok() { self.queues.arm() } else { Wakeup::Now }
    }
}

impl Drop for OfiWorker {
    fn drop(&mut self) {
        self.registrar.unbind();
    }
}
