//! Judges the PEs' exits, notices PEs that can never finish, and ends them all.

use std::time::{Duration, Instant};

use libc::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGTERM};
use modex::status::{Order, Phase, Slot};
use rustix::process::WaitStatus;
use symbols::Symbols;

use super::{Files, LocalPes, Pe};
use crate::Result;
use crate::agent::diagnosis;
use crate::protocol::{CleanExit, Ending, Up};
use crate::sys::signals;

/// How long busy PEs get under [`Ending::Soon`] and [`Ending::Exit`], and how often they are looked at meanwhile.
const SOON: Duration = Duration::from_millis(250);
const RECHECK: Duration = Duration::from_millis(5);

/// How long PEs get under [`Ending::Patient`].
const PATIENT: Duration = Duration::from_secs(5);

/// PEs that were asked to exit are killed once none has done so for this long.
const FLUSH: Duration = Duration::from_millis(600);

/// The same, while PEs may be running their exit handlers.
const EXIT_HANDLERS: Duration = Duration::from_secs(5);

/// How long the PEs' own children may hold their output open after the last PE has gone.
const LINGER: Duration = Duration::from_secs(1);

/// The period of the watchdog.
const TICK: Duration = Duration::from_millis(200);

/// How near the host is to having no processes.
#[derive(Clone, Copy)]
pub enum Stage {
    Running,
    /// The PEs may end by themselves until then, or with `while_busy` until all of them are waiting. The `order` follows.
    Grace {
        until: Instant,
        while_busy: bool,
        order: Order,
    },
    /// The PEs have had the `order`. The countdown starts again whenever one goes.
    Asked {
        order: Order,
        countdown: Countdown,
    },
    /// The PEs have gone, and their children may finish.
    Lingering(Countdown),
    Killed,
}

/// The time until processes are killed. It can stand still, since one that waits for its output to be read is not stuck.
#[derive(Clone, Copy)]
pub struct Countdown {
    left: Duration,
    running_since: Option<Instant>,
}

impl Countdown {
    fn new(left: Duration) -> Self {
        Self { left, running_since: Some(Instant::now()) }
    }

    fn deadline(self) -> Option<Instant> {
        self.running_since.map(|since| since + self.left)
    }

    fn advance(&mut self, now: Instant, runs: bool) {
        self.left = self.left.saturating_sub(now - self.running_since.unwrap_or(now));
        self.running_since = runs.then_some(now);
    }
}

/// The things that only the passing of time reveals.
#[derive(Default)]
pub struct Watchdog {
    next_tick: Option<Instant>,
    /// PEs whose program has gone unfinalized, while their wrapper has yet to say how.
    vanished: Vec<usize>,
    /// The PE that left the job after the fewest inits, and its host.
    exit: Option<(CleanExit, String)>,
    /// The fewest inits that this host has reported a clean exit after.
    reported: Option<u32>,
    /// For how many ticks in a row some PE has seemed to be waiting for the one that left.
    suspicion: u32,
    oom_kills: Option<i64>,
}

impl Watchdog {
    /// Notes the host's count of kills for want of memory. That is slow, so it waits until the first PEs are loading.
    pub fn note_start(&mut self) {
        self.oom_kills = diagnosis::oom_kills();
    }

    pub fn note_clean_exit(&mut self, exit: CleanExit, host_name: String) {
        self.exit = Some((exit, host_name));
        self.next_tick.get_or_insert(Instant::now() + TICK);
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.next_tick
    }
}

impl LocalPes {
    pub fn reaped(&mut self, pid: i32, status: WaitStatus) -> Result<()> {
        let Some(local) = self.children.remove(&pid) else { return Ok(()) };
        // The PE's last words may have been a request to end the job.
        let served = self.serve(local);
        // A fork of the PE may hold its connection open.
        if self.pes[local].connection.as_ref().is_some_and(|connection| connection.pid == pid) {
            self.disconnect(local);
        }
        self.pes[local].child = None;
        self.watchdog.vanished.retain(|&other| other != local);
        self.note_progress();
        // A wrapper may succeed and leave its program running in the background.
        if self.pes[local].connection.is_none() || status.exit_status() != Some(0) {
            self.judge(local, Some(status));
        }
        served
    }

