//! Adds up the mentions of each host, in the order in which hosts first appear.

use std::collections::HashMap;

use super::entry::{Count, Entry};
use super::{Host, MAX_HOSTS, MAX_SLOTS, too_many};

#[derive(Default)]
pub struct HostList {
    entries: Vec<Entry>,
    /// Indices into `entries` by lower-case name, since DNS ignores case.
    index: HashMap<String, usize>,
}

impl HostList {
    pub fn add(&mut self, entry: Entry) -> Result<(), String> {
        let next = self.entries.len();
        let index = *self.index.entry(entry.name.to_ascii_lowercase()).or_insert(next);
        match self.entries.get_mut(index) {
            Some(known) => merge(known, entry),
            None if next == MAX_HOSTS => Err(too_many()),
            None => {
                self.entries.push(entry);
                Ok(())
            }
        }
    }

    /// The hosts that have room. `slots=0` is how people keep PEs off a login node.
    pub fn finish(self) -> Result<Vec<Host>, String> {
        let why_none = if self.entries.is_empty() { "no host is named" } else { "no host has any slots" };
        let hosts = self.entries.into_iter().map(|Entry { name, user, count, max_slots }| {
            let slots = if let Some(Count::Slots(slots)) = count { Some(slots) } else { None };
            Host { name, user, slots, max_slots }
        });
        let hosts: Vec<_> = hosts.filter(|host| host.slots != Some(0)).collect();
        if hosts.is_empty() { Err(why_none.to_owned()) } else { Ok(hosts) }
    }
}

fn merge(known: &mut Entry, again: Entry) -> Result<(), String> {
    let name = &known.name;
    if let (Some(first), Some(second)) = (&known.user, &again.user)
        && first != second
    {
        return Err(format!("{name} is listed for both user {first} and user {second}"));
    }
    // Batch systems write one line a slot, so a repeated bare name counts as one each time.
    let slots_of = |entry: &Entry| match entry.count {
        None => Ok(1),
        Some(Count::Slots(slots)) => Ok(slots),
        Some(Count::Cores) => Err(format!("{name} offers all its cores, so it cannot be listed twice")),
    };
    let (old, new) = (slots_of(known)?, slots_of(&again)?);
    let limit = known.max_slots.unwrap_or(old) + again.max_slots.unwrap_or(new);
    if limit > MAX_SLOTS {
        return Err(format!("{name} has more than the limit of {MAX_SLOTS} slots"));
    }
    known.count = Some(Count::Slots(old + new));
    known.max_slots = known.max_slots.or(again.max_slots).map(|_| limit);
    known.user = known.user.take().or(again.user);
    Ok(())
}
