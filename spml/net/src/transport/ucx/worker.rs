//! A UCX worker. Its address is UCX's, then each segment's base and packed key.
//!
//! An operation that nobody waits for is left to UCX with no request of ours, unless it needs one's memory. A flush
//! completes them all. Each has a callback all the same, since UCX tells of a late failure in no other way.

use std::ffi::c_void;
use std::os::fd::RawFd;
use std::rc::Rc;
use std::sync::Arc;
use std::{ptr, slice};

use sshmem::{Atomic, AtomicOp, Span};
use ucx_sys::*;

use super::callbacks::{Call, Shared, TRACKED, on_error, on_message};
use super::{Context, RDMA_BATCH, check, log};
use crate::transport::{
    Attempt, Buffers, Counter, Endpoint, Events, Handle, Operands, REQUESTS, RemoteSegment, Request, Status,
    Unregistrable, Wakeup, Worker, registration_failed,
};
use crate::types::{Error, Result};
use crate::wire::{Reader, malformed, write_field};

/// The one kind of active message.
const MESSAGE: u32 = 0;

pub struct UcxWorker {
    /// A copy, which saves each call a load.
    library: Library,
    handle: ucp_worker_h,
    /// UCX holds its address.
    shared: Rc<Shared>,
    /// A request that has been taken for the next put or update of one word, and its parameters for a put, and for updates
    /// of 4 and 8 bytes. Those operations nearly always finish at once, so it is replaced only if UCX keeps it.
    spare: *mut Request<Call>,
    for_spare: [ucp_request_param_t; 3],
    untracked: ucp_request_param_t,
    wakeup: Option<RawFd>,
    address: Vec<u8>,
    registrations: Vec<(Span, ucp_mem_h)>,
    endpoints: Vec<ucp_ep_h>,
    keys: Vec<ucp_rkey_h>,
    /// UCX's requests for the endpoints that are closing.
    closing: Vec<*mut c_void>,
    context: Arc<Context>,
}

impl UcxWorker {
    /// # Safety
    /// The segments must outlive the worker.
    pub unsafe fn new(
        context: Arc<Context>,
        segments: &[Span],
        buffers: Buffers,
        pinned: bool,
    ) -> Result<UcxWorker> {
        let library = context.library;
        let cannot_start = |why| Error(format!("cannot make a UCX worker ({why})"));
        let handle = context.worker()?;
        let shared = Shared::new(*library, context.handle, buffers);
        let mut worker = UcxWorker {
            library: *library,
            handle,
            spare: ptr::null_mut(),
            for_spare: Default::default(),
            untracked: shared.untracked(),
            shared,
            wakeup: None,
            address: Vec::new(),
            registrations: Vec::new(),
            endpoints: Vec::new(),
            keys: Vec::new(),
            closing: Vec::new(),
            context,
        };
        // SAFETY: all requests are free.
        unsafe { worker.take_spare() };
        worker.listen().map_err(cannot_start)?;
        for segment in segments {
            worker.expose(*segment).map_err(|why| registration_failed(segment.len, pinned, why))?;
        }
        Ok(worker)
    }

    #[inline(always)]
    fn shared_pointer(&self) -> *mut c_void {
        Rc::as_ptr(&self.shared).cast_mut().cast()
    }

