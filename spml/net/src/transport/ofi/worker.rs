//! A libfabric endpoint, in a domain of its own. Its card is its name, then each region's base address and key.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr::null_mut;
use std::slice;

use libfabric_sys::*;

use super::domain::{Object, Queues, opcode};
use super::memory::{Lease, Registrar};
use super::{MAX_MESSAGE, Ofi, check};
use crate::transport::{AtomicCell, Endpoint, Events, Op, Posted, Token, Wakeup, Worker};
use crate::wire::{Reader, write_field};
use crate::{AtomicOp, Error, Region, Remote, Result};

/// How many receives are posted, and how many other operations can be under way.
const RECEIVES: usize = 32;
const OPERATIONS: usize = 256;

const AGAIN: isize = -(FI_EAGAIN as isize);

/// The fields from `endpoint` on are in the order of closing.
pub struct OfiWorker {
    library: &'static Library,
    card: Vec<u8>,
    peers: Vec<Peer>,
    inject_size: usize,
    /// Receives that the provider would not take yet.
    unposted: Vec<usize>,
    receive_descriptor: *mut c_void,
    free_operations: Vec<usize>,

    endpoint: Object<fid_ep>,
    operations: Vec<Option<(Token, Lease)>>,
    registrar: Registrar,
    queues: Queues,
    /// The provider's scratch space for each receive, then for each operation. A completion names its entry.
    contexts: Vec<fi_context2>,
    /// The receive buffers, then the staging buffers; words, so that atomics' operands are aligned.
    buffers: Vec<u64>,
}

// SAFETY: `FI_THREAD_DOMAIN` lets any one thread at a time use a domain, and this one is not shared.
unsafe impl Send for OfiWorker {}

struct Peer {
    address: fi_addr_t,
    /// The base address and key of each region.
    regions: Vec<(u64, u64)>,
}

impl OfiWorker {
    /// # Safety
    /// The regions must outlive the worker.
    pub unsafe fn new(ofi: &Ofi, regions: &[Region]) -> Result<OfiWorker> {
        let info = &ofi.info;
        let cannot_start = |why| Error(format!("cannot start {} ({why})", ofi.capabilities.description));
        let queues = Queues::open(info).map_err(cannot_start)?;
        let endpoint = queues.endpoint(info).map_err(cannot_start)?;
        let registrar = Registrar::new(ofi, &queues.domain, &endpoint);
        let len = RECEIVES * MAX_MESSAGE + registrar.staging_len();
        let mut worker = OfiWorker {
            library: info.library,
            card: Vec::new(),
            peers: Vec::new(),
            // SAFETY: libfabric fills in every part of an entry.
            inject_size: unsafe { (*info.get().0.tx_attr).inject_size },
            unposted: (0..RECEIVES).collect(),
            receive_descriptor: null_mut(),
            free_operations: (0..OPERATIONS).collect(),
            endpoint,
            operations: (0..OPERATIONS).map(|_| None).collect(),
            registrar,
            queues,
            contexts: vec![fi_context2::default(); RECEIVES + OPERATIONS],
            buffers: vec![0; len / 8],
        };
        write_field(&mut worker.card, &worker.queues.name(&worker.endpoint).map_err(cannot_start)?);
        for region in regions {
            let base = if info.needs(FI_MR_VIRT_ADDR) { region.base.addr() as u64 } else { 0 };
            let key = if region.len == 0 { 0 } else { worker.registrar.expose(*region)? };
            worker.card.extend([base, key].into_iter().flat_map(u64::to_le_bytes));
        }
        let base = worker.buffer(0);
        worker.receive_descriptor = worker.registrar.adopt(Region { base, len })?;
        let staging = (RECEIVES..len / MAX_MESSAGE).map(|index| base.wrapping_add(index * MAX_MESSAGE));
        worker.registrar.stage_in(staging, worker.receive_descriptor);
        worker.post_receives().map_err(cannot_start)?;
        Ok(worker)
    }

    fn buffer(&mut self, index: usize) -> *mut u8 {
        self.buffers.as_mut_ptr().cast::<u8>().wrapping_add(index * MAX_MESSAGE)
    }

    fn context(&mut self, index: usize) -> *mut c_void {
        self.contexts.as_mut_ptr().wrapping_add(index).cast()
    }

