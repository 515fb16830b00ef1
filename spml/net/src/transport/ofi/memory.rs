//! Registration: of the segments for peers, and of local buffers for providers that want that too.

use std::ffi::c_void;
use std::ptr::{self, null_mut};

use libfabric_sys::*;
use sshmem::Span;

use super::domain::{Domain, Object};
use super::{EAGER, Ofi, check};
use crate::transport::{random, registration_failed};
use crate::types::Result;

/// How many small operations on unregistered memory can be under way.
const STAGING_BUFFERS: usize = 32;

/// A provider's own layers draw keys from the same stock as we do.
const KEY_IN_USE: isize = -(FI_ENOKEY as isize);
const KEY_ATTEMPTS: usize = 64;

const LOCAL_ACCESS: u32 = FI_SEND | FI_RECV | FI_READ | FI_WRITE;

pub struct Registrar {
    library: &'static Library,
    domain: *mut fid_domain,
    endpoint: *mut fid_ep,
    /// `FI_MR_LOCAL`: local buffers need descriptors.
    local: bool,
    /// `FI_MR_ENDPOINT`, and whether the provider itself asked for it.
    bind: bool,
    must_bind: bool,
    pinned: bool,
    /// The bits that a key may have.
    key_mask: u64,
    lasting: Vec<(Span, Object<fid_mr>)>,
    staging: Vec<u8>,
    free_staging: Vec<*mut u8>,
    staging_descriptor: *mut c_void,
}

/// Local memory in a form that the provider accepts.
pub struct Lease {
    pub data: *mut u8,
    pub descriptor: *mut c_void,
    backing: Backing,
}

enum Backing {
    InPlace,
    /// A staging buffer, and the memory to copy it back to, if the operation writes.
    Staged(Option<(*mut u8, usize)>),
    Registered(#[expect(dead_code, reason = "held until it is dropped")] Object<fid_mr>),
}

impl Registrar {
    /// The domain and the endpoint must stay open while this is used.
    pub fn new(ofi: &Ofi, domain: &Domain, endpoint: &Object<fid_ep>) -> Registrar {
        let must_bind = ofi.info.needs(FI_MR_ENDPOINT);
        Registrar {
            library: domain.library,
            domain: domain.handle.0,
            endpoint: endpoint.0,
            local: ofi.info.needs(FI_MR_LOCAL) || ofi.force.mr_local,
            bind: must_bind || ofi.force.mr_endpoint,
            must_bind,
            pinned: ofi.capabilities.pins_memory,
            key_mask: u64::MAX >> (64 - 8 * ofi.info.get().1.mr_key_size.clamp(1, 8)),
            lasting: Vec::new(),
            staging: Vec::new(),
            free_staging: Vec::new(),
            staging_descriptor: null_mut(),
        }
    }

    /// Makes the staging buffers, if the provider needs descriptors.
    pub fn make_staging(&mut self) -> Result<()> {
        if self.local {
            self.staging = vec![0; STAGING_BUFFERS * EAGER];
            let first = self.staging.as_mut_ptr();
            self.staging_descriptor = self.adopt(Span { start: first as usize, len: self.staging.len() })?;
            self.free_staging.extend((0..STAGING_BUFFERS).map(|index| first.wrapping_add(index * EAGER)));
        }
        Ok(())
    }

