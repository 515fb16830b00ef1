//! Bindings to UCX 1.13 and later. Nothing is linked: [`Library::get`] finds the functions at run time.
//! That runs UCX's constructors, which take over several signals.
//!
//! `bindings` holds the types and constants, as `generate.sh` makes them.

#[allow(missing_docs, non_camel_case_types, clippy::undocumented_unsafe_blocks)]
mod bindings;

use std::ffi::{c_char, c_int, c_uint, c_void};

pub use bindings::*;

/// The version of the interface that these bindings describe.
pub const API_VERSION: (c_uint, c_uint) = (1, 13);

/// Has `ucp_config_print` print the settings, one a line.
pub const UCS_CONFIG_PRINT_CONFIG: c_uint = 1;
/// `ucs_log_level_t` of an error.
pub const UCS_LOG_LEVEL_ERROR: c_uint = 1;
/// `ucs_log_level_t` of a warning.
pub const UCS_LOG_LEVEL_WARN: c_uint = 2;
/// A log handler has dealt with the message.
pub const UCS_LOG_FUNC_RC_STOP: c_uint = 0;
/// A log handler leaves the message to the next one.
pub const UCS_LOG_FUNC_RC_CONTINUE: c_uint = 1;

/// A log handler. Its last argument is a `va_list`, which the 64-bit Linux ABIs pass as a pointer.
pub type LogHandler = unsafe extern "C" fn(
    file: *const c_char,
    line: c_uint,
    function: *const c_char,
    level: c_uint,
    component: *const c_void,
    format: *const c_char,
    arguments: *mut c_void,
) -> c_uint;

/// The datatype of contiguous elements of `size` bytes.
pub const fn ucp_dt_make_contig(size: usize) -> ucp_datatype_t {
    (size as ucp_datatype_t) << UCP_DATATYPE_SHIFT | UCP_DATATYPE_CONTIG as ucp_datatype_t
}

/// The status that a non-blocking call returned: `UCS_INPROGRESS` if `pointer` is a request.
pub fn ucs_ptr_status(pointer: ucs_status_ptr_t) -> ucs_status_t {
    match pointer as isize {
        status if (UCS_ERR_LAST.into()..=0).contains(&status) => status as ucs_status_t,
        _ => UCS_INPROGRESS,
    }
}

type Parameters = *const ucp_request_param_t;

hooks::library! {
    c"libucp.so.0":
    fn ucp_get_version(*mut c_uint, *mut c_uint, *mut c_uint);
    fn ucp_config_read(*const c_char, *const c_char, *mut *mut ucp_config_t) -> ucs_status_t;
    fn ucp_config_modify(*mut ucp_config_t, *const c_char, *const c_char) -> ucs_status_t;
    fn ucp_config_print(*const ucp_config_t, *mut libc::FILE, *const c_char, c_uint);
    fn ucp_config_release(*mut ucp_config_t);
    fn ucp_init_version(c_uint, c_uint, *const ucp_params_t, *const ucp_config_t, *mut ucp_context_h) -> ucs_status_t;
    fn ucp_context_print_info(ucp_context_h, *mut libc::FILE);
    fn ucp_cleanup(ucp_context_h);
    fn ucp_mem_map(ucp_context_h, *const ucp_mem_map_params_t, *mut ucp_mem_h) -> ucs_status_t;
    fn ucp_mem_unmap(ucp_context_h, ucp_mem_h) -> ucs_status_t;
    fn ucp_rkey_pack(ucp_context_h, ucp_mem_h, *mut *mut c_void, *mut usize) -> ucs_status_t;
    fn ucp_rkey_buffer_release(*mut c_void);
    fn ucp_rkey_destroy(ucp_rkey_h);
    fn ucp_worker_create(ucp_context_h, *const ucp_worker_params_t, *mut ucp_worker_h) -> ucs_status_t;
    fn ucp_worker_query(ucp_worker_h, *mut ucp_worker_attr_t) -> ucs_status_t;
    fn ucp_worker_print_info(ucp_worker_h, *mut libc::FILE);
    fn ucp_worker_release_address(ucp_worker_h, *mut ucp_address_t);
    fn ucp_worker_set_am_recv_handler(ucp_worker_h, *const ucp_am_handler_param_t) -> ucs_status_t;
    fn ucp_worker_progress(ucp_worker_h) -> c_uint;
    fn ucp_worker_get_efd(ucp_worker_h, *mut c_int) -> ucs_status_t;
    fn ucp_worker_arm(ucp_worker_h) -> ucs_status_t;
    fn ucp_worker_destroy(ucp_worker_h);
    fn ucp_ep_create(ucp_worker_h, *const ucp_ep_params_t, *mut ucp_ep_h) -> ucs_status_t;
    fn ucp_ep_rkey_unpack(ucp_ep_h, *const c_void, *mut ucp_rkey_h) -> ucs_status_t;
    fn ucp_ep_flush_nbx(ucp_ep_h, Parameters) -> ucs_status_ptr_t;
    fn ucp_ep_close_nbx(ucp_ep_h, Parameters) -> ucs_status_ptr_t;
    fn ucp_am_send_nbx(ucp_ep_h, c_uint, *const c_void, usize, *const c_void, usize, Parameters) -> ucs_status_ptr_t;
    fn ucp_put_nbx(ucp_ep_h, *const c_void, usize, u64, ucp_rkey_h, Parameters) -> ucs_status_ptr_t;
    fn ucp_get_nbx(ucp_ep_h, *mut c_void, usize, u64, ucp_rkey_h, Parameters) -> ucs_status_ptr_t;
    fn ucp_atomic_op_nbx(ucp_ep_h, ucp_atomic_op_t, *const c_void, usize, u64, ucp_rkey_h, Parameters) -> ucs_status_ptr_t;
    fn ucp_request_check_status(*mut c_void) -> ucs_status_t;
    fn ucp_request_free(*mut c_void);
    fn ucs_status_string(ucs_status_t) -> *const c_char;
    fn ucs_log_push_handler(LogHandler);
}
