//! The agent of one host. An event loop feeds it the job's messages, ready descriptors and exited children, and
//! sends the job whatever it has to say.
//!
//! | Module | Job |
//! |---|---|
//! | `pes` | the PEs, from their start to their end |
//! | `command`, `spawn` | what a PE runs, and starting it |
//! | `host`, `binding` | the processors that the job may use, and those that each PE gets |
//! | `listener`, `status_file` | the ways to connect, and the memory that holds their status |
//! | `output`, `input` | the PEs' standard streams |
//! | `diagnosis` | the words for what a PE is doing, or how it ended |
//! | `remote` | the event loop of an agent on another host |

mod binding;
mod command;
pub mod diagnosis;
mod host;
mod input;
mod listener;
mod output;
mod pes;
mod remote;
mod spawn;
mod status_file;

use std::mem;
use std::time::Instant;

use rustix::process::{Pid, Rlimit, WaitStatus};

use self::host::ThisHost;
use self::pes::LocalPes;
pub use self::remote::serve;
use crate::placement::Level;
use crate::protocol::{Down, Up};
use crate::sys::{Poller, Source};
use crate::{Mistake, Result};

pub struct Agent {
    poller: Poller,
    /// The limit on open files that the user set, and that the PEs get.
    file_limit: Rlimit,
    host: ThisHost,
    /// There is none before the launch, or after the end.
    pes: Option<LocalPes>,
    is_done: bool,
    outbox: Vec<Up>,
}

impl Agent {
    pub fn new(poller: &Poller, file_limit: Rlimit) -> Self {
        let (poller, host) = (poller.clone(), ThisHost::new());
        Self { poller, file_limit, host, pes: None, is_done: false, outbox: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// How many of `level` the job may use here.
    pub fn count(&self, level: Level) -> u32 {
        binding::divide(&self.host.cpus, level).len().max(1) as u32
    }

    /// When [`advance`](Self::advance) must be called, even if nothing happens.
    pub fn deadline(&self) -> Option<Instant> {
        if self.outbox.is_empty() {
            self.pes.as_ref().and_then(LocalPes::deadline)
        } else {
            Some(Instant::now())
        }
    }

    pub fn receive(&mut self, message: Down) {
        match (message, &mut self.pes) {
            (Down::Assign { host, name, cores, unit }, _) => {
                (self.host.index, self.host.name) = (host, name);
                if let Some(Err(report)) = cores.map(|cores| self.host.narrow(&cores, unit)) {
                    self.outbox.push(Up::failure(Mistake::STATUS, report));
                    self.finish();
                }
            }
            (Down::Pin(cores), _) => self.host.pinned = cores,
            (Down::Launch(plan), None) if !self.is_done => {
                match LocalPes::new(&plan, &self.host, &self.poller, self.file_limit) {
                    Ok(pes) => self.pes = Some(pes),
                    Err(failure) => {
                        self.outbox.push(failure);
                        self.finish();
                    }
                }
            }
            (Down::End(_), None) => self.finish(),
            (message, Some(pes)) => {
                let outcome = pes.receive(message);
                self.check(outcome);
            }
            (_, None) => {}
        }
    }

    pub fn ready(&mut self, source: Source, index: u32) {
        let outcome = self.pes.as_mut().map_or(Ok(()), |pes| pes.ready(source, index));
        self.check(outcome);
    }

    pub fn reaped(&mut self, pid: Pid, status: WaitStatus) {
        let outcome = self.pes.as_mut().map_or(Ok(()), |pes| pes.reaped(pid.as_raw_pid(), status));
        self.check(outcome);
    }

    /// Does what is due, and returns the messages for the job.
    pub fn advance(&mut self) -> Vec<Up> {
        let outcome = self.pes.as_mut().map_or(Ok(()), LocalPes::advance);
        self.check(outcome);
        if self.pes.as_ref().is_some_and(LocalPes::is_finished) {
            self.finish();
        }
        mem::take(&mut self.outbox)
    }

    /// Collects what the PEs' owner has to say, and ends the job if it went wrong.
    fn check(&mut self, outcome: Result<()>) {
        self.outbox.extend(self.pes.iter_mut().flat_map(LocalPes::take_outbox));
        if let Err(error) = outcome {
            self.outbox.push(Up::failure(1, format!("on {}: {error}", self.host.name)));
        }
    }

    fn finish(&mut self) {
        self.pes = None;
        if !mem::replace(&mut self.is_done, true) {
            self.outbox.push(Up::Done);
        }
    }
}
