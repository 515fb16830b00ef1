//! The modex server with simulated PEs and hosts, and the costs that the manual quotes.

use std::collections::{BTreeMap, VecDeque};

use modex::protocol::wire::{self, Bytes, Decoder, MAX_FRAME};
use modex::protocol::{Key, Reply, Request, table};
use modex::server::{Action, HostServer, JobServer, Message, Outgoing};
use proptest::prelude::*;

#[derive(Default)]
struct Pe {
    fetched: BTreeMap<(Key, u32), Bytes>,
    barriers: u32,
}

struct Host {
    server: HostServer,
    ranks: Vec<u32>,
    tables: BTreeMap<Key, Bytes>,
    to_job: VecDeque<Message>,
    from_job: VecDeque<Message>,
}

/// A job whose links keep their order, as TCP does, but are served in any order.
struct Job {
    job_server: JobServer,
    hosts: Vec<Host>,
    host_of: Vec<u32>,
    pes: Vec<Pe>,
    /// What has crossed the network.
    messages: usize,
    bytes: usize,
}

impl Job {
    fn new(host_of: Vec<u32>) -> Self {
        let size = host_of.len() as u32;
        let host = |host| {
            let ranks: Vec<u32> = (0..size).filter(|&rank| host_of[rank as usize] == host).collect();
            let (to_job, from_job) = Default::default();
            Host {
                server: HostServer::new(size, ranks.clone()),
                ranks,
                tables: BTreeMap::new(),
                to_job,
                from_job,
            }
        };
        let hosts = (0..=*host_of.iter().max().unwrap()).map(host).collect();
        let pes = (0..size).map(|_| Pe::default()).collect();
        Self { job_server: JobServer::new(host_of.clone()), hosts, host_of, pes, messages: 0, bytes: 0 }
    }

    /// Counts `copies` of a message, and returns it as its receivers decode it.
    fn transmit(&mut self, message: &Message, copies: usize) -> Message {
        let (frame, mut decoder) = (wire::frame(message), Decoder::new(MAX_FRAME));
        self.messages += copies;
        self.bytes += copies * frame.len();
        decoder.feed(&frame);
        decoder.message().unwrap().unwrap()
    }

    fn request(&mut self, rank: u32, request: Request) -> modex::Result<()> {
        let host = self.host_of[rank as usize] as usize;
        let local = self.hosts[host].ranks.binary_search(&rank).unwrap();
        let actions = self.hosts[host].server.request(local as u32, request)?;
        self.perform(host, actions);
        Ok(())
    }

    fn perform(&mut self, host: usize, actions: Vec<Action>) {
        for action in actions {
            let Host { ranks, tables, .. } = &mut self.hosts[host];
            match action {
                Action::Reply(local, Reply::Blob { key, rank, blob }) => {
                    self.pes[ranks[local as usize] as usize].fetched.insert((key, rank), blob);
                }
                Action::ReplyToAll(Reply::Released) => {
                    ranks.iter().for_each(|&rank| self.pes[rank as usize].barriers += 1);
                }
                Action::Share(key, table) => assert!(tables.insert(key, table).is_none()),
                Action::Send(message) => {
                    let message = self.transmit(&message, 1);
                    self.hosts[host].to_job.push_back(message);
                }
                other => panic!("unexpected {other:?}"),
            }
        }
    }

    /// Delivers one message each way on a host's link, and returns whether there was any.
    fn step(&mut self, host: usize) -> modex::Result<bool> {
        let (up, down) = (self.hosts[host].to_job.pop_front(), self.hosts[host].from_job.pop_front());
        let is_busy = up.is_some() || down.is_some();
        if let Some(message) = down {
            let actions = self.hosts[host].server.receive(message)?;
            self.perform(host, actions);
        }
        for route in up.map_or(Ok(Vec::new()), |message| self.job_server.receive(host as u32, message))? {
            let (targets, message) = match route {
                Outgoing::One(host, message) => (host as usize..host as usize + 1, message),
                Outgoing::All(message) => (0..self.hosts.len(), message),
            };
            let message = self.transmit(&message, targets.len());
            self.hosts[targets].iter_mut().for_each(|host| host.from_job.push_back(message.clone()));
        }
        Ok(is_busy)
    }

    fn settle(&mut self) -> modex::Result<()> {
        while (0..self.hosts.len()).try_fold(false, |busy, host| self.step(host).map(|step| busy | step))? {}
        Ok(())
    }

