//! The options that job scripts bring from other launchers.

use crate::*;

const SHOW_CPUS: &str = "echo $OSHRUN_PE $(grep Cpus_allowed_list /proc/self/status | cut -f2)";

#[test]
fn a_foreign_option_is_honoured_noticed_or_refused() {
    ends(script(1, "echo $A").with("-l -genv A b -PerNode"), 0, &[]).prints("[0] b\n");
    ends(script(1, "true").with("-verbose --mca btl self"), 0, &["--verbose", "--mca btl"]);
    ends(script(1, "true").with("-verbose --mca btl self -q"), 0, &[]);
    script(1, "true").with("--xml-file x").run().fails_with("no --xml-file: use --output-filename");
    let help = |option| run(command(bin("oshrun")).arg(option)).succeeds_quietly().stdout;
    assert!(help("--help-others").starts_with("Options of Open MPI"));
    assert!(help("--help-others").contains("-npersocket") && !help("--help").contains("npersocket"));
}

#[test]
fn every_mistake_in_the_options_exits_with_2() {
    for mistake in [
        "--no-such-option",
        "-xterm 0",
        "-H a:x",
        "-f /no/such",
        "-rf /dev/null",
        "-N 1",
        "--stdin 2",
        "--cpu-set 99999",
        "--nolocal",
        "--mca mpi_add_procs_cutoff x",
        "-x SHMEM_LINK_TIMEOUT=never",
    ] {
        let outcome = Job::new("echo").pes(2).with(mistake).run().exits(2);
        assert!(outcome.stdout.is_empty() && !outcome.stderr.is_empty(), "{outcome}");
    }
}

#[test]
fn output_can_be_merged_stamped_or_sent_to_files() {
    let both = || script(11, "echo out $OSHRUN_PE; echo err >&2");
    let merged = ends(both().with("--merge-stderr-to-stdout --timestamp-output --tag-output"), 0, &[]);
    let shapes = merged.stdout.replace(char::is_numeric, "0");
    let stamped = shapes.lines().filter(|line| line.starts_with("[0000-00-00T00:00:00.000Z] [0"));
    assert_eq!([stamped.count(), shapes.lines().count()], [22; 2], "{merged}");

    let folder = scratch();
    let to_files = |name: &str| both().options(["--output-filename".into(), folder.path().join(name)]);
    let read = |name| read(&folder, name);
    ends(to_files("a/b"), 0, &[]).prints("");
    assert_eq!([read("a/b/1/rank.03/stdout"), read("a/b/1/rank.10/stderr")], ["out 3\n", "err\n"]);
    ends(to_files("c:nojobid").with("--output merge"), 0, &[]);
    assert_eq!(read("c/rank.03/stdout"), "out 3\nerr\n");
    ends(to_files("c/rank.03/stdout"), 1, &["rank.00/stdout: Not a directory"]);
}

#[test]
fn any_pe_or_none_reads_the_input() {
    let Some(cluster) = Cluster::new(1) else { return };
    for (reader, expected) in [("1", "[1] text\n"), ("2", "[2] text\n"), ("None", "")] {
        let job = cluster.launch(Job::new("cat")).options(["-H", "login:2,node1", "-l", "--stdin", reader]);
        job.feed("text\n").prints(expected);
    }
}

#[test]
fn a_set_of_cores_and_a_rank_file_choose_the_processors() {
    let each = Job::sh(SHOW_CPUS).run().succeeds().stdout;
    let cores: Vec<_> = sorted(&each).into_iter().filter_map(|line| line.split_once(' ')).collect();
    let core = |pe: &str| cores.iter().find(|core| core.0 == pe).map(|core| core.1);
    let (Some(first), Some(second)) = (core("0"), core("1")) else {
        return assert!(!have("two cores", false));
    };
    let crowded = ends(script(2, SHOW_CPUS).with("--cpu-set 1"), 0, &[]).stdout;
    assert_eq!(sorted(&crowded), [format!("0 {second}"), format!("1 {second}")]);
    for options in ["--map-by pe-list=1,0:ordered", "--cpu-list 1,0 --bind-to cpu-list:ordered"] {
        let ordered = ends(script(2, SHOW_CPUS).with(options), 0, &[]).stdout;
        assert_eq!(sorted(&ordered), [format!("0 {second}"), format!("1 {first}")]);
    }
    ends(script(2, "true").with("--map-by :PE=9999"), 0, &["ignoring PE=9999", "too few cores"]);

    let folder = scratch();
    let job = |ranks| Job::sh(SHOW_CPUS).options(["--rankfile".into(), write(&folder, "ranks", ranks)]);
    let swapped = job("rank 1=localhost slot=0:0\r\nrank 0=+n0 slot=1");
    assert_eq!(sorted(&ends(swapped.clone(), 0, &[]).stdout), [format!("0 {second}"), format!("1 {first}")]);
    ends(swapped.pes(3), 2, &["lines for only 2 PEs"]);
    ends(job("rank 0=localhost slot=99999"), 2, &["cannot bind PE 0", "no core 99999"]);
}

#[test]
fn a_rank_file_and_ranking_choose_the_hosts_and_the_map_shows_them() {
    let Some(cluster) = Cluster::new(2) else { return };
    let folder = scratch();
    let file =
        write(&folder, "ranks", "rank 0=node2\nrank 1=node1 slot=0\nrank 2=node2\nrank 3=unused.invalid\n");
    let job = cluster.launch(script(3, "echo $OSHRUN_PE $(uname -n)")).with("--display-map");
    let ranked = job.clone().with("-H node2:2,node1 --rank-by node");
    for job in [job.options(["-rf".into(), file]), ranked] {
        let outcome = job.run().succeeds();
        assert_eq!(sorted(&outcome.stdout), ["0 node2", "1 node1", "2 node2"]);
        assert_eq!(outcome.stderr, "oshrun: PEs 0,2 on node2: sh\noshrun: PE 1 on node1: sh\n");
    }
}

#[test]
fn a_prefix_finds_the_agent_and_the_commands_elsewhere_and_all_variables_can_travel() {
    let Some(cluster) = Cluster::new(1) else { return };
    cluster.node("node1").shell(&format!("ln -s '{}' '/run/a b'", prefix().display()));
    let job = cluster.launch(script(1, "command -v oshcc; echo $PRIVATE")).env("PRIVATE", "1");
    let job = job.with("-H node1 -genvall --prefix");
    ends(job.clone().options(["/run/a b"]), 0, &[]).prints("/run/a b/bin/oshcc\n1\n");
    ends(job.with("/no/such"), 1, &["cannot start on node1", "/no/such/bin/oshrun"]);
}
