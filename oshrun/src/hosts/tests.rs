use proptest::prelude::*;

use super::text::TextFile;
use super::*;

fn host(name: &str, slots: Option<u32>) -> Host {
    Host { name: name.to_owned(), user: None, slots, max_slots: None }
}

fn file(text: &str) -> Result<Vec<Host>, String> {
    hostfile::parse(&TextFile::new("hosts", text.as_bytes())).map_err(|error| error.to_string())
}

fn allocation(variables: &[(&str, &str)]) -> Result<Option<Vec<Host>>, String> {
    let get = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
    super::allocation(&get).map(|found| found.map(|found| found.hosts)).map_err(|error| error.to_string())
}

#[test]
fn a_host_listed_once_offers_its_cores_and_repeats_add_up() {
    let expected = [host("a", None), host("b", Some(3)), host("c", Some(5))];
    assert_eq!(file("a\nb\nc:4\nB\nlogin slots=0\nb\nc").unwrap(), expected);
}

#[test]
fn limits_and_users_are_kept() {
    let hosts = file("ann@a slots=2 max_slots=8\nb max-slots=3 username=bo@lab.example\na").unwrap();
    let seen: Vec<_> = hosts.iter().map(|host| (host.destination(), host.slots, host.max_slots)).collect();
    assert_eq!(seen, [("ann@a".into(), Some(3), Some(9)), ("bo@lab.example@b".into(), Some(3), Some(3))]);
}

#[test]
fn ipv6_addresses_take_a_count_only_after_brackets() {
    let expected = [host("::1", Some(2)), host("fd00::1:4", None), host("fe80::2%eth0", Some(3))];
    assert_eq!(file("[::1]:2\nfd00::1:4\nfe80::2%eth0 slots=3").unwrap(), expected);
}

