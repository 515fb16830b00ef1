//! Sets a host up and starts its PEs.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;
use std::{env, fs, io};

use modex::Identity;
use modex::protocol::{self, Welcome};
use modex::server::HostServer;
use rustix::process::Rlimit;

use super::{Files, LocalPes, Pe, Stage, Watchdog};
use crate::agent::binding::Cpus;
use crate::agent::command::Command;
use crate::agent::host::ThisHost;
use crate::agent::input::Input;
use crate::agent::listener::PeListener;
use crate::agent::output::Output;
use crate::agent::spawn::Spawner;
use crate::agent::status_file::StatusFile;
use crate::protocol::{Plan, SectionPlan, Streams, Up};
use crate::ranges::{FEW, ranges};
use crate::sys::{Group, Poller};
use crate::{Mistake, reason};

/// How many PEs are started between looks at everything else.
const BATCH: usize = 16;

/// Each PE costs its agent two pipes and a connection, two more if its output goes to files, and one more if the agent
/// keeps its statics.
const DESCRIPTORS_PER_PE: u64 = 3;

pub struct Starting {
    spawner: Spawner,
    /// The sections that have PEs here, each by the rank after its last.
    commands: BTreeMap<u32, Command>,
    next: usize,
    shares: Vec<Option<Cpus>>,
    streams: Streams,
}

/// The failure to run a program, with a shell's exit status for it.
fn cannot_run(program: &OsStr, host: &str, error: io::Error) -> Up {
    let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
    let hint =
        if error.kind() == io::ErrorKind::WouldBlock { " (too many processes: see ulimit -u)" } else { "" };
    Up::failure(status, format!("cannot run {} on {host}: {}{hint}", program.display(), reason(error)))
}

/// The commands of the sections that have PEs on `host`, which has `pes` in all. `ends` is the rank after each
/// section's last.
fn commands(plan: &Plan, ends: &[u32], host: &ThisHost, pes: usize) -> Result<BTreeMap<u32, Command>, Up> {
    let (mut commands, is_crowded) = (BTreeMap::new(), host.is_crowded_by(pes));
    for (section, &end) in plan.sections.iter().zip(ends) {
        if section.ranks.0.iter().all(|share| share.host != host.index) {
            continue;
        }
        if let Some(wdir) = &section.wdir
            && let Err(error) = fs::metadata(Path::new(&**wdir).join("."))
        {
            let report = format!("cannot enter {} on {}: {}", wdir.display(), host.name, reason(error));
            return Err(Up::failure(1, report));
        }
        let command = Command::new(plan, section, pes, is_crowded);
        commands.insert(end, command.map_err(|error| cannot_run(&section.command[0], &host.name, error))?);
    }
    Ok(commands)
}

