//! libfabric's objects, each closed when it is dropped.

use std::ffi::c_void;
use std::os::fd::RawFd;
use std::ptr::{self, null_mut};

use libfabric_sys::*;
use sshmem::AtomicOp;

use super::{Info, check};
use crate::transport::Wakeup;
use crate::types::Result;

/// An open object. Every kind starts with a `fid`.
pub struct Object<T>(pub *mut T);

impl<T> Object<T> {
    /// `open` is to store the object through its argument, and give libfabric's return code.
    pub fn open(library: &Library, function: &str, open: impl FnOnce(*mut *mut T) -> isize) -> Result<Self> {
        let mut raw = null_mut();
        check(library, function, open(&mut raw)).map(|()| Object(raw))
    }

    pub fn fid(&self) -> *mut fid {
        self.0.cast()
    }
}

impl<T> Drop for Object<T> {
    fn drop(&mut self) {
        // SAFETY: the object is open, and this is its last use.
        unsafe { call!(self.fid(), ops.close(self.fid())) };
    }
}

/// A device. The fields are in the order of closing.
pub struct Domain {
    pub handle: Object<fid_domain>,
    fabric: Object<fid_fabric>,
    pub library: &'static Library,
}

impl Domain {
    pub fn open(info: &Info) -> Result<Domain> {
        let library = info.library;
        // SAFETY: the entry came from `fi_getinfo`.
        let fabric = Object::open(library, "fi_fabric", |out| unsafe {
            (library.fi_fabric)((*info.raw).fabric_attr, out, null_mut()) as isize
        })?;
        // SAFETY: the fabric is open.
        let handle = Object::open(library, "fi_domain", |out| unsafe {
            call!(fabric.0, ops.domain(fabric.0, info.raw, out, null_mut()))
        })?;
        Ok(Domain { handle, fabric, library })
    }

    /// Whether the provider has every atomic operation that we need, at both widths.
    pub fn has_atomics(&self) -> bool {
        use AtomicOp::*;
        let plain = [Add, And, Or, Xor].map(|op| (op, 0));
        let fetching = [Fetch, Swap, Add, And, Or, Xor].map(|op| (op, FI_FETCH_ATOMIC));
        let domain = self.handle.0;
        plain.into_iter().chain(fetching).chain([(CompareSwap, FI_COMPARE_ATOMIC)]).all(|(op, form)| {
            [FI_UINT32, FI_UINT64].into_iter().all(|datatype| {
                let mut attributes = Padded::<fi_atomic_attr>::default();
                // SAFETY: the domain is open.
                unsafe {
                    call!(
                        domain,
                        ops.query_atomic(domain, datatype, opcode(op), attributes.as_mut_ptr(), form)
                    ) == 0
                }
            })
        })
    }
}

pub fn opcode(op: AtomicOp) -> fi_op {
    match op {
        AtomicOp::Fetch => FI_ATOMIC_READ,
        AtomicOp::Swap => FI_ATOMIC_WRITE,
        AtomicOp::CompareSwap => FI_CSWAP,
        AtomicOp::Add => FI_SUM,
        AtomicOp::And => FI_BAND,
        AtomicOp::Or => FI_BOR,
        AtomicOp::Xor => FI_BXOR,
    }
}

/// What an endpoint is bound to. The fields are in the order of closing.
pub struct Queues {
    pub completions: Object<fid_cq>,
    addresses: Object<fid_av>,
    pub domain: Domain,
    wakeup: Option<RawFd>,
    /// Whether `fi_av_insert` takes a pointer to a string's address rather than the string.
    indirect_names: bool,
}

