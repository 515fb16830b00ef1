//! Relays the question whether a PE is stopped to its host, once however many hosts are asking.

use std::collections::HashMap;

use super::agents::Agents;
use crate::protocol::Down;

/// For each rank that has been asked about, its host and the hosts that await the answer.
#[derive(Default)]
pub struct StopQuestions(HashMap<u32, (u32, Vec<u32>)>);

impl StopQuestions {
    pub fn ask(&mut self, asker: u32, rank: u32, host: Option<u32>, agents: &mut Agents) {
        let Some(host) = host else { return agents.send(asker, Down::Stopped { rank, is_stopped: false }) };
        let (_, askers) = self.0.entry(rank).or_insert_with(|| {
            agents.send(host, Down::IsStopped { rank });
            (host, Vec::new())
        });
        askers.push(asker);
    }

    pub fn answer(&mut self, rank: u32, is_stopped: bool, agents: &mut Agents) {
        for asker in self.0.remove(&rank).into_iter().flat_map(|(_, askers)| askers) {
            agents.send(asker, Down::Stopped { rank, is_stopped });
        }
    }

    /// Answers for the hosts whose agents have gone, and their PEs with them.
    pub fn answer_for_closed_hosts(&mut self, agents: &mut Agents) {
        let gone = self.0.iter().filter(|(_, (host, _))| !agents.is_active(*host)).map(|(&rank, _)| rank);
        for rank in gone.collect::<Vec<_>>() {
            self.answer(rank, false, agents);
        }
    }
}
