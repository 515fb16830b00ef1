//! The PEs of one host, from their start to their end.
//!
//! A PE is a child process, and while it uses SHMEM also a connection, which may come from a descendant of that
//! child. `start` makes the children, `serve` looks after the connections, `files` keeps the PEs' memory files,
//! and `end` deals with exits.

mod end;
mod files;
mod serve;
mod start;

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use modex::protocol::{Reply, Welcome};
use modex::server::HostServer;
use symbols::Symbols;

use self::end::{Stage, Watchdog};
use self::files::Files;
use self::start::Starting;
use super::diagnosis;
use super::input::Input;
use super::listener::PeListener;
use super::output::Output;
use super::status_file::StatusFile;

use crate::Result;
use crate::protocol::{Down, Findings, Up};
use crate::sys::{Group, KillOnDrop, MessageSocket, Poller, Source, process};

#[derive(Default)]
struct Pe {
    rank: u32,
    /// The child, until it is reaped.
    child: Option<i32>,
    connection: Option<Program>,
    /// How many programs have connected as this PE.
    runs: u32,
    /// Whether it has asked for the job to end, after which its exit is no news.
    has_aborted: bool,
    /// For a program that has left the group, out of reach of the group's own.
    killer: Option<KillOnDrop>,
}

impl Pe {
    /// Whether its program is stopped. Until the program has connected, it may be any process under the wrapper.
    fn is_stopped(&self) -> bool {
        match &self.connection {
            Some(connection) => process::is_stopped(connection.pid),
            None => self.child.into_iter().flat_map(process::tree).any(process::is_stopped),
        }
    }
}

struct Program {
    socket: MessageSocket,
    pid: i32,
}

pub struct LocalPes {
    poller: Poller,
    pes: Vec<Pe>,
    /// The local index of each child that has not been reaped.
    children: HashMap<i32, usize>,
    connections: usize,
    /// What is needed until the last PE has been started.
    starting: Option<Starting>,
    stage: Stage,
    watchdog: Watchdog,
    /// What every PE is told, apart from its rank and its run.
    welcome: Welcome,
    /// The most programs that any PE has been.
    runs: u32,
    server: HostServer,
    files: Files,
    status_file: StatusFile,
    listener: PeListener,
    output: Output,
    input: Option<Input>,
    group: Group,
    /// For each rank, the local PEs that have asked whether it is stopped.
    askers: HashMap<u32, Vec<usize>>,
    outbox: Vec<Up>,
}

impl LocalPes {
    pub fn take_outbox(&mut self) -> Vec<Up> {
        std::mem::take(&mut self.outbox)
    }

    pub fn receive(&mut self, message: Down) -> Result<()> {
        match message {
            Down::Modex(message) => {
                let actions = self.server.receive(message)?;
                self.perform(actions)?;
            }
            Down::Written(bytes) => self.output.add_credit(bytes.into()),
            Down::Input(bytes) => {
                self.input.iter_mut().for_each(|input| input.feed(&bytes, &mut self.outbox))
            }
            Down::Signal(signal) => self.forward(signal),
            Down::Left { exit, host_name } => self.watchdog.note_clean_exit(exit, host_name),
            Down::Survey { in_words } => self.outbox.push(Up::Findings(self.survey(in_words))),
            Down::Stopped { rank, is_stopped } => {
                for local in self.askers.remove(&rank).unwrap_or_default() {
                    self.reply(local, &Reply::Stopped { is_stopped });
                }
            }
            Down::End(ending) => self.end(ending),
            Down::Assign { .. } | Down::Pin(_) | Down::Launch(_) => {}
        }
        Ok(())
    }

    pub fn ready(&mut self, source: Source, index: u32) -> Result<()> {
        match source {
            Source::PeListener => self.admit()?,
            Source::Pe => self.serve(index as usize)?,
            Source::Output => _ = self.output.read(&mut self.outbox)?,
            Source::Input => self.input.iter_mut().for_each(|input| input.write(&mut self.outbox)),
            _ => {}
        }
        Ok(())
    }

    pub fn deadline(&self) -> Option<Instant> {
        let spawning = self.starting.as_ref().map(|_| Instant::now());
        let times = [spawning, self.output.deadline(), self.stage_deadline(), self.watchdog.deadline()];
        times.into_iter().flatten().min()
    }

    pub fn advance(&mut self) -> Result<()> {
        self.start_some();
        let now = Instant::now();
        self.output.show_prompts(now, &mut self.outbox);
        self.watch(now);
        self.advance_stage(now)
    }

    pub fn is_finished(&self) -> bool {
        self.is_empty() && self.output.is_finished()
    }

    /// Whether every PE has come and gone.
    fn is_empty(&self) -> bool {
        self.starting.is_none() && self.children.is_empty() && self.connections == 0
    }

    fn who(&self, local: usize) -> String {
        format!("PE {} on {}", self.pes[local].rank, self.welcome.identity.host_name)
    }

    fn state(&self, local: usize, stopped: &[u32], symbols: &mut Symbols) -> String {
        match &self.pes[local] {
            Pe { child: None, connection: None, .. } if self.is_unstarted(local) => "not started yet".into(),
            Pe { child: None, connection: None, .. } => "exited".into(),
            pe => {
                let pid = pe.connection.as_ref().map(|it| it.pid);
                diagnosis::state(&self.status_file.slots[local], pid, stopped.contains(&pe.rank), symbols)
            }
        }
    }

    fn survey(&self, in_words: bool) -> Findings {
        let stopped: Vec<u32> = self.pes.iter().filter(|pe| pe.is_stopped()).map(|pe| pe.rank).collect();
        let pes = self.pes.iter().zip(self.status_file.slots);
        let live = pes.filter(|(pe, _)| pe.child.is_some() || pe.connection.is_some());
        // A wait for one PE is for an operation that is under way.
        let moved = live.filter(|(_, slot)| !slot.mark_wait() || slot.awaited().is_some()).count();
        let is_stalled = moved == 0 && stopped.is_empty() && self.starting.is_none() && !self.is_empty();
        Findings { is_stalled, states: in_words.then(|| self.states(&stopped)), stopped }
    }

    fn states(&self, stopped: &[u32]) -> Vec<(String, Vec<u32>)> {
        let (mut states, mut symbols) = (BTreeMap::<_, Vec<_>>::new(), Symbols::default());
        for (local, pe) in self.pes.iter().enumerate() {
            states.entry(self.state(local, stopped, &mut symbols)).or_default().push(pe.rank);
        }
        states.into_iter().collect()
    }
}
