//! The job's agents: starting them, talking to them, and losing them.

use std::collections::VecDeque;
use std::env;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use modex::protocol::wire::{self, Bytes, MAX_FRAME};
use rustix::process::{Pid, WaitStatus};

use super::allocation::JobHosts;
use super::launch::LaunchCommands;
use super::listener::AgentListener;
use crate::agent::Agent;
use crate::cores::CoreList;
use crate::hosts::Host;
use crate::options::Options;
use crate::placement::Level;
use crate::protocol::{Down, Ending, Up};
use crate::sys::cipher::Cipher;
use crate::sys::{self, MessageSocket, Poller, Source};
use crate::{Result, reason};

/// How long ssh and the like get to leave by themselves once their agents have finished.
const EXIT_GRACE: Duration = Duration::from_secs(2);

enum State {
    /// The agent is being started.
    Awaited,
    /// The agent is part of this process.
    Local,
    Remote(MessageSocket),
    /// The agent has finished or has been given up on.
    Closed,
}

struct HostAgent {
    name: String,
    state: State,
    /// What a remote agent says that its host has.
    topology: Option<Vec<u32>>,
}

pub struct Agents {
    hosts: Vec<HostAgent>,
    local: Option<(u32, Agent)>,
    poller: Poller,
    listener: Option<AgentListener>,
    commands: Option<LaunchCommands>,
    /// How many agents have not yet sent their topology, and how many have not finished.
    unready: usize,
    unfinished: usize,
    launch_timeout: Duration,
    /// The cores that each host may use, if not all, and what is counted as one.
    cores: (Option<CoreList>, Level),
    /// When to give up on the agents that are awaited, or at the end on their launch commands.
    deadline: Option<Instant>,
    /// What agents have said, and failures reported in their name, each with its host.
    inbox: VecDeque<(u32, Up)>,
}

impl Agents {
    /// Starts an agent for each host.
    pub fn start(options: &Options, job_hosts: &JobHosts, poller: &Poller) -> Result<Self> {
        let link_timeout = options.only(&settings::LINK_TIMEOUT, &env::vars_os().collect())?.link_timeout;
        let (launch_timeout, file_limit) = (options.launch_timeout, sys::raise_file_limit());
        let hosts = || (0..).zip(&job_hosts.hosts);
        let remote: Vec<_> = hosts().filter(|(index, _)| job_hosts.local != Some(*index)).collect();
        let agent = |(index, host): (u32, &Host)| {
            let state = if job_hosts.local == Some(index) { State::Local } else { State::Awaited };
            HostAgent { name: host.name.clone(), state, topology: None }
        };
        let mut agents = Self {
            hosts: hosts().map(agent).collect(),
            local: job_hosts.local.map(|host| (host, Agent::new(poller, file_limit))),
            poller: poller.clone(),
            listener: None,
            commands: None,
            unready: remote.len(),
            unfinished: job_hosts.hosts.len(),
            launch_timeout,
            cores: (job_hosts.request.map.cores.clone(), job_hosts.request.map.unit()),
            deadline: None,
            inbox: VecDeque::new(),
        };
        job_hosts.local.into_iter().for_each(|host| agents.assign(host));
        if !remote.is_empty() {
            let (count, needed) = (remote.len(), 2 * remote.len() as u64 + 32);
            if let Some(limit) = file_limit.maximum.filter(|&limit| limit < needed) {
                return Err(
                    format!("{count} hosts need {needed} open files, but ulimit -Hn allows {limit}").into()
                );
            }
            let expected = hosts().map(|(index, _)| job_hosts.local != Some(index)).collect();
            let listener = AgentListener::open(expected, link_timeout, poller)
                .map_err(|error| format!("cannot listen for agents: {}", reason(error)))?;
            let commands =
                agents.commands.insert(LaunchCommands::new(job_hosts.method.clone(), poller, file_limit)?);
            let oshrun =
                options.prefix.as_ref().map_or_else(env::current_exe, |it| Ok(it.join("bin/oshrun")))?;
            commands.start(&oshrun, &remote, listener.invitation()?)?;
            (agents.listener, agents.deadline) = (Some(listener), Some(Instant::now() + launch_timeout));
        }
        Ok(agents)
    }

