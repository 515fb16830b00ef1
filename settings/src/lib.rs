//! The settings: one typed table that drives parsing, `SHMEM_INFO`, `oshinfo`, the man page and oshrun's options.
//!
//! To add a setting, add an entry to `table.rs`. It becomes a field of [`Settings`], a constant, and a row of
//! [`TABLE`].
//!
//! | Module | Job |
//! |---|---|
//! | `table` | the settings |
//! | `setting` | what is known of one, and finding it in an environment |
//! | `kinds` | the kinds of value, and reading each |
//! | `spelling` | noticing variables that were probably meant to be settings |
//! | [`size`] | sizes, as the specification spells them |

mod kinds;
mod setting;
pub mod size;
mod spelling;
mod table;

pub use kinds::{Modex, Transport};
pub use setting::{Environment, Invalid, Setting, Shortcut};
pub use spelling::meant_by;
pub use table::*;

/// Help on every variable.
pub fn help() -> String {
    let entry = |Setting { names, values, default, help, .. }: &Setting| {
        format!("{}\n    {help}\n    Takes {values}. Default: {default}.", names.join(", "))
    };
    TABLE.iter().map(entry).collect::<Vec<_>>().join("\n")
}
