//! Admits the PEs' connections and answers their requests.

use std::rc::Rc;

use modex::protocol::wire::{self, Bytes};
use modex::protocol::{MAX_MESSAGE, Reply, Request, Welcome};
use modex::server::Action;

use super::{LocalPes, Program};
use crate::agent::listener::Caller;
use crate::protocol::Up;
use crate::sys::{Disconnect, KillOnDrop, MessageSocket, Source, process};
use crate::{Result, reason};

impl LocalPes {
    pub(super) fn admit(&mut self) -> Result<()> {
        while let Some(caller) = self.listener.next() {
            if (caller.hello.local as usize) < self.pes.len() {
                self.connect(caller)?;
            }
        }
        Ok(())
    }

    /// What to say to a program that may not be the PE that it asks to be.
    fn refusal(&self, local: usize, by_name: bool) -> Option<Reply> {
        if by_name && self.pes[local].connection.as_ref().is_some_and(|program| process::exists(program.pid))
        {
            return Some(Reply::Nested);
        }
        let reason = format!("another program has started as {} and has not finalized", self.who(local));
        self.status_file.slots[local].is_active().then_some(Reply::Refused { reason })
    }

    fn connect(&mut self, Caller { hello, connection: socket, by_name, pid }: Caller) -> Result<()> {
        let local = hello.local as usize;
        // The program before this one may have gone unnoticed so far.
        self.serve(local)?;
        let mut socket = MessageSocket::new(socket, &self.poller, (Source::Pe, hello.local), MAX_MESSAGE)?;
        if let Some(refusal) = self.refusal(local, by_name) {
            socket.send(&refusal);
            return Ok(());
        }

        let pe = &mut self.pes[local];
        if pe.runs == self.runs {
            (self.runs, self.welcome.identity.first_setup) = (self.runs + 1, (pe.rank, hello.setup));
        }
        let mut welcome = Welcome { run: pe.runs, ..self.welcome.clone() };
        welcome.identity.rank = pe.rank;
        welcome.identity.host_key += &format!("-{}", pe.runs);
        welcome.identity.job_key ^= u128::from(pe.runs);
        let status_file = by_name.then(|| self.status_file.file().try_clone()).transpose()?;
        let files = status_file.into_iter().map(|file| Rc::new(file.into())).collect();
        socket.send_with(&Reply::Welcome { welcome }, files);
        pe.runs += 1;
        let has_strayed = pe.child != Some(pid) && self.group.stray(pid).is_some();
        pe.killer = has_strayed.then(|| KillOnDrop::new(pid).ok()).flatten();
        let connection = Program { socket, pid };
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
                Ok(Some(Request::DepositStatics)) => self.deposit_statics(local)?,
                Ok(Some(Request::DepositHeap)) => self.deposit_heap(local)?,
                Ok(Some(Request::WithdrawHeap)) => self.withdraw_heap(local),
                Ok(Some(Request::WithdrawStatics { locals })) => self.withdraw_statics(local, &locals),
                Ok(Some(request)) => {
                    let actions = self.server.request(local as u32, request)?;
                    self.perform(actions)?;
                }
                Err(error) => {
                    self.disconnect(local);
                    if let Disconnect::Garbled(error) = error {
                        let rank = self.pes[local].rank;
                        return Err(format!("PE {rank} wrote over its connection: {error}").into());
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
                Action::Send(message) => self.outbox.push(Up::Modex(message)),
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
