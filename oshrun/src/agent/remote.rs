//! The event loop of an agent that is a process of its own.

use std::io;

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use modex::protocol::wire::MAX_FRAME;

use super::Agent;
use crate::Result;
use crate::invitation::Invitation;
use crate::placement::Level;
use crate::protocol::{Down, Up};
use crate::sys::signals::{self, Signals};
use crate::sys::{self, MessageSocket, Poller, Source};

/// Serves the job that standard input invites this process to, until the job hangs up.
pub fn serve() -> Result<()> {
    let invitation = Invitation::read(io::stdin().lock())?;
    let poller = Poller::new()?;
    let signals = Signals::catch(&[&[SIGINT, SIGTERM, SIGHUP][..], &signals::PASSED_ON].concat(), &poller)?;
    let (stream, cipher) = invitation.accept()?;
    let mut job =
        MessageSocket::new(stream.into(), &poller, (Source::Agent, 0), MAX_FRAME)?.encrypted(cipher);

    let mut agent = Agent::new(&poller, sys::raise_file_limit());
    loop {
        for (source, index) in poller.wait(agent.deadline())? {
            match source {
                Source::Agent => loop {
                    match job.receive() {
                        Ok(Some(message @ Down::Assign { .. })) => {
                            agent.receive(message);
                            job.send(&Up::Topology(Level::ALL.map(|level| agent.count(level)).into()));
                        }
                        Ok(Some(message)) => agent.receive(message),
                        Ok(None) => break,
                        Err(_) if agent.is_done() => return Ok(()),
                        Err(error) => return Err(format!("the agent lost oshrun: {error}").into()),
                    }
                },
                Source::Signals => {
                    signals.take().into_iter().for_each(|signal| signalled(signal, &mut agent, &mut job))
                }
                _ => agent.ready(source, index),
            }
        }
        agent.advance().iter().for_each(|message| job.send(message));
    }
}

fn signalled(signal: i32, agent: &mut Agent, job: &mut MessageSocket) {
    if signal == SIGCHLD {
        return std::iter::from_fn(sys::reap).for_each(|(pid, status)| agent.reaped(pid, status));
    }
    // A scheduler signals every process of a job, and the PEs may want to save their work.
    if !signals::PASSED_ON.contains(&signal) {
        let report = format!("the agent on {} was sent {}", agent.host.name, signals::name(signal));
        job.send(&Up::interruption(signal, report));
    }
    agent.receive(Down::Signal(signal));
}
