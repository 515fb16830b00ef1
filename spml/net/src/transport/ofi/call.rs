//! An operation as libfabric is told of it. The description lies in the request, with all that never changes filled in
//! once. So an operation writes little, and one that the provider refuses can be issued again later.

use std::ffi::c_void;
use std::mem::offset_of;

use libfabric_sys::*;

use super::memory::Lease;
use crate::transport::{Operands, RemoteSegment, Request};

/// A write's completion must mean that it has been delivered. A counter would be cheaper, but cannot tell peers
/// apart, and some providers count an injected write before it has arrived.
const DELIVERED: u64 = (FI_COMPLETION | FI_DELIVERY_COMPLETE) as u64;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Function {
    #[default]
    Send,
    Write,
    Read,
    Update,
    Fetch,
}

impl Function {
    pub fn name(self) -> &'static str {
        ["fi_sendmsg", "fi_writemsg", "fi_readmsg", "fi_atomicmsg", "fi_fetch_atomicmsg"][self as usize]
    }
}

type Issue<Message> = unsafe extern "C" fn(*mut fid_ep, *const Message, u64) -> isize;

/// An endpoint, and the functions of it that the short path calls.
pub struct Entries {
    ep: *mut fid_ep,
    write: Issue<fi_msg_rma>,
    read: Issue<fi_msg_rma>,
    update: Issue<fi_msg_atomic>,
}

impl Entries {
    /// # Safety
    /// The endpoint must be open.
    pub unsafe fn of(ep: *mut fid_ep) -> Entries {
        extern "C" fn missing<Message>(_: *mut fid_ep, _: *const Message, _: u64) -> isize {
            NOT_IMPLEMENTED
        }
        // SAFETY: an open endpoint's tables are null or whole.
        let (rma, atomic) = unsafe { ((*ep).rma.as_ref(), (*ep).atomic.as_ref()) };
        Entries {
            ep,
            write: rma.and_then(|rma| rma.writemsg).unwrap_or(missing),
            read: rma.and_then(|rma| rma.readmsg).unwrap_or(missing),
            update: atomic.and_then(|atomic| atomic.writemsg).unwrap_or(missing),
        }
    }
}

/// libfabric's part of a request. The context comes first, so that a completion names the request.
#[derive(Default)]
#[repr(C)]
pub struct Call {
    context: fi_context2,
    /// For messages, writes and reads. Only a message has a second part.
    pub transfer: fi_msg_rma,
    pub local: [iovec; 2],
    pub descriptors: [*mut c_void; 2],
    pub remote: fi_rma_iov,
    pub atomic: fi_msg_atomic,
    pub word: fi_rma_ioc,
    /// The [`Operands`] in the request's data, and the descriptor for that.
    operands: [fi_ioc; 3],
    pub data_descriptor: *mut c_void,
    /// Set when it is refused, or needs a lease.
    pub function: Function,
    pub lease: Option<Lease>,
}

/// Each of these needs a request that the provider does not have.
impl Call {
    /// Fills in what never changes. `descriptor` is that of the request's own memory.
    pub unsafe fn prepare(request: *mut Request<Call>, descriptor: *mut c_void) {
        let fields =
            [offset_of!(Operands, operand), offset_of!(Operands, compare), offset_of!(Operands, result)];
        // SAFETY: see above.
        unsafe {
            let call = &raw mut (*request).own;
            (*call).operands =
                fields.map(|offset| fi_ioc { addr: Request::data(request).add(offset).cast(), count: 1 });
            ((*call).descriptors[0], (*call).data_descriptor, (*call).word.count) =
                (descriptor, descriptor, 1);
            (*call).transfer = fi_msg_rma {
                msg_iov: (&raw const (*call).local).cast(),
                desc: (&raw mut (*call).descriptors).cast(),
                iov_count: 1,
                rma_iov: &raw const (*call).remote,
                rma_iov_count: 1,
                context: request.cast(),
                ..Default::default()
            };
            (*call).atomic = fi_msg_atomic {
                msg_iov: (&raw const (*call).operands).cast(),
                desc: &raw mut (*call).data_descriptor,
                iov_count: 1,
                rma_iov: &raw const (*call).word,
                rma_iov_count: 1,
                context: request.cast(),
                ..Default::default()
            };
        }
    }

    /// Has the transfer be of `len` bytes at `addr` of a segment.
    #[inline(always)]
    pub fn aim(&mut self, len: usize, (addr, at): (u64, &RemoteSegment)) {
        (self.transfer.addr, self.remote) = (at.handle, fi_rma_iov { addr, len, key: at.key });
    }

    /// Has the transfer use the memory of `lease`, and keeps that until it has finished.
    pub fn hold(&mut self, lease: Lease) {
        (self.local[0].iov_base, self.descriptors[0]) = (lease.data.cast(), lease.descriptor);
        self.lease = Some(lease);
    }

    /// The peer that `function` was last called for.
    pub fn peer(&self, function: Function) -> fi_addr_t {
        if matches!(function, Function::Update | Function::Fetch) {
            self.atomic.addr
        } else {
            self.transfer.addr
        }
    }

    /// Calls `function` of the endpoint, and gives its return code. The memory that the request names must be valid.
    #[inline(always)]
    pub unsafe fn issue(request: *mut Request<Call>, function: Function, entries: &Entries) -> isize {
        let ep = entries.ep;
        // SAFETY: see above.
        unsafe {
            let call = &raw mut (*request).own;
            let (transfer, atomic, desc) =
                (&raw const (*call).transfer, &raw const (*call).atomic, &raw mut (*call).data_descriptor);
            let (compare, result) = (&raw const (*call).operands[1], &raw mut (*call).operands[2]);
            match function {
                Function::Send => {
                    let fi_msg_rma { msg_iov, desc, addr, context, .. } = *transfer;
                    let iov_count = if (*call).local[1].iov_len == 0 { 1 } else { 2 };
                    let message = fi_msg { msg_iov, desc, iov_count, addr, context, data: 0 };
                    call!(ep, msg.sendmsg(ep, &message, (FI_COMPLETION | FI_INJECT_COMPLETE).into()))
                }
                Function::Write => (entries.write)(ep, transfer, DELIVERED),
                Function::Read => (entries.read)(ep, transfer, FI_COMPLETION.into()),
                Function::Update => (entries.update)(ep, atomic, DELIVERED),
                Function::Fetch if (*atomic).op == FI_CSWAP => {
                    call!(ep, atomic.compwritemsg(ep, atomic, compare, desc, 1, result, desc, 1, DELIVERED))
                }
                Function::Fetch => call!(ep, atomic.readwritemsg(ep, atomic, result, desc, 1, DELIVERED)),
            }
        }
    }
}
