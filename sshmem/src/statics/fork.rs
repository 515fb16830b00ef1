//! Giving a forked child its own statics. Shared ones would carry its writes back to the parent.
//!
//! Taking the snapshot is the last thing done before the fork, and adopting it is the first thing done after.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;

use super::image::{Image, for_each_touched_page};
use crate::{Span, mapping};

thread_local! {
    /// Not a static: with `libshmem.a` those are shared between parent and child just when this is needed.
    static SNAPSHOT: Cell<Option<ManuallyDrop<File>>> = const { Cell::new(None) };
}

pub fn register_handlers() {
    hooks::at_fork(hooks::Fork::Statics, hooks::ForkHook { before, parent, child });
}

fn before() {
    SNAPSHOT.set(super::image().and_then(|image| snapshot(image).ok()).map(ManuallyDrop::new));
}

fn parent() {
    drop(SNAPSHOT.take().map(ManuallyDrop::into_inner));
}

fn child() {
    drop(super::backing_file().map(ManuallyDrop::into_inner));
    let adopted = super::image().zip(SNAPSHOT.take()).is_some_and(|(image, file)| {
        // SAFETY: the file is the data as it was at the fork, and the child has run nothing since.
        unsafe { super::adopt(image, ManuallyDrop::into_inner(file)) }.is_ok()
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

fn snapshot(image: &Image) -> io::Result<File> {
    let extent = image.extent();
    let copy = mapping::memory_file(c"shmem-statics", extent.len)?;
    let Some(original) = super::backing_file() else {
        // Without the file there is no telling holes from data but by reading them.
        for &span in &image.writable {
            for_each_touched_page(None, span, |page| image.write_unless_zero(&copy, page))?;
        }
        return Ok(copy);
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
