//! The hosts that a job runs on, and how each is reached.

use super::launch::Method;
use crate::hosts::{self, Host};
use crate::options::Options;
use crate::placement::RankMap;
use crate::{Result, sys};

pub struct JobHosts {
    pub hosts: Vec<Host>,
    /// The host that oshrun itself serves.
    pub local: Option<u32>,
    pub method: Method,
    /// The placement, unless it depends on what the hosts turn out to have.
    pub ranks: Option<RankMap>,
}

fn is_this_host(host: &Host, own_name: &str) -> bool {
    let names = ["localhost", "127.0.0.1", "::1", own_name, own_name.split('.').next().unwrap_or_default()];
    host.user.is_none() && names.iter().any(|name| name.eq_ignore_ascii_case(&host.name))
}

impl JobHosts {
    pub fn new(options: &Options) -> Result<Self> {
        let own_name = sys::host_name();
        let allocation = hosts::slurm_allocation()?;
        let method = match (&options.launch_agent, &allocation) {
            (Some(command), _) => Method::Custom(command.clone()),
            (None, Some(_)) => Method::Srun,
            (None, None) => Method::Ssh,
        };
        let listed =
            (!options.host.is_empty()).then(|| hosts::parse_list(&options.host.join(","))).transpose()?;
        let filed = options.hostfile.as_deref().map(hosts::read_hostfile).transpose()?;
        let mut hosts = match (listed, filed) {
            (Some(listed), Some(filed)) => select(filed, &listed)?,
            (Some(hosts), None) | (None, Some(hosts)) => hosts,
            (None, None) => match allocation {
                Some(allocation) => allocation.hosts,
                None => vec![Host { name: own_name.clone(), user: None, slots: None, max_slots: None }],
            },
        };

        if let Method::Ssh = method {
            merge_own_names(&mut hosts, &own_name);
        }

        // Leave out the hosts that will get no PE: they need not even be up.
        let request = options.placement();
        let mut ranks = None;
        if hosts.iter().any(|host| request.needs_topology(host)) {
            hosts.retain(|host| host.max_slots != Some(0));
            let mut wanted = request.pes.unwrap_or(u32::MAX);
            hosts.retain(|host| {
                let is_needed = wanted > 0;
                wanted = wanted.saturating_sub(u32::from(host.slots != Some(0)));
                is_needed
            });
        } else {
            let ranks = ranks.insert(request.place(&hosts, |_, _| 1)?);
            let mut counts = ranks.counts.iter();
            hosts.retain(|_| counts.next().is_some_and(|&count| count > 0));
            ranks.counts.retain(|&count| count > 0);
        }

        // Under Slurm, only a job step gets a node's share of the allocation, so all hosts are reached alike.
        let local = hosts.iter().position(|host| is_this_host(host, &own_name));
        let local = local.filter(|_| hosts.len() == 1 || !matches!(method, Method::Srun));
        Ok(Self { hosts, local: local.map(|index| index as u32), method, ranks })
    }
}

/// The hosts of a hostfile that `-H` names. A count in `-H` replaces the file's.
fn select(filed: Vec<Host>, listed: &[Host]) -> Result<Vec<Host>> {
    let pick = |wanted: &Host| {
        let host = filed.iter().find(|host| host.name.eq_ignore_ascii_case(&wanted.name));
        let host = host.ok_or_else(|| format!("-H names {}, which is not in the hostfile", wanted.name))?;
        Ok(Host { slots: wanted.slots.filter(|&slots| slots > 1).or(host.slots), ..host.clone() })
    };
    listed.iter().map(pick).collect()
}

/// Makes one host of this host's several names, such as `localhost` and its own.
fn merge_own_names(hosts: &mut Vec<Host>, own_name: &str) {
    let Some(first) = hosts.iter().position(|host| is_this_host(host, own_name)) else { return };
    let aliases: Vec<_> = hosts.extract_if(first + 1.., |host| is_this_host(host, own_name)).collect();
    let add = |ours: Option<u32>, theirs: Option<u32>| Some(ours?.saturating_add(theirs?));
    for alias in aliases {
        hosts[first].slots = add(hosts[first].slots, alias.slots);
        hosts[first].max_slots = add(hosts[first].max_slots, alias.max_slots);
    }
}
