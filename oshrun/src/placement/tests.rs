use proptest::prelude::*;

use super::*;

fn host(slots: Option<u32>, max_slots: Option<u32>) -> Host {
    Host { name: "a".into(), user: None, slots, max_slots }
}

fn indexed(hosts: &[Host]) -> Vec<(u32, Host)> {
    (0..).zip(hosts.iter().cloned()).collect()
}

/// Each rank's host as a digit, where every host has two sockets of two cores. Each `-n` is a section.
fn place(options: &str, hosts: &[Host]) -> String {
    let (mut request, mut sections) = (Request::default(), Vec::new());
    for [option, value] in options.split_whitespace().collect::<Vec<_>>().as_chunks().0 {
        match *option {
            "-n" => sections.push(value.parse().ok()),
            "-N" => request.per_host = value.parse().ok(),
            "--rank-by" => request.rank_by = value.parse().ok(),
            _ => request.map = value.parse().unwrap(),
        }
    }
    sections.resize(sections.len().max(1), None);
    let mut placed = vec![0; hosts.len()];
    let topology = |_, level| [8, 4, 4, 2, 2, 2, 1][level as usize];
    let digits = |pes| match request.place(pes, &indexed(hosts), &mut placed, topology) {
        Ok(ranks) => ranks.hosts().iter().map(u32::to_string).collect(),
        Err(error) => error.to_string(),
    };
    sections.into_iter().map(digits).collect::<Vec<String>>().join(" ")
}

#[test]
fn a_section_goes_on_where_the_last_left_off() {
    let hosts = [host(Some(2), None), host(Some(2), None), host(Some(2), None)];
    assert_eq!(place("-n 1 -n 2 -n 3", &hosts), "0 01 122");
    assert_eq!(place("-n 1 -n 3 --map-by node", &hosts), "0 120");
    assert_eq!(place("-n 2 -n 2 -N 1", &hosts), "01 2 PEs do not fit: --ppn leaves room for 1");
}

#[test]
fn spans_and_ranking_choose_the_turns() {
    let hosts = [host(Some(4), None), host(Some(4), None)];
    assert_eq!(place("-n 6 --map-by socket:SPAN", &hosts), "001100");
    assert_eq!(place("-n 6 --map-by node --rank-by slot", &hosts), "000111");
    assert_eq!(place("-n 6 --rank-by node", &hosts), "010100");
    assert_eq!(place("--map-by ppr:2:socket --rank-by socket:span", &hosts), "00110011");
    assert_eq!(place("--map-by :hwtcpus", &[host(None, None)]), "00000000");
}

#[test]
fn slots_are_filled_in_blocks_or_in_turn() {
    let hosts = [host(Some(3), None), host(Some(1), None), host(Some(2), None)];
    assert_eq!(place("", &hosts), "000122");
    assert_eq!(place("-n 4", &hosts), "0001");
    assert_eq!(place("--map-by node", &hosts), "012020");
    assert_eq!(place("--map-by node -n 4", &hosts), "0120");
    assert_eq!(place("-n 10", &hosts), "0000011222");
    assert_eq!(place("-N 2", &hosts), "001122");
    assert_eq!(place("--map-by ppr:1:node", &hosts), "012");
    assert_eq!(place("--map-by ppr:2:socket -n 6", &hosts), "000011");
}

#[test]
fn a_host_with_no_count_offers_its_cores() {
    let hosts = [host(None, None), host(None, Some(3))];
    assert_eq!(place("", &hosts), "0000111");
    assert_eq!(place("--map-by slot:PE=2", &hosts), "0011");
    assert_eq!(place("--map-by hwthread", &hosts[..1]), "00000000");
}

#[test]
fn what_does_not_fit_is_refused() {
    let hosts = [host(Some(1), Some(2)), host(Some(1), Some(1))];
    assert_eq!(place("-n 4", &hosts), "4 PEs do not fit: max_slots leaves room for 3");
    assert_eq!(place("-n 3 -N 1", &hosts), "3 PEs do not fit: --ppn leaves room for 2");
    assert!(place("-n 3 --map-by slot:NOOVERSUBSCRIBE", &hosts).contains("room for 2"));
    assert!(place("", &vec![host(Some(65536), None); 257]).contains("from 1 to 16777216"));
}

proptest! {
    #[test]
    fn every_pe_is_placed_and_no_host_is_crowded_while_another_has_room(
        hosts in prop::collection::vec((0..6u32, prop::option::of(0..4u32)), 1..8),
        pes in 1..60u32,
        cyclic: bool,
    ) {
        let hosts: Vec<_> = hosts.iter().map(|&(slots, spare)| host(Some(slots), spare.map(|it| it + slots))).collect();
        let room = hosts.iter().map(|host| host.max_slots).sum::<Option<u32>>();
        let request = Request { map: if cyclic { "node" } else { "slot" }.parse().unwrap(), ..Request::default() };
        let mut counts = vec![0; hosts.len()];
        let placed = request.place(Some(pes), &indexed(&hosts), &mut counts, |_, _| unreachable!("all slots are known"));
        prop_assert_eq!(placed.is_ok(), room.is_none_or(|room| pes <= room));
        if let Ok(ranks) = placed {
            let (ranks, shares) = (ranks.hosts(), || hosts.iter().zip(counts.iter().copied()));
            prop_assert_eq!(ranks.len(), pes as usize);
            for ((host, count), index) in shares().zip(0..) {
                prop_assert_eq!(ranks.iter().filter(|&&on| on == index).count(), count as usize);
                prop_assert!(host.max_slots.is_none_or(|most| count <= most));
            }
            let is_any = |order| shares().any(|(host, count)| Some(count).cmp(&host.slots) == order);
            prop_assert!(!(is_any(std::cmp::Ordering::Greater) && is_any(std::cmp::Ordering::Less)));
        }
    }

    #[test]
    fn a_policy_parses_to_usable_counts_or_is_refused(text in "((ppr|node|NUMA|pe=|[0-9]{1,7}|.)[:,]?){0,5}") {
        if let Ok(map) = text.parse::<MapBy>() {
            prop_assert!(map.width != Some(0) && map.per_level != Some(0));
        }
    }
}
