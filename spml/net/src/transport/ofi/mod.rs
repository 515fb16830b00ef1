//! libfabric: loading it and choosing a provider. `domain` owns the objects, `memory` registers local
//! buffers, and `worker` moves the data.

mod call;
mod domain;
mod memory;
mod receives;
mod worker;

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use libfabric_sys::*;
use sshmem::Span;

use super::{Buffers, Capabilities, Force, TCP_ATTACHMENT, TCP_BATCH, Transport, Worker, distinct, settings};
use crate::types::{Error, Finding, Result};

/// A message this long is still sent eagerly by the rxm layer.
const EAGER: usize = 16 << 10;
const AGAIN: isize = -(FI_EAGAIN as isize);

/// Over TCP, the rxm layer of libfabric 1.17 sends longer messages than this by rendezvous, which takes three times as long.
const EAGER_LIMIT: &str = "FI_OFI_RXM_EAGER_LIMIT";
/// Room for what comes before an attachment.
const FRONT: usize = 256;
/// Providers that the CPU drives, best first.
const SOFTWARE: [&str; 6] = ["tcp", "net", "sockets", "udp", "shm", "sm2"];
/// Providers that match on hosts without their hardware, or only wrap others: used only if named.
const LAST_RESORTS: [&str; 4] = ["psm3", "lnx", "ucx", "mrail"];

pub fn load() -> Result<&'static Library> {
    let library =
        Library::get().map_err(|why| Error(format!("cannot load libfabric 1.17 or later ({why})")))?;
    // SAFETY: the call has no arguments.
    if unsafe { (library.fi_version)() } < API_VERSION {
        return Err(Error(format!("{} is too old: 1.17 or later is needed", name(library))));
    }
    Ok(library)
}

fn name(library: &Library) -> String {
    // SAFETY: the call has no arguments.
    let version = unsafe { (library.fi_version)() };
    format!("libfabric {}.{}", version >> 16, version & 0xffff)
}

/// Turns what `function` returned into an error if it is negative.
fn check(library: &Library, function: &str, code: isize) -> Result<()> {
    if code >= 0 {
        return Ok(());
    }
    // SAFETY: libfabric has a static string for every code.
    Err(Error(format!("{function}: {}", unsafe { text((library.fi_strerror)(-code as i32)) })))
}

/// # Safety
/// `pointer` must be null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

/// An owned `fi_info`: one way to use one provider on one device.
struct Info {
    library: &'static Library,
    raw: *mut fi_info,
}

// SAFETY: it is plain data, and is not changed once shared.
unsafe impl Send for Info {}
// SAFETY: as for `Send`.
unsafe impl Sync for Info {}

impl Info {
    /// All that offer reliable messages and RMA, and `more` capabilities.
    fn query(library: &'static Library, provider: Option<&str>, more: u32) -> Vec<Info> {
        let Ok(provider) = provider.map(CString::new).transpose() else { return Vec::new() };
        let mut found = Vec::new();
        // SAFETY: `fi_dupinfo` gives zeroed hints with all their parts, and frees the name with them. Each
        // entry of the list is cut loose, to be freed by itself.
        unsafe {
            let hints = Info { library, raw: (library.fi_dupinfo)(ptr::null()) };
            let Some(wanted) = hints.raw.as_mut() else { return found };
            wanted.caps = (FI_MSG | FI_RMA | more).into();
            wanted.mode = FI_CONTEXT | FI_CONTEXT2;
            (*wanted.ep_attr).type_ = FI_EP_RDM;
            (*wanted.tx_attr).op_flags = FI_DELIVERY_COMPLETE.into();
            let domain = &mut *wanted.domain_attr;
            domain.threading = FI_THREAD_DOMAIN;
            domain.resource_mgmt = FI_RM_ENABLED;
            domain.mr_mode =
                (FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT) as i32;
            (*wanted.fabric_attr).prov_name =
                provider.map_or(ptr::null_mut(), |name| libc::strdup(name.as_ptr()));
            let mut next = ptr::null_mut();
            if (library.fi_getinfo)(API_VERSION, ptr::null(), ptr::null(), 0, hints.raw, &mut next) == 0 {
                while let Some(entry) = next.as_mut() {
                    next = std::mem::replace(&mut entry.next, ptr::null_mut());
                    // Writes ask for this one by one. As a default it would have messages acknowledged too.
                    (*entry.tx_attr).op_flags = 0;
                    found.push(Info { library, raw: entry });
                }
            }
        }
        found
    }

    fn get(&self) -> (&fi_info, &fi_domain_attr, &fi_ep_attr) {
        // SAFETY: libfabric fills in every part of an entry.
        unsafe { (&*self.raw, &*(*self.raw).domain_attr, &*(*self.raw).ep_attr) }
    }

    /// The whole stack, such as `tcp;ofi_rxm`.
    fn provider(&self) -> String {
        // SAFETY: libfabric fills in every part of an entry.
        unsafe { text((*(*self.raw).fabric_attr).prov_name) }
    }