    fn assign(&mut self, host: u32) {
        let (cores, unit) = self.cores.clone();
        self.send(host, Down::Assign { host, name: self.name(host).into(), cores, unit });
    }

    pub fn name(&self, host: u32) -> &str {
        self.hosts.get(host as usize).map_or("an unknown host", |agent| &agent.name)
    }

    /// Whether every agent is there to be told the plan.
    pub fn is_ready(&self) -> bool {
        self.unready == 0
    }

    /// Whether no PE is left, and all output has arrived.
    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    /// Whether nothing that the job started is worth waiting for.
    pub fn is_gone(&self) -> bool {
        self.is_finished() && !self.commands.as_ref().is_some_and(LaunchCommands::are_running)
    }

    /// Whether a host's agent has yet to finish.
    pub fn is_active(&self, host: u32) -> bool {
        !matches!(self.hosts[host as usize].state, State::Closed)
    }

    /// Those hosts.
    pub fn active(&self) -> impl Iterator<Item = u32> {
        (0..self.hosts.len() as u32).filter(|&host| self.is_active(host))
    }

    /// How many of `level` a host has.
    pub fn topology(&self, host: u32, level: Level) -> u32 {
        match (&self.hosts[host as usize].topology, &self.local) {
            (Some(counts), _) => counts.get(level as usize).copied().unwrap_or(1),
            (None, local) => local.as_ref().map_or(1, |(_, agent)| agent.count(level)),
        }
    }

    pub fn send(&mut self, host: u32, message: Down) {
        match (&mut self.hosts[host as usize].state, &mut self.local) {
            (State::Remote(socket), _) => socket.send(&message),
            (State::Local, Some((_, agent))) => agent.receive(message),
            _ => {}
        }
    }

    /// Sends every agent one message, which is encoded once.
    pub fn broadcast(&mut self, message: Down) {
        let mut frame: Option<Bytes> = None;
        for agent in &mut self.hosts {
            if let State::Remote(socket) = &mut agent.state {
                socket.send_frame(frame.get_or_insert_with(|| wire::frame(&message).into()).clone());
            }
        }
        if let Some((_, agent)) = &mut self.local {
            agent.receive(message);
        }
    }

    /// Tells the agents to end their PEs, and stops waiting for any that has not called yet.
    pub fn end(&mut self, ending: Ending) {
        self.listener = None;
        for host in 0..self.hosts.len() as u32 {
            if let State::Awaited = self.hosts[host as usize].state {
                self.close(host);
            }
        }
        self.broadcast(Down::End(ending));
    }

    /// Hangs up on the remote agents, which then kill their PEs.
    pub fn abandon_remote(&mut self) {
        for host in 0..self.hosts.len() as u32 {
            if let State::Remote(_) = self.hosts[host as usize].state {
                self.lose(host, format!("lost the agent on {}: it does not answer", self.name(host)));
            }
        }
        self.commands = None;
    }

    fn close(&mut self, host: u32) {
        if !matches!(std::mem::replace(&mut self.hosts[host as usize].state, State::Closed), State::Closed) {
            self.unfinished -= 1;
            // After a failed launch there is nothing that a launch command could be finishing.
            let grace = if self.is_ready() { EXIT_GRACE } else { Duration::ZERO };
            self.deadline = self.is_finished().then(|| Instant::now() + grace);
        }
    }

    fn lose(&mut self, host: u32, report: String) {
        self.close(host);
        self.inbox.push_back((host, Up::Lost(report)));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.local.as_ref().and_then(|(_, agent)| agent.deadline()).into_iter().chain(self.deadline).min()
    }

