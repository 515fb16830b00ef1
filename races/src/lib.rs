//! Finds data races by OpenSHMEM's rules of completion and ordering, whatever happened to work.
//!
//! It knows nothing of a job. Each PE makes a [`Detector`] over memory that all share, and tells it through a
//! [`Thread`] what each of its threads does.
//!
//! Every thread counts *epochs*, and has a vector clock that says up to which epoch of each other thread it comes
//! after. Each word of memory has a *shadow* of its last few accesses. A load or a store is over within its epoch. A put
//! stays *pending*: it comes before another access only if a quiet, a fence or a flag that covers it does, and those
//! are looked up in *logs*.
//!
//! The tables have fixed sizes. One that overflows forgets in a way that can only order more accesses, so a race may be
//! missed but none is made up.
//!
//! | Module | Job |
//! |---|---|
//! | `origin` | who makes an access, and of what kind it is |
//! | `clock`, `log` | vector clocks and their past; when pending operations were completed |
//! | `shadow` | the accesses that a word remembers |
//! | `detector` | the tables in the shared memory |
//! | `thread` | synchronizing, checking each access, and saying what a race lacks |

mod clock;
mod detector;
mod log;
mod origin;
mod shadow;
mod thread;

pub use clock::{Clock, Stamp};
pub use detector::{Detector, Layout, MOST_PES, MOST_THREADS};
pub use origin::{Atom, Kind, Role};
pub use shadow::Location;
pub use thread::{Access, Finding, Missing, Party, Race, Thread};
