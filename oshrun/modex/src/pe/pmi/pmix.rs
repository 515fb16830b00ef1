//! A PMIx client.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, OnceLock};

use super::mpi::OpenMpiSession;
use super::pmix_sys::{self as sys, Info, Library, Proc, Status};
use super::{Delivery, Store, text};
use crate::pe::locked;
use crate::{Error, Mode, Result};

static COLLECT: [Info; 1] = [Info::flag("pmix.collect")];
/// Makes a `get` look only at what the launcher has already told this process.
static OPTIONAL: [Info; 1] = [Info::flag("pmix.optional")];

pub struct Pmix {
    library: &'static Library,
    me: Proc,
    size: u32,
    /// The fence of the latest exchange, which may still be running.
    exchange: Mutex<Option<Arc<Fence>>>,
    session: Mutex<Option<OpenMpiSession>>,
}

/// A fence's outcome, and the arguments that the library may read until then.
struct Fence {
    members: Vec<Proc>,
    status: OnceLock<Status>,
}

enum Value {
    Number(u32),
    Text(String),
    Bytes(Vec<u8>),
    Other,
}

impl Pmix {
    pub fn open() -> Result<Self> {
        crate::pe::can_load_libraries().map_err(|why| {
            Error(format!("the launcher needs PMIx's library, but {why}, or start it with oshrun"))
        })?;
        let library = Library::get().map_err(|why| {
            Error(format!(
                "the launcher speaks PMIx, but its library cannot be loaded ({why}): \
                 add its folder to LD_LIBRARY_PATH, or start the job with oshrun"
            ))
        })?;
        let session = Mutex::new(OpenMpiSession::open_if_needed());
        let mut me = Proc { namespace: [0; 256], rank: 0 };
        // SAFETY: `me` is writable, and there are no directives.
        let status = unsafe { (library.PMIx_Init)(&mut me, null(), 0) };
        let mut pmix = Self { library, me, size: 0, exchange: Mutex::default(), session };
        pmix.check("PMIx_Init", status)?;
        match pmix.lookup(sys::RANK_WILDCARD, c"pmix.job.size", &[])? {
            Value::Number(size) if me.rank < size => pmix.size = size,
            _ => return Err(Error("the launcher's PMIx server gave no valid job size".into())),
        }
        Ok(pmix)
    }

    fn check(&self, call: &str, status: Status) -> Result<()> {
        if status == sys::SUCCESS {
            return Ok(());
        }
        // SAFETY: every status, known or not, has a static string.
        let why = unsafe { CStr::from_ptr((self.library.PMIx_Error_string)(status)) }.to_string_lossy();
        Err(Error(format!("the launcher's PMIx server failed {call}: {why}")))
    }

    fn lookup(&self, rank: u32, key: &CStr, directives: &[Info]) -> Result<Value> {
        let (owner, mut found) = (Proc { rank, ..self.me }, null_mut());
        let list = if directives.is_empty() { null() } else { directives.as_ptr() };
        // SAFETY: all the arguments outlive this blocking call.
        let status =
            unsafe { (self.library.PMIx_Get)(&owner, key.as_ptr(), list, directives.len(), &mut found) };
        if status != sys::SUCCESS {
            self.check(&format!("PMIx_Get of {key:?} for rank {rank}"), status)?;
        }
        // SAFETY: on success the value is ours, and comes from `malloc`.
        Ok(unsafe { take(found) })
    }

    /// Starts a fence among `ranks`, which may `collect` their values. It follows any exchange, since the server cannot
    /// tell two fences apart.
    fn start_fence(&self, ranks: &[u32], collect: bool) -> Result<Arc<Fence>> {
        extern "C" fn finished(status: Status, fence: *mut c_void) {
            // SAFETY: this is the reference given away below, and the library calls back once.
            let _ = unsafe { Arc::from_raw(fence.cast::<Fence>()) }.status.set(status);
        }

        self.finish_exchange()?;
        let members = ranks.iter().map(|&rank| Proc { rank, ..self.me }).collect();
        let fence = Arc::new(Fence { members, status: OnceLock::new() });
        let (members, count) = (fence.members.as_ptr(), fence.members.len());
        let list = if collect { COLLECT.as_ptr() } else { null() };
        let token = Arc::into_raw(fence.clone()).cast_mut().cast();
        // SAFETY: the token keeps the members alive until the callback, and the directives are static.
        match unsafe { (self.library.PMIx_Fence_nb)(members, count, list, collect.into(), finished, token) } {
            sys::SUCCESS => {}
            sys::OPERATION_SUCCEEDED => finished(sys::SUCCESS, token),
            failure => finished(failure, token),
        }
        Ok(fence)
    }

    /// Under Slurm 22.05, a fence that carries no data can return before the other nodes have reached it.
    fn must_collect(&self) -> bool {
        self.me.namespace.starts_with(b"slurm.")
    }

    fn fence(&self, ranks: &[u32], collect: bool) -> Result<()> {
        self.check("PMIx_Fence", *self.start_fence(ranks, collect)?.status.wait())
    }

