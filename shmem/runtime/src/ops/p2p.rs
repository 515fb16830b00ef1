//! Waiting for and testing variables that other PEs write.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;

use modex::status::Watch;
use spml::address_map;

use super::rma;
use crate::base::Call;
use crate::state::{Event, Manner, Runtime, Waiting};

/// How a variable is compared with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cmp {
    /// Equal to it.
    Eq,
    /// Not equal to it.
    Ne,
    /// Greater than it.
    Gt,
    /// Greater than it or equal.
    Ge,
    /// Less than it.
    Lt,
    /// Less than it or equal.
    Le,
}

impl Cmp {
    #[inline(always)]
    fn holds<T: Ord>(self, variable: T, value: T) -> bool {
        // A bit each for less, equal and greater makes one loop serve all six without a branch.
        let accepted = [0b010, 0b101, 0b100, 0b110, 0b001, 0b011][self as usize];
        accepted >> (variable.cmp(&value) as i8 + 1) & 1u8 != 0
    }

    fn symbol(self) -> &'static str {
        ["==", "!=", ">", ">=", "<", "<="][self as usize]
    }
}

/// An integer that can be waited on.
pub trait Ivar: Copy + Ord + TryInto<i128> {}
impl<T: Copy + Ord + TryInto<i128>> Ivar for T {}

/// Reads a symmetric variable in one piece. Later reads see what its writer did before.
#[inline(always)]
unsafe fn load<T: Ivar>(variable: *const T) -> T {
    // SAFETY: the caller has seen that the variable is symmetric, and its type makes it aligned.
    let value = unsafe { sshmem::load(variable) };
    fence(Acquire);
    value
}

fn watch<T: Ivar>(variable: *const T, cmp: Cmp, wanted: T, holds: T) -> Option<Watch> {
    let (wanted, holds) = (wanted.try_into().ok()?, holds.try_into().ok()?);
    Some(Watch { address: variable as usize, comparison: cmp.symbol(), wanted, holds })
}

/// The runtime, once `count` variables are known to be symmetric.
#[inline(always)]
fn begin<T>(call: Call, variables: *const T, count: usize) -> &'static Runtime {
    let runtime = Runtime::of(call);
    // One variable is aligned, so it cannot straddle an end. The map is shut if there are tools.
    if count != 1 || !address_map::covers(variables.cast(), 1) {
        runtime.require_symmetric(call, variables.cast(), rma::bytes::<T>(count));
        runtime.tell(call, || Event::Called);
    }
    runtime
}

/// Tells the tools that the program is to learn something of what `variable` holds.
#[inline(always)]
fn observed<T>(runtime: &Runtime, call: Call, variable: *const T) {
    runtime.tell(call, || Event::Observed { address: variable.cast(), len: size_of::<T>() });
}

/// Waits until `variable` compares so with `value`, and returns what it then held.
pub unsafe fn wait_until<T: Ivar>(call: Call, variable: *const T, cmp: Cmp, value: T) -> T {
    let runtime = begin(call, variable, 1);
    let mut waiting = Waiting::new(runtime, call);
    loop {
        // SAFETY: `begin` checked the variable.
        let held = unsafe { load(variable) };
        if cmp.holds(held, value) {
            observed(runtime, call, variable);
            return held;
        }
        modex::status::enter(call.0);
        let stage = waiting.backoff.pause();
        waiting.note(stage, || watch(variable, cmp, value, held));
    }
}

/// Whether `variable` compares so with `value`.
pub unsafe fn test<T: Ivar>(call: Call, variable: *const T, cmp: Cmp, value: T) -> bool {
    // SAFETY: the caller vouches for the alignment.
    let (runtime, held) = unsafe { read(call, variable) };
    let is_met = cmp.holds(held, value);
    match is_met {
        true => runtime.poll_succeeded(call),
        false => runtime.poll_failed(call, 1, move || watch(variable, cmp, value, held)),
    }
    is_met
}

/// Reads a signal.
pub unsafe fn signal_fetch(call: Call, signal: *const u64) -> u64 {
    // SAFETY: the caller vouches for the alignment.
    let (runtime, held) = unsafe { read(call, signal) };
    runtime.note_read(call, Manner::TEST, (signal.cast(), runtime.pe()), held);
    held
}

/// Begins a call that reads `variable` once.
#[inline(always)]
unsafe fn read<T: Ivar>(call: Call, variable: *const T) -> (&'static Runtime, T) {
    let runtime = begin(call, variable, 1);
    // SAFETY: `begin` checked the variable.
    let held = unsafe { load(variable) };
    observed(runtime, call, variable);
    (runtime, held)
}

/// What the variables of a [`Set`] are compared with.
#[derive(Clone, Copy, Debug)]
pub enum Values<T> {
    /// One value for all.
    Same(T),
    /// An array with a value for each.
    Each(*const T),
}

/// An array of variables, and the condition on each.
#[derive(Clone, Copy, Debug)]
pub struct Set<T> {
    /// The symmetric variables.
    pub variables: *const T,
    /// How many there are.
    pub count: usize,
    /// Null, or an entry for each variable that is nonzero to leave it out.
    pub status: *const i32,
    /// How they are compared.
    pub cmp: Cmp,
    /// What they are compared with.
    pub values: Values<T>,
}

