//! A UCX worker. Its card is its address, then each region's base address and packed key.

use std::cell::RefCell;
use std::ffi::c_void;
use std::os::fd::RawFd;
use std::sync::Arc;
use std::{ptr, slice};

use ucx_sys::*;

use super::{Context, check, log};
use crate::transport::{Endpoint, Events, Op, Posted, Token, Wakeup, Worker, registration_failed};
use crate::wire::{Reader, malformed, write_field};
use crate::{AtomicOp, Error, Region, Remote, Result};

/// The one kind of active message.
const MESSAGE: u32 = 0;

pub struct UcxWorker {
    library: &'static Library,
    handle: ucp_worker_h,
    wakeup: Option<RawFd>,
    card: Vec<u8>,
    registrations: Vec<ucp_mem_h>,
    peers: Vec<Peer>,
    /// Asked for their status at each poll. With no callbacks, completion has nothing to race with.
    requests: Vec<(*mut c_void, Token)>,
    /// Boxed, since UCX holds its address.
    inbox: Box<RefCell<Inbox>>,
    context: Arc<Context>,
}

// SAFETY: the worker is in serialized mode, and its callbacks run only within calls on it.
unsafe impl Send for UcxWorker {}

/// What the callbacks leave for the next poll.
#[derive(Default)]
struct Inbox {
    messages: Vec<u8>,
    broken: Vec<(ucp_ep_h, ucs_status_t)>,
}

struct Peer {
    handle: ucp_ep_h,
    regions: Vec<PeerRegion>,
}

struct PeerRegion {
    base: u64,
    packed_key: Vec<u8>,
    /// Null until first used.
    key: ucp_rkey_h,
}

impl UcxWorker {
    /// # Safety
    /// The regions must outlive the worker.
    pub unsafe fn new(context: Arc<Context>, regions: &[Region], pinned: bool) -> Result<UcxWorker> {
        let library = context.library;
        let cannot_start = |why| Error(format!("cannot make a UCX worker ({why})"));
        let parameters = ucp_worker_params_t {
            field_mask: UCP_WORKER_PARAM_FIELD_THREAD_MODE.into(),
            thread_mode: UCS_THREAD_MODE_SERIALIZED,
            ..Default::default()
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the context is open and the pointers are valid.
        check(library, unsafe { (library.ucp_worker_create)(context.handle, &parameters, &mut handle) })
            .map_err(cannot_start)?;
        let mut worker = UcxWorker {
            library,
            handle,
            wakeup: None,
            card: Vec::new(),
            registrations: Vec::new(),
            peers: Vec::new(),
            requests: Vec::new(),
            inbox: Box::default(),
            context,
        };
        worker.listen().map_err(cannot_start)?;
        for region in regions {
            worker.register(region).map_err(|why| registration_failed(region.len, pinned, why))?;
        }
        Ok(worker)
    }

    fn inbox_pointer(&self) -> *mut c_void {
        ptr::from_ref(&*self.inbox).cast_mut().cast()
    }

    fn listen(&mut self) -> Result<()> {
        let library = self.library;
        let fields = UCP_AM_HANDLER_PARAM_FIELD_ID
            | UCP_AM_HANDLER_PARAM_FIELD_FLAGS
            | UCP_AM_HANDLER_PARAM_FIELD_CB
            | UCP_AM_HANDLER_PARAM_FIELD_ARG;
        let handler = ucp_am_handler_param_t {
            field_mask: fields.into(),
            id: MESSAGE,
            flags: UCP_AM_FLAG_WHOLE_MSG,
            cb: Some(on_message),
            arg: self.inbox_pointer(),
        };
        let mut attributes =
            ucp_worker_attr_t { field_mask: UCP_WORKER_ATTR_FIELD_ADDRESS.into(), ..Default::default() };
        let mut fd = -1;
        // SAFETY: the worker is open, the inbox outlives it, and the address is read before its release.
        unsafe {
            check(library, (library.ucp_worker_set_am_recv_handler)(self.handle, &handler))?;
            check(library, (library.ucp_worker_query)(self.handle, &mut attributes))?;
            write_field(
                &mut self.card,
                slice::from_raw_parts(attributes.address.cast(), attributes.address_length),
            );
            (library.ucp_worker_release_address)(self.handle, attributes.address);
            self.wakeup = ((library.ucp_worker_get_efd)(self.handle, &mut fd) == UCS_OK).then_some(fd);
        }
        Ok(())
    }

    fn register(&mut self, region: &Region) -> Result<()> {
        self.card.extend((region.base.addr() as u64).to_le_bytes());
        if region.len == 0 {
            write_field(&mut self.card, &[]);
            return Ok(());
        }
        let (library, context) = (self.library, self.context.handle);
        let parameters = ucp_mem_map_params_t {
            field_mask: (UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH).into(),
            address: region.base.cast(),
            length: region.len,
            ..Default::default()
        };
        let (mut registration, mut key, mut len) = (ptr::null_mut(), ptr::null_mut(), 0);
        // SAFETY: the region outlives the worker, and the key is read before its release.
        unsafe {
            check(library, (library.ucp_mem_map)(context, &parameters, &mut registration))?;
            self.registrations.push(registration);
            check(library, (library.ucp_rkey_pack)(context, registration, &mut key, &mut len))?;
            write_field(&mut self.card, slice::from_raw_parts(key.cast(), len));
            (library.ucp_rkey_buffer_release)(key);
        }
        Ok(())
    }

    /// The address and key of `place`.
    fn resolve(&mut self, peer: Endpoint, place: Remote) -> Result<(u64, ucp_rkey_h)> {
        let Peer { handle, regions } = &mut self.peers[peer];
        let region =
            regions.get_mut(usize::from(place.segment)).filter(|region| !region.packed_key.is_empty());
        let region = region.ok_or_else(|| Error(format!("it has no segment {}", place.segment)))?;
        if region.key.is_null() {
            let packed = region.packed_key.as_ptr().cast();
            // SAFETY: the endpoint is open, and the key is as its worker packed it.
            check(self.library, unsafe {
                (self.library.ucp_ep_rkey_unpack)(*handle, packed, &mut region.key)
            })?;
        }
        Ok((region.base + place.offset as u64, region.key))
    }

    /// Keys must go before their endpoint.
    fn destroy_keys(&mut self, peer: Endpoint) {
        for region in self.peers[peer].regions.drain(..).filter(|region| !region.key.is_null()) {
            // SAFETY: the key was unpacked, and is forgotten here.
            unsafe { (self.library.ucp_rkey_destroy)(region.key) };
        }
    }
}

impl Worker for UcxWorker {
    fn card(&self) -> &[u8] {
        &self.card
    }