    fn finish_exchange(&self) -> Result<()> {
        let fence = locked(&self.exchange).clone();
        fence.map_or(Ok(()), |fence| self.check("PMIx_Fence", *fence.status.wait()))
    }
}

/// Copies a value out of the library's memory and frees it. Old libraries export no function for that.
///
/// # Safety
/// `found` is null, or a value from `PMIx_Get` that nothing else uses.
unsafe fn take(found: *mut sys::Value) -> Value {
    // SAFETY: `kind` says which member is valid, and the value and what it points to come from `malloc`.
    unsafe {
        let Some(sys::Value { kind, data }) = found.as_ref() else { return Value::Other };
        let (value, contents) = match *kind {
            sys::UINT32 => (Value::Number(data.uint32), null()),
            sys::STRING if !data.string.is_null() => {
                (Value::Text(CStr::from_ptr(data.string).to_string_lossy().into_owned()), data.string.cast())
            }
            sys::BYTE_OBJECT if !data.bytes.start.is_null() => {
                let sys::Bytes { start, length } = data.bytes;
                (Value::Bytes(std::slice::from_raw_parts(start, length).to_vec()), start)
            }
            _ => (Value::Other, null()),
        };
        libc::free(contents.cast_mut().cast());
        libc::free(found.cast());
        value
    }
}

/// The first byte of every value, which also keeps it from being empty.
const VERSION: u8 = 1;

fn full_key(key: &str) -> CString {
    CString::new(format!("shmem.{key}")).unwrap_or_default()
}

impl Store for Pmix {
    fn place(&self) -> (u32, u32, &[u8]) {
        (self.me.rank, self.size, self.me.namespace.split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// Slurm gives a PMI-1 style map, and Open MPI each rank's host name. PMIx 4.2 finds no other rank's `pmix.nodeid`.
    fn hosts(&self) -> Option<Vec<u32>> {
        if let Ok(Value::Text(mapping)) = self.lookup(sys::RANK_WILDCARD, c"pmix.anlmap", &OPTIONAL)
            && let Some(hosts) = text::hosts(&mapping, self.size)
        {
            return Some(hosts);
        }
        let mut first_rank = HashMap::new();
        let node = |rank| match self.lookup(rank, c"pmix.hname", &OPTIONAL) {
            Ok(Value::Text(name)) => Some(*first_rank.entry(name).or_insert(rank)),
            _ => None,
        };
        (0..self.size).map(node).collect()
    }

    fn put(&self, key: &str, value: &[u8]) -> Result<()> {
        let versioned = [&[VERSION], value].concat();
        let bytes = sys::Bytes { start: versioned.as_ptr(), length: versioned.len() };
        let value = sys::Value { kind: sys::BYTE_OBJECT, data: sys::Data { bytes } };
        // SAFETY: the library copies the key and the value before it returns.
        self.check("PMIx_Put", unsafe {
            (self.library.PMIx_Put)(sys::SCOPE_GLOBAL, full_key(key).as_ptr(), &value)
        })?;
        // SAFETY: the library is initialized.
        self.check("PMIx_Commit", unsafe { (self.library.PMIx_Commit)() })
    }

    fn get(&self, key: &str, rank: u32) -> Result<Vec<u8>> {
        self.finish_exchange()?;
        match self.lookup(rank, &full_key(key), &[])? {
            Value::Bytes(bytes) if bytes.first() == Some(&VERSION) => Ok(bytes[1..].to_vec()),
            _ => Err(Error(format!("rank {rank} runs an incompatible version of the SHMEM library"))),
        }
    }

    /// Even a direct exchange has a fence, in the background and without data. A server that is asked for a
    /// remote rank's values keeps what it got, so it must not be asked early, nor relied on for later values.
    fn exchange(&self, mode: Mode) -> Result<Delivery> {
        let collect = mode != Mode::Direct || self.must_collect() || locked(&self.exchange).is_some();
        let fence = self.start_fence(&[sys::RANK_WILDCARD], collect)?;
        *locked(&self.exchange) = Some(fence);
        if mode == Mode::Full {
            self.finish_exchange()?;
        }
        Ok(if collect { Delivery::Pushed } else { Delivery::OnRequest })
    }

    fn exchange_within(&self, neighbours: &[u32]) -> Result<()> {
        match neighbours.len() {
            1 => Ok(()),
            all if all == self.size as usize => self.fence(&[sys::RANK_WILDCARD], true),
            _ => self.fence(neighbours, true),
        }
    }

    fn barrier(&self) -> Result<()> {
        self.fence(&[sys::RANK_WILDCARD], self.must_collect())
    }

    fn abort(&self, status: i32) -> bool {
        // SAFETY: the message is a C string, and no list of processes means the whole job.
        unsafe { (self.library.PMIx_Abort)(status, c"the SHMEM job was ended".as_ptr(), null(), 0) };
        true
    }

    fn finalize(&self) {
        let _ = self.finish_exchange();
        if let Some(session) = locked(&self.session).take() {
            session.close();
        }
        // SAFETY: this pairs with our `PMIx_Init`. The library stays up if MPI still uses it.
        unsafe { (self.library.PMIx_Finalize)(null(), 0) };
    }
}
