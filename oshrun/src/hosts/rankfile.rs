//! Open MPI's rank files, whose lines give a PE its host and its cores: `rank 3=node1 slot=0:2-3`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::entry::Entry;
use super::text::TextFile;
use super::{Host, quoted};
use crate::Mistake;
use crate::cores::CoreList;

/// One line of a rank file.
#[derive(Debug, PartialEq, Eq)]
pub struct Rank {
    pub host: Host,
    pub cores: Option<CoreList>,
}

/// Reads the ranks in order. `known` are the job's hosts, which `+n0` and so on stand for.
pub fn read_rankfile(path: &Path, known: &[Host]) -> Result<Vec<Rank>, Mistake> {
    parse(&TextFile::read("rank file", path)?, known)
}

pub fn parse(file: &TextFile, known: &[Host]) -> Result<Vec<Rank>, Mistake> {
    let users: HashMap<_, _> =
        known.iter().map(|host| (host.name.to_ascii_lowercase(), &host.user)).collect();
    let mut ranks = BTreeMap::new();
    file.for_each_line(|line| {
        let (number, mut rank) = parse_line(line, known)?;
        rank.host.user =
            rank.host.user.or_else(|| (*users.get(&rank.host.name.to_ascii_lowercase())?).clone());
        ranks.insert(number, rank).map_or(Ok(()), |_| Err(format!("rank {number} has a line already")))
    })?;
    match (0..ranks.len().max(1) as u32).find(|number| !ranks.contains_key(number)) {
        Some(missing) => Err(file.error(format!("rank {missing} has no line"))),
        None => Ok(ranks.into_values().collect()),
    }
}

fn parse_line(line: &str, known: &[Host]) -> Result<(u32, Rank), String> {
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    let spaced = line.replace('=', " = ");
    let (number, host, cores) = match spaced.split_whitespace().collect::<Vec<_>>()[..] {
        [rank, number, "=", host] if is(rank, "rank") => (number, host, None),
        [rank, number, "=", host, slot, "=", ref cores @ ..]
            if is(rank, "rank") && (is(slot, "slot") || is(slot, "slots")) =>
        {
            (number, host, Some(cores.join(" ").parse()?))
        }
        _ => return Err("write a line as in \"rank 0=node1 slot=0-3\"".into()),
    };
    let number = number.parse().map_err(|_| format!("{} is not a rank", quoted(number)))?;
    let (name, user) = match host.strip_prefix("+n").or(host.strip_prefix("+N")) {
        Some(index) => {
            let found = index.parse().ok().and_then(|index: usize| known.get(index));
            let found =
                found.ok_or_else(|| format!("{} is not one of the {} hosts", quoted(host), known.len()))?;
            (found.name.clone(), found.user.clone())
        }
        None => match Entry::parse(host)? {
            Entry { name, user, count: None, .. } => (name, user),
            _ => return Err(format!("{} has a count, but a line places one PE", quoted(host))),
        },
    };
    Ok((number, Rank { host: Host { name, user, slots: None, max_slots: None }, cores }))
}