impl LocalPes {
    /// Prepares `host`. The error is the failure to report.
    pub fn new(plan: &Plan, host: &ThisHost, poller: &Poller, file_limit: Rlimit) -> Result<Self, Up> {
        let (hosts, name) = (plan.hosts(), &host.name);
        let ranks: Vec<u32> =
            (0..).zip(&hosts).filter(|(_, on)| **on == host.index).map(|(rank, _)| rank).collect();
        let (size, count) = (hosts.len() as u32, ranks.len());
        let needed = (DESCRIPTORS_PER_PE + plan.streams.folder.as_ref().map_or(0, |_| 2)) * count as u64 + 32;
        if let Some(limit) = file_limit.maximum.filter(|&limit| limit < needed) {
            let report =
                format!("{count} PEs on {name} need {needed} open files, but ulimit -Hn allows {limit}");
            return Err(Up::failure(1, report));
        }
        let keeps_files = file_limit.maximum.is_none_or(|limit| limit >= needed + count as u64);
        // A host that lacks oshrun's folder starts its PEs where its agent started, usually at home.
        let _ = env::set_current_dir(&plan.folder);
        let end = |end: &mut u32, section: &SectionPlan| {
            *end += section.ranks.pes();
            Some(*end)
        };
        let section_ends: Vec<u32> = plan.sections.iter().scan(0, end).collect();
        let commands = commands(plan, &section_ends, host, count)?;

        let unready = |error: io::Error| Up::failure(1, format!("cannot prepare {name}: {}", reason(error)));
        let (status_file, listener) =
            (StatusFile::new(count, &hosts).map_err(unready)?, PeListener::new(poller).map_err(unready)?);
        let (output, group) = (Output::new(plan, poller).map_err(unready)?, Group::new().map_err(unready)?);
        let contact = listener.contact(status_file.file().as_raw_fd()).map_err(unready)?;
        let spawner = Spawner::new(count, contact, group.id(), file_limit).map_err(unready)?;

        let shares = host.share_out(plan.binding, &ranks).map_err(|why| Up::failure(Mistake::STATUS, why))?;
        let describe = |(local, rank): (usize, &u32)| {
            let share = shares[local].as_ref().map(|cpus| ranges(FEW, cpus.iter().map(|&cpu| cpu as u32)));
            let share = share.map_or("not bound".into(), |cpus| format!("bound to CPUs {cpus}"));
            Up::Notice(format!("PE {rank} on {name}: {share}"))
        };
        let mut outbox: Vec<_> =
            ranks.iter().enumerate().filter(|_| plan.report_bindings).map(describe).collect();
        if let Some(width @ 2..) = plan.binding.width.filter(|_| plan.binding.to.is_none() && !plan.is_quiet)
            && shares.windows(2).any(|pair| pair[0] == pair[1]) | shares.contains(&None)
            && host.pinned.is_empty()
        {
            outbox.push(Up::Notice(format!("ignoring PE={width} on {name}, which has too few cores for it")));
        }
        let starting = Starting { spawner, commands, next: 0, shares, streams: plan.streams.clone() };
        let identity = Identity {
            size,
            host_name: name.into(),
            host_key: format!("oshrun-{:016x}-{}", plan.job_id as u64, host.index),
            job_key: plan.job_id,
            host_cpus: host.cpus.len().max(1) as u32,
            ..Identity::default()
        };
        let network = if keeps_files { 0 } else { protocol::network_namespace() };
        let hosts_offset = status_file.hosts_offset();
        Ok(Self {
            poller: poller.clone(),
            pes: ranks.iter().map(|&rank| Pe { rank, ..Pe::default() }).collect(),
            children: HashMap::new(),
            connections: 0,
            starting: (count > 0).then_some(starting),
            stage: Stage::Running,
            watchdog: Watchdog::default(),
            welcome: Welcome { identity, run: 0, hosts_offset, section_ends, keeps_files, network },
            runs: 0,
            files: Files::default(),
            server: HostServer::new(size, ranks),
            status_file,
            listener,
            output,
            input: None,
            group,
            askers: HashMap::new(),
            outbox,
        })
    }

    pub(super) fn is_unstarted(&self, local: usize) -> bool {
        self.starting.as_ref().is_some_and(|starting| local >= starting.next)
    }

    /// Starts the next few PEs.
    pub(super) fn start_some(&mut self) {
        let Some(mut starting) = self.starting.take() else { return };
        let batch = starting.next..self.pes.len().min(starting.next + BATCH);
        for local in batch.clone() {
            if let Err(failure) = self.start(local, &mut starting) {
                return self.outbox.push(failure);
            }
        }
        if batch.start == 0 {
            self.watchdog.note_start();
        }
        starting.next = batch.end;
        self.starting = (batch.end < self.pes.len()).then_some(starting);
    }

    fn start(&mut self, local: usize, starting: &mut Starting) -> Result<(), Up> {
        let (rank, who) = (self.pes[local].rank, self.who(local));
        let unready = |error| Up::failure(1, format!("cannot make the streams of {who}: {}", reason(error)));
        let is_reader = starting.streams.reader == Some(rank);
        let relayed;
        let input = if is_reader && starting.streams.relay_input {
            let (input, theirs) = Input::new(&self.poller).map_err(unready)?;
            (self.input, relayed) = (Some(input), theirs);
            self.outbox.push(Up::WantsInput);
            Some(relayed.as_fd())
        } else {
            is_reader.then(rustix::stdio::stdin)
        };
        let outputs = self.output.open(rank).map_err(unready)?;
        let (_, command) = starting.commands.range(rank + 1..).next().expect("every PE is in a section");
        let (cpus, host) = (starting.shares[local].as_ref(), &self.welcome.identity.host_name);
        let spawned = starting.spawner.spawn(command, (rank, local as u32), input, outputs, cpus);
        let pid = spawned.map_err(|error| cannot_run(&command.name, host, error))?;
        self.pes[local].child = Some(pid);
        self.children.insert(pid, local);
        Ok(())
    }
}
