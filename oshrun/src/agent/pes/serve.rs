//! Admits the PEs' connections and answers their requests.

use std::os::fd::OwnedFd;

use modex::protocol::wire::{self, Bytes};
use modex::protocol::{self, Hello, MAX_MESSAGE, Reply, Request, Welcome};
use modex::server::Action;

use super::{LocalPes, Program};
use crate::protocol::Up;
use crate::sys::{Disconnect, KillOnDrop, MessageSocket, Source};
use crate::{Result, reason};

impl LocalPes {
    pub(super) fn admit(&mut self) -> Result<()> {
        while let Some((hello, socket)) = self.listener.next() {
            if (hello.local as usize) < self.pes.len() {
                self.connect(&hello, socket)?;
            }
        }
        Ok(())
    }

    fn connect(&mut self, hello: &Hello, socket: OwnedFd) -> Result<()> {
        let local = hello.local as usize;
        // The program before this one may have gone unnoticed so far.
        self.serve(local)?;
        let pid = rustix::net::sockopt::socket_peercred(&socket)?.pid.as_raw_pid();
        let mut socket = MessageSocket::new(socket, &self.poller, (Source::Pe, hello.local), MAX_MESSAGE)?;
        let refusal = if hello.version > protocol::VERSION {
            Some("this program's library is newer than oshrun: use the oshrun that came with it".into())
        } else if self.status_file.slots[local].is_active() {
            Some(format!("another program has started as {} and has not finalized", self.who(local)))
        } else {
            None
        };
        if let Some(reason) = refusal {
            socket.send(&Reply::Refused { reason });
            return Ok(());
        }

        let pe = &mut self.pes[local];
        let host_key = format!("{}-{}", self.welcome.host_key, pe.runs);
        let welcome = Welcome { rank: pe.rank, run: pe.runs, host_key, ..self.welcome.clone() };
        socket.send(&Reply::Welcome { welcome });
        pe.runs += 1;
        let has_strayed = pe.child != Some(pid) && self.group.stray(pid).is_some();
        pe.killer = has_strayed.then(|| KillOnDrop::new(pid).ok()).flatten();
        let connection = Program { socket, pid, exit_signal: hello.exit_signal };
        self.connections += usize::from(pe.connection.replace(connection).is_none());
        Ok(())
    }

    /// Handles everything that a PE has sent, and the end of its connection.
    pub(super) fn serve(&mut self, local: usize) -> Result<()> {
        while let Some(connection) = &mut self.pes[local].connection {
            match connection.socket.receive() {
                Ok(None) => break,
                Ok(Some(Request::Abort { status, message })) => {
                    self.pes[local].has_aborted = true;
                    self.outbox.push(Up::Aborted { status: status as u8, message });
                }
                Ok(Some(Request::IsStopped { rank })) => {
                    let askers = self.askers.entry(rank).or_default();
                    self.outbox.extend(askers.is_empty().then_some(Up::IsStopped { rank }));
                    askers.push(local);
                }
                Ok(Some(request)) => {
                    let actions = self.server.request(local as u32, request)?;
                    self.perform(actions)?;
                }
                Err(error) => {
                    self.disconnect(local);
                    if let Disconnect::Garbled(error) = error {
                        return Err(format!(
                            "PE {} wrote over its connection: {error}",
                            self.pes[local].rank
                        )
                        .into());
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn perform(&mut self, actions: Vec<Action>) -> Result<()> {
        for action in actions {
            match action {
                Action::Reply(local, reply) => self.reply(local as usize, &reply),
                Action::ReplyToAll(reply) => self.reply_to_all(&reply),
                Action::Share(key, table) => {
                    let no_room = |error| format!("cannot store the PEs' addresses: {}", reason(error));
                    let offset = self.status_file.share(&table).map_err(no_room)?;
                    self.reply_to_all(&Reply::Gathered { key, offset });
                }
                Action::Send(message) => self.outbox.push(Up::Modex { message }),
            }
        }
        Ok(())
    }

    pub(super) fn reply(&mut self, local: usize, reply: &Reply) {
        self.pes[local].connection.iter_mut().for_each(|program| program.socket.send(reply));
    }

    fn reply_to_all(&mut self, reply: &Reply) {
        let frame = Bytes::from(wire::frame(reply));
        for connection in self.pes.iter_mut().flat_map(|pe| &mut pe.connection) {
            connection.socket.send_frame(frame.clone());
        }
    }
}
