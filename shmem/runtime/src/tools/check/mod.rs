//! What `SHMEM_CHECK` adds: the checks for mistakes that cost time.

mod arguments;
mod deadlock;
mod shape;

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, ThreadId};

use deadlock::Watchdog;
use scoll::Members;

use crate::base::{Call, locked};
use crate::state::{Action, Collective, Event, PolledOps, Runtime, Step, Tool, finish};

#[derive(Default)]
pub struct Checker {
    /// Whether a thread that is stuck may yet be freed by another. It guards no data.
    threaded: AtomicBool,
    watchdog: Watchdog,
    /// The locks that this PE holds, and the thread that took each.
    locks: Mutex<HashMap<usize, ThreadId>>,
}

impl Tool for Checker {
    fn hear(&self, call: Call, event: &Event<'_>) {
        let runtime = Runtime::of(call);
        match *event {
            Event::Threaded => self.threaded.store(true, Relaxed),
            Event::Transfer(transfer) => {
                if let Action::PutSignal(signal) = transfer.action {
                    check_access(runtime, call, signal, size_of::<u64>(), transfer.pe);
                }
                let (address, len) = transfer.extent();
                check_access(runtime, call, address, len, transfer.pe)
            }
            Event::Access { address, len, pe } => check_access(runtime, call, address, len, pe),
            Event::Receiving { address, len } => check_access(runtime, call, address, len, runtime.pe()),
            Event::Collective(Collective { team, arguments, .. }) => {
                self.watch(runtime, call, team.members(), runtime.slots.at(team.slot).as_ptr() as usize);
                finish(arguments::compare(&team.ops(runtime, call), team, arguments));
                self.watchdog.stop(runtime);
            }
            Event::PSync(words) => check_psync(call, words),
            Event::Meeting { members, place } => self.watch(runtime, call, members, place),
            Event::Met => self.watchdog.stop(runtime),
            Event::Blocked(waited) => self.watchdog.look(runtime, call, waited),
            Event::Locking(lock) if !self.threaded.load(Relaxed) && self.is_held_by_this_thread(lock) => {
                call.fail(format_args!("this PE already holds the lock at {lock:#x}"))
            }
            Event::Locked(lock) => _ = locked(&self.locks).insert(lock, thread::current().id()),
            Event::Unlocking(lock) => _ = locked(&self.locks).remove(&lock),
            _ => {}
        }
    }

    fn precede(
        &self,
        ops: PolledOps,
        Collective { team, arguments, .. }: Collective<'static, '_>,
    ) -> Option<Step> {
        let arguments = arguments.to_vec();
        Some(Box::pin(async move { arguments::compare(&ops, team, &arguments).await }))
    }
}

impl Checker {
    fn watch(&self, runtime: &Runtime, call: Call, members: &Members, place: usize) {
        if !self.threaded.load(Relaxed) {
            self.watchdog.start(runtime, call, members, place);
        }
    }

    fn is_held_by_this_thread(&self, lock: usize) -> bool {
        locked(&self.locks).get(&lock) == Some(&thread::current().id())
    }
}

/// Ends the job if `len` bytes at `address` are in the heap but not within one block.
fn check_access(runtime: &Runtime, call: Call, address: *const u8, len: usize, pe: u32) {
    let Some(offset) = runtime.heap.span.offset_of(address as usize, 1).filter(|_| len > 0) else {
        return;
    };
    let block = runtime.heap.state().allocator.block_at(offset);
    let bytes = format_args!("{len} bytes at {address:p} on PE {pe}");
    match block {
        None => {
            call.fail(format_args!("{bytes} are in no block: they were freed, or lie past the end of one"))
        }
        Some(block) if len > (block.offset + block.len).saturating_sub(offset) => call.fail(format_args!(
            "{bytes} run past the end of a block: they start at byte {} of its {}",
            offset - block.offset,
            block.len
        )),
        Some(_) => {}
    }
}

/// Ends the job unless all `words` of a pSync array are zero.
fn check_psync(call: Call, words: &[AtomicU64]) {
    // Relaxed: nobody else writes here before this PE has joined in.
    let mut values = words.iter().map(|word| word.load(Relaxed) as i64).enumerate();
    if let Some((index, value)) = values.find(|&(_, value)| value != 0) {
        call.fail(format_args!(
            "pSync was not initialized: pSync[{index}] holds {value}, not SHMEM_SYNC_VALUE"
        ));
    }
}
