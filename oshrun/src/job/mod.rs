//! The job as a whole: the event loop of the command that the user runs.
//!
//! | Module | Job |
//! |---|---|
//! | `allocation` | which hosts take part, and which PEs each gets |
//! | `plan` | what their agents are told to start |
//! | `agents` | their agents, and the messages to and from them |
//! | `launch`, `listener` | ssh or srun on the way out, and the socket on which agents call back |
//! | `console` | the user's standard streams |
//! | `survey` | asking the agents what their PEs are doing |
//! | `verdict`, `report` | the exit status, and what is said about a failure or a hang |

mod agents;
mod allocation;
mod console;
mod launch;
mod listener;
mod plan;
mod report;
mod survey;
mod verdict;

use std::collections::BTreeMap;
use std::env;
use std::io;
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP};
use modex::server::{JobServer, Outgoing};

use self::agents::Agents;
use self::allocation::JobHosts;
use self::console::{Console, Event};
use self::survey::{Occasion, Survey};
use self::verdict::Verdict;
use crate::options::Options;
use crate::protocol::{Down, Ending, Up};
use crate::sys::signals::{self, Signals};
use crate::sys::{self, Poller, Source};
use crate::{Result, reason};

/// The exit status after `--timeout`, as from `timeout`.
const TIMED_OUT: u8 = 124;

/// How long a job that has timed out gets to end, whatever its agents and its reader do.
const OVERTIME: Duration = Duration::from_secs(2);

/// How long a report waits for the PEs' last output.
const REPORT_DELAY: Duration = Duration::from_millis(900);

/// How long a job that is ending waits for a silent agent, or for a stalled reader if the user wants out.
const SILENCE: Duration = Duration::from_secs(8);

/// What exists once the agents have their plan.
struct Launched {
    job_server: JobServer,
    /// The host of the PE that reads the input.
    reader: Option<u32>,
    survey: Survey,
}

struct Job<'a> {
    options: &'a Options,
    job_hosts: JobHosts,
    agents: Agents,
    console: Console<'a>,
    launched: Option<Launched>,
    verdict: Verdict,
    time_limit: Option<Instant>,
    /// When oshrun returns in any case, once the time limit has passed.
    last_moment: Option<Instant>,
    /// The fewest inits after which a PE has left.
    fewest_inits: Option<u32>,
    /// When an agent last spoke or output was last written.
    last_progress: Instant,
    /// Whether the user would rather lose output than wait for its reader.
    is_impatient: bool,
    gave_up: bool,
}

/// Runs the job and returns its exit status.
pub fn run(options: &Options) -> Result<u8> {
    let job_hosts = JobHosts::new(options)?;
    let poller = Poller::new()?;
    let caught = [&[SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP][..], &signals::PASSED_ON].concat();
    let signals = Signals::catch(&caught, &poller)?;
    let mut job = Job {
        options,
        console: Console::new(options, &poller)?,
        agents: Agents::start(options, &job_hosts, &poller)?,
        job_hosts,
        launched: None,
        verdict: Verdict::default(),
        time_limit: options.timeout.map(|timeout| Instant::now() + timeout),
        last_moment: None,
        fewest_inits: None,
        last_progress: Instant::now(),
        is_impatient: false,
        gave_up: false,
    };
    loop {
        job.advance()?;
        if job.gave_up {
            return Ok(job.verdict.status().max(1));
        } else if job.agents.is_gone() && job.console.is_idle() {
            return Ok(job.verdict.status());
        }
        for (source, index) in poller.wait(job.deadline())? {
            match source {
                Source::Signals => signals.take().into_iter().for_each(|signal| job.signalled(signal)),
                Source::Console => job.console_events(),
                _ => job.agents.ready(source, index)?,
            }
        }
    }
}

