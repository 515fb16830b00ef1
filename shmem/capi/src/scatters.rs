//! The extensions that give each member a part.

use std::slice;

use shmem_runtime::kernel::{And, Complex, Max, Min, Or, Prod, Sum, Xor};
use shmem_runtime::{Call, Team, collectives};

use crate::collectives::on_team;
use crate::shims::Reducible;

exports!("scatters");

unsafe fn reduce_scatter<O, T: Reducible<O>>(
    call: Call,
    team: Team,
    dest: *mut T,
    source: *const T,
    count: usize,
) -> i32 {
    collectives::reduce_scatter(call, team, dest.cast(), source.cast(), count, T::KERNEL);
    on_team(team, ())
}

unsafe fn alltoallv<T>(
    call: Call,
    team: Team,
    dest: *mut T,
    capacity: usize,
    dest_counts: *mut usize,
    source: *const T,
    source_counts: *const usize,
) -> i32 {
    let counts = |members| {
        if dest_counts.is_null() || source_counts.is_null() {
            call.fail("the counts are at NULL");
        } else if dest.is_null() && capacity > 0 {
            call.fail(format_args!("dest is NULL, but its capacity is {capacity}"));
        }
        slice::from_raw_parts(source_counts, members).to_vec()
    };
    let room = |counts: Vec<usize>, total| {
        dest_counts.copy_from(counts.as_ptr(), counts.len());
        (total <= capacity).then_some(dest.cast())
    };
    crate::status(shmem_runtime::alltoallv::alltoallv(
        call,
        team,
        (source.cast(), size_of::<T>()),
        counts,
        room,
    ))
}