    pub(super) fn disconnect(&mut self, local: usize) {
        let Some(connection) = self.pes[local].connection.take() else { return };
        self.connections -= 1;
        if self.connections == 0 {
            self.files = Files::default();
        }
        self.note_progress();
        match self.pes[local].child {
            Some(child) if child != connection.pid && matches!(self.stage, Stage::Asked { .. }) => {
                signals::send(child, SIGTERM)
            }
            Some(child) if child != connection.pid && self.status_file.slots[local].is_active() => {
                self.watchdog.vanished.push(local);
                self.watchdog.next_tick.get_or_insert(Instant::now() + TICK);
            }
            None => self.judge(local, None),
            _ => {}
        }
    }

    fn note_progress(&mut self) {
        if let Stage::Asked { order, .. } = self.stage {
            self.start_countdown(order);
        }
    }

    fn start_countdown(&mut self, order: Order) {
        let time = if self.connections > 0 && order != Order::Abandon { EXIT_HANDLERS } else { FLUSH };
        self.stage = Stage::Asked { order, countdown: Countdown::new(time) };
    }

    /// Tells the job what the end of a PE means.
    fn judge(&mut self, local: usize, status: Option<WaitStatus>) {
        if self.pes[local].has_aborted || matches!(self.stage, Stage::Asked { .. } | Stage::Killed) {
            return;
        }
        let slot = &self.status_file.slots[local];
        self.outbox.extend(diagnosis::failure(&self.who(local), slot, status, self.watchdog.oom_kills));
        let inits = slot.inits();
        if !slot.is_active() && self.watchdog.reported.is_none_or(|fewest| inits < fewest) {
            self.watchdog.reported = Some(inits);
            self.outbox.push(Up::Left(CleanExit { rank: self.pes[local].rank, inits }));
        }
    }

    pub(super) fn watch(&mut self, now: Instant) {
        if self.watchdog.next_tick.take_if(|tick| *tick <= now).is_none() {
            return;
        }
        for local in std::mem::take(&mut self.watchdog.vanished) {
            self.judge(local, None);
        }
        if let (Some((exit, host_name)), Stage::Running) = (self.watchdog.exit.clone(), self.stage) {
            self.watchdog.next_tick = Some(now + TICK);
            self.look_for_stranded(exit, &host_name);
        }
    }

    /// Reports a PE that is waiting for one that has left.
    fn look_for_stranded(&mut self, CleanExit { rank, inits }: CleanExit, host_name: &str) {
        // For each suspect, how many ticks make it certain. Init and finalize are collective, so nobody can finish
        // an init that another missed, or should still be at work when another has finalized.
        let suspects =
            self.status_file.slots.iter().enumerate().filter_map(|(local, slot)| match slot.phase() {
                _ if self.pes[local].connection.is_none() => None,
                Phase::Initializing | Phase::Running if slot.inits() > inits => Some((0, local)),
                Phase::Running if slot.is_waiting() => Some((2, local)),
                Phase::Finalizing if slot.is_waiting() => Some((25, local)),
                _ => None,
            });
        let Some((ticks, local)) = suspects.min() else { return self.watchdog.suspicion = 0 };
        self.watchdog.suspicion += 1;
        if self.watchdog.suspicion > ticks {
            let how = if inits == 0 { "exited without calling shmem_init" } else { "finalized and exited" };
            let (waiter, pid) = (self.who(local), self.pes[local].connection.as_ref().map(|it| it.pid));
            let state = diagnosis::state(&self.status_file.slots[local], pid, false, &mut Symbols::default());
            let report =
                format!("PE {rank} on {host_name} {how}, leaving {waiter} to wait for ever in {state}");
            self.outbox.push(Up::failure(1, report));
        }
    }

    /// Sends `signal` to every process of the job, once.
    fn signal_all(&self, signal: i32) {
        self.group.signal(signal);
        for pe in &self.pes {
            let processes = pe.child.into_iter().chain(pe.connection.as_ref().map(|it| it.pid));
            let mut strays: Vec<_> = processes.filter_map(|pid| self.group.stray(pid)).collect();
            strays.dedup();
            strays.into_iter().for_each(|target| signals::send(target, signal));
        }
    }

