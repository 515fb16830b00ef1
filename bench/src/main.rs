//! Benchmarks, beside other OpenSHMEM implementations. `cargo xtask bench` runs this with the installed tree first.
//!
//! | Module | Job |
//! |---|---|
//! | [`contender`] | building and launching a program with one implementation |
//! | [`figures`] | measuring in turns, and printing medians |
//! | [`overhead`], [`scatter`] | the benchmarks that count instructions and packets |
//! | [`plot`] | the picture of a sweep |

mod contender;
mod figures;
mod overhead;
mod plot;
mod scatter;

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use contender::Contender;
use contender::Transport::{self, Memory, Tcp};
use figures::{Figures, Table};

/// Runs a benchmark. Ferrite is the first of the contenders.
type Run = fn(&[Contender]) -> Result<()>;

/// Each benchmark's name and what it measures. The first is the default.
const BENCHMARKS: &[(&str, &str, Run)] = &[
    ("host", "the yardstick with 2 PEs on shared memory, beside the hardware's floor", |all| {
        yardstick(all, 2, Memory, "")
    }),
    ("crowded", "its collectives with 8 PEs", |all| yardstick(all, 8, Memory, COLLECTIVES)),
    ("ucx", "the yardstick with 2 PEs over loopback TCP", |all| yardstick(all, 2, Tcp("ucx"), "")),
    ("ofi", "the same through libfabric", |all| yardstick(all, 2, Tcp("ofi"), "")),
    ("sweep", "latency and bandwidth by message size, with a plot", |all| sweep(all, Memory)),
    ("sweep-ucx", "the same over loopback TCP", |all| sweep(all, Tcp("ucx"))),
    ("sweep-ofi", "the same through libfabric", |all| sweep(all, Tcp("ofi"))),
    ("overhead", "the library's instructions for a small operation on a network, by valgrind", overhead::run),
    ("scatter", "the time and packets of small updates to 1, 16 and 256 PEs on another host", scatter::run),
    ("startup", "whole jobs of 2 and 64 PEs; 896 PEs beside 896 empty processes", startup),
    ("growth", "what ten times the PEs, allocations and teams cost", growth),
];

const COLLECTIVES: &str =
    "barrier broadcast_8 broadcast_1m reduce_8 reduce_1m alltoall_4k locked_increment malloc_free";

fn main() -> Result<()> {
    if contender::rerun_on_loopback()? {
        return Ok(());
    }
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let mut all = vec![Contender::ferrite(args.next().with_context(usage)?)];
    let wanted = args.next().unwrap_or(BENCHMARKS[0].0.into());
    all.extend(Contender::peers(args.collect())?);
    if let Some((.., run)) = BENCHMARKS.iter().find(|(name, ..)| wanted == Path::new(name)) {
        return run(&all);
    }
    ensure!(wanted == Path::new("help"), "there is no benchmark {}\n{}", wanted.display(), usage());
    println!("{}", usage());
    Ok(())
}

fn usage() -> String {
    let list: String = BENCHMARKS.iter().map(|(name, about, _)| format!("  {name:10} {about}\n")).collect();
    format!(
        "usage: cargo xtask bench [BENCHMARK] [PREFIX...]\n\n{list}  \
         kernels    the allocator and the reduction kernels, by criterion\n\n\
         The first is the default. Each PREFIX is another implementation to run in turns, with\n\
         PREFIX/bin/oshcc and oshrun. With none, those found on the PATH are used."
    )
}

fn yardstick(all: &[Contender], pes: usize, transport: Transport, cases: &str) -> Result<()> {
    let mut table = Table::default();
    for contender in all {
        let job = contender.job("yardstick", pes, transport)?.args(["0.15"]).args(cases.split_whitespace());
        table.column(&contender.name, move || job.figures());
    }
    if pes == 2 && transport == Memory {
        let floor = all[0].compile(Path::new("cc"), "floor")?;
        table.reference("floor", move || Figures::parse(&Command::new(&floor).output()?.stdout));
    }
    println!("{}", table.measure("ns an operation")?);
    Ok(())
}

fn sweep(all: &[Contender], transport: Transport) -> Result<()> {
    let mut table = Table::default();
    for contender in all {
        let job = contender.job("sweep", 2, transport)?;
        table.column(&contender.name, move || job.figures());
    }
    let (results, path) = (table.measure("ns a put")?, all[0].scratch().join("sweep.svg"));
    std::fs::write(&path, plot::sweep(&results))?;
    println!("{results}\nThe plot is {}", path.display());
    Ok(())
}

fn startup(all: &[Contender]) -> Result<()> {
    let mut table = Table::default();
    for contender in all {
        let [small, large] = [2, 64].map(|pes| contender.job("startup", pes, Memory));
        let (small, large) = (small?, large?);
        table.column(&contender.name, move || {
            Ok([("2 PEs", small.milliseconds()?), ("64 PEs", large.milliseconds()?)].into())
        });
    }
    println!("{}\n", table.measure("ms a job")?);

    let job = all[0].job("startup", 896, Memory)?.heap("2470M");
    let empty = all[0].compile(Path::new("cc"), "empty")?;
    let mut table = Table::default();
    table.column(&all[0].name, move || Ok([("896 PEs", job.milliseconds()?)].into()));
    table.reference("empty", move || {
        let began = Instant::now();
        let children: Vec<Child> =
            (0..896).map(|_| Command::new(&empty).spawn()).collect::<Result<_, _>>()?;
        for mut child in children {
            ensure!(child.wait()?.success(), "an empty process failed");
        }
        Ok([("896 PEs", began.elapsed().as_secs_f64() * 1e3)].into())
    });
    println!("{}", table.measure("ms a job")?);
    Ok(())
}

fn growth(all: &[Contender]) -> Result<()> {
    let mut table = Table::default();
    for (name, times) in [("1x", 1), ("10x", 10)] {
        let crowd = all[0].job("startup", 90 * times, Memory)?.heap("2470M");
        let counts = [100_000, 1000].map(|count: usize| (count * times).to_string());
        let objects = all[0].job("growth", 2, Memory)?.heap("1G").args(counts);
        table.reference(name, move || {
            let mut figures = crowd.clone().args(["memory"]).figures()?;
            figures.0.push(("us of start-up a PE".into(), crowd.milliseconds()? * 1e3 / (90 * times) as f64));
            figures.0.extend(objects.figures()?.0);
            Ok(figures)
        });
    }
    println!("1x is 90 PEs, 100,000 blocks and 1,000 teams\n{}", table.measure("")?);
    Ok(())
}