    fn listen(&mut self) -> Result<()> {
        let library = self.context.library;
        let fields = UCP_AM_HANDLER_PARAM_FIELD_ID
            | UCP_AM_HANDLER_PARAM_FIELD_FLAGS
            | UCP_AM_HANDLER_PARAM_FIELD_CB
            | UCP_AM_HANDLER_PARAM_FIELD_ARG;
        let handler = ucp_am_handler_param_t {
            field_mask: fields.into(),
            id: MESSAGE,
            flags: UCP_AM_FLAG_WHOLE_MSG,
            cb: Some(on_message),
            arg: self.shared_pointer(),
        };
        let mut attributes =
            ucp_worker_attr_t { field_mask: UCP_WORKER_ATTR_FIELD_ADDRESS.into(), ..Default::default() };
        let mut fd = -1;
        // SAFETY: the worker is open, what it shares outlives it, and the address is read before its release.
        unsafe {
            check(library, (library.ucp_worker_set_am_recv_handler)(self.handle, &handler))?;
            check(library, (library.ucp_worker_query)(self.handle, &mut attributes))?;
            write_field(
                &mut self.address,
                slice::from_raw_parts(attributes.address.cast(), attributes.address_length),
            );
            (library.ucp_worker_release_address)(self.handle, attributes.address);
            self.wakeup = ((library.ucp_worker_get_efd)(self.handle, &mut fd) == UCS_OK).then_some(fd);
        }
        Ok(())
    }

    fn register(&self, span: Span) -> Result<ucp_mem_h> {
        let parameters = ucp_mem_map_params_t {
            field_mask: (UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH).into(),
            address: span.start as *mut c_void,
            length: span.len,
            ..Default::default()
        };
        let mut registration = ptr::null_mut();
        // SAFETY: the context is open. Registering does not change the memory.
        let status =
            unsafe { (self.library.ucp_mem_map)(self.context.handle, &parameters, &mut registration) };
        check(&self.library, status).map(|()| registration)
    }

    /// Opens `segment` to peers, and adds its base and key to the address.
    fn expose(&mut self, segment: Span) -> Result<()> {
        self.address.extend((segment.start as u64).to_le_bytes());
        if segment.len == 0 {
            write_field(&mut self.address, &[]);
            return Ok(());
        }
        let (library, registration, mut key, mut len) =
            (self.context.library, self.register(segment)?, ptr::null_mut(), 0);
        self.registrations.push((segment, registration));
        // SAFETY: the registration is open, and the key is read before its release.
        unsafe {
            check(library, (library.ucp_rkey_pack)(self.context.handle, registration, &mut key, &mut len))?;
            write_field(&mut self.address, slice::from_raw_parts(key.cast(), len));
            (library.ucp_rkey_buffer_release)(key);
        }
        Ok(())
    }

    /// Takes a request for a put or get with `len` bytes at `local`, and gives it with the fields that it has set. Memory that
    /// UCX would register is registered here, where a failure does no harm.
    unsafe fn take_for_transfer(
        &self,
        (local, len): (*const u8, usize),
        at: &RemoteSegment,
        by: Counter,
    ) -> Result<(*mut Request<Call>, u32), Unregistrable> {
        let exposed =
            || self.registrations.iter().find(|(span, _)| span.offset_of(local.addr(), len).is_some());
        let (registration, own) = match (len > RDMA_BATCH).then(exposed) {
            None => (ptr::null_mut(), ptr::null_mut()),
            Some(Some(&(_, lasting))) => (lasting, ptr::null_mut()),
            Some(None) => {
                let _warnings = log::Held::until_dropped();
                let own = self.register(Span { start: local.addr(), len }).map_err(|_| Unregistrable)?;
                (own, own)
            }
        };
        // SAFETY: the operation was promised a free request, which UCX has not been given yet.
        unsafe {
            let request = self.shared.requests.take_native(at, Some(by));
            ((*request).own.parameters.memh, (*request).own.registration) = (registration, own);
            Ok((request, if registration.is_null() { 0 } else { UCP_OP_ATTR_FIELD_MEMH }))
        }
    }

    /// Has `post` start an operation on `peer` for `request`, which has been taken, with parameters that have `fields`.
    #[inline(always)]
    unsafe fn start(
        &self,
        (request, peer): (*mut Request<Call>, Handle),
        fields: u32,
        post: impl FnOnce(&Library, ucp_ep_h, *const ucp_request_param_t) -> ucs_status_ptr_t,
    ) {
        // SAFETY: the request is ours until it is posted, and again if the operation finishes at once.
        unsafe {
            ((*request).own.parameters.op_attr_mask, (*request).own.peer) = (TRACKED | fields, peer);
            match ucs_ptr_status(post(&self.library, peer as _, &raw const (*request).own.parameters)) {
                UCS_OK => self.shared.finish(request),
                UCS_INPROGRESS => {}
                status => self.shared.fail(Some(peer), status),
            }
        }
    }

