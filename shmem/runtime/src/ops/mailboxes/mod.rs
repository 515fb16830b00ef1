//! The calls on mailboxes: their handles, their checks, and the memory of a team that has any. The crate `mailbox` does
//! the work, on what `link` gives it. One thread at a time may use a team's mailboxes.

mod link;

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};

use link::{IS_HANDLING, Serving, TeamLink};
pub use mailbox::{Handler, MAX_ALIGNMENT};
use mailbox::{Hosts, Office, ShortPath};
use scoll::kernel::{Max, Sum};
use scoll::{Kernel, Kind};
use spml::Context;

use super::requests;
use crate::base::pool::{Entry, Pool, Pooled};
use crate::base::{Call, fatal, locked};
use crate::memory::Need;
use crate::state::{Effect, Event, Mistake, Runtime, Team, TeamState, finish};

/// The teams that have mailboxes, and what the handles of those point to.
static TEAMS: Mutex<Vec<Arc<TeamMail>>> = Mutex::new(Vec::new());
static MAILBOXES: LazyLock<Pool<MailboxState>> = LazyLock::new(|| Pool::new(false));
/// Whether the process has ever made a mailbox. It spares other programs a look at a thread's variable, and guards no data.
static IS_USED: AtomicBool = AtomicBool::new(false);

/// A handle to a mailbox, as C has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Mailbox(usize);

/// The handle of a mailbox that has been destroyed.
pub struct Closed(Mailbox);

impl Closed {
    /// Lets a later mailbox have it.
    pub fn recycle(self) {
        MAILBOXES.recycle(self.0.entry());
    }
}

struct MailboxState {
    mail: Arc<TeamMail>,
    number: u16,
    item_size: usize,
    short_path: ShortPath,
}

// SAFETY: the short path points into the office, which goes with it.
unsafe impl Send for MailboxState {}
// SAFETY: one thread at a time uses a team's mailboxes.
unsafe impl Sync for MailboxState {}

impl Pooled for MailboxState {
    type Summary = ShortPath;

    fn summary(&self) -> ShortPath {
        self.short_path
    }
}

/// What a team has while it has any mailbox.
struct TeamMail {
    team: Team,
    office: Office,
    mailboxes: RefCell<Vec<Mailbox>>,
    context: Context,
    /// The first of the slots that make up the area, and the area's length.
    area: (u16, usize),
}

// SAFETY: handlers are C's, or kept on their thread by the Rust interface.
unsafe impl Send for TeamMail {}
// SAFETY: one thread at a time uses a team's mailboxes, and others read only which team it is.
unsafe impl Sync for TeamMail {}

impl TeamMail {
    fn of(team: Team) -> Option<Arc<Self>> {
        locked(&TEAMS).iter().find(|mail| mail.team == team).cloned()
    }

    /// Finds memory for it on every member, or else on none.
    fn open(runtime: &Runtime, call: Call, (handle, team): (Team, &TeamState)) -> Option<Arc<Self>> {
        let hosts = Hosts::new(team.members().iter().map(|pe| runtime.host_of(pe)));
        let len = hosts.area_len();
        let first = call.agreed(team.agree_on_slots(runtime, call, Kind::Mailbox, Some(Need::Bytes(len))))?;
        let context = Context::batched(&runtime.node);
        let link = TeamLink { runtime, call, team, context: &context, first_slot: first };
        // SAFETY: the slots are kept until the office is closed, and `link` makes each later link from them.
        let office = unsafe { Office::new(&link, hosts, team.algorithms.rank()) };
        let mail = Arc::new(Self {
            team: handle,
            office,
            mailboxes: RefCell::default(),
            context,
            area: (first, len),
        });
        locked(&TEAMS).push(mail.clone());
        IS_USED.store(true, Relaxed);
        Some(mail)
    }

    fn link<'a>(&'a self, runtime: &'a Runtime, call: Call) -> TeamLink<'a> {
        let team = self.team.state(runtime, call).expect("the invalid team has no mailboxes");
        TeamLink { runtime, call, team, context: &self.context, first_slot: self.area.0 }
    }

    fn drain(&self, runtime: &Runtime, call: Call) {
        let link = &self.link(runtime, call);
        // A member may start its side of those only once this one has handled what it is sending.
        if requests::is_busy(link.team) {
            self.office.serve_until(link, None, || !requests::is_busy(link.team));
        }
        self.office.drain(link, |counts| {
            let ops = link.team.ops(runtime, call).waiting(Serving(&self.office, link));
            finish(link.team.algorithms.reduce_value(&ops, Kind::Drain, counts, Kernel::of::<Sum, u64>()))
        });
    }

