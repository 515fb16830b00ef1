//! Hostfiles, in the forms of Open MPI, MPICH and the batch systems.

use std::path::Path;

use super::entry::{self, Count, Entry};
use super::text::TextFile;
use super::{Host, HostList, quoted};
use crate::Mistake;

/// Reads the hostfile at `path`.
pub fn read_hostfile(path: &Path) -> Result<Vec<Host>, Mistake> {
    parse(&TextFile::read("hostfile", path)?)
}

pub fn parse(file: &TextFile) -> Result<Vec<Host>, Mistake> {
    let mut hosts = HostList::default();
    file.for_each_line(|line| hosts.add(parse_line(line)?))?;
    hosts.finish().map_err(|why| file.error(why))
}

fn parse_line(line: &str) -> Result<Entry, String> {
    let spaced = line.replace('=', " = ");
    let mut words = spaced.split_whitespace();
    let mut entry = Entry::parse(words.next().unwrap_or_default())?;
    while let Some(keyword) = words.next() {
        match (keyword, words.next(), words.next()) {
            ("=", ..) => return Err("a line starts with a host name, as in \"node1 slots=4\"".to_owned()),
            (_, Some("="), Some(value)) => apply(&mut entry, keyword, value)?,
            (_, Some("="), None) => return Err(format!("{} has no value", quoted(keyword))),
            _ => {
                let keyword = quoted(keyword);
                return Err(format!("unexpected {keyword}: write one host a line, as in \"node1 slots=4\""));
            }
        }
    }
    match (entry.count, entry.max_slots) {
        (None, Some(max)) => entry.count = Some(Count::Slots(max)),
        (Some(Count::Slots(slots)), Some(max)) if slots > max => {
            return Err(format!("slots={slots} is more than max_slots={max}"));
        }
        _ => {}
    }
    Ok(entry)
}

/// Applies `keyword=value`, under any of the names that Open MPI and MPICH have for it.
fn apply(entry: &mut Entry, keyword: &str, value: &str) -> Result<(), String> {
    let repeated = match keyword.to_ascii_lowercase().replace(['_', '-'], "").as_str() {
        "slots" | "count" | "cpu" => entry.count.replace(Count::parse(value)?).is_some(),
        "maxslots" | "maxcount" | "maxcpu" | "slotsmax" | "countmax" | "cpumax" => {
            entry.max_slots.replace(entry::slot_count(value)?).is_some()
        }
        "user" | "username" => entry.user.replace(entry::user_name(value)?).is_some(),
        "port" => {
            return Err("set a host's port in ~/.ssh/config, or by --launch-agent 'ssh -p PORT'".to_owned());
        }
        _ => return Err(format!("unknown keyword {}: there are slots, max_slots and user", quoted(keyword))),
    };
    if repeated { Err(format!("{} repeats what the line already says", quoted(keyword))) } else { Ok(()) }
}