impl Job<'_> {
    /// Places the PEs and gives the agents their plan.
    fn launch(&mut self) -> Result<()> {
        let (options, job_hosts) = (self.options, &self.job_hosts);
        let maps = job_hosts.place(|host, level| self.agents.topology(host, level))?;
        let (plan, environment) = (plan::make(options, job_hosts, maps)?, env::vars_os().collect());
        let hosts = plan.hosts();
        let notice = options.notice(&environment, hosts.iter().all(|&host| host == hosts[0]))?;
        let survey = Survey::new(hosts.clone(), options.only(&settings::HANG_TIME, &environment)?.hang_time);
        let map = options.display_map.then(|| plan::describe(&plan, job_hosts));
        for (host, cores) in (0..).zip(job_hosts.pinned()) {
            self.agents.send(host, Down::Pin(cores));
        }
        self.agents.broadcast(Down::Launch(plan));
        notice
            .iter()
            .chain(map.iter().flatten())
            .for_each(|line| self.console.say(&format!("oshrun: {line}")));
        let reader = options.stdin.map(|rank| hosts[rank as usize]);
        self.launched = Some(Launched { job_server: JobServer::new(hosts), reader, survey });
        Ok(())
    }

    fn deadline(&self) -> Option<Instant> {
        let report =
            self.verdict.ending_since.filter(|_| self.verdict.has_reports()).map(|at| at + REPORT_DELAY);
        let survey = self.launched.as_ref().and_then(|it| it.survey.deadline(self.is_running()));
        let times = [
            self.agents.deadline(),
            survey,
            self.time_limit,
            self.last_moment,
            report,
            self.silence_deadline(),
        ];
        times.into_iter().flatten().min()
    }

    fn is_running(&self) -> bool {
        self.verdict.ending_since.is_none() && !self.agents.is_finished()
    }

    fn silence_deadline(&self) -> Option<Instant> {
        let since = self.verdict.ending_since?.max(self.last_progress);
        (self.console.is_idle() || self.is_impatient).then_some(since + SILENCE)
    }

    /// Handles what the agents have said, and whatever has come due.
    fn advance(&mut self) -> Result<()> {
        let is_due = |deadline: Option<Instant>| deadline.is_some_and(|deadline| deadline <= Instant::now());
        if self.agents.is_finished() && self.console.is_idle() {
            self.time_limit = None;
        } else if is_due(self.time_limit) {
            self.time_limit = None;
            self.describe(Occasion::TimeLimit);
        }
        loop {
            if self.launched.is_none() && self.agents.is_ready() && self.verdict.ending_since.is_none() {
                self.launch()?;
            }
            self.advance_survey();
            let messages = self.agents.advance();
            if messages.is_empty() {
                break;
            }
            self.last_progress = Instant::now();
            messages.into_iter().try_for_each(|(host, message)| self.receive(host, message))?;
        }
        self.advance_survey();
        if self.agents.is_finished() || is_due(self.verdict.ending_since.map(|at| at + REPORT_DELAY)) {
            self.verdict.take_reports().iter().for_each(|line| self.console.say(line));
        }
        if is_due(self.silence_deadline()) || is_due(self.last_moment) {
            self.gave_up = !self.console.is_idle() || is_due(self.last_moment);
            self.last_progress = Instant::now();
            self.agents.end(Ending::Kill);
            self.agents.abandon_remote();
            return if self.gave_up { Ok(()) } else { self.advance() };
        }
        Ok(())
    }

    fn receive(&mut self, host: u32, message: Up) -> Result<()> {
        match message {
            Up::Modex(message) => {
                match self.launched.as_mut().map(|it| it.job_server.receive(host, message)) {
                    Some(Ok(routes)) => routes.into_iter().for_each(|route| match route {
                        Outgoing::One(host, message) => self.agents.send(host, Down::Modex(message)),
                        Outgoing::All(message) => self.agents.broadcast(Down::Modex(message)),
                    }),
                    Some(Err(error)) => self.end(1, Some(format!("oshrun: {error}")), Ending::Now),
                    None => {}
                }
            }
            Up::Output { rank, stream, bytes } => self.console.print(host, rank, stream, bytes),
            Up::WantsInput => self.console.read_input()?,
            Up::Notice(text) => self.console.say(&format!("oshrun: {text}")),
            Up::Failed { status, report, ending } => self.fail(status, &report, ending),
            Up::Lost(report) => self.lose_output(&report),
            Up::Aborted { status, message } => {
                let ending = if message.is_some() { Ending::Now } else { Ending::Exit(status) };
                self.end(status, message, ending);
            }
            Up::Left(exit) => {
                if self.fewest_inits.is_none_or(|fewest| exit.inits < fewest) {
                    self.fewest_inits = Some(exit.inits);
                    self.agents.broadcast(Down::Left { exit, host_name: self.agents.name(host).into() });
                }
            }
            Up::Findings(findings) => {
                if let Some(launched) = &mut self.launched {
                    launched.survey.receive(host, findings, &mut self.agents);
                }
            }
            Up::IsStopped { rank } => {
                self.launched.iter_mut().for_each(|it| it.survey.ask(host, rank, &mut self.agents))
            }
            // `Agents` keeps these to itself.
            Up::Topology(_) | Up::Done => {}
        }
        Ok(())
    }

    fn end(&mut self, status: u8, line: Option<String>, ending: Ending) {
        if self.verdict.end(status, line) {
            self.agents.end(ending);
        }
    }

    fn fail(&mut self, status: u8, report: &str, ending: Option<Ending>) {
        self.verdict.fail(status, report, ending).into_iter().for_each(|ending| self.agents.end(ending));
    }

    fn lose_output(&mut self, report: &str) {
        self.verdict.revoke_success(1, format!("oshrun: {report}"));
        self.fail(1, report, Some(Ending::Now));
    }

    fn console_events(&mut self) {
        let mut written = BTreeMap::<u32, u32>::new();
        for event in self.console.events() {
            match event {
                Event::Read(bytes) => {
                    if let Some(host) = self.launched.as_ref().and_then(|it| it.reader) {
                        self.agents.send(host, Down::Input(bytes));
                    }
                }
                Event::Written(receipt, outcome) => {
                    self.last_progress = Instant::now();
                    receipt.into_iter().for_each(|(host, cost)| *written.entry(host).or_default() += cost);
                    match outcome {
                        Ok(()) => {}
                        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                            self.end(128 + SIGPIPE as u8, None, Ending::Now);
                        }
                        Err(error) => {
                            self.lose_output(&format!("cannot write the job's output: {}", reason(error)))
                        }
                    }
                }
            }
        }
        written.into_iter().for_each(|(host, bytes)| self.agents.send(host, Down::Written(bytes)));
    }

    fn signalled(&mut self, signal: i32) {
        match signal {
            SIGCHLD => {
                std::iter::from_fn(sys::reap).for_each(|(pid, status)| self.agents.reaped(pid, status))
            }
            SIGQUIT => self.describe(Occasion::Curiosity),
            _ if signals::PASSED_ON.contains(&signal) => self.agents.broadcast(Down::Signal(signal)),
            SIGTSTP => {
                self.agents.broadcast(Down::Signal(SIGSTOP));
                signals::send(std::process::id() as i32, SIGSTOP);
                self.agents.broadcast(Down::Signal(SIGCONT));
            }
            _ => self.interrupted(signal),
        }
    }

    fn interrupted(&mut self, signal: i32) {
        self.is_impatient = true;
        match self.verdict.interrupt(signal) {
            0 => {}
            1 if self.launched.is_some() && !self.agents.is_finished() => {
                self.agents.broadcast(Down::Signal(signal))
            }
            _ => {
                self.gave_up = self.agents.is_finished();
                self.verdict.end(128 + signal as u8, None);
                self.agents.end(Ending::Kill);
            }
        }
    }

    /// Has the user told what the PEs are doing, as soon as that is known.
    fn describe(&mut self, occasion: Occasion) {
        match &mut self.launched {
            Some(launched) => launched.survey.describe(occasion, &mut self.agents),
            None => self.show(occasion, "\n  waiting for hosts to answer"),
        }
    }

    fn advance_survey(&mut self) {
        let is_running = self.is_running();
        if let Some((occasion, table)) =
            self.launched.as_mut().and_then(|it| it.survey.advance(is_running, &mut self.agents))
        {
            self.show(occasion, &table);
        }
    }

    fn show(&mut self, occasion: Occasion, table: &str) {
        if occasion == Occasion::TimeLimit {
            let seconds = self.options.timeout.unwrap_or_default().as_secs_f64();
            let line = format!("oshrun: the job timed out after {seconds} s{table}");
            self.last_moment = Some(Instant::now() + OVERTIME);
            self.verdict.revoke_success(TIMED_OUT, line.clone());
            self.end(TIMED_OUT, Some(line), Ending::Now);
        } else if let Occasion::Stall(time) = occasion {
            let seconds = time.as_secs_f64();
            self.console.say(&format!("oshrun: every PE has been waiting for {seconds} s, so the job may have hung; it runs on{table}"));
        } else {
            self.console.say(&format!("oshrun: the job is still running{table}"));
        }
    }
}
