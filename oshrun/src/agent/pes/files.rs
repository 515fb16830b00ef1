//! Keeps the PEs' memory files and hands them to their neighbours, so that PEs which cannot see each other, as in a
//! container each, still share memory.

use std::collections::HashMap;
use std::mem;
use std::os::fd::OwnedFd;
use std::rc::Rc;

use modex::protocol::Reply;
use modex::protocol::transfer::MAX_FILES;

use super::LocalPes;
use crate::Result;

#[derive(Default)]
pub struct Files {
    /// The host's memory file, and how many PEs have yet to take it. It must not outlive their use of it.
    heap: Option<(Rc<OwnedFd>, usize)>,
    /// The PEs that asked for it before it came.
    waiting: Vec<usize>,
    /// Each PE's statics, by its index.
    statics: HashMap<u32, Rc<OwnedFd>>,
}

impl LocalPes {
    fn deposited(&mut self, local: usize) -> Result<Rc<OwnedFd>> {
        let file = self.pes[local].connection.as_mut().and_then(|program| program.socket.take_file());
        Ok(Rc::new(file.ok_or("no descriptor is left for the PEs' memory (see ulimit -Hn)")?))
    }

    fn hand_over(&mut self, local: usize, files: Vec<Rc<OwnedFd>>) {
        if let Some(program) = &mut self.pes[local].connection {
            program.socket.send_with(&Reply::Files, files);
        }
    }

    pub(super) fn deposit_statics(&mut self, local: usize) -> Result<()> {
        let file = self.deposited(local)?;
        self.files.statics.insert(local as u32, file);
        Ok(())
    }

    pub(super) fn deposit_heap(&mut self, local: usize) -> Result<()> {
        self.files.heap = Some((self.deposited(local)?, self.pes.len() - 1));
        mem::take(&mut self.files.waiting).into_iter().for_each(|local| self.withdraw_heap(local));
        Ok(())
    }

    pub(super) fn withdraw_heap(&mut self, local: usize) {
        let Some((file, left)) = self.files.heap.take() else { return self.files.waiting.push(local) };
        self.files.heap = (left > 1).then(|| (file.clone(), left - 1));
        self.hand_over(local, vec![file]);
    }

    pub(super) fn withdraw_statics(&mut self, local: usize, owners: &[u32]) {
        let files = owners.iter().take(MAX_FILES).map_while(|owner| self.files.statics.get(owner).cloned());
        self.hand_over(local, files.collect());
    }
}
