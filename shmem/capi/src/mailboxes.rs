//! Mailboxes.

use shmem_runtime::mailboxes::{self, Mailbox};
use shmem_runtime::{Call, Team};

use crate::{status, store};

/// `shmemx_handler_t`. Since it is known to be able to throw, an exception aborts where it enters the library.
type Handler = Option<unsafe extern "C-unwind" fn(*mut u8, *const u8, usize, i32)>;

exports!("mailboxes");

unsafe fn create(
    call: Call,
    team: Team,
    item_size: usize,
    handler: Handler,
    arg: *mut u8,
    result: *mut Mailbox,
) -> i32 {
    let handler = handler.unwrap_or_else(|| call.fail("the handler is NULL"));
    let handler = move |items: &[u8], from| handler(arg, items.as_ptr(), items.len(), from as i32);
    let mailbox = Mailbox::create(call, team, item_size, Box::new(handler));
    store(call, result, mailbox.unwrap_or(Mailbox::INVALID));
    status(mailbox.is_some())
}

unsafe fn send(call: Call, mailbox: Mailbox, items: *const u8, size: usize, pe: i32) {
    let items = match size {
        0 => &[],
        _ if items.is_null() => call.fail("the items are at NULL"),
        _ if size > isize::MAX as usize => call.fail(format_args!("the size is negative: {}", size as isize)),
        _ => std::slice::from_raw_parts(items, size),
    };
    mailbox.send(call, items, pe);
}
