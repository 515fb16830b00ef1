//! What one channel has started and not yet seen complete, so that fence and quiet involve only those peers.

use rustc_hash::FxHashMap;

use super::{LinkId, Ticket};

#[derive(Default)]
pub struct Ledger {
    debts: FxHashMap<LinkId, Debt>,
    /// Counts fences. Each debt catches up when it is next used, so a fence costs the same for any number.
    fences: u64,
}

#[derive(Default)]
struct Debt {
    /// Covers all the channel's operations on the link.
    all: Ticket,
    /// Covers those before fence number `fences`.
    fenced: Ticket,
    fences: u64,
}

impl Ledger {
    /// The debt on `link`, caught up with the fences.
    #[cold]
    fn debt(&mut self, link: LinkId) -> &mut Debt {
        let debt = self.debts.entry(link).or_default();
        if debt.fences != self.fences {
            (debt.fenced, debt.fences) = (debt.all, self.fences);
        }
        debt
    }

    #[inline(always)]
    pub fn record(&mut self, link: LinkId, ticket: Ticket) {
        let debt = match self.debts.get_mut(&link) {
            Some(debt) if debt.fences == self.fences => debt,
            _ => self.debt(link),
        };
        debt.all = debt.all.join(ticket);
    }

    /// Notes that everything up to `complete` is, so that it holds up no more operations.
    pub fn pass(&mut self, link: LinkId, complete: Ticket) {
        let fenced = &mut self.debt(link).fenced;
        let remaining = |fenced, complete| if fenced > complete { fenced } else { 0 };
        fenced.messages = remaining(fenced.messages, complete.messages);
        fenced.native = remaining(fenced.native, complete.native);
    }

    pub fn fence(&mut self) {
        self.fences += 1;
    }

    /// What the next operation on `link` must not overtake.
    #[inline]
    pub fn fenced(&self, link: LinkId) -> Ticket {
        match self.debts.get(&link) {
            Some(debt) if debt.fences == self.fences => debt.fenced,
            Some(debt) => debt.all,
            None => Ticket::default(),
        }
    }

    pub fn owed(&self, link: LinkId) -> Option<(LinkId, Ticket)> {
        self.debts.get(&link).map(|debt| (link, debt.all))
    }

    pub fn all_owed(&self) -> Vec<(LinkId, Ticket)> {
        self.debts.iter().map(|(&link, debt)| (link, debt.all)).collect()
    }

    /// Forgets the debt on `link`, unless another thread has added to it since it stood at `ticket`.
    pub fn settle(&mut self, link: LinkId, ticket: Ticket) {
        if self.owed(link) == Some((link, ticket)) {
            self.debts.remove(&link);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.debts.is_empty()
    }
}