    /// Needs a free request.
    unsafe fn take_spare(&mut self) {
        // SAFETY: the caller has a request free, which is then ours.
        let call = unsafe {
            self.spare = self.shared.requests.take(None);
            &mut (*self.spare).own
        };
        let put = ucp_request_param_t { op_attr_mask: TRACKED, ..call.parameters };
        let update = |wide| ucp_request_param_t {
            op_attr_mask: TRACKED | UCP_OP_ATTR_FIELD_DATATYPE,
            datatype: datatype(wide),
            ..put
        };
        (call.peer, self.for_spare) = (0, [put, update(false), update(true)]);
    }

    /// Copies `word` to the spare request, and gives where.
    #[inline(always)]
    fn keep_word(&mut self, word: [u8; 8]) -> *const c_void {
        // SAFETY: the spare request is ours until UCX says that it keeps it.
        unsafe { Request::data(self.spare).cast::<[u8; 8]>().write(word) };
        Request::data(self.spare).cast()
    }

    #[inline(never)]
    unsafe fn inject_copy(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) {
        // SAFETY: the operation was promised a free request, which keeps the copy until it has finished.
        unsafe {
            let (request, copy) = self.shared.requests.take_with_copy(None, source, len);
            self.start((request, to.handle), 0, |ucx, endpoint, parameters| {
                (ucx.ucp_put_nbx)(endpoint, copy.cast(), len, address, to.key as _, parameters)
            })
        }
    }

    /// Keys must go before their endpoints.
    fn destroy_keys(&mut self) {
        // SAFETY: each key was unpacked, and is forgotten here.
        self.keys.drain(..).for_each(|key| unsafe { (self.library.ucp_rkey_destroy)(key) });
    }
}

/// Handles and keys are UCX's own, which `connect` made and only `hang_up` ends. With the trait's condition, that is
/// why each operation is sound.
impl Worker for UcxWorker {
    fn address(&self) -> &[u8] {
        &self.address
    }

