//! The table of what the PEs are doing.

use std::collections::{BTreeMap, HashMap};

use crate::ranges::{FEW, pes};

/// The most lines in a table.
const MAX_LINES: usize = 24;

/// PEs grouped by what they are doing, across hosts.
#[derive(Default)]
pub struct States(HashMap<String, Vec<u32>>);

impl States {
    pub fn add(&mut self, states: impl IntoIterator<Item = (String, Vec<u32>)>) {
        for (state, ranks) in states {
            self.0.entry(state).or_default().extend(ranks);
        }
    }

    /// One indented line for each state, each after a newline.
    pub fn table(self) -> String {
        let mut groups: Vec<_> = self.0.into_iter().map(|(state, ranks)| (ranks, state)).collect();
        groups.iter_mut().for_each(|(ranks, _)| ranks.sort_unstable());
        groups.sort();
        // When there are too many, the odd one out matters more than the hundredth value of one wait.
        if groups.len() > MAX_LINES {
            let (mut seen, mut omitted) = (HashMap::<String, usize>::new(), BTreeMap::<_, Vec<_>>::new());
            groups.retain(|(ranks, state)| {
                let call = state.split(',').next().unwrap_or_default();
                let count = seen.entry(call.into()).or_default();
                *count += 1;
                if *count > MAX_LINES / 3 {
                    omitted.entry(format!("{call}, with other details")).or_default().extend(ranks);
                }
                *count <= MAX_LINES / 3
            });
            omitted.values_mut().for_each(|ranks| ranks.sort_unstable());
            groups.extend(omitted.into_iter().map(|(state, ranks)| (ranks, state)));
        }
        groups.into_iter().map(|(ranks, state)| format!("\n  {}: {state}", pes(FEW, ranks))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_merge_across_hosts() {
        let mut states = States::default();
        states.add([("shmem_barrier_all".into(), (32..64).collect())]);
        states.add([
            ("running".into(), vec![1]),
            ("shmem_barrier_all".into(), [0].into_iter().chain(2..32).collect()),
        ]);
        assert_eq!(states.table(), "\n  PEs 0,2-63: shmem_barrier_all\n  PE 1: running");
    }

    #[test]
    fn a_thousand_states_make_a_short_table_that_keeps_the_odd_one() {
        let mut states = States::default();
        states.add((0..1000).map(|pe| (format!("shmem_wait, holds {pe}"), vec![pe])));
        states.add([("running".into(), vec![1000])]);
        let table = states.table();
        assert!(table.lines().count() <= MAX_LINES, "{table}");
        assert!(
            table.contains("PE 1000: running") && table.contains("PEs 8-999: shmem_wait, with"),
            "{table}"
        );
        assert!(pes(FEW, (0..200).step_by(2).collect()).ends_with(",30 and 84 more"));
    }
}
