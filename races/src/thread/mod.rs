//! One thread of one PE.
//!
//! | Module | Job |
//! |---|---|
//! | `state` | its clock, and the numbers of its origins |
//! | `sync` | releasing and acquiring; fences, quiets and flags |
//! | `order` | whether one access comes before another, and if not, what is missing |
//! | `check` | comparing an access with a shadow, and leaving it there |

mod check;
mod order;
mod state;
mod sync;

pub use order::Missing;
pub use state::{Access, Finding, Party, Race, Thread};
