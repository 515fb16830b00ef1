//! One rank of a job that trades blobs through its launcher, with no transport or runtime in the way.
//!
//! Each argument is the mode of one generation. The rank checks every blob, then prints its number, its host's
//! key, how many blobs it had received in each generation after asking for one, and its job's key. The argument
//! `stop` instead has rank 1 stop, and the others see that.

use modex::status::{self, Phase};
use modex::{Identity, Launcher, Mode};

/// Empty, odd and large blobs, different for each rank and generation.
fn blob(generation: u32, rank: u32) -> Vec<u8> {
    let length = [0, 1, 383, 65_536, 2_001][(generation + rank) as usize % 5];
    (0..length).map(|index: u32| (index * 7 + rank * 31 + generation) as u8).collect()
}

/// Rank 0 must share a PID namespace with rank 1.
fn see_rank_1_stop(launcher: &dyn Launcher, generation: u32) -> modex::Result<()> {
    let Identity { rank, size, .. } = *launcher.identity();
    launcher.publish(generation, &std::process::id().to_ne_bytes(), Mode::Direct)?;
    let pid = i32::from_ne_bytes(launcher.fetch(generation, 1)?.try_into().expect("a process id"));
    // SAFETY: `kill` takes no pointers.
    let signal = |signal| unsafe { libc::kill(pid, signal) };
    assert!(launcher.is_stopped(1) == Some(false) && launcher.is_stopped(size) == Some(false));
    launcher.barrier()?;
    if rank == 1 {
        signal(libc::SIGSTOP);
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
        signal(libc::SIGCONT);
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
    for (generation, mode) in (0..).zip(std::env::args().skip(1)) {
        let mode = match mode.as_str() {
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
        launcher.publish(generation, &blob(generation, rank), mode)?;
        launcher.fetch(generation, (rank + 1) % size)?;
        received.push(launcher.blobs_received(generation).to_string());

        // The fetches overlap the barrier, as a second thread's may.
        std::thread::scope(|scope| {
            let barrier = scope.spawn(|| launcher.barrier());
            for peer in 0..size {
                assert!(
                    launcher.fetch(generation, peer)? == blob(generation, peer),
                    "the blob of rank {peer}"
                );
            }
            barrier.join().expect("the barrier returns")
        })?;
        launcher.barrier()?;
    }
    println!("{rank} {host_key} {} {job_key:x}", received.join(","));
    status::set_phase(Phase::Finalized);
    launcher.disconnect();
    Ok(())
}
