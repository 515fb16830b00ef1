//! Asking for memory before it is used.

/// Starts to bring the byte at `address`, which need not be valid, into the cache.
#[inline(always)]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), expect(unused_variables))]
pub fn prefetch(address: *const u8, to_write: bool) {
    macro_rules! by_instruction {
        ($arch:literal, $write:literal, $read:literal) => {
            #[cfg(target_arch = $arch)]
            // SAFETY: a prefetch changes nothing, and cannot fault.
            unsafe {
                match to_write {
                    true => std::arch::asm!($write, in(reg) address, options(nostack, readonly, preserves_flags)),
                    false => std::arch::asm!($read, in(reg) address, options(nostack, readonly, preserves_flags)),
                }
            }
        };
    }
    by_instruction!("x86_64", "prefetchw [{}]", "prefetcht0 [{}]");
    by_instruction!("aarch64", "prfm pstl1keep, [{}]", "prfm pldl1keep, [{}]");
}