    fn connect(&mut self, address: &[u8]) -> Result<Endpoint> {
        let (library, mut fields) = (self.context.library, Reader::new(address));
        let address = Some(fields.field()?).filter(|address| !address.is_empty()).ok_or_else(malformed)?;
        // The handler comes without UCP_ERR_HANDLING_MODE_PEER, which rules out transports and protocols.
        let parameters = ucp_ep_params_t {
            field_mask: (UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER).into(),
            address: address.as_ptr().cast(),
            err_handler: ucp_err_handler_t { cb: Some(on_error), arg: self.shared_pointer() },
            ..Default::default()
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the worker is open, and the address is as a worker gave it.
        check(library, unsafe { (library.ucp_ep_create)(self.handle, &parameters, &mut handle) })?;
        self.endpoints.push(handle);
        let mut endpoint = Endpoint { handle: handle as Handle, ..Endpoint::default() };
        for remote in &mut endpoint.keys {
            let (base, packed) =
                if fields.rest.is_empty() { break } else { (fields.u64()?, fields.field()?) };
            let mut key = ptr::null_mut();
            if !packed.is_empty() {
                // SAFETY: the endpoint is open, and the key is as its worker packed it.
                check(library, unsafe {
                    (library.ucp_ep_rkey_unpack)(handle, packed.as_ptr().cast(), &mut key)
                })?;
                self.keys.push(key);
            }
            *remote = (base, key as u64);
        }
        Ok(endpoint)
    }

    fn free_requests(&self) -> usize {
        self.shared.requests.free()
    }

    fn is_idle(&self) -> bool {
        self.free_requests() + 1 == REQUESTS
    }

    unsafe fn send(&mut self, to: Handle, front: Vec<u8>, back: *const [u8], by: Option<Counter>) {
        // Without FAST_CMPL, UCX would send even a few bytes by its zero-copy protocol, which is slower for them.
        let (fields, len) = (UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FLAG_FAST_CMPL, front.len());
        // SAFETY: see above.
        unsafe {
            let request = self.shared.requests.take(by);
            let front = ptr::slice_from_raw_parts(Request::keep(request, front), len);
            let (header, data) =
                if back.is_empty() { (ptr::from_ref(&[][..]), front) } else { (front, back) };
            self.start((request, to), fields, |ucx, endpoint, parameters| {
                (ucx.ucp_am_send_nbx)(
                    endpoint,
                    MESSAGE,
                    header.cast(),
                    header.len(),
                    data.cast(),
                    data.len(),
                    parameters,
                )
            })
        }
    }

    #[inline(always)]
    unsafe fn inject(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: see above.
        unsafe {
            if len != 8 {
                self.inject_copy(source, len, address, to);
                return 0;
            }
            let word = self.keep_word(source.cast::<[u8; 8]>().read());
            (self.library.ucp_put_nbx)(to.handle as _, word, len, address, to.key as _, &self.for_spare[0])
                as Status
        }
    }

    unsafe fn transfer(
        &mut self,
        is_put: bool,
        (local, len): (*mut u8, usize),
        (address, at): (u64, &RemoteSegment),
        by: Counter,
    ) -> Result<(), Unregistrable> {
        // SAFETY: see above.
        unsafe {
            let ((request, fields), key) = (self.take_for_transfer((local, len), at, by)?, at.key as _);
            self.start((request, at.handle), fields, |ucx, endpoint, parameters| match is_put {
                true => (ucx.ucp_put_nbx)(endpoint, local.cast(), len, address, key, parameters),
                false => (ucx.ucp_get_nbx)(endpoint, local.cast(), len, address, key, parameters),
            });
        }
        Ok(())
    }

    unsafe fn put_nbi(&mut self, source: *const u8, len: usize, address: u64, to: &RemoteSegment) -> Status {
        // SAFETY: see above.
        unsafe {
            (self.library.ucp_put_nbx)(
                to.handle as _,
                source.cast(),
                len,
                address,
                to.key as _,
                &self.untracked,
            ) as Status
        }
    }

    unsafe fn get_nbi(&mut self, dest: *mut u8, len: usize, address: u64, from: &RemoteSegment) -> Status {
        // SAFETY: see above.
        unsafe {
            (self.library.ucp_get_nbx)(
                from.handle as _,
                dest.cast(),
                len,
                address,
                from.key as _,
                &self.untracked,
            ) as Status
        }
    }

    fn follow_up(&mut self, attempt: Attempt, status: Status) -> Result<()> {
        if matches!(attempt, Attempt::Injection | Attempt::Update) {
            // SAFETY: the operation was promised a free request, and has not taken it.
            unsafe { self.take_spare() };
        }
        check(&self.library, status.min(0) as ucs_status_t)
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
        let (operand, parameters) = (self.keep_word(operand), &self.for_spare[1 + usize::from(wide)]);
        // SAFETY: see above.
        unsafe {
            (self.library.ucp_atomic_op_nbx)(
                at.handle as _,
                opcode(op),
                operand,
                1,
                address,
                at.key as _,
                parameters,
            ) as Status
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
        // UCX takes the value to compare as the operand, and the new one in the reply buffer.
        let (operand, reply) = match atomic.op {
            AtomicOp::Fetch => (0, 0),
            AtomicOp::CompareSwap => (atomic.compare, atomic.operand),
            _ => (atomic.operand, 0),
        };
        // SAFETY: see above.
        unsafe {
            let request = self.shared.requests.take_native(at, by);
            let operands = Request::data(request).cast::<Operands>();
            ((*operands).operand, (*operands).result) = (atomic.to_bytes(operand), atomic.to_bytes(reply));
            if !result.is_null() {
                Request::deliver_to(request, result, atomic.width());
            }
            (*request).own.parameters.datatype = datatype(atomic.wide);
            let (fields, operand) =
                (UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER, &raw const (*operands).operand);
            self.start((request, at.handle), fields, |ucx, endpoint, parameters| {
                (ucx.ucp_atomic_op_nbx)(
                    endpoint,
                    opcode(atomic.op),
                    operand.cast(),
                    1,
                    address,
                    at.key as _,
                    parameters,
                )
            })
        }
    }

    unsafe fn flush(&mut self, peer: &RemoteSegment) {
        // SAFETY: see above.
        unsafe {
            let request = self.shared.requests.take_native(peer, None);
            // UCX has forgotten what it refused, and might finish the flush at once.
            if self.shared.has_untold_failure() {
                return;
            }
            self.start((request, peer.handle), 0, |ucx, endpoint, parameters| {
                (ucx.ucp_ep_flush_nbx)(endpoint, parameters)
            })
        }
    }

    fn poll(&mut self, events: &mut dyn Events) -> bool {
        // SAFETY: the worker is open.
        self.shared.deliver(events, || unsafe { (self.library.ucp_worker_progress)(self.handle) } > 0)
    }

    fn arm(&mut self) -> Wakeup {
        let Some(fd) = self.wakeup else { return Wakeup::Never };
        // SAFETY: the worker is open.
        match unsafe { (self.library.ucp_worker_arm)(self.handle) } {
            UCS_OK if !self.shared.has_news() => Wakeup::On(fd),
            UCS_OK | UCS_ERR_BUSY => Wakeup::Now,
            _ => Wakeup::Never,
        }
    }

    fn hang_up(&mut self) -> bool {
        let library = self.context.library;
        self.destroy_keys();
        // SAFETY: each endpoint is open and each request UCX's, until it is forgotten here.
        unsafe {
            let parameters = ucp_request_param_t::default();
            let requests =
                self.endpoints.drain(..).map(|endpoint| (library.ucp_ep_close_nbx)(endpoint, &parameters));
            self.closing.extend(requests.filter(|&request| ucs_ptr_status(request) == UCS_INPROGRESS));
            let closed = self
                .closing
                .extract_if(.., |request| (library.ucp_request_check_status)(*request) != UCS_INPROGRESS);
            closed.for_each(|request| (library.ucp_request_free)(request));
        }
        self.closing.is_empty()
    }
}

impl Drop for UcxWorker {
    fn drop(&mut self) {
        // What UCX has to say about unfinished business is of no use by now.
        let _warnings = log::Held::until_dropped();
        self.destroy_keys();
        // SAFETY: each handle is open, and this is its last use.
        unsafe {
            self.closing.iter().for_each(|&request| (self.library.ucp_request_free)(request));
            (self.library.ucp_worker_destroy)(self.handle);
            for &(_, registration) in &self.registrations {
                (self.library.ucp_mem_unmap)(self.context.handle, registration);
            }
        }
        log::take();
    }
}

#[inline(always)]
fn datatype(wide: bool) -> ucp_datatype_t {
    ucp_dt_make_contig(4 << u8::from(wide))
}

#[inline(always)]
fn opcode(op: AtomicOp) -> ucp_atomic_op_t {
    match op {
        // A fetch adds zero.
        AtomicOp::Fetch | AtomicOp::Add => UCP_ATOMIC_OP_ADD,
        AtomicOp::Swap => UCP_ATOMIC_OP_SWAP,
        AtomicOp::CompareSwap => UCP_ATOMIC_OP_CSWAP,
        AtomicOp::And => UCP_ATOMIC_OP_AND,
        AtomicOp::Or => UCP_ATOMIC_OP_OR,
        AtomicOp::Xor => UCP_ATOMIC_OP_XOR,
    }
}