    pub fn ready(&mut self, source: Source, index: u32) -> Result<()> {
        match (source, &mut self.listener) {
            (Source::AgentListener, Some(listener)) => _ = listener.accept(),
            (Source::Caller, Some(listener)) => {
                if let Some((host, stream, cipher)) = listener.hear(index) {
                    self.join(host, stream, cipher)?;
                }
            }
            (Source::Agent, _) => self.hear(index),
            (Source::LaunchCommand, _) => {
                self.commands.iter_mut().for_each(|commands| commands.read(index as usize))
            }
            _ => self.local.iter_mut().for_each(|(_, agent)| agent.ready(source, index)),
        }
        Ok(())
    }

    fn join(&mut self, host: u32, stream: TcpStream, cipher: Cipher) -> Result<()> {
        if let state @ State::Awaited = &mut self.hosts[host as usize].state {
            let socket = MessageSocket::new(stream.into(), &self.poller, (Source::Agent, host), MAX_FRAME)?;
            *state = State::Remote(socket.encrypted(cipher));
            self.deadline = Some(Instant::now() + self.launch_timeout);
            self.assign(host);
        }
        Ok(())
    }

    fn hear(&mut self, host: u32) {
        while let State::Remote(socket) = &mut self.hosts[host as usize].state {
            match socket.receive() {
                Ok(Some(message)) => self.deliver(host, message),
                Ok(None) => break,
                Err(error) => self.lose(host, format!("lost the agent on {}: {error}", self.name(host))),
            }
        }
    }

    fn deliver(&mut self, host: u32, message: Up) {
        match message {
            Up::Topology(counts) => {
                self.unready -= usize::from(self.hosts[host as usize].topology.replace(counts).is_none());
                if self.is_ready() {
                    (self.listener, self.deadline) = (None, None);
                }
            }
            Up::Done => self.close(host),
            message => self.inbox.push_back((host, message)),
        }
    }

    pub fn reaped(&mut self, pid: Pid, status: WaitStatus) {
        let Some((mut lost, how)) = self.commands.as_mut().and_then(|it| it.reaped(pid.as_raw_pid(), status))
        else {
            return self.local.iter_mut().for_each(|(_, agent)| agent.reaped(pid, status));
        };
        // A launch command may succeed and leave its agent in the background, and a joined agent no longer needs it.
        lost.retain(|&host| self.is_unready(host));
        if let (Some(&first), false) = (lost.first(), status.exit_status() == Some(0)) {
            self.lose(first, format!("cannot start on {}: {how}", self.names(&lost)));
        }
    }

    fn is_unready(&self, host: u32) -> bool {
        let agent = &self.hosts[host as usize];
        matches!(agent.state, State::Awaited | State::Remote(_)) && agent.topology.is_none()
    }

    fn names(&self, hosts: &[u32]) -> String {
        let shown = hosts.iter().take(4).map(|&host| self.name(host)).collect::<Vec<_>>().join(", ");
        if hosts.len() > 4 { format!("{shown} and {} more hosts", hosts.len() - 4) } else { shown }
    }

    /// Does what is due, and returns what the agents have said.
    pub fn advance(&mut self) -> VecDeque<(u32, Up)> {
        if self.deadline.take_if(|deadline| *deadline <= Instant::now()).is_some() {
            let silent: Vec<_> = (0..self.hosts.len() as u32).filter(|&host| self.is_unready(host)).collect();
            if let (Some(&first), Some(commands)) = (silent.first(), &self.commands) {
                let (seconds, words) = (self.launch_timeout.as_secs_f64(), commands.last_words(first));
                let report = format!(
                    "no answer from {} after {seconds} s (see --launch-timeout){words}",
                    self.names(&silent)
                );
                self.lose(first, report);
            } else if self.is_finished() {
                self.commands = None;
            }
        }
        if let Some((host, agent)) = &mut self.local {
            let host = *host;
            agent.advance().into_iter().for_each(|message| self.deliver(host, message));
        }
        std::mem::take(&mut self.inbox)
    }
}
