//! One member's side of all the mailboxes of a team: sending, handling and draining.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use crate::Link;
use crate::frame::{self, Kind, MAX_MAILBOXES, PREFIX, Stamp};
use crate::lanes::{Lanes, ShortPath};
use crate::rings::{Hosts, Rings};

/// Items are aligned for any type of their size that asks for no more than this.
pub const MAX_ALIGNMENT: usize = 4096;
/// With a longer backlog, a member asks the programs that send to it to wait.
const CONGESTION: usize = 1 << 20;
/// A program that only sends still handles what has come each time it has shipped so many bytes.
const SERVING_INTERVAL: usize = 8 << 10;
/// The most frames that are taken from one ring before the others have their turn.
const TURN: usize = 64;

/// What takes the items that came from a rank.
pub type Handler = Box<dyn FnMut(&[u8], u32)>;

struct Mailbox {
    lanes: Lanes,
    handler: RefCell<Handler>,
}

/// A frame that found no room in its ring.
type Parcel = (Stamp, Box<[u8]>);

/// One member's side of all the mailboxes of a team. Members must open and close mailboxes in the same order, each time
/// between a drain and a barrier. A handler may call [`queue`](Self::queue), and nothing that handles or waits.
pub struct Office {
    rings: Rings,
    /// By their numbers.
    mailboxes: RefCell<Vec<Option<Rc<Mailbox>>>>,
    /// By receiver, the frames that wait for room; and the memory that they all take.
    backlog: RefCell<BTreeMap<u32, VecDeque<Parcel>>>,
    backlog_bytes: Cell<usize>,
    /// By sender, the pieces so far of something too long for a frame.
    pieces: RefCell<BTreeMap<u32, Vec<u8>>>,
    /// Where items go that did not arrive aligned.
    aligned: Cell<Vec<u8>>,
    /// The bytes that have been shipped since the rings were last looked at.
    unserved: Cell<usize>,
    /// Counts of frames: this member's, and what the whole team had handled by the last wave of a drain.
    shipped: Cell<u64>,
    handled: Cell<u64>,
    handled_by_all: Cell<u64>,
    /// Whether an odd number of drains have returned. Frames that say otherwise are from after the current one.
    is_odd: Cell<bool>,
}

impl Office {
    /// The side of the member at `rank`.
    ///
    /// # Safety
    /// The areas of `link` must outlive the office, and every link that it is given must have the same ones.
    pub unsafe fn new(link: &impl Link, hosts: Hosts, rank: u32) -> Office {
        Office {
            // SAFETY: the caller vouches for the areas.
            rings: unsafe { Rings::new(link, hosts, rank) },
            mailboxes: RefCell::default(),
            backlog: RefCell::default(),
            backlog_bytes: Cell::new(0),
            pieces: RefCell::default(),
            aligned: Cell::default(),
            unserved: Cell::new(0),
            shipped: Cell::new(0),
            handled: Cell::new(0),
            handled_by_all: Cell::new(0),
            is_odd: Cell::new(false),
        }
    }

    /// Opens a mailbox for items of that size, or for messages if it is zero, unless there are too many. Gives its number.
    pub fn open(&self, item_size: usize, handler: Handler) -> Option<(u16, ShortPath)> {
        let mut mailboxes = self.mailboxes.borrow_mut();
        let number = mailboxes.iter().position(Option::is_none).unwrap_or(mailboxes.len());
        if number == MAX_MAILBOXES {
            return None;
        } else if number == mailboxes.len() {
            mailboxes.push(None);
        }
        let lanes = Lanes::new(item_size, self.rings.hosts.members(), self.rings.hosts.frame_len);
        let mailbox = mailboxes[number].insert(Rc::new(Mailbox { lanes, handler: handler.into() }));
        Some((number as u16, mailbox.lanes.short_path()))
    }

    /// Closes a mailbox, and gives back its handler.
    pub fn close(&self, number: u16) -> Option<Handler> {
        let mailbox = self.mailboxes.borrow_mut()[usize::from(number)].take();
        Some(Rc::into_inner(mailbox?)?.handler.into_inner())
    }

    fn mailbox(&self, number: u16) -> Rc<Mailbox> {
        self.mailboxes.borrow()[usize::from(number)].clone().expect("the mailbox is open")
    }

