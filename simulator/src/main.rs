//! `cargo xtask simulate`: times whole-job operations on a simulated cluster, beside the limit of its links.

use std::process::ExitCode;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum, value_parser};
use simulator::cases::{CASES, Figures};
use simulator::limits::limit;
use spml_net::Result;
use spml_net::simulation::{Fabric, Links, Setup};

/// Times whole-job operations on a simulated cluster, beside the limit of its links.
#[derive(Parser)]
#[command(name = "simulate", bin_name = "cargo xtask simulate")]
struct Options {
    /// The number of hosts.
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(2..=4096))]
    hosts: u32,
    /// The PEs on each host.
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u32).range(1..=256))]
    each: u32,
    /// Decides each packet's jitter, and whether RDMA completes as in UCX (even seeds) or as in libfabric.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Deal the PEs out to the hosts in turn.
    #[arg(long)]
    cyclic: bool,
    /// Links of 5 ms, 2 MB/s and 0.5 ms between packets, in place of InfiniBand's.
    #[arg(long)]
    slow: bool,
    /// Simulate this route alone.
    #[arg(long)]
    route: Option<Route>,
    /// The cases to run. The default is all.
    #[arg(value_name = "CASE", value_parser = PossibleValuesParser::new(CASES.map(|case| case.name)))]
    cases: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Route {
    Messages,
    Rdma,
}

const SLOW: Links =
    Links { latency: Duration::from_millis(5), gap: Duration::from_micros(500), bytes_per_second: 2e6 };

/// Each PE's engine has a table of all PEs, and its thread takes two of the process's 65,530 mappings.
const MOST_PES: u32 = 16_384;

fn main() -> ExitCode {
    let options = Options::parse();
    if options.hosts * options.each > MOST_PES {
        eprintln!("simulate: {} hosts of {} PEs are more than {MOST_PES} PEs", options.hosts, options.each);
        return ExitCode::FAILURE;
    }
    let mut routes = [Route::Messages, Route::Rdma]
        .into_iter()
        .filter(|&route| options.route.is_none_or(|only| only == route));
    match routes.try_for_each(|route| report(&options, route)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            eprintln!("simulate: {why}");
            ExitCode::FAILURE
        }
    }
}

fn report(options: &Options, route: Route) -> Result<()> {
    let &Options { hosts, each, seed, .. } = options;
    let (fabric, name) = match route {
        Route::Messages => (Fabric::Messages, "message"),
        Route::Rdma => (Fabric::Rdma, "RDMA"),
    };
    let links = if options.slow { SLOW } else { Links::INFINIBAND };
    let (latency, gap, rate) =
        (links.latency, links.gap, ByteSize(links.bytes_per_second as u64).display().si());
    println!(
        "The {name} route: {hosts} hosts of {each} PEs; links of {latency:?} and {rate}/s, with {gap:?} between packets; seed {seed}"
    );
    println!(
        "{:14}{:>10}{:>10}{:>8}{:>10}{:>11}{:>10}{:>11}{:>11}  result",
        "case", "time", "limit", "x limit", "messages", "bytes", "endpoints", "buffers", "PE's work"
    );
    let mut logarithms = Vec::new();
    for case in CASES
        .iter()
        .filter(|case| options.cases.is_empty() || options.cases.iter().any(|name| name == case.name))
    {
        let each = case.pes_on_a_host(hosts, each);
        let placement =
            Vec::from_iter((0..hosts * each).map(|pe| if options.cyclic { pe % hosts } else { pe / each }));
        let setup =
            Setup { links, link_timeout: Duration::from_secs(3600), ..Setup::new(&placement, fabric, seed) };
        let Figures { time, busiest, work, is_checked } = case.measure(setup)?;
        // SAFETY: it has no conditions. What one case has freed would otherwise add to what the next one maps.
        unsafe { libc::malloc_trim(0) };
        let fewer = if each < options.each { format!("; {each} PEs a host") } else { String::new() };
        let limit = Duration::from_secs_f64(limit(case, links, hosts, each));
        let [bytes, buffers, work] = [busiest.bytes, busiest.buffer_bytes as u64, work as u64].map(ByteSize);
        let (ratio, result) =
            (time.div_duration_f64(limit), if is_checked { "right" } else { "not carried" });
        println!(
            "{:14}{time:>10.1?}{limit:>10.1?}{ratio:>8.2}{:>10}{bytes:>11}{:>10}{buffers:>11}{work:>11}  {result}{fewer}",
            case.name, busiest.messages, busiest.endpoints
        );
        logarithms.push(ratio.ln());
    }
    println!(
        "{:.2} times the limit, by the geometric mean\n",
        (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
    );
    Ok(())
}
