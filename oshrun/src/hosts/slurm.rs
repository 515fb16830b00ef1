//! The nodes of a Slurm allocation, from the variables that `salloc` and `sbatch` set.

use std::collections::HashMap;

use super::entry::{self, Count, Entry};
use super::{Allocation, HostList, MAX_HOSTS, Variables, quoted, too_many};
use crate::Mistake;

/// The allocation that this process runs in, if any.
pub fn allocation(get: Variables) -> Result<Option<Allocation>, Mistake> {
    if get("SLURM_JOB_ID").or(get("SLURM_JOBID")).or(get("SLURM_JOB_ID_HET_GROUP_0")).is_none() {
        return Ok(None);
    }
    // Each component of a heterogeneous job has variables of its own.
    let suffix = |component| format!("_HET_GROUP_{component}");
    let has_nodes = |suffix: &String| get(&format!("SLURM_JOB_NODELIST{suffix}")).is_some();
    let suffixes: Vec<_> = (0..).map(suffix).take_while(has_nodes).collect();
    let (mut hosts, mut components) = (HostList::default(), HashMap::new());
    for (component, suffix) in
        (0..).zip(&suffixes).map(|(n, it)| (Some(n), &**it)).chain(suffixes.is_empty().then_some((None, "")))
    {
        let Some(nodes) = nodes(&|name| get(&format!("{name}{suffix}")))? else { return Ok(None) };
        for (name, slots) in nodes {
            components.extend(component.map(|component| (name.to_ascii_lowercase(), component)));
            hosts
                .add(Entry { name, user: None, count: Some(Count::Slots(slots)), max_slots: None })
                .map_err(Mistake)?;
        }
    }
    Ok(Some(Allocation { hosts: hosts.finish().map_err(Mistake)?, slurm: Some(components) }))
}

/// The nodes of a job or of one of its components, each with its slots.
fn nodes(get: Variables) -> Result<Option<Vec<(String, u32)>>, Mistake> {
    let found =
        ["SLURM_JOB_NODELIST", "SLURM_NODELIST"].into_iter().find_map(|name| Some((name, get(name)?)));
    let Some((variable, list)) = found else { return Ok(None) };
    let names = expand_nodes(&list).map_err(|why| Mistake(format!("{variable}: {why}")))?;

    // Within a step, such as `srun --pty bash`, the task counts may cover only that step's nodes.
    for variable in ["SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"] {
        let Some(counts) = get(variable) else { continue };
        let counts = expand_counts(&counts).map_err(|why| Mistake(format!("{variable}: {why}")))?;
        if counts.len() == names.len() {
            return Ok(Some(names.into_iter().zip(counts).collect()));
        }
    }
    let nodes = names.len();
    Err(Mistake(format!(
        "SLURM_TASKS_PER_NODE does not give a count for each of the {nodes} nodes in {variable}"
    )))
}

/// Expands `login,rack[1-2]n[08-10,15]`.
pub fn expand_nodes(list: &str) -> Result<Vec<String>, String> {
    let mut in_brackets = false;
    let between_patterns = |c| {
        in_brackets = c == '[' || (in_brackets && c != ']');
        c == ',' && !in_brackets
    };
    let mut names = Vec::new();
    for pattern in list.trim().split(between_patterns) {
        names.extend(expand_pattern(pattern, MAX_HOSTS - names.len())?);
    }
    Ok(names)
}

fn expand_pattern(pattern: &str, room: usize) -> Result<Vec<String>, String> {
    let mut stems = vec![String::new()];
    let mut rest = pattern;
    while let Some((text, bracketed)) = rest.split_once('[') {
        let (ranges, tail) =
            bracketed.split_once(']').ok_or_else(|| format!("{} lacks a ']'", quoted(pattern)))?;
        let numbers = expand_ranges(ranges, room / stems.len())?;
        let longer = stems.iter().flat_map(|stem| numbers.iter().map(move |n| format!("{stem}{text}{n}")));
        // Checking each stem stops an overlong name before it is copied a million times.
        stems = longer.map(|stem| entry::host_name(&stem)).collect::<Result<_, _>>()?;
        rest = tail;
    }
    if stems.len() > room {
        return Err(too_many());
    }
    stems.into_iter().map(|stem| entry::host_name(&(stem + rest))).collect()
}

/// Expands `08-10,15`, keeping leading zeros.
fn expand_ranges(ranges: &str, room: usize) -> Result<Vec<String>, String> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        let width = low.len();
        let (low, high) = match (low.parse::<u64>(), high.parse::<u64>()) {
            (Ok(low), Ok(high)) if low <= high && width <= 20 => (low, high),
            _ => return Err(format!("{} is not a range of node numbers", quoted(range))),
        };
        if high - low >= (room - numbers.len()) as u64 {
            return Err(too_many());
        }
        numbers.extend((low..=high).map(|number| format!("{number:0width$}")));
    }
    Ok(numbers)
}

/// Expands `4(x2),1` to 4, 4, 1.
pub fn expand_counts(list: &str) -> Result<Vec<u32>, String> {
    let mut counts = Vec::new();
    for item in list.trim().split(',') {
        let (count, times) =
            item.strip_suffix(')').and_then(|item| item.split_once("(x")).unwrap_or((item, "1"));
        let times: usize =
            times.parse().map_err(|_| format!("{} is not COUNT or COUNT(xNODES)", quoted(item)))?;
        if times > MAX_HOSTS - counts.len() {
            return Err(too_many());
        }
        counts.extend(std::iter::repeat_n(entry::slot_count(count)?, times));
    }
    Ok(counts)
}
