//! The text of PMI-1: replies, binary values and the map from ranks to hosts.

/// The longest value, in bytes, that may be stored: far above any transport's address.
pub const MAX_VALUE: usize = 16 << 20;

/// The value of `name` in a reply such as `cmd=get_result rc=0 value=abc`.
pub fn field<'a>(reply: &'a str, name: &str) -> Option<&'a str> {
    reply.split_ascii_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

/// Spells `value` as `LENGTH:HEX`, in pieces of at most `room` characters. Hydra silently cuts a value that is
/// too long, and the length shows when that has happened.
pub fn encode(value: &[u8], room: usize) -> Vec<String> {
    let text = format!("{}:{}", value.len(), hex::encode(value)).into_bytes();
    text.chunks(room).map(|piece| String::from_utf8_lossy(piece).into_owned()).collect()
}

/// The length of the whole text whose first piece is `start`.
pub fn encoded_length(start: &str) -> Option<usize> {
    let (length, _) = start.split_once(':')?;
    Some(length.len() + 1 + 2 * length.parse().ok().filter(|&bytes: &usize| bytes <= MAX_VALUE)?)
}

/// The value whose pieces, joined, are `text`.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    let (_, digits) = text.split_once(':').filter(|_| encoded_length(text) == Some(text.len()))?;
    hex::decode(digits).ok()
}

/// The host of each of `size` ranks, from a mapping such as `(vector,(0,2,4),(2,1,1))`. Each triple is a first
/// host, a number of hosts and the ranks on each, and the whole repeats until the ranks run out.
pub fn hosts(mapping: &str, size: u32) -> Option<Vec<u32>> {
    let triples = mapping.strip_prefix("(vector,(")?.strip_suffix("))")?.split("),(");
    let parse =
        |triple: &str| match triple.split(',').map(|n| n.parse().ok()).collect::<Option<Vec<u32>>>()?[..] {
            [first, hosts, each] if hosts > 0 && each > 0 => {
                Some((first..first.checked_add(hosts)?, each as usize))
            }
            _ => None,
        };
    let blocks = triples.map(parse).collect::<Option<Vec<_>>>()?;
    let round = blocks
        .into_iter()
        .flat_map(|(hosts, each)| hosts.flat_map(move |host| std::iter::repeat_n(host, each)));
    Some(round.cycle().take(size as usize).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn fields_are_found_by_their_whole_name() {
        let reply = "cmd=get_result  rcx=1 rc=0 value=a=b\n";
        assert_eq!(["rc", "value", "msg"].map(|name| field(reply, name)), [Some("0"), Some("a=b"), None]);
    }

    #[test]
    fn mappings_repeat_until_the_ranks_run_out() {
        assert_eq!(hosts("(vector,(0,1,1))", 2).unwrap(), [0, 0]);
        assert_eq!(hosts("(vector,(0,2,1))", 5).unwrap(), [0, 1, 0, 1, 0]);
        assert_eq!(hosts("(vector,(0,2,2),(2,1,1))", 7).unwrap(), [0, 0, 1, 1, 2, 0, 0]);
        for bad in
            ["", "(vector,())", "(vector,(0,0,1))", "(vector,(0,1,1),(1,1", "(vector,(4294967295,2,1))"]
        {
            assert_eq!(hosts(bad, 2), None, "{bad}");
        }
    }

    proptest! {
        #[test]
        fn values_survive_and_cuts_are_noticed(value: Vec<u8>, room in 16..80usize) {
            let pieces = encode(&value, room);
            let text = pieces.concat();
            prop_assert!(pieces.iter().all(|piece| (1..=room).contains(&piece.len())));
            prop_assert_eq!(encoded_length(&pieces[0]), Some(text.len()));
            prop_assert_eq!(decode(&text[..text.len() - 1]), None);
            prop_assert_eq!(decode(&text), Some(value));
        }

        #[test]
        fn any_text_is_refused_or_decoded_to_its_length(text in "[0-3]{0,2}:?[0-9a-g\u{e9}]{0,6}") {
            if let Some(value) = decode(&text) {
                prop_assert_eq!(text.split(':').next().unwrap().parse(), Ok(value.len()));
            }
        }

        #[test]
        fn any_mapping_is_refused_or_places_every_rank(
            mapping in r"\(vector(,\([0-9]{0,11},[0-9]{1,2},-?[0-9]{1,11}\)){0,3}\)",
            size in 1..200u32,
        ) {
            prop_assert!(hosts(&mapping, size).is_none_or(|hosts| hosts.len() == size as usize));
        }
    }
}
