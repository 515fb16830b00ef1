//! Non-blocking collectives.

use shmem_runtime::collectives::{self, Group, Over};
use shmem_runtime::kernel::{And, Complex, Max, Min, Or, Prod, Sum, Xor};
use shmem_runtime::requests::Request;
use shmem_runtime::{Call, Team};

use crate::collectives::{alltoall, broadcast, fcollect, on_team, reduce};
use crate::{status, store};

exports!("requests");

unsafe fn started(call: Call, team: Team, request: *mut Request) -> Group {
    store(call, request, Request::INVALID);
    Group::Started(team, request)
}

unsafe fn complete(call: Call, request: *mut Request, is_over: impl FnOnce(Request) -> bool) -> i32 {
    let request = request.as_mut().unwrap_or_else(|| call.fail("the pointer to the request is NULL"));
    if *request == Request::INVALID {
        return -1;
    }
    let is_over = is_over(*request);
    if is_over {
        *request = Request::INVALID;
    }
    status(is_over)
}
