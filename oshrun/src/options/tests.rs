use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;

use proptest::prelude::*;

use super::*;

fn parse(line: &str) -> Result<Options, clap::Error> {
    Options::from_words(format!("oshrun {line}").split_whitespace().map(Into::into).collect())
}

/// The variables and the notice of a job of 64 PEs on one host.
fn settings(options: &str) -> (String, Option<String>) {
    let environment = [("UCX_A", "1"), ("HOME", "/h")].map(|(name, value)| (name.into(), value.into()));
    let (options, environment) = (parse(&format!("{options} program")).unwrap(), BTreeMap::from(environment));
    let variables = options.variables(&options.first, &environment, 64).unwrap();
    let variables = variables.iter().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    (variables.collect::<Vec<_>>().join(" "), options.notice(&environment, true).unwrap())
}

/// Each section's number of PEs and its command.
fn sections(line: &str) -> Vec<String> {
    let show = |it: &Section| format!("{} {}", it.pes.unwrap_or(0), it.command.join(" ".as_ref()).display());
    parse(line).unwrap().sections().map(show).collect()
}

#[test]
fn a_colon_starts_a_section_that_gives_its_pes_or_its_hosts() {
    assert_eq!(sections("-np 1 a x : -np 2 b y : -x A -n3 c"), ["1 a x", "2 b y", "3 c"]);
    assert_eq!(sections("a : -H h b : --hostfile f -- -c"), ["0 a", "0 b", "0 -c"]);
    assert_eq!(sections("cut -d : -f 1 : -n 2 b"), ["0 cut -d : -f 1", "2 b"]);
    for command in
        ["cut -d : -f 1 file", "sort -t : -n file", "sort -t : -k 2 -n 5 x", "a :", "a : -n 2", "a : : b"]
    {
        assert_eq!(sections(command), [format!("0 {command}")]);
    }
    for line in ["a : -np 2", "a : -np b", "a : -n 0 b", "a : -n 2 --no-such-option b"] {
        assert!(parse(line).is_err(), "{line}");
    }
    assert!(parse("a : true").unwrap().remarks[0].contains("': -n N true'"));
    assert!(parse("a : no-such-program").unwrap().remarks.is_empty());
}

#[test]
fn a_section_has_its_own_variables_and_other_options_hold_for_all() {
    let options = parse("-x A=1 -genv B 2 a : -n 1 -env C 3 -genv D=4 --tag-output -wdir /w b").unwrap();
    let names =
        |section| options.variables(section, &BTreeMap::new(), 2).unwrap().into_keys().collect::<Vec<_>>();
    assert_eq!([names(&options.first), names(&options.others[0])], [["A", "B", "D"], ["B", "C", "D"]]);
    assert!(options.tag_output && options.first.wdir.is_none() && options.others[0].wdir.is_some());
}

#[test]
fn every_foreign_option_is_honoured_noticed_or_refused_by_name() {
    let mut command = Options::command();
    command.build();
    for (name, option) in foreign::all().filter(|(name, _)| *name != "info") {
        assert!(!command.get_arguments().any(|arg| arg.get_long() == Some(name)), "{name} is oshrun's own");
        let values = match (name, option.1) {
            ("display", _) => "map,BIND",
            ("output", _) => "merge:RAW,dir=d:nocopy",
            (_, "N" | "CORES" | "SECONDS") => "2",
            (_, "N:LEVEL") => "2:node",
            (_, values) => values,
        };
        match (parse(&format!("-{name} {values} a")), option.2) {
            (Err(error), foreign::Treatment::Refused(_)) => {
                assert!(error.to_string().contains(&format!("-{name}: ")))
            }
            (Ok(options), treatment) => {
                assert_eq!(options.first.command, ["a"], "{name}");
                assert_eq!(
                    options.remarks.len(),
                    matches!(treatment, foreign::Treatment::Ignored | foreign::Treatment::Like(_)).into(),
                    "{name}"
                );
                assert!(options.placement().is_ok() && !matches!(treatment, foreign::Treatment::Refused(_)));
            }
            (Err(error), _) => panic!("{name}: {error}"),
        }
    }
}

#[test]
fn modifiers_add_to_the_last_policy() {
    let map = |line| parse(line).unwrap().placement().unwrap().map;
    assert_eq!(
        map("-cpus-per-proc 2 --map-by core:span --map-by NODE -nolocal a"),
        "node:pe=2,nolocal".parse().unwrap()
    );
    assert_eq!(map("--map-by RankFile:FILE=My,File a"), map("-rf My,File a"));
    assert_eq!(map("--map-by pe-list=0,2:ordered a"), map("--cpu-set 0,2 --bind-to cpu-list:ordered a"));
}