    /// Takes away a mailbox that has been drained, and gives back its handler.
    fn remove(&self, mailbox: Mailbox) -> Option<Handler> {
        self.mailboxes.borrow_mut().retain(|&other| other != mailbox);
        self.office.close(MAILBOXES.remove(mailbox.entry())?.number)
    }

    /// Takes away all the mailboxes that are left.
    fn forget(&self) {
        locked(&TEAMS).retain(|mail| mail.team != self.team);
        self.mailboxes.take().into_iter().for_each(|mailbox| {
            drop(self.remove(mailbox));
            Closed(mailbox).recycle()
        });
    }

    /// Gives back its memory, together with the other members, after a drain.
    fn close(&self, runtime: &Runtime, call: Call) {
        let (link, (first, len)) = (self.link(runtime, call), self.area);
        runtime.quiet(call, &self.context);
        link.team.sync(runtime, call, Kind::Mailbox);
        self.forget();
        // SAFETY: every member's writes to the area are complete, and it makes no more.
        unsafe { runtime.slots.wipe(first, len) };
    }
}

/// Ends the job if `call`, a collective, comes from a handler.
#[inline]
pub(crate) fn refuse_in_handler(call: Call) {
    if IS_USED.load(Relaxed) && IS_HANDLING.get() {
        call.fail("a mailbox's handler cannot make a collective call");
    }
}

/// Drains the mailboxes of a team, if it has any, and then does the `rest` of a collective on it.
fn after_drain<T>(
    runtime: &Runtime,
    call: Call,
    (handle, team): (Team, &TeamState),
    rest: impl FnOnce() -> T,
) -> T {
    fatal::require_peers(call);
    refuse_in_handler(call);
    match TeamMail::of(handle) {
        Some(mail) => mail.drain(runtime, call),
        None => {
            requests::finish_all(runtime, call, team);
            team.sync(runtime, call, Kind::Drain)
        }
    }
    // Only now, since a tool makes the members meet here, and runs no handler while it waits for them.
    let _entered = runtime.enter(call, team, 0, || Effect::Sync, || []);
    rest()
}

/// The least and the greatest of each of the members' `values`.
fn extremes(runtime: &Runtime, call: Call, team: &TeamState, values: [u64; 2]) -> [[u64; 2]; 2] {
    let offer = values.map(|value| [!value, value]);
    let most = team.reduce_value(runtime, call, Kind::Mailbox, offer, Kernel::of::<Max, u64>());
    most.map(|[inverted, greatest]| [!inverted, greatest])
}

impl Mailbox {
    /// No mailbox.
    pub const INVALID: Self = Self(0);