    fn connect(&mut self, card: &[u8]) -> Result<Endpoint> {
        let mut card = Reader(card);
        let address = Some(card.field()?).filter(|address| !address.is_empty()).ok_or_else(malformed)?;
        let mut regions = Vec::new();
        while !card.0.is_empty() {
            regions.push(PeerRegion {
                base: card.u64()?,
                packed_key: card.field()?.to_vec(),
                key: ptr::null_mut(),
            });
        }
        // The handler comes without UCP_ERR_HANDLING_MODE_PEER, which rules out transports and protocols.
        let parameters = ucp_ep_params_t {
            field_mask: (UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER).into(),
            address: address.as_ptr().cast(),
            err_handler: ucp_err_handler_t { cb: Some(on_error), arg: self.inbox_pointer() },
            ..Default::default()
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the worker is open, and the address is as a worker gave it.
        check(self.library, unsafe { (self.library.ucp_ep_create)(self.handle, &parameters, &mut handle) })?;
        self.peers.push(Peer { handle, regions });
        Ok(self.peers.len() - 1)
    }

    unsafe fn post(&mut self, peer: Endpoint, op: Op, token: Token) -> Result<Posted> {
        let (library, endpoint) = (self.library, self.peers[peer].handle);
        let mut parameters = ucp_request_param_t::default();
        // SAFETY: the endpoint is open until `Op::Close`, and the caller keeps the memory valid.
        let request = unsafe {
            match op {
                Op::Send { data, len } => {
                    // Or UCX would send even a few bytes by its zero-copy protocol, which is slower for them.
                    parameters.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FLAG_FAST_CMPL;
                    parameters.flags = UCP_AM_SEND_FLAG_EAGER;
                    (library.ucp_am_send_nbx)(
                        endpoint,
                        MESSAGE,
                        ptr::null(),
                        0,
                        data.cast(),
                        len,
                        &parameters,
                    )
                }
                Op::Put { to, source, len } => {
                    let (address, key) = self.resolve(peer, to)?;
                    (library.ucp_put_nbx)(endpoint, source.cast(), len, address, key, &parameters)
                }
                Op::Get { dest, from, len } => {
                    let (address, key) = self.resolve(peer, from)?;
                    (library.ucp_get_nbx)(endpoint, dest.cast(), len, address, key, &parameters)
                }
                Op::Atomic { at, atomic, fetching, cell } => {
                    let (address, key) = self.resolve(peer, at)?;
                    parameters.op_attr_mask = UCP_OP_ATTR_FIELD_DATATYPE;
                    parameters.datatype = ucp_dt_make_contig(atomic.width());
                    if fetching {
                        parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_REPLY_BUFFER;
                        parameters.reply_buffer = (&raw mut (*cell).result).cast();
                    }
                    let mut operand = &raw const (*cell).operand;
                    if atomic.op == AtomicOp::CompareSwap {
                        // UCX takes the value to compare as the operand, and the new one in the reply buffer.
                        (*cell).result = (*cell).operand;
                        operand = &raw const (*cell).compare;
                    }
                    (library.ucp_atomic_op_nbx)(
                        endpoint,
                        opcode(atomic.op),
                        operand.cast(),
                        1,
                        address,
                        key,
                        &parameters,
                    )
                }
                Op::Flush => (library.ucp_ep_flush_nbx)(endpoint, &parameters),
                Op::Close => {
                    self.destroy_keys(peer);
                    (library.ucp_ep_close_nbx)(endpoint, &parameters)
                }
            }
        };
        match ucs_ptr_status(request) {
            UCS_INPROGRESS => {
                self.requests.push((request, token));
                Ok(Posted::Started)
            }
            status => check(library, status).map(|()| Posted::Finished),
        }
    }

    fn poll(&mut self, events: &mut Events) -> Result<bool> {
        let library = self.library;
        // SAFETY: the worker is open, and the inbox is not borrowed.
        let progressed = unsafe { (library.ucp_worker_progress)(self.handle) } > 0;
        // SAFETY: each request is UCX's until it is freed here, and then forgotten.
        self.requests.retain(|&(request, token)| unsafe {
            let status = (library.ucp_request_check_status)(request);
            if status != UCS_INPROGRESS {
                (library.ucp_request_free)(request);
                events.finished.push((token, check(library, status)));
            }
            status == UCS_INPROGRESS
        });
        let mut inbox = self.inbox.borrow_mut();
        std::mem::swap(&mut events.messages, &mut inbox.messages);
        for (handle, status) in inbox.broken.drain(..) {
            let peer = self.peers.iter().position(|peer| peer.handle == handle);
            events.broken.extend(peer.zip(check(library, status).err()));
        }
        Ok(progressed
            || !events.messages.is_empty()
            || !events.finished.is_empty()
            || !events.broken.is_empty())
    }

    fn arm(&mut self) -> Wakeup {
        let Some(fd) = self.wakeup else { return Wakeup::Never };
        // SAFETY: the worker is open.
        match unsafe { (self.library.ucp_worker_arm)(self.handle) } {
            UCS_OK if self.inbox.borrow().messages.is_empty() => Wakeup::On(fd),
            UCS_OK | UCS_ERR_BUSY => Wakeup::Now,
            _ => Wakeup::Never,
        }
    }
}

impl Drop for UcxWorker {
    fn drop(&mut self) {
        // What UCX has to say about unfinished business is of no use by now.
        let _warnings = log::Held::until_dropped();
        (0..self.peers.len()).for_each(|peer| self.destroy_keys(peer));
        // SAFETY: each handle is open, and this is its last use.
        unsafe {
            self.requests.iter().for_each(|&(request, _)| (self.library.ucp_request_free)(request));
            (self.library.ucp_worker_destroy)(self.handle);
            for &registration in &self.registrations {
                (self.library.ucp_mem_unmap)(self.context.handle, registration);
            }
        }
        log::take();
    }
}

fn opcode(op: AtomicOp) -> ucp_atomic_op_t {
    match op {
        // A fetch comes with an operand of zero.
        AtomicOp::Fetch | AtomicOp::Add => UCP_ATOMIC_OP_ADD,
        AtomicOp::Swap => UCP_ATOMIC_OP_SWAP,
        AtomicOp::CompareSwap => UCP_ATOMIC_OP_CSWAP,
        AtomicOp::And => UCP_ATOMIC_OP_AND,
        AtomicOp::Or => UCP_ATOMIC_OP_OR,
        AtomicOp::Xor => UCP_ATOMIC_OP_XOR,
    }
}

unsafe extern "C" fn on_message(
    inbox: *mut c_void,
    _header: *const c_void,
    _header_len: usize,
    data: *mut c_void,
    len: usize,
    parameters: *const ucp_am_recv_param_t,
) -> ucs_status_t {
    // SAFETY: the argument is the worker's inbox, and an eager message's data is there during the call.
    unsafe {
        if len > 0 && (*parameters).recv_attr & u64::from(UCP_AM_RECV_ATTR_FLAG_RNDV) == 0 {
            let inbox = &*inbox.cast::<RefCell<Inbox>>();
            write_field(&mut inbox.borrow_mut().messages, slice::from_raw_parts(data.cast(), len));
        }
    }
    UCS_OK
}

unsafe extern "C" fn on_error(inbox: *mut c_void, endpoint: ucp_ep_h, status: ucs_status_t) {
    // SAFETY: the argument is the worker's inbox.
    unsafe { &*inbox.cast::<RefCell<Inbox>>() }.borrow_mut().broken.push((endpoint, status));
}