    /// The bottom of the stack, such as `tcp`.
    fn core(&self) -> String {
        self.provider().split(';').next().unwrap_or_default().into()
    }

    fn device(&self) -> String {
        // SAFETY: the name is null or a C string.
        unsafe { text(self.get().1.name) }
    }

    fn needs(&self, mr_mode: u32) -> bool {
        self.get().1.mr_mode as u32 & mr_mode != 0
    }

    /// Lower is better: hardware, then software, and loopback last, since it reaches no other host.
    fn rank(&self) -> (usize, bool) {
        let core = self.core();
        (
            SOFTWARE.iter().chain(&LAST_RESORTS).position(|name| *name == core).map_or(0, |at| at + 1),
            self.device() == "lo",
        )
    }
}

impl Drop for Info {
    fn drop(&mut self) {
        // SAFETY: it is ours to free, or null.
        unsafe { (self.library.fi_freeinfo)(self.raw) };
    }
}

struct Ofi {
    info: Info,
    force: Force,
    capabilities: Capabilities,
}

impl Transport for Ofi {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { worker::OfiWorker::new(self, segments, buffers) }?))
    }
}

pub fn open(provider: Option<&str>, force: Force) -> Result<Box<dyn Transport>> {
    let library = load()?;
    let best = Info::query(library, provider, 0).into_iter().min_by_key(Info::rank);
    let mut info = best.ok_or_else(|| no_provider(library, provider))?;
    let rdma = !SOFTWARE.contains(&info.core().as_str());
    let hardware = rdma || force.hardware;

    // The rxm and rxd layers only imitate atomics with messages, which we do with less ceremony.
    let mut native_atomics = false;
    if force.hardware || (rdma && !info.provider().contains(";ofi_rx")) {
        let candidates = Info::query(library, Some(&info.provider()), FI_ATOMIC);
        if let Some(atomic) = candidates.into_iter().find(|other| other.device() == info.device())
            && domain::Domain::open(&atomic).is_ok_and(|domain| domain.has_atomics())
        {
            (info, native_atomics) = (atomic, true);
        }
    }
    let max_transfer = info.get().2.max_msg_size.min(force.max_msg_size.unwrap_or(usize::MAX));
    let is_plain = !hardware && !force.mr_local && force.max_msg_size.is_none();
    if is_plain && std::env::var_os(EAGER_LIMIT).is_none() {
        // SAFETY: libfabric has no other way to be told. This is in init, which no other call may overlap.
        unsafe { std::env::set_var(EAGER_LIMIT, (TCP_ATTACHMENT + FRONT).to_string()) };
    }
    let capabilities = Capabilities {
        description: format!("{} over {} on {}", name(library), info.provider(), info.device()),
        protocol: format!("libfabric over {}", info.provider()),
        hardware,
        pins_memory: rdma,
        native_atomics,
        miscomputes_own_bitwise: false,
        max_batch: if is_plain { TCP_BATCH } else { EAGER.min(max_transfer) },
        max_attachment: if is_plain { TCP_ATTACHMENT } else { 0 },
        max_transfer,
    };
    Ok(Box::new(Ofi { info, force, capabilities }))
}

fn providers(library: &'static Library) -> String {
    let mut all = Info::query(library, None, 0);
    all.sort_by_key(Info::rank);
    distinct(all.iter().map(Info::provider))
}

/// Every provider in the library, whether or not it has a device here or `FI_PROVIDER` hides it.
fn built_in_providers(library: &'static Library) -> String {
    let mut list = Info { library, raw: ptr::null_mut() };
    // SAFETY: the entries belong to `list`, and each has the fabric's attributes.
    unsafe {
        (library.fi_getinfo)(
            API_VERSION,
            ptr::null(),
            ptr::null(),
            FI_PROV_ATTR_ONLY,
            ptr::null(),
            &mut list.raw,
        );
        let entries = std::iter::successors(list.raw.as_ref(), |entry| entry.next.as_ref());
        let names = entries.map(|entry| text((*entry.fabric_attr).prov_name));
        distinct(names.filter(|name| !name.starts_with("ofi_") && !name.starts_with("off_")))
    }
}

fn no_provider(library: &'static Library, wanted: Option<&str>) -> Error {
    let wanted = wanted.map(|name| format!(" for SHMEM_OFI_PROVIDER={name}")).unwrap_or_default();
    let (name, filter) = (name(library), settings(&["FI_PROVIDER"]));
    let available = if filter.is_empty() {
        format!("its providers here are {}", providers(library))
    } else {
        format!("it was built with {}", built_in_providers(library))
    };
    Error(format!("{name} has no usable provider{wanted}{filter}; {available}"))
}

pub fn describe() -> Finding {
    let describe = || {
        let best = open(None, Force::default())?.capabilities().description.clone();
        Ok(format!("{best}; providers: {}", providers(load()?)))
    };
    Finding { name: "ofi", outcome: describe() }
}
