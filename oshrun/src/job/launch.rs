//! The commands that start agents on other hosts: ssh, the user's launch agent, or srun.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::fs::{MemfdFlags, OFlags};
use rustix::process::{Resource, Rlimit, WaitStatus};

use crate::agent::diagnosis;
use crate::hosts::{Components, Host};
use crate::invitation::{AGENT_FLAG, Invitation};
use crate::sys::{Group, Poller, Source, signals};
use crate::{Result, reason};

/// How much of a command's output is kept to explain its failure.
const KEPT_OUTPUT: usize = 2048;

/// How agents are started.
#[derive(Clone)]
pub enum Method {
    Ssh,
    /// A command of the user's, which a shell splits into words.
    Custom(String),
    Srun(Components),
}

/// How the variables begin, after `SLURM_` or `SRUN_`, that describe the user's tasks or their streams. srun would
/// apply them to the agents, or find that they conflict with its options.
#[rustfmt::skip]
const ABOUT_TASKS: &[&str] = &[
    "NTASKS_PER_", "CPUS_PER_", "GPUS_PER_TASK", "TRES_PER_TASK", "THREADS_PER_CORE", "CPU_BIND", "GPU_BIND",
    "MEM_BIND", "TRES_BIND", "HINT", "EXACT", "EXCLUSIVE", "OVERCOMMIT", "DISTRIBUTION", "DIST_PLANESIZE",
    "HOSTFILE", "ARBITRARY_NODELIST", "MULTI_PROG", "LABELIO", "STDINMODE", "STDOUTMODE", "STDERRMODE", "INPUT",
    "OUTPUT", "ERROR",
];

impl Method {
    /// The variables of oshrun's that the command must not see, and that the PEs get from the plan instead.
    pub fn withheld(&self) -> impl Iterator<Item = (OsString, OsString)> {
        env::vars_os().filter(move |(name, _)| {
            let rest =
                name.to_str().and_then(|name| name.strip_prefix("SLURM_").or(name.strip_prefix("SRUN_")));
            matches!(self, Self::Srun(_))
                && rest.is_some_and(|rest| ABOUT_TASKS.iter().any(|it| rest.starts_with(it)))
        })
    }
}

struct LaunchCommand {
    pid: Option<i32>,
    /// The hosts whose agents it starts.
    hosts: Vec<u32>,
    pipe: Option<PipeReader>,
    output: Vec<u8>,
}

pub struct LaunchCommands {
    method: Method,
    all: Vec<LaunchCommand>,
    poller: Poller,
    file_limit: Rlimit,
    group: Group,
}

impl LaunchCommands {
    pub fn new(method: Method, poller: &Poller, file_limit: Rlimit) -> io::Result<Self> {
        Ok(Self { method, all: Vec::new(), poller: poller.clone(), file_limit, group: Group::new()? })
    }

    /// Starts `oshrun` as an agent on all of `hosts` at once.
    pub fn start(&mut self, oshrun: &Path, hosts: &[(u32, &Host)], invitation: Invitation) -> Result<()> {
        if let Method::Srun(components) = &self.method {
            let nodes = hosts.iter().map(|(_, host)| host.name.clone()).collect();
            let invitation = Invitation { nodes, ..invitation };
            let srun = self.srun(oshrun, components, hosts);
            return self.spawn(srun, hosts.iter().map(|host| host.0).collect(), &invitation);
        }
        let quoted = shlex::bytes::try_quote(oshrun.as_os_str().as_bytes())?;
        for &(index, host) in hosts {
            let mut command = Command::new(if let Method::Ssh = self.method { "ssh" } else { "/bin/sh" });
            match &self.method {
                Method::Custom(words) => command.args(["-c", &format!("exec {words} \"$@\""), "sh"]),
                // A prompt for a password could not be answered, with many hosts asking at once.
                _ => command.args(["-x", "-T", "-o", "BatchMode=yes", "--"]),
            };
            command.arg(host.destination()).arg(OsStr::from_bytes(&quoted)).arg(AGENT_FLAG);
            self.spawn(command, vec![index], &Invitation { host: Some(index), ..invitation.clone() })?;
        }
        Ok(())
    }

