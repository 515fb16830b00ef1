//! Turns the options and the placement into what the agents are told.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, IsTerminal};

use super::allocation::JobHosts;
use crate::options::{Options, Section};
use crate::placement::RankMap;
use crate::protocol::{OsBytes, Plan, SectionPlan, Streams};
use crate::ranges::pes;
use crate::{Mistake, Result, sys};

/// The output that may be on its way from a host. A remote host's must fit in a socket's buffer, with a read or two
/// to spare, or stopping oshrun would look like a cut link.
const LOCAL_CREDIT: u32 = 1 << 20;
const REMOTE_CREDIT: u32 = 64 << 10;

/// The plan of a job whose sections have `maps`.
pub fn make(options: &Options, job_hosts: &JobHosts, maps: Vec<RankMap>) -> Result<Plan> {
    let (environment, pes) = (env::vars_os().collect(), maps.iter().map(RankMap::pes).sum());
    let reader_host = options.stdin.map(|rank| {
        let missing = || Mistake(format!("--stdin: there is no PE {rank} (the job has {pes} PEs)"));
        maps.iter().flat_map(RankMap::hosts).nth(rank as usize).ok_or_else(missing)
    });
    let is_local = job_hosts.local.is_some() && job_hosts.hosts.len() == 1;
    let streams = Streams {
        reader: options.stdin,
        // The PEs are not in the terminal's foreground group, so they cannot read it themselves.
        relay_input: job_hosts.local != reader_host.transpose()? || io::stdin().is_terminal(),
        merge: options.merge_stderr_to_stdout,
        raw: options.raw_output,
        folder: options.output_filename.as_ref().map(OsBytes::new),
        credit: if is_local { LOCAL_CREDIT } else { REMOTE_CREDIT },
        terminal: io::stdout().is_terminal(),
    };
    let section = |(section, ranks): (&Section, RankMap)| {
        let variables = job_hosts.method.withheld().chain(options.variables(section, &environment, pes)?);
        Ok(SectionPlan {
            ranks,
            command: section.command.iter().map(OsBytes::new).collect(),
            variables: variables.map(|(name, value)| (OsBytes::new(name), OsBytes::new(value))).collect(),
            wdir: section.wdir.as_ref().map(OsBytes::new),
        })
    };
    Ok(Plan {
        job_id: u128::from_ne_bytes(sys::random()?),
        sections: options.sections().zip(maps).map(section).collect::<Result<_>>()?,
        binding: job_hosts.request.binding(),
        report_bindings: options.report_bindings,
        is_quiet: options.quiet,
        folder: OsBytes::new(env::current_dir().unwrap_or_default()),
        prefix: options.prefix.as_ref().map(OsBytes::new),
        streams,
    })
}

/// A line for each program on each host, with its PEs.
pub fn describe(plan: &Plan, job_hosts: &JobHosts) -> Vec<String> {
    let (mut lines, mut ranks) = (Vec::new(), 0..);
    for section in &plan.sections {
        let mut by_host = BTreeMap::<u32, Vec<u32>>::new();
        for host in section.ranks.hosts() {
            by_host.entry(host).or_default().extend(ranks.next());
        }
        for (host, ranks) in by_host {
            let (name, program) = (&job_hosts.hosts[host as usize].name, section.command[0].display());
            lines.push(format!("{} on {name}: {program}", pes(usize::MAX, ranks)));
        }
    }
    lines
}
