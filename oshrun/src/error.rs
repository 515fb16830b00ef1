//! Failures of oshrun's own.

use std::io;

/// A failure of oshrun's own, as the line that the user reads.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The system's words for an error, without Rust's "(os error 2)".
pub fn reason(error: impl Into<io::Error>) -> String {
    let text = error.into().to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}
