//! The constants of `shmem.h`, and proof that the runtime means the same by those that it knows.

#![allow(dead_code, reason = "some are only for programs")]

use std::mem::transmute;

use shmem_runtime::{ActiveSet, Ctx, SPECIFICATION, Team};

// SAFETY: a handle is a transparent wrapper of a `usize`.
const TEAMS: [usize; 3] = unsafe { transmute([Team::INVALID, Team::WORLD, Team::SHARED]) };
// SAFETY: as above.
const CONTEXTS: [usize; 2] = unsafe { transmute([Ctx::INVALID, Ctx::DEFAULT]) };

const _: () = {
    assert!(matches!(TEAMS, [SHMEM_TEAM_INVALID, SHMEM_TEAM_WORLD, SHMEM_TEAM_SHARED]));
    assert!(matches!(CONTEXTS, [SHMEM_CTX_INVALID, SHMEM_CTX_DEFAULT]));
    assert!(matches!(SPECIFICATION, (SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION)));
    assert!(ActiveSet::SYNC_SIZE == SHMEM_SYNC_SIZE as usize && SHMEM_SYNC_VALUE == 0);
};

exports!("constants");