impl Queues {
    pub fn open(info: &Info) -> Result<Queues> {
        let domain = Domain::open(info)?;
        let (library, handle, known) = (domain.library, domain.handle.0, info.known());
        let mut table = Padded::new(fi_av_attr { type_: info.get().1.av_type, ..Default::default() });
        // SAFETY: the domain is open.
        let addresses = Object::open(library, "fi_av_open", |out| unsafe {
            call!(handle, ops.av_open(handle, table.as_mut_ptr(), out, null_mut()))
        })?;
        let queue = |wait_obj| {
            let mut queue = Padded::new(fi_cq_attr {
                size: known.queue_size,
                format: FI_CQ_FORMAT_MSG,
                wait_obj,
                ..Default::default()
            });
            // SAFETY: the domain is open.
            Object::<fid_cq>::open(library, "fi_cq_open", |out| unsafe {
                call!(handle, ops.cq_open(handle, queue.as_mut_ptr(), out, null_mut()))
            })
        };
        let (completions, wakeup) = match known.wakes.then(|| queue(FI_WAIT_FD)) {
            Some(Ok(queue)) => {
                let mut fd: RawFd = -1;
                // SAFETY: the queue is open, and its wait object is a descriptor.
                let code = unsafe {
                    call!(queue.fid(), ops.control(queue.fid(), FI_GETWAIT as i32, (&raw mut fd).cast()))
                };
                (queue, (code == 0).then_some(fd))
            }
            _ => (queue(FI_WAIT_NONE)?, None),
        };
        let indirect_names = known.indirect_names && info.get().0.addr_format == FI_ADDR_STR;
        Ok(Queues { completions, addresses, domain, wakeup, indirect_names })
    }

    /// Opens an endpoint and makes it ready for use.
    pub fn endpoint(&self, info: &Info) -> Result<Object<fid_ep>> {
        let (library, domain) = (self.domain.library, self.domain.handle.0);
        // SAFETY: the domain was opened with this entry.
        let endpoint = Object::<fid_ep>::open(library, "fi_endpoint", |out| unsafe {
            call!(domain, ops.endpoint(domain, info.raw, out, null_mut()))
        })?;
        let fid = endpoint.fid();
        // SAFETY: all these objects are open.
        unsafe {
            check(library, "fi_ep_bind", call!(fid, ops.bind(fid, self.addresses.fid(), 0)))?;
            check(
                library,
                "fi_ep_bind",
                call!(fid, ops.bind(fid, self.completions.fid(), (FI_TRANSMIT | FI_RECV).into())),
            )?;
            check(library, "fi_enable", call!(fid, ops.control(fid, FI_ENABLE as i32, null_mut())))?;
        }
        Ok(endpoint)
    }

    /// The whole name of `endpoint`, however long.
    pub fn name(&self, endpoint: &Object<fid_ep>) -> Result<Vec<u8>> {
        let mut name = vec![0; 64];
        let mut len = name.len();
        // SAFETY: the endpoint is open, and the buffer is `len` bytes long.
        let get = |name: &mut [u8], len: &mut usize| unsafe {
            call!(endpoint.0, cm.getname(endpoint.fid(), name.as_mut_ptr().cast(), len))
        };
        let mut code = get(&mut name, &mut len);
        if len > name.len() {
            name.resize(len, 0);
            code = get(&mut name, &mut len);
        }
        name.truncate(len);
        check(self.domain.library, "fi_getname", code).map(|()| name)
    }

    pub fn insert(&self, name: &[u8]) -> Result<fi_addr_t> {
        // Ends a string, and gives a provider that expects a longer name something harmless to read.
        let padded = [name, &[0; 256]].concat();
        let direct = padded.as_ptr();
        let name: *const c_void =
            if self.indirect_names { ptr::from_ref(&direct).cast() } else { direct.cast() };
        let (table, mut address) = (self.addresses.0, FI_ADDR_UNSPEC);
        // SAFETY: the table is open, and there is one name and room for one address.
        let inserted = unsafe { call!(table, ops.insert(table, name, 1, &mut address, 0, null_mut())) };
        let code = if inserted == 0 { -libc::EADDRNOTAVAIL as isize } else { inserted };
        check(self.domain.library, "fi_av_insert", code).map(|()| address)
    }

    pub fn arm(&self) -> Wakeup {
        let Some(fd) = self.wakeup else { return Wakeup::Never };
        let (fabric, mut queue) = (self.domain.fabric.0, self.completions.fid());
        // SAFETY: the fabric and the queue are open.
        match unsafe { call!(fabric, ops.trywait(fabric, &mut queue, 1)) } {
            0 => Wakeup::On(fd),
            code if code == -(FI_EAGAIN as isize) => Wakeup::Now,
            _ => Wakeup::Never,
        }
    }
}
