//! What a program built with `oshcc --races` calls, through `races/instrumentation`. Its `hooks.h` has the numbers.

use shmem_runtime::races::{self, Touch};

const fn plain(name: &'static str, writes: bool) -> Touch {
    Touch { name, writes, is_atomic: false }
}

/// Apart from its callers, which then need no stack for the addresses that are not watched.
#[inline(never)]
extern "C" fn access<const WRITES: bool>(address: usize, len: usize, site: usize) {
    races::touch(plain(if WRITES { "store" } else { "load" }, WRITES), address, len, site);
}

#[unsafe(no_mangle)]
extern "C" fn ferrite_races_load(address: usize, len: usize, site: usize) {
    if races::is_watched(address) {
        access::<false>(address, len, site);
    }
}

#[unsafe(no_mangle)]
extern "C" fn ferrite_races_store(address: usize, len: usize, site: usize) {
    if races::is_watched(address) {
        access::<true>(address, len, site);
    }
}

#[unsafe(no_mangle)]
extern "C" fn ferrite_races_event(address: usize, len: usize, site: usize, event: u32) {
    let touch = match event {
        0 => return races::attach(),
        1 => return races::release(address),
        2 => return races::acquire(address),
        3 => return races::forget(address, len, Some(site)),
        4 => return races::forget(address, len, None),
        5 => return races::end_thread(),
        6 | 7 => Touch { name: "processor's atomic", writes: event == 7, is_atomic: true },
        8 | 9 => plain("memcpy", event == 9),
        10 => plain("memset", true),
        11 => return races::spawn(),
        _ => return,
    };
    races::touch(touch, address, len, site);
}
