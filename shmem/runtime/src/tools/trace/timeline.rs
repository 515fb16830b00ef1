//! `trace.json`, in the Trace Event format.

use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbols::FileAddress;

use super::clocks::{Alignment, Barriers};
use crate::base::{Call, call_site, fatal};
use crate::tools::output::{Folder, time};

/// The version of what `trace.json` has besides the format's own fields. New ones do not change it.
const FORMAT_VERSION: u32 = 1;

/// What one PE recorded.
#[derive(Serialize, Deserialize)]
pub struct Track {
    pub host: String,
    pub barriers: [Barriers; 2],
    pub sites: Vec<Site>,
    pub spans: Vec<Span>,
    pub dropped: Dropped,
}

#[derive(Serialize, Deserialize)]
pub struct Site {
    pub routine: String,
    pub is_collective: bool,
    pub place: FileAddress,
}

/// Spans are ordered by their length. Times are in nanoseconds, by the PE's own clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub len: u64,
    pub start: u64,
    pub site: u32,
    pub thread: u32,
}

/// The spans that there was no room for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Dropped {
    spans: u64,
    total_ns: u64,
    longest_ns: u64,
}

impl Dropped {
    pub fn add(&mut self, len: u64) {
        self.merge(Self { spans: 1, total_ns: len, longest_ns: len });
    }

    fn merge(&mut self, other: Self) {
        self.spans += other.spans;
        self.total_ns += other.total_ns;
        self.longest_ns = self.longest_ns.max(other.longest_ns);
    }

    fn describe(self) -> Option<String> {
        let (longest, total) = (time(self.longest_ns), time(self.total_ns));
        (self.spans > 0).then(|| format!("dropped {} spans of up to {longest}, {total} in all", self.spans))
    }
}

/// One of the format's events: a track's title, or a span with its times in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph")]
enum TraceEvent {
    #[serde(rename = "M")]
    Metadata { pid: u32, name: &'static str, args: Value },
    #[serde(rename = "X")]
    Complete {
        pid: u32,
        tid: u32,
        ts: f64,
        dur: f64,
        #[serde(flatten)]
        site: Rc<Value>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TraceFile {
    display_time_unit: &'static str,
    other_data: Value,
    trace_events: Vec<TraceEvent>,
}

/// The tracks of the PEs so far.
#[derive(Default)]
pub struct Timeline {
    events: Vec<TraceEvent>,
    pes: u32,
    spans: usize,
    dropped: Dropped,
    clock_error_ns: u64,
    reference: Option<[Barriers; 2]>,
    leads_by_host: HashMap<String, [i64; 2]>,
    callers: HashMap<FileAddress, Value>,
}

impl Timeline {
    /// Adds the track of the next PE.
    pub fn add(&mut self, Track { host, barriers, sites, mut spans, dropped }: Track) {
        let leads = if self.pes == 0 { Some([0, 0]) } else { self.leads_by_host.get(&host).copied() };
        let alignment = Alignment::new(barriers, *self.reference.get_or_insert(barriers), leads);
        // Viewers take process 0 for the kernel's.
        let (pe, pid) = (self.pes, self.pes + 1);
        let title =
            format!("PE {pe} on {host}{}", dropped.describe().map_or(String::new(), |it| format!(" ({it})")));
        self.events.extend([
            TraceEvent::Metadata { pid, name: "process_name", args: json!({"name": title}) },
            TraceEvent::Metadata { pid, name: "process_sort_index", args: json!({"sort_index": pe}) },
        ]);
        let fields = |Site { routine, is_collective, place }| {
            let caller = self.callers.entry(place);
            let caller = caller.or_insert_with_key(|place| call_site::symbols().describe(place).into());
            let category = if is_collective { "collective" } else { "wait" };
            Rc::new(json!({"name": routine, "cat": category, "args": {"caller": caller}}))
        };
        let sites: Vec<_> = sites.into_iter().map(fields).collect();
        spans.sort_by_key(|span| span.start);
        for span in &spans {
            let [start, end] = [span.start, span.start + span.len].map(|time| alignment.apply(time));
            let [ts, dur] = [start, end.saturating_sub(start)].map(|ns| ns as f64 / 1000.0);
            let (tid, site) = (pid + (span.thread << 20), sites[span.site as usize].clone());
            self.events.push(TraceEvent::Complete { pid, tid, ts, dur, site });
        }
        self.leads_by_host.entry(host).or_insert(alignment.leads);
        self.clock_error_ns = self.clock_error_ns.max(alignment.error);
        self.dropped.merge(dropped);
        (self.pes, self.spans) = (pe + 1, self.spans + spans.len());
    }

    pub fn publish(self, folder: &Folder, call: Call) {
        let about = json!({"version": FORMAT_VERSION, "dropped": self.dropped, "clock_error_ns": self.clock_error_ns});
        let file = TraceFile { display_time_unit: "ns", other_data: about, trace_events: self.events };
        let text = serde_json::to_string(&file).expect("numbers and strings can be written") + "\n";
        if folder.write(call, "trace.json", &text) {
            let (path, dropped) = (folder.path.join("trace.json"), self.dropped.describe());
            let dropped = dropped.map_or(String::new(), |it| format!("; {it}"));
            fatal::print(format_args!("shmem: trace of {} spans in {}{dropped}", self.spans, path.display()));
        }
    }
}
