//! Finding programs and starting them on one host.

use crate::*;

#[test]
fn the_line_that_crashed_open_mpi_greets_896_times_with_one_notice() {
    let line = "-np 896 --mca coll ^hcoll --mca pml ucx --mca spml ucx --mca mtl ^r2 --mca btl self \
                --mca mpi_add_procs_cutoff 0 --mca pmix_base_async_modex true -x UCX_TLS=dc_x \
                -x SHMEM_SYMMETRIC_HEAP_SIZE=2470M --map-by node hello_oshmem";
    let hello = compile("examples/hello_oshmem.c");
    let mut shell = command("sh");
    shell.args(["-c", r#"ulimit -Sn 1024 && exec "$@""#, "sh"]).arg(bin("shmemrun")).args(line.split(' '));
    let outcome = run(shell.current_dir(hello.parent().unwrap())).succeeds();
    let mut greetings = sorted(&outcome.stdout);
    greetings.dedup();
    assert_eq!((greetings.len(), outcome.stdout.lines().count()), (896, 896));
    outcome.says(&["needs no network", "coll, pml, mtl, btl"]);
}

#[test]
fn help_and_version_succeed() {
    assert!(run(command(bin("oshrun")).arg("--help")).succeeds_quietly().stdout.contains("--map-by"));
    assert!(run(command(bin("shmemrun")).arg("--version")).succeeds_quietly().stdout.contains("Ferrite"));
    run(&mut command(bin("oshrun"))).fails_with("Usage:");
}

#[test]
fn a_program_that_never_calls_shmem_just_runs() {
    let job = script(3, "echo $OSHRUN_PE/$OSHRUN_NPES $A $B").with("-x A=1").env("B", "2");
    assert_eq!(sorted(&ends(job, 0, &[]).stdout), ["0/3 1 2", "1/3 1 2", "2/3 1 2"]);
}

#[test]
fn this_hosts_names_need_no_ssh_and_a_list_picks_from_a_hostfile() {
    let folder = scratch();
    let hostfile = write(&folder, "hosts", "unused.invalid slots=9\nlocalhost slots=3\n");
    let job = || Job::new("/bin/echo").env("PATH", "");
    let from_file = |host| job().options(["-H", host, "--hostfile", hostfile.to_str().unwrap()]);
    ends(job().with("-H localhost:2,127.0.0.1"), 0, &[]).prints("\n\n\n");
    ends(from_file("localhost"), 0, &[]).prints("\n\n\n");
    ends(from_file("other.invalid"), 2, &["other.invalid", "not in the hostfile"]);
}

#[test]
fn pes_inherit_the_users_descriptors_and_limit_and_none_of_each_other() {
    let wrapper = r#"ulimit -Sn 100 && exec "$@" 9</dev/null"#;
    for pes in [2, 60] {
        let outcome =
            ends(script(pes, "cat <&9 && ulimit -Sn && exec ls /proc/self/fd").in_shell(wrapper), 0, &[]);
        let count = |wanted| outcome.stdout.lines().filter(|line| *line == wanted).count();
        assert_eq!(count("100"), pes);
        // Every PE has the same descriptors, so each line comes from all of them.
        assert!(outcome.stdout.lines().all(|line| count(line) == pes), "{outcome}");
    }
}

#[test]
fn what_cannot_start_is_one_clear_error() {
    let folder = scratch();
    let data = write(&folder, "data", "");
    ends(Job::new("no-such-program").pes(4), 127, &["cannot run no-such-program on", "No such file"]);
    ends(Job::new(data).pes(4), 126, &["Permission denied"]);
    ends(Job::new("true").pes(4).with("--wdir /no/such"), 1, &["cannot enter /no/such"]);
    ends(Job::new("true").pes(70_000), 2, &["limit of 65536"]);
    let limited = r#"ulimit -n 200 && exec "$@""#;
    ends(Job::new("true").pes(100).in_shell(limited), 1, &["100 PEs", "ulimit -Hn allows 200"]);
    ends(scenario(56, &["hello"]).in_shell(limited), 0, &[]);
}

#[test]
fn pes_share_the_cores_out_unless_there_are_too_few() {
    let cpus = |job: Job| job.run().succeeds().stdout;
    let show = "grep Cpus_allowed_list /proc/self/status | cut -f2";
    let all = run(command("sh").args(["-c", show])).stdout;
    let bound = script(1, show).with("--report-bindings").run().succeeds();
    assert!(bound.stderr.ends_with(&format!("bound to CPUs {}", bound.stdout)), "{bound}");
    assert_eq!(bound.stdout, all);
    // With no count, there is a PE for each core.
    let each = cpus(Job::sh(show));
    let cores = sorted(&each);
    assert!(cores.windows(2).all(|pair| pair[0] != pair[1]), "{each}");
    assert_eq!(cpus(script(cores.len() + 1, show)), all.repeat(cores.len() + 1));
    assert_eq!(cpus(script(1, show).with("--bind-to none")), all);
    assert!(cores.contains(&cpus(script(1, show).with("--bind-to core")).trim_end()));

    let threads = |pes| {
        script(pes, "[ $OSHRUN_PE != 0 ] || echo ${OMP_NUM_THREADS-unset}")
            .under(["env", "-uOMP_NUM_THREADS"])
    };
    assert_eq!([cores.len(), cores.len() + 1].map(|pes| cpus(threads(pes))), ["unset\n", "1\n"]);
    assert_eq!(cpus(threads(cores.len() + 1).with("-x OMP_NUM_THREADS=3")), "3\n");
}

#[test]
fn a_script_can_run_two_programs_in_turn() {
    let job = script(3, r#""$0" hello && env "$0" hello"#).args([compile("tests/c/failures.c")]);
    let outcome = ends(job, 0, &[]);
    assert_eq!(sorted(&outcome.stdout), ["0 of 3", "0 of 3", "1 of 3", "1 of 3", "2 of 3", "2 of 3"]);
}

#[test]
fn a_program_that_a_pe_starts_is_a_job_of_its_own() {
    let child = format!("'{}' hello", compile("tests/c/failures.c").display());
    ends(scenario(3, &["parent", &child]), 0, &[]).prints("0 of 1\n");
}
