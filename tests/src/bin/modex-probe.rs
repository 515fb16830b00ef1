//! One rank of a job that trades blobs through its launcher, with no transport or runtime in the way.
//!
//! Each argument is one generation, as `MODE` or `MODE:LENGTHS`. The rank checks the blobs, then prints its number, its
//! host's key, how many blobs it had received in each generation after asking for one, and its job's key. The argument
//! `stop` instead has rank 1 stop, and the others see that.

use modex::status::{self, Phase};
use modex::{Identity, Launcher, Mode};
use shmem_tests::kill;

/// Different for each rank and generation. Unless `lengths` says otherwise, empty, odd and large ones are mixed.
fn blob(lengths: &str, generation: u32, rank: u32) -> Vec<u8> {
    let length = match lengths {
        "" => [0, 1, 383, 65_536, 2_001][(generation + rank) as usize % 5],
        "odd" => 2 * (rank as usize % 150) + 1,
        number => number.parse().expect("a length"),
    };
    let mut blob = [rank, generation, 7].map(u32::to_le_bytes).concat().repeat(length.div_ceil(12));
    blob.truncate(length);
    blob
}

/// Rank 0 must share a PID namespace with rank 1.
fn see_rank_1_stop(launcher: &dyn Launcher, generation: u32) -> modex::Result<()> {
    let Identity { rank, size, .. } = *launcher.identity();
    launcher.publish(generation, &std::process::id().to_ne_bytes(), Mode::Direct)?;
    let pid = i32::from_ne_bytes(launcher.fetch(generation, 1)?.try_into().expect("a process id"));
    assert!(launcher.is_stopped(1) == Some(false) && launcher.is_stopped(size) == Some(false));
    launcher.barrier()?;
    if rank == 1 {
        kill(pid, libc::SIGSTOP);
    } else {
        while launcher.is_stopped(1) != Some(true) {}
        std::thread::scope(|scope| {
            for peer in 0..size {
                scope.spawn(move || assert_eq!(launcher.is_stopped(peer), Some(peer == 1)));
            }
        });
    }
    launcher.publish(generation + 1, &[], Mode::Direct)?;
    if rank == 0 {
        (2..size).try_for_each(|peer| launcher.fetch(generation + 1, peer).map(drop))?;
        kill(pid, libc::SIGCONT);
    }
    launcher.barrier()
}

fn main() -> modex::Result<()> {
    let launcher = modex::connect("")?;
    let Identity { rank, size, neighbours, host_key, job_key, host_cpus, .. } = launcher.identity().clone();
    let beside: Vec<_> =
        (0..size).filter(|&other| launcher.host_of(other) == launcher.host_of(rank)).collect();
    assert_eq!(beside, neighbours);
    assert!(host_cpus >= 1 && host_key.len() <= 64);

    let mut received = Vec::new();
    for (generation, word) in (0..).zip(std::env::args().skip(1)) {
        let (mode, lengths) = word.split_once(':').unwrap_or((&word, ""));
        let mode = match mode {
            "full" => Mode::Full,
            "async" => Mode::Async,
            "stop" => {
                see_rank_1_stop(&*launcher, generation)?;
                break;
            }
            _ => Mode::Direct,
        };
        if rank == 0 {
            // The others ask for this blob before it exists.
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        launcher.publish(generation, &blob(lengths, generation, rank), mode)?;
        launcher.fetch(generation, (rank + 1) % size)?;
        received.push(launcher.blobs_received(generation).to_string());

        // In a large job only the first and the last rank read everything.
        let reads_all = size < 64 || rank == 0 || rank == size - 1;
        let peers = if reads_all { 0..size } else { rank - 1..rank + 2 };
        let check = |peer| {
            let is_right = launcher.fetch(generation, peer).unwrap() == blob(lengths, generation, peer);
            assert!(is_right, "rank {rank} has a wrong blob from {peer} in {word}");
        };
        // Threads share the connection, and their fetches overlap a barrier.
        std::thread::scope(|scope| {
            for share in (0..4).map(|first| peers.clone().skip(first).step_by(4)).filter(|_| reads_all) {
                scope.spawn(|| share.for_each(check));
            }
            peers.clone().filter(|_| !reads_all).for_each(check);
            launcher.barrier()
        })?;
        let expected = if mode == Mode::Direct && !reads_all { 2 } else { size as usize - 1 };
        assert_eq!(launcher.blobs_received(generation), expected);
        launcher.barrier()?;
    }
    println!("{rank} {host_key} {} {job_key:x}", received.join(","));
    status::set_phase(Phase::Finalized);
    launcher.disconnect();
    Ok(())
}
