//! Joining the neighbours' memory: through the launcher if it keeps files, and otherwise by way of the host's first PE.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use modex::{Launcher, relay};
use sshmem::{Error, Layout, Memory, statics};

fn failed(cause: io::Error) -> Error {
    Error::System { action: "share memory with the other PEs on this host", cause }
}

/// Joins the memory of this PE's `generation`th init.
pub fn join(launcher: &'static dyn Launcher, generation: u32, layout: Layout) -> Result<Memory, Error> {
    if layout.pes == 1 {
        return Ok(Memory::create(layout)?.0);
    }
    let own = statics::backing_file();
    let own = own.as_ref().map(|file| file.as_fd());
    if let Some(store) = launcher.file_store() {
        own.into_iter().try_for_each(|file| store.deposit_statics(file)).map_err(failed)?;
        let memory = match layout.index {
            0 => Memory::create(layout)
                .and_then(|(memory, file)| store.deposit_heap(file.as_fd()).map(|()| memory).map_err(failed)),
            _ => Memory::open(store.withdraw_heap().map_err(failed)?, layout),
        };
        return Ok(memory?.fetching(Box::new(|indices| store.withdraw_statics(indices))));
    }

    if launcher.identity().is_partitioned {
        return Err(failed(io::Error::other(
            "its PEs are in different network namespaces. Keep them in one, or start them with oshrun, under a \
             `ulimit -Hn` of over four for each",
        )));
    }
    let name = format!("{}/{generation}", launcher.identity().host_key);
    let adopt = |memory: &Memory, files: io::Result<Vec<(usize, OwnedFd)>>| {
        files?.into_iter().try_for_each(|(index, file)| memory.adopt_statics(index, file))
    };
    if layout.index == 0 {
        let (memory, heap) = Memory::create(layout)?;
        adopt(&memory, relay::give(&name, heap.as_fd(), own, layout.pes - 1)).map_err(failed)?;
        return Ok(memory);
    }
    let (heap, mut batches) = relay::take(&name, layout.index, own).map_err(failed)?;
    let memory = Memory::open(heap, layout)?;
    batches.try_for_each(|batch| adopt(&memory, batch)).map_err(failed)?;
    Ok(memory)
}
