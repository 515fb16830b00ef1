//! The commands that start agents on other hosts: ssh, the user's launch agent, or srun.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{MemfdFlags, OFlags};
use rustix::process::{Resource, Rlimit, WaitStatus};

use crate::agent::diagnosis;
use crate::handshake::{AGENT_FLAG, Invitation};
use crate::hosts::Host;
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
    Srun,
}

struct LaunchCommand {
    pid: Option<i32>,
    /// The host, or all of them for srun.
    host: Option<u32>,
    pipe: Option<PipeReader>,
    output: Vec<u8>,
}

pub struct LaunchCommands {
    method: Method,
    all: Vec<LaunchCommand>,
    running: usize,
    poller: Poller,
    file_limit: Rlimit,
    group: Group,
}

impl LaunchCommands {
    pub fn new(method: Method, poller: &Poller, file_limit: Rlimit) -> io::Result<Self> {
        Ok(Self {
            method,
            all: Vec::new(),
            running: 0,
            poller: poller.clone(),
            file_limit,
            group: Group::new()?,
        })
    }

    /// Starts agents on all of `hosts` at once.
    pub fn start(&mut self, hosts: &[(u32, &Host)], invitation: Invitation) -> Result<()> {
        let oshrun = std::env::current_exe()?;
        if let Method::Srun = self.method {
            let nodes: Vec<_> = hosts.iter().map(|(_, host)| host.name.clone()).collect();
            let mut srun = Command::new("srun");
            srun.args(["--nodes", "--ntasks"].map(|option| format!("{option}={}", nodes.len())));
            srun.args([
                "--ntasks-per-node=1",
                "--mpi=none",
                "--cpu-bind=none",
                "--input=all",
                "--whole",
                "--overlap",
            ]);
            srun.args(["--kill-on-bad-exit=0", "--wait=0", "--export=ALL", "--job-name=oshrun"]);
            // These describe the PEs, and srun would apply them to the agents.
            for name in
                ["SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_DISTRIBUTION"]
            {
                srun.env_remove(name);
            }
            srun.arg(format!("--nodelist={}", nodes.join(","))).arg(oshrun).arg(AGENT_FLAG);
            return self.spawn(srun, None, &Invitation { nodes, ..invitation });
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
            self.spawn(command, Some(index), &Invitation { host: Some(index), ..invitation.clone() })?;
        }
        Ok(())
    }

    fn spawn(&mut self, mut command: Command, host: Option<u32>, invitation: &Invitation) -> Result<()> {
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
        let spawned =
            command.spawn().map_err(|error| format!("cannot run {}: {}", self.name(), reason(error)));
        self.all.push(LaunchCommand {
            pid: Some(spawned?.id() as i32),
            host,
            pipe: Some(pipe),
            output: Vec::new(),
        });
        self.running += 1;
        Ok(())
    }

    pub fn name(&self) -> &'static str {
        match self.method {
            Method::Ssh => "ssh",
            Method::Custom(_) => "the launch agent",
            Method::Srun => "srun",
        }
    }

    pub fn are_running(&self) -> bool {
        self.running > 0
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

    /// If `pid` was a command: its host, and how it ended.
    pub fn reaped(&mut self, pid: i32, status: WaitStatus) -> Option<(Option<u32>, String)> {
        let index = self.all.iter().position(|command| command.pid == Some(pid))?;
        self.all[index].pid = None;
        self.running -= 1;
        self.read(index);
        let host = self.all[index].host;
        Some((host, format!("{} {}{}", self.name(), diagnosis::fate(status).0, self.last_words(host))))
    }

    /// The last lines that the command of `host` printed, ready to end a sentence.
    pub fn last_words(&self, host: Option<u32>) -> String {
        let command = self.all.iter().find(|command| command.host.is_none() || command.host == host);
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
