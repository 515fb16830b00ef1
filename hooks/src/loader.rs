//! What the dynamic loader knows: the loaded files, and their symbols.

use std::ffi::{CStr, c_int, c_void};
use std::{mem, slice};

/// The executable or a shared library, as it lies in memory.
pub struct Loaded<'a> {
    /// Its path, which is empty for the executable.
    pub name: &'a CStr,
    /// What is added to the addresses in its headers.
    pub bias: usize,
    /// Its program headers.
    pub headers: &'a [libc::Elf64_Phdr],
}

impl Loaded<'_> {
    /// The headers of one type, such as `PT_LOAD`.
    pub fn segments(&self, kind: u32) -> impl Iterator<Item = &libc::Elf64_Phdr> {
        self.headers.iter().filter(move |header| header.p_type == kind)
    }

    /// Whether this executable has the C library linked in, and so names no loader.
    pub fn is_static(&self) -> bool {
        self.segments(libc::PT_INTERP).next().is_none()
    }
}

/// The first answer that `visit` gives for a loaded file. The executable comes first.
pub fn find_loaded<T>(mut visit: impl FnMut(Loaded) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Loaded) -> bool;
    unsafe extern "C" fn each(file: *mut libc::dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader counts the file's headers and names it by a C string, and `visit` is the closure below.
        unsafe {
            let headers = slice::from_raw_parts((*file).dlpi_phdr, (*file).dlpi_phnum.into());
            let (name, bias) = (CStr::from_ptr((*file).dlpi_name), (*file).dlpi_addr as usize);
            (*visit.cast::<Visit>())(Loaded { name, bias, headers }).into()
        }
    }
    let mut found = None;
    let mut is_found: Visit = &mut |file| {
        found = visit(file);
        found.is_some()
    };
    // SAFETY: the callback takes its last argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut is_found).cast()) };
    found
}

/// The symbol called `name`, if the process has one.
///
/// # Safety
/// `T` must be a pointer of the symbol's type.
pub unsafe fn symbol<T>(name: &CStr) -> Option<T> {
    // SAFETY: the name is a C string. A miss must not be left for the program to find.
    let address = unsafe { (libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()), libc::dlerror()).0 };
    // SAFETY: the caller vouches for the type.
    (!address.is_null()).then(|| unsafe { mem::transmute_copy(&address) })
}
