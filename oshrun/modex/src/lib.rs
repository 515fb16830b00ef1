//! A PE's view of its job: who it is, who its neighbours are, and a way to trade blobs out of band.
//!
//! | Module | Read by | Job |
//! |---|---|---|
//! | `pe` | the library | connecting to oshrun or another launcher, and recording the PE's [`status`] |
//! | [`server`] | oshrun | serving the exchange of blobs, with no input or output of its own |
//! | [`protocol`] | both | what a PE and its agent say to each other and share |

mod error;
mod pe;
pub mod protocol;
pub mod server;

pub use error::{Error, Result};
pub use pe::{FileStore, Identity, Launcher, Mode, can_load_libraries, connect, pmix_version, relay, status};