    /// Copies whole `items`, or one message, for `rank`. It neither waits for that member nor runs a handler.
    pub fn queue(&self, link: &impl Link, number: u16, items: &[u8], rank: u32) {
        let lanes = &self.mailbox(number).lanes;
        let ship = |rank, frame: &[u8]| self.ship(link, (number, Kind::Whole), rank, frame);
        let ship_in_pieces = |long: &[u8]| {
            let mut pieces = long.chunks(self.rings.hosts.frame_len).peekable();
            while let Some(piece) = pieces.next() {
                let kind = if pieces.peek().is_some() { Kind::Piece } else { Kind::LastPiece };
                self.ship(link, (number, kind), rank, piece);
            }
        };
        match lanes.item_size {
            0 if PREFIX + items.len() <= lanes.capacity => {
                lanes.make_room(rank, PREFIX + items.len(), ship);
                lanes.append(rank, &(items.len() as u16).to_le_bytes());
                lanes.append(rank, items);
            }
            0 => {
                lanes.empty(rank, ship);
                ship_in_pieces(items);
            }
            size if size > lanes.capacity => items.chunks(size).for_each(ship_in_pieces),
            size => {
                assert!(items.len().is_multiple_of(size));
                let mut rest = items;
                while !rest.is_empty() {
                    let (first, later) = rest.split_at(lanes.make_room(rank, size, ship).min(rest.len()));
                    lanes.append(rank, first);
                    rest = later;
                }
            }
        }
    }

    /// What a program's send does after [`queue`](Self::queue): it handles what has come, for as long as `rank` is behind.
    pub fn keep_pace(&self, link: &impl Link, rank: u32) {
        let may_go_on = || !self.backlog.borrow().contains_key(&rank) && !self.rings.is_congested(rank);
        if self.unserved.get() >= SERVING_INTERVAL || !may_go_on() {
            self.serve_until(link, Some(rank), may_go_on);
        }
    }

    /// Writes a frame to its ring, or else keeps it, behind any others that wait for that receiver.
    fn ship(&self, link: &impl Link, (mailbox, kind): (u16, Kind), rank: u32, frame: &[u8]) {
        let stamp = Stamp {
            kind,
            is_odd: self.is_odd.get(),
            mailbox,
            len: frame.len() as u16,
            from: self.rings.rank,
        };
        self.shipped.update(|count| count + 1);
        self.unserved.update(|bytes| bytes + frame.len());
        let mut backlog = self.backlog.borrow_mut();
        if backlog.contains_key(&rank) || !self.rings.try_write(link, rank, stamp, frame) {
            backlog.entry(rank).or_default().push_back((stamp, frame.into()));
            self.backlog_bytes.update(|bytes| bytes + size_of::<Parcel>() + frame.len());
        }
    }

    fn ship_backlog(&self, link: &impl Link) {
        self.backlog.borrow_mut().retain(|&rank, parcels| {
            while let Some((_, frame)) =
                parcels.pop_front_if(|(stamp, frame)| self.rings.try_write(link, rank, *stamp, frame))
            {
                self.backlog_bytes.update(|bytes| bytes - size_of::<Parcel>() - frame.len());
            }
            !parcels.is_empty()
        });
    }

    /// Ships what the lanes hold.
    fn flush(&self, link: &impl Link) {
        for (number, mailbox) in (0..).zip(&*self.mailboxes.borrow()) {
            let ship = |rank, frame: &[u8]| self.ship(link, (number, Kind::Whole), rank, frame);
            mailbox.iter().for_each(|mailbox| mailbox.lanes.close_all(ship));
        }
    }

    #[inline]
    fn next_frame(&self, ring: usize) -> Option<Stamp> {
        self.rings.peek(ring).filter(|stamp| stamp.is_odd == self.is_odd.get())
    }

    /// Whether [`serve`](Self::serve) would do anything.
    fn has_work(&self) -> bool {
        self.any_unhandled().is_some()
            || self
                .backlog
                .borrow()
                .iter()
                .any(|(&rank, parcels)| self.rings.has_room(rank, parcels[0].1.len()))
    }

    /// Ships what there is now room for, and handles some of what has come. Gives the bytes that handlers were given, unless
    /// no frame had come.
    fn serve(&self, link: &impl Link) -> Option<usize> {
        let mut bytes = None;
        self.ship_backlog(link);
        for ring in 0..self.rings.count() {
            let give_credit = || self.rings.give_credit(link, ring, self.backlog_bytes.get() > CONGESTION);
            give_credit();
            for stamp in std::iter::from_fn(|| self.next_frame(ring)).take(TURN) {
                self.rings
                    .take(ring, stamp, |frame| *bytes.get_or_insert(0) += self.unpack(link, stamp, frame));
                self.handled.update(|count| count + 1);
                give_credit();
            }
        }
        self.unserved.set(0);
        bytes
    }

