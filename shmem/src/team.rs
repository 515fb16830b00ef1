//! Teams and their collectives.

use std::cell::Cell;
use std::marker::PhantomData;

use bytemuck::Pod;
use shmem_runtime::alltoallv::alltoallv;
use shmem_runtime::collectives::{self, Group, Over};
use shmem_runtime::{self as runtime, Call, Ctx};

use crate::op::{Reduction, Sum, kernel_of};
use crate::{Context, Error, Private, Result, Serialized, Sym, pe_number};

/// An ordered set of PEs, numbered from 0, that run collectives together.
///
/// A team can move to another thread but not be shared, since its collectives must not overlap.
///
/// A collective's `dest` and `source` are symmetric slices or values, the same on every member. It touches a
/// member's own only while that member is in the call. It panics if the lengths
/// do not fit, or if the two overlap; a broadcast, reduction or scan may be given the same slice twice.
///
/// ```
/// use shmem::op::Sum;
///
/// # shmem::run(|world| {
/// let evens = world.team().split_strided(0, 2, world.n_pes().div_ceil(2))?;
/// let ones = world.array::<u32>(8, 1)?;
/// if let Some(evens) = evens {
///     evens.reduce(&ones, &ones, Sum);
///     assert_eq!(ones.at(7).local().read() as usize, evens.n_pes());
///     evens.destroy();
/// }
/// # Ok::<_, shmem::Error>(()) }).flatten().unwrap();
/// ```
#[derive(Debug)]
pub struct Team<'w> {
    pub(crate) handle: runtime::Team,
    my_pe: usize,
    n_pes: usize,
    _world: PhantomData<(&'w (), Cell<()>)>,
}

/// What a new [`Team`] is asked to provide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TeamConfig {
    /// How many contexts it will have at once. Ferrite only remembers this: a team can have any number.
    pub contexts: usize,
}

impl TeamConfig {
    /// The configuration of a team that will have so many `contexts`.
    pub fn with_contexts(contexts: usize) -> Self {
        Self { contexts }
    }

    fn count(self) -> i32 {
        self.contexts.try_into().unwrap_or(i32::MAX)
    }
}

impl<'w> Team<'w> {
    pub(crate) fn new(handle: runtime::Team) -> Self {
        const CALL: Call = Call(c"Team::new");
        Self {
            handle,
            my_pe: handle.my_pe(CALL) as usize,
            n_pes: handle.n_pes(CALL) as usize,
            _world: PhantomData,
        }
    }

    /// This PE's number in the team.
    #[inline]
    pub fn my_pe(&self) -> usize {
        self.my_pe
    }

    /// The number of PEs in the team.
    #[inline]
    pub fn n_pes(&self) -> usize {
        self.n_pes
    }

    /// The number in `other` of this team's `pe`, if it is in both.
    pub fn translate_pe(&self, pe: usize, other: &Team<'_>) -> Option<usize> {
        self.handle.translate_pe(Call(c"Team::translate_pe"), pe_number(pe), other.handle).try_into().ok()
    }

    /// The configuration that the team was made with.
    pub fn config(&self) -> TeamConfig {
        TeamConfig { contexts: self.handle.num_contexts(Call(c"Team::config")).unwrap_or(0) as usize }
    }

    /// Makes a team of the `size` PEs `start`, `start + stride` and so on. The others get `None`. *Collective.*
    pub fn split_strided(&self, start: usize, stride: isize, size: usize) -> Result<Option<Self>> {
        self.split_strided_with(start, stride, size, TeamConfig::default())
    }

    /// Like [`split_strided`](Self::split_strided), with a configuration for the new team. *Collective.*
    pub fn split_strided_with(
        &self,
        start: usize,
        stride: isize,
        size: usize,
        config: TeamConfig,
    ) -> Result<Option<Self>> {
        const CALL: Call = Call(c"Team::split_strided");
        let stride = stride.try_into().map_err(|_| Error::Split)?;
        let handle =
            self.handle.split_strided(CALL, pe_number(start), stride, pe_number(size), config.count());
        Ok(Some(handle.ok_or(Error::Split)?)
            .filter(|&handle| handle != runtime::Team::INVALID)
            .map(Self::new))
    }

