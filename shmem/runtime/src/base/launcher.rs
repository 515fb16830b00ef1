//! The connection to whatever started the job.

use std::sync::OnceLock;

use modex::Launcher;

use super::error::Error;

/// The connection to the launcher, made on first use. It lasts until exit, since PMI cannot connect twice.
pub fn launcher() -> Result<&'static dyn Launcher, Error> {
    static LAUNCHER: OnceLock<modex::Result<Box<dyn Launcher>>> = OnceLock::new();
    LAUNCHER.get_or_init(modex::connect).as_deref().map_err(Error::new)
}