    /// The srun that gives one task on each of `hosts` all that the job has there. It makes one step of all the job's
    /// components, since Slurm gives each step a Slingshot network (a VNI) of its own.
    fn srun(&self, oshrun: &Path, components: &Components, hosts: &[(u32, &Host)]) -> Command {
        let mut parts = BTreeMap::<Option<u32>, Vec<&str>>::new();
        for (_, host) in hosts {
            parts
                .entry(components.get(&host.name.to_ascii_lowercase()).copied())
                .or_default()
                .push(&host.name);
        }
        let mut srun = Command::new("srun");
        for (index, (component, nodes)) in parts.into_iter().enumerate() {
            srun.args((index > 0).then_some(":"));
            srun.args(component.map(|component| format!("--het-group={component}")));
            srun.args(["--nodes", "--ntasks"].map(|option| format!("{option}={}", nodes.len())));
            srun.arg(format!("--nodelist={}", nodes.join(",")));
            // Components would take standard input from each other, but each opens a named file for itself.
            srun.arg(if component.is_some() { "--input=/proc/self/fd/0" } else { "--input=all" });
            srun.args(["--ntasks-per-node=1", "--mpi=none", "--cpu-bind=none", "--whole", "--overlap"]);
            srun.args(["--kill-on-bad-exit=0", "--wait=0", "--export=ALL", "--job-name=oshrun"]);
            srun.arg(oshrun).arg(AGENT_FLAG);
        }
        self.method.withheld().for_each(|(name, _)| _ = srun.env_remove(name));
        srun
    }

    fn spawn(&mut self, mut command: Command, hosts: Vec<u32>, invitation: &Invitation) -> Result<()> {
        // Unlike a pipe, a file takes an invitation of any length without waiting for its reader.
        let mut input = File::from(rustix::fs::memfd_create("invitation", MemfdFlags::CLOEXEC)?);
        input.write_all(&invitation.to_bytes())?;
        input.rewind()?;
        let (pipe, output) = io::pipe()?;
        rustix::fs::fcntl_setfl(&pipe, OFlags::NONBLOCK)?;
        self.poller.add(&pipe, Source::LaunchCommand, self.all.len() as u32)?;
        command.stdin(input).stdout(output.try_clone()?).stderr(output).process_group(self.group.id());
        let file_limit = self.file_limit;
        // SAFETY: the closure only makes system calls.
        unsafe {
            command.pre_exec(move || {
                signals::restore();
                Ok(rustix::process::setrlimit(Resource::Nofile, file_limit)?)
            })
        };
        let child =
            command.spawn().map_err(|error| format!("cannot run {}: {}", self.name(), reason(error)))?;
        self.all.push(LaunchCommand {
            pid: Some(child.id() as i32),
            hosts,
            pipe: Some(pipe),
            output: Vec::new(),
        });
        Ok(())
    }

    pub fn name(&self) -> &'static str {
        match self.method {
            Method::Ssh => "ssh",
            Method::Custom(_) => "the launch agent",
            Method::Srun(_) => "srun",
        }
    }

    pub fn are_running(&self) -> bool {
        self.all.iter().any(|command| command.pid.is_some())
    }

    /// Reads what a command has printed. It is shown only if the command fails.
    pub fn read(&mut self, index: usize) {
        let LaunchCommand { pipe: Some(pipe), output, .. } = &mut self.all[index] else { return };
        let outcome = pipe.take(64 << 10).read_to_end(output);
        output.drain(..output.len().saturating_sub(KEPT_OUTPUT));
        if outcome.is_ok_and(|count| count < 64 << 10) {
            self.all[index].pipe = None;
        }
    }

    /// If `pid` was a command: its hosts, and how it ended.
    pub fn reaped(&mut self, pid: i32, status: WaitStatus) -> Option<(Vec<u32>, String)> {
        let index = self.all.iter().position(|command| command.pid == Some(pid))?;
        self.all[index].pid = None;
        self.read(index);
        let hosts = self.all[index].hosts.clone();
        let how = format!("{} {}{}", self.name(), diagnosis::fate(status).0, self.last_words(hosts[0]));
        Some((hosts, how))
    }

    /// The last lines that the command of `host` printed, ready to end a sentence.
    pub fn last_words(&self, host: u32) -> String {
        let command = self.all.iter().find(|command| command.hosts.contains(&host));
        let output = command.map(|command| String::from_utf8_lossy(&command.output)).unwrap_or_default();
        let lines = output.lines().map(|line| line.trim().trim_start_matches("oshrun: "));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        if lines.is_empty() {
            String::new()
        } else {
            format!(": {}", lines[lines.len().saturating_sub(3)..].join("; "))
        }
    }
}
