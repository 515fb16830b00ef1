//! The job's profile: a table on standard error, `profile.json`, and a page that draws it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use rustix::fs::Access;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use settings::size;

use crate::base::{Call, fatal};

/// The version of `profile.json`. New fields do not change it.
const FORMAT_VERSION: u32 = 1;

const PAGE: &str = include_str!("page.html");

/// The table on standard error lists this many routines.
const TABLE_ROWS: usize = 12;

/// What one PE counted.
#[derive(Serialize, Deserialize)]
pub struct Counts {
    pub host: String,
    pub elapsed_ns: u64,
    pub routines: Vec<(String, Routine)>,
    /// Its row of the traffic matrix.
    pub traffic: Vec<u64>,
    pub sizes: Vec<u64>,
}

/// The counts of the whole job, as `profile.json` has them.
#[derive(Default, Serialize)]
pub struct Report {
    version: u32,
    command: Vec<String>,
    heap_bytes: usize,
    heap_peak_bytes: usize,
    routines: BTreeMap<String, Routine>,
    pes: Vec<Pe>,
    /// The messages of up to each power of two.
    #[serde(serialize_with = "used_sizes")]
    message_sizes: Vec<u64>,
    traffic: Traffic,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Routine {
    pub calls: u64,
    pub bytes: u64,
    pub waiting_ns: u64,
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

/// Makes the folder, and sees that it can be written.
pub fn prepare(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    Ok(rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK)?)
}

impl Report {
    pub fn new(pes_per_cell: u32, heap_bytes: usize, heap_peak_bytes: usize) -> Self {
        Self {
            version: FORMAT_VERSION,
            command: std::env::args_os().map(|word| word.to_string_lossy().into()).collect(),
            heap_bytes,
            heap_peak_bytes,
            message_sizes: vec![0; super::SIZE_CLASSES],
            traffic: Traffic { pes_per_cell, bytes: Vec::new() },
            ..Self::default()
        }
    }

    /// Adds the counts of the next PE.
    pub fn add(&mut self, Counts { host, elapsed_ns, routines, traffic, sizes }: Counts) {
        let mut pe = Pe { host, elapsed_ns, waiting_ns: 0 };
        for (name, Routine { calls, bytes, waiting_ns }) in routines {
            let total = self.routines.entry(name).or_default();
            total.calls += calls;
            total.bytes += bytes;
            total.waiting_ns += waiting_ns;
            pe.waiting_ns += waiting_ns;
        }
        let add = |totals: &mut [u64], counts: Vec<u64>| {
            totals.iter_mut().zip(counts).for_each(|(total, n)| *total += n)
        };
        add(&mut self.message_sizes, sizes);
        match self.traffic.bytes.get_mut(self.pes.len() / self.traffic.pes_per_cell as usize) {
            Some(row) => add(row, traffic),
            None => self.traffic.bytes.push(traffic),
        }
        self.pes.push(pe);
    }

    /// Prints the table and writes the files. A full disk costs the profile and the exit status, but not the
    /// program's results.
    pub fn publish(&self, folder: &Path, call: Call) {
        fatal::print(self);
        match self.write(folder) {
            Ok(()) => fatal::print(format_args!("  more in {}", folder.join("index.html").display())),
            Err(cause) => {
                let folder = folder.display();
                call.report(format_args!("cannot write a profile to {folder}: {cause}"));
                hooks::at_exit(hooks::Exit::ChangeStatus, fail_if_successful);
            }
        }
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let json = serde_json::to_string(self)?;
        // With no `<` in it, no name can end the element that holds the data.
        let page = PAGE.replacen("PROFILE_JSON", &json.replace('<', "\\u003c"), 1);
        for (name, text) in [("profile.json", json + "\n"), ("index.html", page)] {
            // An earlier profile stays whole until the new one is.
            let partial = folder.join(format!(".{name}.{}", std::process::id()));
            let written = fs::write(&partial, text).and_then(|()| fs::rename(&partial, folder.join(name)));
            written.inspect_err(|_| drop(fs::remove_file(&partial)))?;
        }
        Ok(())
    }
}

fn fail_if_successful(status: i32) {
    if status == 0 {
        // SAFETY: called from an exit handler, glibc's `exit` goes on with the remaining ones and the new status.
        unsafe { libc::exit(1) }
    }
}

fn time(nanoseconds: u64) -> String {
    if nanoseconds == 0 { "-".into() } else { format!("{:.1?}", Duration::from_nanos(nanoseconds)) }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elapsed = self.pes.iter().map(|pe| pe.elapsed_ns).max().unwrap_or(0);
        writeln!(f, "shmem: profile of {} PEs over {}, summed over the PEs", self.pes.len(), time(elapsed))?;
        let mut routines: Vec<_> = self.routines.iter().collect();
        routines.sort_by_key(|(_, routine)| Reverse((routine.waiting_ns, routine.bytes, routine.calls)));
        // Puts wait for nothing, yet may be the whole program, so the busiest routines get rows too.
        if let Some(rest) = routines.get_mut(TABLE_ROWS / 2..) {
            rest.sort_by_key(|(_, routine)| Reverse((routine.bytes, routine.calls)));
        }
        writeln!(f, "  {:40} {:>12} {:>12} {:>10}", "routine", "calls", "bytes", "waiting")?;
        for (name, Routine { calls, bytes, waiting_ns }) in routines.iter().take(TABLE_ROWS) {
            let bytes = if *bytes == 0 { "-".into() } else { size::display(*bytes as usize) };
            writeln!(f, "  {name:40} {calls:>12} {bytes:>12} {:>10}", time(*waiting_ns))?;
        }
        if routines.len() > TABLE_ROWS {
            writeln!(f, "  and {} more", routines.len() - TABLE_ROWS)?;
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
        write!(
            f,
            "  heap peak: {} of {}",
            size::display(self.heap_peak_bytes),
            size::display(self.heap_bytes)
        )
    }
}
