//! The job's profile: a table on standard error, `profile.json`, and a page that draws it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use settings::size;
use symbols::FileAddress;

use super::tally::{self, Counters, RoundTrip, RoundTrips, SIZE_CLASSES, Tally};
use crate::base::{Call, call_site, fatal};
use crate::tools::output::{Folder, time};

/// The version of `profile.json`. New fields do not change it.
const FORMAT_VERSION: u32 = 1;

const PAGE: &str = include_str!("page.html");

/// The table on standard error lists this many routines, and this many call sites.
const ROUTINE_ROWS: usize = 12;
const SITE_ROWS: usize = 8;

/// What a round trip takes on a fast network, for a job that has none.
const ROUND_TRIP_NS: u64 = 2000;

/// What one PE counted.
#[derive(Serialize, Deserialize)]
pub struct Counts {
    host: String,
    elapsed_ns: u64,
    sites: Vec<PeSite>,
    /// Its row of the traffic matrix.
    traffic: Vec<u64>,
    sizes: Vec<u64>,
}

/// Only PE 0 turns places into lines, so that a large job does not read its executable many times over.
#[derive(Serialize, Deserialize)]
struct PeSite {
    routine: String,
    place: FileAddress,
    counters: Counters,
    round_trips: RoundTrips,
}

fn add(totals: &mut [u64], counts: &[u64]) {
    totals.iter_mut().zip(counts).for_each(|(total, n)| *total += n)
}

impl Counts {
    pub fn new(host: String, elapsed_ns: u64, n_pes: u32) -> Self {
        let (traffic, sizes) = (vec![0; tally::cells(n_pes)], vec![0; SIZE_CLASSES]);
        Self { host, elapsed_ns, sites: Vec::new(), traffic, sizes }
    }

    /// Adds those of a thread.
    pub fn add(&mut self, tally: &Tally) {
        add(&mut self.traffic, &tally.traffic);
        add(&mut self.sizes, &tally.sizes);
        self.sites.extend(tally.sites.iter().map(|&tally::Site { call, address, counters, round_trips }| {
            let place = FileAddress::of(address).unwrap_or_default();
            PeSite { routine: call.to_string(), place, counters, round_trips }
        }));
    }
}

/// The counts of the whole job, as `profile.json` has them.
#[derive(Default, Serialize)]
pub struct Report {
    version: u32,
    command: Vec<String>,
    heap_bytes: usize,
    heap_peak_bytes: usize,
    routines: BTreeMap<String, Counters>,
    sites: Vec<Site>,
    pes: Vec<Pe>,
    /// The messages of up to each power of two.
    #[serde(serialize_with = "used_sizes")]
    message_sizes: Vec<u64>,
    traffic: Traffic,
    #[serde(skip)]
    has_network: bool,
    /// The index of the site of each routine and place. A compiler may make several places of one line.
    #[serde(skip)]
    indices: HashMap<(String, FileAddress), usize>,
}

#[derive(Default, Serialize)]
struct Site {
    routine: String,
    caller: String,
    file: Option<String>,
    line: Option<u32>,
    #[serde(flatten)]
    counters: Counters,
    round_trips: u64,
    advice: Option<String>,
    #[serde(skip)]
    round_trip_ns: u64,
    #[serde(skip)]
    kind: Option<RoundTrip>,
}

#[derive(Serialize)]
struct Pe {
    host: String,
    elapsed_ns: u64,
    waiting_ns: u64,
}

#[derive(Default, Serialize)]
struct Traffic {
    pes_per_cell: u32,
    /// By the PE that made the call, then by the PE it named.
    bytes: Vec<Vec<u64>>,
}

fn used_sizes<S: Serializer>(sizes: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    let used = (0..).zip(sizes).filter(|&(_, &messages)| messages > 0);
    serializer
        .collect_seq(used.map(|(k, messages)| json!({ "up_to_bytes": 1u64 << k, "messages": messages })))
}

impl Site {
    /// What to do, if round trips here take a quarter of the PEs' `elapsed` time, or would over a network.
    fn advise(&self, elapsed: u64, has_network: bool) -> Option<String> {
        let (trips, kind) = (self.round_trips, self.kind?);
        let (cost, total) = match has_network {
            true => (self.round_trip_ns, elapsed),
            false => (trips * ROUND_TRIP_NS, elapsed + trips * ROUND_TRIP_NS),
        };
        let share = (100.0 * cost as f64 / total.max(1) as f64).min(100.0);
        let finding = match has_network {
            true => format!("bound by round trips: {trips} take {share:.0}% of the time"),
            false => format!(
                "would be bound by round trips on a network: {trips} of 2 µs would take {share:.0}% of the time"
            ),
        };
        let remedy = match kind {
            RoundTrip::Get => "start many with get_nbi and then quiet once, or get whole arrays",
            RoundTrip::Atomic => {
                "start many with the _nbi form and then quiet once, or use an atomic that does not fetch"
            }
            RoundTrip::Quiet => "quiet once after many operations, or order them with a fence or put_signal",
        };
        (trips >= 1000 && share >= 25.0).then(|| format!("{finding}; {remedy}"))
    }
}

impl Report {
    pub fn new(n_pes: u32, (heap_bytes, heap_peak_bytes): (usize, usize), has_network: bool) -> Self {
        Self {
            version: FORMAT_VERSION,
            command: std::env::args_os().map(|word| word.to_string_lossy().into()).collect(),
            heap_bytes,
            heap_peak_bytes,
            message_sizes: vec![0; SIZE_CLASSES],
            traffic: Traffic { pes_per_cell: tally::pes_per_cell(n_pes), bytes: Vec::new() },
            has_network,
            ..Self::default()
        }
    }

