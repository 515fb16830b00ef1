//! What goes wrong.

/// Why the launcher could not be reached or understood, in words a user can act on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The result of talking to a launcher.
pub type Result<T> = std::result::Result<T, Error>;
