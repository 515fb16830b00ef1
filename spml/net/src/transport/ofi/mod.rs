//! libfabric: loading it and choosing a provider. `providers` says what we know of each, `domain` owns the objects,
//! `memory` registers local buffers, `variables` sets its defaults, and `worker` moves the data.

mod call;
mod domain;
mod memory;
mod providers;
mod receives;
mod variables;
mod worker;

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use libfabric_sys::*;
use sshmem::Span;

use super::{
    Adapter, Buffers, Capabilities, Force, MAX_TRANSFER, TCP_ATTACHMENT, TCP_BATCH, Transport, Worker,
    adapters, distinct, settings,
};
use crate::types::{Config, Error, Finding, Result};
pub use providers::suits_libfabric;
use providers::{Kind, Needs, Provider};

/// A message this long is still sent eagerly by the rxm layer.
const EAGER: usize = 16 << 10;
const AGAIN: isize = -(FI_EAGAIN as isize);
/// Room for what comes before an attachment.
const FRONT: usize = 256;

pub fn load() -> Result<&'static Library> {
    let library =
        Library::get().map_err(|why| Error(format!("cannot load libfabric 1.17 or later ({why})")))?;
    if version(library) < API_VERSION {
        return Err(Error(format!("{} is too old: 1.17 or later is needed", name(library))));
    }
    Ok(library)
}

fn version(library: &Library) -> u32 {
    // SAFETY: the call has no arguments.
    unsafe { (library.fi_version)() }
}

fn name(library: &Library) -> String {
    format!("libfabric {}.{}", version(library) >> 16, version(library) & 0xffff)
}

/// Turns what `function` returned into an error if it is negative.
#[inline]
fn check(library: &Library, function: &str, code: isize) -> Result<()> {
    if code >= 0 { Ok(()) } else { Err(failure(library, function, code)) }
}

#[cold]
fn failure(library: &Library, function: &str, code: isize) -> Error {
    // SAFETY: libfabric has a static string for every code.
    Error(format!("{function}: {}", unsafe { text((library.fi_strerror)(-code as i32)) }))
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
    fn query(library: &'static Library, version: u32, provider: Option<&str>, more: u32) -> Vec<Info> {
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
            if (library.fi_getinfo)(version, ptr::null(), ptr::null(), 0, hints.raw, &mut next) == 0 {
                while let Some(entry) = next.as_mut() {
                    next = std::mem::replace(&mut entry.next, ptr::null_mut());
                    // Writes ask for this one by one. As a default it would have messages acknowledged too.
                    (*entry.tx_attr).op_flags = 0;
                    found.push(Info { library, raw: entry });
                }
            }
        }
        found.retain(|info| info.known().shuns_fabric.is_none_or(|shunned| info.fabric() != shunned));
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

    fn known(&self) -> &'static Provider {
        Provider::of(&self.provider())
    }

    fn fabric(&self) -> String {
        // SAFETY: libfabric fills in every part of an entry.
        unsafe { text((*(*self.raw).fabric_attr).name) }
    }

    fn device(&self) -> String {
        // SAFETY: the name is null or a C string.
        unsafe { text(self.get().1.name) }
    }

    fn needs(&self, mr_mode: u32) -> bool {
        self.get().1.mr_mode as u32 & mr_mode != 0
    }

    /// Lower is better. Loopback comes last, since it reaches no other host.
    fn rank(&self) -> impl Ord + use<> {
        (self.known().rank(), self.device() == "lo", adapters::is_inward(&self.device()))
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
    /// How many other PEs the job has.
    peers: usize,
    /// It guards no data.
    has_worker: AtomicBool,
}

impl Transport for Ofi {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn uses_adapter(&self) -> bool {
        self.info.known().kind != Kind::Software
    }

    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>> {
        if self.has_worker.swap(true, Relaxed) && !self.info.known().has_separate_domains {
            return Err(Error(format!("{} allows a PE one worker", self.capabilities.description)));
        }
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { worker::OfiWorker::new(self, segments, buffers) }?))
    }
}

/// Which of `devices` the host's `local_pe`-th PE should use. A device is named after its adapter, as `efa_0-rdm` is.
fn nearest_device(devices: &[String], adapters: &[Adapter], local_pe: u32) -> Option<usize> {
    let first_device = |adapter: &Adapter| {
        let is_its = |rest: &str| rest.is_empty() || rest.starts_with('-');
        devices.iter().position(|device| device.strip_prefix(&adapter.name).is_some_and(is_its))
    };
    let offered: Vec<_> = adapters.iter().filter(|adapter| first_device(adapter).is_some()).collect();
    first_device(offered[adapters::nearest(&offered, local_pe)?])
}

