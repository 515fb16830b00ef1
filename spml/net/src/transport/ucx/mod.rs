//! UCX: loading it and making a context. `worker` moves the data, `callbacks` hears of it, and `log` catches what UCX would print.

mod callbacks;
mod log;
mod worker;

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Arc;

use sshmem::Span;
use ucx_sys::*;

use super::{Buffers, Capabilities, Force, TCP_ATTACHMENT, TCP_BATCH, Transport, Worker, distinct, settings};
use crate::types::{Error, Finding, Result};

/// The settings that decide which transports and devices UCX may use.
const SELECTORS: [&str; 2] = ["UCX_TLS", "UCX_NET_DEVICES"];
/// How the names of UCX's RDMA transports begin.
const RDMA: [&str; 5] = ["rc", "dc", "ud", "srd", "ugni"];

/// What suits us better than UCX's defaults for TCP: a name, its value, and the user's settings that overrule it.
const TCP_DEFAULTS: [(&str, &CStr, &[&str]); 3] = [
    // A blocking connect to a dead address would outlast any timeout of ours.
    ("CONN_NB", c"y", &["CONN_NB"]),
    // Each segment is a system call, and the default is 8 KiB. These hold the longest message.
    ("TX_SEG_SIZE", c"192k", &["TX_SEG_SIZE", "RX_SEG_SIZE"]),
    ("RX_SEG_SIZE", c"192k", &["TX_SEG_SIZE", "RX_SEG_SIZE"]),
];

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
}

// SAFETY: the context is made with `mt_workers_shared`, so UCX locks it.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// `overrides` replace the user's settings.
    fn new(library: &'static Library, n_pes: u32, overrides: &[(&CStr, &CStr)]) -> Result<Context> {
        let features =
            UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 | UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;
        let fields =
            UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS;
        let parameters = ucp_params_t {
            field_mask: fields.into(),
            features: features.into(),
            mt_workers_shared: 1,
            estimated_num_eps: n_pes as usize,
            ..Default::default()
        };
        let (mut config, mut handle) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: every pointer is valid, and the configuration is used only between its making and release.
        let status = unsafe {
            check(library, (library.ucp_config_read)(ptr::null(), ptr::null(), &mut config))?;
            // We have shared memory of our own, and UCX's leaves files behind if a PE is killed as it starts.
            let current = printed(|stream| {
                (library.ucp_config_print)(config, stream, c"".as_ptr(), UCS_CONFIG_PRINT_CONFIG)
            });
            if std::env::var_os("UCX_TLS").is_none() && current.lines().any(|line| line == "UCX_TLS=all") {
                (library.ucp_config_modify)(config, c"TLS".as_ptr(), c"^sm".as_ptr());
            }
            for (name, value) in overrides {
                (library.ucp_config_modify)(config, name.as_ptr(), value.as_ptr());
            }
            let status =
                (library.ucp_init_version)(API_VERSION.0, API_VERSION.1, &parameters, config, &mut handle);
            (library.ucp_config_release)(config);
            status
        };
        check(library, status).map(|()| Context { library, handle })
    }

    /// The transports and devices in use, as `tcp/eth0`. UCX tells them only in print.
    fn resources(&self) -> Vec<String> {
        // SAFETY: the context and the stream are open.
        let text = printed(|stream| unsafe { (self.library.ucp_context_print_info)(self.handle, stream) });
        let lines = text.lines().filter(|line| line.contains(" resource "));
        lines.filter_map(|line| line.split_whitespace().last().map(String::from)).collect()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: each worker holds the context, so none is left.
        unsafe { (self.library.ucp_cleanup)(self.handle) };
    }
}

struct Ucx {
    context: Arc<Context>,
    capabilities: Capabilities,
}

impl Transport for Ucx {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    unsafe fn worker(&self, segments: &[Span], buffers: Buffers) -> Result<Box<dyn Worker>> {
        let _warnings = log::Held::until_dropped();
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe {
            worker::UcxWorker::new(self.context.clone(), segments, buffers, self.capabilities.pins_memory)
        }?))
    }
}

pub fn open(n_pes: u32, force: Force) -> Result<Box<dyn Transport>> {
    let library = load()?;
    let (major, minor, patch) = version(library);
    if (major, minor) < API_VERSION {
        return Err(Error(format!("UCX {major}.{minor} is too old: 1.13 or later is needed")));
    }
    let _warnings = log::Held::until_dropped();
    let names = tcp_defaults((major, minor));
    let overrides: Vec<_> = names.iter().map(|(name, value)| (name.as_c_str(), *value)).collect();
    let context = Context::new(library, n_pes, &overrides).map_err(|why| cannot_start(library, why))?;

    let resources = context.resources();
    let rdma = resources.iter().any(|resource| RDMA.iter().any(|prefix| resource.starts_with(prefix)));
    let cpu_atomics_asked = std::env::var("UCX_ATOMIC_MODE").is_ok_and(|mode| mode == "cpu");
    let hardware = rdma || force.hardware;
    let capabilities = Capabilities {
        description: format!("UCX {major}.{minor}.{patch} over {}", distinct(resources)),
        protocol: if hardware { "UCX over RDMA" } else { "UCX without RDMA" }.into(),
        hardware,
        pins_memory: rdma,
        native_atomics: hardware && !cpu_atomics_asked,
        // UCX's `self` transport does those with the processor. Debian 12's build of it is miscompiled, and takes the
        // word's old value for the operand. Nothing tells such a build from a sound one.
        miscomputes_own_bitwise: true,
        max_batch: if hardware { 8000 } else { TCP_BATCH },
        max_attachment: if hardware { 0 } else { TCP_ATTACHMENT },
        max_transfer: force.max_msg_size.unwrap_or(usize::MAX),
    };
    Ok(Box::new(Ucx { context: Arc::new(context), capabilities }))
}

/// The [`TCP_DEFAULTS`] that the user has not overruled, under the names that `version` may know them by.
fn tcp_defaults(version: (u32, u32)) -> Vec<(CString, &'static CStr)> {
    let prefixes: &[&str] = match version {
        (1, ..=13) => &[""],
        (1, 14..22) => &["", "TCP_"],
        _ => &["TCP_"],
    };
    let is_set =
        |name| ["UCX_", "UCX_TCP_"].iter().any(|start| std::env::var_os(format!("{start}{name}")).is_some());
    let mut defaults = Vec::new();
    for &(name, value, _) in TCP_DEFAULTS.iter().filter(|(.., overruled_by)| !overruled_by.iter().any(is_set))
    {
        defaults.extend(
            prefixes
                .iter()
                .flat_map(|prefix| CString::new(format!("{prefix}{name}")))
                .map(|name| (name, value)),
        );
    }
    defaults
}

fn cannot_start(library: &'static Library, why: Error) -> Error {
    let settings = settings(&SELECTORS);
    let unrestricted = Context::new(library, 1, &[(c"TLS", c"all"), (c"NET_DEVICES", c"all")]);
    let available = distinct(unrestricted.map(|context| context.resources()).unwrap_or_default());
    log::take();
    Error(format!("UCX cannot start{settings} ({why}); its transports and devices here are {available}"))
}

pub fn describe() -> Finding {
    let outcome = open(1, Force::default()).map(|ucx| ucx.capabilities().description.clone());
    Finding { name: "ucx", outcome }
}
