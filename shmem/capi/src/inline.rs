//! What the inline functions of `shmem_inline.h` read.
//!
//! Programs carry that header's layouts. To change one, give the map a new name here, in the header and in the table
//! crate. A program compiled for the old layout then fails to link or to load, and the changelog says to recompile.

use std::ffi::c_void;

#[unsafe(export_name = "ferrite_address_map_2")]
static ADDRESS_MAP: Address = Address(shmem_runtime::ADDRESS_MAP);

#[repr(transparent)]
struct Address(*const c_void);

// SAFETY: only C reads through it, under the same rules as the library.
unsafe impl Sync for Address {}
