//! The instructions that an implementation itself adds to a small operation on a network. On a fast network they bound
//! the message rate, so they stand in for hardware.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::contender::{Contender, Transport};
use crate::figures::{Figures, Table};

const CASES: [&str; 4] = ["p", "put_nbi", "add", "get_nbi"];
const OPERATIONS: usize = 20_480;
/// How the names begin of the objects that count: the program and the implementation, but not UCX or libfabric.
const COUNTED: [&str; 6] = ["overhead", "libshmem", "liboshmem", "mca_spml", "mca_atomic", "libopen-pal"];

pub fn run(all: &[Contender]) -> Result<()> {
    let ours = [
        ("UCX, native", Transport::Native("ucx")),
        ("libfabric, native", Transport::Native("ofi")),
        ("batched", Transport::Tcp("ucx")),
    ];
    let ours = ours.map(|(name, transport)| (name, &all[0], transport));
    let peers = all[1..].iter().map(|peer| (peer.name.as_str(), peer, Transport::Native("ucx")));
    let mut table = Table::default();
    for (name, contender, transport) in ours.into_iter().chain(peers) {
        let profile = contender.scratch().join("callgrind.out");
        let job = contender.job("overhead", 2, transport)?.counting_first_pe("counted", &profile);
        table.reference(name, move || {
            let count = |case: &str| {
                let output = job.clone().args([case, &OPERATIONS.to_string()]).run()?;
                ensure!(output.stdout.starts_with(b"right"), "{case} gave a wrong result");
                let instructions = own_instructions(&std::fs::read_to_string(&profile)?);
                Ok((case.into(), instructions as f64 / OPERATIONS as f64))
            };
            CASES.into_iter().map(count).collect::<Result<_>>().map(Figures)
        });
    }
    println!("{}", table.measure("instructions")?);
    Ok(())
}

/// The cost of the [`COUNTED`] objects in a callgrind profile, with their calls to the C library.
fn own_instructions(profile: &str) -> u64 {
    let name = |path| Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let (mut caller, mut callee, mut is_call, mut total) = ("", "", false, 0);
    for line in profile.lines() {
        match line.split_once('=') {
            Some(("ob", path)) => caller = name(path),
            Some(("cob", path)) => callee = name(path),
            Some(("calls", _)) => is_call = true,
            _ if line.starts_with(|first: char| first.is_ascii_digit()) => {
                // The program's one call to the C library is the one that runs main.
                let is_to_libc = callee.starts_with("libc.") && caller != COUNTED[0];
                if COUNTED.iter().any(|start| caller.starts_with(start)) && (!is_call || is_to_libc) {
                    total += line.split(' ').nth(1).and_then(|cost| cost.parse().ok()).unwrap_or(0);
                }
                if is_call {
                    (callee, is_call) = ("", false);
                }
            }
            _ => {}
        }
    }
    total
}
