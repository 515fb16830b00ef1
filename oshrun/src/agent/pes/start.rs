//! Sets a host up and starts its PEs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::fd::{AsFd, AsRawFd};
use std::{env, io};

use modex::protocol::{Contact, Welcome};
use modex::server::HostServer;
use rustix::process::Rlimit;

use super::{LocalPes, Pe, Stage, Watchdog};
use crate::agent::binding::{self, Cpus};
use crate::agent::{
    input::Input, listener::PeListener, output::Output, spawn::Spawner, status_file::StatusFile,
};
use crate::protocol::{Ending, Plan, Stream, Up};
use crate::ranges::ranges;
use crate::reason;
use crate::sys::{Group, Poller};

/// How many PEs are started between looks at everything else.
const BATCH: usize = 16;

/// Each PE costs its agent two pipes and a connection.
const DESCRIPTORS_PER_PE: u64 = 3;

pub struct Starting {
    spawner: Spawner,
    program: OsString,
    next: usize,
    shares: Option<Vec<Cpus>>,
    relay_input: bool,
}

fn failure(status: u8, report: String) -> Up {
    Up::Failed { status, report, ending: Some(Ending::Now) }
}

/// The failure to run a program, with a shell's exit status for it.
fn cannot_run(program: &OsString, host: &str, error: io::Error) -> Up {
    let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
    let hint =
        if error.kind() == io::ErrorKind::WouldBlock { " (too many processes: see ulimit -u)" } else { "" };
    failure(status, format!("cannot run {} on {host}: {}{hint}", program.display(), reason(error)))
}

impl LocalPes {
    /// Prepares the host with index `host`. The error is the failure to report.
    pub fn new(plan: &Plan, host: u32, name: &str, poller: &Poller, file_limit: Rlimit) -> Result<Self, Up> {
        let hosts = plan.ranks.hosts();
        let ranks: Vec<u32> =
            (0..).zip(&hosts).filter(|(_, on)| **on == host).map(|(rank, _)| rank).collect();
        let (size, count) = (hosts.len() as u32, ranks.len());
        let needed = DESCRIPTORS_PER_PE * count as u64 + 32;
        if let Some(limit) = file_limit.maximum.filter(|&limit| limit < needed) {
            let report =
                format!("{count} PEs on {name} need {needed} open files, but ulimit -Hn allows {limit}");
            return Err(failure(1, report));
        }
        // A host that lacks oshrun's folder starts its PEs where its agent started, usually at home.
        let _ = env::set_current_dir(&*plan.folder);
        if let Some(wdir) = &plan.wdir {
            let cannot_enter =
                |error| format!("cannot enter {} on {name}: {}", wdir.display(), reason(error));
            env::set_current_dir(&**wdir).map_err(|error| failure(1, cannot_enter(error)))?;
        }

        let unready = |error: io::Error| failure(1, format!("cannot prepare {name}: {}", reason(error)));
        let (status_file, listener) =
            (StatusFile::new(count, &hosts).map_err(unready)?, PeListener::new(poller).map_err(unready)?);
        let (output, group) = (Output::new(plan, poller).map_err(unready)?, Group::new().map_err(unready)?);
        let contact = Contact {
            local: 0,
            listener: listener.outside.as_raw_fd(),
            listener_inode: rustix::fs::fstat(&listener.outside)
                .map_err(|error| unready(error.into()))?
                .st_ino,
            status_file: status_file.fd(),
            agent: std::process::id(),
        };
        let program = plan.command[0].to_os_string();
        let spawner = (count > 0).then(|| Spawner::new(plan, count, contact, group.id(), file_limit));
        let spawner = spawner.transpose().map_err(|error| cannot_run(&program, name, error))?;

        let allowed = binding::allowed();
        let shares =
            binding::assign(plan.binding, count, allowed.len(), |level| binding::divide(&allowed, level));
        let describe = |(local, rank): (usize, &u32)| {
            let share = shares.as_ref().map(|shares| ranges(shares[local].iter().map(|&cpu| cpu as u32)));
            let share = share.map_or("not bound".into(), |cpus| format!("bound to CPUs {cpus}"));
            Up::Notice { text: format!("PE {rank} on {name}: {share}") }
        };
        let outbox = ranks.iter().enumerate().filter(|_| plan.report_bindings).map(describe).collect();
        let relay_input = plan.relay_input;
        Ok(Self {
            poller: poller.clone(),
            pes: ranks.iter().map(|&rank| Pe { rank, ..Pe::default() }).collect(),
            children: HashMap::new(),
            connections: 0,
            starting: spawner.map(|spawner| Starting { spawner, program, next: 0, shares, relay_input }),
            stage: Stage::Running,
            watchdog: Watchdog::new(),
            welcome: Welcome {
                rank: 0,
                size,
                run: 0,
                hosts_offset: status_file.hosts_offset(),
                host_name: name.into(),
                host_key: format!("oshrun-{:016x}-{host}", plan.job_id),
                host_cpus: allowed.len().max(1) as u32,
                section_ends: vec![size],
            },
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
            if let Err(error) = self.start(local, &mut starting) {
                return self.outbox.push(cannot_run(&starting.program, &self.welcome.host_name, error));
            }
        }
        starting.next = batch.end;
        self.starting = (batch.end < self.pes.len()).then_some(starting);
    }

    fn start(&mut self, local: usize, starting: &mut Starting) -> io::Result<()> {
        let rank = self.pes[local].rank;
        let relayed;
        let input = if rank == 0 && starting.relay_input {
            let (input, theirs) = Input::new(&self.poller)?;
            (self.input, relayed) = (Some(input), theirs);
            self.outbox.push(Up::WantsInput);
            Some(relayed.as_fd())
        } else {
            (rank == 0).then(rustix::stdio::stdin)
        };
        let outputs = [self.output.pipe(rank, Stream::Out)?, self.output.pipe(rank, Stream::Err)?];
        let cpus = starting.shares.as_ref().map(|shares| &shares[local]);
        let pid = starting.spawner.spawn((rank, local as u32), input, outputs, cpus)?;
        self.pes[local].child = Some(pid);
        self.children.insert(pid, local);
        Ok(())
    }
}