#[test]
fn a_bad_line_is_named_with_its_number_and_cause() {
    for (line, cause) in [
        ("-v", "not a host name"),
        ("ann@-v", "not a host name"),
        ("-l@a", "not a user name"),
        ("a;b", "not a host name"),
        ("a slots=four", "\"four\" is not a number"),
        ("a slots=-1", "not a number"),
        ("a slots=", "no value"),
        ("a slots=99999999999", "limit of 1048576"),
        ("a:2 slots=3", "repeats"),
        ("a slots=4 max_slots=2", "more than max_slots=2"),
        ("a cores=4", "unknown keyword \"cores\""),
        ("a port=22", "ssh -p"),
        ("a b", "one host a line"),
        ("slots=4", "starts with a host name"),
        ("a:1:2", "[IPV6]:COUNT"),
        ("bo@first", "both user ann and user bo"),
        ("first:1048576", "limit of 1048576"),
    ] {
        let error = file(&format!("ann@first\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(error.starts_with("hosts:3: ") && error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn files_with_no_hosts_or_no_end_are_refused() {
    assert_eq!(file("# nothing\n").unwrap_err(), "hosts: no host is named");
    assert_eq!(file("a:0").unwrap_err(), "hosts: no host has any slots");
    assert!(read_hostfile("/dev/zero".as_ref()).unwrap_err().to_string().contains("at most 64 MiB"));
    assert!(read_hostfile("/no/hosts".as_ref()).unwrap_err().to_string().contains("/no/hosts: No such file"));
}

#[test]
fn a_list_gives_one_slot_a_mention() {
    let expected = [host("a", Some(2)), host("b", Some(4)), host("c", None), host("::1", Some(2))];
    assert_eq!(parse_list("a,b:4, a,c:*,[::1]:2,").unwrap(), expected);
    assert!(parse_list("a,-v").unwrap_err().to_string().starts_with("--host: \"-v\" is not a host name"));
    assert!(parse_list("a:*,a").is_err());
}

#[test]
fn slurm_node_lists_expand_in_order() {
    let names = slurm::expand_nodes("login,r[1-2]n[09-10,7]-ib").unwrap();
    assert_eq!(names, ["login", "r1n09-ib", "r1n10-ib", "r1n7-ib", "r2n09-ib", "r2n10-ib", "r2n7-ib"]);
    for bad in ["", "n[1-", "n[3-1]", "n[a]", "-n[1]", "n[0-18446744073709551615]", "a[1-2000]b[1-2000]"] {
        assert!(slurm::expand_nodes(bad).is_err(), "{bad}");
    }
}

#[test]
fn an_allocation_has_its_tasks_or_else_its_processors() {
    let job = [("SLURM_JOB_ID", "7"), ("SLURM_JOB_NODELIST", "n[1-3]"), ("SLURM_JOB_CPUS_PER_NODE", "8(x3)")];
    let with_tasks = |tasks| allocation(&[&job[..], &[("SLURM_TASKS_PER_NODE", tasks)]].concat());
    let nodes = |slots: [u32; 3]| (1..).zip(slots).map(|(n, s)| host(&format!("n{n}"), Some(s))).collect();
    assert_eq!(with_tasks("2(x2),1"), Ok(Some(nodes([2, 2, 1]))));
    assert_eq!(with_tasks("1"), Ok(Some(nodes([8, 8, 8]))));
    assert!(with_tasks("2(x)").unwrap_err().starts_with("SLURM_TASKS_PER_NODE: "));
    assert!(allocation(&job[..2]).unwrap_err().contains("each of the 3 nodes"));
    assert_eq!(allocation(&job[1..]), Ok(None));
}

#[test]
fn a_heterogeneous_job_has_the_nodes_of_all_its_components() {
    let job = [
        ("SLURM_JOB_ID", "7"),
        ("SLURM_JOB_NODELIST", "a"),
        ("SLURM_JOB_NODELIST_HET_GROUP_0", "a"),
        ("SLURM_TASKS_PER_NODE_HET_GROUP_0", "2"),
        ("SLURM_JOB_NODELIST_HET_GROUP_1", "b[1-2]"),
        ("SLURM_JOB_CPUS_PER_NODE_HET_GROUP_1", "4(x2)"),
    ];
    assert_eq!(
        allocation(&job),
        Ok(Some(vec![host("a", Some(2)), host("b1", Some(4)), host("b2", Some(4))]))
    );
}

#[test]
fn pbs_lsf_and_grid_engine_give_hosts_and_slots() {
    let with_file = |job, variable, text: &str| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
        drop(writer);
        allocation(&[
            (job, "1"),
            (variable, &format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&reader))),
        ])
    };
    let expected = Ok(Some(vec![host("a", Some(3)), host("b", Some(1))]));
    assert_eq!(with_file("PBS_JOBID", "PBS_NODEFILE", "\u{feff}a\r\na\r\nb\r\nA"), expected);
    assert_eq!(
        with_file("JOB_ID", "PE_HOSTFILE", "a 2 q@a UNDEFINED\nb 1 q@b <NULL>\na 1 r@a 0,1\n"),
        expected
    );
    assert_eq!(allocation(&[("LSB_JOBID", "1"), ("LSB_MCPU_HOSTS", "a 3 b 1 ")]), expected);
    assert!(
        allocation(&[("LSB_JOBID", "1"), ("LSB_MCPU_HOSTS", "a 3 b")])
            .unwrap_err()
            .starts_with("LSB_MCPU_HOSTS: ")
    );
    assert!(
        with_file("JOB_ID", "PE_HOSTFILE", "a 1\nb x").unwrap_err().contains(":2: \"x\" is not a number")
    );
    assert_eq!(allocation(&[("PBS_JOBID", "1"), ("PBS_NODEFILE", "/no/such/file")]), Ok(None));
}

fn ranks(text: &str) -> Result<Vec<Rank>, String> {
    let known = parse_list("first,ann@second").unwrap();
    rankfile::parse(&TextFile::new("ranks", text.as_bytes()), &known).map_err(|error| error.to_string())
}

#[test]
fn a_rank_file_is_read_in_any_order_and_however_it_was_saved() {
    let clean = ranks("rank 0=a slot=1:0,2\nrank 1=ann@second\nrank 2=ann@second slot=3\n").unwrap();
    assert_eq!((&clean[0].host, &clean[0].cores), (&host("a", None), &"1:0,2".parse().ok()));
    let typed =
        "\u{feff}# map\r\nRANK 2 = +n1\tSlot = 3\r\n\r\n rank 0=a slots=1:0, 2 // big\r\nrank 1=second";
    assert_eq!(ranks(typed).unwrap(), clean);
}

