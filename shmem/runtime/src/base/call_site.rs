//! Where the program made the call that this thread is in.
//!
//! Calls do not note that, since it would cost the short paths. Unwinding finds it, but takes microseconds. So a thread
//! remembers where on the stack the unwinder found each return address. If the next time the library's own are in the
//! same places, the frames are the same, and the program's is in its place too.

use std::hash::BuildHasher;
use std::ptr;
use std::sync::{LazyLock, Mutex, MutexGuard};

use rustc_hash::FxBuildHasher;
use symbols::{FileAddress, Symbols};

use super::call::Call;
use super::locked;

/// What this process has read of its files.
pub fn symbols() -> MutexGuard<'static, Symbols> {
    static SYMBOLS: LazyLock<Mutex<Symbols>> = LazyLock::new(Mutex::default);
    locked(&SYMBOLS)
}

/// Visits the frames of this thread's stack from the innermost outwards, for as long as `visit` says to go on. It
/// takes no lock of ours and allocates nothing, so a signal handler may call it.
pub fn walk_stack(visit: impl FnMut(&backtrace::Frame) -> bool) {
    unsafe extern "C" {
        fn _Unwind_FindEnclosingFunction(address: *const u8) -> *const u8;
    }
    // SAFETY: the search takes any address, and on Linux the unwinder needs no lock around it.
    unsafe {
        // The unwinder aborts if it has no tables, as in the first constructors of a wholly static program.
        if !_Unwind_FindEnclosingFunction((unwind as *const u8).wrapping_add(1)).is_null() {
            backtrace::trace_unsynchronized(visit);
        }
    }
}

/// The innermost return addresses on this thread's stack, for another process to put names to.
pub fn return_addresses() -> Vec<usize> {
    let mut addresses = Vec::new();
    walk_stack(|frame| {
        addresses.push(frame.ip() as usize);
        addresses.len() < 64
    });
    addresses
}

/// The return addresses from a frame at `base` up to the program's, which is last. Each comes with the stack pointer
/// of the frame that it returns to.
#[cold]
fn unwind(base: usize) -> Vec<(usize, usize)> {
    let (mut frames, mut symbols) = (Vec::new(), symbols());
    walk_stack(|frame| {
        let (address, pointer) = (frame.ip() as usize, frame.sp() as usize);
        pointer <= base || {
            frames.push((address, pointer));
            FileAddress::of(address).is_some_and(|place| symbols.is_library(&place))
        }
    });
    frames
}

/// The program's function, file and line, as in `exchange at halo.c:41`, if it has debug information.
#[inline(never)]
pub fn source_line() -> Option<String> {
    let base = 0_usize;
    let place = FileAddress::of(unwind(ptr::from_ref(&base).addr()).last()?.0)?;
    symbols().caller(&place).filter(|frame| frame.line.is_some()).map(|frame| frame.to_string())
}

/// One way through the library.
struct Path {
    /// How far above the base each of the library's return addresses lies, and what it is.
    inside: Vec<(usize, usize)>,
    /// How far above the base the program's lies.
    last: usize,
}

impl Path {
    /// # Safety
    /// The frames must be those of this thread, from one at `base`.
    unsafe fn learn(base: usize, frames: &[(usize, usize)]) -> Option<Self> {
        let (mut floor, mut inside) = (base, Vec::new());
        for &(address, pointer) in frames {
            // SAFETY: the word is in a frame of this thread's stack.
            let saved =
                (floor..pointer).step_by(size_of::<usize>()).rfind(|&at| unsafe { word(at) } == address)?;
            inside.push((saved - base, address));
            floor = pointer;
        }
        Some(Self { last: inside.pop()?.0, inside })
    }
}

/// # Safety
/// The word must be mapped.
#[inline(always)]
unsafe fn word(address: usize) -> usize {
    // SAFETY: the word is mapped. Volatile, because the compiler knows nothing of what lies there.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() }
}

/// The ways that one thread has taken through the library.
pub struct CallSites(Box<[Vec<Path>; 256]>);

impl Default for CallSites {
    fn default() -> Self {
        Self(Box::new([const { Vec::new() }; _]))
    }
}

impl CallSites {
    /// The address in the program that this thread's `call` returns to, or 0.
    #[inline(never)]
    pub fn find(&mut self, call: Call) -> usize {
        let anchor = 0_usize;
        let base = ptr::from_ref(&anchor).expose_provenance();
        let paths = &mut self.0[FxBuildHasher.hash_one(call.0.as_ptr()) as usize % 256];
        // SAFETY: each return address that matches shows that the next frame is there, as it was.
        unsafe {
            match paths
                .iter()
                .find(|path| path.inside.iter().all(|&(at, address)| word(base + at) == address))
            {
                Some(path) => word(base + path.last),
                None => learn(base, paths),
            }
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn learn(base: usize, paths: &mut Vec<Path>) -> usize {
    let frames = unwind(base);
    // A program's own function may be named like the library's, and its frame may change in size.
    let file = |&(address, _): &(usize, usize)| FileAddress::of(address).map(|place| place.path);
    if frames.iter().rev().skip(1).all(|frame| file(frame) == file(&frames[0])) {
        // SAFETY: they are this thread's frames.
        paths.extend(unsafe { Path::learn(base, &frames) });
    }
    frames.last().map_or(0, |&(address, _)| address)
}
