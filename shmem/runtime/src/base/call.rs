//! The routine that the program called.

use std::ffi::CStr;
use std::fmt::{self, Display};

use bytemuck::{Pod, Zeroable};

/// The name of the routine that the program called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call(pub &'static CStr);

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string_lossy())
    }
}

/// A call's name, in a form that can be sent.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Name([u8; 48]);

impl Name {
    pub fn of(call: Call) -> Self {
        Self(std::array::from_fn(|i| call.0.to_bytes().get(i).copied().unwrap_or(0)))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').into()
    }
}
