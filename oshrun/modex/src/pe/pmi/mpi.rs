//! Looks for an MPI library in this process, without being linked to any.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use hooks::symbol;

/// Whether the program is linked with MPI.
pub fn is_linked() -> bool {
    initialized().is_some()
}

/// Whether `MPI_Init` has been called. This stays true after `MPI_Finalize`.
pub fn has_started() -> bool {
    initialized() == Some(true)
}

fn initialized() -> Option<bool> {
    // SAFETY: the MPI standard gives this signature, and allows the call at any time from any thread.
    let ask = unsafe { symbol::<extern "C" fn(&mut c_int) -> c_int>(c"PMPI_Initialized") }?;
    let mut flag = 0;
    ask(&mut flag);
    Some(flag != 0)
}

/// Every handle of Open MPI's is a pointer.
type Handle = *mut c_void;

/// An MPI session that keeps Open MPI connected to the launcher.
///
/// Open MPI 5 skips its own `PMIx_Init` if it finds PMIx in use, never learns its rank, and fails in `MPI_Init`.
/// A session has it connect before we do, and leaves `MPI_Init` to the program.
pub struct OpenMpiSession(Handle);

// SAFETY: the session has full thread support.
unsafe impl Send for OpenMpiSession {}

impl OpenMpiSession {
    /// Opens one if the program has an Open MPI with sessions, which it has not started yet.
    pub fn open_if_needed() -> Option<Self> {
        initialized().filter(|started| !started)?;
        // SAFETY: the first symbol shows that this is Open MPI, and the signatures are the standard's.
        let (errors_return, start, create, set, free) = unsafe {
            (
                symbol::<Handle>(c"ompi_mpi_errors_return")?,
                symbol::<extern "C" fn(Handle, Handle, &mut Handle) -> c_int>(c"PMPI_Session_init")?,
                symbol::<extern "C" fn(&mut Handle) -> c_int>(c"PMPI_Info_create")?,
                symbol::<extern "C" fn(Handle, *const c_char, *const c_char) -> c_int>(c"PMPI_Info_set")?,
                symbol::<extern "C" fn(&mut Handle) -> c_int>(c"PMPI_Info_free")?,
            )
        };
        let (mut info, mut session) = (null_mut(), null_mut());
        create(&mut info);
        // Open MPI picks its components now, so they must suit whatever level the program asks for later.
        set(info, c"thread_level".as_ptr(), c"MPI_THREAD_MULTIPLE".as_ptr());
        let status = start(info, errors_return, &mut session);
        free(&mut info);
        (status == 0).then_some(Self(session))
    }

    pub fn close(mut self) {
        // SAFETY: the signature is the standard's.
        let close = unsafe { symbol::<extern "C" fn(&mut Handle) -> c_int>(c"PMPI_Session_finalize") };
        close.inspect(|close| _ = close(&mut self.0));
    }
}
