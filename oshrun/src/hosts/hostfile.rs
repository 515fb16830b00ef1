//! Hostfiles, as people, editors and batch systems write them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::entry::{self, Count, Entry};
use super::{Error, Host, HostList, quoted};

const MAX_MIB: usize = 64;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Reads the hostfile at `path`, which may be a pipe.
pub fn read_hostfile(path: &Path) -> Result<Vec<Host>, Error> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MAX_MIB << 20) as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error(format!("cannot read the hostfile {name}: {error}")))?;
    if bytes.len() > MAX_MIB << 20 {
        return Err(Error(format!("{name}: a hostfile may hold at most {MAX_MIB} MiB")));
    }
    parse(&name, &bytes)
}

pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Vec<Host>, Error> {
    // Files joined by `cat` have byte-order marks in the middle too.
    let text = decode(bytes).replace(BYTE_ORDER_MARK, "").replace("\r\n", "\n");
    let mut hosts = HostList::default();
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        parse_line(line)
            .and_then(|entry| entry.map_or(Ok(()), |entry| hosts.add(entry)))
            .map_err(|why| Error(format!("{file_name}:{number}: {why}")))?;
    }
    hosts.finish().map_err(|why| Error(format!("{file_name}: {why}")))
}

/// Windows tools save UTF-16. Bytes that are not UTF-8 do no harm in a comment, and are refused in a name.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn parse_line(line: &str) -> Result<Option<Entry>, String> {
    let line =
        ["#", "//"].iter().fold(line, |line, mark| line.split_once(mark).map_or(line, |split| split.0));
    let spaced = line.replace('=', " = ");
    let mut words = spaced.split_whitespace();
    let Some(host) = words.next() else { return Ok(None) };
    let mut entry = Entry::parse(host)?;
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
    Ok(Some(entry))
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
