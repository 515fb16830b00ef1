//! The least time that the links allow for each case: that of the best schedule known to us.

use spml_net::simulation::Links;

use crate::cases::{Case, Operation};

/// The seconds that `case` needs on so many `hosts` of `each` PEs.
pub fn limit(case: &Case, links: Links, hosts: u32, each: u32) -> f64 {
    let [latency, gap] = [links.latency, links.gap].map(|time| time.as_secs_f64());
    // The time for one short message to reach each number of hosts, by the best radix in each round.
    let mut spread = vec![0.0; 2];
    for count in 2..=hosts as usize {
        let with_radix = |radix: usize| latency + (radix - 1) as f64 * gap + spread[count.div_ceil(radix)];
        spread.push((2..=count).map(with_radix).fold(f64::INFINITY, f64::min));
    }
    let (step, words, each) = (spread[hosts as usize], case.words as f64, f64::from(each));
    let (others, len) = (f64::from(hosts - 1), 8.0 * words);
    let far = others / f64::from(hosts);
    let sending = |bytes: f64, rounds: f64| rounds * latency + bytes / links.bytes_per_second;
    match case.operation {
        Operation::Barrier | Operation::Split | Operation::Allocate => step,
        Operation::Broadcast | Operation::Reduce | Operation::Scan if case.words == 1 => step,
        Operation::Broadcast => sending(len, 3.0),
        Operation::Reduce | Operation::Scan => sending(2.0 * far * len, 2.0),
        Operation::Fcollect | Operation::Collect => sending(others * each * len, 1.0).max(step),
        // Bruck's algorithm, which with a radix of all the hosts is the direct exchange.
        Operation::Alltoall => (2..=hosts)
            .map(|radix| {
                let message = f64::from(hosts.div_ceil(radix)) * each * each * len / links.bytes_per_second;
                f64::from((hosts - 1).ilog(radix) + 1) * (latency + f64::from(radix - 1) * message.max(gap))
            })
            .fold(f64::INFINITY, f64::min),
        Operation::ReduceScatter => sending(others * each * len, 1.0),
        Operation::Alltoallv => sending(others * each * each * len, 1.0) + 2.0 * step,
        Operation::Halo => step + latency,
        // An update needs 3 bytes to name its word among a host's. A fetch needs those, and 8 in return.
        Operation::Histogram => sending(3.0 * words * each * far, 1.0) + step,
        Operation::Gather => sending(11.0 * words * each * far, 2.0),
    }
}
