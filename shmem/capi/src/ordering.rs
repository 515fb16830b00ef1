//! Memory ordering.

use shmem_runtime::{Call, Ctx};

exports!("ordering");

unsafe fn pe_quiet(call: Call, ctx: Ctx, pes: *const i32, count: usize) {
    match count {
        0 => ctx.pe_quiet(call, &[]),
        _ if pes.is_null() => call.fail("the list of PEs is NULL"),
        _ => ctx.pe_quiet(call, std::slice::from_raw_parts(pes, count)),
    }
}
