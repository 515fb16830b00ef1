//! Comparing an access with the shadows of its words, and leaving it there.

use super::order::{Missing, Pair};
use super::state::{Access, Finding, Party, Race, State, Thread};
use crate::clock::{Clock, Stamp};
use crate::detector::Detector;
use crate::origin::{Atom, CONTEXTS, Origin, Role};
use crate::shadow::{Cell, Cells, Location, PAGE, Shadow, WORD};

impl Thread {
    /// Whether an access to `len` bytes at `location` that is over at once may need to be checked.
    #[inline(always)]
    pub fn watches(&self, location: Location, len: usize) -> bool {
        len > PAGE - location.number() % PAGE || self.detector.shadows(location, false).is_some()
    }

    /// Checks an `access` to `len` bytes at `location`, and remembers it. It must not have been made yet.
    #[inline(always)]
    pub fn check(&mut self, access: Access, location: Location, len: usize) {
        let (bytes, count) = location.bytes(len);
        if count < len || len == 0 {
            return self.check_range(access, location, len, &[]);
        }
        let Self { detector, state } = self;
        if let Some([shadow, ..]) = detector.shadows(location, access.origin.kind.role.is_pending()) {
            let cell = Cell::new(state.now.epoch, access.number, bytes);
            if !(access.origin.kind.role.is_by_program()
                && replace_own(detector, access.origin, cell, shadow))
            {
                state.check_one_word(
                    Visit { detector, origin: access.origin, cell, location, peers: &[] },
                    shadow,
                );
            }
        }
    }

    /// Like [`check`](Self::check), for an access that threads with the clocks of `peers` may make too.
    pub fn check_range(&mut self, access: Access, mut location: Location, mut len: usize, peers: &[Clock]) {
        let Self { detector, state } = self;
        while len > 0 {
            let (bytes, mut count) = location.bytes(len);
            if let Some([shadow, rest @ ..]) =
                detector.shadows(location, access.origin.kind.role.is_pending())
            {
                let cell = Cell::new(state.now.epoch, access.number, bytes);
                let change = state
                    .check_word(Visit { detector, origin: access.origin, cell, location, peers }, shadow);
                // The next words often have the same cells as this one had, and then need the same change and no check.
                if let Some((before, after)) = change.filter(|_| count == WORD) {
                    let same = rest.iter().take(len / WORD - 1).take_while(|shadow| shadow.load() == before);
                    count += WORD * same.map(|shadow| shadow.change(before, after)).count();
                }
            } else {
                count = len.min(PAGE - location.number() % PAGE);
            }
            (location, len) = (location.shifted(count as isize), len - count);
        }
    }

    /// Whether any of `len` private bytes at `address` may have a remembered access.
    pub fn remembers(&self, address: usize, len: usize) -> bool {
        (address / PAGE..(address + len).div_ceil(PAGE))
            .any(|page| self.detector.existing_shadows(page * PAGE).is_some())
    }

    /// Forgets the accesses to `len` private bytes at `address`, which are to get a new owner. With an `access`, it first
    /// checks that no operation is still pending there.
    pub fn forget(&mut self, access: Option<Access>, address: usize, len: usize) {
        let Self { detector, state } = self;
        let (mut address, end) = (address.next_multiple_of(WORD), address + len);
        while address < end {
            let shadows = detector.existing_shadows(address).unwrap_or_default();
            for (word, shadow) in (address..end).step_by(WORD).zip(shadows) {
                for (index, cell) in
                    shadow.load().into_iter().enumerate().filter(|&(_, it)| it != Cell::EMPTY)
                {
                    let (old, location) = (detector.origin(cell), Location::Private(word));
                    if let Some(Access { number, origin: new }) =
                        access.filter(|_| old.kind.role.is_pending())
                    {
                        let pair = Pair { detector, cell, old, new, location };
                        if pair.has_begun(&state.clock) && !state.is_ordered(pair) {
                            state.report_once(pair, Cell::new(0, number, !0), |state| {
                                pair.missing(&state.clock)
                            });
                        }
                    }
                    shadow.store(index, Cell::EMPTY);
                }
            }
            address = (address + 1).next_multiple_of(PAGE);
        }
        // Or the next owner's accesses could be taken for repeats.
        state.tick();
    }
}

