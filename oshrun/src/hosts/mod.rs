//! The hosts that a job may use, however the user named them.
//!
//! | Module | Job |
//! |---|---|
//! | `hostfile`, `rankfile` | `--hostfile` and `--rankfile` |
//! | `slurm`, `batch` | the allocations of Slurm, and of PBS, LSF and Grid Engine |
//! | `text` | files, however they were saved |
//! | `entry` | one `user@host:count`, and the checks that keep a name from becoming an option |
//! | `list` | merges the entries that name one host |

mod batch;
mod entry;
mod hostfile;
mod list;
mod rankfile;
mod slurm;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashMap;

use entry::{Count, Entry};
pub use hostfile::read_hostfile;
use list::HostList;
pub use rankfile::{Rank, read_rankfile};

use crate::Mistake;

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

/// The hosts that a scheduler has granted.
#[derive(Debug, PartialEq, Eq)]
pub struct Allocation {
    /// In the scheduler's order, each with the slots that it was granted.
    pub hosts: Vec<Host>,
    /// Present under Slurm.
    pub slurm: Option<Components>,
}

/// The component that each node of a heterogeneous Slurm job is in, by its name in lower case. Other jobs have none.
pub type Components = HashMap<String, u32>;

/// Gives the value of a variable.
type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The allocation that a process with these variables runs in, if any.
pub fn allocation(get: Variables) -> Result<Option<Allocation>, Mistake> {
    match slurm::allocation(get)? {
        None => Ok(batch::allocation(get)?.map(|hosts| Allocation { hosts, slurm: None })),
        slurm => Ok(slurm),
    }
}

/// Reads the argument of `-H`. As in Open MPI, `a` is one slot, `a:4` is four and `a:*` is the host's cores.
pub fn parse_list(list: &str) -> Result<Vec<Host>, Mistake> {
    let parse = || {
        let mut hosts = HostList::default();
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let mut entry = Entry::parse(word)?;
            entry.count.get_or_insert(Count::Slots(1));
            hosts.add(entry)?;
        }
        hosts.finish()
    };
    parse().map_err(|why| Mistake(format!("--host: {why}")))
}

fn too_many() -> String {
    format!("more than the limit of {MAX_HOSTS} hosts")
}

/// Quotes the user's text for a message: escaped, and cut short if it is long.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
