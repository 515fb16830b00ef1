//! Bindings to libfabric 1.17 and later. Nothing is linked: [`Library::get`] finds the few exported
//! functions at run time, and the rest are reached through each object's tables with [`call!`].
//! Loading runs the constructors of the providers' libraries, some of which take over signals.
//!
//! `bindings` holds the types and constants, as `generate.sh` makes them.

#[allow(missing_docs, non_camel_case_types, clippy::type_complexity, clippy::undocumented_unsafe_blocks)]
mod bindings;

use std::ffi::{c_char, c_int, c_void};

pub use bindings::*;

/// The version of the interface that these bindings describe, 1.17.
pub const API_VERSION: u32 = 1 << 16 | 17;
/// No address in particular.
pub const FI_ADDR_UNSPEC: fi_addr_t = fi_addr_t::MAX;

/// Calls a function in one of an object's tables, as the inline functions of libfabric's headers do:
/// `call!(ep, msg.recv(ep, ...))`. Gives an `isize`, which is `-ENOSYS` if the table has no such entry.
#[macro_export]
macro_rules! call {
    ($object:expr, $table:ident.$function:ident($($argument:expr),* $(,)?)) => {
        match (*(*$object).$table).$function {
            Some(function) => function($($argument),*) as isize,
            None => $crate::NOT_IMPLEMENTED,
        }
    };
}

/// What a provider returns for a function that it lacks.
pub const NOT_IMPLEMENTED: isize = -libc::ENOSYS as isize;

/// A struct that the caller owns and the library reads or writes, followed by zeroed room for the fields
/// that later versions have added.
#[derive(Default)]
#[repr(C)]
pub struct Padded<T>(pub T, [u64; 16]);

impl<T> Padded<T> {
    /// Pads `value`.
    pub fn new(value: T) -> Self {
        Padded(value, [0; 16])
    }

    /// The pointer to give to the library.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        std::ptr::from_mut(self).cast()
    }
}

// The symbol versions are those whose structs have the layouts in `bindings`.
hooks::library! {
    c"libfabric.so.1":
    c"FABRIC_1.0" fn fi_version() -> u32;
    c"FABRIC_1.0" fn fi_strerror(c_int) -> *const c_char;
    c"FABRIC_1.1" fn fi_fabric(*mut fi_fabric_attr, *mut *mut fid_fabric, *mut c_void) -> c_int;
    c"FABRIC_1.3" fn fi_getinfo(u32, *const c_char, *const c_char, u64, *const fi_info, *mut *mut fi_info) -> c_int;
    c"FABRIC_1.3" fn fi_dupinfo(*const fi_info) -> *mut fi_info;
    c"FABRIC_1.3" fn fi_freeinfo(*mut fi_info);
}
