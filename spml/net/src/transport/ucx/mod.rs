//! UCX: loading it and making a context. `defaults` has our settings for it, `selection` picks its devices, `worker` moves the data, `callbacks` hears
//! of that, and `log` catches what UCX would print.

mod callbacks;
mod defaults;
mod log;
mod selection;
mod worker;

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::AcqRel;

use sshmem::Span;
use ucx_sys::*;

use super::{
    Adapter, Buffers, Capabilities, Force, MAX_TRANSFER, TCP_ATTACHMENT, TCP_BATCH, Transport, Worker,
    adapters, distinct, lockable_advice, settings,
};
use crate::types::{Config, Error, Finding, Result};
use selection::{is_rdma, is_tcp};

/// The settings that decide which transports and devices UCX may use.
const SELECTORS: [&str; 2] = ["UCX_TLS", "UCX_NET_DEVICES"];
/// On RDMA hardware, the size of a batch, and so the longest put or get that UCX must copy.
const RDMA_BATCH: usize = 8000;

pub fn load() -> Result<&'static Library> {
    let library = Library::get().map_err(|why| Error(format!("cannot load UCX 1.13 or later ({why})")))?;
    log::install(library);
    Ok(library)
}

fn version(library: &Library) -> (u32, u32, u32) {
    let mut version = (0, 0, 0);
    // SAFETY: all three are valid for writing.
    unsafe { (library.ucp_get_version)(&mut version.0, &mut version.1, &mut version.2) };
    version
}

/// Turns a status into an error, with whatever UCX logged about it.
fn check(library: &Library, status: ucs_status_t) -> Result<()> {
    if status == UCS_OK {
        return Ok(());
    }
    // SAFETY: UCX has a static string for every status.
    let status = unsafe { CStr::from_ptr((library.ucs_status_string)(status)) }.to_string_lossy();
    Err(Error(log::take().map_or_else(|| status.to_string(), |logged| format!("{status}: {logged}"))))
}

/// What `print` writes to the stream that it is given.
fn printed(print: impl FnOnce(*mut libc::FILE)) -> String {
    let (mut buffer, mut len) = (ptr::null_mut(), 0);
    // SAFETY: closing the stream leaves a C string for us to free.
    unsafe {
        let stream = libc::open_memstream(&mut buffer, &mut len);
        if stream.is_null() {
            return String::new();
        }
        print(stream);
        libc::fclose(stream);
        let text = CStr::from_ptr(buffer).to_string_lossy().into_owned();
        libc::free(buffer.cast());
        text
    }
}

struct Context {
    library: &'static Library,
    handle: ucp_context_h,
    /// A worker that was made to be asked a question, and that nobody has yet; or null.
    spare: AtomicPtr<ucp_worker>,
}

