//! Contexts and sessions.

use shmem_runtime::{Call, Ctx, Team};

use crate::constants::{SHMEM_CTX_PRIVATE, SHMEM_CTX_SERIALIZED, SHMEM_CTX_SESSION_BATCH};
use crate::{status, store};

exports!("contexts");

unsafe fn create(call: Call, team: Team, options: i64, ctx: *mut Ctx) -> i32 {
    let created = Ctx::create(call, team, options & (SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE) != 0);
    store(call, ctx, created.unwrap_or(Ctx::INVALID));
    status(created.is_some())
}

unsafe fn get_team(call: Call, ctx: Ctx, team: *mut Team) -> i32 {
    store(call, team, ctx.team(call));
    status(ctx != Ctx::INVALID)
}
