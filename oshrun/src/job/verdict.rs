//! What the user is told about a job's end: one status, and the report of the first thing that went wrong.

use std::time::{Duration, Instant};

use libc::SIGINT;

use crate::protocol::Ending;

/// Tools such as `timeout` send one SIGTERM twice. A repeat means "kill" only after this long.
const ECHO: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Verdict {
    status: Option<u8>,
    /// Lines for standard error that wait for the PEs' own last words.
    reports: Vec<String>,
    /// When the job began to end.
    pub ending_since: Option<Instant>,
    /// The signal that asked the job to stop, and when.
    interruption: Option<(i32, Instant)>,
}

impl Verdict {
    pub fn status(&self) -> u8 {
        self.status.unwrap_or(0)
    }

    pub fn take_reports(&mut self) -> Vec<String> {
        std::mem::take(&mut self.reports)
    }

    pub fn has_reports(&self) -> bool {
        !self.reports.is_empty()
    }

    /// Records a cause for the job to end. Returns whether it is the first, since the rest are its echoes.
    pub fn end(&mut self, status: u8, line: Option<String>) -> bool {
        let is_first = self.ending_since.is_none();
        if is_first {
            self.ending_since = Some(Instant::now());
            self.status.get_or_insert(status);
            self.reports.extend(line);
        }
        is_first
    }

    /// Records that output has been lost, so that a job which was ending with 0 fails after all.
    pub fn revoke_success(&mut self, status: u8, line: String) {
        if self.status == Some(0) {
            self.status = Some(status);
            self.reports.push(line);
        }
    }

    /// Records a failure, and returns how the job is to be ended, if this is what ends it.
    pub fn fail(&mut self, status: u8, report: &str, ending: Option<Ending>) -> Option<Ending> {
        let interrupted = self.interruption.map(|(signal, _)| 128 + signal as u8);
        let status = if status == 0 { interrupted.unwrap_or(1) } else { status };
        // Whoever pressed Ctrl-C expects PEs to exit, but not to crash.
        let is_news = interrupted.is_none_or(|expected| status > 128 && status != expected);
        let line = is_news.then(|| format!("oshrun: {report}"));
        match ending {
            Some(ending) => {
                self.end(status, line).then_some(if interrupted.is_some() { Ending::Patient } else { ending })
            }
            None if self.status.is_none() => {
                self.status = Some(status);
                self.reports.extend(line);
                None
            }
            None => None,
        }
    }

    /// Records a signal that asks the job to stop, and returns how many have, counting no further than 2. An
    /// echo of the first is 0.
    pub fn interrupt(&mut self, signal: i32) -> u8 {
        match self.interruption {
            None => {
                self.interruption = Some((signal, Instant::now()));
                1
            }
            Some((first, at)) if first == signal && signal != SIGINT && at.elapsed() < ECHO => 0,
            Some(_) => 2,
        }
    }
}
