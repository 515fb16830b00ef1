//! Mailboxes: items that are sent to the PE that owns the data, and handled there in bulk.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

use bytemuck::Pod;
use shmem_runtime::mailboxes::{self, Handler, MAX_ALIGNMENT};
use shmem_runtime::{self as runtime, Call};

use crate::world::or_end_job;
use crate::{Error, Result, Team, pe_number};

/// Makes mailboxes that last until the end of [`Team::mailboxes`], and runs their handlers.
///
/// Handlers run only within the methods of this type and of [`Mailbox`], on this thread, and never within each other. They
/// may send and make one-sided calls. A collective call or a panic in one ends the job.
#[derive(Debug)]
pub struct Mailboxes<'scope, 'env: 'scope> {
    team: runtime::Team,
    made: RefCell<Vec<mailboxes::Mailbox>>,
    /// Invariant, or a handler could borrow what lives less long than the scope.
    _borrows: PhantomData<(*mut &'scope (), *mut &'env ())>,
}

/// Takes items of type `T` to the handlers of a team's members.
#[derive(Clone, Copy, Debug)]
pub struct Mailbox<'scope, T> {
    handle: mailboxes::Mailbox,
    /// It stays on the thread of its handler.
    _scope: PhantomData<(&'scope (), *mut T)>,
}

impl Team<'_> {
    /// Runs `body`, which makes mailboxes and sends through them, and then drains and destroys those. *Collective.*
    ///
    /// Handlers may borrow whatever outlives this call. If `body` panics, the job ends.
    ///
    /// ```
    /// # shmem::run(|world| {
    /// let mut total = 0;
    /// world.team().mailboxes(|mail| {
    ///     let numbers = mail.create(|numbers: &[u64], _from| total += numbers.iter().sum::<u64>())?;
    ///     (0..world.n_pes()).for_each(|pe| numbers.send(7, pe));
    ///     Ok::<_, shmem::Error>(())
    /// })?;
    /// assert_eq!(total, 7 * world.n_pes() as u64);
    /// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
    /// ```
    ///
    /// They cannot borrow what ends before the last drain:
    ///
    /// ```compile_fail,E0373
    /// # shmem::run(|world| {
    /// world.team().mailboxes(|mail| {
    ///     let mut count = 0;
    ///     mail.create(|numbers: &[u64], _from| count += numbers.len()).unwrap();
    /// });
    /// # });
    /// ```
    pub fn mailboxes<'env, R>(
        &self,
        body: impl for<'scope> FnOnce(&'scope Mailboxes<'scope, 'env>) -> R,
    ) -> R {
        const CALL: Call = Call(c"Team::mailboxes");
        let mail = Mailboxes { team: self.handle, made: RefCell::default(), _borrows: PhantomData };
        or_end_job(CALL, || {
            let result = body(&mail);
            // Dropping a handler may make another mailbox, or use the handle of one that has gone.
            let gone =
                std::iter::from_fn(|| mail.made.borrow_mut().pop()).filter_map(|mailbox| mailbox.close(CALL));
            Vec::from_iter(gone).into_iter().for_each(mailboxes::Closed::recycle);
            result
        })
    }
}

impl<'scope> Mailboxes<'scope, '_> {
    /// Makes a mailbox. Its `handler` is given one or more items at a time, and the PE that sent them. *Collective.*
    pub fn create<T: Pod>(
        &'scope self,
        handler: impl FnMut(&[T], usize) + 'scope,
    ) -> Result<Mailbox<'scope, T>> {
        self.open(Call(c"Mailboxes::create"), size_of::<T>(), handler)
    }

    /// Like [`create`](Self::create), for a `handler` that sends through its own mailbox. *Collective.*
    pub fn create_recursive<T: Pod>(
        &'scope self,
        mut handler: impl FnMut(Mailbox<'scope, T>, &[T], usize) + 'scope,
    ) -> Result<Mailbox<'scope, T>> {
        let own = Rc::new(Cell::new(None));
        let known = own.clone();
        let handler =
            move |items: &[T], from| handler(known.get().expect("the mailbox has been made"), items, from);
        self.open(Call(c"Mailboxes::create_recursive"), size_of::<T>(), handler)
            .inspect(|&made| own.set(Some(made)))
    }

    /// Makes a mailbox in which each send is one message of any length, and one call of the `handler`. *Collective.*
    pub fn create_for_messages<T: Pod>(
        &'scope self,
        handler: impl FnMut(&[T], usize) + 'scope,
    ) -> Result<Mailbox<'scope, T>> {
        self.open(Call(c"Mailboxes::create_for_messages"), 0, handler)
    }

    fn open<T: Pod>(
        &'scope self,
        call: Call,
        item_size: usize,
        mut handler: impl FnMut(&[T], usize) + 'scope,
    ) -> Result<Mailbox<'scope, T>> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= MAX_ALIGNMENT) };
        let handler = Box::new(move |items: &[u8], from: u32| {
            or_end_job(Call(c"a mailbox's handler"), || handler(bytemuck::cast_slice(items), from as usize));
        });
        // SAFETY: the mailbox is destroyed, and the handler dropped, before the scope ends. Until then the team is borrowed,
        // and so stays on this thread.
        let handler = unsafe { std::mem::transmute::<Box<dyn FnMut(&[u8], u32) + 'scope>, Handler>(handler) };
        let handle = mailboxes::Mailbox::create(call, self.team, item_size, handler).ok_or(Error::Mailbox)?;
        self.made.borrow_mut().push(handle);
        Ok(Mailbox { handle, _scope: PhantomData })
    }

    /// Handles some of what has come, and gives its size in bytes. If nothing has, it sends off what is buffered.
    pub fn poll(&self) -> usize {
        mailboxes::poll(Call(c"Mailboxes::poll"), self.team)
    }

    /// Returns when every member has called it and no item is left, of those that handlers sent too. *Collective.*
    pub fn drain(&self) {
        mailboxes::drain(Call(c"Mailboxes::drain"), self.team);
    }
}

impl<T: Pod> Mailbox<'_, T> {
    /// Sends `item` to the team's `pe`. Outside a handler, it may run handlers, and waits while that PE is behind.
    #[inline(always)]
    pub fn send(self, item: T, pe: usize) {
        // SAFETY: neither a mailbox nor its scope can leave the thread that has the team.
        unsafe { self.handle.send(Call(c"Mailbox::send"), bytemuck::bytes_of(&item), pe_number(pe)) }
    }

    /// Like [`send`](Self::send), for any number of `items`.
    #[inline]
    pub fn send_slice(self, items: &[T], pe: usize) {
        // SAFETY: the mailbox is on the team's thread, as in `send`.
        unsafe { self.handle.send(Call(c"Mailbox::send_slice"), bytemuck::cast_slice(items), pe_number(pe)) }
    }
}
