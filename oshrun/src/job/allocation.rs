//! The hosts that a job runs on, how each is reached, and which PEs it gets.

use std::collections::HashMap;
use std::env;
use std::net::IpAddr;

use super::launch::Method;
use crate::cores::CoreList;
use crate::hosts::{self, Allocation, Host, Rank};
use crate::options::{Options, Section};
use crate::placement::{Level, MAX_PES, MAX_PES_PER_HOST, RankMap, Request};
use crate::{Mistake, Result};

pub struct JobHosts {
    pub hosts: Vec<Host>,
    /// The host that oshrun itself serves.
    pub local: Option<u32>,
    pub method: Method,
    pub request: Request,
    /// Each section's number of PEs, if it gives one.
    pes: Vec<Option<u32>>,
    candidates: Candidates,
}

/// Where PEs may go. The numbers are indices into [`JobHosts::hosts`].
enum Candidates {
    /// Each section's hosts, with the room that they offer it.
    Lists(Vec<Vec<(u32, Host)>>),
    /// Each rank's line in a rank file.
    Ranks(Vec<(u32, Option<CoreList>)>),
}

/// The names that oshrun's own host goes by.
struct OwnNames(Vec<String>);

impl OwnNames {
    fn new(allocation: Option<&Allocation>) -> Self {
        let label = |name: &str| name.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let own = modex::host_name();
        let mut names = vec![own.clone(), label(&own), "localhost".into(), "127.0.0.1".into(), "::1".into()];
        // A scheduler may add the domain, and runs a job script on the job's host if there is only one.
        if let Some(Allocation { hosts, slurm: None }) = allocation {
            let is_own = |name: &String| {
                hosts.len() == 1 || (label(name) == label(&own) && name.parse::<IpAddr>().is_err())
            };
            names.extend(hosts.iter().map(|host| host.name.clone()).filter(is_own));
        }
        Self(names)
    }

    fn have(&self, host: &Host) -> bool {
        host.user.is_none() && self.0.iter().any(|name| name.eq_ignore_ascii_case(&host.name))
    }

    /// Makes one host of those that are this one.
    fn merge(&self, hosts: &mut Vec<Host>) {
        let Some(first) = hosts.iter().position(|host| self.have(host)) else { return };
        let aliases: Vec<_> = hosts.extract_if(first + 1.., |host| self.have(host)).collect();
        let add = |ours: Option<u32>, theirs: Option<u32>| Some(ours?.saturating_add(theirs?));
        for alias in aliases {
            hosts[first].slots = add(hosts[first].slots, alias.slots);
            hosts[first].max_slots = add(hosts[first].max_slots, alias.max_slots);
        }
    }
}

/// Each section's hosts. One that names none has the first section's, and the first has `default`.
fn lists(options: &Options, default: Vec<Host>) -> Result<Vec<Vec<Host>>, Mistake> {
    let (mut lists, mut first_file) = (Vec::<Vec<Host>>::new(), None);
    for Section { host, hostfile, .. } in options.sections() {
        let listed = (!host.is_empty()).then(|| hosts::parse_list(&host.join(","))).transpose()?;
        let filed = hostfile.as_deref().map(hosts::read_hostfile).transpose()?;
        let first_file = first_file.get_or_insert_with(|| filed.clone());
        lists.push(match (listed, filed) {
            (Some(listed), filed) => match filed.as_ref().or(first_file.as_ref()) {
                Some(filed) => select(filed, &listed)?,
                None => listed,
            },
            (None, Some(filed)) => filed,
            (None, None) => lists.first().unwrap_or(&default).clone(),
        });
    }
    Ok(lists)
}

/// The hosts of a hostfile that `-H` names. A count in `-H` replaces the file's.
fn select(filed: &[Host], listed: &[Host]) -> Result<Vec<Host>, Mistake> {
    let filed: HashMap<_, _> = filed.iter().map(|host| (host.name.to_ascii_lowercase(), host)).collect();
    let pick = |wanted: &Host| {
        let missing = || Mistake(format!("-H names {}, which is not in the hostfile", wanted.name));
        let &host = filed.get(&wanted.name.to_ascii_lowercase()).ok_or_else(missing)?;
        Ok(Host { slots: wanted.slots.filter(|&slots| slots > 1).or(host.slots), ..host.clone() })
    };
    listed.iter().map(pick).collect()
}