    /// Gives the contents of a frame to their handler, and says how many bytes that was.
    fn unpack(&self, link: &impl Link, stamp: Stamp, frame: &[u8]) -> usize {
        let mailbox = self.mailbox(stamp.mailbox);
        let deliver = |items: &[u8]| self.deliver(link, &mailbox, items, stamp.from);
        match stamp.kind {
            Kind::Whole if mailbox.lanes.item_size == 0 => frame::messages(frame).map(deliver).sum(),
            Kind::Whole => deliver(frame),
            Kind::Piece | Kind::LastPiece => {
                let mut pieces = self.pieces.borrow_mut();
                pieces.entry(stamp.from).or_default().extend_from_slice(frame);
                let whole = (stamp.kind == Kind::LastPiece).then(|| pieces.remove(&stamp.from)).flatten();
                whole.map_or(0, |whole| deliver(&whole))
            }
        }
    }

    fn deliver(&self, link: &impl Link, mailbox: &Mailbox, items: &[u8], from: u32) -> usize {
        let size = if mailbox.lanes.item_size == 0 { items.len() } else { mailbox.lanes.item_size };
        let alignment = 1 << (size | MAX_ALIGNMENT).trailing_zeros();
        let handle = |items: &[u8]| link.handle(from, || mailbox.handler.borrow_mut()(items, from));
        if items.as_ptr().addr().is_multiple_of(alignment) {
            handle(items);
        } else {
            let mut buffer = self.aligned.take();
            buffer.resize(buffer.len().max(alignment + items.len()), 0);
            let start = buffer.as_ptr().addr().wrapping_neg() % alignment;
            let copy = &mut buffer[start..][..items.len()];
            copy.copy_from_slice(items);
            handle(copy);
            if items.len() <= self.rings.hosts.frame_len {
                self.aligned.set(buffer);
            }
        }
        items.len()
    }

    /// Handles some of what has come, and gives its bytes. If there are none, it sends off what is buffered.
    pub fn poll(&self, link: &impl Link) -> Option<usize> {
        let bytes = self.serve(link);
        if bytes.unwrap_or(0) == 0 {
            self.flush(link);
            link.dispatch();
        }
        bytes
    }

    /// Handles what comes until `done`. A sender is `behind` one member, and lets its other lanes go on filling.
    pub fn serve_until(&self, link: &impl Link, behind: Option<u32>, mut done: impl FnMut() -> bool) {
        let mut is_done = false;
        while !is_done {
            let is_idle = self.serve(link).is_none();
            is_done = done();
            if is_idle && !is_done {
                if behind.is_none() {
                    self.flush(link);
                }
                link.wait(behind, || {
                    is_done = is_done || done();
                    is_done || self.has_work()
                });
            }
        }
    }

    /// Returns when every member has called it and no item is left. `sum` is a *wave*: a collective that adds up the members'
    /// counts, and [serves](Self::serve_until) while it waits.
    ///
    /// Counts only grow, and no frame is handled before it is shipped. So if as many had been handled by one wave as have
    /// been shipped by the next, there was a moment between the two with no item anywhere, and no member has sent one since.
    pub fn drain(&self, link: &impl Link, mut sum: impl FnMut([u64; 2]) -> [u64; 2]) {
        loop {
            while self.serve(link).is_some() {}
            self.flush(link);
            link.dispatch();
            let [shipped, handled] = sum([self.shipped.get(), self.handled.get()]);
            if self.handled_by_all.replace(handled) == shipped {
                break;
            }
        }
        self.is_odd.update(|is_odd| !is_odd);
    }

    /// A member for which items have yet to leave.
    pub fn any_unsent(&self) -> Option<u32> {
        let in_lanes =
            self.mailboxes.borrow().iter().flatten().find_map(|mailbox| mailbox.lanes.any_filled());
        in_lanes.or(self.backlog.borrow().keys().next().copied())
    }

    /// A member from which items have come that have yet to be handled.
    pub fn any_unhandled(&self) -> Option<u32> {
        (0..self.rings.count()).find_map(|ring| self.next_frame(ring)).map(|stamp| stamp.from)
    }

    /// The memory of its area and its buffers.
    pub fn bytes(&self) -> usize {
        let lanes: usize =
            self.mailboxes.borrow().iter().flatten().map(|mailbox| mailbox.lanes.bytes()).sum();
        self.rings.hosts.area_len() + lanes + self.backlog_bytes.get()
    }
}