    fn post_receives(&mut self) -> Result<()> {
        while let Some(&index) = self.unposted.last() {
            let (ep, buffer, context) = (self.endpoint.0, self.buffer(index).cast(), self.context(index));
            // SAFETY: the buffer and the context outlive the endpoint, and are not in use.
            match unsafe {
                call!(ep, msg.recv(ep, buffer, MAX_MESSAGE, self.receive_descriptor, FI_ADDR_UNSPEC, context))
            } {
                AGAIN => break,
                code => check(self.library, "fi_recv", code)?,
            }
            self.unposted.pop();
        }
        Ok(())
    }

    /// The address and key of `place`.
    fn resolve(&self, peer: Endpoint, place: Remote) -> Result<(u64, u64)> {
        let region = self.peers[peer].regions.get(usize::from(place.segment));
        let (base, key) = region.ok_or_else(|| Error(format!("it has no segment {}", place.segment)))?;
        Ok((base + place.offset as u64, *key))
    }

    /// Starts `op` on the memory of `lease`, and says whether it was accepted.
    ///
    /// # Safety
    /// The lease must be for `op`, and both it and the context stay valid until the operation has finished.
    unsafe fn start(&self, peer: Endpoint, op: Op, lease: &Lease, context: *mut c_void) -> Result<bool> {
        let (ep, addr, mut descriptor) = (self.endpoint.0, self.peers[peer].address, lease.descriptor);
        let desc = &raw mut descriptor;
        let local = |len| iovec { iov_base: lease.data.cast(), iov_len: len };
        let delivered = u64::from(FI_COMPLETION | FI_DELIVERY_COMPLETE);
        // SAFETY: the caller's promise. The provider is done with the descriptions when it returns.
        let (function, code) = unsafe {
            match op {
                Op::Send { len, .. } => {
                    let message = fi_msg { msg_iov: &local(len), desc, iov_count: 1, addr, context, data: 0 };
                    (
                        "fi_sendmsg",
                        call!(ep, msg.sendmsg(ep, &message, (FI_COMPLETION | FI_INJECT_COMPLETE).into())),
                    )
                }
                Op::Put { to: place, len, .. } | Op::Get { from: place, len, .. } => {
                    let (address, key) = self.resolve(peer, place)?;
                    let (msg_iov, rma_iov) = (&local(len), &fi_rma_iov { addr: address, len, key });
                    let message = fi_msg_rma {
                        msg_iov,
                        desc,
                        iov_count: 1,
                        addr,
                        rma_iov,
                        rma_iov_count: 1,
                        context,
                        data: 0,
                    };
                    match op {
                        Op::Put { .. } => ("fi_writemsg", call!(ep, rma.writemsg(ep, &message, delivered))),
                        _ => ("fi_readmsg", call!(ep, rma.readmsg(ep, &message, FI_COMPLETION.into()))),
                    }
                }
                Op::Atomic { at, atomic, fetching, .. } => {
                    let (address, key) = self.resolve(peer, at)?;
                    let field = |offset| fi_ioc { addr: lease.data.add(offset).cast(), count: 1 };
                    let compare = &field(offset_of!(AtomicCell, compare));
                    let result = &mut field(offset_of!(AtomicCell, result));
                    let message = &fi_msg_atomic {
                        msg_iov: &field(offset_of!(AtomicCell, operand)),
                        desc,
                        iov_count: 1,
                        addr,
                        rma_iov: &fi_rma_ioc { addr: address, count: 1, key },
                        rma_iov_count: 1,
                        datatype: if atomic.wide { FI_UINT64 } else { FI_UINT32 },
                        op: opcode(atomic.op),
                        context,
                        data: 0,
                    };
                    let code = if atomic.op == AtomicOp::CompareSwap {
                        call!(
                            ep,
                            atomic.compwritemsg(ep, message, compare, desc, 1, result, desc, 1, delivered)
                        )
                    } else if fetching {
                        call!(ep, atomic.readwritemsg(ep, message, result, desc, 1, delivered))
                    } else {
                        call!(ep, atomic.writemsg(ep, message, delivered))
                    };
                    ("fi_atomicmsg", code)
                }
                Op::Flush | Op::Close => unreachable!("these have no memory to lease"),
            }
        };
        if code == AGAIN { Ok(false) } else { check(self.library, function, code).map(|()| true) }
    }

