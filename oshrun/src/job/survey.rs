//! Asks the agents what their PEs are doing: for the user, for a PE that wants to know whether another is stopped, and
//! now and then to notice that every PE has sat in the same wait for a long time.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use super::agents::Agents;
use super::report::States;
use crate::protocol::{Down, Findings};

/// This many samples in a row must find that no PE has moved. Samples are counted, and not seconds, so the time for
/// which the job was suspended does not count.
const SAMPLES: u32 = 6;

/// How long agents get to describe their PEs, and how long after `--timeout`.
const PATIENCE: Duration = Duration::from_secs(5);
const OVERTIME: Duration = Duration::from_secs(2);

/// Why the user is to be told what the PEs are doing, from the least pressing reason to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occasion {
    Curiosity,
    Stall(Duration),
    TimeLimit,
}

/// A table for the user, while it is being filled in.
struct Report {
    occasion: Occasion,
    deadline: Instant,
    answered: BTreeSet<u32>,
    states: States,
}

pub struct Survey {
    /// The host of each rank.
    hosts: Vec<u32>,
    report: Option<Report>,
    /// For each host that is being asked, the ranks there that other hosts want to know about, and those hosts.
    questions: HashMap<u32, Vec<(u32, u32)>>,
    /// How long the PEs must have waited for the job to have stalled.
    hang_time: Duration,
    /// None while a sample is being taken, and once a stall has been found.
    next_sample: Option<Instant>,
    /// The hosts that the current sample lacks.
    unsampled: BTreeSet<u32>,
    /// The samples since a PE last moved, the current one included.
    streak: u32,
}

impl Survey {
    pub fn new(hosts: Vec<u32>, hang_time: Duration) -> Self {
        let (next_sample, questions, unsampled) =
            (Instant::now().checked_add(hang_time / SAMPLES), HashMap::new(), BTreeSet::new());
        Self { hosts, report: None, questions, hang_time, next_sample, unsampled, streak: 0 }
    }

    pub fn deadline(&self, is_running: bool) -> Option<Instant> {
        self.next_sample
            .filter(|_| is_running)
            .into_iter()
            .chain(self.report.as_ref().map(|it| it.deadline))
            .min()
    }

    /// Starts a table for the user, which [`advance`](Self::advance) will return.
    pub fn describe(&mut self, occasion: Occasion, agents: &mut Agents) {
        let deadline = Instant::now() + if occasion == Occasion::TimeLimit { OVERTIME } else { PATIENCE };
        let report = self.report.get_or_insert_with(|| {
            agents.broadcast(Down::Survey { in_words: true });
            Report { occasion, deadline, answered: BTreeSet::new(), states: States::default() }
        });
        (report.occasion, report.deadline) = (report.occasion.max(occasion), report.deadline.min(deadline));
    }

    /// Finds out for the host `asker` whether `rank` is stopped. Its host is asked once, however many are asking.
    pub fn ask(&mut self, asker: u32, rank: u32, agents: &mut Agents) {
        let host = self.hosts.get(rank as usize).copied().unwrap_or(asker);
        let questions = self.questions.entry(host).or_insert_with(|| {
            agents.send(host, Down::Survey { in_words: false });
            Vec::new()
        });
        questions.push((rank, asker));
    }

    /// Takes in what `host` has found, whichever question it answers.
    pub fn receive(&mut self, host: u32, findings: Findings, agents: &mut Agents) {
        for (rank, asker) in self.questions.remove(&host).unwrap_or_default() {
            agents.send(asker, Down::Stopped { rank, is_stopped: findings.stopped.contains(&rank) });
        }
        self.unsampled.remove(&host);
        if !findings.is_stalled && self.streak <= SAMPLES {
            self.streak = 0;
        }
        if let Some((report, states)) = self.report.as_mut().zip(findings.states)
            && report.answered.insert(host)
        {
            report.states.add(states);
        }
    }

    /// Does what is due, and returns any table that is ready. Only a job that `is_running` can stall.
    pub fn advance(&mut self, is_running: bool, agents: &mut Agents) -> Option<(Occasion, String)> {
        // A host whose agent has gone has no PEs left.
        let gone: Vec<u32> = self
            .questions
            .keys()
            .chain(&self.unsampled)
            .copied()
            .filter(|&host| !agents.is_active(host))
            .collect();
        gone.into_iter().for_each(|host| self.receive(host, Findings::default(), agents));
        if is_running {
            self.sample(agents);
        }
        let is_over = |report: &mut Report| {
            report.deadline <= Instant::now() || agents.active().all(|host| report.answered.contains(&host))
        };
        let Report { occasion, answered, mut states, .. } = self.report.take_if(is_over)?;
        states.add((0..).zip(&self.hosts).filter(|(_, host)| !answered.contains(host)).map(
            |(rank, &host)| {
                let silence = agents.is_active(host).then(|| format!("no answer from {}", agents.name(host)));
                (silence.unwrap_or_else(|| "exited".into()), vec![rank])
            },
        ));
        Some((occasion, states.table()))
    }

    fn sample(&mut self, agents: &mut Agents) {
        if self.next_sample.take_if(|due| *due <= Instant::now()).is_some() {
            (self.unsampled, self.streak) = (agents.active().collect(), self.streak + 1);
            agents.broadcast(Down::Survey { in_words: false });
        } else if self.next_sample.is_none() && self.unsampled.is_empty() {
            if self.streak < SAMPLES {
                self.next_sample = Instant::now().checked_add(self.hang_time / SAMPLES);
            } else if self.streak == SAMPLES {
                self.streak += 1;
                self.describe(Occasion::Stall(self.hang_time), agents);
            }
        }
    }
}