    /// The blob of `peer` as `rank` has it.
    fn blob(&self, key: Key, rank: u32, peer: u32) -> Vec<u8> {
        let Some(table) = self.hosts[self.host_of[rank as usize] as usize].tables.get(&key) else {
            return self.pes[rank as usize].fetched[&(key, peer)].to_vec();
        };
        let read = |bytes: &mut [u8], at: u64| {
            bytes.copy_from_slice(&table[at as usize..][..bytes.len()]);
            Ok(())
        };
        table::blob(peer, read).unwrap()
    }
}

fn blob(key: Key, rank: u32, length: usize) -> Vec<u8> {
    let mut blob = (key << 32 | u64::from(rank)).to_le_bytes().repeat(length.div_ceil(8));
    blob.truncate(length);
    blob
}

fn publish(key: Key, rank: u32, length: usize, gather: bool) -> Request {
    Request::Publish { key, blob: blob(key, rank, length).into(), gather }
}

#[test]
fn sixteen_thousand_pes_cost_what_the_manual_says() {
    const PES: u32 = 16_384;
    const BLOB: usize = 256;
    let ring = |rank: u32| vec![(rank + 1) % PES, (rank + PES - 1) % PES];
    let butterfly = |rank: u32| (0..PES.ilog2()).map(|bit| rank ^ 1 << bit).collect();
    let manual = include_str!("../../../docs/clusters.md");
    let check = |name: &str, job: Job| {
        let row = format!("| {name} | {} | {} |", job.messages, job.bytes);

        assert!(manual.contains(&row), "docs/clusters.md should have the row\n{row}");
    };
    let new_job = || Job::new((0..PES).map(|rank| rank / 64).collect());
    let exchange = |gather: bool, peers: &dyn Fn(u32) -> Vec<u32>| {
        let mut job = new_job();
        for rank in 0..PES {
            job.request(rank, publish(1, rank, BLOB, gather)).unwrap();
            for peer in peers(rank).into_iter().filter(|_| !gather) {
                job.request(rank, Request::Fetch { key: 1, rank: peer }).unwrap();
            }
        }
        job.settle().unwrap();
        for rank in 0..PES {
            peers(rank).into_iter().for_each(|peer| assert_eq!(job.blob(1, rank, peer), blob(1, peer, BLOB)));
        }
        job
    };
    check("`full` or `async`", exchange(true, &butterfly));
    check("`direct`, no peer contacted", exchange(false, &|_| Vec::new()));
    check("`direct`, a ring", exchange(false, &ring));
    check("`direct`, 14 peers a PE in a butterfly", exchange(false, &butterfly));

    let mut job = new_job();
    (0..PES).for_each(|rank| job.request(rank, Request::Barrier).unwrap());
    job.settle().unwrap();
    assert!(job.pes.iter().all(|pe| pe.barriers == 1));
    check("a barrier", job);
}

#[test]
fn mistakes_are_errors_rather_than_hangs() {
    for hosts in [vec![0, 0], vec![0, 1]] {
        let mut job = Job::new(hosts);
        job.request(0, publish(0, 0, 8, true)).unwrap();
        let error = job.request(1, publish(0, 1, 8, false)).and_then(|()| job.settle()).unwrap_err();
        assert!(error.0.contains("SHMEM_MODEX"), "{error}");
        assert!(job.request(0, Request::Fetch { key: 0, rank: 2 }).is_err());
    }
}

proptest! {
    /// PEs arrive in any order, on hosts of any size, and ask for blobs that are not published yet.
    #[test]
    fn every_interleaving_delivers_the_right_blobs(
        pes in prop::collection::vec((0..5u32, 0..40usize, any::<u32>()), 1..24),
        modes in any::<[bool; 3]>(),
    ) {
        let size = pes.len() as u32;
        let mut job = Job::new(pes.iter().map(|pe| pe.0).collect());
        let mut order: Vec<u32> = (0..size).collect();
        order.sort_by_key(|&rank| pes[rank as usize].2);
        let peer = |rank: u32| pes[rank as usize].2 % size;
        let length = |rank: u32| pes[rank as usize].1;
        for (key, gather) in (0..).zip(modes) {
            for &rank in &order {
                job.request(rank, publish(key, rank, length(rank), gather))?;
                if !gather {
                    job.request(rank, Request::Fetch { key, rank: peer(rank) })?;
                }
                job.step(length(rank) % job.hosts.len())?;
            }
            for &rank in &order {
                job.settle()?;
                prop_assert!(job.pes.iter().all(|pe| Key::from(pe.barriers) == key), "released early");
                prop_assert_eq!(job.blob(key, rank, peer(rank)), blob(key, peer(rank), length(peer(rank))));
                job.request(rank, Request::Barrier)?;
            }
            job.settle()?;
        }
        prop_assert!(job.pes.iter().all(|pe| pe.barriers == 3));
    }
}
