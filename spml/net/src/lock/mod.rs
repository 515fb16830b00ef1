//! A lock that its usual holder takes with no atomic instruction.
//!
//! `biased` is the algorithm, written over `sync` so that the tests can run it under loom.

mod biased;
#[cfg(test)]
mod model;

pub use biased::{BiasedLock, Guard};

/// What the algorithm needs of the machine.
mod sync {
    use std::sync::LazyLock;
    use std::sync::atomic::Ordering::SeqCst;
    pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
    pub use std::sync::{Mutex, MutexGuard};
    pub use std::thread::yield_now;

    use rustix::thread::{MembarrierCommand, membarrier};

    /// How many times in a row a thread must take the mutex to earn the bias: enough to pay for a heavy fence.
    pub const STREAK: u32 = 1024;

    /// A number, never zero, that no other running thread has.
    #[inline(always)]
    pub fn thread_id() -> usize {
        let id: usize;
        // SAFETY: each reads the thread pointer, which the ABI defines. Thread-local storage would cost a call.
        unsafe {
            cfg_select! {
                target_arch = "x86_64" => { std::arch::asm!("mov {}, fs:0", out(reg) id, options(pure, nomem, nostack)); }
                target_arch = "aarch64" => { std::arch::asm!("mrs {}, tpidr_el0", out(reg) id, options(pure, nomem, nostack)); }
                _ => { id = libc::pthread_self() as usize; }
            }
        }
        id
    }

    /// Whether the kernel has [`heavy_fence`].
    pub fn has_heavy_fence() -> bool {
        static REGISTERED: LazyLock<bool> =
            LazyLock::new(|| membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok());
        *REGISTERED
    }

    /// Acts as a sequentially consistent fence towards any heavy one, and costs nothing.
    #[inline(always)]
    pub fn light_fence() {
        std::sync::atomic::compiler_fence(SeqCst);
    }

    /// Has every running thread of the process execute a fence.
    pub fn heavy_fence() {
        membarrier(MembarrierCommand::PrivateExpedited).expect("the process has registered for membarrier");
    }
}