    fn register(&mut self, data: *mut u8, len: usize, access: u32) -> Result<Object<fid_mr>> {
        let (library, domain) = (self.library, self.domain);
        let mut code = KEY_IN_USE;
        let mut registration = null_mut();
        for _ in 0..KEY_ATTEMPTS {
            // The key is all that guards the memory from others on the network.
            let (key, access) = (u64::from_ne_bytes(random()?) & self.key_mask, access.into());
            // SAFETY: the domain is open. Registering does not touch the memory's contents.
            code = unsafe {
                call!(
                    domain,
                    mr.reg(domain.cast(), data.cast(), len, access, 0, key, 0, &mut registration, null_mut())
                )
            };
            if code != KEY_IN_USE {
                break;
            }
        }
        let registration = check(library, "fi_mr_reg", code)
            .map(|()| Object(registration))
            .map_err(|why| registration_failed(len, self.pinned, why))?;
        if self.bind {
            let fid = registration.fid();
            let check = |function, code| match code {
                NOT_IMPLEMENTED if !self.must_bind => Ok(()),
                _ => check(library, function, code),
            };
            // SAFETY: the registration and the endpoint are open.
            unsafe {
                check("fi_mr_bind", call!(fid, ops.bind(fid, self.endpoint.cast(), 0)))?;
                check("fi_mr_enable", call!(fid, ops.control(fid, FI_ENABLE as i32, null_mut())))?;
            }
        }
        Ok(registration)
    }

    fn keep(&mut self, span: Span, access: u32) -> Result<&fid_mr> {
        let registration = self.register(span.start as *mut u8, span.len, access)?;
        let raw = registration.0;
        self.lasting.push((span, registration));
        // SAFETY: the registration is open for as long as `self`.
        Ok(unsafe { &*raw })
    }

    /// Opens `segment` to peers, and gives its key.
    pub fn expose(&mut self, segment: Span) -> Result<u64> {
        Ok(self.keep(segment, LOCAL_ACCESS | FI_REMOTE_READ | FI_REMOTE_WRITE)?.key)
    }

    /// Gives the descriptor for buffers that last as long as the worker.
    pub fn adopt(&mut self, buffers: Span) -> Result<*mut c_void> {
        Ok(if self.local { self.keep(buffers, LOCAL_ACCESS)?.mem_desc } else { null_mut() })
    }

    /// Whether local memory needs a [`lease`](Self::lease), unless it has been [adopted](Self::adopt).
    #[inline(always)]
    pub fn needs_descriptors(&self) -> bool {
        self.local
    }

    /// Prepares `len` bytes at `data` for an operation, which `writes` them or only reads them. `None` means that they are
    /// few enough to be staged and no buffer is free yet, or that they are more and cannot be registered.
    ///
    /// # Safety
    /// The memory must stay valid until the lease is [released](Self::release).
    pub unsafe fn lease(&mut self, data: *mut u8, len: usize, writes: bool) -> Option<Lease> {
        let covers = |span: &Span| span.offset_of(data.addr(), len).is_some();
        // SAFETY: the registrations are open, a staging buffer holds `EAGER` bytes, and the caller
        // answers for `data`.
        unsafe {
            if let Some((_, registration)) = self.lasting.iter().find(|(span, _)| covers(span)) {
                let descriptor = (*registration.0).mem_desc;
                return Some(Lease { data, descriptor, backing: Backing::InPlace });
            }
            if len > EAGER {
                let registration = self.register(data, len, if writes { FI_READ } else { FI_WRITE }).ok()?;
                let descriptor = (*registration.0).mem_desc;
                return Some(Lease { data, descriptor, backing: Backing::Registered(registration) });
            }
            let buffer = self.free_staging.pop()?;
            ptr::copy_nonoverlapping(data, buffer, len);
            let backing = Backing::Staged(writes.then_some((data, len)));
            Some(Lease { data: buffer, descriptor: self.staging_descriptor, backing })
        }
    }

    /// Ends a lease, whose operation has finished.
    pub fn release(&mut self, lease: Lease) {
        if let Backing::Staged(home) = lease.backing {
            if let Some((data, len)) = home {
                // SAFETY: the promise made to `lease`.
                unsafe { ptr::copy_nonoverlapping(lease.data, data, len) };
            }
            self.free_staging.push(lease.data);
        }
    }

    /// Closes the registrations if they are bound to the endpoint, which cannot close before them.
    pub fn unbind(&mut self) {
        if self.bind {
            self.lasting.clear();
        }
    }
}
