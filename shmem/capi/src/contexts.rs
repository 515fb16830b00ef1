//! Contexts and sessions.

use shmem_runtime::{Call, Ctx, Team};

use crate::{status, store};

const SERIALIZED: i64 = 1;
const PRIVATE: i64 = 2;
const SESSION_BATCH: i64 = 1;

exports!("contexts");

unsafe fn create(call: Call, team: Team, options: i64, ctx: *mut Ctx) -> i32 {
    let created = Ctx::create(call, team, options & (SERIALIZED | PRIVATE) != 0);
    store(call, ctx, created.unwrap_or(Ctx::INVALID));
    status(created.is_some())
}

unsafe fn get_team(call: Call, ctx: Ctx, team: *mut Team) -> i32 {
    store(call, team, ctx.team(call));
    status(ctx != Ctx::INVALID)
}