impl JobHosts {
    pub fn new(options: &Options) -> Result<Self> {
        // What a scheduler has set is no mistake of the user's.
        let allocation = hosts::allocation(&|name| env::var(name).ok()).map_err(|error| error.0)?;
        let own = OwnNames::new(allocation.as_ref());
        let (granted, slurm) = allocation.map(|it| (it.hosts, it.slurm)).unzip();
        let method = match (&options.launch_agent, slurm.flatten()) {
            (Some(command), _) => Method::Custom(command.clone()),
            (None, Some(components)) => Method::Srun(components),
            (None, None) => Method::Ssh,
        };
        let here = Host { name: own.0[0].clone(), user: None, slots: None, max_slots: None };
        let mut lists = lists(options, granted.unwrap_or(vec![here]))?;
        let (request, has_aliases) = (options.placement()?, matches!(method, Method::Ssh));
        for list in &mut lists {
            list.retain(|host| !(request.map.no_local && own.have(host)));
            if list.is_empty() {
                return Err(Mistake("--nolocal leaves no host".into()).into());
            } else if has_aliases {
                own.merge(list);
            }
        }

        let (mut hosts, mut indices) = (Vec::<Host>::new(), HashMap::new());
        let mut index = |host: &Host| {
            let key = (!has_aliases || !own.have(host)).then(|| host.name.to_ascii_lowercase());
            let index = *indices.entry(key).or_insert(hosts.len());
            hosts.extend((index == hosts.len()).then(|| host.clone()));
            let is_same = hosts[index].user == host.user;
            is_same
                .then_some(index as u32)
                .ok_or_else(|| Mistake(format!("{} is named for two users", host.name)))
        };
        let candidates = match &request.map.rankfile {
            Some(path) => {
                let ranks = hosts::read_rankfile(path, &lists[0])?.into_iter();
                Candidates::Ranks(
                    ranks.map(|Rank { host, cores }| Ok((index(&host)?, cores))).collect::<Result<_>>()?,
                )
            }
            None => {
                let mut list =
                    |list: Vec<_>| list.into_iter().map(|host| Ok((index(&host)?, host))).collect();
                Candidates::Lists(lists.into_iter().map(&mut list).collect::<Result<_>>()?)
            }
        };
        let pes = options.sections().map(|section| section.pes).collect();
        let mut job = Self { hosts, local: None, method, request, pes, candidates };
        job.drop_idle_hosts()?;

        // Under Slurm, only a job step gets a node's share of the allocation, so all hosts are reached alike.
        let local = job.hosts.iter().position(|host| own.have(host)).map(|index| index as u32);
        job.local = local.filter(|_| job.hosts.len() == 1 || !matches!(job.method, Method::Srun(_)));
        Ok(job)
    }

    /// Leaves out the hosts that are sure to get no PE: they need not even be up.
    fn drop_idle_hosts(&mut self) -> Result<(), Mistake> {
        let mut is_needed = vec![false; self.hosts.len()];
        let mut need = |host: u32| is_needed[host as usize] = true;
        let most_pes =
            self.pes.iter().map(|pes| pes.map(|pes| pes as usize)).sum::<Option<_>>().unwrap_or(usize::MAX);
        match &self.candidates {
            Candidates::Lists(lists)
                if lists.iter().flatten().any(|(_, it)| self.request.needs_topology(it)) =>
            {
                // Every host has at least one slot.
                lists.iter().flat_map(|list| list.iter().take(most_pes)).for_each(|it| need(it.0));
            }
            _ => self.place(|_, _| 1)?.iter().flat_map(|ranks| &ranks.0).for_each(|share| need(share.host)),
        }
        let mut kept = 0..;
        let new: Vec<Option<u32>> = is_needed.iter().map(|&it| if it { kept.next() } else { None }).collect();
        let renumber = |host: &mut u32| new[*host as usize].map(|index| *host = index).is_some();
        match &mut self.candidates {
            Candidates::Lists(lists) => {
                lists.iter_mut().for_each(|list| list.retain_mut(|it| renumber(&mut it.0)))
            }
            Candidates::Ranks(ranks) => {
                ranks.truncate(most_pes);
                ranks.retain_mut(|it| renumber(&mut it.0));
            }
        }
        let mut is_needed = is_needed.into_iter();
        self.hosts.retain(|_| is_needed.next() == Some(true));
        Ok(())
    }

    /// Places each section, given how many of a level each host has.
    pub fn place(&self, topology: impl Fn(u32, Level) -> u32) -> Result<Vec<RankMap>, Mistake> {
        let (mut placed, mut maps) = (vec![0; self.hosts.len()], Vec::new());
        match &self.candidates {
            Candidates::Lists(lists) => {
                for (&pes, list) in self.pes.iter().zip(lists) {
                    maps.push(self.request.place(pes, list, &mut placed, &topology)?);
                }
            }
            Candidates::Ranks(ranks) => {
                let hosts: Vec<u32> = ranks.iter().map(|rank| rank.0).collect();
                let too_few = || Mistake(format!("the rank file has lines for only {} PEs", hosts.len()));
                let (mut rest, counted) =
                    (&hosts[..], self.pes.iter().flatten().map(|&pes| pes as usize).sum());
                for pes in &self.pes {
                    let pes = pes.map_or(hosts.len().saturating_sub(counted).max(1), |pes| pes as usize);
                    let section = rest.split_off(..pes).ok_or_else(too_few)?;
                    section.iter().for_each(|&host| placed[host as usize] += 1);
                    maps.push(RankMap::of(section));
                }
            }
        }
        if let Some((Host { name, .. }, count)) =
            self.hosts.iter().zip(&placed).find(|it| *it.1 > MAX_PES_PER_HOST)
        {
            return Err(Mistake(format!(
                "{count} PEs on {name} are over the limit of {MAX_PES_PER_HOST} a host"
            )));
        }
        match placed.iter().map(|&count| u64::from(count)).sum::<u64>() {
            pes if pes > MAX_PES.into() => Err(Mistake(format!("{pes} PEs are over the limit of {MAX_PES}"))),
            _ => Ok(maps),
        }
    }

    /// For each host, the cores that a rank file gives each of its PEs. It is empty if there is no such file.
    pub fn pinned(&self) -> Vec<Vec<Option<CoreList>>> {
        let Candidates::Ranks(ranks) = &self.candidates else { return Vec::new() };
        let mut pinned = vec![Vec::new(); self.hosts.len()];
        ranks.iter().for_each(|(host, cores)| pinned[*host as usize].push(cores.clone()));
        pinned
    }
}
