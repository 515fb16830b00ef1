//! Which PEs a team has, and how they are spread over hosts.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// An ordered set of numbers: a team's PEs, by rank. Regular sets, which most are, take no memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Members {
    /// `start`, `start + stride` and so on.
    Strided {
        /// The first.
        start: u32,
        /// The step, never zero.
        stride: i32,
        /// How many there are.
        size: u32,
    },
    /// Any other set.
    Listed(Arc<[u32]>),
}

impl Members {
    /// The numbers below `size`.
    pub fn all(size: u32) -> Self {
        Self::Strided { start: 0, stride: 1, size }
    }

    /// The numbers in `list`, which must be distinct and at least one.
    pub fn from_list(list: &[u32]) -> Self {
        let step = |pair: &[u32]| pair[1].wrapping_sub(pair[0]) as i32;
        let stride = list.get(..2).map_or(1, step);
        if list.windows(2).all(|pair| step(pair) == stride) {
            Self::Strided { start: list[0], stride, size: list.len() as u32 }
        } else {
            Self::Listed(list.into())
        }
    }

    /// How many there are.
    #[inline]
    pub fn size(&self) -> u32 {
        match self {
            Self::Strided { size, .. } => *size,
            Self::Listed(list) => list.len() as u32,
        }
    }

    /// The member at `rank`, which must be below the size.
    #[inline]
    pub fn at(&self, rank: u32) -> u32 {
        match self {
            Self::Strided { start, stride, .. } => start.wrapping_add(rank.wrapping_mul(*stride as u32)),
            Self::Listed(list) => list[rank as usize],
        }
    }

    /// The rank of `member`, if it is one.
    #[inline]
    pub fn rank_of(&self, member: u32) -> Option<u32> {
        match *self {
            Self::Strided { start, stride: 1, size } => member.checked_sub(start).filter(|&rank| rank < size),
            Self::Strided { start, stride, size } => {
                let (distance, stride) = (i64::from(member) - i64::from(start), i64::from(stride));
                u32::try_from(distance / stride).ok().filter(|&rank| rank < size && distance % stride == 0)
            }
            Self::Listed(ref list) => {
                list.iter().position(|&listed| listed == member).map(|rank| rank as u32)
            }
        }
    }

    /// The members in order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.size()).map(|rank| self.at(rank))
    }

    /// The members at ranks `start`, `start + stride` and so on, if those are `size` distinct ranks.
    pub fn select(&self, start: i32, stride: i32, size: i32) -> Option<Self> {
        let is_rank = |rank: i64| (0..i64::from(self.size())).contains(&rank);
        let stride = if size == 1 { 1 } else { stride };
        let last = i64::from(start) + i64::from(stride) * (i64::from(size) - 1);
        if size < 1 || stride == 0 || !is_rank(start.into()) || !is_rank(last) {
            return None;
        }
        let ranks = Self::Strided { start: start as u32, stride, size: size as u32 };
        Some(match self {
            Self::Strided { stride: own, .. } => {
                Self::Strided { start: self.at(start as u32), stride: own * stride, size: size as u32 }
            }
            Self::Listed(_) => Self::from_list(&ranks.iter().map(|rank| self.at(rank)).collect::<Vec<_>>()),
        })
    }
}

/// How a team's ranks are spread over hosts.
#[derive(Clone, Debug)]
pub struct HostMap {
    /// The ranks on each host, ascending. Hosts are in the order of their first ranks.
    hosts: Arc<[Members]>,
    /// Whether each host's ranks are consecutive.
    pub(crate) is_in_order: bool,
}

impl HostMap {
    /// All of `members` on one host.
    pub fn one_host(members: &Members) -> Self {
        Self { hosts: [Members::all(members.size())].into(), is_in_order: true }
    }

    /// `members` on the hosts that `host_of` names.
    pub fn new(members: &Members, host_of: impl Fn(u32) -> u32) -> Self {
        let mut indices = HashMap::new();
        let mut hosts: Vec<Vec<u32>> = Vec::new();
        for (rank, pe) in (0..).zip(members.iter()) {
            let index = *indices.entry(host_of(pe)).or_insert_with(|| {
                hosts.push(Vec::new());
                hosts.len() - 1
            });
            hosts[index].push(rank);
        }
        let is_in_order = hosts.iter().flatten().is_sorted();
        Self { hosts: hosts.iter().map(|ranks| Members::from_list(ranks)).collect(), is_in_order }
    }

    /// The number of hosts.
    pub fn count(&self) -> u32 {
        self.hosts.len() as u32
    }

    /// The ranks on the host at index `host`.
    pub(crate) fn ranks(&self, host: u32) -> &Members {
        &self.hosts[host as usize]
    }

    /// The index of the host that has `rank`, and the rank's index on that host.
    pub(crate) fn place(&self, rank: u32) -> (u32, u32) {
        let on_host = |host| Some((host, self.ranks(host).rank_of(rank)?));
        let begun = self.hosts.partition_point(|ranks| ranks.at(0) <= rank) as u32;
        (0..begun).rev().find_map(on_host).expect("every rank is on a host")
    }

    /// The ranks on some `hosts`, as the fewest runs of consecutive ones, in ascending order.
    pub(crate) fn runs(&self, hosts: Range<u32>) -> Vec<Range<u32>> {
        if self.is_in_order {
            let last = self.ranks(hosts.end - 1);
            return vec![Range { start: self.ranks(hosts.start).at(0), end: last.at(0) + last.size() }];
        }
        let mut ranks: Vec<u32> = hosts.flat_map(|host| self.ranks(host).iter()).collect();
        ranks.sort_unstable();
        ranks.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selections_follow_the_split_rules() {
        let parent = Members::from_list(&[1, 2, 4, 8, 9]);
        let selected = |start, stride, size| {
            parent.select(start, stride, size).map(|team| team.iter().collect::<Vec<_>>())
        };
        assert_eq!(selected(4, -2, 3), Some(vec![9, 4, 1]));
        assert_eq!(selected(3, 0, 1), Some(vec![8]));
        assert_eq!(
            [selected(0, 0, 2), selected(0, 2, 4), selected(-1, 1, 1), selected(0, 1, 0)],
            [const { None }; 4]
        );
        let reversed = Members::all(9).select(8, -2, 5).unwrap().select(1, 2, 2).unwrap();
        assert_eq!([6, 2, 4, 8].map(|pe| reversed.rank_of(pe)), [Some(0), Some(1), None, None]);
    }
}
