//! A job that says what it runs on, `checks` each kind of operation and measures its `speed`, for a bug report.
//!
//! PE 0 prints each line as soon as it is known, so that a hang shows where it is.

mod checks;
mod speed;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use shmem::op::{Min, Sum};
use shmem::{Result, World};
use shmem_runtime::{Call, setup};

use crate::host;

/// The most that is shown of a PE's host name and network.
const NOTE_LEN: usize = 512;

pub fn run(version: &str) -> ExitCode {
    // Before init, which adds some.
    let variables = host::variables();
    let job = |world: &World| {
        if world.n_pes() == 1 {
            eprintln!(
                "oshinfo: the self-test needs two PEs or more, as in: oshrun -H node1,node2 oshinfo --self-test"
            );
            return ExitCode::from(2);
        }
        say(world, format_args!("Self-test of {version}"));
        match test(world, &variables) {
            Ok(true) => ExitCode::SUCCESS,
            // The others' status would end the job before this PE has spoken.
            _ if world.my_pe() != 0 => ExitCode::SUCCESS,
            Ok(false) => ExitCode::FAILURE,
            Err(why) => failure(why),
        }
    };
    shmem::run(job).unwrap_or_else(failure)
}

fn failure(why: shmem::Error) -> ExitCode {
    eprintln!("oshinfo: {why}");
    ExitCode::FAILURE
}

fn say(world: &World, line: impl Display) {
    if world.my_pe() == 0 {
        // A reader that has gone must not keep this PE from its collectives.
        let _ = writeln!(std::io::stdout(), "{line}");
    }
}

/// Says whether all was right.
fn test(world: &World, variables: &[String]) -> Result<bool> {
    let (hosts, networks): (Vec<_>, Vec<_>) = gather_notes(world)?.into_iter().unzip();
    let count = hosts.iter().collect::<BTreeSet<_>>().len();
    let system = rustix::system::uname();
    let [release, machine] = [system.release(), system.machine()].map(|name| name.to_string_lossy());
    let plural = if count == 1 { "" } else { "s" };
    say(world, format_args!("  {} PEs on {count} host{plural}; Linux {release} on {machine}", world.n_pes()));
    let mut users = BTreeMap::<_, usize>::new();
    networks.iter().for_each(|network| *users.entry(network).or_default() += 1);
    users.iter().for_each(|(network, pes)| say(world, format_args!("  {pes} with {network}")));
    variables.iter().for_each(|variable| say(world, format_args!("  {variable}")));

    say(world, "\nChecks");
    let mut is_right = true;
    for (name, check) in checks::ALL {
        let wrong = check(world)?;
        let all = world.team().reduce_value(wrong, Sum);
        let first = world.team().reduce_value(if wrong > 0 { world.my_pe() } else { usize::MAX }, Min);
        is_right &= all == 0;
        match hosts.get(first) {
            None => say(world, format_args!("  {name:<40}ok")),
            Some(host) => {
                say(world, format_args!("  {name:<40}FAILED: {all} wrong, the first at PE {first} on {host}"))
            }
        }
    }

    let peer = hosts.iter().position(|host| *host != hosts[0]).unwrap_or(1);
    say(world, format_args!("\nFrom PE 0 on {} to PE {peer} on {}", hosts[0], hosts[peer]));
    speed::measure(world, peer, &|name, value, unit| {
        say(world, format_args!("  {name:<32}{value:>12.3} {unit}"))
    })?;
    say(world, if is_right { "\nPassed" } else { "\nFAILED" });
    Ok(is_right)
}

/// Each PE's host and network.
fn gather_notes(world: &World) -> Result<Vec<(String, String)>> {
    let network = match setup::network(Call(c"oshinfo")) {
        Some((network, cpu_atomics)) => format!("{}; {network}", host::atomics(cpu_atomics)),
        None => "shared memory alone".into(),
    };
    let mut note =
        format!("{}\n{network}", rustix::system::uname().nodename().to_string_lossy()).into_bytes();
    note.resize(NOTE_LEN, b' ');
    let (mine, all) = (world.array::<u8>(NOTE_LEN, 0)?, world.array::<u8>(NOTE_LEN * world.n_pes(), 0)?);
    mine.view().local().put(&note);
    world.team().fcollect(all.view(), mine.view());
    let read = |note: &[u8]| {
        let note = String::from_utf8_lossy(note);
        let (host, network) = note.split_once('\n').unwrap_or_default();
        (host.to_owned(), network.trim_end().to_owned())
    };
    let notes = all.view().local().to_vec().chunks(NOTE_LEN).map(read).collect();
    [mine, all].into_iter().for_each(|block| block.free(world));
    Ok(notes)
}
