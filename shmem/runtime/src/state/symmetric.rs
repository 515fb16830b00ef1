//! Checking an address, and saying why it is not symmetric.

use std::ffi::CStr;
use std::fmt::{self, Display};
use std::mem::MaybeUninit;

use sshmem::{Caller, statics};

use super::events::Event;
use super::runtime::Runtime;
use crate::base::Call;

impl Runtime {
    /// Ends the job unless `len` bytes at `address`, if there are any, are the program's symmetric memory.
    #[inline]
    pub fn require_symmetric(&self, call: Call, address: *const u8, len: usize) {
        if len > 0 && !spml::address_map::covers(address, len) {
            self.examine(call, address, len);
        }
    }

    #[cold]
    fn examine(&self, call: Call, address: *const u8, len: usize) {
        if self.node.memory().locate_for(Caller::Program, address as usize, len).is_none() {
            call.expect(Err(spml::Error::NotSymmetric { address: address as usize, len }))
        }
        self.tell(call, || Event::Access { address, len, pe: self.pe() });
    }
}

impl Call {
    /// The value of an operation that must succeed.
    #[inline]
    pub(crate) fn expect<T>(self, outcome: spml::Result<T>) -> T {
        outcome.unwrap_or_else(|error| self.fail(Explained(error)))
    }
}

/// An error from below, in the user's terms.
struct Explained(spml::Error);

impl Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spml::Error::NotSymmetric { address, len } = self.0 else { return self.0.fmt(f) };
        let segment = Runtime::current()
            .and_then(|runtime| runtime.node.memory().locate_for(Caller::Program, address, 1));
        match segment {
            Some((segment, _)) => {
                let name = segment.name();
                write!(
                    f,
                    "{len} bytes at {address:#x} are not symmetric: they run past the end of the {name}"
                )
            }
            None if address == 0 => write!(f, "the address NULL is not symmetric"),
            None if statics::is_constant(address, 1) => {
                write!(
                    f,
                    "the address {address:#x} is not symmetric: it is a constant, which cannot be written"
                )
            }
            None if let Some(library) = library_at(address) => write!(
                f,
                "the address {address:#x} is not symmetric: it belongs to the shared library {library}, and only the executable's own variables are"
            ),
            None => {
                write!(
                    f,
                    "the address {address:#x} is not symmetric (only the symmetric heap and the executable's "
                )?;
                write!(f, "global and static variables are)")?;
                statics::failure()
                    .map_or(Ok(()), |cause| write!(f, "; the statics could not be shared: {cause}"))
            }
        }
    }
}

/// The file of the shared library that `address` lies in.
fn library_at(address: usize) -> Option<String> {
    let object_at = |address: usize| {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` takes any address, and fills `info` if it succeeds.
        unsafe { (libc::dladdr(address as *const _, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
    };
    // SAFETY: `getauxval` has no preconditions.
    let executable = object_at(unsafe { libc::getauxval(libc::AT_PHDR) } as usize)?;
    let library = object_at(address).filter(|object| object.dli_fbase != executable.dli_fbase)?;
    // SAFETY: the loader names each object with a C string.
    Some(unsafe { CStr::from_ptr(library.dli_fname) }.to_string_lossy().into())
}
