//! A PE's view of its job: who it is, who its neighbours are, and a way to trade blobs out of band.
//!
//! | Module | Read by | Job |
//! |---|---|---|
//! | `pe` | the library | connecting to oshrun or another launcher, and recording the PE's [`status`] |
//! | [`server`] | oshrun | serving the exchange of blobs, with no input or output of its own |
//! | [`protocol`] | both | what a PE and its agent say to each other and share |

mod pe;
pub mod protocol;
pub mod server;

pub use pe::*;

/// Why the launcher could not be reached or understood, in words a user can act on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The result of talking to a launcher.
pub type Result<T> = std::result::Result<T, Error>;
