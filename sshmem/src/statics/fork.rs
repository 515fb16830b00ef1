//! Giving a forked child its own statics. Shared ones would carry its writes back to the parent.
//!
//! Taking the snapshot is the last thing done before the fork, and adopting it is the first thing done after. In
//! between, the two processes share the statics, so neither may write to them. Two things would:
//!
//! - A stack that lies among them. [`fork`] moves to another first.
//! - A C library that is linked in, which in the child forgets the other threads. Such a program forks on a private
//!   mapping of the snapshot.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::ptr;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;
use rustix::mm::{self, MapFlags, ProtFlags};

use super::image::{Image, pagemap};
use crate::{Span, mapping};

thread_local! {
    /// Not a static: with `libshmem.a` those are shared between parent and child just when this is needed.
    static SNAPSHOT: Cell<Option<ManuallyDrop<File>>> = const { Cell::new(None) };
}

pub fn register_handlers() {
    hooks::at_fork(hooks::Fork::Statics, hooks::ForkHook { before, parent, child });
}

/// The C library's `fork`, made on a stack that the child will not share.
///
/// # Safety
/// As for that function.
pub unsafe fn fork() -> libc::pid_t {
    const STACK_LEN: usize = 1 << 20;
    unsafe extern "C" {
        fn __fork() -> libc::pid_t;
    }
    extern "C" fn fork_there() {
        // SAFETY: the caller of `fork` vouches for it.
        FORKED.set(unsafe { __fork() });
    }
    thread_local! {
        static FORKED: Cell<libc::pid_t> = const { Cell::new(0) };
    }

    let on_stack = 0u8;
    if super::offset_of(ptr::from_ref(&on_stack).addr(), 1).is_none() {
        fork_there();
        return FORKED.get();
    }
    // The kernel would take a signal stack that has been left for a free one.
    let _blocked = hooks::BlockedSignals::all();
    // SAFETY: the new stack is mapped until the thread is back from it, and `getcontext` fills what `makecontext` needs.
    unsafe {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        let Ok(stack) = mm::mmap_anonymous(ptr::null_mut(), STACK_LEN, access, MapFlags::PRIVATE) else {
            *libc::__errno_location() = libc::ENOMEM;
            return -1;
        };
        // The contexts are too large for a small stack, and take the far end of the new one.
        let [here, there] = [0, 1].map(|index| stack.cast::<libc::ucontext_t>().add(index));
        libc::getcontext(there);
        ((*there).uc_stack.ss_sp, (*there).uc_stack.ss_size, (*there).uc_link) = (stack, STACK_LEN, here);
        libc::makecontext(there, fork_there, 0);
        libc::swapcontext(here, there);
        let _ = mm::munmap(stack, STACK_LEN);
    }
    FORKED.get()
}

/// The image and the file behind it, if the program forks on a private mapping.
fn swapped_at_fork() -> Option<(&'static Image, ManuallyDrop<File>)> {
    super::image().filter(|image| image.has_c_library).zip(super::backing_file())
}

fn before() {
    let copy = super::image().and_then(|image| snapshot(image).ok());
    if let Some(((image, _), copy)) = swapped_at_fork().zip(copy.as_ref()) {
        // SAFETY: the copy has just been made, and such a program has no other thread that writes.
        let _ = unsafe { image.map(copy, MapFlags::PRIVATE) };
    }
    SNAPSHOT.set(copy.map(ManuallyDrop::new));
}

fn parent() {
    if let Some((image, original)) = swapped_at_fork() {
        // SAFETY: since `before`, the C library has only taken its locks and given them back.
        unsafe { image.map(&original, MapFlags::SHARED) }.expect("the statics can be mapped as they were");
    }
    drop(SNAPSHOT.take().map(ManuallyDrop::into_inner));
}

fn child() {
    let copy = SNAPSHOT.take().map(ManuallyDrop::into_inner);
    // The parent may still have that copy mapped, so what the C library has written since must go to another.
    let copy = match swapped_at_fork() {
        Some((image, _)) => copy.and_then(|_| snapshot_of_private_mapping(image).ok()),
        None => copy,
    };
    drop(super::backing_file().map(ManuallyDrop::into_inner));
    let adopted = super::image().zip(copy).is_some_and(|(image, file)| {
        // SAFETY: the file is the data as it was at the fork, and the program has run nothing since.
        unsafe { super::adopt(image, file) }.is_ok()
    });
    if !adopted {
        let message = b"shmem: fork: no memory or descriptor left for the child's static variables\n";
        // SAFETY: standard error is borrowed for one write. Leaving at once keeps the child from writing to
        // its parent's variables, as even the lock of `io::stderr` might.
        unsafe {
            let _ = ManuallyDrop::new(<File as std::os::fd::FromRawFd>::from_raw_fd(2)).write_all(message);
            libc::_exit(127);
        }
    }
}

/// The pages that such a mapping has changed may be holes in the file behind the statics.
fn snapshot_of_private_mapping(image: &Image) -> io::Result<File> {
    let copy = snapshot(image)?;
    image.write_touched(&copy, &image.writable, pagemap()).map(|()| copy)
}

fn snapshot(image: &Image) -> io::Result<File> {
    let extent = image.extent();
    let copy = mapping::memory_file(c"shmem-statics", extent.len)?;
    let Some(original) = super::backing_file() else {
        // Without the file there is no telling holes from data but by reading them.
        return image.write_touched(&copy, &image.writable, None).map(|()| copy);
    };
    let mut end = 0;
    loop {
        let start = match seek(&*original, SeekFrom::Data(end)) {
            Err(Errno::NXIO) => return Ok(copy),
            found => found?,
        };
        end = seek(&*original, SeekFrom::Hole(start))?;
        // Registering the file with a network fills the gaps between runs too, and those are not mapped here.
        for run in &image.writable {
            let (from, to) =
                (run.start.max(extent.start + start as usize), run.end().min(extent.start + end as usize));
            image.write(&copy, Span { start: from, len: to.saturating_sub(from) })?;
        }
    }
}
