//! Collectives, on teams and on active sets.

use shmem_runtime::collectives::{self, Group, Over};
use shmem_runtime::kernel::{And, Complex, Max, Min, Or, Prod, Sum, Xor};
use shmem_runtime::rma::bytes;
use shmem_runtime::{ActiveSet, Call, Team};

use crate::shims::Reducible;

exports!("collectives");

/// The result of a collective on `team`. It comes back from the invalid team only in a lenient job.
pub fn on_team(team: Team, (): ()) -> i32 {
    crate::status(team != Team::INVALID)
}

fn active_set(start: i32, log_stride: i32, size: i32, psync: *mut i64) -> Group {
    Group::Set(ActiveSet { start, log_stride, size, psync: psync as usize })
}

pub unsafe fn broadcast<T>(
    call: Call,
    group: Group,
    dest: *mut T,
    source: *const T,
    count: usize,
    root: i32,
) {
    collectives::broadcast(call, group, dest.cast(), source.cast(), bytes::<T>(count), root);
}

unsafe fn collect<T>(call: Call, group: Group, dest: *mut T, source: *const T, count: usize) {
    collectives::collect(call, group, dest.cast(), source.cast(), bytes::<T>(count));
}

pub unsafe fn fcollect<T>(call: Call, group: Group, dest: *mut T, source: *const T, count: usize) {
    collectives::fcollect(call, group, dest.cast(), source.cast(), bytes::<T>(count));
}

pub unsafe fn alltoall<T>(
    call: Call,
    group: Group,
    dest: *mut T,
    source: *const T,
    strides: (isize, isize),
    count: usize,
) {
    collectives::alltoall(call, group, dest.cast(), source.cast(), strides, count, size_of::<T>());
}

pub unsafe fn reduce<O, T: Reducible<O>>(
    call: Call,
    group: Group,
    dest: *mut T,
    source: *const T,
    count: usize,
    over: Over,
) {
    collectives::reduce(call, group, dest.cast(), source.cast(), count, T::KERNEL, over);
}

unsafe fn to_all<O, T: Reducible<O>>(call: Call, group: Group, dest: *mut T, source: *const T, count: i32) {
    let count =
        usize::try_from(count).unwrap_or_else(|_| call.fail(format_args!("nreduce is negative ({count})")));
    reduce(call, group, dest, source, count, Over::All);
}
