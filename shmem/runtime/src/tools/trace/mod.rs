//! What `SHMEM_TRACE` adds: a timeline of each PE's waits and collectives.
//!
//! | Module | Job |
//! |---|---|
//! | `clocks` | telling how the PEs' clocks differ |
//! | `timeline` | `trace.json`, in the Trace Event format |

mod clocks;
mod timeline;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::mem;
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use clocks::{Barriers, now};
use symbols::FileAddress;
use timeline::{Dropped, Site, Span, Timeline, Track};

use super::output::{self, Folder};
use crate::base::call_site::CallSites;
use crate::base::{Call, Error, locked};
use crate::state::{Event, Runtime, Tool};

/// The spans of a whole job, which make a file of some 50 MB. Each PE keeps its share: its longest.
const MOST_SPANS: usize = 400_000;
const LEAST_SHARE: usize = 8;

/// A program that polls between pieces of work would otherwise fill the trace with single polls.
const SHORTEST_POLLING_NS: u64 = 2000;

/// One PE's spans. They last for the process, so a program that initializes again adds to its trace.
pub struct Tracer {
    folder: Folder,
    share: usize,
    first_barriers: Barriers,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    spans: BinaryHeap<Reverse<Span>>,
    /// By thread, its last loop of polls, which may yet go on.
    polling: BTreeMap<u32, Span>,
    is_paused: bool,
    dropped: Dropped,
    finder: CallSites,
    /// The index of each routine and return address, and whether it is a collective's.
    sites: HashMap<(Call, usize, bool), u32>,
}

impl Log {
    /// Drops the shortest span if the PE's `share` is full, and says whether one of `len` is to be kept.
    fn make_room(&mut self, len: u64, share: usize) -> bool {
        if self.spans.len() < share {
            return true;
        }
        let shortest = self.spans.peek_mut().filter(|shortest| shortest.0.len < len).map(PeekMut::pop);
        self.dropped.add(shortest.map_or(len, |Reverse(shortest)| shortest.len));
        shortest.is_some()
    }

    fn span(&mut self, call: Call, (start, len): (u64, u64), is_collective: bool) -> Span {
        let (key, count) = ((call, self.finder.find(call), is_collective), self.sites.len() as u32);
        Span {
            len,
            start,
            site: *self.sites.entry(key).or_insert(count),
            thread: THREAD.with(|&thread| thread),
        }
    }

    fn end_polling(&mut self, span: Span, share: usize) {
        if span.len >= SHORTEST_POLLING_NS && self.make_room(span.len, share) {
            self.spans.push(Reverse(span));
        }
    }
}

thread_local! {
    static THREAD: u32 = {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        THREADS.fetch_add(1, Relaxed)
    };
    /// When this thread entered the collective that it is in.
    static ENTERED: Cell<Option<u64>> = const { Cell::new(None) };
}

impl Tracer {
    /// This process's tracer. A collective of all PEs.
    pub fn get(folder: &Path, runtime: &Runtime, call: Call) -> Result<Arc<Self>, Error> {
        static TRACER: OnceLock<Arc<Tracer>> = OnceLock::new();
        let folder = Folder::prepare(folder, "a trace", runtime.pe())?;
        let share = LEAST_SHARE.max(MOST_SPANS / runtime.world.members().size() as usize);
        let first_barriers = Barriers::pass(runtime, call);
        let tracer =
            TRACER.get_or_init(|| Arc::new(Self { folder, share, first_barriers, log: Mutex::default() }));
        locked(&tracer.log).is_paused = false;
        Ok(tracer.clone())
    }

    /// Notes a span that ends now.
    fn note(&self, call: Call, start: u64, is_collective: bool) {
        let (len, log) = (now() - start, &mut *locked(&self.log));
        if !log.is_paused && log.make_room(len, self.share) {
            let span = log.span(call, (start, len), is_collective);
            log.spans.push(Reverse(span));
        }
    }

    /// Notes that this thread's loop of polls has waited for `more`, and `so_far` in all.
    fn note_polling(&self, call: Call, more: u64, so_far: u64) {
        let (end, log) = (now(), &mut *locked(&self.log));
        if log.is_paused {
            return;
        }
        let thread = THREAD.with(|&thread| thread);
        if let Some(span) =
            log.polling.get_mut(&thread).filter(|span| span.len + more == so_far && more < so_far)
        {
            return span.len = so_far;
        }
        let span = log.span(call, (end - so_far, so_far), false);
        log.polling.insert(thread, span).into_iter().for_each(|ended| log.end_polling(ended, self.share));
    }

    fn track(&self, runtime: &Runtime, call: Call) -> Track {
        let (mut sites, spans, dropped) = {
            let log = &mut *locked(&self.log);
            mem::take(&mut log.polling).into_values().for_each(|span| log.end_polling(span, self.share));
            (Vec::from_iter(log.sites.clone()), log.spans.iter().map(|span| span.0).collect(), log.dropped)
        };
        sites.sort_by_key(|&(_, index)| index);
        let site = |((call, address, is_collective), _): ((Call, _, _), _)| {
            let place = FileAddress::of(address).unwrap_or_default();
            Site { routine: call.to_string(), is_collective, place }
        };
        Track {
            host: runtime.launcher.identity().host_name.clone(),
            barriers: [self.first_barriers, Barriers::pass(runtime, call)],
            sites: sites.into_iter().map(site).collect(),
            spans,
            dropped,
        }
    }
}

impl Tool for Tracer {
    fn hear(&self, call: Call, event: &Event<'_>) {
        match *event {
            Event::Collective(_) => ENTERED.set(Some(now())),
            Event::Started(_) => self.note(call, now(), true),
            Event::Left if let Some(start) = ENTERED.take() => self.note(call, start, true),
            Event::Waited(time) if ENTERED.get().is_none() => {
                self.note(call, now() - time.as_nanos() as u64, false)
            }
            Event::Polling { more, so_far } => {
                self.note_polling(call, more.as_nanos() as u64, so_far.as_nanos() as u64)
            }
            Event::Recording(is_on) => locked(&self.log).is_paused = !is_on,
            Event::Finalizing => {
                let (runtime, mut timeline) = (Runtime::of(call), Timeline::default());
                // The waits from here on are the trace's own.
                ENTERED.set(Some(0));
                output::gather(runtime, call, &self.track(runtime, call), |track| timeline.add(track));
                ENTERED.set(None);
                if runtime.pe() == 0 {
                    timeline.publish(&self.folder, call);
                }
            }
            _ => {}
        }
    }
}
