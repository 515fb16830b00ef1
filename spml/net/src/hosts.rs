//! Which PE is this one's gateway to each host.
//!
//! A sender always uses the same gateway, which keeps its records in order. Senders take turns over a host's PEs,
//! which spreads the work. Between hosts of one size the n-th PE of each is the other's gateway, so a PE has one
//! connection for each host, used both ways.

use rustc_hash::FxHashMap;

/// A record has room for this many PEs of a host. A larger host counts as several.
pub const MAX_HOST_SIZE: usize = 4096;

pub struct Hosts {
    /// Each PE's host, and its index there.
    places: Vec<(u32, u16)>,
    gateways: Vec<u32>,
    /// The PEs of this host, by index.
    pub local: Vec<u32>,
}

impl Hosts {
    pub fn new(me: u32, n_pes: u32, host_of: impl Fn(u32) -> u64) -> Hosts {
        let (mut latest, mut members) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
        let place = |pe| {
            let host = latest.entry(host_of(pe)).or_insert(usize::MAX);
            if members.get(*host).is_none_or(|pes| pes.len() == MAX_HOST_SIZE) {
                *host = members.len();
                members.push(Vec::new());
            }
            members[*host].push(pe);
            (*host as u32, members[*host].len() as u16 - 1)
        };
        let places: Vec<_> = (0..n_pes).map(place).collect();
        let (home, index) = places[me as usize];
        let turn = members[..home as usize].iter().map(Vec::len).sum::<usize>() + usize::from(index);
        let gateways = members.iter().map(|pes| pes[turn % pes.len()]).collect();
        Hosts { places, gateways, local: members.swap_remove(home as usize) }
    }

    pub fn count(&self) -> usize {
        self.gateways.len()
    }

    /// The PE that applies this one's records for `pe`.
    pub fn gateway(&self, pe: u32) -> u32 {
        self.gateways[self.places[pe as usize].0 as usize]
    }

    /// The number by which records name `pe`.
    pub fn index(&self, pe: u32) -> u16 {
        self.places[pe as usize].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gateways_pair_up_between_equal_hosts_however_pes_are_numbered() {
        for host_of in [|pe| u64::from(pe / 4), |pe| u64::from(pe % 3)] {
            let all: Vec<_> = (0..12).map(|me| Hosts::new(me, 12, host_of)).collect();
            for (me, pe) in (0..12).flat_map(|me| (0..12).map(move |pe| (me, pe))) {
                let gateway = all[me as usize].gateway(pe);
                let there = &all[gateway as usize];
                assert_eq!(there.local[usize::from(all[me as usize].index(pe))], pe);
                assert_eq!(there.gateway(me), me);
            }
        }
    }

    #[test]
    fn lone_senders_spread_over_a_large_host() {
        let gateway = |me| Hosts::new(me, 8, |pe| u64::from(pe.min(4))).gateway(7);
        assert_eq!([0, 1, 2, 3].map(gateway), [4, 5, 6, 7]);
    }

    #[test]
    fn a_host_too_large_for_a_record_is_split() {
        let hosts = Hosts::new(5000, 5001, |_| 0);
        assert_eq!((hosts.count(), hosts.index(5000), hosts.local[0]), (2, 904, 4096));
    }
}
