//! Catches UCX's errors and warnings, which every PE would print to standard output, often many times.
//!
//! Errors become part of our own message. Each warning goes to standard error, once. If the user has set
//! `UCX_LOG_LEVEL` or `UCX_LOG_FILE`, UCX is left to do its own logging.
//!
//! The log is also the only sign that UCX, short of pinned memory, will try for ever to make a worker.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::io::Write;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use ucx_sys::*;

use crate::transport::lockable_advice;
use crate::types::Error;

/// How many different messages are kept or shown.
const LIMIT: usize = 8;
/// How often UCX may fail to get buffers while messages are held, before it is taken to be in that loop.
const MOST_SHORTAGES: u32 = 100;

struct Log {
    /// Messages that may explain the next failure, and whether each is a warning.
    recent: Vec<(String, bool)>,
    shown: Vec<String>,
    holders: u32,
    shortages: u32,
    fatal: Option<fn(&Error) -> !>,
}

fn log() -> MutexGuard<'static, Log> {
    static LOG: Mutex<Log> =
        Mutex::new(Log { recent: Vec::new(), shown: Vec::new(), holders: 0, shortages: 0, fatal: None });
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    fn show_warnings(&mut self) {
        for (warning, _) in self.recent.extract_if(.., |(_, is_warning)| *is_warning) {
            if self.shown.len() < LIMIT && !self.shown.contains(&warning) {
                // There is nowhere to report a failure to write this.
                let _ = std::io::stderr().write_all(format!("shmem: UCX warns: {warning}\n").as_bytes());
                self.shown.push(warning);
            }
        }
    }
}

pub fn install(library: &Library) {
    static INSTALL: Once = Once::new();
    if ["UCX_LOG_LEVEL", "UCX_LOG_FILE"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: the handler has the signature that UCX expects.
        INSTALL.call_once(|| unsafe { (library.ucs_log_push_handler)(handle) });
    }
}

/// Says how to end the job if UCX will never return.
pub fn give_up_with(fatal: fn(&Error) -> !) {
    log().fatal = Some(fatal);
}

/// The first message since the last call, which is the nearest to the cause. The rest are dropped.
pub fn take() -> Option<String> {
    log().recent.drain(..).next().map(|(message, _)| message)
}

/// Holds warnings back, in case they explain a failure.
pub struct Held;

impl Held {
    pub fn until_dropped() -> Held {
        log().holders += 1;
        Held
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut log = log();
        (log.holders, log.shortages) = (log.holders - 1, 0);
        log.show_warnings();
    }
}

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, len: usize, format: *const c_char, arguments: *mut c_void) -> c_int;
}

unsafe extern "C" fn handle(
    _file: *const c_char,
    _line: c_uint,
    _function: *const c_char,
    level: c_uint,
    _component: *const c_void,
    format: *const c_char,
    arguments: *mut c_void,
) -> c_uint {
    if !matches!(level, UCS_LOG_LEVEL_ERROR | UCS_LOG_LEVEL_WARN) {
        return UCS_LOG_FUNC_RC_CONTINUE;
    }
    let mut buffer = [0; 512];
    // SAFETY: UCX passes a format with its arguments, and `vsnprintf` ends the text within the buffer.
    let text = unsafe {
        vsnprintf(buffer.as_mut_ptr(), buffer.len(), format, arguments);
        CStr::from_ptr(buffer.as_ptr()).to_string_lossy()
    };
    // UCX says this of our own defaults for TCP when it does not use TCP. The user's settings never get it.
    let is_ours = text.starts_with("invalid configuration");
    let mut log = log();
    if log.recent.len() < LIMIT && !is_ours {
        log.recent.push((text.split_whitespace().collect::<Vec<_>>().join(" "), level == UCS_LOG_LEVEL_WARN));
    }
    if log.holders == 0 {
        log.show_warnings();
    } else if text.starts_with("Failed to allocate memory pool") {
        log.shortages += 1;
    }
    if let Some(fatal) = log.fatal.filter(|_| log.shortages > MOST_SHORTAGES) {
        drop(log);
        fatal(&Error(format!("UCX cannot get memory for its adapter's buffers{}", lockable_advice())));
    }
    UCS_LOG_FUNC_RC_STOP
}
