//! Teams.

use shmem_runtime::{Call, Team};

use crate::constants::SHMEM_TEAM_NUM_CONTEXTS;
use crate::{status, store};

/// `shmem_team_config_t`.
#[repr(C)]
struct TeamConfig {
    num_contexts: i32,
}

exports!("teams");

unsafe fn num_contexts(call: Call, config: *const TeamConfig, mask: i64) -> i32 {
    if mask & SHMEM_TEAM_NUM_CONTEXTS == 0 {
        return 0;
    }
    config
        .as_ref()
        .unwrap_or_else(|| call.fail("the mask names a field of a config that is NULL"))
        .num_contexts
}

unsafe fn get_config(call: Call, team: Team, mask: i64, config: *mut TeamConfig) -> i32 {
    let Some(num_contexts) = team.num_contexts(call) else { return status(false) };
    if mask & SHMEM_TEAM_NUM_CONTEXTS != 0 {
        let Some(config) = config.as_mut() else { return status(false) };
        config.num_contexts = num_contexts;
    }
    status(true)
}

unsafe fn split_strided(
    call: Call,
    parent: Team,
    start: i32,
    stride: i32,
    size: i32,
    config: *const TeamConfig,
    mask: i64,
    new_team: *mut Team,
) -> i32 {
    let team = parent.split_strided(call, start, stride, size, num_contexts(call, config, mask));
    store(call, new_team, team.unwrap_or(Team::INVALID));
    status(team.is_some())
}

unsafe fn split_2d(
    call: Call,
    parent: Team,
    xrange: i32,
    x_config: *const TeamConfig,
    x_mask: i64,
    x_team: *mut Team,
    y_config: *const TeamConfig,
    y_mask: i64,
    y_team: *mut Team,
) -> i32 {
    let contexts = [num_contexts(call, x_config, x_mask), num_contexts(call, y_config, y_mask)];
    let teams = parent.split_2d(call, xrange, contexts);
    let [row, column] = teams.unwrap_or([Team::INVALID; 2]);
    store(call, x_team, row);
    store(call, y_team, column);
    status(teams.is_some())
}
