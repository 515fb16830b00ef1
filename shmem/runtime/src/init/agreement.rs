//! Finding PEs that are set up differently, in a way that would hang the job.
//!
//! Each PE describes itself by a list of `NAME=VALUE`, between tabs. It gets one neighbour's from the launcher as it
//! connects, and that of a PE on another host with its address.

use crate::base::Error;

/// Fails unless the description of `pe` has the same values as ours. A variable may go by another of its names.
pub fn check(ours: &str, pe: u32, theirs: &str) -> Result<(), Error> {
    let [ours, theirs] = [ours, theirs].map(|list| list.split('\t').filter_map(|item| item.split_once('=')));
    match ours.zip(theirs).find(|(ours, theirs)| ours.1 != theirs.1) {
        Some(((name, ours), (_, theirs))) => Err(Error(format!(
            "{name} must be the same on all PEs, but is {ours} here and {theirs} on PE {pe}"
        ))),
        None => Ok(()),
    }
}
