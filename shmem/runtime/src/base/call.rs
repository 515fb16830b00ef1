//! The routine that the program called.

use std::ffi::CStr;
use std::fmt::{self, Display};

/// The name of the routine that the program called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call(pub &'static CStr);

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string_lossy())
    }
}

impl Call {
    /// The name, in a form that can be sent.
    pub(crate) fn name(self) -> scoll::Name {
        scoll::Name::new(self.0.to_bytes())
    }
}
