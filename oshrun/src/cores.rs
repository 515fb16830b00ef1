//! Lists of cores as Open MPI spells them: `0,2-3` counts through the host, and `1:0-2` within socket 1.

use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};

/// The first and last of some numbers, or all that there are.
type Range = Option<(u32, u32)>;

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
struct Item {
    /// The sockets that `cores` counts within, if it does not count through the host.
    sockets: Option<Range>,
    cores: Range,
}

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct CoreList(Vec<Item>);

impl FromStr for CoreList {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            match (first.trim().parse(), last.trim().parse()) {
                (Ok(first), Ok(last)) if first <= last => Ok(Some((first, last))),
                _ if text.trim() == "*" => Ok(None),
                _ => Err("list cores as in 0,2-3, or those of one socket as in 1:0-2"),
            }
        };
        let mut items = Vec::new();
        for group in text.split(';') {
            let mut sockets = None;
            for mut cores in group.split(',') {
                if let Some((before, after)) = cores.split_once(':') {
                    (sockets, cores) = (Some(range(before)?), after);
                }
                items.push(Item { sockets, cores: range(cores)? });
            }
        }
        Ok(Self(items))
    }
}

fn pick<'a, T>(all: &'a [T], range: Range, what: &str) -> Result<&'a [T], String> {
    let Some((first, last)) = range else { return Ok(all) };
    let missing = || format!("there is no {what} {last} among the {} that oshrun may use", all.len());
    all.get(first as usize..=last as usize).ok_or_else(missing)
}

impl CoreList {
    /// The listed cores, out of those of each socket.
    pub fn select<Core: Clone>(&self, sockets: &[Vec<Core>]) -> Result<Vec<Core>, String> {
        let (host, mut selected) = ([sockets.concat()], Vec::new());
        for item in &self.0 {
            for cores in item.sockets.map_or(Ok(&host[..]), |range| pick(sockets, range, "socket"))? {
                selected.extend_from_slice(pick(cores, item.cores, "core")?);
            }
        }
        Ok(selected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(text: &str) -> Result<String, String> {
        Ok(text
            .parse::<CoreList>()?
            .select(&[vec!['a', 'b', 'c'], vec!['d', 'e', 'f']])?
            .into_iter()
            .collect())
    }

    #[test]
    fn cores_count_through_the_host_or_within_a_socket() {
        for (text, cores) in [("0, 2-3", "acd"), ("1:0,2", "df"), ("0:*,1:1", "abce"), ("0-1:0;5", "adf")] {
            assert_eq!(select(text).unwrap(), cores, "{text}");
        }
    }

    #[test]
    fn what_is_no_list_or_is_not_there_is_refused() {
        for text in ["", "a", "2-1", "1,", "0:0:0", "-1", "99999999999"] {
            assert!(select(text).unwrap_err().starts_with("list cores as in"), "{text}");
        }
        assert!(select("4-6").unwrap_err().contains("no core 6 among the 6"));
        assert!(select("2:0").unwrap_err().contains("no socket 2"));
    }
}
