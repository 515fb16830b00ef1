//! Failures of oshrun's own.

use std::io;

/// A failure of oshrun's own, as the line that the user reads.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that the user's options, or a file that they name, are the cause of.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(pub String);

impl Mistake {
    /// The exit status that it gives.
    pub const STATUS: u8 = 2;
}

/// The system's words for an error, without Rust's "(os error 2)".
pub fn reason(error: impl Into<io::Error>) -> String {
    let text = error.into().to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}
