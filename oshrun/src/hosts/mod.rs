//! The hosts that a job may use, however the user named them.
//!
//! - `hostfile`: `--hostfile`, in the forms of Open MPI, MPICH and the batch systems
//! - `slurm`: the variables of a Slurm allocation
//! - `entry`: one `user@host:count`, and the checks that keep a name from becoming an option
//! - `list`: merges the entries that name one host

mod entry;
mod hostfile;
mod list;
mod slurm;
#[cfg(test)]
mod tests;

use entry::{Count, Entry};
pub use hostfile::read_hostfile;
use list::HostList;
pub use slurm::slurm_allocation;

/// The most hosts that one list may name.
const MAX_HOSTS: usize = 1 << 20;
/// The most slots that one host may offer.
const MAX_SLOTS: u32 = 1 << 20;

/// A host, and the room that it offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// A name or an address, without brackets.
    pub name: String,
    /// Who to log in as.
    pub user: Option<String>,
    /// How many PEs fill the host, at least one. With `None` it offers its cores.
    pub slots: Option<u32>,
    /// How many PEs it takes at most, when every host is full.
    pub max_slots: Option<u32>,
}

impl Host {
    /// The word to give ssh. It never starts with `-` and holds nothing that a shell would interpret.
    pub fn destination(&self) -> String {
        match &self.user {
            Some(user) => format!("{user}@{}", self.name),
            None => self.name.clone(),
        }
    }
}

/// The nodes that Slurm has granted.
#[derive(Debug, PartialEq, Eq)]
pub struct Allocation {
    /// In Slurm's order, each with as many slots as it was granted tasks.
    pub hosts: Vec<Host>,
}

/// What is wrong with a list of hosts, and where.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Reads the argument of `-H`. As in Open MPI, `a` is one slot, `a:4` is four and `a:*` is the host's cores.
pub fn parse_list(list: &str) -> Result<Vec<Host>, Error> {
    let parse = || {
        let mut hosts = HostList::default();
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let mut entry = Entry::parse(word)?;
            entry.count.get_or_insert(Count::Slots(1));
            hosts.add(entry)?;
        }
        hosts.finish()
    };
    parse().map_err(|why| Error(format!("--host: {why}")))
}

/// Quotes the user's text for a message: escaped, and cut short if it is long.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
