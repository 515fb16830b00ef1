//! A job's memory, and the polling of its PEs' programs.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::ptr::NonNull;
use std::rc::Rc;
use std::task::{Context, Waker};

use memmap2::{MmapOptions, MmapRaw};
use scoll::{HostMap, Members, Model, Scratch, Slot, Team};
use spml_net::simulation::{Setup, Simulation};
use spml_net::{Channel, Remote, Result};
use sshmem::Span;

use crate::Process;

/// The segments of a PE.
const HEAP: usize = 0;
const SCRATCH: usize = 1;
const SLOT: usize = 2;

/// The memory that each PE has.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The bytes for its arrays.
    pub heap: usize,
    /// The bytes of scratch space for its teams.
    pub scratch: usize,
    /// Whether data is only timed and not carried. All PEs then share one heap and one scratch space, and results are wrong.
    pub is_hollow: bool,
}

/// What a job's PEs have in common.
pub struct Shared {
    pub setup: Setup,
    pub is_hollow: bool,
    /// By segment: the memory, the length of a PE's part, and the distance to the next PE's.
    segments: [(MmapRaw, usize, usize); 3],
    /// By host: its PEs, and those that wait for a neighbour's store.
    pub hosts: Vec<(Vec<u32>, RefCell<Vec<u32>>)>,
    /// By PE, the bytes that it has copied or combined.
    pub work: Vec<Cell<usize>>,
}

impl Shared {
    fn span(&self, pe: u32, segment: usize) -> Span {
        let (memory, len, stride) = &self.segments[segment];
        Span { start: memory.as_mut_ptr() as usize + pe as usize * stride, len: *len }
    }

    /// The start of the heap of `pe`.
    pub fn heap(&self, pe: u32) -> *mut u8 {
        self.span(pe, HEAP).start as *mut u8
    }

    /// Where `pe` has what its `owner` has at `address`.
    pub fn remote(&self, (owner, address): (u32, *const u8), pe: u32) -> Remote {
        let within = |segment| {
            let offset = self.span(owner, segment).offset_of(address as usize, 1)?;
            Some(Remote { pe, segment: segment as u8, offset })
        };
        (0..self.segments.len()).find_map(within).expect("the address is symmetric")
    }

    /// Where `place` is in this process.
    pub fn address(&self, place: Remote) -> *mut u8 {
        (self.span(place.pe, place.segment.into()).start + place.offset) as *mut u8
    }
}

/// A simulated job. A thread can have one at a time.
pub struct Job {
    /// By PE, its program's channel and its collectives'.
    channels: Vec<Rc<[Channel; 2]>>,
    /// Its network, which is dropped before the memory.
    pub simulation: Simulation,
    shared: Rc<Shared>,
}

impl Job {
    /// A job whose memory is all zeros.
    pub fn new(mut setup: Setup, sizes: Sizes) -> Self {
        let pes = setup.hosts.len();
        if sizes.is_hollow {
            setup.longest_payload = 0;
        }
        let segment = |len: usize, is_shared: bool| {
            let stride = if is_shared { 0 } else { len.next_multiple_of(size_of::<Slot>()) };
            let memory = MmapOptions::new().len(pes * stride + len).no_reserve_swap().map_anon();
            (memory.expect("there is address space for the job").into(), len, stride)
        };
        let segments = [
            segment(sizes.heap, sizes.is_hollow),
            segment(sizes.scratch, sizes.is_hollow),
            segment(size_of::<Slot>(), false),
        ];
        let mut hosts =
            vec![<(Vec<u32>, _)>::default(); setup.hosts.iter().max().map_or(0, |&last| last as usize + 1)];
        (0..).zip(&setup.hosts).for_each(|(pe, &host)| hosts[host as usize].0.push(pe));
        let work = vec![Cell::new(0); pes];
        let shared =
            Rc::new(Shared { setup: setup.clone(), is_hollow: sizes.is_hollow, segments, hosts, work });
        let spans = |pe| {
            std::array::from_fn(
                |segment| if segment <= SLOT { shared.span(pe, segment) } else { Span::default() },
            )
        };
        // SAFETY: the job keeps the memory until the simulation has been dropped.
        let simulation = unsafe { Simulation::new(setup, spans) };
        let channels = |pe| {
            let mut collectives = simulation.channel(pe);
            collectives.batch_everything();
            Rc::new([simulation.channel(pe), collectives])
        };
        Self { channels: (0..pes as u32).map(channels).collect(), simulation, shared }
    }

    /// By PE, its side of the team of `members` if it is one. `scratch` says which kind the team's scratch space is.
    ///
    /// # Safety
    /// A job has one team at a time, which must not outlive it.
    pub unsafe fn team(
        &self,
        members: &Members,
        model: Model,
        scratch: fn(NonNull<[u8]>) -> Scratch,
    ) -> Vec<Option<Team>> {
        let map = HostMap::new(members, |pe| self.shared.setup.hosts[pe as usize]);
        let side = |pe| {
            let [slot, space] = [SLOT, SCRATCH].map(|segment| self.shared.span(pe, segment));
            let start = |span: Span| NonNull::new(span.start as *mut u8).expect("the memory is mapped");
            let scratch = scratch(NonNull::slice_from_raw_parts(start(space), space.len));
            let place = (members.clone(), members.rank_of(pe)?);
            // SAFETY: the slot is zeroed until a team has it, and again once that has been destroyed.
            Some(unsafe { Team::new(place, map.clone(), model, start(slot).cast(), scratch) })
        };
        (0..self.channels.len() as u32).map(side).collect()
    }

    /// Starts `program` on every PE at one instant, and polls them all to their ends. A hang is an error.
    pub fn run(&mut self, program: impl AsyncFn(&Process) + 'static) -> Result<()> {
        let program = Rc::new(program);
        for (pe, channels) in (0..).zip(&self.channels) {
            let (program, channels, shared) = (program.clone(), channels.clone(), self.shared.clone());
            self.simulation.spawn(pe, move |pe| {
                let process = Process::new(pe, &channels, &shared);
                let mut program = pin!(program(&process));
                pe.wait_until({
                    let mut is_done = false;
                    move || {
                        is_done = is_done
                            || program.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
                        is_done
                    }
                })?;
                process.rouse_neighbours();
                Ok(())
            });
        }
        self.simulation.run()
    }

    /// The start of the heap of `pe`.
    pub fn heap(&self, pe: u32) -> *mut u8 {
        self.shared.heap(pe)
    }

    /// The most bytes that one PE has copied or combined in collectives since this was last asked.
    pub fn take_most_work(&self) -> usize {
        self.shared.work.iter().map(Cell::take).max().unwrap_or(0)
    }
}
