//! Remote memory access.

use shmem_runtime::Completion::{Blocking, Deferred};
use shmem_runtime::rma::{self, ElementStrides, get, put};
use shmem_runtime::{Call, Ctx};

exports!("rma");

#[inline(always)]
unsafe fn ibput<T>(
    call: Call,
    ctx: Ctx,
    dest: *mut T,
    source: *const T,
    dst: isize,
    sst: isize,
    bsize: usize,
    nblocks: usize,
    pe: i32,
) {
    let blocks = ElementStrides { size: size_of::<T>(), dst, sst, bsize, nblocks };
    rma::put_strided(call, ctx, dest.cast(), source.cast(), blocks, pe);
}

#[inline(always)]
unsafe fn ibget<T>(
    call: Call,
    ctx: Ctx,
    dest: *mut T,
    source: *const T,
    dst: isize,
    sst: isize,
    bsize: usize,
    nblocks: usize,
    pe: i32,
) {
    let blocks = ElementStrides { size: size_of::<T>(), dst, sst, bsize, nblocks };
    rma::get_strided(call, ctx, dest.cast(), source.cast(), blocks, pe);
}
