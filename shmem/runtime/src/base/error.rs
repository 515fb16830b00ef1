//! Why init failed.

use std::fmt::Display;

/// Why init failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}
