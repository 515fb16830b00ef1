//! What the library does at exit and at a fork. No other crate registers a handler or has a destructor.
//!
//! Each hook has a place of its own in [`Exit`] or [`Fork`], which state the order. Hooks stay until the process
//! ends, so `libshmem.so` is linked never to be unloaded.
//!
//! | Module | Job |
//! |---|---|
//! | `exit` | the hooks that `exit` runs |
//! | `fork` | the hooks around `fork` |
//! | `library` | loading a C library at run time |
//! | `loader` | the loaded files, and their symbols |
//! | `signal` | what code in a signal handler needs |
//! | `thread` | starting a thread of the library's own, and putting off the cancelling of the program's |

mod exit;
mod fork;
mod library;
mod loader;
mod signal;
mod thread;

pub use exit::{Exit, at_exit};
pub use fork::{Fork, ForkHook, at_fork};
pub use library::Opened;
pub use loader::{Loaded, find_loaded, symbol};
pub use signal::{has_interrupted_library, is_in_library, signal_later};
pub use thread::{BareThread, BlockedSignals, Uncancellable, cancellation_point, spawn};
