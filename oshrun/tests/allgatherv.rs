//! The modex between real processes at the sizes where others' overran a buffer. This program is both the test
//! and, when oshrun starts it, the PEs.

use std::process::Command;
use std::{env, thread};

use modex::status::{Phase, set_phase};
use modex::{Launcher, Mode};

/// The length of each rank's blob: empty, odd, 64 KiB, and all of those mixed.
const LENGTHS: [fn(u32) -> usize; 4] =
    [|_| 0, |rank| 2 * (rank as usize % 150) + 1, |_| 64 << 10, |rank| [0, 37, 64 << 10][rank as usize % 3]];

fn blob(generation: u32, rank: u32, length: usize) -> Vec<u8> {
    let mut blob = [rank, generation].map(u32::to_le_bytes).concat().repeat(length.div_ceil(8));
    blob.truncate(length);
    blob
}

fn exchange(launcher: &dyn Launcher, generation: u32, mode: Mode, length: fn(u32) -> usize) {
    let (rank, size) = (launcher.identity().rank, launcher.identity().size);
    let check = |peer| {
        let is_right = launcher.fetch(generation, peer).unwrap() == blob(generation, peer, length(peer));
        assert!(is_right, "rank {rank} has a wrong blob from {peer} in generation {generation}, {mode:?}");
    };
    launcher.publish(generation, &blob(generation, rank, length(rank)), mode).unwrap();
    // The first and last ranks read everything, from threads that share the connection.
    let reads_all = rank == 0 || rank == size - 1;
    if reads_all {
        thread::scope(|scope| {
            (0..4).for_each(|first| _ = scope.spawn(move || (first..size).step_by(4).for_each(check)))
        });
    } else {
        [rank - 1, rank, rank + 1].into_iter().for_each(check);
    }
    let expected = if mode == Mode::Direct && !reads_all { 2 } else { size as usize - 1 };
    assert_eq!(launcher.blobs_received(generation), expected);
    launcher.barrier().unwrap();
}

fn main() {
    if env::var_os(modex::protocol::CONTACT_VARIABLE).is_some() {
        let launcher = modex::connect("").unwrap();
        assert!(launcher.identity().neighbours.iter().copied().eq(0..launcher.identity().size));
        let cases =
            [Mode::Full, Mode::Async, Mode::Direct].into_iter().flat_map(|mode| LENGTHS.map(|it| (mode, it)));
        (0..)
            .zip(cases)
            .for_each(|(generation, (mode, length))| exchange(&*launcher, generation, mode, length));
        println!("{}", launcher.identity().rank);
        return set_phase(Phase::Finalized);
    }
    for size in [896, 1000] {
        let mut oshrun = Command::new(env!("CARGO_BIN_EXE_oshrun"));
        oshrun.args(["--timeout", "200", "-H", "localhost", "-n", &size.to_string()]);
        let output = oshrun.arg(env::current_exe().unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut ranks: Vec<u32> =
            String::from_utf8(output.stdout).unwrap().lines().flat_map(str::parse).collect();
        ranks.sort_unstable();
        assert!(ranks.into_iter().eq(0..size));
        println!("allgatherv at {size} ranks ... ok");
    }
}