    #[inline(always)]
    fn entry(self) -> &'static Entry<MailboxState> {
        // SAFETY: a handle that is not the invalid one came from a pool, whose entries are never freed.
        unsafe { &*(self.0 as *const Entry<MailboxState>) }
    }

    fn state(self, call: Call) -> &'static MailboxState {
        if self == Self::INVALID {
            call.fail("the mailbox is SHMEMX_MAILBOX_INVALID");
        }
        self.entry().get().unwrap_or_else(|| call.fail("the mailbox has been destroyed"))
    }

    /// Makes a mailbox for items of that size, or for messages if it is zero. Failure is `None`, on every member.
    pub fn create(call: Call, handle: Team, item_size: usize, handler: Handler) -> Option<Self> {
        let runtime = Runtime::of(call);
        let team = handle.state(runtime, call)?;
        after_drain(runtime, call, (handle, team), || {
            let [[least, greatest], [_, destroys]] = extremes(runtime, call, team, [item_size as u64, 0]);
            if destroys != 0 {
                call.fail("collectives differ: another member is destroying a mailbox");
            } else if least != greatest {
                call.fail(format_args!(
                    "the members give different item sizes, from {least} to {greatest} bytes"
                ));
            }
            let mail = TeamMail::of(handle).or_else(|| TeamMail::open(runtime, call, (handle, team)))?;
            let (number, short_path) = mail.office.open(item_size, handler)?;
            // A tool hears of every send.
            let short_path = if runtime.tools.is_empty() { short_path } else { ShortPath::default() };
            let entry = MAILBOXES.insert(MailboxState { mail: mail.clone(), number, item_size, short_path });
            let mailbox = Self(std::ptr::from_ref(entry) as usize);
            mail.mailboxes.borrow_mut().push(mailbox);
            Some(mailbox)
        })
    }

    /// Sends whole `items`, or one message, to the member `pe`.
    #[inline(always)]
    pub unsafe fn send(self, call: Call, items: &[u8], pe: i32) {
        // SAFETY: a mailbox that is not open has a short path that takes nothing, and the caller keeps other threads away.
        if self == Self::INVALID || !unsafe { self.entry().summary().try_send(items, pe as u32 as usize) } {
            self.send_generally(call, items, pe);
        }
    }

    #[cold]
    #[inline(never)]
    fn send_generally(self, call: Call, items: &[u8], pe: i32) {
        let runtime = Runtime::of(call);
        let MailboxState { mail, number, item_size, .. } = self.state(call);
        let (link, rank, len) = (mail.link(runtime, call), pe as u32, items.len());
        let members = link.team.members();
        if rank >= members.size() {
            call.fail(format_args!("there is no PE {pe} (the mailbox's team has {} PEs)", members.size()));
        } else if *item_size != 0 && !len.is_multiple_of(*item_size) {
            call.fail(format_args!("{len} bytes are not a whole number of items of {item_size} bytes"));
        }
        let route = || link.route(link.team.algorithms.rank(), rank);
        runtime.tell(call, || Event::Mailing { pe: members.at(rank), len, route: route() });
        mail.office.queue(&link, *number, items, rank);
        if !IS_HANDLING.get() {
            mail.office.keep_pace(&link, rank);
        }
    }

    /// Drains the mailboxes of its team, and destroys it.
    pub fn destroy(self, call: Call) {
        self.close(call).into_iter().for_each(Closed::recycle);
    }

    /// Destroys it, and keeps its handle from being given out again for now.
    pub fn close(self, call: Call) -> Option<Closed> {
        let runtime = call.runtime_to_release().filter(|_| self != Self::INVALID)?;
        let (mail, number) = (self.state(call).mail.clone(), self.state(call).number);
        let team = mail.link(runtime, call).team;
        // Dropping the handler runs the program's code, which may use mailboxes, so it comes last.
        let _handler = after_drain(runtime, call, (mail.team, team), || {
            let [_, [least, greatest]] = extremes(runtime, call, team, [0, u64::from(number) + 1]);
            if least != greatest {
                call.fail("collectives differ: not every member is destroying this mailbox");
            }
            let handler = mail.remove(self);
            if mail.mailboxes.borrow().is_empty() {
                mail.close(runtime, call);
            }
            handler
        });
        Some(Closed(self))
    }
}

/// Handles some of what has come for the mailboxes of `team`, and gives its bytes. In a handler it does nothing.
pub fn poll(call: Call, team: Team) -> usize {
    let runtime = Runtime::of(call);
    runtime.tell(call, || Event::Called);
    if team.state(runtime, call).is_none() || IS_HANDLING.get() {
        return 0;
    }
    let bytes = TeamMail::of(team).and_then(|mail| mail.office.poll(&mail.link(runtime, call)));
    match bytes {
        Some(_) => runtime.poll_succeeded(call),
        None => runtime.poll_failed(call, 1, || None),
    }
    bytes.unwrap_or(0)
}

/// Returns when every member has called it, and no item is left in any mailbox of the team.
pub fn drain(call: Call, handle: Team) {
    let runtime = Runtime::of(call);
    match handle.state(runtime, call) {
        Some(team) => after_drain(runtime, call, (handle, team), || {}),
        None => call.tolerate(Mistake::NotAMember, "the team is SHMEM_TEAM_INVALID"),
    }
}

/// Drains and destroys the mailboxes of a team that is being destroyed.
pub(crate) fn destroy_all(runtime: &Runtime, call: Call, team: Team) {
    if let Some(mail) = TeamMail::of(team) {
        refuse_in_handler(call);
        mail.drain(runtime, call);
        mail.close(runtime, call);
    }
}

/// Leaves all mailboxes as they are, for a program that exits with a failure of its own to report, perhaps from a handler.
pub(crate) fn abandon() {
    IS_HANDLING.set(false);
    locked(&TEAMS).clear();
}

/// Forgets all mailboxes, after the last `barrier` of a finalize. An item that is left ends the job.
pub(crate) fn finalize(runtime: &Runtime, call: Call, barrier: impl FnOnce()) {
    refuse_in_handler(call);
    let teams = locked(&TEAMS).clone();
    let refuse = |mail: &TeamMail, direction, rank: Option<u32>| {
        if let Some(pe) = rank.map(|rank| mail.link(runtime, call).team.members().at(rank)) {
            call.fail(format_args!(
                "items {direction} PE {pe} are still in a mailbox; drain or destroy it first"
            ));
        }
    };
    for mail in &teams {
        refuse(mail, "for", mail.office.any_unsent());
        runtime.quiet(call, &mail.context);
    }
    barrier();
    for mail in teams {
        refuse(&mail, "from", mail.office.any_unhandled());
        mail.forget();
    }
}