// SAFETY: the context is made with `mt_workers_shared`, so UCX locks it.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// It has `transports`, unless the user or the site has chosen some. `overrides` replace their settings.
    fn new(
        library: &'static Library,
        endpoints: usize,
        transports: &CStr,
        overrides: &[(String, String)],
    ) -> Result<Context> {
        let features =
            UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 | UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;
        let fields =
            UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS;
        let parameters = ucp_params_t {
            field_mask: fields.into(),
            features: features.into(),
            mt_workers_shared: 1,
            estimated_num_eps: endpoints,
            ..Default::default()
        };
        let (mut config, mut handle) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: every pointer is valid, and the configuration is used only between its making and release.
        let status = unsafe {
            check(library, (library.ucp_config_read)(ptr::null(), ptr::null(), &mut config))?;
            let current = printed(|stream| {
                (library.ucp_config_print)(config, stream, c"".as_ptr(), UCS_CONFIG_PRINT_CONFIG)
            });
            if std::env::var_os("UCX_TLS").is_none() && current.lines().any(|line| line == "UCX_TLS=all") {
                (library.ucp_config_modify)(config, c"TLS".as_ptr(), transports.as_ptr());
            }
            for (name, value) in overrides {
                let [name, value] = [name, value].map(|text| CString::new(&**text).unwrap_or_default());
                (library.ucp_config_modify)(config, name.as_ptr(), value.as_ptr());
            }
            let status =
                (library.ucp_init_version)(API_VERSION.0, API_VERSION.1, &parameters, config, &mut handle);
            (library.ucp_config_release)(config);
            status
        };
        check(library, status).map(|()| Context { library, handle, spare: AtomicPtr::default() })
    }

    /// A worker, which the caller must destroy.
    fn worker(&self) -> Result<ucp_worker_h> {
        let parameters = ucp_worker_params_t {
            field_mask: UCP_WORKER_PARAM_FIELD_THREAD_MODE.into(),
            thread_mode: UCS_THREAD_MODE_SERIALIZED,
            ..Default::default()
        };
        // The ordering hands the worker's memory from one thread to another.
        let mut worker = self.spare.swap(ptr::null_mut(), AcqRel);
        if worker.is_null() {
            // SAFETY: the context is open and the pointers are valid.
            check(self.library, unsafe {
                (self.library.ucp_worker_create)(self.handle, &parameters, &mut worker)
            })
            .map_err(|why| Error(format!("cannot make a UCX worker ({why}){}", lockable_advice())))?;
        }
        Ok(worker)
    }

    /// Whether UCX gives atomics to an adapter. It imitates them with messages if no adapter has them all, or if the job
    /// is too large for the transports of those that do. Only a worker knows, and it tells only in print.
    fn has_adapter_atomics(&mut self) -> Result<bool> {
        let worker = self.worker()?;
        *self.spare.get_mut() = worker;
        // SAFETY: the worker and the stream are open.
        Ok(names_adapter_atomics(&printed(|stream| unsafe {
            (self.library.ucp_worker_print_info)(worker, stream)
        })))
    }

    /// The transports and devices in use, as `tcp/eth0`. UCX tells them only in print.
    fn resources(&self) -> Vec<String> {
        // SAFETY: the context and the stream are open.
        let text = printed(|stream| unsafe { (self.library.ucp_context_print_info)(self.handle, stream) });
        let lines = text.lines().filter(|line| line.contains(" resource "));
        let mut names: Vec<_> =
            lines.filter_map(|line| line.split_whitespace().last().map(String::from)).collect();
        names.sort();
        names
    }
}

/// Whether a worker's description has an RDMA transport in its line of atomics. If it has no such line, they may be
/// anybody's, and it is safe only to assume so.
fn names_adapter_atomics(description: &str) -> bool {
    let line = description.lines().find_map(|line| line.split_once(" atomics:"));
    line.is_none_or(|(_, list)| {
        list.split(',').filter_map(|entry| entry.split_once(':')).any(|(_, name)| is_rdma(name))
    })
}

impl Drop for Context {
    fn drop(&mut self) {
        let spare = *self.spare.get_mut();
        // SAFETY: every other worker holds the context, so none is left.
        unsafe {
            if !spare.is_null() {
                (self.library.ucp_worker_destroy)(spare);
            }
            (self.library.ucp_cleanup)(self.handle);
        }
    }
}

struct Ucx {
    context: Arc<Context>,
    capabilities: Capabilities,
    has_unnamed_tcp: bool,
}

impl Transport for Ucx {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn danger(&self) -> Option<String> {
        let danger = "UCX's TCP transport lets whoever can reach a PE's port write its memory: \
                      use libfabric's, or name tcp in UCX_TLS if you trust the network";
        self.has_unnamed_tcp.then(|| danger.into())
    }

    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>> {
        let _warnings = log::Held::until_dropped();
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe {
            worker::UcxWorker::new(self.context.clone(), segments, buffers, self.capabilities.pins_memory)
        }?))
    }
}

