//! Which of UCX's transports and devices a PE uses.
//!
//! UCX's TCP transport stores wherever a sender says, in the whole process, so it is opened only for a user who asks. And a
//! PE takes one adapter: UCX does not order operations on different ones, and does not say which it has used.

use crate::transport::{Adapter, adapters};

/// How the names of UCX's RDMA transports begin.
const RDMA: [&str; 5] = ["rc", "dc", "ud", "srd", "ugni"];

/// Whether a transport, or a resource such as `rc_verbs/mlx5_0:1`, is one of RDMA.
pub fn is_rdma(resource: &str) -> bool {
    RDMA.iter().any(|start| resource.starts_with(start))
}

pub fn is_tcp(resource: &str) -> bool {
    resource.starts_with("tcp")
}

/// Whether `transports`, a value of `UCX_TLS`, asks for TCP by name.
pub fn names_tcp(transports: &str) -> bool {
    !transports.starts_with('^') && transports.split(',').any(|name| is_tcp(name.trim_start_matches('\\')))
}

/// The devices that the host's `local_pe`-th PE should keep, as a value of `UCX_NET_DEVICES`, if `resources` have RDMA and
/// more than those.
pub fn narrow(resources: &[String], adapters: &[Adapter], local_pe: u32, keeps_tcp: bool) -> Option<String> {
    let devices = |is_wanted: fn(&str) -> bool| -> Vec<&str> {
        let wanted = resources.iter().filter(|resource| is_wanted(resource));
        wanted.filter_map(|resource| Some(resource.split_once('/')?.1)).collect()
    };
    let (rdma, tcp) = (devices(is_rdma), devices(is_tcp));
    let port_of =
        |adapter: &Adapter| rdma.iter().find(|device| device.split(':').next() == Some(&adapter.name));
    let mut offered: Vec<_> = adapters.iter().filter(|adapter| port_of(adapter).is_some()).collect();
    // Adapters on another subnet may not reach those that the other PEs take.
    let subnet = offered.iter().rev().max_by_key(|adapter| &adapter.port).map(|first| first.subnet.clone());
    offered.retain(|adapter| Some(&adapter.subnet) == subnet.as_ref());
    let nearest = adapters::nearest(&offered, local_pe).and_then(|index| port_of(offered[index]));
    let chosen = *nearest.or(rdma.first())?;
    let kept = if keeps_tcp { &tcp[..] } else { &[] };
    (rdma.iter().any(|&device| device != chosen) || kept.len() < tcp.len())
        .then(|| [&[chosen], kept].concat().join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pe_keeps_its_nearest_adapter_on_the_first_subnet_and_tcp_only_if_asked() {
        let adapter = |(name, distance, subnet): (&str, u32, &str)| Adapter {
            name: name.into(),
            distance,
            subnet: subnet.into(),
            ..Adapter::default()
        };
        let adapters = [("mlx5_0", 20, "a"), ("mlx5_1", 12, "a"), ("mlx5_2", 10, "b")].map(adapter);
        let narrow = |resources: &str, keeps_tcp| {
            narrow(&resources.split(' ').map(String::from).collect::<Vec<_>>(), &adapters, 0, keeps_tcp)
        };
        let all = "dc_mlx5/mlx5_0:1 dc_mlx5/mlx5_1:1 dc_mlx5/mlx5_2:1 self/memory tcp/eth0";
        assert_eq!(narrow(all, false).unwrap(), "mlx5_1:1");
        assert_eq!(narrow(all, true).unwrap(), "mlx5_1:1,eth0");
        assert_eq!(narrow("rc_verbs/mlx5_0:1 tcp/eth0", false).unwrap(), "mlx5_0:1");
        assert_eq!(narrow("rc_verbs/mlx5_0:1 ud_verbs/mlx5_0:1 self/memory", false), None);
        assert_eq!(narrow("self/memory tcp/eth0", false), None);
    }

    #[test]
    fn only_a_list_that_has_tcp_names_it() {
        assert!(["tcp", "self,tcp", "rc,tcp:aux", "\\tcp"].into_iter().all(names_tcp));
        assert!(!["", "all", "^sm", "^tcp", "^sm,tcp", "rc"].into_iter().any(names_tcp));
    }
}
