//! The table of what the PEs are doing.

use std::collections::HashMap;
use std::fmt::Write;

use crate::ranges::ranges;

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
        let call = |state: &str| state.split(',').next().unwrap_or_default().to_owned();
        let (mut text, mut seen) = (String::new(), HashMap::<String, usize>::new());
        let mut omitted = HashMap::<String, Vec<u32>>::new();
        let is_long = groups.len() > MAX_LINES;
        let mut line = |ranks: Vec<u32>, state: &str| {
            let plural = if ranks.len() == 1 { "" } else { "s" };
            let _ = write!(text, "\n  PE{plural} {}: {state}", ranges(ranks));
        };
        for (ranks, state) in groups {
            let count = seen.entry(call(&state)).or_default();
            *count += 1;
            if is_long && *count > MAX_LINES / 3 {
                omitted.entry(call(&state)).or_default().extend(ranks);
            } else {
                line(ranks, &state);
            }
        }
        let mut omitted: Vec<_> = omitted.into_iter().collect();
        omitted.sort();
        for (call, mut ranks) in omitted {
            ranks.sort_unstable();
            line(ranks, &format!("{call}, with other details"));
        }
        text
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
        assert!(ranges((0..200).step_by(2)).ends_with(",30 and 84 more"));
    }
}
