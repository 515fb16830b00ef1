//! Atomic operations, blocking and not. Integers wrap.

use std::ffi::CStr;

use shmem_runtime::amo::{self, Amo};
use shmem_runtime::{AtomicOp, Call};

use crate::{Atomic, AtomicInteger, AtomicValue, Remote, Scope, Sym, pe_number};

/// The name of a method, for error lines and profiles.
macro_rules! call {
    ($type:ident, $method:ident) => {
        const {
            match CStr::from_bytes_with_nul(
                concat!(stringify!($type), "::", stringify!($method), "\0").as_bytes(),
            ) {
                Ok(name) => Call(name),
                Err(_) => unreachable!(),
            }
        }
    };
}

/// Defines each operation in up to three forms: fetching, fetching without blocking, and not fetching.
macro_rules! atomics {
    ($bound:ident: $($does:literal $arguments:tt $fetch:ident $(/ $update:ident)? => $amo:expr;)+) => {
        $(atomics!(@fetching $bound $does $fetch $arguments $amo);)+
        $(atomics!(@updating $bound $does $($update)? $arguments $amo);)+
    };
    (@fetching $bound:ident $does:literal $name:ident ($($argument:ident),*) $amo:expr) => {
        impl<T: $bound> Remote<'_, Atomic<T>> {
            #[doc = concat!($does, ", and returns what it held.")]
            #[inline]
            pub fn $name(self, $($argument: T),*) -> T {
                // SAFETY: the target is an aligned word in a live block.
                unsafe { amo::fetch(call!(Remote, $name), self.context, self.target.as_ptr(), $amo, self.pe) }
            }
        }

        impl<'env> Scope<'env> {
            #[doc = concat!($does, " on `pe`. What it held is in `held` when the scope ends.")]
            #[inline]
            pub fn $name<T: $bound>(&self, held: &'env mut T, word: Sym<'env, Atomic<T>>, $($argument: T,)* pe: usize) {
                // SAFETY: the word is aligned and live, and `held` is borrowed until the scope has quieted.
                unsafe { amo::fetch_nbi(call!(Scope, $name), self.context, held, word.as_ptr(), $amo, pe_number(pe)) }
            }
        }
    };
    (@updating $bound:ident $does:literal $name:ident ($($argument:ident),*) $amo:expr) => {
        impl<T: $bound> Remote<'_, Atomic<T>> {
            #[doc = concat!($does, ". Like a put, this may return before it is done.")]
            #[inline]
            pub fn $name(self, $($argument: T),*) {
                // SAFETY: the target is an aligned word in a live block.
                unsafe { amo::update(call!(Remote, $name), self.context, self.target.as_ptr(), $amo, self.pe) }
            }
        }
    };
    (@updating $bound:ident $does:literal $arguments:tt $amo:expr) => {};
}

atomics! { AtomicValue:
    "Reads the word" () load => Amo::read();
    "Sets the word to `value`" (value) swap / store => Amo::new(AtomicOp::Swap, value);
}

atomics! { AtomicInteger:
    "Sets the word to `value` if it holds `expected`" (expected, value) compare_swap => Amo::compare_swap(expected, value);
    "Adds `value` to the word" (value) fetch_add / add => Amo::new(AtomicOp::Add, value);
    "Ands the word with `value`" (value) fetch_and / and => Amo::new(AtomicOp::And, value);
    "Ors the word with `value`" (value) fetch_or / or => Amo::new(AtomicOp::Or, value);
    "Exclusive-ors the word with `value`" (value) fetch_xor / xor => Amo::new(AtomicOp::Xor, value);
}
