//! What the inline functions of `shmem_inline.h` read.
//!
//! Programs carry that header's layouts for ever. To change one, export the new map under the next number, and point
//! the last one to zeros: older programs then call the library for everything.

use std::ffi::c_void;

#[unsafe(export_name = "ferrite_address_map_1")]
static SHUT: &[u64; 8] = &[0; 8];

#[unsafe(export_name = "ferrite_address_map_2")]
static ADDRESS_MAP: Address = Address(shmem_runtime::ADDRESS_MAP);

#[repr(transparent)]
struct Address(*const c_void);

// SAFETY: only C reads through it, under the same rules as the library.
unsafe impl Sync for Address {}
