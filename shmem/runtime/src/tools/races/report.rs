//! A race in words.

use std::fmt::Display;
use std::hash::BuildHasher;

use races::{Finding, Location, Missing, Party, Race};
use rustc_hash::FxBuildHasher;
use symbols::{FileAddress, Symbols};

use super::job::Job;
use crate::base::{call_site, fatal, locked};

/// What any PE needs to describe an access by `name`, such as a routine's, from the call that returns to `site`.
pub fn label(name: impl Display, site: usize) -> String {
    let FileAddress { path, offset } = FileAddress::of(site).unwrap_or_default();
    format!("{name}\n{offset}\n{path}")
}

fn parse(label: &str) -> (&str, FileAddress) {
    let mut parts = label.splitn(3, '\n');
    let [name, offset, path] = [(); 3].map(|()| parts.next().unwrap_or_default());
    (name, FileAddress { path: path.into(), offset: offset.parse().unwrap_or(0) })
}

/// Prints a race, unless its pair of lines has been printed before.
#[cold]
pub fn tell(job: &Job, finding: Finding) {
    let Race { parties, location, missing } = match finding {
        Finding::Race(race) => race,
        Finding::Exhausted(what) => {
            fatal::fail(format_args!("cannot go on looking for races: out of {what}"))
        }
    };
    let (symbols, [first, second]) =
        (&mut *call_site::symbols(), parties.each_ref().map(|it| parse(&it.label)));
    let mut lines = [&first.1, &second.1].map(|place| {
        symbols.caller(place).and_then(|frame| frame.line).unwrap_or_else(|| (place.to_string(), 0))
    });
    lines.sort();
    if job.detector.is_first_report(FxBuildHasher.hash_one(lines)) {
        fatal::print(format_args!(
            "shmem: race on {}\n  {}\n  {}\n  {}",
            memory(job, location, symbols),
            access(&parties[0], symbols),
            access(&parties[1], symbols),
            remedy(missing, first.0, second.0)
        ));
    }
}

fn memory(job: &Job, location: Location, symbols: &mut Symbols) -> String {
    let mut variable =
        |address| Some(format!("the variable {}", symbols.variable(&FileAddress::of(address)?)?));
    let (pe, offset) = match location {
        Location::Symmetric { pe, offset } => (pe, offset),
        Location::Private(address) => {
            let what = variable(address).unwrap_or_else(|| format!("private memory at {address:#x}"));
            return format!("{what} on PE {}", job.pe);
        }
    };
    let Some(offset) = offset.checked_sub(job.heap_offset) else {
        let what =
            variable(job.statics.start + offset).unwrap_or_else(|| format!("byte {offset} of the statics"));
        return format!("{what} on PE {pe}");
    };
    let Some(block) = locked(&job.blocks).at(offset) else {
        return format!("byte {offset} of the heap on PE {pe}");
    };
    let (byte, site) =
        (offset - block.offset, symbols.describe(&FileAddress::of(block.site).unwrap_or_default()));
    format!("byte {byte} of a block of {} on PE {pe}, from {} in {site}", block.len, block.call)
}

fn access(Party { pe, thread, role, label }: &Party, symbols: &mut Symbols) -> String {
    let ((name, place), verb) = (parse(label), if role.writes() { "writes" } else { "reads" });
    let part = match (role.is_buffer(), role.is_by_collective()) {
        (true, _) => " as its local buffer",
        (_, true) if role.writes() => " as its dest",
        (_, true) => " as its source",
        _ => "",
    };
    let article = if role.is_by_program() { "a " } else { "" };
    let thread = thread.map_or(String::new(), |thread| format!(", thread {thread}"));
    format!("PE {pe}{thread}: {article}{name} {verb} it{part}, in {}", symbols.describe(&place))
}

fn remedy(missing: Missing, first: &str, second: &str) -> String {
    let pair = if first == second { "the two".into() } else { format!("the {first} and the {second}") };
    match missing {
        Missing::Synchronization => format!("no barrier, lock, signal or flag between {pair}"),
        Missing::Atomicity => {
            format!("no barrier, lock, signal or flag between {pair}, and only one is atomic")
        }
        Missing::SameType => {
            format!("nothing orders {pair}, and atomics of different sizes or types are not exclusive")
        }
        Missing::SameDomain => format!(
            "nothing orders {pair}, and atomics through SHMEM_TEAM_WORLD and SHMEM_TEAM_SHARED are not exclusive"
        ),
        Missing::Readiness => {
            format!("no sync between {pair}; a dest must be ready on every PE before any PE makes the call")
        }
        Missing::Quiet => {
            format!("no quiet between {pair}; a barrier has one, but a sync or a collective does not")
        }
        Missing::QuietForFence => format!(
            "no quiet between {pair}; a fence only orders puts and atomics before later ones to the same PE"
        ),
        Missing::QuietOfContext => {
            format!("no quiet of its context between {pair}; barriers and locks quiet only the default one")
        }
        Missing::Completion => format!("no wait or test has found the {first} complete before the {second}"),
        Missing::Fence => format!("no fence or quiet between {pair}"),
        Missing::FenceBeforeFlag => {
            format!("no fence or quiet between the {first} and the flag that follows it")
        }
    }
}
