//! Several programs in one job.

use std::path::PathBuf;

use crate::*;

/// The statics of numbers 0 and 1 take the same pages, and those of 2 take more.
fn program(number: u32) -> PathBuf {
    Build::new("tests/c/sections.c").flags([format!("-DNUMBER={number}")]).finish()
}

/// One PE of program 1 with `args`, and then two of program `second`.
fn pair(args: &[&str], second: u32) -> Job {
    Job::new(program(1)).pes(1).args(args).args([":", "-np", "2"]).args([program(second)])
}

const RING: [&str; 3] = ["0 is 1 after 2", "1 is 2 after 1", "2 is 2 after 2"];

#[test]
fn each_section_has_its_own_arguments_variables_and_folder() {
    let show = "echo $OSHRUN_PE/$OSHRUN_NPES $0 ${A-no} ${B-no} $C $PWD $(pwd)";
    let job = script(1, show).with("-x A=a -genv C c --wdir /dev").args(["first"]);
    let job = job.args([":", "-n", "2", "-x", "B=b", "-wdir", "/", "sh", "-c", show, "second"]);
    let expected = ["0/3 first a no c /dev /dev", "1/3 second no b c / /", "2/3 second no b c / /"];
    assert_eq!(sorted(&ends(job, 0, &[]).stdout), expected);
    ends(script(1, "sleep 1000").args([":", "-n", "1", "no-such-program"]), 127, &["no-such-program"]);
}

#[test]
fn any_other_colon_stays_an_argument() {
    ends(Job::new("cut").pes(1).args(["-d", ":", "-f", "1", "/dev/null"]), 0, &[]).prints("");
    assert_eq!(ends(Job::new("echo").pes(1).args([":", "true"]), 0, &["': -n N true'"]).stdout, ": true\n");
}

#[test]
fn the_heap_is_symmetric_across_executables_and_statics_are_refused() {
    assert_eq!(sorted(&ends(pair(&[], 2), 0, &[]).stdout), RING);
    for second in [0, 2] {
        ends(pair(&["static"], second), 1, &["shmem_long_p", "PE 1", "another executable"]);
    }
    ends(pair(&["static"], 1), 0, &[]);
}

#[test]
fn a_section_has_its_own_hosts_or_the_slots_that_the_first_left() {
    let Some(cluster) = Cluster::new(3) else { return };
    let show =
        ["sh", "-c", "echo $OSHRUN_PE $OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE $(uname -n)"];
    let job = cluster.launch(script(1, show[2])).with("-H node1:2,node2:2,unused.invalid");
    let job = job.args([":", "-n", "2"]).args(show).args([":", "-H", "node3,node1"]).args(show);
    let expected = ["0 0/3 node1", "1 1/3 node1", "2 0/1 node2", "3 0/1 node3", "4 2/3 node1"];
    assert_eq!(sorted(&ends(job, 0, &[]).stdout), expected);
}
