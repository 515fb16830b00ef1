//! What a PE's engines and channels have in common, and the failure that ends them all.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::hosts::Hosts;
use crate::transport::Capabilities;
use crate::types::{Config, Error, Job, Result};
use crate::wire::Token;

/// How long a failure of the transport goes unreported. It nearly always means that the peer has ended, and then the
/// launcher is about to end this PE too and has the better explanation. Nothing completes meanwhile.
pub const GRACE: Duration = Duration::from_secs(2);

pub struct Environment {
    pub config: Config,
    pub can: Capabilities,
    pub job: Arc<dyn Job>,
    pub hosts: Arc<Hosts>,
    /// What a message must begin with for this PE to read it.
    pub token: Token,
    /// The first failure, and when it is to be reported.
    pub failure: OnceLock<(Error, Instant)>,
}

impl Environment {
    /// Keeps every operation of this PE's from completing, for good.
    pub fn fail(&self, why: Error, grace: Duration) {
        self.failure.get_or_init(|| (why, self.job.now() + grace));
    }

    /// The failure, if there has been one.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |(why, _)| Err(why.clone()))
    }

    /// The failure, if it is time to report it.
    pub fn check_due(&self) -> Result<()> {
        if self.grace_left().is_zero() { self.check() } else { Ok(()) }
    }

    /// How much longer a failure is to go unreported.
    pub fn grace_left(&self) -> Duration {
        self.failure.get().map_or(Duration::ZERO, |&(_, due)| due.saturating_duration_since(self.job.now()))
    }
}
