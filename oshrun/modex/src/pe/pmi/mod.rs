//! Jobs started by other people's launchers, which all offer a key-value store and a fence.
//!
//! - `pmi1`: the PMI-1 wire protocol of Hydra, Flux and `srun --mpi=pmi2`; `text` has its text forms
//! - `pmix`: PMIx, for `mpirun`, `prterun` and `srun --mpi=pmix`; `pmix_sys` loads the library
//! - `client`: the [`Launcher`] over either
//! - `neighbours`: who shares a host, and what the neighbours have between them
//! - `unreachable`: launchers that offer neither
//! - `mpi`: an MPI library in the same process, which uses the same launcher

mod client;
mod mpi;
mod neighbours;
mod pmi1;
mod pmix;
mod pmix_sys;
mod text;
mod unreachable;

pub use pmix_sys::pmix_version;

use crate::{Launcher, Mode, Result};

/// What PMI-1 and PMIx have in common.
trait Store: Send + Sync {
    /// This rank, the job's size, and what the launcher calls the job.
    fn place(&self) -> (u32, u32, &[u8]);

    /// A number for each rank's host, if the launcher tells.
    fn hosts(&self) -> Option<Vec<u32>>;

    /// Sets this rank's value for `key`, once. Others see it after an exchange.
    fn put(&self, key: &str, value: &[u8]) -> Result<()>;

    /// The value that `rank` put before an exchange.
    fn get(&self, key: &str, rank: u32) -> Result<Vec<u8>>;

    /// Makes every rank's values available, and says how.
    fn exchange(&self, mode: Mode) -> Result<Delivery>;

    /// Makes the values of `neighbours` available to each other. Every host does so at the same point.
    fn exchange_within(&self, neighbours: &[u32]) -> Result<()>;

    fn barrier(&self) -> Result<()>;

    /// Asks the launcher to end the job. Returns whether it could be asked.
    fn abort(&self, status: i32) -> bool;

    /// Tells the launcher that this process is about to exit on purpose.
    fn finalize(&self);
}

/// Where an exchange leaves the values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Delivery {
    /// They all come to this process.
    Pushed,
    /// Each `get` is a request to the launcher.
    OnRequest,
}

/// Joins the job of the launcher that started this process, or returns `None` if none did.
pub fn connect(setup: &str) -> Option<Result<Box<dyn Launcher>>> {
    // Launchers nest, and their variables are inherited. An open socket is better evidence than a variable.
    let store = if let Some(socket) = pmi1::inherited_socket() {
        pmi1::Pmi1::open(socket).map(|store| Box::new(store) as Box<dyn Store>)
    } else if variable("PMIX_NAMESPACE").is_some() && variable("PMIX_RANK").is_some() {
        pmix::Pmix::open().map(|store| Box::new(store) as Box<dyn Store>)
    } else {
        return unreachable::diagnose(&variable).map(Err);
    };
    Some(store.and_then(|store| Ok(Box::new(client::PmiClient::new(store, setup)?) as Box<dyn Launcher>)))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn number(name: &str) -> Option<u32> {
    variable(name)?.parse().ok()
}
