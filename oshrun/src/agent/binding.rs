//! Shares a host's processors out among its PEs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rustix::thread::CpuSet;

use crate::cores::CoreList;
use crate::placement::{Binding, Level};

pub type Cpus = BTreeSet<usize>;

/// The processors that this process may use.
pub fn allowed() -> Cpus {
    let mask = rustix::thread::sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&cpu| mask.is_set(cpu)).collect()
}

/// Divides `allowed` into its cores, its sockets or another level.
pub fn divide(allowed: &Cpus, level: Level) -> Vec<Cpus> {
    let (mut rest, mut parts) = (allowed.clone(), Vec::new());
    while let Some(first) = rest.pop_first() {
        let unknown =
            || if matches!(level, Level::Core | Level::L2Cache) { Cpus::new() } else { rest.clone() };
        let mut part = &siblings(first, level).unwrap_or_else(unknown) & &rest;
        rest = &rest - &part;
        part.insert(first);
        parts.push(part);
    }
    parts
}

/// The `unit`s of each socket, which is how a [`CoreList`] counts them.
pub fn sockets(allowed: &Cpus, unit: Level) -> Vec<Vec<Cpus>> {
    let units =
        |socket: &Cpus| divide(socket, Level::Core).iter().flat_map(|core| divide(core, unit)).collect();
    divide(allowed, Level::Socket).iter().map(units).collect()
}

/// The processors that `list` names among `sockets`.
pub fn select(list: &CoreList, sockets: &[Vec<Cpus>]) -> Result<Cpus, String> {
    Ok(list.select(sockets)?.into_iter().flatten().collect())
}

