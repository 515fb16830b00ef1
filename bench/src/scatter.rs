//! What small updates cost as their targets on another host multiply. Packets stand for the messages that a real
//! network would have to carry.

use anyhow::{Context, Result};

use crate::contender::{Contender, Transport};
use crate::figures::Table;

pub fn run(all: &[Contender]) -> Result<()> {
    let mut table = Table::default();
    for targets in [1, 16, 256] {
        let job = all[0].job("scatter", 1 + targets, Transport::TwoHosts)?.heap("16M");
        table.reference(&format!("{targets} targets"), move || {
            let before = packets()?;
            let mut figures = job.figures()?;
            figures.0.push(("packets, both ways".into(), packets()? - before));
            Ok(figures)
        });
    }
    println!("{}", table.measure("")?);
    Ok(())
}

/// How many packets loopback has carried.
fn packets() -> Result<f64> {
    let interfaces = std::fs::read_to_string("/proc/net/dev")?;
    let counts = interfaces.lines().find_map(|line| line.trim_start().strip_prefix("lo:"));
    Ok(counts.and_then(|counts| counts.split_whitespace().nth(1)).context("there is no loopback")?.parse()?)
}
