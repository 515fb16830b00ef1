//! The connection to whatever started the job.

use std::sync::{LazyLock, OnceLock};

use modex::Launcher;
use settings::Settings;

use super::error::Error;

/// The settings that the launcher was told of, for the neighbours to compare. Init reports any that are invalid.
pub static SETUP: LazyLock<String> =
    LazyLock::new(|| Settings::from_environment().map_or(String::new(), |settings| settings.agreement()));

/// The connection to the launcher, made on first use. It lasts until exit, since PMI cannot connect twice.
pub fn launcher() -> Result<&'static dyn Launcher, Error> {
    static LAUNCHER: OnceLock<modex::Result<Box<dyn Launcher>>> = OnceLock::new();
    LAUNCHER.get_or_init(|| modex::connect(&SETUP)).as_deref().map_err(Error::new)
}