#[test]
fn a_word_that_has_no_effect_is_named() {
    for (line, word) in [
        ("--output tag,dir=d", "--tag-output"),
        ("--output dir=d:copy", "--output-copy"),
        ("-rf f --map-by node", "--map-by"),
        ("-rf f --rank-by node", "--rank-by"),
        ("-N 2 --map-by ppr:1:socket", "ppr"),
        ("--cpu-set 0 --map-by pe-list=1", "PE-LIST"),
        ("--map-by core:ordered", "ORDERED"),
        ("--map-by core:noinherit", "INHERIT"),
    ] {
        let remarks = parse(&format!("{line} a")).unwrap().remarks;
        assert!(
            remarks.len() == 1 && remarks[0].starts_with(&format!("ignoring {word}")),
            "{line}: {remarks:?}"
        );
    }
    assert!(parse("--map-by rankfile:file=f --cpu-set 0 a").unwrap().remarks.is_empty());
}

#[test]
fn open_mpi_spellings_are_understood() {
    Options::command().debug_assert();
    for count in ["-n 4", "-n4", "-np 4", "--np 4", "--n 4", "-c 4", "-np=4", "-NP 4", "-n 2 -np 4"] {
        assert_eq!(parse(&format!("{count} a")).unwrap().first.pes, Some(4), "{count}");
    }
    let line = "-host a -H b:2 -machinefile f -npernode 2 -wd w -bind-to none -oversubscribe -allow-run-as-root \
                -mca k -np -tag-output a -np 3";
    let options = parse(line).unwrap();
    assert_eq!(
        (options.first.pes, options.ppn, options.placement().unwrap().bind_to),
        (None, Some(2), Some(placement::Level::Host))
    );
    assert_eq!([options.first.host, options.mca], [["a", "b:2"], ["k", "-np"]]);
    assert_eq!(options.first.command, ["a", "-np", "3"]);
}

#[test]
fn bad_values_are_refused_by_name() {
    let lines = [
        "-n 0",
        "-n -1",
        "-n 16777217",
        "-x =1",
        "--timeout nan",
        "--map-by rack",
        "--bind-to x",
        "--spml x",
        "--rank-by x",
        "--cpu-set x",
        "--stdin all",
    ];
    for (option, value) in lines.map(|line| line.split_once(' ').unwrap()) {
        let error = parse(&format!("{option} {value} a")).unwrap_err().to_string();
        assert!(error.contains(&format!("'{value}'")) && error.contains(option), "{error}");
    }
    assert!(parse("--no-such-option a").is_err());
    assert!(parse("--mca pmix_base_async_modex maybe a").unwrap().notice(&BTreeMap::new(), true).is_err());
}

#[test]
fn options_set_variables() {
    assert_eq!(settings(""), ("UCX_A=1".into(), None));
    assert_eq!(settings("-x HOME -x B=c=d -x E=").0, "B=c=d E= HOME=/h UCX_A=1");
    let all = "SHMEM_CHECK=1 SHMEM_MODEX=full SHMEM_PROFILE=/p SHMEM_SHM=0 SHMEM_SPML=ofi UCX_A=1";
    let options =
        "--check --modex full --profile /p --no-shm --spml OFI --mca spml ucx -x SHMEM_MODEX=direct";
    assert_eq!(settings(options), (all.into(), None));
    assert!(settings("--profile p").0.starts_with("SHMEM_PROFILE=/"));
    assert_eq!(
        settings("--mca a 1 --mca b 2 --mca a 3 -x C").1.unwrap(),
        "ignoring --mca a, b; ignoring -x C (not set)"
    );
}

#[test]
fn open_mpi_settings_choose_the_modex() {
    for (mca, mode) in [
        ("pmix_base_async_modex 0", "full"),
        ("pmix_base_async_modex true --mca mpi_add_procs_cutoff 0", "async"),
        ("pmix_base_async_modex 1 --mca pmix_base_collect_data 0", "direct"),
        ("pmix_base_async_modex 1 --mca mpi_add_procs_cutoff 65", "full"),
        ("mpi_add_procs_cutoff 64", "direct"),
    ] {
        assert_eq!(settings(&format!("--mca {mca}")), (format!("SHMEM_MODEX={mode} UCX_A=1"), None), "{mca}");
    }
}

fn word() -> impl Strategy<Value = OsString> {
    let options =
        ["-np", "-n", "-x", "--mca", "-H", "--map-by", "-N", "--timeout", "--", "-", "-tag-output", "2"];
    prop_oneof![
        prop::sample::select(options.to_vec()).prop_map(OsString::from),
        prop::collection::vec(1..=255u8, 0..6).prop_map(OsString::from_vec),
    ]
}

proptest! {
    #[test]
    fn values_and_arguments_arrive_as_typed(value in word(), arguments in prop::collection::vec(word(), 0..6)) {
        let export = OsString::from_iter(["V=".as_ref(), value.as_os_str()]);
        let words = ["oshrun".into(), "-x".into(), export, "-np".into(), "2".into(), "program".into()];
        let options = Options::from_words([&words[..], &arguments].concat())?;
        prop_assert_eq!(options.first.exports, [("V".into(), Some(value))]);
        prop_assert_eq!(&options.first.command[1..], arguments);
    }

    #[test]
    fn any_line_is_refused_or_ends_with_its_program(words in prop::collection::vec(word(), 0..7)) {
        if let Ok(options) = Options::from_words([&["oshrun".into()], &words[..]].concat()) {
            let command = &options.sections().last().unwrap().command;
            prop_assert!(!command.is_empty() && words.ends_with(command));
        }
    }
}