/// The best provider that `config` allows, on the best device for this PE.
fn choose(library: &'static Library, config: &Config, adapters: &[Adapter]) -> Result<Info> {
    let wanted = config.ofi_provider.as_deref();
    let mut all = Info::query(library, API_VERSION, wanted, 0);
    all.sort_by_cached_key(Info::rank);
    let best = all.first().ok_or_else(|| no_provider(library, wanted))?;
    let (stack, fabric, known) = (best.provider(), best.fabric(), best.known());
    // Only now, since asking for a later version hides the providers that were built for an earlier one.
    let later = known.api_version.map(|version| Info::query(library, version, Some(&stack), 0));
    let mut all = later.filter(|later| !later.is_empty()).unwrap_or(all);
    // Adapters on another fabric may not reach those that the other PEs take.
    let is_alike = |info: &Info| known.leaves_choice && info.provider() == stack && info.fabric() == fabric;
    let devices: Vec<_> =
        all.iter().map(|info| if is_alike(info) { info.device() } else { "".into() }).collect();
    Ok(all.swap_remove(nearest_device(&devices, adapters, config.local_pe).unwrap_or(0)))
}

/// The same provider and device with atomics, if it has all that we need.
fn with_atomics(info: &Info) -> Option<Info> {
    let version = info.known().api_version.unwrap_or(API_VERSION);
    let candidates = Info::query(info.library, version, Some(&info.provider()), FI_ATOMIC);
    let atomic = candidates.into_iter().find(|other| other.device() == info.device());
    atomic.filter(|atomic| domain::Domain::open(atomic).is_ok_and(|domain| domain.has_atomics()))
}

pub fn open(config: &Config, adapters: &[Adapter], force: Force) -> Result<Box<dyn Transport>> {
    let library = load()?;
    let Config { n_pes, link_timeout, job_key, .. } = *config;
    let has_only_rxm_over_tcp =
        version(library) == API_VERSION && adapters.iter().all(|it| it.port.is_none());
    let needs = Needs { n_pes, link_timeout, job_key, has_only_rxm_over_tcp };
    providers::TABLE.iter().for_each(|provider| providers::apply(provider.early_settings, needs));
    let info = choose(library, config, adapters)?;
    let known = info.known();
    let hardware = known.has_rma || force.hardware;
    let atomic = (known.has_atomics || force.hardware).then(|| with_atomics(&info)).flatten();
    let (native_atomics, info) = (atomic.is_some(), atomic.unwrap_or(info));

    let max_transfer = info.get().2.max_msg_size.min(force.max_msg_size.unwrap_or(MAX_TRANSFER));
    let is_plain =
        !hardware && !force.mr_local && !info.needs(FI_MR_LOCAL) && max_transfer >= TCP_ATTACHMENT + FRONT;
    // SAFETY: libfabric fills in every part of an entry.
    let gathers = unsafe { (*info.get().0.tx_attr).iov_limit } >= 2;
    let capabilities = Capabilities {
        description: format!("{} over {} on {}", name(library), info.provider(), info.device()),
        protocol: format!("libfabric over {}", info.provider()),
        hardware,
        pins_memory: known.pins,
        native_atomics,
        miscomputes_own_bitwise: false,
        needs_read_back: known.has_rma && !known.acknowledges_delivery && adapters::are_several(adapters),
        max_batch: if is_plain { TCP_BATCH } else { EAGER.min(max_transfer) },
        max_attachment: if is_plain && gathers { TCP_ATTACHMENT } else { 0 },
        max_transfer,
    };
    providers::apply(known.settings, (needs, longest_message(&capabilities)));
    Ok(Box::new(Ofi { info, force, capabilities, peers: n_pes as usize - 1, has_worker: false.into() }))
}

fn longest_message(can: &Capabilities) -> usize {
    can.max_batch.max(can.max_attachment + FRONT)
}

fn providers(library: &'static Library) -> String {
    let mut all = Info::query(library, API_VERSION, None, 0);
    all.sort_by_cached_key(Info::rank);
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

pub fn describe(config: &Config) -> Finding {
    let describe = || {
        let config = Config { ofi_provider: None, ..config.clone() };
        let best = open(&config, &adapters(), Force::default())?.capabilities().description.clone();
        Ok(format!("{best}; providers: {}", providers(load()?)))
    };
    Finding { name: "ofi", outcome: describe() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_are_matched_with_their_adapters() {
        let adapter =
            |(name, distance): (&str, u32)| Adapter { name: name.into(), distance, ..Adapter::default() };
        let adapters =
            [("mlx5_1", 10), ("mlx5_10", 20), ("mlx5_2", 30), ("rdmap16s27", 20), ("rdmap32s27", 10)];
        let nearest = |devices: &[&str]| {
            nearest_device(
                &devices.iter().map(|name| name.to_string()).collect::<Vec<_>>(),
                &adapters.map(adapter),
                0,
            )
        };
        assert_eq!(nearest(&["mlx5_10", "mlx5_10", "mlx5_1", "mlx5_1"]), Some(2));
        assert_eq!(nearest(&["mlx5_2", "mlx5_10"]), Some(1));
        assert_eq!(nearest(&["rdmap16s27-rdm", "rdmap32s27-rdm"]), Some(1));
        assert_eq!(nearest(&["eth0", ""]), None);
    }
}
