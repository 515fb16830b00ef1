//! What only `oshfort` does.
//!
//! | Module | Job |
//! |---|---|
//! | [`module`] | finds or builds a `shmem.mod` that the compiler can read |
//! | [`undeclared`] | refuses a function of the library that has been given the wrong type implicitly |

pub mod module;
pub mod undeclared;

/// `SHPALLOC` needs Cray pointers, and one routine is called with arguments of several types and ranks. Other
/// compilers allow both as they are. `-fallow-argument-mismatch` would do for the second, but gfortran 8 lacks it.
pub const GFORTRAN: &[&str] = &["-fcray-pointer", "-std=legacy"];

/// libgfortran calls these through weak references once a program has threads, and a wholly static link leaves those null.
pub const GFORTRAN_THREADS: &str = "-Wl,-upthread_mutex_init,-upthread_mutex_destroy,-upthread_mutex_trylock,\
    -upthread_cond_init,-upthread_cond_destroy,-upthread_cond_wait,-upthread_cond_broadcast,-upthread_getspecific";
