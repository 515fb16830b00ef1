//! The little of libpmix that we use, loaded at run time. Its layouts are those of the PMIx standard's ABI.

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::Error;

pub type Status = c_int;
pub const SUCCESS: Status = 0;
/// A non-blocking call finished at once, and will not call back.
pub const OPERATION_SUCCEEDED: Status = -157;

pub const RANK_WILDCARD: u32 = u32::MAX - 1;
pub const SCOPE_GLOBAL: u8 = 3;

pub const BOOL: u16 = 1;
pub const STRING: u16 = 3;
pub const UINT32: u16 = 14;
pub const BYTE_OBJECT: u16 = 27;

/// `pmix_proc_t`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Proc {
    pub namespace: [u8; 256],
    pub rank: u32,
}

/// `pmix_value_t`
#[repr(C)]
pub struct Value {
    pub kind: u16,
    pub data: Data,
}

#[repr(C)]
pub union Data {
    pub flag: bool,
    pub uint32: u32,
    pub string: *const c_char,
    pub bytes: Bytes,
    /// The size of the largest member.
    pub all: [usize; 3],
}

/// `pmix_byte_object_t`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bytes {
    pub start: *const u8,
    pub length: usize,
}

/// `pmix_info_t`, holding a flag.
#[repr(C)]
pub struct Info {
    key: [u8; 512],
    directives: u32,
    value: Value,
}

// SAFETY: `Info::flag` is the only constructor, and stores no pointer.
unsafe impl Sync for Info {}

impl Info {
    pub const fn flag(name: &str) -> Self {
        let mut key = [0; 512];
        key.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        let mut data = Data { all: [0; 3] };
        data.flag = true;
        Self { key, directives: 0, value: Value { kind: BOOL, data } }
    }
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Proc>() == 260 && size_of::<Value>() == 32 && size_of::<Info>() == 552);

pub type Callback = extern "C" fn(Status, *mut c_void);

// If MPI has loaded one, this is the same, and counts its users.
hooks::library! {
    c"libpmix.so.2":
    fn PMIx_Init(*mut Proc, *const Info, usize) -> Status;
    fn PMIx_Finalize(*const Info, usize) -> Status;
    fn PMIx_Abort(c_int, *const c_char, *const Proc, usize) -> Status;
    fn PMIx_Put(u8, *const c_char, *const Value) -> Status;
    fn PMIx_Commit() -> Status;
    fn PMIx_Fence_nb(*const Proc, usize, *const Info, usize, Callback, *mut c_void) -> Status;
    fn PMIx_Get(*const Proc, *const c_char, *const Info, usize, *mut *mut Value) -> Status;
    fn PMIx_Error_string(Status) -> *const c_char;
    fn PMIx_Get_version() -> *const c_char;
}

/// What this host's PMIx library calls itself, or why it cannot be loaded.
pub fn pmix_version() -> crate::Result<String> {
    let library = Library::get().map_err(|why| Error(why.into()))?;
    // SAFETY: it needs no init, and gives a static string.
    Ok(unsafe { CStr::from_ptr((library.PMIx_Get_version)()) }.to_string_lossy().into_owned())
}