    /// Passes a signal of the user's on.
    pub(super) fn forward(&mut self, signal: i32) {
        self.signal_all(signal);
        if matches!(signal, SIGINT | SIGTERM | SIGHUP) && self.starting.take().is_some() {
            let report = format!("{} came while the PEs were starting", signals::name(signal));
            self.outbox.push(Up::interruption(signal, report));
        }
    }

    pub(super) fn end(&mut self, ending: Ending) {
        let order = if let Ending::Exit(status) = ending { Order::Exit(status) } else { Order::Abandon };
        let grace = |length, while_busy| Stage::Grace { until: Instant::now() + length, while_busy, order };
        match (ending, self.stage) {
            (Ending::Kill, _) => self.kill(),
            (Ending::Now, Stage::Running | Stage::Grace { .. }) | (_, Stage::Lingering(_)) => self.ask(order),
            (Ending::Soon | Ending::Exit(_), Stage::Running) => self.stage = grace(SOON, true),
            (Ending::Patient, Stage::Running) => self.stage = grace(PATIENT, false),
            _ => {}
        }
    }

    /// Gives the `order` to the PEs that are between init and finalize, and SIGTERM to the others. A wrapper gets its
    /// SIGTERM once its program has gone, since it might pass it on.
    fn ask(&mut self, order: Order) {
        self.starting = None;
        self.start_countdown(order);
        for (pe, slot) in self.pes.iter().zip(self.status_file.slots).filter(|(pe, _)| !pe.has_aborted) {
            slot.give(order);
            match &pe.connection {
                Some(_) if slot.is_active() => {}
                Some(program) => signals::send(program.pid, SIGTERM),
                None => pe.child.into_iter().for_each(|child| signals::send(child, SIGTERM)),
            }
        }
        self.group.signal(SIGCONT);
    }

    /// Says which PE has not finished an exit that the user takes for a normal one.
    fn note_unfinished_exit(&mut self) {
        if let Some(local) = self.pes.iter().position(|pe| pe.connection.is_some()) {
            let (who, seconds) = (self.who(local), EXIT_HANDLERS.as_secs());
            let text = format!("killed {who}, which had not exited {seconds} s after shmem_global_exit");
            self.outbox.push(Up::Notice(text));
        }
    }

    fn kill(&mut self) {
        self.starting = None;
        self.stage = Stage::Killed;
        self.signal_all(SIGKILL);
        (0..self.pes.len()).for_each(|local| self.disconnect(local));
    }

    pub(super) fn stage_deadline(&self) -> Option<Instant> {
        match self.stage {
            Stage::Running => None,
            Stage::Grace { while_busy: true, .. } => Some(Instant::now() + RECHECK),
            Stage::Grace { until, .. } => Some(until),
            Stage::Asked { countdown, .. } | Stage::Lingering(countdown) => countdown.deadline(),
            Stage::Killed => (self.is_empty() && !self.output.is_paused()).then(Instant::now),
        }
    }

    pub(super) fn advance_stage(&mut self, now: Instant) -> Result<()> {
        let is_due = self.stage_deadline().is_some_and(|deadline| deadline <= now);
        let is_idle = |(pe, slot): (&Pe, &Slot)| pe.child.is_none() || pe.has_aborted || slot.is_waiting();
        match self.stage {
            Stage::Running if self.is_empty() => self.stage = Stage::Lingering(Countdown::new(LINGER)),
            Stage::Grace { until, order, .. } if until <= now || self.is_empty() => self.ask(order),
            Stage::Grace { while_busy: true, order, .. }
                if self.pes.iter().zip(self.status_file.slots).all(is_idle) =>
            {
                self.ask(order)
            }
            Stage::Asked { order: Order::Exit(_), .. } if is_due => {
                self.note_unfinished_exit();
                self.kill();
            }
            Stage::Asked { .. } | Stage::Lingering(_) if is_due => self.kill(),
            // After a failure, only the PEs' own last output is worth waiting for.
            Stage::Asked { order: Order::Abandon, ref mut countdown } if self.connections == 0 => {
                countdown.advance(now, true)
            }
            Stage::Asked { ref mut countdown, .. } | Stage::Lingering(ref mut countdown) => {
                countdown.advance(now, !self.output.is_paused())
            }
            Stage::Killed if is_due && !self.output.read(&mut self.outbox)? => {
                self.output.close_all(&mut self.outbox)
            }
            _ => {}
        }
        Ok(())
    }
}