#[test]
fn a_bad_rank_file_is_refused_with_the_line_and_the_cause() {
    for (line, cause) in [
        ("rank 0=b", "ranks:2: rank 0 has a line already"),
        ("rank 2=b", "ranks: rank 1 has no line"),
        ("rank x=b", "ranks:2: \"x\" is not a rank"),
        ("rank 1=+n2", "ranks:2: \"+n2\" is not one of the 2 hosts"),
        ("rank 1=-v", "ranks:2: \"-v\" is not a host name"),
        ("rank 1=b:2", "ranks:2: \"b:2\" has a count"),
        ("rank 1=b slot=1 2", "ranks:2: list cores"),
        ("b slots=2", "ranks:2: write a line as in"),
    ] {
        assert!(ranks(&format!("rank 0=a\n{line}")).unwrap_err().starts_with(cause), "{line}");
    }
    assert_eq!(ranks("").unwrap_err(), "ranks: rank 0 has no line");
}

/// One host with `slots` slots, in the spelling that `style` picks.
fn spell(name: &str, slots: u32, style: u8) -> Vec<String> {
    match style {
        0 => vec![format!("{name} slots={slots}")],
        1 => vec![format!("\t{name}\tSLOTS = {slots}  # caf\u{e9}")],
        2 => vec!["// a rack".into(), format!("{name}:{slots}\u{a0}"), String::new()],
        3 => vec![format!("{name} Cpu={}", slots - 1), format!("{name}#again")],
        _ => vec![name.to_owned(); slots as usize],
    }
}

proptest! {
    #[test]
    fn every_spelling_gives_the_same_hosts(
        lines in prop::collection::vec(("[a-z][a-z0-9.-]{0,8}", 2..9u32, 0..5u8), 1..6),
        newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        last_newline: bool,
        encoding in 0..4,
    ) {
        let (mut expected, mut written) = (Vec::new(), Vec::new());
        for (index, (stem, slots, style)) in lines.into_iter().enumerate() {
            let name = format!("{stem}_{index}");
            written.extend(spell(&name, slots, style));
            expected.push(host(&name, Some(slots)));
        }
        let text = written.join(newline) + if last_newline { newline } else { "" };
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match encoding {
            0 => text.into(),
            1 => marked.into(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(hostfile::parse(&TextFile::new("hosts", &bytes)).unwrap(), expected);
    }

    #[test]
    fn no_input_yields_an_option_or_shell_syntax(text in r"([-a1@:,%=$;' \n\[\]]|a|::1|user=){0,8}") {
        let mut words = slurm::expand_nodes(&text).unwrap_or_default();
        for host in file(&text).into_iter().chain(parse_list(&text)).flatten() {
            words.extend([host.destination(), host.name]);
        }
        for word in words {
            prop_assert!(!word.is_empty() && !word.starts_with('-'));
            prop_assert!(word.chars().all(|c| c.is_ascii_alphanumeric() || "._-@:%".contains(c)));
        }
    }

    #[test]
    fn any_bytes_give_hosts_or_one_short_line(bytes: Vec<u8>) {
        match hostfile::parse(&TextFile::new("hosts", &bytes)) {
            Ok(hosts) => prop_assert!(!hosts.is_empty()),
            Err(Mistake(why)) => prop_assert!(why.len() < 1000 && !why.contains(char::is_control)),
        }
    }

    #[test]
    fn slurm_counts_expand_to_their_runs(runs in prop::collection::vec((0..300u32, 1..9usize), 1..6)) {
        let item = |&(count, times): &_| if times == 1 { format!("{count}") } else { format!("{count}(x{times})") };
        let text = runs.iter().map(item).collect::<Vec<_>>().join(",");
        let expected: Vec<_> = runs.iter().flat_map(|&(count, times)| vec![count; times]).collect();
        prop_assert_eq!(slurm::expand_counts(&text).unwrap(), expected);
    }
}
