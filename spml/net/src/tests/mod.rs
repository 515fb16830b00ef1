//! Simulated jobs: `seeded` has the random ones, and those here each show one thing. The real libraries are tested by whole
//! jobs, in the workspace's `tests`.

mod job;
mod seeded;
mod wire;

use std::ptr::null_mut;
use std::rc::Rc;
use std::time::Duration;

use crate::Completion::Deferred;
use crate::simulation::Fabric::{self, Messages, Rdma, RdmaWithAtomics};
use crate::simulation::{Pe, Setup, Usage};
use crate::*;
use job::*;

const SECOND: Duration = Duration::from_secs(1);

fn job(hosts: &[u32], fabric: Fabric) -> TestJob {
    TestJob::new(Setup::new(hosts, fabric, 0))
}

/// What PE 0's host uses for 3,000 increments, spread over all other PEs but the last.
fn increments(setup: Setup) -> Vec<Usage> {
    let targets = setup.hosts.len() as u32 - 2;
    let mut job = TestJob::new(setup);
    let program = move |pe: &mut Pe, channel: &Channel, _: &Memory| {
        channel.session(true);
        (0..3000).try_for_each(|index| update(pe, channel, at(1 + index % targets, 8000), add(1)))?;
        channel.quiet(None, pe)
    };
    job.run(0, program).unwrap();
    assert!((1..=targets).all(|pe| job.memory.word(at(pe, 8000)).get() == u64::from(3000 / targets)));
    job.simulation.usage()
}

#[test]
fn small_operations_share_messages_unless_batching_is_off() {
    let messages =
        |batching| increments(Setup { batching, ..Setup::new(&[0, 1, 2], Messages, 0) })[0].messages;
    assert!(messages(Batching::Auto) < 5 && messages(Batching::Off) >= 3000);
}

#[test]
fn batches_and_endpoints_are_for_hosts_and_an_update_takes_four_bytes() {
    for fabric in [Messages, Rdma] {
        let usage = increments(Setup::new(&[0, 1, 1, 1, 1, 1, 1, 1, 1, 2], fabric, 0));
        assert_eq!(usage.iter().map(|host| host.endpoints).collect::<Vec<_>>(), [1, 1, 0]);
        assert!(usage[0].messages < 5 && usage[0].bytes < 3000 * 4 + 600, "{usage:?}");
    }
}

#[test]
fn a_gateway_wakes_the_pe_that_it_writes_to() {
    let mut job = job(&[0, 1, 1], Messages);
    job.spawn(0, |pe, channel, _| update(pe, channel, at(2, 0), add(1)));
    let sleeper = |pe: &mut Pe, _: &Channel, memory: &Memory| {
        pe.sleep();
        assert_eq!(memory.word(at(2, 0)).get(), 1);
        Ok(())
    };
    job.run(2, sleeper).unwrap();
}

#[test]
fn the_short_path_takes_over_after_first_contact() {
    for fabric in [Messages, RdmaWithAtomics] {
        let program = |pe: &mut Pe, channel: &Channel, _: &Memory| {
            // SAFETY: nothing is fetched.
            let is_short = |pe| unsafe { try_atomic(channel, at(pe, 0), add(1), null_mut()) };
            assert!(!is_short(1) && !is_short(2) && !is_short(u32::MAX));
            update(pe, channel, at(1, 0), add(1))?;
            assert!(is_short(1));
            Ok(())
        };
        job(&[0, 1], fabric).run(0, program).unwrap();
    }
}

#[test]
fn signals_and_atomics_return_without_waiting_for_their_peer() {
    for fabric in [Messages, Rdma, RdmaWithAtomics] {
        let program = |pe: &mut Pe, channel: &Channel, memory: &Memory| {
            let data = vec![7; SEGMENT / 2];
            // SAFETY: the data outlives the quiet.
            unsafe {
                channel.put_signal(
                    Some((at(1, 8), data.as_ptr(), data.len())),
                    (at(1, 0), add(1)),
                    Deferred,
                    pe,
                )
            }?;
            channel.fence(pe)?;
            update(pe, channel, at(1, 0), add(1))?;
            assert_eq!(pe.now(), Duration::ZERO);
            pe.compute(SECOND / 10);
            assert!(memory.word(at(1, 0)).get() == 2 && memory.holds(at(1, 8), &data));
            channel.quiet(None, pe)
        };
        job(&[0, 1], fabric).run(0, program).unwrap();
    }
}

#[test]
fn a_stream_to_one_pe_does_not_starve_its_neighbour() {
    for (streamed, signalled) in [(1, 2), (2, 1)] {
        let mut job = TestJob::new(Setup { has_tiny_limits: true, ..Setup::new(&[0, 1, 1], Messages, 0) });
        job.spawn(0, move |pe, channel, _| {
            let data = vec![7; 30_000];
            for count in [40, 5] {
                // SAFETY: the data outlives the quiet.
                (0..count).try_for_each(|_| unsafe { put(pe, channel, at(streamed, 8), &data, Deferred) })?;
                update(pe, channel, at(signalled, 0), add(1))?;
            }
            update(pe, channel, at(streamed, 0), add(1))?;
            channel.quiet(None, pe)
        });
        let watcher = move |pe: &mut Pe, _: &Channel, memory: &Memory| {
            pe.wait_until(|| memory.word(at(signalled, 0)).get() == 2)?;
            assert_eq!(memory.word(at(streamed, 0)).get(), 0);
            Ok(())
        };
        job.run(signalled, watcher).unwrap();
    }
}