    /// Lays the PEs out in rows of `width`, and makes teams of this PE's row and its column. *Collective.*
    pub fn split_2d(&self, width: usize) -> Result<(Self, Self)> {
        self.split_2d_with(width, TeamConfig::default(), TeamConfig::default())
    }

    /// Like [`split_2d`](Self::split_2d), with configurations for the `row` and the `column`. *Collective.*
    pub fn split_2d_with(&self, width: usize, row: TeamConfig, column: TeamConfig) -> Result<(Self, Self)> {
        let handles =
            self.handle.split_2d(Call(c"Team::split_2d"), pe_number(width), [row.count(), column.count()]);
        Ok(handles.ok_or(Error::Split)?.map(Self::new).into())
    }

    /// Frees the team and its contexts. *Collective.* A team that is only dropped lasts until the job ends.
    pub fn destroy(self) {
        self.handle.destroy(Call(c"Team::destroy"));
    }

    /// Makes a context that any threads can use, in which PE numbers count within this team.
    pub fn create_context(&self) -> Result<Context<'_>> {
        Ctx::create(Call(c"Team::create_context"), self.handle, false).map(Context::new).ok_or(Error::Context)
    }

    /// Makes a context for one thread at a time, in which PE numbers count within this team.
    pub fn create_serialized_context(&self) -> Result<Context<'_, Serialized>> {
        Ctx::create(Call(c"Team::create_serialized_context"), self.handle, true)
            .map(Context::new)
            .ok_or(Error::Context)
    }

    /// Makes a context for this thread alone, in which PE numbers count within this team.
    pub fn create_private_context(&self) -> Result<Context<'_, Private>> {
        Ctx::create(Call(c"Team::create_private_context"), self.handle, true)
            .map(Context::new)
            .ok_or(Error::Context)
    }

    #[inline]
    fn group(&self) -> Group {
        Group::Team(self.handle)
    }

    /// Waits for every member, without completing any operations. *Collective.*
    #[inline]
    pub fn sync(&self) {
        collectives::sync(Call(c"Team::sync"), self.group());
    }

    /// Copies `source` on `root` to `dest` on every member. *Collective.*
    #[track_caller]
    pub fn broadcast<'a, T: Pod>(
        &self,
        dest: impl Into<Sym<'a, [T]>>,
        source: impl Into<Sym<'a, [T]>>,
        root: usize,
    ) {
        broadcast(Call(c"Team::broadcast"), self.group(), dest.into(), source.into(), root);
    }

    /// Gives every `dest` the element-wise combination of all members' sources. *Collective.*
    #[track_caller]
    pub fn reduce<'a, T: Pod, O: Reduction<T>>(
        &self,
        dest: impl Into<Sym<'a, [T]>>,
        source: impl Into<Sym<'a, [T]>>,
        _: O,
    ) {
        combine::<T, O>(Call(c"Team::reduce"), self.group(), dest.into(), source.into(), Over::All);
    }

    /// The combination of every member's `value`, which need not be symmetric. *Collective.*
    pub fn reduce_value<T: Pod, O: Reduction<T>>(&self, value: T, _: O) -> T {
        collectives::reduce_value(Call(c"Team::reduce_value"), self.handle, value, kernel_of::<T, O>())
    }

    /// Gives each `dest` the sum of the sources of the members up to and including its own. *Collective.*
    #[track_caller]
    pub fn inclusive_sum<'a, T: Pod>(&self, dest: impl Into<Sym<'a, [T]>>, source: impl Into<Sym<'a, [T]>>)
    where
        Sum: Reduction<T>,
    {
        combine::<T, Sum>(
            Call(c"Team::inclusive_sum"),
            self.group(),
            dest.into(),
            source.into(),
            Over::Through,
        );
    }

    /// Gives each `dest` the sum of the sources of the members before it. *Collective.*
    #[track_caller]
    pub fn exclusive_sum<'a, T: Pod>(&self, dest: impl Into<Sym<'a, [T]>>, source: impl Into<Sym<'a, [T]>>)
    where
        Sum: Reduction<T>,
    {
        combine::<T, Sum>(
            Call(c"Team::exclusive_sum"),
            self.group(),
            dest.into(),
            source.into(),
            Over::Before,
        );
    }

    /// Cuts `source` into a block for each member, and gives `dest` on member i the combination of all i-th blocks.
    /// `dest` may be the start of `source`. *Collective.*
    #[track_caller]
    pub fn reduce_scatter<'a, T: Pod, O: Reduction<T>>(
        &self,
        dest: impl Into<Sym<'a, [T]>>,
        source: impl Into<Sym<'a, [T]>>,
        _: O,
    ) {
        const CALL: Call = Call(c"Team::reduce_scatter");
        let (dest, source) = (dest.into(), source.into());
        if dest.address() != source.address() {
            apart(dest, source);
        }
        require_len(dest, self.block_of(source));
        // SAFETY: both are parts of live blocks, and `source` has a `dest` for each member.
        unsafe {
            collectives::reduce_scatter(
                CALL,
                self.handle,
                dest.address(),
                source.address(),
                dest.len(),
                kernel_of::<T, O>(),
            )
        }
    }

    /// Concatenates the members' sources, all of one length, to fill every `dest`. *Collective.*
    #[track_caller]
    pub fn fcollect<'a, T: Pod>(&self, dest: impl Into<Sym<'a, [T]>>, source: impl Into<Sym<'a, [T]>>) {
        self.fcollect_as(Call(c"Team::fcollect"), self.group(), dest.into(), source.into());
    }

    #[track_caller]
    pub(crate) fn fcollect_as<T: Pod>(
        &self,
        call: Call,
        group: Group,
        dest: Sym<'_, [T]>,
        source: Sym<'_, [T]>,
    ) {
        let (dest, source) = apart(dest, source);
        require_len(dest, source.len().saturating_mul(self.n_pes));
        // SAFETY: `dest` has room for every member's source.
        unsafe { collectives::fcollect(call, group, dest.address(), source.address(), source.bytes()) }
    }

    /// Concatenates the members' sources at the start of every `dest`, and returns that part of it. The sources
    /// start at the same place, but may differ in length. The job ends if they do not fit. *Collective.*
    #[track_caller]
    pub fn collect<'a, T: Pod>(
        &self,
        dest: impl Into<Sym<'a, [T]>>,
        source: impl Into<Sym<'a, [T]>>,
    ) -> Sym<'a, [T]> {
        let (dest, source) = apart(dest.into(), source.into());
        let room = (dest.address(), dest.bytes());
        // SAFETY: both are parts of live blocks, and the call keeps within the room.
        let len = unsafe {
            collectives::collect_within(
                Call(c"Team::collect"),
                self.group(),
                room,
                source.address(),
                source.bytes(),
            )
        };
        dest.slice(..len / size_of::<T>())
    }

    /// Cuts `source` into an equal block for each member, and sends the j-th block of member i to the i-th block
    /// of `dest` on member j. *Collective.*
    #[track_caller]
    pub fn alltoall<'a, T: Pod>(&self, dest: impl Into<Sym<'a, [T]>>, source: impl Into<Sym<'a, [T]>>) {
        self.alltoall_as(Call(c"Team::alltoall"), self.group(), dest.into(), source.into());
    }

    #[track_caller]
    pub(crate) fn alltoall_as<T: Pod>(
        &self,
        call: Call,
        group: Group,
        dest: Sym<'_, [T]>,
        source: Sym<'_, [T]>,
    ) {
        let (count, (dest, source)) = (self.block_of(source), apart(dest, source));
        require_len(dest, source.len());
        // SAFETY: both have `count` elements for each member.
        unsafe {
            collectives::alltoall(
                call,
                group,
                dest.address(),
                source.address(),
                (1, 1),
                count,
                size_of::<T>(),
            )
        }
    }

    /// The length of each member's block of `source`.
    #[track_caller]
    fn block_of<T: Pod>(&self, source: Sym<'_, [T]>) -> usize {
        let (len, n_pes) = (source.len(), self.n_pes);
        assert!(len.is_multiple_of(n_pes), "{len} elements cannot be shared among {n_pes} PEs");
        len / n_pes
    }

    /// Sends member j the next `counts[j]` elements of `source`. Gives the parts for this member, side by side in the
    /// team's order, and their lengths. *Collective.*
    #[track_caller]
    pub fn alltoallv<'a, T: Pod>(
        &self,
        source: impl Into<Sym<'a, [T]>>,
        counts: &[usize],
    ) -> (Vec<T>, Vec<usize>) {
        const { assert!(size_of::<T>() > 0) };
        assert!(counts.len() == self.n_pes, "there are {} counts for {} PEs", counts.len(), self.n_pes);
        let source = source.into().slice(..counts.iter().copied().fold(0, usize::saturating_add));
        let mut received = (Vec::new(), Vec::new());
        let room = |counts, total| {
            received = (vec![T::zeroed(); total], counts);
            Some(received.0.as_mut_ptr().cast())
        };
        const CALL: Call = Call(c"Team::alltoallv");
        // SAFETY: the source has all the parts, and the vector room for those that come, whose bytes may be any.
        let has_room = unsafe {
            alltoallv(CALL, self.handle, (source.address(), size_of::<T>()), |_| counts.to_vec(), room)
        };
        assert!(has_room, "a member that is not written in Rust has no room for its parts");
        received
    }

    /// Like [`alltoall`](Self::alltoall) with blocks of `count` elements, on every so-manyth element of each slice,
    /// as the stride beside it says. *Collective.*
    #[track_caller]
    pub fn alltoall_strided<T: Pod>(
        &self,
        dest: (Sym<'_, [T]>, usize),
        source: (Sym<'_, [T]>, usize),
        count: usize,
    ) {
        let last = count.saturating_mul(self.n_pes).checked_sub(1);
        let span = |stride: usize| last.map_or(0, |last| last.saturating_mul(stride).saturating_add(1));
        let strides = (dest.1 as isize, source.1 as isize);
        let (dest, source) = apart(dest.0.slice(..span(dest.1)), source.0.slice(..span(source.1)));
        // SAFETY: each slice spans all the elements that its stride reaches.
        unsafe {
            collectives::alltoall(
                Call(c"Team::alltoall"),
                self.group(),
                dest.address(),
                source.address(),
                strides,
                count,
                size_of::<T>(),
            )
        }
    }
}

#[track_caller]
pub(crate) fn broadcast<T: Pod>(
    call: Call,
    group: Group,
    dest: Sym<'_, [T]>,
    source: Sym<'_, [T]>,
    root: usize,
) {
    let (dest, source, len) = alike(dest, source);
    // SAFETY: both are `len` bytes of live blocks.
    unsafe { collectives::broadcast(call, group, dest, source, len, pe_number(root)) }
}

#[track_caller]
pub(crate) fn combine<T: Pod, O: Reduction<T>>(
    call: Call,
    group: Group,
    dest: Sym<'_, [T]>,
    source: Sym<'_, [T]>,
    over: Over,
) {
    let (count, (dest, source, _)) = (dest.len(), alike(dest, source));
    // SAFETY: both are `count` elements of live blocks.
    unsafe { collectives::reduce(call, group, dest, source, count, kernel_of::<T, O>(), over) }
}

#[track_caller]
fn require_len<T: Pod>(dest: Sym<'_, [T]>, len: usize) {
    assert!(dest.len() == len, "dest has length {}, but must have {len}", dest.len());
}

/// Panics if the slices overlap.
#[track_caller]
fn apart<'d, 's, T: Pod>(dest: Sym<'d, [T]>, source: Sym<'s, [T]>) -> (Sym<'d, [T]>, Sym<'s, [T]>) {
    let end = |slice: Sym<'_, [T]>| slice.address().wrapping_add(slice.bytes());
    assert!(end(dest).min(end(source)) <= dest.address().max(source.address()), "dest and source overlap");
    (dest, source)
}

/// The addresses and the length in bytes of two slices that must be as long, and either the same or apart.
#[track_caller]
fn alike<T: Pod>(dest: Sym<'_, [T]>, source: Sym<'_, [T]>) -> (*mut u8, *const u8, usize) {
    require_len(dest, source.len());
    if dest.address() != source.address() {
        apart(dest, source);
    }
    (dest.address(), source.address(), dest.bytes())
}