fn siblings(cpu: usize, level: Level) -> Option<Cpus> {
    let folder = format!("/sys/devices/system/cpu/cpu{cpu}");
    let file = match level {
        Level::Thread => return Some(Cpus::new()),
        Level::Core => "topology/thread_siblings_list".into(),
        Level::L2Cache => "cache/index2/shared_cpu_list".into(),
        Level::L3Cache => "cache/index3/shared_cpu_list".into(),
        Level::Numa => {
            let mut names =
                fs::read_dir(&folder).ok()?.flatten().flat_map(|entry| entry.file_name().into_string());
            names.find(|name| name.starts_with("node"))? + "/cpulist"
        }
        Level::Socket => "topology/core_siblings_list".into(),
        Level::Host => return None,
    };
    let mut cpus = Cpus::new();
    for range in fs::read_to_string(format!("{folder}/{file}")).ok()?.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

/// The processors of each of `pes`, on a host with `cpus` that `divide` divides. `None` leaves them unbound.
pub fn assign(
    binding: Binding,
    pes: usize,
    cpus: usize,
    divide: impl Fn(Level) -> Vec<Cpus>,
) -> Option<Vec<Cpus>> {
    let (run, width) = (binding.run as usize, binding.width.unwrap_or(1) as usize);
    if cpus == 0 || binding.to == Some(Level::Host) || (binding.to.is_none() && pes * width > cpus) {
        return None;
    }
    let mut units = divide(binding.unit);
    if binding.width.is_none() && pes < units.len() {
        // The kernel may number the cores of several sockets in turn. Each sort keeps the order of those before it.
        for parts in [Level::L3Cache, Level::Numa, Level::Socket].map(&divide) {
            units.sort_by_cached_key(|unit| parts.iter().position(|part| !part.is_disjoint(unit)));
        }
    }
    // A PE with several cores takes them side by side, and so cannot be confined to one.
    let spread = if width > 1 && matches!(binding.spread, Level::Thread | Level::Core) {
        Level::Host
    } else {
        binding.spread
    };
    let within = |domain: &Cpus| units.iter().filter(|unit| !unit.is_disjoint(domain)).collect();
    let domains: Vec<Vec<&Cpus>> = divide(spread).iter().map(within).collect();
    let targets = binding.to.map(&divide);

    let (domain_of, mut counts) = (|pe| pe / run % domains.len(), vec![0; domains.len()]);
    (0..pes).for_each(|pe| counts[domain_of(pe)] += 1);
    let equal_share =
        domains.iter().zip(&counts).filter_map(|(domain, &count)| domain.len().checked_div(count)).min();
    let width = if binding.width.is_none() { equal_share.filter(|&share| share > 0)? } else { width };

    let mut placed = vec![0; domains.len()];
    let places = (0..pes).map(domain_of).map(|index| {
        let (domain, turn) = (&domains[index], placed[index]);
        placed[index] += 1;
        // Equal shares are spaced evenly, so that they end where the sockets do whenever that is possible.
        let first = if binding.width.is_none() { turn * domain.len() / counts[index] } else { turn * width };
        let own = (first..first + width).flat_map(|unit| domain[unit % domain.len()]).copied().collect();
        (targets.is_some() || first + width <= domain.len()).then_some(own)
    });
    let mut places: Vec<Cpus> = places.collect::<Option<_>>()?;
    if let Some(level) = binding.order {
        places = in_turn(places, &divide(level));
    }
    let Some(targets) = targets else { return Some(places) };
    let around = |own: &Cpus| targets.iter().filter(|it| !it.is_disjoint(own)).flatten().copied().collect();
    Some(places.iter().map(around).collect())
}

/// Orders `places` so that each of `domains` has one in turn.
fn in_turn(places: Vec<Cpus>, domains: &[Cpus]) -> Vec<Cpus> {
    let mut seen = vec![0; domains.len()];
    let keyed = places.into_iter().map(|place| {
        let domain = domains.iter().position(|domain| !domain.is_disjoint(&place)).unwrap_or(0);
        seen[domain] += 1;
        ((seen[domain], domain), place)
    });
    keyed.collect::<BTreeMap<_, _>>().into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placement::Request;

    /// Two sockets of two cores, where processors `n` and `n + 4` share a core.
    fn bind(spread: Level, run: u32, width: u32, to: Option<Level>, pes: usize) -> Option<Vec<Vec<usize>>> {
        let unit = to.filter(|&to| to == Level::Thread).unwrap_or(Level::Core);
        bind_as(Binding { spread, run, unit, width: Some(width), is_ordered: false, to, order: None }, pes)
    }

    fn bind_as(binding: Binding, pes: usize) -> Option<Vec<Vec<usize>>> {
        let divide = |level| {
            let part = |cpu: usize| match level {
                Level::Thread => cpu,
                Level::Core => cpu % 4,
                Level::Host => 0,
                _ => cpu % 4 / 2,
            };
            (0..=part(7)).map(|index| (0..8).filter(|&cpu| part(cpu) == index).collect()).collect()
        };
        let shares = assign(binding, pes, 8, divide)?;
        Some(shares.into_iter().map(Vec::from_iter).collect())
    }

    #[test]
    fn each_pe_gets_a_core_while_there_are_enough() {
        assert_eq!(bind(Level::Host, 1, 1, None, 3).unwrap(), [[0, 4], [1, 5], [2, 6]]);
        assert_eq!(bind(Level::Host, 1, 1, None, 5), None);
        assert_eq!(bind(Level::Host, 1, 1, Some(Level::Core), 5).unwrap()[4], [0, 4]);
        assert_eq!(bind(Level::Host, 1, 1, Some(Level::Host), 2), None);
    }

    #[test]
    fn by_default_each_pe_gets_an_equal_share_of_cores_that_are_near_each_other() {
        // Two sockets of four cores, of which the first has the even ones.
        let divide = |level| match level {
            Level::Core => (0..8).map(|cpu| Cpus::from([cpu])).collect(),
            Level::Host => vec![(0..8).collect()],
            _ => (0..2).map(|first| (first..8).step_by(2).collect()).collect(),
        };
        let shares = |spread, pes| {
            let binding = Binding { spread, ..Request::default().binding() };
            assign(binding, pes, 8, divide).map(|all| all.into_iter().map(Vec::from_iter).collect::<Vec<_>>())
        };
        assert_eq!(shares(Level::Host, 1).unwrap(), [Vec::from_iter(0..8)]);
        assert_eq!(shares(Level::Host, 2).unwrap(), [[0, 2, 4, 6], [1, 3, 5, 7]]);
        assert_eq!(shares(Level::Host, 3).unwrap(), [[0, 2], [4, 6], [3, 5]]);
        assert_eq!(shares(Level::Host, 6).unwrap(), [[0], [2], [4], [1], [3], [5]]);
        assert_eq!(shares(Level::Socket, 3).unwrap(), [[0, 2], [1, 3], [4, 6]]);
        assert_eq!(shares(Level::Host, 9), None);
    }

    #[test]
    fn pes_are_spread_over_sockets_in_turn_or_in_runs() {
        assert_eq!(bind(Level::Socket, 1, 1, None, 3).unwrap(), [[0, 4], [2, 6], [1, 5]]);
        assert_eq!(bind(Level::Socket, 2, 1, None, 3).unwrap(), [[0, 4], [1, 5], [2, 6]]);
        assert_eq!(bind(Level::Numa, 1, 1, Some(Level::Socket), 2).unwrap(), [[0, 1, 4, 5], [2, 3, 6, 7]]);
    }

    #[test]
    fn pes_are_numbered_by_a_level_after_they_are_placed() {
        let first_cpus = |run, order| {
            let binding =
                Binding { spread: Level::Socket, run, width: Some(1), order, ..Request::default().binding() };
            bind_as(binding, 4).unwrap().iter().map(|cpus| cpus[0]).collect::<Vec<_>>()
        };
        assert_eq!(first_cpus(1, Some(Level::Core)), [0, 1, 2, 3]);
        assert_eq!(first_cpus(2, Some(Level::Socket)), [0, 2, 1, 3]);
    }

    #[test]
    fn a_pe_can_have_several_cores_or_one_thread() {
        assert_eq!(bind(Level::Core, 1, 2, None, 2).unwrap(), [[0, 1, 4, 5], [2, 3, 6, 7]]);
        assert_eq!(bind(Level::Core, 1, 1, Some(Level::Thread), 5).unwrap(), [[0], [1], [2], [3], [4]]);
    }
}
