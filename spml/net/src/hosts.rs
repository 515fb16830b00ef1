//! Which PE is each sender's gateway to each host.
//!
//! A sender always uses the same gateway, which keeps its records in order. Senders take turns over a host's PEs,
//! which spreads the work. Between hosts of one size the n-th PE of each is the other's gateway, so a PE has one
//! connection for each host, used both ways.

use rustc_hash::FxHashMap;

/// A record has room for this many PEs of a host. A larger host counts as several.
pub const MAX_HOST_SIZE: usize = 4096;

/// It is the same on every PE.
pub struct Hosts {
    /// Each PE's host, and its index there.
    places: Vec<(u32, u16)>,
    members: Vec<Vec<u32>>,
    /// For each host, how many PEs the earlier hosts have.
    earlier: Vec<usize>,
}

impl Hosts {
    pub fn new(n_pes: u32, host_of: impl Fn(u32) -> u64) -> Hosts {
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
        let places = (0..n_pes).map(place).collect();
        let earlier = members.iter().scan(0, |sum, pes| Some(std::mem::replace(sum, *sum + pes.len())));
        Hosts { places, earlier: earlier.collect(), members }
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The PEs of the host of `pe`, by index.
    pub fn members(&self, pe: u32) -> &[u32] {
        &self.members[self.places[pe as usize].0 as usize]
    }

    /// The PE that applies the records of `sender` for `pe`.
    pub fn gateway(&self, sender: u32, pe: u32) -> u32 {
        let ((home, index), members) = (self.places[sender as usize], self.members(pe));
        members[(self.earlier[home as usize] + usize::from(index)) % members.len()]
    }

    /// The number by which records name `pe`.
    pub fn index(&self, pe: u32) -> u16 {
        self.places[pe as usize].1
    }

    /// How many bits an index takes on the host of `pe`.
    pub fn index_bits(&self, pe: u32) -> u32 {
        self.members(pe).len().next_power_of_two().ilog2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gateways_pair_up_between_equal_hosts_however_pes_are_numbered() {
        for host_of in [|pe| u64::from(pe / 4), |pe| u64::from(pe % 3)] {
            let hosts = Hosts::new(12, host_of);
            for (me, pe) in (0..12).flat_map(|me| (0..12).map(move |pe| (me, pe))) {
                let gateway = hosts.gateway(me, pe);
                assert_eq!(hosts.members(gateway)[usize::from(hosts.index(pe))], pe);
                assert_eq!(hosts.gateway(gateway, me), me);
            }
        }
    }

    #[test]
    fn lone_senders_spread_over_a_large_host() {
        let gateway = |me| Hosts::new(8, |pe| u64::from(pe.min(4))).gateway(me, 7);
        assert_eq!([0, 1, 2, 3].map(gateway), [4, 5, 6, 7]);
    }

    #[test]
    fn a_host_too_large_for_a_record_is_split() {
        let hosts = Hosts::new(5001, |_| 0);
        assert_eq!((hosts.count(), hosts.index(5000), hosts.members(5000)[0]), (2, 904, 4096));
    }
}
