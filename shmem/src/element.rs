//! What symmetric memory can hold.

use bytemuck::Pod;

pub(crate) mod sealed {
    pub trait Element {}
    pub trait Integer {}
    pub trait AtomicValue {}
}

/// A type that symmetric memory can hold: any plain data, an [`Atomic`] or a [`Signal`].
pub trait Element: sealed::Element + 'static {
    /// What it is in memory: what it is initialized with, and what a local view shows.
    type Plain: Pod;
}

/// An element that takes atomic operations, and no puts or gets.
///
/// It is not one of the standard library's atomics because some networks' atomics and the processor's must never
/// meet on one word.
#[repr(transparent)]
pub struct Atomic<T: AtomicValue>(T);

/// A 64-bit element that announces the arrival of a [`put_signal`](crate::Remote::put_signal).
#[repr(transparent)]
pub struct Signal(u64);

impl<T: Pod> sealed::Element for T {}
impl<T: Pod> Element for T {
    type Plain = T;
}

impl<T: AtomicValue> sealed::Element for Atomic<T> {}
impl<T: AtomicValue> Element for Atomic<T> {
    type Plain = T;
}

impl sealed::Element for Signal {}
impl Element for Signal {
    type Plain = u64;
}

/// An integer of up to 64 bits, which can be waited on.
pub trait Integer: sealed::Integer + Pod + Ord + TryInto<i128> {}

/// A number of 32 or 64 bits, which can be loaded, stored and swapped atomically.
pub trait AtomicValue: sealed::AtomicValue + Pod {}

/// An integer of 32 or 64 bits, which takes every atomic operation.
pub trait AtomicInteger: AtomicValue + Integer {}

impl<T: AtomicValue + Integer> AtomicInteger for T {}

macro_rules! implement {
    ($trait:ident for $($type:ty),+) => {$(
        impl sealed::$trait for $type {}
        impl $trait for $type {}
    )+};
}

implement!(Integer for i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
implement!(AtomicValue for i32, i64, isize, u32, u64, usize, f32, f64);
