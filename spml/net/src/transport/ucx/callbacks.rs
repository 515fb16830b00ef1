//! What UCX calls back. It may do so within any call on the worker, so what it says is kept for the next poll, apart
//! from messages that arrive during one: those are applied where they lie.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr::NonNull;
use std::rc::Rc;
use std::{mem, ptr, slice};

use ucx_sys::*;

use super::check;
use crate::transport::{Buffers, Events, Handle, Request, Requests};
use crate::types::Error;

/// The most calls to UCX's progress in one poll.
const MAX_ROUNDS: u32 = 32;

pub const TRACKED: u32 = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;

/// UCX's part of a request.
#[derive(Default)]
#[repr(C)]
pub struct Call {
    /// Kept filled in, so that an operation sets only what is its own.
    pub parameters: ucp_request_param_t,
    /// Zero if it is not known.
    pub peer: Handle,
    /// That of its local memory, if it was made for this operation alone; otherwise null.
    pub registration: ucp_mem_h,
    shared: Option<NonNull<Shared>>,
}

/// What a worker shares with its callbacks.
pub struct Shared {
    /// A copy, which saves each callback a load.
    library: Library,
    context: ucp_context_h,
    pub requests: Requests<Call>,
    /// Set only during a poll.
    events: Cell<Option<NonNull<dyn Events>>>,
    /// Whether a request has finished or a message come since the last poll, and whether there are any of the two things below.
    has_heard: Cell<bool>,
    has_kept: Cell<bool>,
    messages: RefCell<Vec<Vec<u8>>>,
    failures: RefCell<Vec<(Option<Handle>, Error)>>,
}

impl Shared {
    pub fn new(library: Library, context: ucp_context_h, buffers: Buffers) -> Rc<Shared> {
        let (events, has_heard, has_kept, messages, failures) = Default::default();
        let requests = Requests::new(buffers);
        let shared =
            Rc::new(Shared { library, context, requests, events, has_heard, has_kept, messages, failures });
        for request in shared.requests.all() {
            // SAFETY: UCX has not been given any request yet.
            let call: &mut Call = unsafe { &mut (*request).own };
            call.parameters.cb.send = Some(on_finish);
            call.parameters.user_data = request.cast();
            (call.parameters.flags, call.parameters.reply_buffer) =
                (UCP_AM_SEND_FLAG_EAGER, Request::data(request).cast());
            call.shared = Some(NonNull::from(&*shared));
        }
        shared
    }

    /// The parameters of an operation that has no request of ours. Only its failure is heard of.
    pub fn untracked(&self) -> ucp_request_param_t {
        let mut parameters = ucp_request_param_t { op_attr_mask: TRACKED, ..Default::default() };
        parameters.cb.send = Some(on_untracked);
        parameters.user_data = ptr::from_ref(self).cast_mut().cast();
        parameters
    }

    /// Whether something has failed that the next poll will tell of.
    pub fn has_untold_failure(&self) -> bool {
        !self.failures.borrow().is_empty()
    }

    /// # Safety
    /// The request must have been taken, and UCX be done with it.
    #[inline(always)]
    pub unsafe fn finish(&self, request: *mut Request<Call>) {
        // SAFETY: the request is ours again, and so is its registration, which nothing else uses.
        unsafe {
            if !(*request).own.registration.is_null() {
                (self.library.ucp_mem_unmap)(self.context, mem::take(&mut (*request).own.registration));
            }
            self.requests.finish(request);
        }
    }

    pub fn has_news(&self) -> bool {
        self.has_kept.get() || self.has_heard.get()
    }

    #[cold]
    pub fn fail(&self, peer: Option<Handle>, status: ucs_status_t) {
        self.failures.borrow_mut().extend(check(&self.library, status).err().map(|why| (peer, why)));
        self.has_kept.set(true);
    }

    /// Runs `progress`, and tells `events` all there is to tell. Says whether anything happened.
    #[inline]
    pub fn deliver(&self, events: &mut dyn Events, mut progress: impl FnMut() -> bool) -> bool {
        // SAFETY: this only hides the lifetime, and the pointer is taken back before that ends.
        let during = unsafe {
            mem::transmute::<NonNull<dyn Events + '_>, NonNull<dyn Events>>(NonNull::from(&mut *events))
        };
        self.events.set(Some(during));
        // While UCX is only working off its own queues, it is called again at once.
        let mut rounds = 0;
        while rounds < MAX_ROUNDS && progress() {
            rounds += if self.has_heard.get() { MAX_ROUNDS } else { 1 };
        }
        let happened = (rounds > 0) | self.has_heard.take();
        self.events.set(None);
        if !self.has_kept.take() {
            return happened;
        }
        self.messages.take().iter().for_each(|message| events.received(message, &[]));
        self.failures.take().into_iter().for_each(|(peer, why)| events.failed(peer, why));
        true
    }
}

pub unsafe extern "C" fn on_message(
    shared: *mut c_void,
    header: *const c_void,
    header_len: usize,
    data: *mut c_void,
    len: usize,
    parameters: *const ucp_am_recv_param_t,
) -> ucs_status_t {
    // SAFETY: the argument is the worker's, whose events are borrowed for the poll. An eager message's bytes are there
    // during the call.
    unsafe {
        if (*parameters).recv_attr & u64::from(UCP_AM_RECV_ATTR_FLAG_RNDV) == 0 {
            let shared = &*shared.cast::<Shared>();
            let bytes =
                |at: *const c_void, len| if len == 0 { &[] } else { slice::from_raw_parts(at.cast(), len) };
            let (front, back) = (bytes(header, header_len), bytes(data, len));
            match shared.events.get() {
                Some(mut events) => {
                    shared.has_heard.set(true);
                    events.as_mut().received(front, back);
                }
                None => {
                    shared.messages.borrow_mut().push([front, back].concat());
                    shared.has_kept.set(true);
                }
            }
        }
    }
    UCS_OK
}

unsafe extern "C" fn on_finish(theirs: *mut c_void, status: ucs_status_t, request: *mut c_void) {
    let request = request.cast::<Request<Call>>();
    // SAFETY: the user data is a request that has been taken, and UCX's own is not used again.
    unsafe {
        let shared = (*request).own.shared.unwrap_unchecked().as_ref();
        match status {
            UCS_OK => shared.finish(request),
            _ => shared.fail(Some((*request).own.peer).filter(|&peer| peer != 0), status),
        }
        shared.has_heard.set(true);
        (shared.library.ucp_request_free)(theirs);
    }
}

unsafe extern "C" fn on_untracked(theirs: *mut c_void, status: ucs_status_t, shared: *mut c_void) {
    #[cold]
    #[inline(never)]
    unsafe extern "C" fn failed(theirs: *mut c_void, status: ucs_status_t, shared: &Shared) {
        shared.fail(None, status);
        // SAFETY: as below.
        unsafe { (shared.library.ucp_request_free)(theirs) }
    }
    // SAFETY: the user data is the worker's, and UCX's request is not used again.
    unsafe {
        let shared = &*shared.cast::<Shared>();
        if status == UCS_OK {
            (shared.library.ucp_request_free)(theirs)
        } else {
            failed(theirs, status, shared)
        }
    }
}

pub unsafe extern "C" fn on_error(shared: *mut c_void, endpoint: ucp_ep_h, status: ucs_status_t) {
    // SAFETY: the argument is the worker's.
    unsafe { &*shared.cast::<Shared>() }.fail(Some(endpoint as Handle), status);
}