impl<T: Ivar> Set<T> {
    /// The indices that take part, going round from `start`.
    unsafe fn included(self, start: usize) -> impl Iterator<Item = usize> {
        // SAFETY: the caller vouches for the status array.
        (start..self.count)
            .chain(0..start)
            .filter(move |&i| self.status.is_null() || unsafe { *self.status.add(i) } == 0)
    }

    /// The value that variable `i` is compared with, and what it holds.
    unsafe fn read(self, i: usize) -> (T, T) {
        // SAFETY: `begin` checked the variables, and the caller vouches for the values.
        unsafe {
            let value = match self.values {
                Values::Same(value) => value,
                Values::Each(values) => *values.add(i),
            };
            (value, load(self.variables.add(i)))
        }
    }

    unsafe fn is_met(self, i: usize) -> bool {
        // SAFETY: `i` is an index of the set.
        let (value, held) = unsafe { self.read(i) };
        self.cmp.holds(held, value)
    }

    /// Looks until `look` finds something, or only once unless `block`. An empty set is not waited for.
    unsafe fn search<R>(self, call: Call, block: bool, mut look: impl FnMut() -> Option<R>) -> Option<R> {
        let runtime = begin(call, self.variables, self.count);
        // SAFETY: `begin` checked the variables, and the caller vouches for the status array and the values.
        let first_unmet = || unsafe {
            let i = self.included(0).find(|&i| !self.is_met(i))?;
            let (value, held) = self.read(i);
            watch(self.variables.add(i), self.cmp, value, held)
        };
        if !block {
            let found = look();
            match found {
                Some(_) => runtime.poll_succeeded(call),
                None => runtime.poll_failed(call, self.count, first_unmet),
            }
            return found;
        }
        let mut waiting = Waiting::new(runtime, call);
        loop {
            let found = look();
            // SAFETY: the caller vouches for the status array.
            if found.is_some() || unsafe { self.included(0) }.next().is_none() {
                return found;
            }
            let stage = waiting.backoff.pause();
            waiting.note(stage, first_unmet);
        }
    }

    /// Tells the tools that the variables at `indices` were found to meet their conditions.
    #[inline]
    fn observed(self, call: Call, indices: impl IntoIterator<Item = usize>) {
        let runtime = Runtime::of(call);
        if !runtime.tools.is_empty() {
            indices.into_iter().for_each(|i| observed(runtime, call, self.variables.wrapping_add(i)));
        }
    }

    /// Whether every variable meets its condition; if `block`, waits until each has.
    pub unsafe fn all(self, call: Call, block: bool) -> bool {
        // SAFETY: `search` checks the variables before it looks, and the caller vouches for the other arrays.
        unsafe {
            let mut pending = self.included(0).peekable();
            let mut rest_are_met = || {
                while pending.next_if(|&i| self.is_met(i)).is_some() {}
                pending.peek().is_none().then_some(())
            };
            self.search(call, block, &mut rest_are_met)
                .inspect(|()| self.observed(call, self.included(0)))
                .is_some()
        }
    }

    /// The index of a variable that meets its condition; if `block`, waits for one.
    /// Repeated calls report each such variable in turn.
    pub unsafe fn any(self, call: Call, block: bool) -> Option<usize> {
        let start = Turns::next(self.variables as usize, self.count) % self.count.max(1);
        // SAFETY: `search` checks the variables before it looks, and the caller vouches for the other arrays.
        let found = unsafe { self.search(call, block, || self.included(start).find(|&i| self.is_met(i))) }?;
        Turns::pass(self.variables as usize, found + 1);
        self.observed(call, [found]);
        Some(found)
    }

    /// Lists in `indices` the variables that meet their conditions, and counts them; if `block`, waits for one.
    pub unsafe fn some(self, call: Call, block: bool, indices: *mut usize) -> usize {
        // SAFETY: the caller vouches for room for every index.
        unsafe {
            let list = || {
                let met = self.included(0).filter(|&i| self.is_met(i));
                Some(met.enumerate().map(|(listed, i)| indices.add(listed).write(i)).count())
                    .filter(|&count| count > 0)
            };
            let count = self.search(call, block, list).unwrap_or(0);
            self.observed(call, (0..count).map(|listed| indices.add(listed).read()));
            count
        }
    }
}

/// Where this thread's next search of an array starts: after the last hit, so that each variable has its turn.
/// For another array, and after every second time round, it starts at random instead, which no pattern of calls
/// or of status arrays can fall in step with.
#[derive(Clone, Copy)]
struct Turns {
    array: usize,
    next: usize,
    hits: usize,
}

thread_local! {
    static TURNS: Cell<Turns> = const { Cell::new(Turns { array: 0, next: 0, hits: 0 }) };
}

impl Turns {
    fn next(array: usize, count: usize) -> usize {
        let turns = TURNS.get();
        if turns.array == array && !turns.hits.is_multiple_of(2 * count + 1) {
            return turns.next;
        }
        BuildHasherDefault::<DefaultHasher>::new().hash_one(turns.hits) as usize
    }

    fn pass(array: usize, next: usize) {
        TURNS.set(Self { array, next, hits: TURNS.get().hits + 1 });
    }
}
