//! The allocations of PBS, LSF and Grid Engine.

use std::path::Path;

use super::entry::{Count, Entry};
use super::text::TextFile;
use super::{Host, HostList, Variables, hostfile};
use crate::Mistake;

/// The hosts of the allocation that this process runs in, if any.
pub fn allocation(get: Variables) -> Result<Option<Vec<Host>>, Mistake> {
    // The file may be out of reach, as in a container, which then has only its own host to offer.
    let file = |job, file| get(job).and(get(file)).filter(|path| Path::new(path).exists());
    let read = |path: &str| TextFile::read("node file", path.as_ref());
    let mut hosts = HostList::default();
    let mut add = |name: &str, count: Option<&str>| {
        let count = Some(Count::parse(count.unwrap_or_default())?);
        hosts.add(Entry { count, ..Entry::parse(name)? })
    };
    if let Some(path) = file("PBS_JOBID", "PBS_NODEFILE") {
        // Each line is one slot, even a host's only line.
        let hosts = hostfile::parse(&read(&path)?)?.into_iter();
        Ok(Some(hosts.map(|host| Host { slots: host.slots.or(Some(1)), ..host }).collect()))
    } else if let Some(list) = get("LSB_JOBID").and(get("LSB_MCPU_HOSTS")) {
        let words: Vec<_> = list.split_whitespace().collect();
        let added = words.chunks(2).try_for_each(|pair| add(pair[0], pair.get(1).copied()));
        added.and_then(|()| hosts.finish()).map(Some).map_err(|why| Mistake(format!("LSB_MCPU_HOSTS: {why}")))
    } else if let Some(path) = file("JOB_ID", "PE_HOSTFILE") {
        // A line goes on with a queue and a range of processors.
        let file = read(&path)?;
        file.for_each_line(|line| {
            let mut words = line.split_whitespace();
            add(words.next().unwrap_or_default(), words.next())
        })?;
        hosts.finish().map(Some).map_err(|why| file.error(why))
    } else {
        Ok(None)
    }
}