/// Unless it `is_named` by the user, it must have RDMA.
pub fn open(
    config: &Config,
    adapters: &[Adapter],
    force: Force,
    is_named: bool,
) -> Result<Box<dyn Transport>> {
    let library = load()?;
    let (major, minor, patch) = version(library);
    if (major, minor) < API_VERSION {
        return Err(Error(format!("UCX {major}.{minor} is too old: 1.13 or later is needed")));
    }
    let _warnings = log::Held::until_dropped();
    log::give_up_with(config.fatal);
    let variables: Vec<_> = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    let wanted = defaults::wanted(config.link_timeout, !adapters.is_empty());
    let transports = std::env::var("UCX_TLS").unwrap_or_default();
    let endpoints = defaults::estimated_endpoints(config.n_pes, &transports);
    let mut overrides = defaults::overrides(&wanted, &variables, (major, minor));
    let has_rdma = |context: &Context| context.resources().iter().any(|resource| is_rdma(resource));

    // We have shared memory of our own, and UCX's leaves files behind if a PE is killed as it starts.
    let without_tcp =
        (!adapters.is_empty()).then(|| Context::new(library, endpoints, c"^sm,tcp", &overrides));
    let mut context = match without_tcp {
        Some(Ok(context)) if has_rdma(&context) => Ok(context),
        Some(Err(why)) if !is_named => Err(why),
        _ if !is_named => return Err(Error(format!("UCX {major}.{minor} has no RDMA device here"))),
        _ => {
            log::take();
            Context::new(library, endpoints, c"^sm", &overrides)
        }
    }
    .map_err(|why| cannot_start(library, why))?;
    if let Some(devices) =
        selection::narrow(&context.resources(), adapters, config.local_pe, !transports.is_empty())
    {
        drop(context);
        overrides.push(("NET_DEVICES".into(), devices));
        context = Context::new(library, endpoints, c"^sm,tcp", &overrides)
            .map_err(|why| cannot_start(library, why))?;
    }

    let (rdma, resources) = (has_rdma(&context), context.resources());
    let has_unnamed_tcp =
        resources.iter().any(|resource| is_tcp(resource)) && !selection::names_tcp(&transports);
    let cpu_atomics_asked = std::env::var("UCX_ATOMIC_MODE").is_ok_and(|mode| mode == "cpu");
    let hardware = rdma || force.hardware;
    let native_atomics = !cpu_atomics_asked && (force.hardware || (rdma && context.has_adapter_atomics()?));
    let capabilities = Capabilities {
        description: format!("UCX {major}.{minor}.{patch} over {}", distinct(resources)),
        protocol: if hardware { "UCX over RDMA" } else { "UCX without RDMA" }.into(),
        hardware,
        pins_memory: rdma,
        native_atomics,
        // UCX's `self` transport does those with the processor. Debian 12's build of it is miscompiled, and takes the
        // word's old value for the operand. Nothing tells such a build from a sound one.
        miscomputes_own_bitwise: true,
        needs_read_back: rdma && adapters::are_several(adapters),
        max_batch: if hardware { RDMA_BATCH } else { TCP_BATCH },
        max_attachment: if hardware { 0 } else { TCP_ATTACHMENT },
        max_transfer: force.max_msg_size.unwrap_or(MAX_TRANSFER),
    };
    Ok(Box::new(Ucx { context: Arc::new(context), capabilities, has_unnamed_tcp }))
}

fn cannot_start(library: &'static Library, why: Error) -> Error {
    let settings = settings(&SELECTORS);
    let unrestricted =
        Context::new(library, 1, c"all", &["TLS", "NET_DEVICES"].map(|name| (name.into(), "all".into())));
    let available = distinct(unrestricted.map(|context| context.resources()).unwrap_or_default());
    log::take();
    Error(format!("UCX cannot start{settings} ({why}); its transports and devices here are {available}"))
}

pub fn describe(config: &Config) -> Finding {
    let outcome =
        open(config, &adapters(), Force::default(), true).map(|ucx| ucx.capabilities().description.clone());
    Finding { name: "ucx", outcome }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_worker_tells_who_does_its_atomics() {
        for (atomics, expected) in [
            ("#       atomics: 3:rc_mlx5/mlx5_0:1, 4:dc_mlx5/mlx5_0:1", true),
            ("#       atomics: 0:self/memory0, 5:sysv/memory", false),
            ("#       atomics: ", false),
            ("#", true),
        ] {
            let description = format!("# UCP worker 'rc1:7'\n#       address: 186 bytes\n{atomics}\n#\n");
            assert_eq!(super::names_adapter_atomics(&description), expected, "{atomics}");
        }
    }
}
