//! `SHPALLOC`, `SHPCLMOVE` and `SHPDEALLC`. Lengths count 32-bit words, and addresses are Cray pointers.

use shmem_runtime::Call;
use shmem_runtime::heap::{self, NoBlock};

/// The specification's code for an error, and what to say if it is to end the job.
struct Failure(i32, String);

#[unsafe(no_mangle)]
unsafe extern "C" fn shpalloc_(address: *mut *mut u8, words: &i32, code: *mut i32, abort: *const i32) {
    let (call, words) = (Call(c"shpalloc"), *words);
    let block = bytes(words).and_then(|len| found(heap::allocate(call, len, 1), words));
    let outcome = block.map(|block| address.write(block)).map(|()| 0);
    conclude(call, outcome, code, abort);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shpclmove_(address: *mut *mut u8, words: &i32, status: *mut i32, abort: *const i32) {
    let (call, words, old) = (Call(c"shpclmove"), *words, *address);
    let outcome = bytes(words).and_then(|len| {
        require_block(call, old)?;
        let new = found(heap::reallocate(call, old, len), words)?;
        address.write(new);
        Ok((new != old).into())
    });
    conclude(call, outcome, status, abort);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shpdeallc_(address: &*mut u8, code: *mut i32, abort: *const i32) {
    let (call, block) = (Call(c"shpdeallc"), *address);
    let outcome = require_block(call, block).map(|()| heap::free(call, block)).map(|()| 0);
    conclude(call, outcome, code, abort);
}

fn bytes(words: i32) -> Result<usize, Failure> {
    match words {
        1.. => Ok(words as usize * size_of::<i32>()),
        _ => Err(Failure(-1, format!("the length {words} is not greater than 0"))),
    }
}

fn found(block: *mut u8, words: i32) -> Result<*mut u8, Failure> {
    match block.is_null() {
        true => Err(Failure(-2, format!("no room for {words} words in the symmetric heap"))),
        false => Ok(block),
    }
}

fn require_block(call: Call, address: *mut u8) -> Result<(), Failure> {
    heap::find(call, address).map_err(|why| {
        let code = match why {
            NoBlock::Outside(_) => -3,
            NoBlock::Free(_) => -4,
            NoBlock::Inside { .. } => -5,
        };
        Failure(code, why.to_string())
    })
}

unsafe fn conclude(call: Call, outcome: Result<i32, Failure>, code: *mut i32, abort: *const i32) {
    code.write(outcome.unwrap_or_else(|Failure(code, why)| if *abort == 0 { code } else { call.fail(why) }));
}