/// The short path for the commonest case: a thread loads or stores where only its own loads and stores are remembered.
///
/// No race is possible then, so this only writes the `new` access over an older one that it makes redundant. It returns
/// false if another thread or an operation has touched those bytes, or if there is no older access to replace, and the
/// caller takes the general path. It may have emptied redundant cells by then, which that path would have done too.
#[inline(always)]
fn replace_own(detector: &Detector, origin: Origin, new: Cell, shadow: &Shadow) -> bool {
    let (cells, mut bytes, mut chosen) = (shadow.load(), new.bytes(), usize::MAX);
    let mut merge = |index: usize| {
        if cells[index].is_part_of_same(new) {
            (bytes, chosen) = (bytes | cells[index].bytes(), index);
        }
    };
    // Written out, so that the cells stay in registers.
    let _ = (merge(0), merge(1), merge(2), merge(3));
    let mut meet = |index: usize| {
        let cell = cells[index];
        if cell.bytes() & new.bytes() == 0 || index == chosen {
            return true;
        }
        let old = detector.origin(cell);
        let is_own = old.thread == origin.thread && old.kind.role.is_by_program();
        if is_own && cell.bytes() & !bytes == 0 && origin.supersedes(old) {
            if chosen == usize::MAX { chosen = index } else { shadow.store(index, Cell::EMPTY) }
        }
        is_own
    };
    let is_done = meet(0) && meet(1) && meet(2) && meet(3) && chosen != usize::MAX;
    if is_done {
        shadow.store(chosen, new.with_bytes(bytes));
    }
    is_done
}

/// The part of an access that falls in one word.
#[derive(Clone, Copy)]
struct Visit<'a> {
    detector: &'a Detector,
    origin: Origin,
    cell: Cell,
    location: Location,
    peers: &'a [Clock],
}

impl State {
    #[inline(never)]
    fn check_one_word(&mut self, visit: Visit, shadow: &Shadow) {
        self.check_word(visit, shadow);
    }

    /// Returns the cells before and after, unless more was changed than those.
    #[inline(always)]
    fn check_word(&mut self, visit: Visit, shadow: &Shadow) -> Option<(Cells, Cells)> {
        let (mut has_spilled, new) = (false, visit.cell);
        loop {
            let before = shadow.load();
            let (mut after, mut cell, mut chosen) = (before, new, None);
            for (index, old) in before.into_iter().enumerate() {
                if old.is_part_of_same(new) {
                    if old.with_bytes(new.bytes()) == old {
                        return (!has_spilled).then_some((before, before));
                    }
                    (cell, chosen) = (new.with_bytes(old.bytes()), Some(index));
                }
            }
            for (index, &old) in before.iter().enumerate() {
                if old.bytes() & new.bytes() != 0
                    && chosen != Some(index)
                    && self.compare(visit, cell.bytes(), old)
                {
                    after[index] = Cell::EMPTY;
                    chosen = chosen.or(Some(index));
                }
            }
            // Whoever else changes the shadow meanwhile either races with this access, or leaves these cells alone.
            // A plain store may hide that race, so only the program's own repeated accesses are spared the exchange.
            let is_uncontested = chosen.is_some() && visit.origin.kind.role.is_by_program();
            let chosen = chosen.or_else(|| before.iter().position(|&old| old == Cell::EMPTY));
            let Some(chosen) = chosen.or_else(|| self.make_room(visit, shadow, before, &mut has_spilled))
            else {
                continue;
            };
            if is_uncontested {
                shadow.store(chosen, cell);
            } else if !shadow.exchange(chosen, before[chosen], cell) {
                continue;
            }
            after[chosen] = cell;
            for index in (0..after.len()).filter(|&index| index != chosen && after[index] != before[index]) {
                match is_uncontested {
                    true => shadow.store(index, Cell::EMPTY),
                    false => _ = shadow.exchange(index, before[index], Cell::EMPTY),
                }
            }
            return (!has_spilled).then_some((before, after));
        }
    }

    /// Reports a race with an `old` access that it overlaps, and says whether that can go, now that `bytes` are covered.
    #[inline(always)]
    fn compare(&mut self, visit: Visit, bytes: u8, cell: Cell) -> bool {
        let Visit { detector, origin: new, location, .. } = visit;
        let is_covered = cell.bytes() & !bytes == 0;
        if cell == Cell::SPILLED {
            return is_covered && new.kind.role.writes() && new.kind.atom == Atom::NONE;
        }
        let old = detector.origin(cell);
        if old.thread == new.thread && old.kind.role.is_by_program() && visit.peers.is_empty() {
            return is_covered && (new.supersedes(old) || old.kind == new.kind);
        }
        self.compare_generally(Pair { detector, cell, old, new, location }, visit, is_covered)
    }

