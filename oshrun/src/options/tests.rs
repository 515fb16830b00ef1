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
    let settings = parse(&format!("{options} program"))
        .unwrap()
        .settings(&BTreeMap::from(environment), 64, true)
        .unwrap();
    let variables =
        settings.variables.iter().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    (variables.collect::<Vec<_>>().join(" "), settings.notice)
}

#[test]
fn open_mpi_spellings_are_understood() {
    Options::command().debug_assert();
    for count in ["-n 4", "-n4", "-np 4", "--np 4", "--n 4", "-c 4", "-np=4", "-n 2 -np 4"] {
        assert_eq!(parse(&format!("{count} a")).unwrap().pes, Some(4), "{count}");
    }
    let line = "-host a -H b:2 -machinefile f -npernode 2 -wd w -bind-to none -oversubscribe -allow-run-as-root \
                -mca k -np -tag-output a -np 3";
    let options = parse(line).unwrap();
    assert_eq!((options.pes, options.ppn, options.bind_to), (None, Some(2), Some(Level::Host)));
    assert_eq!([options.host, options.mca], [["a", "b:2"], ["k", "-np"]]);
    assert_eq!(options.command, ["a", "-np", "3"]);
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
    ];
    for (option, value) in lines.map(|line| line.split_once(' ').unwrap()) {
        let error = parse(&format!("{option} {value} a")).unwrap_err().to_string();
        assert!(error.contains(&format!("'{value}'")) && error.contains(option), "{error}");
    }
    assert!(parse("--no-such-option a").is_err());
    assert!(
        parse("--mca pmix_base_async_modex maybe a").unwrap().settings(&BTreeMap::new(), 1, true).is_err()
    );
}

#[test]
fn options_set_variables() {
    assert_eq!(settings(""), ("UCX_A=1".into(), None));
    assert_eq!(settings("-x HOME -x B=c=d -x E=").0, "B=c=d E= HOME=/h UCX_A=1");
    let all = "SHMEM_CHECK=1 SHMEM_MODEX=full SHMEM_PROFILE=/p SHMEM_SHM=0 SHMEM_SPML=ofi UCX_A=1";
    let options =
        "--check --modex full --profile /p --no-shm --spml ofi --mca spml ucx -x SHMEM_MODEX=direct";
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
    #![proptest_config(crate::seeded())]

    #[test]
    fn values_and_arguments_arrive_as_typed(value in word(), arguments in prop::collection::vec(word(), 0..6)) {
        let export = OsString::from_iter(["V=".as_ref(), value.as_os_str()]);
        let words = ["oshrun".into(), "-x".into(), export, "-np".into(), "2".into(), "program".into()];
        let options = Options::from_words([&words[..], &arguments].concat())?;
        prop_assert_eq!(options.exports, [("V".into(), Some(value))]);
        prop_assert_eq!(&options.command[1..], arguments);
    }

    #[test]
    fn any_line_is_refused_or_ends_with_its_program(words in prop::collection::vec(word(), 0..7)) {
        if let Ok(options) = Options::from_words([&["oshrun".into()], &words[..]].concat()) {
            prop_assert!(!options.command.is_empty() && words.ends_with(&options.command));
        }
    }
}