    /// Deals with the completion of whatever had `context`. `outcome` has the length of a received message.
    fn complete(&mut self, context: *mut c_void, outcome: Result<usize>, events: &mut Events) -> Result<()> {
        let index = context.addr().wrapping_sub(self.context(0).addr()) / size_of::<fi_context2>();
        if index < RECEIVES {
            self.unposted.push(index);
            // SAFETY: the provider has written that much of the buffer, and is done with it.
            write_field(&mut events.messages, unsafe { slice::from_raw_parts(self.buffer(index), outcome?) });
        } else if let Some((token, lease)) = self.operations.get_mut(index - RECEIVES).and_then(Option::take)
        {
            self.free_operations.push(index - RECEIVES);
            self.registrar.release(lease, outcome.is_ok());
            events.finished.push((token, outcome.map(drop)));
        } else {
            // An injected message has no context, but can still fail.
            outcome?;
        }
        Ok(())
    }
}

impl Worker for OfiWorker {
    fn card(&self) -> &[u8] {
        &self.card
    }

    fn connect(&mut self, card: &[u8]) -> Result<Endpoint> {
        let mut card = Reader(card);
        let mut peer = Peer { address: self.queues.insert(card.field()?)?, regions: Vec::new() };
        while !card.0.is_empty() {
            peer.regions.push((card.u64()?, card.u64()?));
        }
        self.peers.push(peer);
        Ok(self.peers.len() - 1)
    }

    unsafe fn post(&mut self, peer: Endpoint, op: Op, token: Token) -> Result<Posted> {
        let (data, len, writes) = match op {
            Op::Send { data, len } if len <= self.inject_size => {
                let ep = self.endpoint.0;
                // SAFETY: the provider copies the message before it returns.
                return match unsafe { call!(ep, msg.inject(ep, data.cast(), len, self.peers[peer].address)) }
                {
                    AGAIN => Ok(Posted::Again),
                    code => check(self.library, "fi_inject", code).map(|()| Posted::Finished),
                };
            }
            Op::Send { data, len } | Op::Put { source: data, len, .. } => (data.cast_mut(), len, false),
            Op::Get { dest, len, .. } => (dest, len, true),
            Op::Atomic { cell, .. } => (cell.cast(), size_of::<AtomicCell>(), true),
            // A write finishes only once it is delivered, and the provider owns the connections.
            Op::Flush | Op::Close => return Ok(Posted::Finished),
        };
        let Some(&slot) = self.free_operations.last() else { return Ok(Posted::Again) };
        // SAFETY: the caller's promise.
        let Some(lease) = unsafe { self.registrar.lease(data, len, writes) }? else {
            return Ok(Posted::Again);
        };
        let context = self.context(RECEIVES + slot);
        // SAFETY: the lease and the slot are kept until the operation's completion.
        let accepted = unsafe { self.start(peer, op, &lease, context) };
        if accepted != Ok(true) {
            self.registrar.release(lease, false);
            return accepted.map(|_| Posted::Again);
        }
        self.free_operations.pop();
        self.operations[slot] = Some((token, lease));
        Ok(Posted::Started)
    }

    fn poll(&mut self, events: &mut Events) -> Result<bool> {
        // Left until now, so that the answer to a message does not wait for it.
        self.post_receives()?;
        let (queue, mut entries) = (self.queues.completions.0, [fi_cq_msg_entry::default(); 16]);
        // SAFETY: the queue is open and has entries of this format.
        match unsafe { call!(queue, ops.read(queue, entries.as_mut_ptr().cast(), entries.len())) } {
            0 | AGAIN => return Ok(false),
            code if code == -(FI_EAVAIL as isize) => {
                let mut failure = Padded::<fi_cq_err_entry>::default();
                // SAFETY: the queue is open, and there is room for any version of the entry.
                if unsafe { call!(queue, ops.readerr(queue, failure.as_mut_ptr(), 0)) } > 0 {
                    let outcome = check(self.library, "libfabric", -(failure.0.err.abs().max(1) as isize));
                    self.complete(failure.0.op_context, outcome.map(|()| 0), events)?;
                }
            }
            count => {
                check(self.library, "fi_cq_read", count)?;
                for entry in &entries[..count as usize] {
                    self.complete(entry.op_context, Ok(entry.len), events)?;
                }
            }
        }
        Ok(true)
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
