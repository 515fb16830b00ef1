//! Fence and quiet, and making sure that operations have left.

use std::cell::Cell;
use std::sync::atomic::Ordering::Acquire;

use super::Channel;
use crate::engine::Engine;
use crate::locked::Guard;
use crate::transport::Counter;
use crate::types::{Result, Wait};

impl Channel {
    /// Keeps later operations on each PE from overtaking earlier ones.
    ///
    /// It waits only for atomics on neighbours, since a later put to one of those is a plain store.
    #[inline]
    pub fn fence(&self, wait: &mut dyn Wait) -> Result<()> {
        self.env.check()?;
        // Without hardware everything is a message, and those keep their order.
        if !self.hardware || !self.has_outstanding.load(Acquire) {
            return Ok(());
        }
        let mut engine = self.engine.lock.lock();
        let neighbours = self.unlocked(&mut engine).1.neighbours().to_vec();
        if neighbours.is_empty() {
            self.unlocked(&mut engine).1.fence();
            return Ok(());
        }
        self.complete(engine, Some(&neighbours), wait)
    }

    /// Waits until all operations are complete, or those on `pes`.
    #[inline]
    pub fn quiet(&self, pes: Option<&[u32]>, wait: &mut dyn Wait) -> Result<()> {
        let has_outstanding = self.has_outstanding.load(Acquire);
        if has_outstanding { self.complete(self.engine.lock.lock(), pes, wait) } else { self.env.check() }
    }

    /// Returns once all operations have started, and sends those that wait in batches.
    pub fn dispatch(&self, wait: &mut dyn Wait) -> Result<()> {
        let mut engine = self.engine.lock.lock();
        let (unlocked, outstanding) = self.unlocked(&mut engine);
        let pes = Vec::from_iter(unlocked.with_pending().filter(|&pe| outstanding.has_pending(pe)));
        let mut engine = self.await_pending(engine, pes.iter().copied(), wait)?;
        engine.send_all_batches();
        self.leave(engine);
        self.env.check()
    }

    /// Waits until the operations that are now pending for `pes` have started.
    fn await_pending<'a>(
        &'a self,
        mut engine: Guard<'a>,
        pes: impl Iterator<Item = u32> + Clone,
        wait: &mut dyn Wait,
    ) -> Result<Guard<'a>> {
        let pending = Cell::new(0);
        // SAFETY: the count is awaited next, and an engine that has failed counts no more.
        pes.clone().for_each(|pe| engine.count_pending(pe, unsafe { Counter::new(&pending) }));
        let awaited = |engine: &mut Engine| {
            (pending.get() > 0).then(|| pes.clone().find_map(|pe| engine.holding_up(pe)))?
        };
        self.engine.wait(engine, wait, awaited)
    }

    fn complete<'a>(&'a self, mut engine: Guard<'a>, pes: Option<&[u32]>, wait: &mut dyn Wait) -> Result<()> {
        engine.check()?;
        let (used, fences) = self.unlocked(&mut engine).1.begin_quiet(pes);

        engine = self.await_pending(engine, used.iter().map(|&(pe, _)| pe), wait)?;

        // Every peer is asked before any is waited for, so that the round trips overlap.
        let mut points = Vec::with_capacity(used.len());
        for &(pe, routes) in &used {
            if routes.has_native() {
                engine = self.engine.wait(engine, wait, |engine| (!engine.can_demand()).then_some(pe))?;
            }
            points.push((pe, engine.demand(pe, routes)));
        }
        // Another peer may be waiting for one of these, and the time is spare.
        engine.send_all_batches();
        for (pe, until) in points {
            engine = self.engine.wait(engine, wait, |engine| engine.awaited_for(pe, until))?;
        }
        self.unlocked(&mut engine).1.end_quiet(&used, fences);
        self.leave(engine);
        self.env.check()
    }
}