#[test]
fn a_flood_waits_for_a_stopped_gateway_in_bounded_memory() {
    for (fabric, seed) in [(Messages, 0), (Rdma, 0), (RdmaWithAtomics, 0), (RdmaWithAtomics, 1)] {
        let mut job = TestJob::new(Setup { has_tiny_limits: true, ..Setup::new(&[0, 1, 1], fabric, seed) });
        job.simulation.stop(1, 60 * SECOND);
        job.spawn(0, |pe, channel, _| {
            (0..120_000).try_for_each(|index| update(pe, channel, at(2, 0), add(index % 2)))?;
            channel.quiet(None, pe)
        });
        job.simulation.run().unwrap();
        assert_eq!(job.memory.word(at(2, 0)).get(), 60_000);
        assert!(job.simulation.usage()[0].buffer_bytes <= 34 * 512, "{:?}", job.simulation.usage());
    }
}

/// Whether PE 0 has reached PE 1 before or not, and whether it waits for an answer or only for something from its peer.
#[test]
fn a_cut_is_reported_in_the_link_timeout() {
    for fabric in [Messages, RdmaWithAtomics] {
        for (is_first_contact, quiets) in
            [(true, true), (true, false), (false, true), (false, fabric != Messages)]
        {
            let mut job = job(&[0, 1], fabric);
            if !is_first_contact {
                job.run(0, |pe, channel, _| {
                    update(pe, channel, at(1, 0), add(1)).and(channel.quiet(None, pe))
                })
                .unwrap();
            }
            job.simulation.cut(1);
            let program = move |pe: &mut Pe, channel: &Channel, _: &Memory| {
                update(pe, channel, at(1, 0), add(1))?;
                if quiets { channel.quiet(None, pe) } else { pe.wait_until(|| false) }
            };
            let why = job.run(0, program).unwrap_err();
            assert_eq!(why.0, "PE 0 cannot reach PE 1: no answer in 10 s (SHMEM_LINK_TIMEOUT)");
            assert!((10 * SECOND..13 * SECOND).contains(&job.simulation.now()), "{:?}", job.simulation.now());
        }
    }
}

/// The seed decides whether the transport counts each operation.
#[test]
fn no_wait_for_a_peer_outlasts_a_cut() {
    type Program = fn(&mut Pe, &Channel) -> Result<()>;
    let programs: [Program; 4] = [
        |pe, channel| channel.fetch(at(1, 0), add(1), pe).map(drop),
        // SAFETY: the get is blocking.
        |pe, channel| unsafe {
            channel.get([0; 8].as_mut_ptr(), at(1, 0), ByteStrides::contiguous(8), Completion::Blocking, pe)
        },
        |pe, channel| (0..).try_for_each(|index| update(pe, channel, at(1 + index % 2, 0), add(1))),
        // The peer has acknowledged all that there was, and has been sent a bare header since.
        |pe, channel| channel.quiet(None, pe).and(Err(Error("nothing was owed".into()))),
    ];
    for (fabric, seed) in [(Messages, 0), (Rdma, 0), (RdmaWithAtomics, 0), (RdmaWithAtomics, 1)] {
        for (index, program) in
            programs.into_iter().enumerate().filter(|&(index, _)| index < 3 || fabric == Messages)
        {
            let mut job =
                TestJob::new(Setup { has_tiny_limits: true, ..Setup::new(&[0, 1, 2], fabric, seed) });
            job.spawn(1, |pe, channel, _| {
                pe.compute(SECOND);
                update(pe, channel, at(0, 0), add(1)).and(channel.quiet(None, pe))
            });
            let channel = Rc::new(job.simulation.channel(0));
            let before = channel.clone();
            job.run(0, move |pe, _, _| {
                // SAFETY: the put is blocking.
                unsafe { put(pe, &before, at(1, 8), &[1], Completion::Blocking) }
                    .map(|()| pe.compute(3 * SECOND))
            })
            .unwrap();
            job.simulation.cut(1);
            let why = job.run(0, move |pe, _, _| program(pe, &channel)).unwrap_err().0;
            let expected =
                if index < 3 { "PE 0 cannot reach PE 1: no answer in 10 s" } else { "nothing was owed" };
            assert!(why.starts_with(expected), "{fabric:?}, {seed}, {index}: {why}");
        }
    }
}

#[test]
fn a_long_loop_of_round_trips_is_not_taken_for_silence() {
    let setup = Setup { link_timeout: SECOND / 100, ..Setup::new(&[0, 1], RdmaWithAtomics, 0) };
    let mut job = TestJob::new(setup);
    job.run(0, |pe, channel, _| (0..20_000).try_for_each(|_| channel.fetch(at(1, 0), add(1), pe).map(drop)))
        .unwrap();
    assert!(job.simulation.now() > 3 * SECOND / 100 && job.memory.word(at(1, 0)).get() == 20_000);
}

#[test]
fn an_idle_job_falls_silent_and_stays_well() {
    let mut job = job(&[0, 1], Messages);
    let mut messages_after = |updates, time| {
        let program = move |pe: &mut Pe, channel: &Channel, _: &Memory| {
            (0..updates).try_for_each(|_| update(pe, channel, at(1, 0), add(1))).map(|()| pe.compute(time))
        };
        job.run(0, program).unwrap();
        job.simulation.usage().iter().map(|host| host.messages).sum::<u64>()
    };
    assert_eq!(messages_after(1, 10 * SECOND), messages_after(0, 100 * SECOND));
}

#[test]
fn an_unknown_forced_mode_is_named() {
    for word in ["fast", "max_msg_size=8", "max_msg_size=x"] {
        let why = transport::Force::parse(&format!("mr_local,{word}")).err().unwrap();
        assert!(why.0.starts_with(&format!("SHMEM_OFI_FORCE: \"{word}\" is not one of")), "{why}");
    }
}