    /// Adds the counts of the next PE.
    pub fn add(&mut self, Counts { host, elapsed_ns, sites, traffic, sizes }: Counts) {
        let mut pe = Pe { host, elapsed_ns, waiting_ns: 0 };
        for PeSite { routine, place, counters, round_trips } in sites {
            pe.waiting_ns += counters.waiting_ns;
            *self.routines.entry(routine.clone()).or_default() += counters;
            let site = self.site(routine, place);
            site.counters += counters;
            site.kind = site.kind.or(round_trips.kind);
            site.round_trips += round_trips.count;
            site.round_trip_ns += round_trips.ns;
        }
        add(&mut self.message_sizes, &sizes);
        match self.traffic.bytes.get_mut(self.pes.len() / self.traffic.pes_per_cell as usize) {
            Some(row) => add(row, &traffic),
            None => self.traffic.bytes.push(traffic),
        }
        self.pes.push(pe);
    }

    fn site(&mut self, routine: String, place: FileAddress) -> &mut Site {
        let index = self.indices.entry((routine, place)).or_insert_with_key(|(routine, place)| {
            let symbols = &mut call_site::symbols();
            let (caller, (file, line)) =
                (symbols.describe(place), symbols.caller(place).and_then(|it| it.line).unzip());
            let is_same =
                |site: &Site| (&site.routine, &site.caller, &site.file) == (routine, &caller, &file);
            self.sites.iter().position(is_same).unwrap_or_else(|| {
                self.sites.push(Site { routine: routine.clone(), caller, file, line, ..Site::default() });
                self.sites.len() - 1
            })
        });
        &mut self.sites[*index]
    }

    /// Prints the table and writes the files.
    pub fn publish(mut self, folder: &Folder, call: Call) {
        let elapsed = self.pes.iter().map(|pe| pe.elapsed_ns).sum();
        self.sites.iter_mut().for_each(|site| site.advice = site.advise(elapsed, self.has_network));
        self.sites.sort_by_key(|site| weight(&site.counters));
        fatal::print(&self);
        let json = serde_json::to_string(&self).expect("numbers and strings can be written");
        // With no `<` in it, no name can end the element that holds the data.
        let page = PAGE.replacen("PROFILE_JSON", &json.replace('<', "\\u003c"), 1);
        if folder.write(call, "profile.json", &(json + "\n")) && folder.write(call, "index.html", &page) {
            fatal::print(format_args!("  more in {}", folder.path.join("index.html").display()));
        }
    }
}

fn weight(counters: &Counters) -> impl Ord + use<> {
    Reverse((counters.waiting_ns, counters.bytes, counters.calls))
}

/// Prints the heaviest of `rows`, up to `most`.
fn table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    mut rows: Vec<(String, Counters)>,
    most: usize,
) -> fmt::Result {
    rows.sort_by_key(|(_, counters)| weight(counters));
    // Puts wait for nothing, yet may be the whole program, so the busiest get rows too.
    if let Some(rest) = rows.get_mut(most / 2..) {
        rest.sort_by_key(|(_, counters)| Reverse((counters.bytes, counters.calls)));
    }
    let width = rows.iter().take(most).map(|(name, _)| name.chars().count()).fold(40, usize::max);
    writeln!(f, "  {title:width$} {:>12} {:>12} {:>10}", "calls", "bytes", "waiting")?;
    for (name, Counters { calls, bytes, waiting_ns }) in rows.iter().take(most) {
        let bytes = if *bytes == 0 { "-".into() } else { size::display(*bytes as usize) };
        writeln!(f, "  {name:width$} {calls:>12} {bytes:>12} {:>10}", time(*waiting_ns))?;
    }
    if rows.len() > most { writeln!(f, "  and {} more", rows.len() - most) } else { Ok(()) }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elapsed = self.pes.iter().map(|pe| pe.elapsed_ns).max().unwrap_or(0);
        writeln!(f, "shmem: profile of {} PEs over {}, summed over the PEs", self.pes.len(), time(elapsed))?;
        table(f, "routine", self.routines.clone().into_iter().collect(), ROUTINE_ROWS)?;
        let name = |site: &Site| format!("{} in {}", site.routine, site.caller);
        let sites = self.sites.iter().map(|site| (name(site), site.counters)).collect();
        table(f, "call site", sites, SITE_ROWS)?;
        for site in &self.sites {
            site.advice.iter().try_for_each(|advice| writeln!(f, "  {}: {advice}", name(site)))?;
        }
        let busy = || self.pes.iter().map(|pe| pe.elapsed_ns.saturating_sub(pe.waiting_ns)).zip(0..);
        let mean = busy().map(|(ns, _)| ns as f64).sum::<f64>() / self.pes.len() as f64;
        if let Some(((least, idlest), (most, busiest))) = busy().min().zip(busy().max()) {
            let (ratio, least, most) = (most as f64 / mean.max(1.0), time(least), time(most));
            writeln!(
                f,
                "  imbalance: PE {busiest} worked for {most}, {ratio:.2} times the mean; PE {idlest} for {least}"
            )?;
        }
        let [peak, whole] = [self.heap_peak_bytes, self.heap_bytes].map(size::display);
        write!(f, "  heap peak: {peak} of {whole}")
    }
}
