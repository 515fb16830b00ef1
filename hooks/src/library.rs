//! Loading a C library at run time, with chosen versions of its symbols, which `libloading` cannot do.

use std::ffi::{CStr, c_void};

/// Defines `Library`, which has these functions of a file under their C names. Each may name the version of its symbol.
/// The signatures must be the true ones.
#[macro_export]
macro_rules! library {
    ($file:literal: $($($version:literal)? fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The library's functions.
        #[allow(missing_docs, non_snake_case)]
        #[derive(Clone, Copy)]
        pub struct Library {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            /// Loads it the first time, for good, and so runs its constructors. The error is the dynamic loader's.
            pub fn get() -> Result<&'static Library, &'static str> {
                static LIBRARY: std::sync::LazyLock<Result<Library, String>> = std::sync::LazyLock::new(|| {
                    let file = $crate::Opened::new($file)?;
                    // SAFETY: the list gives each function's type.
                    unsafe { Ok(Library { $($name: file.function(stringify!($name), None$(.or(Some($version)))?)?,)* }) }
                });
                LIBRARY.as_ref().map_err(String::as_str)
            }
        }
    };
}

/// A library that stays loaded.
pub struct Opened(*mut c_void);

/// What a call to the loader has just `found`, or else why it has not.
fn checked(found: *mut c_void) -> Result<*mut c_void, String> {
    // SAFETY: after a failure there is a message.
    let why = || unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into();
    if found.is_null() { Err(why()) } else { Ok(found) }
}

impl Opened {
    /// Looks for `file` on the library path.
    pub fn new(file: &CStr) -> Result<Self, String> {
        // SAFETY: the name is a C string.
        checked(unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) }).map(Self)
    }

    /// # Safety
    /// `F` must be the type of that function.
    #[doc(hidden)]
    pub unsafe fn function<F>(&self, name: &str, version: Option<&CStr>) -> Result<F, String> {
        let name = format!("{name}\0");
        // SAFETY: the handle is open, the names are C strings, and the caller vouches for the type.
        unsafe {
            let found = match version {
                Some(version) => libc::dlvsym(self.0, name.as_ptr().cast(), version.as_ptr()),
                None => libc::dlsym(self.0, name.as_ptr().cast()),
            };
            checked(found).map(|address| std::mem::transmute_copy(&address))
        }
    }
}