    #[inline(never)]
    fn compare_generally(&mut self, pair: Pair, visit: Visit, is_covered: bool) -> bool {
        let (old, new) = (pair.old, pair.new);
        let (conflicts, may_go) = (new.conflicts_with(old), is_covered && new.supersedes(old));
        if !conflicts && is_covered && new.repeats(old) {
            return true;
        }
        let is_ordered = (conflicts || may_go) && self.is_ordered(pair);
        if conflicts && !is_ordered {
            self.report_once(pair, visit.cell, |state| pair.missing(&state.clock));
        // Collectives may follow each other at once, whatever their arrays.
        } else if conflicts
            && !old.kind.role.is_by_collective()
            && !visit.peers.iter().all(|it| pair.is_ordered(it))
        {
            self.report_once(pair, visit.cell, |_| Missing::Readiness);
        }
        // A race with an earlier pass of the same line has been reported, and would only crowd the shadow.
        may_go && (is_ordered || (conflicts && pair.cell.origin() == visit.cell.origin()))
    }

    #[inline]
    fn is_ordered(&mut self, pair: Pair) -> bool {
        if !pair.has_begun(&self.clock) || !pair.is_pending() {
            return pair.has_begun(&self.clock);
        }
        let usage = usize::from(pair.old.thread) * CONTEXTS + usize::from(pair.old.kind.context);
        if usage >= self.quieted.len() {
            self.quieted.resize(usage + 1, 0);
        }
        self.quieted[usage] >= pair.cell.epoch()
            || pair.quieted(&self.clock).inspect(|&epoch| self.quieted[usage] = epoch).is_some()
            || pair.has_arrived(&self.clock)
    }

    /// Chooses a cell of a full shadow to give up, or else changes the shadow so that it must be read again.
    ///
    /// Reads go first. A write may be a flag that is yet to be seen, so it leaves its stamp in the table of spilled ones.
    #[inline(never)]
    fn make_room(
        &mut self,
        visit: Visit,
        shadow: &Shadow,
        cells: Cells,
        has_spilled: &mut bool,
    ) -> Option<usize> {
        self.turn += 1;
        let role = |index: usize| visit.detector.origin(cells[index]).kind.role;
        let candidates = (0..cells.len()).map(|step| (self.turn + step) % cells.len());
        let chosen = candidates
            .filter(|&index| cells[index] != Cell::SPILLED)
            .min_by_key(|&index| worth(role(index)))?;
        if !role(chosen).is_release() {
            return Some(chosen);
        }
        let stamp =
            Stamp { thread: visit.detector.origin(cells[chosen]).thread, epoch: cells[chosen].epoch() };
        visit.detector.tables().spilled.add(visit.location.number() / WORD, stamp);
        *has_spilled = true;
        if cells.contains(&Cell::SPILLED) {
            return Some(chosen);
        }
        shadow.exchange(chosen, cells[chosen], Cell::SPILLED);
        None
    }

    #[cold]
    fn report_once(&mut self, pair: Pair, cell: Cell, missing: impl FnOnce(&Self) -> Missing) {
        if self.told.insert((pair.cell.origin(), cell.origin())) {
            self.report(pair, cell, missing(self));
        }
    }

    fn report(&mut self, pair: Pair, cell: Cell, missing: Missing) {
        let party = |(cell, origin): (Cell, Origin)| {
            let threads: Vec<_> = pair.detector.siblings(origin.thread).collect();
            let thread =
                threads.iter().position(|&thread| thread == origin.thread).filter(|_| threads.len() > 1);
            Party { pe: origin.pe.into(), thread, role: origin.kind.role, label: pair.detector.label(cell) }
        };
        let first = (pair.cell.bytes() & cell.bytes()).trailing_zeros() as isize;
        let location = pair.location.shifted(first - (pair.location.number() % WORD) as isize);
        let parties = [(pair.cell, pair.old), (cell, pair.new)].map(party);
        self.findings.push(Finding::Race(Race { parties, location, missing }));
    }
}

/// How much is lost with an access.
fn worth(role: Role) -> u8 {
    u8::from(role.writes()) + u8::from(role.is_release())
}
