//! An agent's host, and what the job may use of it.

use super::binding::{self, Cpus};
use crate::cores::CoreList;
use crate::placement::{Binding, Level};

pub struct ThisHost {
    pub index: u32,
    pub name: String,
    /// The processors that the PEs have between them.
    pub cpus: Cpus,
    /// The units that the job's list of cores names, in its order. Even a PE that is not bound is kept to them.
    listed: Option<Vec<Cpus>>,
    /// What a rank file gives each PE.
    pub pinned: Vec<Option<CoreList>>,
}

impl ThisHost {
    pub fn new() -> Self {
        Self {
            index: 0,
            name: modex::host_name(),
            cpus: binding::allowed(),
            listed: None,
            pinned: Vec::new(),
        }
    }

    /// Keeps the job to some `unit`s.
    pub fn narrow(&mut self, cores: &CoreList, unit: Level) -> Result<(), String> {
        let units = cores.select(&binding::sockets(&self.cpus, unit));
        let units = units.map_err(|why| format!("--cpu-set: on {}, {why}", self.name))?;
        self.cpus = self.listed.insert(units).iter().flatten().copied().collect();
        Ok(())
    }

    /// Whether so many PEs outnumber the cores. Counting those takes time, so it comes last.
    pub fn is_crowded_by(&self, pes: usize) -> bool {
        pes > self.cpus.len() || (pes > 1 && pes > binding::divide(&self.cpus, Level::Core).len())
    }

    /// The processors of each of the PEs with `ranks`, or `None` for one that is not bound.
    pub fn share_out(&self, binding: Binding, ranks: &[u32]) -> Result<Vec<Option<Cpus>>, String> {
        let divide = |level| match &self.listed {
            Some(units) if binding.is_ordered && level == binding.unit => units.clone(),
            _ => binding::divide(&self.cpus, level),
        };
        let unbound = || self.listed.as_ref().map(|_| self.cpus.clone());
        if self.pinned.iter().any(Option::is_some) && binding.to != Some(Level::Host) {
            let sockets = binding::sockets(&self.cpus, binding.unit);
            let pin = |(rank, cores): (&u32, &Option<CoreList>)| {
                let cpus = cores.as_ref().map(|cores| binding::select(cores, &sockets)).transpose();
                Ok(cpus
                    .map_err(|why| format!("cannot bind PE {rank} on {}: {why}", self.name))?
                    .or_else(unbound))
            };
            return ranks.iter().zip(&self.pinned).map(pin).collect();
        }
        Ok(match binding::assign(binding, ranks.len(), self.cpus.len(), divide) {
            Some(shares) => shares.into_iter().map(Some).collect(),
            None => vec![unbound(); ranks.len()],
        })
    }
}
